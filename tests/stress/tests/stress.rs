//! The short forms of what `cargo xtask stress` runs. The programs check their own results.

use clr_stress::{Load, figures, is_flat};
use clr_test_support::{device_kinds, scratch};

#[test]
fn threads_that_mix_everything_get_right_results() {
    let (load, kinds) = (Load::new("mixed"), device_kinds());
    let together = (kinds.len() > 1).then(|| kinds.join(","));
    for devices in kinds.iter().copied().chain(together.as_deref()) {
        let run = load.run("mixed", &[("SEED", 1), ("STEPS", 10_000)]);
        let report = run.devices(devices).succeeds().stdout;
        let last = Vec::from_iter(report.lines().last().unwrap().split_whitespace());
        let [steps, checks, builds] = [1, 2, 3].map(|it| last[it].parse::<u32>().unwrap());
        assert!(steps >= 10_000 && checks > 0 && builds > 0, "{report}");
    }
}

#[test]
fn launches_leave_no_memory_behind() {
    let (load, cache) = (Load::new("launches"), scratch());
    for kind in device_kinds() {
        for case in load.cases() {
            let run = load.run(&case, &[("LAUNCHES", 30_000)]).devices(kind);
            // In the background, the compiler's work would come at any time.
            let gains = figures(run.cache(&cache).env("CLR_SPECIALISE", "now"));
            assert!(is_flat(gains), "{case} on {kind} gained {gains:?} bytes");
        }
    }
}

#[test]
fn many_objects_give_right_results() {
    let (load, cache) = (Load::new("scaling"), scratch());
    for case in load.cases() {
        let [count, _, _] = figures(load.run(&case, &[("PERCENT", 5)]).cache(&cache));
        assert!(count > 1.0, "{case}");
    }
}
