//! The command line.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use lexopt::prelude::*;

use crate::cases::{CASES, Case};
use crate::runtime::{RUNTIMES, Runtime};

const USAGE: &str = "\
Usage: cargo xtask bench [OPTIONS] [FILTER]...

Runs the kernels whose name contains a FILTER, or whose class is one; by default all.

Options:
  --device cpu|gpu   The kind of device (default: cpu)
  --runtime LIST     Only these, separated by commas: clr-rs, loops, hip, pocl, intel, hip-cpu,
                     nvidia, cuda
  --pocl PATH        A peer's prefix or .icd file; the variables CLR_BENCH_POCL,
  --intel PATH       CLR_BENCH_INTEL and CLR_BENCH_NVIDIA mean the same
  --nvidia PATH
  --hip-cpu FILE     A library that runs the kernels on HIP-CPU; or CLR_BENCH_HIP_CPU
  --runs N           Timed launches of each kernel (default: 9)
  --warm-up SECONDS  Launches before those (default: 0.75)
  --jobs N           Kernels to prepare at a time; only one is timed at a time (default: 1)
  --outside FILE     Time the programs in this list instead; a FILTER is then a part of a name
  --scale N          Multiplies the work, up to 32 (default: 1 on a CPU, 8 on a GPU)
  --chart FILE       Also draw the ratios to the faster peer, as SVG
  --checkers         Compare `clr check` with Oclgrind instead
  --oclgrind FILE    Its driver, if that is not where Debian has it
  --no-install       Install no system package and no peer
";

/// Keeps each buffer within 2 GiB.
const MAX_SCALE: usize = 32;

#[derive(Default)]
pub struct Options {
    pub gpu: bool,
    pub checkers: bool,
    pub runs: usize,
    pub warm_up: f64,
    pub jobs: usize,
    pub outside: Option<PathBuf>,
    pub chart: Option<PathBuf>,
    pub no_install: bool,
    pub peer_paths: HashMap<String, PathBuf>,
    /// In a child process, what to measure: a runtime, a case's name and a file for the answer,
    /// in the folder that the run's children share.
    pub job: Option<[String; 3]>,
    scale: Option<usize>,
    filters: Vec<String>,
    runtimes: Vec<String>,
}

impl Options {
    pub fn parse() -> Result<Self> {
        let mut options = Self {
            runs: 9,
            warm_up: 0.75,
            jobs: 1,
            ..Self::default()
        };
        let mut parser = lexopt::Parser::from_env();
        while let Some(argument) = parser.next()? {
            match argument {
                Short('h') | Long("help") => {
                    print!("{USAGE}");
                    std::process::exit(0);
                }
                Long("device") => match &*parser.value()?.string()? {
                    kind @ ("cpu" | "gpu") => options.gpu = kind == "gpu",
                    other => bail!("--device takes cpu or gpu, not {other}"),
                },
                Long("runtime") => {
                    let list = parser.value()?.string()?;
                    options.runtimes.extend(list.split(',').map(str::to_owned));
                }
                Long(peer @ ("pocl" | "intel" | "nvidia" | "hip-cpu" | "oclgrind")) => {
                    options
                        .peer_paths
                        .insert(peer.into(), parser.value()?.into());
                }
                Long("runs") => options.runs = parser.value()?.parse::<NonZeroUsize>()?.get(),
                Long("warm-up") => options.warm_up = parser.value()?.parse()?,
                Long("jobs") => options.jobs = parser.value()?.parse::<NonZeroUsize>()?.get(),
                Long("outside") => options.outside = Some(parser.value()?.into()),
                Long("chart") => options.chart = Some(parser.value()?.into()),
                Long("scale") => options.scale = Some(parser.value()?.parse()?),
                Long("checkers") => options.checkers = true,
                Long("no-install") => options.no_install = true,
                Long("job") => {
                    let mut next = || parser.value()?.string();
                    options.job = Some([next()?, next()?, next()?]);
                }
                Value(filter) => options.filters.push(filter.string()?),
                other => bail!("{}\n\n{USAGE}", other.unexpected()),
            }
        }
        options.validate()?;
        Ok(options)
    }

    fn validate(&self) -> Result<()> {
        let scales = 1..=MAX_SCALE;
        ensure!(
            scales.contains(&self.scale()),
            "--scale takes 1 to {MAX_SCALE}"
        );
        for filter in self.filters.iter().filter(|_| self.outside.is_none()) {
            let known = CASES.iter().any(|case| selects(filter, case));
            ensure!(known, "no kernel or class matches `{filter}`");
        }
        for name in &self.runtimes {
            let known = self.runtimes().any(|runtime| runtime.name == name);
            ensure!(
                known,
                "there is no runtime `{name}` for this kind of device"
            );
        }
        Ok(())
    }

    pub fn scale(&self) -> usize {
        self.scale.unwrap_or(if self.gpu { 8 } else { 1 })
    }

    pub fn cases(&self) -> impl Iterator<Item = &'static Case> {
        let filters = &self.filters;
        let selected = |case: &&Case| filters.iter().any(|filter| selects(filter, case));
        CASES
            .iter()
            .filter(move |case| filters.is_empty() || selected(case))
    }

    pub fn wants_program(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }

    pub fn runtimes(&self) -> impl Iterator<Item = &'static Runtime> {
        let named = |name| self.runtimes.is_empty() || self.runtimes.iter().any(|it| it == name);
        let all = RUNTIMES.iter();
        all.filter(move |runtime| runtime.gpu == self.gpu && named(runtime.name))
    }
}

fn selects(filter: &str, case: &Case) -> bool {
    case.name.contains(filter) || case.classes.contains(&filter)
}
