//! The driver, seen through ROCr alone. The cases are in `programs/driver.c`.

use std::sync::LazyLock;

use clr_test_support::{Program, Run, has_emulator, rocm};

use crate::text;

/// Prepares a case, with two GPUs and the `settings` that follow `CLR_EMULATOR_`.
fn prepare(case: &str, settings: &[&str]) -> Option<Run> {
    static BUILT: LazyLock<[Program; 2]> = LazyLock::new(|| {
        let [include, rocr] = ["include", "lib/libhsa-runtime64.so.1"].map(rocm).map(text);
        let flags = ["-idirafter", &include, &rocr, "-Wl,--allow-shlib-undefined"];
        [
            Program::c("tests/amd/programs/driver.c", &flags),
            Program::code_object("tests/amd/programs/kernels.cl"),
        ]
    });
    let [program, kernels] = has_emulator().then(|| &*BUILT)?;
    let run = program.run().emulated(2).arg(kernels.path()).arg(case);
    Some(settings.iter().fold(run, |run, setting| {
        let (name, value) = setting.split_once('=').unwrap();
        run.env(&format!("CLR_EMULATOR_{name}"), value)
    }))
}

#[track_caller]
fn expect(case: &str, settings: &[&str], printed: &str) {
    if let Some(run) = prepare(case, settings) {
        let output = run.succeeds();
        assert_eq!(output.stdout, printed, "{output}");
    }
}

const FAULT: &str = "fault on GPU 0 for the reason 1\n";

#[test]
fn the_settings_shape_the_machine() {
    let open = "gfx1100 host=1 first=1\n";
    expect("describe", &["GPUS=1"], open);
    expect("describe", &[], &open.repeat(2));
    let closed = "gfx1100 host=0 first=1\ngfx1100 host=0 first=0\n";
    expect("describe", &["SMALL_BAR=1"], closed);
}

#[test]
fn a_denied_or_impossible_machine_does_not_start() {
    for (setting, message) in [
        ("DENY=1", "hsa_init() failed"),
        ("GPUS=3", "CLR_EMULATOR_GPUS is \"3\", not from 1 to 2"),
    ] {
        if let Some(output) = prepare("describe", &[setting]).map(Run::output) {
            assert!(
                !output.status.success() && output.stderr.contains(message),
                "{output}"
            );
        }
    }
}

#[test]
fn copies_reach_both_gpus_and_wait_for_signals() {
    expect("copies", &[], "");
}

#[test]
fn video_memory_runs_out_and_comes_back() {
    expect("exhaustion", &[], "");
}

#[test]
fn barriers_hold_until_their_condition_is_met() {
    expect("barriers", &[], "");
}

#[test]
fn timestamps_follow_the_system_clock() {
    expect("timestamps", &[], "");
}

#[test]
fn memory_can_be_mapped_twice_and_unmapped() {
    expect("virtual_memory", &[], FAULT);
}

#[test]
fn processes_share_memory() {
    expect("sharing", &[], "");
}

#[test]
fn kernels_run_unless_switched_off() {
    expect("kernel", &[], &format!("{}\n", 3 * (0..128).sum::<u32>()));
    expect("kernel", &["KERNELS=0"], "0\n");
}

#[test]
fn scratch_comes_from_the_runtime() {
    expect("scratch", &[], "kept\n");
    if let Some(run) = prepare("scratch", &[]) {
        let run = run.env("HSA_SCRATCH_SINGLE_LIMIT", "1024");
        assert_eq!(run.succeeds().stdout, "returned\n");
    }
}

#[test]
fn a_spinning_kernel_holds_up_only_its_queue() {
    expect("spinning", &[], "");
}

#[test]
fn pinned_memory_is_visible_as_with_the_real_driver() {
    expect("pinning", &[], &format!("other address\n{FAULT}"));
    expect("pinning", &["SVM=1"], "same address\n");
}

#[test]
fn an_access_outside_the_mappings_faults() {
    for case in ["unshared_host", "overrun", "stray_signal"] {
        expect(case, &[], FAULT);
        expect(case, &["SVM=1"], FAULT);
    }
    expect("unshared_peer", &[], "fault on GPU 1 for the reason 1\n");
}

#[test]
fn a_trap_or_a_bad_packet_is_an_error_of_the_queue() {
    expect("trap", &[], "queue error 0x1016\n");
    expect("large_group", &[], "queue error 0x1001\n");
}
