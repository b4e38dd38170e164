//! Runs the programs in `programs/`, for the short tests and for `cargo xtask stress`.

use clr_test_support::{Program, Run};

/// One of those programs.
pub struct Load(Program);

impl Load {
    pub fn new(name: &str) -> Self {
        let file = format!("tests/stress/programs/{name}.hip");
        Self(Program::hip(file, &["-O2", "-lOpenCL", "-lhiprtc"]))
    }

    pub fn cases(&self) -> Vec<String> {
        let listing = self.0.run().succeeds().stdout;
        listing.lines().map(Into::into).collect()
    }

    pub fn run(&self, case: &str, settings: &[(&str, u64)]) -> Run {
        let run = self.0.run().arg(case);
        (settings.iter()).fold(run, |run, (name, value)| run.env(name, value.to_string()))
    }
}

/// The numbers that a run prints.
pub fn figures<const COUNT: usize>(run: Run) -> [f64; COUNT] {
    let text = run.succeeds().stdout;
    let numbers = text.split_whitespace().map(|word| word.parse().unwrap());
    Vec::from_iter(numbers).try_into().unwrap()
}

/// Whether a case of `launches` has gained no more bytes than queues and the allocator keep in reserve.
pub fn is_flat([heap, resident]: [f64; 2]) -> bool {
    heap < 250e3 && resident < 8e6
}
