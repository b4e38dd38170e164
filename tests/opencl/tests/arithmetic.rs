//! Halves and the integer extensions, on each kind of device.

use clr_test_support::{Program, device_kinds};

#[test]
fn arithmetic() {
    let program = Program::opencl("tests/opencl/programs/arithmetic.c", &[]);
    for kind in device_kinds() {
        let printed = program.run().devices(kind).succeeds().stdout;
        assert_eq!(printed, "1.0 0.0,-0.0,2048.0");
    }
}
