//! Finds the files of the install tree, wherever it has been moved.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// The folder, below the prefix, of the compiler process and the builtin library.
pub const LIBEXEC: &str = "libexec/clr-rs";

/// The compiler process's name in [`LIBEXEC`].
pub const COMPILER: &str = "clr-compiler";

/// The builtin library's files in [`LIBEXEC`], one for each kind of device.
pub const BUILTINS_CPU: &str = "builtins-cpu.bc";
pub const BUILTINS_NVPTX: &str = "builtins-nvptx.bc";
pub const BUILTINS_AMDGPU: &str = "builtins-amdgpu.bc";

/// The root of the install tree: `CLR_PREFIX`, or else the nearest folder above the calling
/// library or program that holds [`LIBEXEC`].
pub fn prefix() -> Option<PathBuf> {
    if let Some(prefix) = std::env::var_os("CLR_PREFIX").filter(|value| !value.is_empty()) {
        return Some(prefix.into());
    }
    let files = [
        file_holding(prefix as *const ()),
        std::env::current_exe().ok(),
    ];
    files.into_iter().flatten().find_map(|file| {
        let mut folders = file.ancestors().skip(1).take(3);
        folders
            .find(|folder| folder.join(LIBEXEC).is_dir())
            .map(Path::to_owned)
    })
}

/// The loaded library that `address` lies in.
pub fn file_holding(address: *const ()) -> Option<PathBuf> {
    // SAFETY: `Dl_info` is plain data, and `dladdr` only compares the address.
    let name = unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        let found = libc::dladdr(address.cast(), &mut info) != 0 && !info.dli_fname.is_null();
        found.then(|| CStr::from_ptr(info.dli_fname))?
    };
    Path::new(OsStr::from_bytes(name.to_bytes()))
        .canonicalize()
        .ok()
}
