//! Links an object file to a shared object, which the system's loader, debuggers and profilers
//! all understand.

use crate::llvm::linker;
use anyhow::Result;
use rocclr_format::layout;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::LazyLock;

/// The libraries whose functions LLVM may call in place of an instruction.
static LIBRARIES: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let holding = |symbol: &std::ffi::CStr| {
        // SAFETY: the name is a C string, and the result is only compared.
        layout::file_holding(unsafe { libc::dlsym(libc::RTLD_DEFAULT, symbol.as_ptr()) }.cast())
    };
    [c"write", c"fmodf", c"__divti3"]
        .into_iter()
        .filter_map(holding)
        .collect()
});

pub fn shared_object(object: &[u8]) -> Result<Vec<u8>> {
    let args = [
        "-shared",
        "--as-needed",
        "--eh-frame-hdr",
        "-z",
        "noexecstack",
    ]
    .map(OsStr::new);
    // Most kernels call no library, and reading those takes longer than the link.
    linker::link(object, args.into_iter().chain(["--no-undefined".as_ref()])).or_else(|_| {
        let libraries = LIBRARIES.iter().map(|path| path.as_os_str());
        linker::link(object, args.into_iter().chain(libraries))
    })
}
