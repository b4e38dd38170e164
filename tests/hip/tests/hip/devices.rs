//! Devices, contexts, streams and launches.

use crate::{build, run_cases};
use clr_test_support::{Program, Run, scratch, staged};

#[test]
fn devices_streams_and_launches() {
    let program = build("devices", &[]);
    run_cases(&program, &["vector"]);
    // With every device at once.
    program
        .run()
        .env_remove("CLR_DEVICES")
        .arg("valid_devices_and_links")
        .succeeds();
    the_mask_chooses_what_is_traced(&program);
}

fn the_mask_chooses_what_is_traced(program: &Program) {
    let traced = |mask: &str| {
        let run = program
            .run()
            .arg("traced")
            .env_remove("AMD_LOG_LEVEL")
            .env_remove("AMD_LOG_LEVEL_FILE");
        let log = run.env("HIP_TRACE_API", mask).succeeds().stderr;
        let name = |line: &str| Some(line.strip_prefix("clr-rs: ")?.split_once('(')?.0.to_owned());
        log.lines().filter_map(name).collect::<Vec<_>>()
    };
    assert_eq!(traced("2"), ["hipLaunchKernel"]);
    // The fill comes between hipProfilerStop and hipProfilerStart.
    assert_eq!(traced("4"), ["hipMemcpy", "hipMemcpy"]);
    assert_eq!(traced("8"), ["hipMalloc", "hipFree"]);
    assert_eq!(traced("0x30"), ["hipDeviceSynchronize", "hipStreamQuery"]);
    assert!(traced("1").contains(&"hipGetLastError".into()));
}

#[test]
fn each_soname_keeps_its_own_behaviour() {
    let folder = scratch();
    std::fs::write(
        folder.path().join("empty.hip"),
        r#"extern "C" __global__ void nothing() {}"#,
    )
    .unwrap();
    Run::new(staged("bin/hipcc"))
        .current_dir(&folder)
        .args(["--genco", "empty.hip"])
        .succeeds();
    let include = format!("-I{}", staged("include").display());
    let run = Program::c(
        "tests/hip/programs/sonames.c",
        &[&include, "-D_GNU_SOURCE", "-ldl"],
    );
    let run = run.run().arg(folder.path().join("empty.co"));
    let libraries = [6, 7].map(|major| staged(format!("lib/libamdhip64.so.{major}")));
    assert_eq!(
        run.args(libraries).succeeds().stdout,
        "large block 1, last error 0, null free 1, hipRTC 1\n\
         large block 9, last error 9, null free 0, hipRTC 0\n"
    );
}

#[test]
fn the_per_thread_default_stream() {
    run_cases(
        &build("per_thread", &["-fgpu-default-stream=per-thread"]),
        &["vector"],
    );
}
