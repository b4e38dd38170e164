//! Runs a command against the install tree, with a hang guard.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::{emulator, icd_file, prefix, scratch, staged, valgrind};

/// Long enough that a loaded machine does not look like a hang.
const HANG_GUARD: Duration = Duration::from_secs(300);

/// A command that sees the staged programs and libraries, only the staged OpenCL platform, and an
/// empty kernel cache of its own.
#[must_use = "nothing runs until `output` or `succeeds` is called"]
pub struct Run {
    command: Command,
    limit: Duration,
    folder: TempDir,
}

pub struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        let folder = scratch();
        let mut command = Command::new(program);
        command
            .stdin(Stdio::null())
            .env("PATH", search_path("bin", "PATH"))
            .env("LD_LIBRARY_PATH", search_path("lib", "LD_LIBRARY_PATH"))
            .env("OCL_ICD_VENDORS", icd_file())
            .env("CLR_PREFIX", prefix())
            .env("CLR_CACHE_DIR", folder.path().join("cache"));
        Self {
            command,
            limit: HANG_GUARD,
            folder,
        }
    }

    pub(crate) fn valgrind(program: &Path) -> Self {
        let run = Self::new("valgrind").timeout(10 * HANG_GUARD);
        let options = valgrind::options(run.folder.path());
        run.args(options).arg(program)
    }

    pub fn arg(self, argument: impl AsRef<OsStr>) -> Self {
        self.args([argument])
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn env_remove(mut self, name: &str) -> Self {
        self.command.env_remove(name);
        self
    }

    /// Leaves nothing on the library path but the emulator, if that is in use.
    pub fn without_staged_libraries(self) -> Self {
        match emulator::is_emulated() {
            true => self.env("LD_LIBRARY_PATH", emulator::folder().join("lib")),
            false => self.env_remove("LD_LIBRARY_PATH"),
        }
    }

    pub fn current_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    /// Offers only these kinds of device, as `CLR_DEVICES` lists them. If `CLR_TEST_CALLS` names a
    /// folder, the HIP calls are logged there, in a file named after the first kind.
    pub fn devices(self, kinds: &str) -> Self {
        let run = self.env("CLR_DEVICES", kinds);
        let Some(folder) = crate::paths::folder_in("CLR_TEST_CALLS") else {
            return run;
        };
        let first = kinds.split(',').next().unwrap_or_default();
        run.env("AMD_LOG_LEVEL", "3")
            .env("AMD_LOG_LEVEL_FILE", folder.join(first))
    }

    /// Gives the command one or two emulated AMD GPUs. See [`has_emulator`](crate::has_emulator).
    pub fn emulated(self, gpus: u8) -> Self {
        self.libraries(emulator::folder().join("lib"))
            .env("LD_PRELOAD", emulator::DRIVER)
            .env("CLR_EMULATOR_GPUS", gpus.to_string())
    }

    /// Puts `folder` at the front of the library path.
    pub fn libraries(self, folder: impl AsRef<Path>) -> Self {
        let mut path = folder.as_ref().as_os_str().to_owned();
        let mut variables = self.command.get_envs();
        if let Some((_, Some(rest))) = variables.find(|(name, _)| *name == "LD_LIBRARY_PATH") {
            path.push(":");
            path.push(rest);
        }
        self.env("LD_LIBRARY_PATH", path)
    }

    /// Uses `folder` as the kernel cache, to share it between runs.
    pub fn cache(self, folder: impl AsRef<Path>) -> Self {
        self.env("CLR_CACHE_DIR", folder.as_ref())
    }

    /// How long the command may take before it counts as hung.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.limit = limit;
        self
    }

    /// Runs the command, whatever its exit status. Panics if it does not start or hangs.
    #[track_caller]
    pub fn output(mut self) -> Output {
        self.finish()
    }

    /// Runs the command, and panics unless it exits with status 0.
    #[track_caller]
    pub fn succeeds(mut self) -> Output {
        let output = self.finish();
        let command = &self.command;
        assert!(output.status.success(), "{command:?} failed: {output}");
        output
    }

    #[track_caller]
    fn finish(&mut self) -> Output {
        // Files, unlike pipes, neither fill up nor wait for the command's own children.
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| self.folder.path().join(name));
        let create = |path| File::create(path).expect("the temporary folder is writable");
        let command = self.command.stdout(create(&stdout)).stderr(create(&stderr));
        let mut child = match command.spawn() {
            Ok(child) => child,
            Err(error) => panic!("{command:?} did not start: {error}"),
        };
        let hung = !exits_within(&mut child, self.limit);
        if hung {
            child.kill().expect("a child can be killed");
        }
        let read = |path| {
            String::from_utf8_lossy(&fs::read(path).expect("the output is readable")).into_owned()
        };
        let output = Output {
            status: child.wait().expect("a child can be waited for"),
            stdout: read(&stdout),
            stderr: read(&stderr),
        };
        assert!(!hung, "{command:?} hung for {:?}: {output}", self.limit);
        let report = valgrind::report(self.folder.path());
        assert!(report.is_empty(), "{command:?} has errors:\n{report}");
        output
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", self.status)?;
        write!(f, "--- stdout\n{}--- stderr\n{}", self.stdout, self.stderr)
    }
}

fn exits_within(child: &mut Child, limit: Duration) -> bool {
    let start = Instant::now();
    while child.try_wait().is_ok_and(|status| status.is_none()) {
        let waited = start.elapsed();
        if waited > limit {
            return false;
        }
        std::thread::sleep((waited / 8).clamp(Duration::from_millis(1), Duration::from_millis(50)));
    }
    true
}

/// The search path in `variable`, with a folder of the install tree in front.
fn search_path(folder: &str, variable: &str) -> OsString {
    let mut path = staged(folder).into_os_string();
    if let Some(rest) = std::env::var_os(variable).filter(|rest| !rest.is_empty()) {
        path.push(":");
        path.push(rest);
    }
    path
}
