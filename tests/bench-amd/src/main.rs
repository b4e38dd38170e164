//! Measures the host's cost of HIP calls beside AMD's runtime, on the emulated GPU. `docs/amd.md` has
//! the method.

use std::time::{SystemTime, UNIX_EPOCH};

use clr_test_support::{Program, Run, rocm, scratch, staged};

const ROUNDS: usize = 3;

/// Nanoseconds by name, in the program's order.
type Figures = Vec<(String, f64)>;

/// Runs one case without executing kernels, and keeps the least of each figure in `best`.
fn measure(run: Run, case: &str, best: &mut Figures) {
    let started = SystemTime::now().duration_since(UNIX_EPOCH);
    let started = started.expect("the clock is set").as_nanos().to_string();
    let run = run.env("CLR_EMULATOR_KERNELS", "0").env("STARTED", started);
    let output = run.arg(case).succeeds().stdout;
    for (name, figure) in output.lines().filter_map(|line| line.split_once('\t')) {
        let figure: f64 = figure.parse().expect("a figure is a number");
        match best.iter_mut().find(|(known, _)| known == name) {
            Some((_, least)) => *least = least.min(figure),
            None => best.push((name.into(), figure)),
        }
    }
}

fn main() {
    let [headers, library] = [staged("include"), rocm("lib/libamdhip64.so.6")];
    let [headers, library] = [headers, library].map(|path| path.display().to_string());
    let flags = ["-nogpuinc", "-I", &headers, "-Xlinker", &library];
    let (program, cache) = (
        Program::native("tests/bench-amd/host_cost.hip", &flags),
        scratch(),
    );
    let theirs = || program.run().emulated(1).libraries(rocm("lib"));
    let cold = || program.run().emulated(1).env_remove("CLR_DEVICES");
    let ours = || cold().cache(&cache);
    for run in [theirs(), ours()] {
        run.arg("check").succeeds();
    }
    let (mut peer, mut own, mut first) = (Figures::new(), Figures::new(), Figures::new());
    for _ in 0..ROUNDS {
        for case in ["calls", "start"] {
            measure(theirs(), case, &mut peer);
            measure(ours(), case, &mut own);
        }
        measure(cold(), "start", &mut first);
    }
    println!(
        "{:28}{:>14}{:>14}{:>8}",
        "Microseconds", "clr-rs", "AMD's HIP", "Ratio"
    );
    let print = |label: &str, (name, own): &(String, f64)| {
        let (_, peer) = peer
            .iter()
            .find(|(other, _)| other == name)
            .expect("both ran one program");
        println!(
            "{label:28}{:14.3}{:14.3}{:8.3}",
            own / 1e3,
            peer / 1e3,
            own / peer
        );
    };
    own.iter().for_each(|figure| print(&figure.0, figure));
    print("start-up, empty cache", &first[0]);
}
