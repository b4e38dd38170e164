//! Finds the packages, and runs commands that see nothing of the install tree.

use std::ffi::OsStr;
use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use clr_test_support::{Run, prefix, scratch, source};
use rocclr_version::{HIP_API, OPENCL_BUILD, PROJECT};
use tempfile::TempDir;

/// Some commands build the whole workspace.
const HANG_GUARD: Duration = Duration::from_secs(2 * 3600);

pub fn dist() -> PathBuf {
    env::var_os("CLR_DIST_DIR").map_or_else(|| source("target/dist"), PathBuf::from)
}

/// One that xtask has made for the tests alone.
pub fn repository(name: &str) -> PathBuf {
    let folder = env::var_os("CLR_TEST_REPOSITORIES").map(PathBuf::from);
    let folder = folder.unwrap_or_else(|| source("target/xtask/repositories"));
    folder.join(name)
}

/// The files of [`dist`] whose names have this ending. There is at least one.
pub fn files(ending: &str) -> Vec<PathBuf> {
    let list = fs::read_to_string(dist().join("SHA256SUMS")).expect("`cargo xtask dist` has run");
    let names = list.lines().filter_map(|line| line.split_once("  "));
    let names = names.filter(|(_, name)| name.ends_with(ending));
    let files: Vec<_> = names.map(|(_, name)| dist().join(name)).collect();
    assert!(!files.is_empty(), "there is no file *{ending}");
    files
}

/// Unpacks the source tarball of `dist` in `folder`, and returns its root.
pub fn unpack_source(dist: &Path, folder: &Path) -> PathBuf {
    let name = format!("clr-rs-{PROJECT}");
    let tar = command("tar")
        .arg("-xf")
        .arg(dist.join(format!("{name}.tar.xz")));
    tar.current_dir(folder).succeeds();
    folder.join(name)
}

/// What the fixtures expect the packages to report.
pub fn variables() -> [(&'static str, String); 3] {
    [
        ("PROJECT", PROJECT.into()),
        (
            "DRIVER_VERSION",
            format!("{PROJECT} (build {OPENCL_BUILD})"),
        ),
        ("HIP_API", HIP_API.map(|part| part.to_string()).join(".")),
    ]
}

/// These reach even the builds that start from an empty environment.
pub fn profile_variables() -> impl Iterator<Item = (String, String)> {
    env::vars().filter(|(name, _)| name.starts_with("CARGO_PROFILE_"))
}

/// `PATH` without the install tree.
pub fn search_path() -> String {
    let (path, stage) = (env::var_os("PATH").unwrap(), prefix());
    let folders = env::split_paths(&path).filter(|folder| !folder.starts_with(&stage));
    env::join_paths(folders).unwrap().into_string().unwrap()
}

pub fn command(program: impl AsRef<OsStr>) -> Run {
    let mut run = Run::new(program).timeout(HANG_GUARD);
    for name in [
        "CARGO_TARGET_DIR",
        "CLR_PREFIX",
        "LD_LIBRARY_PATH",
        "OCL_ICD_VENDORS",
    ] {
        run = run.env_remove(name);
    }
    for (name, value) in variables() {
        run = run.env(name, value);
    }
    run.env("PATH", search_path())
}

/// As root of namespaces that have no network, and whose processes all end with the command.
pub fn offline(program: &str) -> Run {
    let options = [
        "--map-root-user",
        "--net",
        "--pid",
        "--kill-child",
        "--mount-proc",
    ];
    command("unshare").args(options).arg(program)
}

/// A new folder outside the checkout, with a copy of `fixtures`. Any user may enter it. If
/// `CLR_TEST_KEEP` names a folder, it is made there and stays.
pub struct Folder {
    path: PathBuf,
    _temporary: TempDir,
}

impl Folder {
    pub fn new(name: &str) -> Self {
        let temporary = scratch();
        let parent = env::var_os("CLR_TEST_KEEP").map_or(temporary.path().into(), PathBuf::from);
        let path = parent.join(name);
        let _ = fs::remove_dir_all(&path);
        fs::create_dir_all(&path).unwrap();
        fs::set_permissions(&temporary, fs::Permissions::from_mode(0o755)).unwrap();
        let copy = command("cp")
            .arg("-r")
            .arg(source("tests/packages/fixtures"));
        copy.arg(&path).succeeds();
        Self {
            path,
            _temporary: temporary,
        }
    }
}

impl Deref for Folder {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}
