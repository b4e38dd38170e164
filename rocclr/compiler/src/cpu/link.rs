//! Links an object file to a shared object, which the system's loader, debuggers and profilers
//! all understand.

use anyhow::{Context, Result, ensure};
use rocclr_format::layout;
use std::fs::File;
use std::io::Write;
use std::os::fd::FromRawFd;
use std::path::Path;
use std::process::Command;

const LLD: &str = env!("CLR_LLD");

pub fn shared_object(object: &[u8]) -> Result<Vec<u8>> {
    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"kernel.o".as_ptr(), libc::MFD_CLOEXEC) };
    ensure!(
        descriptor >= 0,
        "cannot make a file in memory: {}",
        std::io::Error::last_os_error()
    );
    // SAFETY: the descriptor is new and belongs to nobody else.
    let mut input = unsafe { File::from_raw_fd(descriptor) };
    input.write_all(object)?;
    // The libraries whose functions LLVM may call in place of an instruction.
    let libraries = [c"write", c"fmodf", c"__divti3"]
        .into_iter()
        .filter_map(|symbol| {
            // SAFETY: the name is a C string, and the result is only compared.
            layout::file_holding(unsafe { libc::dlsym(libc::RTLD_DEFAULT, symbol.as_ptr()) }.cast())
        });
    let lld = if Path::new(LLD).exists() {
        LLD.into()
    } else {
        format!("ld.lld-{}", rocclr_version::LLVM)
    };
    let output = Command::new(&lld)
        .args([
            "-shared",
            "--threads=1",
            "--as-needed",
            "--eh-frame-hdr",
            "-z",
            "noexecstack",
            "-o",
            "-",
            "/proc/self/fd/0",
        ])
        .args(libraries)
        .stdin(input)
        .output()
        .with_context(|| format!("cannot run the linker {lld}"))?;
    ensure!(
        output.status.success(),
        "{lld} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(output.stdout)
}
