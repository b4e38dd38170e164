//! Tests that repeat something many times.

use crate::{Program, device_kinds, scratch};
use std::time::Duration;

/// The number for CI, or with `CLR_TEST_FULL` set the full one.
pub fn rounds(short: u32, full: u32) -> String {
    let is_full = std::env::var_os("CLR_TEST_FULL").is_some_and(|value| !value.is_empty());
    if is_full { full } else { short }.to_string()
}

/// On each kind of device, every run of these cases ends with status 0 and leaves no process.
pub fn exits_cleanly(program: &Program, cases: &[&str]) {
    let (runner, folder) = (Program::c("tests/support/exits.c", &[]), scratch());
    for kind in device_kinds() {
        for case in cases {
            let run = runner.run().arg(rounds(10, 1000)).arg(program.path());
            let run = run.arg(case).devices(kind).current_dir(&folder);
            let run = run.cache(folder.path().join("cache"));
            run.timeout(Duration::from_secs(1800)).succeeds();
        }
    }
}
