//! What a thread needs to survive a fault: a stack for the handler, and a note of where to land.
//!
//! It hangs on a key of the C library's. Rust's thread-local values may allocate when first read,
//! which a handler must not, and are gone in exit handlers.

use super::Attempt;
use super::handler::SIGNALS;
use crate::stacks::Stacks;
use corosensei::stack::Stack;
use rocclr_core::{Error, Result};
use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

/// The application's handlers may come to run on it too. Only what is used takes memory.
const SIGNAL_STACK: usize = 1 << 20;

/// Null outside a kernel.
type Current = Cell<*const Attempt>;

struct Thread {
    current: Current,
    /// Empty if the thread had a signal stack of its own.
    stack: Stacks,
}

static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();

/// Nothing in a thread that has never run a kernel. A signal handler may call this.
#[inline]
pub(super) fn current<'a>() -> Option<&'a Current> {
    // SAFETY: the key's value is null, or a `Thread` that lives until this thread ends.
    let thread = unsafe {
        libc::pthread_getspecific((*KEY.get()?)?)
            .cast::<Thread>()
            .as_ref()
    };
    thread.map(|thread| &thread.current)
}

#[inline]
pub(super) fn prepared<'a>() -> Result<&'a Current> {
    current().map_or_else(prepare, Ok)
}

#[cold]
fn prepare<'a>() -> Result<&'a Current> {
    let key = KEY.get_or_init(|| {
        let mut key = 0;
        // SAFETY: the destructor's library is never unloaded.
        (unsafe { libc::pthread_key_create(&mut key, Some(release)) } == 0).then_some(key)
    });
    let key = key.ok_or_else(|| Error::System("the process has no thread key left".into()))?;
    let mut stack = Stacks::default();
    if signal_stack().ss_flags & libc::SS_DISABLE != 0 {
        stack.reserve(1, SIGNAL_STACK)?;
        let (start, end) = (stack.get(0).limit().get(), stack.get(0).base().get());
        set_signal_stack(start, end - start, 0);
    }
    let current = Cell::new(null());
    let thread = Box::into_raw(Box::new(Thread { current, stack }));
    // SAFETY: the set is plain data, and the key owns the box.
    unsafe {
        // A fault that is blocked ends the process, whatever handlers there are.
        let mut faults = std::mem::zeroed();
        for signal in SIGNALS {
            libc::sigaddset(&mut faults, signal);
        }
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &faults, null_mut());
        if libc::pthread_setspecific(key, thread.cast()) != 0 {
            release(thread.cast());
            return Err(Error::OutOfMemory);
        }
        Ok(&(*thread).current)
    }
}

/// # Safety
/// It is this thread's boxed `Thread`, which nothing else refers to.
unsafe extern "C" fn release(thread: *mut c_void) {
    // SAFETY: passed on from the caller.
    let thread = unsafe { Box::from_raw(thread.cast::<Thread>()) };
    if thread.stack.contains(signal_stack().ss_sp as usize) {
        set_signal_stack(0, 0, libc::SS_DISABLE);
    }
}

fn signal_stack() -> libc::stack_t {
    // SAFETY: it is plain data, and the call only fills it in.
    unsafe {
        let mut stack = std::mem::zeroed();
        libc::sigaltstack(null(), &mut stack);
        stack
    }
}

fn set_signal_stack(start: usize, ss_size: usize, ss_flags: libc::c_int) {
    let stack = libc::stack_t {
        ss_sp: start as *mut _,
        ss_flags,
        ss_size,
    };
    // SAFETY: the memory is the thread's until `release` has taken it back.
    unsafe { libc::sigaltstack(&stack, null_mut()) };
}
