//! Logs calls as `AMD_LOG_LEVEL` asks: those that fail from level 1, and all from level 3.

use opencl_sys::{CL_SUCCESS, cl_int};
use std::fmt::Debug;
use std::fs::File;
use std::io::Write;
use std::sync::LazyLock;

pub fn wants(status: cl_int) -> bool {
    static LEVEL: LazyLock<u8> = LazyLock::new(|| {
        let level = std::env::var("AMD_LOG_LEVEL").ok();
        level.and_then(|level| level.parse().ok()).unwrap_or(0)
    });
    *LEVEL >= if status == CL_SUCCESS { 3 } else { 1 }
}

#[cold]
pub fn call(name: &str, arguments: &[(&str, &dyn Debug)], value: &dyn Debug, status: cl_int) {
    static FILE: LazyLock<Option<File>> = LazyLock::new(|| {
        let path = std::env::var_os("AMD_LOG_LEVEL_FILE")?;
        File::options().create(true).append(true).open(path).ok()
    });
    let arguments = arguments.iter();
    let arguments: Vec<_> = arguments
        .map(|(name, value)| format!("{name}={value:?}"))
        .collect();
    let line = format!(
        "clr-rs: {name}({}) returned {value:?}, status {status}\n",
        arguments.join(", ")
    );
    // A log that cannot be written must not fail the call.
    let _ = match FILE.as_ref() {
        Some(mut file) => file.write_all(line.as_bytes()),
        None => std::io::stderr().write_all(line.as_bytes()),
    };
}
