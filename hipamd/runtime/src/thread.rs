//! What HIP keeps for each thread.
//!
//! None of it has a destructor, so it still works in the destructors that run at exit.

use crate::error::{Code, Result};
use std::cell::Cell;
use std::thread::LocalKey;

thread_local! {
    static LAST_ERROR: Cell<Code> = const { Cell::new(Code::SUCCESS) };
    static DEVICE: Cell<i32> = const { Cell::new(0) };
    static OWN_STREAM: Cell<bool> = const { Cell::new(false) };
    static HIP6: Cell<bool> = const { Cell::new(false) };
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

pub fn last_error() -> Code {
    LAST_ERROR.get()
}

pub fn take_last_error() -> Code {
    LAST_ERROR.take()
}

pub fn set_last_error(code: Code) {
    LAST_ERROR.set(code);
}

/// The ordinal of the current device.
pub fn device() -> i32 {
    DEVICE.get()
}

pub fn set_device(ordinal: i32) {
    DEVICE.set(ordinal);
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
