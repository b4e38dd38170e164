//! Times kernels on clr-rs and its peers. `docs/performance.md` has the method.

mod api;
mod cases;
mod ceilings;
mod chart;
mod checkers;
mod measure;
mod options;
mod outside;
mod report;
mod runtime;
mod start_up;
mod statistics;
mod workload;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};

use ceilings::Ceilings;
use measure::Overheads;
use options::Options;
use report::{Report, Row};
use runtime::Installed;

const OVERHEAD_PROCESSES: usize = 5;

fn main() -> ExitCode {
    let outcome = Options::parse().and_then(|options| match &options.job {
        Some(job) if options.checkers => checkers::work(job, &options),
        None if options.checkers => checkers::compare(&options),
        Some(job) => work(job, &options),
        None => compare(&options),
    });
    let outcome = outcome.inspect_err(|error| eprintln!("error: {error:#}"));
    ExitCode::from(u8::from(outcome.is_err()))
}

fn compare(options: &Options) -> Result<()> {
    let list = options
        .outside
        .as_deref()
        .map(outside::List::read)
        .transpose()?;
    let scratch = clr_test_support::scratch();
    let (mut runtimes, mut overheads, folder) = (Vec::new(), Vec::new(), scratch.path());
    for runtime in options
        .runtimes()
        .filter(|it| list.is_none() || it.runs_programs())
    {
        let name = runtime.name;
        let started = runtime.locate(options).and_then(|installed| {
            if list.is_none() {
                let measured = installed.start(folder)?;
                println!("{name:<8}{}", measured.description);
                overheads.push(measured);
            }
            Ok(installed)
        });
        match started {
            Ok(installed) => runtimes.push(installed),
            Err(error) if runtime.is_peer() => println!("{name:<8}skipped: {error:#}"),
            Err(error) => return Err(error.context(format!("{name} does not run"))),
        }
    }
    ensure!(!runtimes.is_empty(), "no runtime is left to measure");

    if list.is_none() {
        repeat_overheads(&runtimes, &mut overheads, options, folder)?;
    }

    let mut report = Report::begin(runtimes.iter().map(|it| it.runtime.name).collect());
    let failures = match &list {
        Some(list) => time_programs(list, &runtimes, options, folder, &mut report),
        None => time_cases(&runtimes, options, folder, &mut report),
    };
    report.end(&overheads);
    if list.is_none() && !options.gpu {
        report.compare_with(&Ceilings::measure());
    }
    if let Some(file) = &options.chart {
        let chart = report.chart().context("a chart needs clr-rs and a peer")?;
        std::fs::write(file, chart).with_context(|| format!("cannot write {}", file.display()))?;
    }
    ensure!(
        failures.is_empty(),
        "some kernels failed\n{}",
        failures.join("\n")
    );
    Ok(())
}

/// A call's cost varies more between processes than within one, so each becomes a median over several.
fn repeat_overheads(
    runtimes: &[Installed],
    overheads: &mut [Overheads],
    options: &Options,
    folder: &Path,
) -> Result<()> {
    let round = |_| runtimes.iter().map(|it| it.time_calls(folder)).collect();
    let rounds = (1..options.runs.min(OVERHEAD_PROCESSES)).map(round);
    let rounds: Vec<Vec<_>> = rounds.collect::<Result<_>>()?;
    for (column, first) in overheads.iter_mut().enumerate() {
        for (row, cost) in first.costs.iter_mut().enumerate() {
            let later = rounds.iter().map(|round| round[column].costs[row].amount);
            cost.amount = statistics::median(&Vec::from_iter(later.chain([cost.amount])));
        }
    }
    Ok(())
}

/// Runtimes take turns on each kernel, so that a drift in the machine's speed meets them alike.
fn time_cases(
    runtimes: &[Installed],
    options: &Options,
    folder: &Path,
    report: &mut Report,
) -> Vec<String> {
    let mut failures = Vec::new();
    for cases in Vec::from_iter(options.cases()).chunks(options.jobs) {
        let row = |name| Vec::from_iter(runtimes.iter().map(|it| it.measure(name, folder)));
        let rows = std::thread::scope(|scope| {
            let threads = Vec::from_iter(cases.iter().map(|case| scope.spawn(|| row(case.name))));
            Vec::from_iter(
                threads
                    .into_iter()
                    .map(|it| it.join().expect("a child ends")),
            )
        });
        for (case, times) in cases.iter().zip(rows) {
            let times = times.into_iter().zip(runtimes).map(|(times, installed)| {
                let place = format!("{} on {}", case.name, installed.runtime.name);
                times
                    .map_err(|error| failures.push(format!("{place}: {error:#}")))
                    .ok()
            });
            report.add(Row {
                name: case.name.into(),
                classes: case.classes.iter().map(|&class| class.into()).collect(),
                times: times.collect(),
            });
        }
    }
    failures
}

fn time_programs(
    list: &outside::List,
    runtimes: &[Installed],
    options: &Options,
    folder: &Path,
    report: &mut Report,
) -> Vec<String> {
    let mut failures = Vec::new();
    for (name, program) in list
        .programs
        .iter()
        .filter(|it| options.wants_program(it.0))
    {
        // The guard against a program that hangs is a panic.
        let rows = catch_unwind(AssertUnwindSafe(|| list.measure(program, runtimes, folder)));
        let rows = rows.unwrap_or_else(|_| bail!("it did not finish"));
        let rows = rows.map_err(|error| failures.push(format!("{name}: {error:#}")));
        for (kernel, times) in rows.unwrap_or_default() {
            let classes = vec![name.clone()];
            report.add(Row {
                name: kernel,
                classes,
                times,
            });
        }
    }
    failures
}

fn work([runtime, job, answer]: &[String; 3], options: &Options) -> Result<()> {
    let runtime = options.runtimes().find(|known| known.name == runtime);
    let runtime = runtime.context("no such runtime")?;
    let folder = Path::new(answer).with_file_name("");
    let bytes = match options.cases().find(|case| case.name == job) {
        Some(case) => postcard::to_stdvec(&measure::kernel_times(runtime, case, options, &folder)?),
        None => {
            let session = runtime.open(options)?.context("no such job")?;
            match &**job {
                start_up::JOB => postcard::to_stdvec(&start_up::first_result(&session)?),
                _ => postcard::to_stdvec(&measure::overheads(&session)?),
            }
        }
    };
    Ok(std::fs::write(answer, bytes?)?)
}
