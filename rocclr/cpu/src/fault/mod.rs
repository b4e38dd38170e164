//! Turns a signal that a kernel raises into the failure of its launch.
//!
//! A thread notes a landing before it enters a kernel, and the handler resumes it there.

mod handler;
mod thread;

pub use handler::install;

use crate::x86::landing::Landing;
use libc::c_int;
use rocclr_core::{Error, PAGE, Result};
use std::cell::Cell;
use std::ptr::null;

/// How far below the stack pointer a function may keep values.
const RED_ZONE: usize = 128;

/// One call of [`catch`].
#[derive(Default)]
struct Attempt {
    landing: Landing,
    fault: Cell<Option<Fault>>,
}

#[derive(Clone, Copy)]
struct Fault {
    signal: c_int,
    code: c_int,
    address: usize,
    stack_pointer: usize,
}

/// Runs code of the named kernel.
///
/// # Safety
/// `run` may be left at any point where it can fault, so it owns nothing there and holds no lock.
/// It switches to code that is not its own only through [`outside`].
#[inline]
pub unsafe fn catch(kernel: &str, run: impl FnMut()) -> Result<()> {
    let (current, attempt) = (thread::prepared()?, Attempt::default());
    current.set(&attempt);
    // SAFETY: passed on from the caller.
    unsafe { attempt.landing.call(run) };
    current.set(null());
    match attempt.fault.get() {
        None => Ok(()),
        Some(fault) => Err(fault.explain(kernel)),
    }
}

/// Runs `pause`, during which the thread does other things than the kernel that it is in.
pub fn outside(pause: impl FnOnce()) {
    let Some(current) = thread::current() else {
        return pause();
    };
    let attempt = current.replace(null());
    pause();
    current.set(attempt);
}

/// Faults unless the stack has room for a call of the C library.
#[inline(never)]
pub fn need_stack() {
    std::hint::black_box(&mut std::mem::MaybeUninit::<[u8; 4 * PAGE]>::uninit());
}

pub fn overflow(kernel: &str) -> Error {
    Error::Fault(format!("kernel {kernel} overflowed its stack"))
}

impl Fault {
    #[cold]
    fn explain(self, kernel: &str) -> Error {
        const NOT_MAPPED: c_int = 1;
        let (address, top) = (self.address, self.stack_pointer);
        // Large frames are probed page by page, so the stack pointer is at the guard or in it.
        let stack_end = top.saturating_sub(RED_ZONE)..(top | (PAGE - 1)).saturating_add(1);
        let access = |what| Error::IllegalAddress(format!("kernel {kernel} accessed {what}"));
        match (self.signal, self.code) {
            // The processor does not tell an address that is misaligned or not canonical.
            (libc::SIGSEGV | libc::SIGBUS, libc::SI_KERNEL) => access("an invalid address".into()),
            (libc::SIGSEGV, _) if stack_end.contains(&address) => overflow(kernel),
            (libc::SIGSEGV, NOT_MAPPED) => access(format!("{address:#x}, which is not mapped")),
            (libc::SIGSEGV, _) => access(format!("{address:#x}, which is protected")),
            (libc::SIGBUS, _) => access(format!("{address:#x}, which no memory or file backs")),
            _ => Error::Fault(format!("kernel {kernel} trapped")),
        }
    }
}
