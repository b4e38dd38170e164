//! Builds the programs in `programs/` with the staged hipcc, and runs them on every device.
//!
//! A compile takes seconds, so a test builds one program and runs all its cases.

mod alloc;
mod amd_code;
mod build_systems;
mod copies;
mod devices;
mod endurance;
mod graphs;
mod hipcc;
mod kernels;
mod language;
mod layouts;
mod modules;
mod process;
mod rtc;
mod textures;
mod toolchain;

use clr_test_support::{Program, Run, device_kinds, scratch, skip};

fn build(name: &str, flags: &[&str]) -> Program {
    let flags = [&["-Wall", "-Wextra", "-Werror"], flags].concat();
    Program::hip(format!("tests/hip/programs/{name}.hip"), &flags)
}

/// One way to run kernels: a kind of device and, on the CPU, a path.
#[derive(Clone, Copy, Debug)]
struct Setting {
    kind: &'static str,
    cpu_path: &'static str,
}

impl Setting {
    /// Each kind of device, and the CPU on each of `cpu_paths`.
    fn all(cpu_paths: &[&'static str]) -> Vec<Self> {
        let settings = |kind| {
            let paths = if kind == "cpu" {
                cpu_paths
            } else {
                &["vector"]
            };
            paths.iter().map(move |&cpu_path| Self { kind, cpu_path })
        };
        device_kinds().into_iter().flat_map(settings).collect()
    }

    fn run(self, program: &Program) -> Run {
        program
            .run()
            .devices(self.kind)
            .env("CLR_CPU_PATH", self.cpu_path)
    }
}

/// Runs each case in each setting, and requires the same output of them all.
fn run_cases(program: &Program, cpu_paths: &[&'static str]) {
    run_cases_with(program, cpu_paths, |run| run);
}

/// The same, where `prepare` adds to each run.
fn run_cases_with(program: &Program, cpu_paths: &[&'static str], prepare: impl Fn(Run) -> Run) {
    let cache = scratch();
    let cases = program.run().cache(&cache).succeeds().stdout;
    assert!(!cases.is_empty());
    let mut failures = Vec::new();
    for case in cases.lines() {
        let mut first = None;
        for setting in Setting::all(cpu_paths) {
            let output = prepare(setting.run(program))
                .cache(&cache)
                .arg(case)
                .output();
            for line in output
                .stderr
                .lines()
                .filter(|line| line.starts_with("skipping "))
            {
                skip(&format!(
                    "on {}, {}",
                    setting.kind,
                    &line["skipping ".len()..]
                ));
            }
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
