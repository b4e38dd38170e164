//! Generic pointers, program variables and collective functions, on each kind of device.

use clr_test_support::{Program, device_kinds, source};

#[test]
fn groups() {
    let program = Program::opencl("tests/opencl/programs/groups.c", &[]);
    for kind in device_kinds() {
        let kernels = source("tests/opencl/programs/groups");
        program
            .run()
            .devices(kind)
            .env("KERNELS", kernels)
            .succeeds();
    }
}
