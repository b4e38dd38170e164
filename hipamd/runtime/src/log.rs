//! Messages for the user, and the log that `AMD_LOG_LEVEL` turns on.

use crate::error::Code;
use crate::settings::SETTINGS;
use parking_lot::Mutex;
use std::fmt::{Arguments, Debug};
use std::io::{self, Write};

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

#[cold]
pub fn call(name: &str, arguments: &[&dyn Debug], result: Result<&dyn Debug, &Code>) {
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
