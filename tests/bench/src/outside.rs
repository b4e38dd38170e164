//! Times the kernels of other projects' programs, which are already built.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clr_test_support::{Run, scratch, source};
use serde::Deserialize;

use crate::measure::KernelTimes;
use crate::runtime::{Installed, Interface};

/// A kernel that takes less of its program's kernel time is left out.
const LEAST_SHARE: f64 = 0.02;

/// The error allowed between two runtimes' results: relative above 1 and absolute below.
const TOLERANCE: f64 = 1e-3;

/// Each command runs in a shell, in the folder of the list.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Program {
    opencl: Option<String>,
    hip: Option<String>,
    cuda: Option<String>,
    /// Prints the result after a run, whose output is its input. Without it, the program checks itself.
    result: Option<String>,
}

pub struct List {
    folder: PathBuf,
    pub programs: BTreeMap<String, Program>,
}

/// Seconds by kernel, and the words of the result.
type Outcome = (BTreeMap<String, f64>, String);

impl List {
    pub fn read(file: &Path) -> Result<Self> {
        let read = || anyhow::Ok(toml::from_str(&fs::read_to_string(file)?)?);
        Ok(Self {
            programs: read().with_context(|| format!("cannot read {}", file.display()))?,
            folder: file.canonicalize()?.with_file_name(""),
        })
    }

    /// Each kernel's time on each runtime. Those of one language must agree on the result.
    pub fn measure(
        &self,
        program: &Program,
        runtimes: &[Installed],
        folder: &Path,
    ) -> Result<BTreeMap<String, Vec<Option<KernelTimes>>>> {
        let mut rows = BTreeMap::new();
        let mut results = BTreeMap::new();
        for (column, installed) in runtimes.iter().enumerate() {
            let (name, interface) = (installed.runtime.name, installed.runtime.interface);
            let command = match interface {
                Interface::OpenCl(_) => &program.opencl,
                Interface::Hip => &program.hip,
                Interface::Cuda => &program.cuda,
            };
            let Some(command) = command else { continue };
            let (times, result) = self
                .run(command, program, installed, folder)
                .with_context(|| format!("on {name}"))?;
            let is_opencl = matches!(interface, Interface::OpenCl(_));
            let (first, expected) = results.entry(is_opencl).or_insert((name, result.clone()));
            agree(expected, &result).with_context(|| format!("{first} and {name} differ"))?;
            let total: f64 = times.values().sum();
            for (kernel, launch) in times {
                let empty = || (false, Vec::from_iter(runtimes.iter().map(|_| None)));
                let (matters, row) = rows.entry(kernel).or_insert_with(empty);
                *matters |= launch >= LEAST_SHARE * total;
                row[column] = Some(KernelTimes {
                    build: None,
                    launch,
                    demand: None,
                });
            }
        }
        let kept = rows.into_iter().filter(|(_, (matters, _))| *matters);
        Ok(kept.map(|(kernel, (_, row))| (kernel, row)).collect())
    }

    /// The first of two runs fills the runtime's kernel cache.
    fn run(
        &self,
        command: &str,
        program: &Program,
        installed: &Installed,
        folder: &Path,
    ) -> Result<Outcome> {
        let own = scratch();
        let [times, output] = ["times", "output"].map(|name| own.path().join(name));
        let shell = |command: &str| {
            Run::new("sh")
                .args(["-c", command])
                .current_dir(&self.folder)
        };
        let (variable, timer) = timer(installed.runtime.interface, folder)?;
        for _ in 0..2 {
            fs::write(&times, "")?;
            let run = installed
                .select(shell(command), own.path())
                .env("CLR_BENCH_TIMES", &times);
            let ran = run.env(variable, &timer).output();
            ensure!(ran.status.success(), "{ran}");
            fs::write(&output, ran.stdout)?;
        }
        let mut totals = BTreeMap::new();
        for line in fs::read_to_string(&times)?.lines() {
            let (kernel, time) = line.split_once('\t').context("a line of times")?;
            *totals.entry(plain_name(kernel).into()).or_default() += time.parse::<f64>()? * 1e-9;
        }
        ensure!(!totals.is_empty(), "no kernel was timed");
        let result = program.result.as_ref().map(|result| {
            let printed = shell(&format!("exec <\"$0\"; {result}"))
                .arg(&output)
                .output();
            ensure!(
                printed.status.success() && !printed.stdout.trim().is_empty(),
                "no result: {printed}"
            );
            Ok(printed.stdout)
        });
        Ok((totals, result.transpose()?.unwrap_or_default()))
    }
}

/// The variable that loads the timer for an interface, and its library, which is built if need be.
fn timer(interface: Interface, folder: &Path) -> Result<(&'static str, PathBuf)> {
    let cuda = env::var("CUDA_HOME").unwrap_or("/usr/local/cuda".into());
    let (variable, name, flags) = match interface {
        Interface::OpenCl(_) => ("LD_PRELOAD", "opencl", "-lOpenCL".into()),
        _ => {
            let places =
                |top: &str| format!("-I{top}/include -L{top}/lib64 -Wl,-rpath,{top}/lib64");
            let places = [&cuda, &format!("{cuda}/extras/CUPTI")]
                .map(|top| places(top))
                .join(" ");
            ("CUDA_INJECTION64_PATH", "cuda", places + " -lcupti")
        }
    };
    let library = folder.join(format!("{name}-timer.so"));
    if !library.exists() {
        let compiler = Run::new("cc")
            .args(["-shared", "-fPIC", "-O2", "-o"])
            .arg(&library);
        let built = compiler
            .arg(source(format!("tests/bench/timers/{name}.c")))
            .args(flags.split(' '))
            .output();
        ensure!(built.status.success(), "the timer does not build: {built}");
    }
    Ok((variable, library))
}

/// The first name in a mangled one.
fn plain_name(symbol: &str) -> &str {
    let name = || {
        let rest = symbol.strip_prefix("_Z")?.trim_start_matches(['N', 'L']);
        let (length, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        rest.get(..length.parse().ok()?)
    };
    name().unwrap_or(symbol)
}

fn agree(expected: &str, found: &str) -> Result<()> {
    let [expected, found] = [expected, found].map(str::split_whitespace);
    ensure!(
        expected.clone().count() == found.clone().count(),
        "one result is longer"
    );
    for (wanted, word) in expected.zip(found) {
        let is_close = match (wanted.parse::<f64>(), word.parse::<f64>()) {
            (Ok(a), Ok(b)) => (a - b).abs() <= TOLERANCE * a.abs().max(1.0),
            _ => wanted == word,
        };
        ensure!(is_close, "{word} is not {wanted}");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_agree_only_within_the_tolerance() {
        assert!(agree("sum 1000 0", "sum 1000.5\n0.0001").is_ok());
        for other in [
            "sum 1002 0",
            "total 1000 0",
            "sum NaN 0",
            "sum 1000",
            "sum 1000 0 0",
        ] {
            assert!(agree("sum 1000 0", other).is_err(), "{other}");
        }
    }

    #[test]
    fn kernels_are_known_by_their_plain_names() {
        assert_eq!(
            ["_Z4Fan1PfS_ii", "_ZL3addIdEvPT_", "copy"].map(plain_name),
            ["Fan1", "add", "copy"]
        );
    }
}
