//! Compares the ways of running a kernel with the CPU's per-work-item path.
//!
//! A test kernel starts with `cases/prelude.h`, and its result must not depend on scheduling.

mod generator;

pub use generator::generate;

use clr_test_contract::{Arg, Rig, compile, devices};
use rocclr::{Device, DeviceKind, Grid, Kernel, Operation, Specialise};
use rocclr_format::target::CpuPath;
use std::sync::LazyLock;

/// The words of input, and of output for each work-item. `prelude.h` has the same numbers.
const INPUT_WORDS: usize = 4096;
const OUTPUT_WORDS: usize = 16;
const COUNTERS: usize = 64;

/// Full packets, tails, short rows, single items, and a launch that gets unspecialised code.
pub const GRIDS: [Grid; 10] = [
    grid([3, 1, 1], [64, 1, 1]),
    grid([2, 2, 1], [16, 4, 1]),
    grid([3, 1, 1], [45, 1, 1]),
    Grid {
        offset: [5, 1, 0],
        ..grid([2, 1, 2], [40, 2, 1])
    },
    grid([2, 1, 2], [32, 2, 2]),
    grid([1, 3, 1], [3, 5, 3]),
    grid([2, 1, 1], [256, 1, 1]),
    grid([2, 2, 1], [8, 8, 1]),
    grid([5, 1, 1], [2, 1, 1]),
    grid([7, 1, 1], [1, 1, 1]),
];

const fn grid(group_count: [u32; 3], group_size: [u32; 3]) -> Grid {
    Grid {
        group_count,
        group_size,
        offset: [0; 3],
        dimensions: 3,
    }
}

static PATHS: LazyLock<[&Device; 3]> = LazyLock::new(|| {
    [CpuPath::Fibers, CpuPath::Vector, CpuPath::Loops]
        .map(|path| Device::new(rocclr_cpu::with_path(path)))
});

/// A kernel named `test`.
pub struct Case {
    pub name: String,
    pub text: String,
    /// It must get SIMD lanes, so that the comparison is not of the oracle with itself.
    pub vectorizes: bool,
    /// GPUs must agree too.
    pub portable: bool,
}

impl Case {
    /// Panics unless all paths and devices give the oracle's output, which it returns for each grid.
    pub fn check(&self, grids: &[Grid]) -> Vec<Vec<u32>> {
        let prelude =
            std::fs::read_to_string(clr_test_support::source("tests/kernels/cases/prelude.h"))
                .unwrap();
        let [kernel, specialised] = [Specialise::Never, Specialise::Now].map(|when| {
            let program = compile(&(prelude.clone() + &self.text));
            program.set_specialise(when);
            program.kernel("test").unwrap()
        });
        let [oracle, vector, loops] = *PATHS;
        let uses_waves = ["ballot(", "shuffled("]
            .iter()
            .any(|call| self.text.contains(call));
        let gpus = devices().iter().filter(|device| {
            let waves_agree = !uses_waves || device.info().wave_size == oracle.info().wave_size;
            self.portable && waves_agree && device.info().kind != DeviceKind::Cpu
        });
        let others: Vec<_> = [("vector", vector), ("loops", loops)]
            .into_iter()
            .chain(gpus.map(|&gpu| (gpu.info().kind.name(), gpu)))
            .collect();
        let check = |grid: &Grid| {
            let expected = self.run(&kernel, oracle, grid);
            let plain = others
                .iter()
                .map(|&(label, device)| (label.into(), device, &kernel));
            let special = (others
                .iter()
                .filter(|other| other.0 != "loops" && *grid == grids[0]))
            .map(|&(label, device)| (format!("{label}, specialised"), device, &specialised));
            for (label, device, kernel) in plain.chain(special) {
                let actual = self.run(kernel, device, grid);
                if let Some(at) = (0..expected.len()).find(|&at| actual[at] != expected[at]) {
                    panic!(
                        "{}\n{} on {label}, {grid:?}: word {at} is {:#x}, not {:#x}",
                        self.text, self.name, actual[at], expected[at]
                    );
                }
            }
            expected
        };
        grids.iter().map(check).collect()
    }

    /// Gives the output followed by the counters.
    fn run(&self, kernel: &Kernel, device: &'static Device, grid: &Grid) -> Vec<u32> {
        let (rig, mut random) = (Rig::new(device), fastrand::Rng::with_seed(1));
        let items: u32 = grid.group_count.iter().chain(&grid.group_size).product();
        let input = rig.array(&(0..INPUT_WORDS).map(|_| random.u32(..)).collect::<Vec<_>>());
        let (output, counters) = (
            rig.zeros::<u32>(items as usize * OUTPUT_WORDS),
            rig.zeros::<u32>(COUNTERS),
        );
        let launch = rig.try_launch(
            kernel,
            *grid,
            &[
                output.arg(),
                input.arg(),
                counters.arg(),
                Arg::value(items * 3 / 4 + 1),
            ],
        );
        let launch = launch
            .unwrap_or_else(|error| panic!("{}\n{}, {grid:?}: {error}", self.text, self.name));
        if device == PATHS[1] && grid.group_size != [1; 3] {
            assert_eq!(
                rocclr_cpu::lanes(&launch) > 1,
                self.vectorizes,
                "whether {} is vectorized",
                self.name
            );
        }
        rig.send(Operation::Launch(launch));
        rig.queue.finish();
        assert_eq!(
            rig.queue.take_error(),
            None,
            "{}\n{}, {grid:?}",
            self.text,
            self.name
        );
        [output.read(), counters.read()].concat()
    }
}
