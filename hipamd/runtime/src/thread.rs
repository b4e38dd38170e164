//! What HIP keeps for each thread.
//!
//! None of it has a destructor, so it still works in the destructors that run at exit.

use crate::error::{Code, Result};
use std::cell::Cell;
use std::thread::LocalKey;

thread_local! {
    static LAST_ERROR: Cell<Code> = const { Cell::new(Code::SUCCESS) };
    static LAST_RESULT: Cell<Code> = const { Cell::new(Code::SUCCESS) };
    static DEVICE: Cell<Option<i32>> = const { Cell::new(None) };
    static OWN_STREAM: Cell<bool> = const { Cell::new(false) };
    static HIP6: Cell<bool> = const { Cell::new(false) };
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

/// HIP 7 keeps an error until it is read. In HIP 6 the next call replaces it.
pub fn last_error() -> Code {
    if is_hip6() {
        LAST_RESULT.get()
    } else {
        LAST_ERROR.get()
    }
}

pub fn take_last_error() -> Code {
    let error = last_error();
    LAST_ERROR.take();
    LAST_RESULT.take();
    error
}

pub fn take_last_result() -> Code {
    LAST_RESULT.take()
}

/// Notes how a call has ended.
#[inline]
pub fn record(code: Code) {
    LAST_RESULT.set(code);
    if !matches!(code, Code::SUCCESS | Code::NotReady) {
        LAST_ERROR.set(code);
    }
}

/// The ordinal of the current device.
pub fn device() -> i32 {
    DEVICE.get().unwrap_or(0)
}

/// Chooses the current device, unless the thread has done so.
pub fn prefer_device(ordinal: i32) {
    DEVICE.set(DEVICE.get().or(Some(ordinal)));
}

pub fn set_device(ordinal: i32) {
    DEVICE.set(Some(ordinal));
}

/// Runs `handler` with the null stream standing for the thread's own.
pub fn with_own_stream<T>(handler: impl FnOnce() -> T) -> T {
    with_flag(&OWN_STREAM, handler)
}

pub fn uses_own_stream() -> bool {
    OWN_STREAM.get()
}

/// Runs a call that came through libamdhip64.so.6.
pub fn as_hip6<T>(handler: impl FnOnce() -> T) -> T {
    with_flag(&HIP6, handler)
}

/// Whether the caller expects the behaviour of HIP 6, where that differs from HIP 7's.
pub fn is_hip6() -> bool {
    HIP6.get()
}

/// Runs one of the application's callbacks.
pub fn as_callback(callback: impl FnOnce()) {
    with_flag(&IN_CALLBACK, callback);
}

/// Fails in a callback, where a wait for the device could be a wait for the callback itself.
pub fn check_may_wait() -> Result<()> {
    match IN_CALLBACK.get() {
        true => Err(Code::NotSupported.because("a stream callback may not wait for the device")),
        false => Ok(()),
    }
}

fn with_flag<T>(flag: &'static LocalKey<Cell<bool>>, body: impl FnOnce() -> T) -> T {
    struct Restore(&'static LocalKey<Cell<bool>>, bool);

    impl Drop for Restore {
        fn drop(&mut self) {
            self.0.set(self.1);
        }
    }

    let _restore = Restore(flag, flag.replace(true));
    body()
}
