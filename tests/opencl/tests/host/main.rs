//! Whatever happens to a kernel, the compiler or the machine, the application lives.

mod exhaustion;
mod faults;
mod process;

use clr_test_support::{Program, gpu_kinds, has_device, skip};

fn program(name: &str) -> Program {
    Program::opencl(format!("tests/opencl/programs/{name}.c"), &[])
}

/// Whether there is a CPU device. Says what is left out on the others.
fn only_on_cpu(what: &str) -> bool {
    gpu_kinds().for_each(|kind| skip(&format!("{what} on {kind}: it is for the CPU device")));
    has_device("cpu")
}
