//! The command line.

use anyhow::{Context, Result, bail, ensure};
use lexopt::prelude::*;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

pub const USAGE: &str = "\
Usage: cargo xtask conformance (--cts DIR | --hip-tests DIR) [OPTIONS] [SUITE[/TEST]...]

Runs the named tests, or else all. A name may end in *.

Options:
  --cts DIR          The folder test_conformance of a build of OpenCL-CTS
  --hip-tests DIR    A folder with CTest's list for each folder of a build of hip-tests
  --device KIND      cpu (the default), cuda or hsa
  --results DIR      Where verdicts and logs go. Default: target/conformance
  --jobs N           Tests to run at a time. Default: 1
  --timeout SECONDS  After which a test counts as hung. Default: 3600
  --every N          Take only every Nth test of each suite
  --resume           Keep the recorded verdicts that are no failures
  --report           Run nothing, and show the recorded verdicts
";

pub struct Options {
    /// What `--cts` or `--hip-tests` names.
    pub source: PathBuf,
    pub is_hip: bool,
    pub every: usize,
    pub device: String,
    pub results: PathBuf,
    pub jobs: usize,
    pub timeout: Duration,
    pub resume: bool,
    pub report_only: bool,
    pub selection: Vec<String>,
}

impl Options {
    /// Gives nothing if help is asked for.
    pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> Result<Option<Self>> {
        let mut options = Self {
            source: PathBuf::new(),
            is_hip: false,
            every: 1,
            device: "cpu".into(),
            results: "target/conformance".into(),
            jobs: 1,
            timeout: Duration::from_secs(3600),
            resume: false,
            report_only: false,
            selection: Vec::new(),
        };
        let mut parser = lexopt::Parser::from_args(arguments);
        while let Some(argument) = parser.next()? {
            match argument {
                Long(name @ ("cts" | "hip-tests")) => {
                    options.is_hip = name != "cts";
                    options.source = parser.value()?.into();
                }
                Long("every") => options.every = parser.value()?.parse()?,
                Long("device") => options.device = parser.value()?.string()?,
                Long("results") => options.results = parser.value()?.into(),
                Long("jobs") => options.jobs = parser.value()?.parse()?,
                Long("timeout") => options.timeout = Duration::from_secs(parser.value()?.parse()?),
                Long("resume") => options.resume = true,
                Long("report") => options.report_only = true,
                Short('h') | Long("help") => return Ok(None),
                Value(name) => options.selection.push(name.string()?),
                other => bail!(other.unexpected()),
            }
        }
        ensure!(
            options.jobs > 0 && options.every > 0,
            "--jobs and --every must be at least 1"
        );
        ensure!(
            ["cpu", "cuda", "hsa"].contains(&&*options.device),
            "there is no kind of device `{}`",
            options.device
        );
        ensure!(
            !options.source.as_os_str().is_empty(),
            "name the built suite with --cts or --hip-tests"
        );
        options.source = options
            .source
            .canonicalize()
            .with_context(|| format!("cannot open {}", options.source.display()))?;
        options.results = std::path::absolute(&options.results)?;
        Ok(Some(options))
    }
}
