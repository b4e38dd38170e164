//! Finds clang, and the headers and libraries that belong to this hipcc.

use crate::options::Manner;
use anyhow::{Context, Result, ensure};
use rocclr_version::LLVM;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

/// Included before every HIP source, as programs expect the device language without asking for it.
const PRELUDE: &str = "hip/detail/prelude.h";

/// The folder, below the prefix, in which hipcc has clang's names.
pub const CLANG_NAMES: &str = "libexec/clr-rs/llvm/bin";

/// The bits of `HIPCC_VERBOSE`.
#[derive(Clone, Copy)]
pub enum Verbose {
    Commands = 1,
    Paths = 2,
    Arguments = 4,
}

impl Verbose {
    pub fn is_on(self) -> bool {
        let mask = env::var("HIPCC_VERBOSE").ok();
        let mask = mask.and_then(|mask| mask.parse::<u32>().ok());
        mask.is_some_and(|mask| mask & self as u32 != 0)
    }
}

/// The compiler and the install tree.
pub struct Toolchain {
    manner: Manner,
    clang: PathBuf,
    prefix: PathBuf,
}

impl Toolchain {
    /// Looks in `HIP_CLANG_PATH`, or else in `PATH`, and around the running program.
    pub fn find(manner: Manner) -> Result<Self> {
        let prefix = prefix()?;
        let chosen = env::var_os("HIP_CLANG_PATH").filter(|folder| !folder.is_empty());
        // Scripts set it to what hipconfig answers, which leads back here.
        let chosen = chosen.filter(|folder| !is_hipcc(&Path::new(folder).join("clang++")));
        let folders: Vec<PathBuf> = match &chosen {
            Some(folder) => vec![folder.into()],
            None => env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect(),
        };
        let named = |name: &str| {
            let mut files = folders.iter().map(|folder| folder.join(name));
            files.find(|file| file.is_file() && !is_hipcc(file))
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
        let clang = std::path::absolute(clang)?;
        if Verbose::Paths.is_on() {
            eprintln!("HIP_PATH={}", prefix.display());
            eprintln!("HIP_CLANG_PATH={}", clang.with_file_name("").display());
        }
        Ok(Self {
            manner,
            clang,
            prefix,
        })
    }

    /// A run of clang. One command line feeds several of them, so each may leave arguments unused.
    pub fn clang(&self) -> Command {
        let mut command = Command::new(&self.clang);
        command.arg("-Wno-unused-command-line-argument");
        if self.manner == Manner::ClangC {
            command.arg("--driver-mode=gcc");
        }
        command
    }

    /// A run of the `ar` beside clang, or else of that in `PATH`.
    pub fn archiver(&self) -> Command {
        let beside = Some(self.clang.with_file_name("ar")).filter(|file| file.is_file());
        Command::new(beside.unwrap_or("ar".into()))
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
        let mut flags = Vec::new();
        // Naming /usr/include would move it ahead of the C++ library and break `#include_next`.
        if !self.in_system_folder() {
            flags.extend(["-isystem".into(), include]);
        }
        Ok(flags)
    }

    /// The flags that select the HIP language, for the host and the device alike.
    pub fn language_flags(&self) -> Result<Vec<PathBuf>> {
        let wrappers = self.resources()?.join("include/cuda_wrappers");
        let fixed = [
            "--offload-arch=amdgcnspirv",
            "-nogpulib",
            "-nogpuinc",
            // The clang of ROCm 6 accepted this, and its libraries rely on that.
            "-Wno-error=missing-template-arg-list-after-template-kw",
            "-include",
            PRELUDE,
        ];
        Ok(fixed
            .into_iter()
            .map(PathBuf::from)
            .chain(["-isystem".into(), wrappers])
            .collect())
    }

    /// Clang's own headers and libraries. Asking takes as long as a small compile.
    fn resources(&self) -> Result<PathBuf> {
        let usual = format!("../lib/clang/{LLVM}");
        let usual = self.clang.canonicalize()?.with_file_name(usual);
        let asked = || ask(&self.clang, "-print-resource-dir").map(PathBuf::from);
        (usual.canonicalize().ok().or_else(asked))
            .with_context(|| format!("cannot run {}", self.clang.display()))
    }

    /// The flags that link the runtime library.
    pub fn runtime_flags(&self) -> Result<Vec<PathBuf>> {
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
        let mut flags = vec!["-L".into(), folder.clone(), "-lamdhip64".into()];
        if !self.in_system_folder() {
            flags.extend(["-Xlinker", "-rpath", "-Xlinker"].map(PathBuf::from));
            flags.push(folder.clone());
        }
        Ok(flags)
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

pub fn start(command: &mut Command) -> Result<Child> {
    if Verbose::Commands.is_on() {
        let words = [command.get_program()]
            .into_iter()
            .chain(command.get_args());
        eprintln!("hipcc-cmd: {}", quoted(words));
    }
    let child = command.spawn();
    child.with_context(|| format!("cannot run {}", command.get_program().display()))
}

/// Returns whether the command succeeded. It has explained a failure.
pub fn run(command: &mut Command) -> Result<bool> {
    Ok(start(command)?.wait()?.success())
}

/// The words as a shell would need them.
pub fn quoted(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    let quote = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
    let words = words.into_iter();
    let words = words.map(|word| quote(&word.as_ref().to_string_lossy()));
    words.collect::<Vec<_>>().join(" ")
}

fn is_hipcc(file: &Path) -> bool {
    file.canonicalize()
        .is_ok_and(|file| file.ends_with("hipcc"))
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
