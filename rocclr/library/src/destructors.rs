//! Registers the destructors of thread-local values. The C library aborts if it has no memory for
//! that, so the linker sends this library's calls here first.

use std::ffi::{c_int, c_void};

type Pointer = *mut c_void;

unsafe extern "C" {
    fn __real___cxa_thread_atexit_impl(
        destructor: Pointer,
        value: Pointer,
        library: Pointer,
    ) -> c_int;
}

/// Without memory, the value is never destroyed.
unsafe extern "C" fn register(destructor: Pointer, value: Pointer, library: Pointer) -> c_int {
    match rocclr::reserve::make_room() {
        // SAFETY: the arguments are the caller's.
        true => unsafe { __real___cxa_thread_atexit_impl(destructor, value, library) },
        false => -1,
    }
}

// Unlike `no_mangle`, this exports nothing.
std::arch::global_asm!(
    ".globl __wrap___cxa_thread_atexit_impl",
    ".hidden __wrap___cxa_thread_atexit_impl",
    "__wrap___cxa_thread_atexit_impl: jmp {}",
    sym register
);
