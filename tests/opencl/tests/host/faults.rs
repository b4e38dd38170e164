//! Signals from kernels on the CPU device, and from the application beside them.

use crate::{only_on_cpu, program};
use clr_test_support::scratch;
use std::os::unix::process::ExitStatusExt;

const PATHS: [&str; 3] = ["vector", "loops", "fibers"];
const SIGSEGV: i32 = 11;

#[test]
fn a_fault_fails_its_command_and_names_the_kernel() {
    if !only_on_cpu("faults that the device survives") {
        return;
    }
    let (program, cache) = (program("faults"), scratch());
    for (case, message) in [
        ("unmapped", "accessed 0x10, which is not mapped"),
        ("not_canonical", "accessed an invalid address"),
        ("read_only", "which is protected"),
        ("beyond_a_file", "which no memory or file backs"),
        ("trap", "trapped"),
        ("between_barriers", "accessed 0x10"),
        ("while_other_groups_wait", "accessed 0x10"),
        ("recursion", "overflowed its stack"),
        ("recursion_with_large_frames", "overflowed its stack"),
        ("calls_on_a_small_stack", "overflowed its stack"),
    ] {
        for path in PATHS {
            if (case, path) == ("calls_on_a_small_stack", "fibers") {
                continue;
            }
            let run = program.run().arg(case).devices("cpu").cache(&cache);
            let output = run.env("CLR_CPU_PATH", path).succeeds();
            let is_right =
                |line: &str| line.starts_with("clr-rs: kernel k ") && line.contains(message);
            let lines: Vec<_> = output.stderr.lines().skip(1).collect();
            assert!(
                !lines.is_empty() && lines.into_iter().all(is_right),
                "{path}: {output}"
            );
        }
    }
}

#[test]
fn division_by_zero_and_large_private_arrays_run() {
    if !only_on_cpu("division by zero and arrays of 16 MiB") {
        return;
    }
    let program = program("faults");
    for path in PATHS {
        for when in ["never", "now"] {
            let run = program
                .run()
                .args(["division_by_zero", "large_private_arrays"]);
            let run = run.devices("cpu").env("CLR_CPU_PATH", path);
            run.env("CLR_SPECIALISE", when).succeeds();
        }
    }
}

#[test]
fn the_application_gets_its_own_faults() {
    if !only_on_cpu("signal handlers") {
        return;
    }
    let (program, folder) = (program("faults"), scratch());
    let run = |case| {
        let run = program.run().arg(case).devices("cpu").current_dir(&folder);
        run.cache(folder.path().join("cache"))
    };
    for case in [
        "a_handler_before_ours",
        "a_later_handler_that_passes_faults_on",
        "a_later_handler_that_does_not",
    ] {
        run(case).succeeds();
    }
    for case in [
        "a_crash",
        "a_signal_that_is_sent",
        "a_crash_that_all_pass_on",
        "a_crash_after_a_handler_for_one_signal",
    ] {
        let output = run(case).output();
        assert_eq!(output.status.signal(), Some(SIGSEGV), "{output}");
    }
}
