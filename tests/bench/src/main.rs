//! Times OpenCL kernels on clr-rs and its peers. `docs/performance.md` has the method.

mod cases;
mod measure;
mod options;
mod report;
mod runtime;
mod statistics;
mod workload;

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use measure::{Overheads, Session};
use options::Options;
use report::{Report, Row};

/// The job of timing an empty kernel. Every other job is named after its case.
const OVERHEADS: &str = "overheads";

fn main() -> ExitCode {
    let outcome = Options::parse().and_then(|options| match &options.job {
        Some(job) => work(job, &options),
        None => compare(&options),
    });
    let outcome = outcome.inspect_err(|error| eprintln!("error: {error:#}"));
    ExitCode::from(u8::from(outcome.is_err()))
}

fn compare(options: &Options) -> Result<()> {
    let mut failures = Vec::new();
    let (mut runtimes, mut overheads) = (Vec::new(), Vec::new());
    for runtime in options.runtimes() {
        let name = runtime.name;
        let started = runtime
            .locate(options)
            .and_then(|installed| Ok((installed.measure::<Overheads>(OVERHEADS)?, installed)));
        match started {
            Ok((measured, installed)) => {
                println!("{name:<8}{}", measured.description);
                runtimes.push(installed);
                overheads.push(measured);
            }
            Err(error) if runtime.is_peer() => println!("{name:<8}skipped: {error:#}"),
            Err(error) => return Err(error.context(format!("{name} does not run"))),
        }
    }
    ensure!(!runtimes.is_empty(), "no runtime is left to measure");

    // Runtimes take turns on each kernel, so that a drift in the machine's speed meets them alike.
    let mut report = Report::begin(runtimes.iter().map(|it| it.runtime.name).collect());
    for case in options.cases() {
        let times = runtimes.iter().map(|installed| {
            let (kernel, runtime) = (case.name, installed.runtime.name);
            let times = installed.measure(kernel);
            times
                .map_err(|error| failures.push(format!("{kernel} on {runtime}: {error:#}")))
                .ok()
        });
        let times = times.collect();
        report.add(Row { case, times });
    }
    report.end(&overheads);
    ensure!(
        failures.is_empty(),
        "some kernels failed\n{}",
        failures.join("\n")
    );
    Ok(())
}

fn work([runtime, job, answer]: &[String; 3], options: &Options) -> Result<()> {
    let runtime = options.runtimes().find(|known| known.name == runtime);
    let session = Session::open(runtime.context("no such runtime")?.platform, options.gpu)?;
    let bytes = match options.cases().find(|case| case.name == job) {
        Some(case) => postcard::to_stdvec(&session.kernel_times(case, options)?),
        None => postcard::to_stdvec(&session.overheads()?),
    };
    Ok(std::fs::write(answer, bytes?)?)
}
