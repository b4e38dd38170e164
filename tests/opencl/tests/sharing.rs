//! Shared virtual memory, pipes and device-side enqueue.

use clr_test_support::{Program, device_kinds};
use std::io::Write;

/// Runs the cases on each kind of device, and on all in one context.
fn run_cases(name: &str) {
    let program = Program::opencl(format!("tests/opencl/programs/{name}.c"), &[]);
    let kinds = device_kinds();
    let together = (kinds.len() > 1).then(|| kinds.join(","));
    for selection in kinds.iter().copied().chain(together.as_deref()) {
        let output = program.run().devices(selection).succeeds();
        for line in output
            .stderr
            .lines()
            .filter(|line| line.starts_with("skipping"))
        {
            let _ = writeln!(std::io::stderr(), "{name} on {selection}: {line}");
        }
    }
}

#[test]
fn svm() {
    run_cases("svm");
}

#[test]
fn pipes() {
    run_cases("pipes");
}

#[test]
fn device_queues() {
    run_cases("device_queues");
}
