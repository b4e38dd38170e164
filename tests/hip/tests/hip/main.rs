//! Builds the programs in `programs/` with the staged hipcc, and runs them on every device.
//!
//! A compile takes seconds, so a test builds one program and runs all its cases.

mod alloc;
mod build_systems;
mod copies;
mod devices;
mod graphs;
mod hipcc;
mod kernels;
mod language;
mod modules;
mod process;
mod rtc;
mod textures;
mod toolchain;

use clr_test_support::{Program, Run, device_kinds};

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
