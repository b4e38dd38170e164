//! Sub-devices, native kernels and the identity of each kind of device.

use clr_test_support::{Program, device_kinds};
use std::io::Write;

#[test]
fn devices() {
    let program = Program::opencl("tests/opencl/programs/devices.c", &[]);
    for kind in device_kinds() {
        let output = program.run().devices(kind).succeeds();
        for skip in output
            .stderr
            .lines()
            .filter(|line| line.starts_with("skipping"))
        {
            let _ = writeln!(std::io::stderr(), "{skip} ({kind})");
        }
    }
}
