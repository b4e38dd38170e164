//! What every device must do, through the core's API. The suite is in `tests/contract`.

mod array;
mod rig;

pub use array::Array;
pub use rig::{Arg, Rig, compile, line};

use clr_test_support::{Output, Run};
use rocclr::Device;
use std::sync::Once;

/// Set in the process that [`isolated`] starts.
const ISOLATED: &str = "CLR_CONTRACT_ISOLATED";

/// The devices present. A line on standard error names each kind that is not.
pub fn devices() -> &'static [&'static Device] {
    static SETUP: Once = Once::new();
    SETUP.call_once(|| {
        let prefix = clr_test_support::prefix();
        let cache = prefix.with_file_name("contract-cache");
        for (name, value) in [("CLR_PREFIX", prefix), ("CLR_CACHE_DIR", cache)] {
            if std::env::var_os(name).is_none() {
                // SAFETY: no driver has started yet, and Rust's own readers take a lock.
                unsafe { std::env::set_var(name, value) };
            }
        }
        if std::env::var_os(ISOLATED).is_none() {
            clr_test_support::devices();
        }
    });
    let devices = rocclr::devices();
    assert!(!devices.is_empty(), "there is no device");
    devices
}

/// Runs `test` on each device in turn.
pub fn on_each_device(test: impl Fn(&Rig)) {
    for &device in devices() {
        println!("on {device:?}");
        test(&Rig::new(device));
    }
}

/// Runs the calling test again, alone in a new process for each kind of device, where it calls
/// `test`. That must succeed. Returns what those processes printed, and nothing inside them.
pub fn isolated(test: impl Fn(&Rig)) -> Vec<Output> {
    if std::env::var_os(ISOLATED).is_some() {
        test(&Rig::new(devices()[0]));
        return Vec::new();
    }
    let thread = std::thread::current();
    let name = thread.name().expect("a test's thread has its name");
    let executable = std::env::current_exe().expect("the test has a file");
    let run = |kind| {
        let run = Run::new(&executable).args(["--exact", name, "--nocapture"]);
        let output = run.env(ISOLATED, "1").devices(kind).succeeds();
        assert!(output.stdout.contains("running 1 test"), "{output}");
        output
    };
    let kinds = clr_test_support::device_kinds();
    kinds.into_iter().map(run).collect()
}
