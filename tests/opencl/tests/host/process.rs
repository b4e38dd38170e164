//! Fork, exit, rest, other drivers, and the compiler process.

use crate::program;
use clr_test_support::{Output, device_kinds, exits_cleanly, icd_file, rounds, scratch, skip};
use std::ffi::OsStr;
use std::fs;

/// Runs each case by itself on each kind of device, in an empty folder.
fn run(cases: &[&str], variables: &[(&str, &OsStr)]) -> Vec<Output> {
    let (program, mut outputs) = (program("process"), Vec::new());
    for kind in device_kinds() {
        for case in cases {
            let folder = scratch();
            let run = program.run().arg(case).devices(kind).current_dir(&folder);
            let run = variables
                .iter()
                .fold(run, |run, (name, value)| run.env(name, value));
            outputs.push(run.succeeds());
        }
    }
    outputs
}

#[test]
fn a_child_works_if_forked_first_and_gets_errors_if_later() {
    for output in run(&["forks"], &[("FORK_FIRST", "1".as_ref())]) {
        assert_eq!(output.stderr.matches("case forks").count(), 2, "{output}");
        assert!(output.stderr.contains("forked after a context"), "{output}");
    }
}

#[test]
fn exit_during_a_compile_is_clean() {
    let cases = [
        "exit_at_any_point_of_a_compile",
        "exit_during_an_endless_compile",
    ];
    exits_cleanly(&program("process"), &cases);
}

#[test]
fn exit_with_work_pending_is_clean() {
    exits_cleanly(&program("steps"), &["abandon"]);
}

#[test]
fn a_killed_or_crashing_compiler_fails_one_build() {
    run(&["a_killed_compiler", "a_crashing_compiler"], &[]);
}

#[test]
fn a_compile_has_limits() {
    run(&["out_of_time"], &[("CLR_COMPILE_TIME", "1".as_ref())]);
    run(&["out_of_memory"], &[("CLR_COMPILE_MEMORY", "2G".as_ref())]);
}

#[test]
fn options_meet_no_shell() {
    run(&["options_meet_no_shell"], &[]);
}

#[test]
fn rest_and_long_waits_take_no_cpu_time() {
    run(&["rest", "a_wait_for_a_long_kernel"], &[]);
}

#[test]
fn memory_stays_flat_over_copies_and_queues() {
    let rounds = rounds(10_000, 1_000_000);
    for output in run(&["flat_memory"], &[("ROUNDS", rounds.as_ref())]) {
        print!("{}", output.stdout);
    }
}

#[test]
fn a_driver_with_its_own_llvm_works_beside_ours() {
    let Ok(pocl) = fs::read("/etc/OpenCL/vendors/pocl.icd") else {
        return skip("another driver in the process: PoCL is not installed");
    };
    let (vendors, cache) = (scratch(), scratch());
    fs::write(vendors.path().join("pocl.icd"), pocl).unwrap();
    fs::copy(icd_file(), vendors.path().join("ours.icd")).unwrap();
    let variables = [
        ("OCL_ICD_VENDORS", vendors.path().as_os_str()),
        ("POCL_CACHE_DIR", cache.path().as_os_str()),
    ];
    for output in run(&["every_platform_in_turn"], &variables) {
        let counts = ["clr-rs", "Portable"].map(|name| output.stdout.matches(name).count());
        assert_eq!(counts, [2, 2], "{output}");
    }
}
