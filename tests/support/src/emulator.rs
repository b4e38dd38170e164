//! The emulated AMD GPU, which `docs/emulator.md` describes.

use std::path::PathBuf;

use crate::paths::folder_in;
use crate::{prefix, skip};

pub(crate) const DRIVER: &str = "libclr_kfd.so";

/// Whether this process runs on the emulator, so that devices of the kind `hsa` are slow.
pub fn is_emulated() -> bool {
    std::env::var("LD_PRELOAD").is_ok_and(|libraries| libraries.contains(DRIVER))
}

/// Whether [`Run::emulated`](crate::Run::emulated) can be used. If not, a line says what is skipped.
pub fn has_emulator() -> bool {
    let present = folder().join("lib").join(DRIVER).exists();
    if !present {
        let thread = std::thread::current();
        let test = thread.name().unwrap_or("a test");
        skip(&format!("{test}: the emulated AMD GPU is not set up"));
    }
    present
}

/// A path below the prefix that holds AMD's own ROCr and HIP.
pub fn rocm(path: &str) -> PathBuf {
    folder().join("rocm").join(path)
}

pub(crate) fn folder() -> PathBuf {
    folder_in("CLR_EMULATOR_DIR").unwrap_or_else(|| prefix().with_file_name("emulator"))
}
