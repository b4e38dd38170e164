//! Programs whose cases check themselves.

use crate::{Setting, build};
use clr_test_support::{Program, has_device, scratch};

const EVERY_PATH: &[&str] = &["vector", "loops", "fibers"];

/// Runs each case in each setting, and requires the same output of them all.
fn run_cases(program: &Program, cpu_paths: &[&'static str]) {
    let cache = scratch();
    let cases = program.run().cache(&cache).succeeds().stdout;
    assert!(!cases.is_empty());
    let mut failures = Vec::new();
    for case in cases.lines() {
        let mut first = None;
        for setting in Setting::all(cpu_paths) {
            let output = setting.run(program).cache(&cache).arg(case).output();
            if !output.status.success() {
                failures.push(format!(
                    "{case} on {setting:?}: {}\n{}",
                    output.status, output.stderr
                ));
            } else if *first.get_or_insert_with(|| output.stdout.clone()) != output.stdout {
                failures.push(format!(
                    "{case} on {setting:?}: the output differs from the first"
                ));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_device_language() {
    run_cases(&build("language", &[]), EVERY_PATH);
}

#[test]
fn maths_and_intrinsics() {
    run_cases(&build("maths", &[]), &["vector", "fibers"]);
}

#[test]
fn shuffles_and_votes_match_the_model_and_agree_between_devices() {
    run_cases(&build("warp", &[]), EVERY_PATH);
}

#[test]
fn half_and_bfloat16() {
    run_cases(&build("narrow", &[]), &["vector"]);
}

#[test]
fn cooperative_groups() {
    run_cases(&build("groups", &[]), &["vector", "fibers"]);
}

#[test]
fn devices_memory_and_errors() {
    let program = build("memory", &[]);
    run_cases(&program, &["vector"]);
    if has_device("cuda") && has_device("cpu") {
        program
            .run()
            .devices("cuda,cpu")
            .arg("every_device_takes_a_turn")
            .succeeds();
    }
}

#[test]
fn streams_and_events() {
    run_cases(&build("streams", &[]), &["vector"]);
}

#[test]
fn opencl_and_hip_share_one_thread_pool() {
    let program = build(
        "shared_pool",
        &["-DCL_TARGET_OPENCL_VERSION=300", "-lOpenCL"],
    );
    for case in ["hip_first", "opencl_first"] {
        program.run().devices("cpu").arg(case).succeeds();
    }
}
