//! Images and samplers, in the API and in kernels.

use clr_test_support::{Program, device_kinds};

#[test]
fn calls() {
    let program = Program::opencl("tests/opencl/programs/images.c", &[]);
    let kinds = device_kinds();
    for kind in &kinds {
        program.run().devices(kind).succeeds();
    }
    if kinds.len() > 1 {
        program.run().devices(&kinds.join(",")).succeeds();
    }
}

#[test]
fn builtins() {
    let program = Program::opencl("tests/opencl/programs/sampling.c", &[]);
    for kind in device_kinds() {
        program.run().devices(kind).succeeds();
    }
}
