//! Runs lld in this process, through `linker.cpp`.

use super::bridge;
use anyhow::{Context, Result, ensure};
use std::ffi::{CString, OsStr, c_char};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::sync::Mutex;

unsafe extern "C" {
    fn clrRunLinker(
        args: *const *const c_char,
        count: usize,
        log: &mut *mut c_char,
        can_run_again: &mut bool,
    ) -> bool;
}

/// An empty file and a path to it.
fn file_in_memory() -> Result<(File, String)> {
    let descriptor = ffi!(libc::memfd_create(c"kernel".as_ptr(), libc::MFD_CLOEXEC));
    ensure!(
        descriptor >= 0,
        "cannot make a file in memory: {}",
        io::Error::last_os_error()
    );
    Ok((
        ffi!(File::from_raw_fd(descriptor)),
        format!("/proc/self/fd/{descriptor}"),
    ))
}

/// The file that `ld.lld` makes from an object file and further arguments.
pub fn link<'a>(object: &[u8], args: impl IntoIterator<Item = &'a OsStr>) -> Result<Vec<u8>> {
    /// Whether lld's global state is sound.
    static USABLE: Mutex<bool> = Mutex::new(true);
    let ((mut input, input_path), (output, output_path)) = (file_in_memory()?, file_in_memory()?);
    input.write_all(object)?;
    let fixed = ["ld.lld", "--threads=1", "-o", "-", &input_path];
    let args = fixed
        .map(CString::new)
        .into_iter()
        .chain(args.into_iter().map(|arg| CString::new(arg.as_bytes())));
    let args = args.collect::<Result<Vec<_>, _>>()?;
    let args: Vec<_> = args.iter().map(|arg| arg.as_ptr()).collect();
    let (mut usable, mut log) = (
        USABLE.lock().expect("lld does not panic"),
        std::ptr::null_mut(),
    );
    // This ends the process, and the runtime starts another.
    assert!(*usable, "lld failed beyond repair in an earlier job");
    // lld writes to any other path by renaming a file from the same folder.
    let standard = io::stdout().as_fd().try_clone_to_owned()?;
    ffi!(libc::dup2(output.as_raw_fd(), libc::STDOUT_FILENO));
    let linked = ffi!(clrRunLinker(
        args.as_ptr(),
        args.len(),
        &mut log,
        &mut usable
    ));
    ffi!(libc::dup2(standard.as_raw_fd(), libc::STDOUT_FILENO));
    // lld has put them back to their defaults.
    super::set_options();
    let log = bridge::take_string(log);
    ensure!(linked, "lld failed: {log}");
    std::fs::read(output_path).context("cannot read what lld wrote")
}
