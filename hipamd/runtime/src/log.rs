//! Messages for the user, and the log that `AMD_LOG_LEVEL` and `HIP_TRACE_API` turn on.

use crate::error::Code;
use crate::settings::SETTINGS;
use parking_lot::Mutex;
use std::fmt::{Arguments, Debug};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

entry_points! {
    hipProfilerStart() => pause(false);
    hipProfilerStop() => pause(true);
}

static PAUSED: AtomicBool = AtomicBool::new(false);

/// The bits of `HIP_TRACE_API` after the first, which stands for all calls, and a part of the name
/// of each of their calls.
const CLASSES: [(u32, &[&str]); 5] = [
    (
        2,
        &[
            "LaunchKernel",
            "LaunchCooperative",
            "LaunchMulti",
            "LaunchByPtr",
            "GraphLaunch",
        ],
    ),
    (4, &["hipMemcpy", "hipMemset", "hipDrvMemcpy", "Prefetch"]),
    (
        8,
        &[
            "Malloc",
            "hipHostAlloc",
            "hipMemAlloc",
            "hipFree",
            "hipHostFree",
        ],
    ),
    (16, &["Synchronize", "hipStreamWait"]),
    (32, &["Query"]),
];

const ERRORS: u32 = 1;
pub const CALLS: u32 = 3;

/// Prints `message` at every level, unless it is the one printed last.
pub fn notice(message: String) {
    static LAST: Mutex<String> = Mutex::new(String::new());
    let mut last = LAST.lock();
    if *last != message {
        write(io::stderr(), format_args!("{message}"));
        *last = message;
    }
}

pub fn error(message: Arguments) {
    if SETTINGS.log_level >= ERRORS {
        log(message);
    }
}

fn pause(paused: bool) -> Result<(), Code> {
    PAUSED.store(paused, Relaxed);
    Ok(())
}

fn is_traced(name: &str) -> bool {
    let belongs = |(bit, parts): &(u32, &[&str])| {
        SETTINGS.traced & bit != 0 && parts.iter().any(|part| name.contains(part))
    };
    let wanted = SETTINGS.traced & 1 != 0 || CLASSES.iter().any(belongs);
    SETTINGS.log_level >= CALLS || wanted && !PAUSED.load(Relaxed)
}

#[cold]
pub fn call(name: &str, arguments: &[&dyn Debug], result: Result<&dyn Debug, &Code>) {
    if !is_traced(name) {
        return;
    }
    let arguments: Vec<_> = arguments
        .iter()
        .map(|argument| format!("{argument:?}"))
        .collect();
    let result = match result.map(|value| format!("{value:?}")) {
        Ok(value) if value == "()" => format!("{:?}", Code::SUCCESS),
        Ok(value) => value,
        Err(code) => format!("{code:?}"),
    };
    log(format_args!("{name}({}) = {result}", arguments.join(", ")));
}

fn log(message: Arguments) {
    match &SETTINGS.log_file {
        Some(file) => write(file, message),
        None => write(io::stderr(), message),
    }
}

/// Writes a whole line at once, so that those of several threads do not mix.
fn write(mut to: impl Write, message: Arguments) {
    // There is nowhere left to report a failure to.
    let _ = to.write_all(format!("clr-rs: {message}\n").as_bytes());
}
