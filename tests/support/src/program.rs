//! Compiles test programs.

use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{Output, Run, device_kinds, scratch, source, staged};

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

    /// Compiles HIP with the staged hipcc.
    pub fn hip(file: impl AsRef<Path>, flags: &[&str]) -> Self {
        Self::compile(Run::new(staged("bin/hipcc")), file.as_ref(), flags)
    }

    fn compile(compiler: Run, file: &Path, flags: &[&str]) -> Self {
        let folder = scratch();
        let name = file.file_stem().expect("a source file has a name");
        let path = folder.path().join(name);
        let compiler = compiler.arg(source(file)).args(flags);
        compiler.arg("-o").arg(&path).succeeds();
        Self {
            path,
            _folder: folder,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn run(&self) -> Run {
        Run::new(&self.path)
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
