//! What is seen from outside a program: its output, its end and the effect of its environment.

use crate::build;
use clr_test_support::{Program, Run, device_kinds, devices, scratch, staged};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

#[test]
fn output_failures_and_environment() {
    let (program, cache) = (build("process", &[]), scratch());
    for kind in device_kinds() {
        let case = |name: &str| program.run().devices(kind).cache(&cache).arg(name);
        printf_precedes_the_end_of_the_wait(case("print"));
        an_assertion_is_an_error_with_a_message(case("assertion"));
        let output = case("unmapped_memory").succeeds();
        assert!(output.stderr.contains("hipErrorIllegalAddress"), "{output}");
        exit_waits_for_work(case("exit_with_work_pending"), kind);
        for (variable, value) in [("HIP_LAUNCH_BLOCKING", "1"), ("AMD_SERIALIZE_KERNEL", "3")] {
            let output = case("blocking_launch").env(variable, value).succeeds();
            assert_eq!(output.stdout, "kernel 1\nhost\n");
        }
        case("forks").succeeds();
        case("four_billion_threads").succeeds();
    }
    // NVIDIA's driver accepts no more work from a process after a failure.
    program
        .run()
        .devices("cpu")
        .cache(&cache)
        .arg("reset_after_failure")
        .succeeds();
    variables_choose_the_devices(&program);
    calls_are_logged(&program);
}

fn printf_precedes_the_end_of_the_wait(run: Run) {
    let line = |i: u32| {
        format!(
            "thread {i} of grid: {:5.2} -1099511627776 k|ff |%",
            f64::from(i) / 4.0
        )
    };
    let mut expected: Vec<_> = (0..70).map(line).collect();
    let output = run.succeeds().stdout;
    let mut lines: Vec<_> = output.lines().collect();
    assert_eq!(lines.pop(), Some("done"));
    lines.sort();
    expected.sort();
    assert_eq!(lines, expected);
}

fn an_assertion_is_an_error_with_a_message(run: Run) {
    let output = run.succeeds();
    let message = &output.stderr;
    assert_eq!(
        message.matches("int(threadIdx.x) < limit").count(),
        1,
        "{output}"
    );
    assert!(message.contains("process.hip"), "{output}");
}

fn exit_waits_for_work(run: Run, kind: &str) {
    let late = if kind == "cpu" { "kernel 3\n" } else { "" };
    assert_eq!(run.succeeds().stdout, format!("kernel 1\nkernel 2\n{late}"));
}

fn variables_choose_the_devices(program: &Program) {
    let list = |variables: &[(&str, &str)]| {
        let run = program
            .run()
            .env_remove("HIP_VISIBLE_DEVICES")
            .arg("list_devices");
        variables
            .iter()
            .fold(run, |run, (name, value)| run.env(name, value))
            .succeeds()
            .stdout
    };
    let all: Vec<_> = (0..devices().len())
        .map(|index| index.to_string())
        .collect();
    assert_eq!(
        list(&[("HIP_VISIBLE_DEVICES", &all.join(","))]),
        format!("hipSuccess {}\n", all.len())
    );
    assert_eq!(list(&[("HIP_VISIBLE_DEVICES", "")]), "hipErrorNoDevice 0\n");
    assert_eq!(
        list(&[("CUDA_VISIBLE_DEVICES", "-1")]),
        "hipErrorNoDevice 0\n"
    );
    assert_eq!(
        list(&[
            // NVIDIA's driver reads the next one too, and then offers no GPU.
            ("CLR_DEVICES", "cpu"),
            ("CUDA_VISIBLE_DEVICES", "-1"),
            ("HIP_VISIBLE_DEVICES", "0,99")
        ]),
        "hipSuccess 1\n"
    );
}

fn calls_are_logged(program: &Program) {
    let folder = scratch();
    let file = folder.path().join("log");
    let run = || program.run().env("AMD_LOG_LEVEL", "3").arg("list_devices");
    assert_eq!(run().env("AMD_LOG_LEVEL_FILE", &file).succeeds().stderr, "");
    for log in [fs::read_to_string(&file).unwrap(), run().succeeds().stderr] {
        let mut calls = log
            .lines()
            .filter(|line| line.contains("hipGetDeviceCount("));
        assert!(
            calls
                .next()
                .is_some_and(|line| line.ends_with(" = hipSuccess")),
            "{log}"
        );
    }
}

#[test]
fn a_second_run_of_the_example_starts_no_compiler() {
    // An install tree whose compiler leaves a mark each time it starts.
    let tree = scratch();
    let (libexec, mark) = (
        tree.path().join("libexec/clr-rs"),
        tree.path().join("started"),
    );
    fs::create_dir_all(&libexec).unwrap();
    for file in fs::read_dir(staged("libexec/clr-rs"))
        .unwrap()
        .map(Result::unwrap)
    {
        let copy = libexec.join(file.file_name());
        if file.file_name() == "clr-compiler" {
            let script = format!("#!/bin/sh\n: > {mark:?}\nexec {:?} \"$@\"\n", file.path());
            fs::write(&copy, script).unwrap();
            fs::set_permissions(&copy, fs::Permissions::from_mode(0o755)).unwrap();
        } else {
            symlink(file.path(), copy).unwrap();
        }
    }

    let program = Program::hip("hipamd/examples/saxpy.hip", &[]);
    for kind in device_kinds() {
        let cache = scratch();
        let started_compiler = || {
            let run = program.run().devices(kind).cache(&cache);
            let output = run.env("CLR_PREFIX", tree.path()).succeeds();
            assert!(output.stdout.contains("is correct"), "{output}");
            fs::remove_file(&mark).is_ok()
        };
        assert!(started_compiler(), "the first run on {kind} compiles");
        assert!(
            !started_compiler(),
            "the second run on {kind} started the compiler"
        );
    }
}
