//! Each family of the API, on each kind of device and on all devices in one context.

use clr_test_support::{
    Output, Program, Run, device_kinds, devices, scratch, source, under_valgrind,
};
use std::io::Write;

fn program(name: &str) -> Program {
    Program::opencl(format!("tests/opencl/programs/{name}.c"), &[])
}

fn run_cases(name: &str) -> Vec<Output> {
    program(name).run_everywhere(|run| {
        run.env("BINARY_V1", source("tests/opencl/fixtures/binary-v1.bin"))
            .env("KERNELS", source("tests/opencl/programs/groups"))
    })
}

#[test]
fn platform() {
    run_cases("platform");
}

#[test]
fn buffers() {
    if devices().len() == 1 {
        let _ = writeln!(
            std::io::stderr(),
            "skipping migration between devices: there is only one"
        );
    }
    run_cases("buffers");
}

#[test]
fn programs() {
    run_cases("programs");
}

#[test]
fn kernels() {
    for output in run_cases("kernels") {
        assert_eq!(output.stdout, "-3 text 1.50 4,5\nafter the kernel\n");
    }
}

#[test]
fn events() {
    run_cases("events");
}

#[test]
fn sub_devices_and_native_kernels() {
    run_cases("devices");
}

#[test]
fn images() {
    run_cases("images");
}

#[test]
fn sampling() {
    run_cases("sampling");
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

#[test]
fn groups() {
    run_cases("groups");
}

#[test]
fn arithmetic() {
    for output in run_cases("arithmetic") {
        assert_eq!(output.stdout, "1.0 0.0,-0.0,2048.0");
    }
}

#[test]
fn command_buffers() {
    for output in run_cases("command_buffers") {
        assert_eq!(output.stdout, "4;8;");
    }
}

#[test]
fn the_example_runs() {
    let example = Program::opencl("opencl/examples/saxpy.c", &[]);
    for kind in device_kinds() {
        let device = devices().iter().find(|device| device.kind == kind).unwrap();
        let output = example.run().devices(kind).succeeds();
        // Valgrind gives the processor another name.
        let name = if under_valgrind() {
            "OpenCL device: "
        } else {
            &device.name
        };
        assert!(output.stdout.contains(name), "{output}");
    }
}

#[test]
fn clinfo_finds_no_error() {
    let output = Run::new("clinfo").succeeds();
    for device in devices() {
        assert!(output.stdout.contains(&device.name), "{output}");
    }
    // clinfo shows a failed query as `<place: query : error -30>`, or as a size mismatch.
    for trouble in [": error ", "mismatch"] {
        assert!(!output.stdout.contains(trouble), "{output}");
    }
}

#[test]
fn a_failed_kernel_fails_the_next_read_and_says_why() {
    let program = program("steps");
    for kind in device_kinds() {
        let output = program.run().arg("trap").devices(kind).succeeds();
        assert!(output.stderr.contains("clr-rs: "), "{output}");
    }
}

#[test]
fn the_environment_limits_queues() {
    let program = program("steps");
    let queues = || program.run().arg("queues");
    assert_eq!(queues().succeeds().stdout, "100");
    assert_eq!(
        queues()
            .env("GPU_MAX_COMMAND_QUEUES", "3")
            .succeeds()
            .stdout,
        "3"
    );
}

#[test]
fn the_log_level_selects_calls() {
    let (program, folder) = (program("steps"), scratch());
    let run = |level| {
        let run = program
            .run()
            .arg("queues")
            .env("GPU_MAX_COMMAND_QUEUES", "3");
        run.env("AMD_LOG_LEVEL", level)
    };
    assert!(!run("0").succeeds().stderr.contains("clCreate"));
    let failures = run("1").succeeds().stderr;
    assert!(
        failures.contains("clCreateCommandQueue(") && !failures.contains("clCreateContext("),
        "{failures}"
    );
    let file = folder.path().join("log");
    run("3").env("AMD_LOG_LEVEL_FILE", &file).succeeds();
    assert!(
        std::fs::read_to_string(file)
            .unwrap()
            .contains("clCreateContext(")
    );
}
