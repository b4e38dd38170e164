//! Finds the checkout and the install tree, which may both have moved since the tests were built.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// A path below the checkout, which `CLR_SOURCE_DIR` overrides. An absolute path stays as it is.
pub fn source(path: impl AsRef<Path>) -> PathBuf {
    let built_in = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let root = folder_in("CLR_SOURCE_DIR").unwrap_or_else(built_in);
    existing(&root, "name the checkout in CLR_SOURCE_DIR").join(path)
}

/// The install tree: `CLR_PREFIX`, or else the checkout's `target/stage`.
pub fn prefix() -> PathBuf {
    let prefix = folder_in("CLR_PREFIX").unwrap_or_else(|| source("target/stage"));
    existing(&prefix, "run `cargo xtask build`, or set CLR_PREFIX")
}

/// A path below the install tree, such as `bin/clr`.
pub fn staged(path: impl AsRef<Path>) -> PathBuf {
    prefix().join(path)
}

/// The value of `OCL_ICD_VENDORS` that selects the staged driver, given `lib` on the library path.
pub fn icd_file() -> PathBuf {
    staged("etc/OpenCL/vendors/amdocl64.icd")
}

/// An empty folder that is removed when dropped.
pub fn scratch() -> TempDir {
    TempDir::with_prefix("clr-test-").expect("the temporary folder is writable")
}

pub(crate) fn folder_in(variable: &str) -> Option<PathBuf> {
    let value = std::env::var_os(variable)?;
    (!value.is_empty()).then(|| value.into())
}

fn existing(folder: &Path, remedy: &str) -> PathBuf {
    let found = folder.canonicalize();
    found.unwrap_or_else(|error| panic!("{}: {error}; {remedy}", folder.display()))
}
