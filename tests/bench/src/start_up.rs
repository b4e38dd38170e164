//! Times a small OpenCL program from the start of its process to its first result.

use std::fs;
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::api::Prepared;
use crate::api::opencl::Session;
use crate::measure::Cost;
use crate::statistics::median;
use crate::workload::{Argument, Expected, Workload};

pub const JOB: &str = "start-up";

/// The processes that are timed, after one that fills the cache.
const RUNS: usize = 5;

#[derive(Serialize, Deserialize)]
pub struct FirstResult {
    at: SystemTime,
    peak_kibibytes: f64,
}

/// `run` starts a process that gives its [`first_result`], always with the same kernel cache.
pub fn costs(run: impl Fn() -> Result<FirstResult>) -> Result<[Cost; 2]> {
    run()?;
    let (mut times, mut peaks) = (Vec::new(), Vec::new());
    for _ in 0..RUNS {
        let (start, result) = (SystemTime::now(), run()?);
        times.push(result.at.duration_since(start)?.as_secs_f64());
        peaks.push(result.peak_kibibytes);
    }
    Ok([
        Cost::seconds("start to result, warm cache", median(&times)),
        Cost {
            label: "peak memory there, in MiB".into(),
            amount: median(&peaks) / 1024.0,
        },
    ])
}

/// The child process.
pub fn first_result(session: &Session) -> Result<FirstResult> {
    let values = Vec::from_iter((0..1024).map(|i| i as f32));
    let workload = Workload {
        expected: Expected::Close(values.iter().map(|value| 3.0 * value).collect(), 0.0),
        arguments: vec![
            Argument::floats(&values),
            Argument::floats(&values),
            Argument::float(2.0),
        ],
        global: vec![values.len()],
        local: vec![],
    };
    let mut output = workload.expected.initial();
    let buffers = session.upload(&workload, &output)?;
    let kernel = session.build(
        include_str!("../kernels/triad.cl"),
        "triad",
        &workload,
        buffers,
    )?;
    kernel.launch(1)?;
    kernel.read(&mut output)?;
    workload.expected.check(&output).context("wrong result")?;
    let (at, status) = (SystemTime::now(), fs::read_to_string("/proc/self/status")?);
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let peak = peak.context("the kernel reports no peak memory")?;
    Ok(FirstResult {
        at,
        peak_kibibytes: peak.trim_end_matches("kB").trim().parse()?,
    })
}
