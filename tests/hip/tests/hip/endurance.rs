//! Long runs, abrupt ends and hard times.

use crate::build;
use clr_test_support::{Program, Run, device_kinds, exits_cleanly, rounds, scratch, skip, staged};
use std::time::Duration;

fn program() -> Program {
    build("endurance", &["-lhiprtc"])
}

#[test]
fn exit_is_clean_with_threads_at_work() {
    exits_cleanly(&program(), &["exit_with_threads_at_work"]);
}

#[test]
fn memory_stays_flat_over_copies_streams_and_graph_updates() {
    let program = program();
    for kind in device_kinds() {
        let run = program.run().arg("flat_memory").devices(kind);
        let run = run.env("ROUNDS", rounds(10_000, 2_000_000));
        print!(
            "{}",
            run.timeout(Duration::from_secs(1800)).succeeds().stdout
        );
    }
}

#[test]
fn rest_and_long_waits_take_no_cpu_time() {
    let program = program();
    for kind in device_kinds() {
        let run = program.run().arg("rest_and_long_waits");
        run.devices(kind).succeeds();
    }
}

#[test]
fn the_cpu_device_outlives_faults_and_exhaustion() {
    let program = program();
    for kind in device_kinds() {
        if kind != "cpu" {
            skip(&format!("recovery on {kind}: it is for the CPU device"));
            continue;
        }
        let run = |case| program.run().arg(case).devices(kind).succeeds();
        let output = run("a_reset_follows_each_fault");
        for said in [
            "add",
            "accessed 0x0,",
            "accessed 0x40,",
            "dive",
            "overflowed",
        ] {
            assert!(output.stderr.contains(said), "{output}");
        }
        run("exhausted_memory");
    }
}

#[test]
fn hipccs_options_meet_no_shell() {
    let folder = scratch();
    std::fs::write(folder.path().join("a;>mark.hip"), "A B\n").unwrap();
    let run = Run::new(staged("bin/hipcc")).current_dir(&folder);
    let run = run.args(["-E", "--cuda-host-only", "-DA=$(>mark)", "a;>mark.hip"]);
    let text = run
        .env("HIPCC_COMPILE_FLAGS_APPEND", "-DB=`>mark`")
        .succeeds()
        .stdout;
    assert!(text.contains("$(>mark) `>mark`"));
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
}
