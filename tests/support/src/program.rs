//! Compiles test programs.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{Output, Run, device_kinds, rocm, scratch, source, staged, under_valgrind};

/// An executable that is removed when dropped.
///
/// A source file is named by its path below the checkout, or by an absolute path. Flags follow it
/// on the command line, so they may name libraries and further sources.
pub struct Program {
    path: PathBuf,
    _folder: TempDir,
}

impl Program {
    /// Compiles C with the system's compiler (`CC`), with warnings as errors.
    pub fn c(file: impl AsRef<Path>, flags: &[&str]) -> Self {
        let compiler = Run::new(std::env::var_os("CC").unwrap_or("cc".into()));
        let compiler = compiler.args(["-std=gnu11", "-O1", "-g", "-Wall", "-Werror", "-pthread"]);
        Self::compile(compiler, file.as_ref(), &[flags, &["-lm", "-ldl"]].concat())
    }

    /// Compiles C against the distribution's OpenCL headers and loader.
    pub fn opencl(file: impl AsRef<Path>, flags: &[&str]) -> Self {
        let opencl = ["-DCL_TARGET_OPENCL_VERSION=300", "-lOpenCL"];
        Self::c(file, &[flags, &opencl].concat())
    }

    /// Compiles HIP with the staged hipcc, unless an earlier suite of this run has done the same.
    pub fn hip(file: impl AsRef<Path>, flags: &[&str]) -> Self {
        let file = file.as_ref();
        let compile = || Self::compile(Run::new(staged("bin/hipcc")), file, flags);
        let Some(shared) = shared_path(file, flags) else {
            return compile();
        };
        // A file that this process had open for writing could not be started for a while.
        let copy = |from: &Path, to: &Path| Run::new("cp").arg(from).arg(to).succeeds();
        if shared.exists() {
            let program = Self::for_source(file);
            copy(&shared, &program.path);
            return program;
        }
        let program = compile();
        let drafts = TempDir::new_in(shared.with_file_name("")).unwrap();
        copy(&program.path, &drafts.path().join("draft"));
        std::fs::rename(drafts.path().join("draft"), shared).unwrap();
        program
    }

    /// Compiles HIP for gfx1100 with plain clang and AMD's device libraries. `flags` name the headers,
    /// and the library to link.
    pub fn native(file: impl AsRef<Path>, flags: &[&str]) -> Self {
        let options = "-std=c++17 -O2 --offload-arch=gfx1100 -mcode-object-version=5 -no-hip-rt \
                       -Xclang -mlink-builtin-bitcode-postopt -Wl,--allow-shlib-undefined";
        let libraries = rocm("lib/amdgcn/bitcode");
        let libraries = format!("--rocm-device-lib-path={}", libraries.display());
        Self::compile(
            clang("clang++").args(options.split(' ')).arg(libraries),
            file.as_ref(),
            flags,
        )
    }

    /// Compiles OpenCL C that calls no library into a code object for gfx1100.
    pub fn code_object(file: impl AsRef<Path>) -> Self {
        let options = [
            "--target=amdgcn-amd-amdhsa",
            "-mcpu=gfx1100",
            "-nogpulib",
            "-O2",
        ];
        Self::compile(clang("clang").args(options), file.as_ref(), &[])
    }

    fn for_source(file: &Path) -> Self {
        let folder = scratch();
        let name = file.file_stem().expect("a source file has a name");
        Self {
            path: folder.path().join(name),
            _folder: folder,
        }
    }

    fn compile(compiler: Run, file: &Path, flags: &[&str]) -> Self {
        let program = Self::for_source(file);
        let compiler = compiler.arg(source(file)).args(flags);
        compiler.arg("-o").arg(&program.path).succeeds();
        program
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn run(&self) -> Run {
        match under_valgrind() {
            true => Run::valgrind(&self.path),
            false => Run::new(&self.path),
        }
    }

    /// Runs it successfully on each kind of device, and then with all of them if there are several.
    /// Its lines that start with "skipping" are passed on.
    pub fn run_everywhere(&self, prepare: impl Fn(Run) -> Run) -> Vec<Output> {
        let kinds = device_kinds();
        let together = (kinds.len() > 1).then(|| kinds.join(","));
        let run = |selection: &str| {
            let folder = scratch();
            let output = prepare(self.run().devices(selection).current_dir(&folder)).succeeds();
            for line in output
                .stderr
                .lines()
                .filter(|line| line.starts_with("skipping"))
            {
                let _ = writeln!(std::io::stderr(), "{line} ({selection})");
            }
            output
        };
        kinds
            .iter()
            .copied()
            .chain(together.as_deref())
            .map(run)
            .collect()
    }
}

/// A place in `CLR_TEST_PROGRAMS`, for a program that depends on neither the devices nor a test's files.
fn shared_path(file: &Path, flags: &[&str]) -> Option<PathBuf> {
    let folder = PathBuf::from(std::env::var_os("CLR_TEST_PROGRAMS")?);
    let is_particular = |flag: &&str| flag.contains('/') || flag.contains("native");
    let mut key = DefaultHasher::new();
    (file, flags).hash(&mut key);
    (folder.is_dir() && file.is_relative() && !flags.iter().any(is_particular))
        .then(|| folder.join(key.finish().to_string()))
}

/// The system's own `name`, which has the version in it on Debian.
fn clang(name: &str) -> Run {
    let versioned = format!("{name}-{}", rocclr_version::LLVM);
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&path).any(|folder| folder.join(&versioned).exists());
    Run::new(if found { &versioned } else { name })
}
