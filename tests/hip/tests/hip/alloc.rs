//! Allocation, pools, virtual memory and IPC.

use crate::{build, run_cases};
use clr_test_support::gpu_kinds;

#[test]
fn kinds_of_memory() {
    let program = build("allocation", &[]);
    run_cases(&program, &["vector"]);
    for gpu in gpu_kinds() {
        for devices in [format!("{gpu},cpu"), format!("cpu,{gpu}")] {
            for case in ["peers", "registered_memory", "advice_and_prefetching"] {
                program.run().devices(&devices).arg(case).succeeds();
            }
        }
    }
}

#[test]
fn pools() {
    run_cases(&build("pools", &[]), &["vector"]);
}

#[test]
fn sharing_between_processes() {
    run_cases(&build("sharing", &[]), &["vector"]);
}
