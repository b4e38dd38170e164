//! The states of the process in which calls are refused.

use opencl_sys::{CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES, cl_int};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The calls that let an application wind down and give memory back.
const NEEDED: &[&str] = &[
    "Finish",
    "Flush",
    "Free",
    "Release",
    "Retain",
    "SetUserEventStatus",
    "Unmap",
    "clGet",
    "clWait",
];

#[inline]
pub fn refusal(call: &str) -> Option<cl_int> {
    if rocclr::process::is_forked() {
        explain_fork();
        return Some(CL_OUT_OF_RESOURCES);
    }
    rocclr::reserve::refuses(call, NEEDED).then_some(CL_OUT_OF_HOST_MEMORY)
}

#[cold]
fn explain_fork() {
    const TEXT: &str =
        "clr-rs: OpenCL cannot be used in a process that was forked after a context was made\n";
    static EXPLAINED: AtomicBool = AtomicBool::new(false);
    if !EXPLAINED.swap(true, Relaxed) {
        // SAFETY: the pointer and the length describe the text. A thread that was not copied may
        // hold the lock of Rust's stream.
        unsafe { libc::write(libc::STDERR_FILENO, TEXT.as_ptr().cast(), TEXT.len()) };
    }
}
