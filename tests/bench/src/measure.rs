//! The child process: takes one measurement on one runtime.

use std::fs::File;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::api::opencl::Session;
use crate::api::{Prepared, module};
use crate::cases::Case;
use crate::ceilings::Demand;
use crate::options::Options;
use crate::runtime::Runtime;
use crate::statistics::median;
use crate::workload::{Expected, Random, Workload};

/// On a GPU this many launches are timed together, so that the wait for them does not count.
const GPU_BATCH: usize = 10;

/// Times are in seconds.
#[derive(Serialize, Deserialize)]
pub struct KernelTimes {
    /// From source text to the end of the first launch, less the time of a later launch.
    pub build: Option<f64>,
    pub launch: f64,
    pub demand: Option<Demand>,
}

#[derive(Serialize, Deserialize)]
pub struct Overheads {
    pub description: String,
    pub costs: Vec<Cost>,
}

#[derive(Serialize, Deserialize)]
pub struct Cost {
    pub label: String,
    /// In microseconds, unless the label names a unit.
    pub amount: f64,
}

impl Cost {
    pub fn seconds(label: &str, seconds: f64) -> Self {
        Self {
            label: label.into(),
            amount: seconds * 1e6,
        }
    }
}

fn time(kernel: &dyn Prepared, runs: usize, batch: usize) -> Result<f64> {
    let once = |_| {
        let start = Instant::now();
        kernel.launch(batch).map(|()| start.elapsed().as_secs_f64())
    };
    let times = (0..runs).map(once).collect::<Result<Vec<_>>>()?;
    Ok(median(&times) / batch as f64)
}

/// `folder` has the run's modules, and its lock keeps other children off the device.
pub fn kernel_times(
    runtime: &Runtime,
    case: &Case,
    options: &Options,
    folder: &Path,
) -> Result<KernelTimes> {
    let workload = (case.workload)(options.scale(), &mut Random::default());
    let initial = workload.expected.initial();
    let turn = File::open(folder)?;
    turn.lock_shared()?;
    let (session, mut start) = (runtime.open(options)?, None);
    let mut kernel: Box<dyn Prepared> = match &session {
        Some(session) => {
            let buffers = session.upload(&workload, &initial)?;
            start = Some(Instant::now());
            Box::new(session.build(case.source, case.name, &workload, buffers)?)
        }
        None => {
            let driver = runtime.driver(options)?;
            let file = runtime.module(folder);
            Box::new(module::Launch::new(
                driver, &file, case.name, &workload, &initial,
            )?)
        }
    };
    kernel.launch(1)?;
    let first = start.map(|start| start.elapsed().as_secs_f64());
    let mut found = initial.clone();
    let mut check = |kernel: &dyn Prepared| {
        kernel.read(&mut found)?;
        workload.expected.check(&found).context("wrong result")
    };
    check(&*kernel)?;

    let warming = Instant::now();
    while warming.elapsed().as_secs_f64() < options.warm_up {
        kernel.launch(1)?;
    }
    turn.lock()?;
    let launch = time(
        &*kernel,
        options.runs,
        if options.gpu { GPU_BATCH } else { 1 },
    )?;
    turn.lock_shared()?;
    kernel.write(&initial)?;
    kernel.launch(1)?;
    check(&*kernel)?;
    // The process's end also keeps the device busy.
    std::mem::forget(turn);
    let build = first.map(|first| (first - launch).max(0.0));
    Ok(KernelTimes {
        build,
        launch,
        demand: case.demand(&workload),
    })
}

pub fn overheads(session: &Session) -> Result<Overheads> {
    let workload = Workload {
        arguments: Vec::new(),
        global: vec![1],
        local: vec![1],
        expected: Expected::Exact(Vec::new()),
    };
    let (source, buffers) = (
        "__kernel void empty(__global int *out) {}",
        session.upload(&workload, &[0])?,
    );
    let kernel = session.build(source, "empty", &workload, buffers)?;
    Ok(Overheads {
        description: session.description.clone(),
        costs: vec![
            Cost::seconds("launch and wait", time(&kernel, 2001, 1)?),
            Cost::seconds("launches back to back", time(&kernel, 11, 1000)?),
        ],
    })
}
