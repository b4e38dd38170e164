//! The command line of `clr`, and what `doctor` says about an installation.

use clr_test_support::{Output, Run, devices, scratch, staged};
use std::fs;

fn clr(arguments: &[&str]) -> Run {
    Run::new(staged("bin/clr")).args(arguments)
}

fn doctor() -> Run {
    clr(&["doctor"]).devices("cpu")
}

#[track_caller]
fn assert_says(output: &Output, status: i32, phrases: &[&str]) {
    assert_eq!(output.status.code(), Some(status), "{output}");
    let text = format!("{}{}", output.stdout, output.stderr);
    for phrase in phrases {
        assert!(text.contains(phrase), "no {phrase:?} in {output}");
    }
}

#[test]
fn help_and_version() {
    assert_says(&clr(&["--help"]).output(), 0, &["devices", "doctor"]);
    let version = clr(&["--version"]).succeeds().stdout;
    assert_eq!(version, format!("clr {}\n", rocclr_version::PROJECT));
}

#[test]
fn misuse_is_named() {
    assert_says(&clr(&[]).output(), 2, &["a command is needed", "Usage"]);
    assert_says(&clr(&["nurse"]).output(), 2, &["unknown command `nurse`"]);
    assert_says(&clr(&["doctor", "-x"]).output(), 2, &["argument `-x`"]);
}

#[test]
fn a_healthy_installation_runs_a_kernel_on_each_device() {
    let output = clr(&["doctor"]).output();
    let parts = ["compiler  ok", "cache     ok", "opencl    ok"];
    assert_says(&output, 0, &parts);
    for device in devices() {
        assert_says(
            &output,
            0,
            &[&format!("{:10}ok        {}", device.kind, device.name)],
        );
    }
}

#[test]
fn an_unknown_kind_is_reported_and_the_rest_still_counts() {
    let output = clr(&["devices"]).devices("gpu,cpu").output();
    assert_says(&output, 0, &["ignoring `gpu` in CLR_DEVICES", "cpu\t"]);
    let output = doctor().devices("gpu,cpu").output();
    assert_says(&output, 1, &["`gpu` in CLR_DEVICES is not a kind"]);
}

#[test]
fn no_device_is_a_failure() {
    let run = doctor().devices("hsa");
    let output = run.env("ROCR_VISIBLE_DEVICES", "-1").output();
    assert_says(&output, 1, &["hsa       missing", "there are none"]);
}

#[test]
fn a_missing_compiler_is_a_failure() {
    let empty = scratch();
    let output = doctor().env("CLR_PREFIX", empty.path()).output();
    assert_says(
        &output,
        1,
        &["compiler  FAILED", "clr-compiler", "not tried"],
    );
}

#[test]
fn an_unusable_cache_is_only_slow() {
    let output = doctor().cache("/dev/null/cache").output();
    let phrases = [
        "cannot write in /dev/null/cache",
        "CLR_CACHE_DIR",
        "ran a kernel",
    ];
    assert_says(&output, 0, &phrases);
}

#[test]
fn a_wrong_opencl_registration_is_explained() {
    let vendors = scratch();
    let examine = || doctor().env("OCL_ICD_VENDORS", vendors.path()).output();
    assert_says(&examine(), 0, &["no .icd file in", "install rocm-opencl"]);
    fs::write(vendors.path().join("a.icd"), "/gone/libamdocl64.so\n").unwrap();
    assert_says(
        &examine(),
        0,
        &["a.icd is registered", "/gone/libamdocl64.so"],
    );
}
