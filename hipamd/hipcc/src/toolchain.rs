//! Finds clang, and the headers and libraries that belong to this hipcc.

use anyhow::{Context, Result, ensure};
use rocclr_version::LLVM;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Included before every HIP source, as programs expect the device language without asking for it.
const PRELUDE: &str = "hip/detail/prelude.h";

/// The compiler and the install tree.
pub struct Toolchain {
    clang: PathBuf,
    prefix: PathBuf,
}

impl Toolchain {
    /// Looks in `HIP_CLANG_PATH`, or else in `PATH`, and around the running program.
    pub fn find() -> Result<Self> {
        let prefix = prefix()?;
        let chosen = env::var_os("HIP_CLANG_PATH").filter(|folder| !folder.is_empty());
        let folders: Vec<PathBuf> = match &chosen {
            Some(folder) => vec![folder.into()],
            None => env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect(),
        };
        let named = |name: &str| {
            let mut files = folders.iter().map(|folder| folder.join(name));
            files.find(|file| file.is_file())
        };
        let unversioned = || named("clang++").filter(|clang| has_our_version(clang));
        let clang = named(&format!("clang++-{LLVM}")).or_else(unversioned);
        let clang = clang.with_context(|| match chosen {
            Some(folder) => format!(
                "HIP_CLANG_PATH ({}) holds no clang++ {LLVM}",
                folder.display()
            ),
            None => format!(
                "clang++-{LLVM} is not in PATH; install it, or set HIP_CLANG_PATH to its folder"
            ),
        })?;
        Ok(Self { clang, prefix })
    }

    pub fn clang_folder(&self) -> &Path {
        self.clang.parent().unwrap_or(Path::new("."))
    }

    /// A run of clang. One command line feeds several of them, so each may leave arguments unused.
    pub fn clang(&self) -> Command {
        let mut command = Command::new(&self.clang);
        command.arg("-Wno-unused-command-line-argument");
        command
    }

    /// The flags that let any language include the HIP headers.
    pub fn header_flags(&self) -> Result<Vec<PathBuf>> {
        let include = self.prefix.join("include");
        let prelude = include.join(PRELUDE);
        ensure!(
            prelude.is_file(),
            "the HIP headers are missing: no {}",
            prelude.display()
        );
        let mut flags = vec!["-D__HIP_PLATFORM_AMD__=1".into()];
        // Naming /usr/include would move it ahead of the C++ library and break `#include_next`.
        if !self.in_system_folder() {
            flags.extend(["-isystem".into(), include]);
        }
        Ok(flags)
    }

    /// The flags that select the HIP language, for the host and the device alike.
    pub fn language_flags(&self) -> Result<Vec<PathBuf>> {
        let resources = ask(&self.clang, "-print-resource-dir")
            .with_context(|| format!("cannot run {}", self.clang.display()))?;
        let wrappers = Path::new(&resources).join("include/cuda_wrappers");
        let fixed = [
            "--offload-arch=amdgcnspirv",
            "-nogpulib",
            "-nogpuinc",
            "-include",
            PRELUDE,
        ];
        Ok(fixed
            .into_iter()
            .map(PathBuf::from)
            .chain(["-isystem".into(), wrappers])
            .collect())
    }

    /// Adds the runtime library to a link.
    pub fn link_runtime(&self, command: &mut Command) -> Result<()> {
        let multiarch = format!("lib/{}-linux-gnu", env::consts::ARCH);
        let folders = ["lib", &multiarch, "lib64"].map(|folder| self.prefix.join(folder));
        let folder = folders
            .iter()
            .find(|folder| folder.join("libamdhip64.so").exists());
        let folder = folder.with_context(|| {
            format!(
                "libamdhip64.so is missing from the libraries of {}",
                self.prefix.display()
            )
        })?;
        command.arg("-L").arg(folder).arg("-lamdhip64");
        if !self.in_system_folder() {
            command.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(folder);
        }
        Ok(())
    }

    fn in_system_folder(&self) -> bool {
        self.prefix == Path::new("/usr")
    }
}

/// The root of the install tree that holds the running program.
pub fn prefix() -> Result<PathBuf> {
    let program = env::current_exe().context("cannot find the path of hipcc itself")?;
    Ok(program.ancestors().nth(2).unwrap_or(Path::new("/")).into())
}

fn has_our_version(clang: &Path) -> bool {
    ask(clang, "-dumpversion").is_some_and(|version| version.starts_with(&format!("{LLVM}.")))
}

/// The line that clang prints for `flag`.
fn ask(clang: impl AsRef<OsStr>, flag: &str) -> Option<String> {
    let output = Command::new(clang).arg(flag).output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    output.status.success().then(|| text.trim_end().to_owned())
}
