//! The benchmark's kernels give right results. Their times are not looked at.

use clr_test_support::{Run, device_kinds};

fn bench(arguments: &[&str]) -> Run {
    Run::new(env!("CARGO_BIN_EXE_clr-bench"))
        .args(["--runs=1", "--warm-up=0", "--no-install"])
        .args(arguments)
}

#[test]
fn every_kernel_is_right_on_every_device() {
    for kind in device_kinds() {
        let device = if kind == "cpu" {
            "--device=cpu"
        } else {
            "--device=gpu"
        };
        let run = bench(&[device, "--runtime=clr-rs", "--scale=1"]).devices(kind);
        let table = run.succeeds().stdout;
        assert!(table.contains("\nbinary_search "), "{table}");
    }
}

#[test]
fn clr_check_finds_nothing_in_any_kernel() {
    let run = bench(&["--checkers", "--oclgrind=/nonexistent"]);
    let table = run.succeeds().stdout;
    assert!(table.contains("oclgrind skipped"), "{table}");
    assert!(table.contains("\nbinary_search "), "{table}");
}

#[test]
fn a_missing_peer_is_skipped() {
    let run = bench(&["--runtime=clr-rs,pocl", "--pocl=/nonexistent", "spmv"]);
    let table = run.devices("cpu").succeeds().stdout;
    assert!(table.contains("pocl    skipped: /nonexistent"), "{table}");
    assert!(table.contains("\nspmv "), "{table}");
}
