//! Programs whose cases check themselves.

use crate::{build, run_cases};
use clr_test_support::gpu_kinds;

const EVERY_PATH: &[&str] = &["vector", "loops", "fibers"];

#[test]
fn the_device_language() {
    run_cases(&build("language", &[]), EVERY_PATH);
}

#[test]
fn maths_and_intrinsics() {
    run_cases(&build("maths", &[]), &["vector", "fibers"]);
}

#[test]
fn shuffles_and_votes_match_the_model() {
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
    for gpu in gpu_kinds() {
        program
            .run()
            .devices(&format!("{gpu},cpu"))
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

#[test]
fn clocks_heap_stack_printf_and_variadic_calls() {
    run_cases(&build("services", &[]), &["vector", "fibers"]);
}

#[test]
fn masks_reductions_and_amd_intrinsics() {
    run_cases(&build("lanes", &[]), &["vector", "fibers"]);
}

#[test]
fn blocks_wait_for_each_other() {
    let program = build("grids", &[]);
    run_cases(&program, EVERY_PATH);
    for gpu in gpu_kinds() {
        let both = program.run().devices(&format!("{gpu},cpu"));
        both.arg("one_launch_spans_all_devices").succeeds();
    }
}
