//! The command line.

use anyhow::{Context, Result, bail, ensure};
use lexopt::prelude::*;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

pub const USAGE: &str = "\
Usage: cargo xtask conformance --cts DIR [OPTIONS] [SUITE[/TEST]...]

Runs the named tests, or else all. A name may end in *.

Options:
  --cts DIR          The folder test_conformance of a build of OpenCL-CTS
  --device KIND      cpu (the default), cuda or hsa
  --results DIR      Where verdicts and logs go. Default: target/conformance
  --jobs N           Tests to run at a time. Default: 1
  --timeout SECONDS  After which a test counts as hung. Default: 3600
  --resume           Keep the recorded passes and skips
  --report           Run nothing, and show the recorded verdicts
";

pub struct Options {
    pub cts: PathBuf,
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
            cts: PathBuf::new(),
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
                Long("cts") => options.cts = parser.value()?.into(),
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
        ensure!(options.jobs > 0, "--jobs must be at least 1");
        ensure!(
            ["cpu", "cuda", "hsa"].contains(&&*options.device),
            "there is no kind of device `{}`",
            options.device
        );
        ensure!(
            !options.cts.as_os_str().is_empty(),
            "name the built suite with --cts"
        );
        options.cts = options
            .cts
            .canonicalize()
            .with_context(|| format!("cannot open {}", options.cts.display()))?;
        options.results = std::path::absolute(&options.results)?;
        Ok(Some(options))
    }
}
