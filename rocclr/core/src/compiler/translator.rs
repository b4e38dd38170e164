//! Finds the Khronos translator, which the compiler process runs to read SPIR-V.

use crate::{Program, Result, Unavailable};
use rocclr_format::protocol::{Request, Spirv};
use rocclr_format::spirv::Module;
use rocclr_version::{LLVM, OLDEST_TRANSLATOR};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

const NAME: &str = "llvm-spirv";

/// Names the translator when clr-rs runs, or a further one to consider when it is built.
const VARIABLE: &str = "CLR_LLVM_SPIRV";

/// Searched after `PATH`, which services and desktop sessions may lack.
const FOLDERS: [&str; 2] = ["/usr/local/bin", "/usr/bin"];

pub struct Translator {
    pub path: PathBuf,
    /// The major version of LLVM that it writes bitcode for.
    pub release: u32,
}

impl Translator {
    /// The newest whose bitcode our LLVM reads. The first call looks for it.
    pub fn find() -> Result<&'static Self, &'static Unavailable> {
        static FOUND: OnceLock<Result<Translator, Unavailable>> = OnceLock::new();
        FOUND.get_or_init(search).as_ref()
    }

    /// The program may still have undefined symbols.
    pub fn translate(&self, module: &Module, uniform_groups: bool) -> Result<Arc<Program>> {
        let request = Request::Translate(Spirv {
            bytes: module.bytes(),
            translator: self.path.clone().into(),
            uniform_groups,
        });
        super::build(&request).map(Program::new)
    }

    /// Examines a translator whose name does not tell its release. The answer is cached.
    fn identify(path: PathBuf) -> Result<Self, String> {
        let answer = super::build(&Request::Identify(path.clone().into()));
        let answer = answer.map_err(|error| error.to_string().replacen("error: ", "", 1))?;
        let release = answer.code.try_into().map_or(0, u32::from_le_bytes);
        match (OLDEST_TRANSLATOR..=LLVM).contains(&release) {
            true => Ok(Self { path, release }),
            false => Err(format!("{} is for LLVM {release}", path.display())),
        }
    }
}

fn search() -> Result<Translator, Unavailable> {
    let releases = format!("for one of LLVM {OLDEST_TRANSLATOR} to {LLVM}");
    if let Some(path) = std::env::var_os(VARIABLE).filter(|path| !path.is_empty()) {
        let path = std::path::absolute(&path).unwrap_or(path.into());
        return Translator::identify(path).map_err(|reason| Unavailable {
            reason: reason.trim_end().into(),
            remedy: format!("unset {VARIABLE}, or set it to the path of {NAME} {releases}"),
        });
    }
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&search_path).filter(|folder| folder.is_absolute());
    let folders: Vec<_> = folders.chain(FOLDERS.map(PathBuf::from)).collect();
    let locate = |name: &str| {
        let mut paths = folders.iter().map(|folder| folder.join(name));
        paths.find(|path| is_executable(path))
    };
    let mut best = (OLDEST_TRANSLATOR..=LLVM).rev().find_map(|release| {
        locate(&format!("{NAME}-{release}")).map(|path| Translator { path, release })
    });
    let mut reason = format!("{NAME} is not installed");
    let built_in = option_env!("CLR_LLVM_SPIRV").map(PathBuf::from);
    for path in built_in.into_iter().chain(locate(NAME)) {
        let release = best.as_ref().map_or(0, |best| best.release);
        match (release < LLVM).then(|| Translator::identify(path)) {
            Some(Ok(found)) if found.release > release => best = Some(found),
            Some(Err(fault)) => reason = fault.trim_end().into(),
            _ => {}
        }
    }
    best.ok_or_else(|| Unavailable {
        reason,
        remedy: format!("install {NAME}, the Khronos SPIR-V translator, {releases}"),
    })
}

fn is_executable(path: &Path) -> bool {
    let file = path.metadata();
    file.is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}
