//! Runs a build of the Khronos OpenCL test suite, one process for each test.

mod execute;
mod expected;
mod options;
mod report;
mod suites;

use anyhow::Result;
use execute::{Record, Test, Verdict};
use options::{Options, USAGE};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};

fn main() -> ExitCode {
    let outcome = Options::parse(std::env::args_os().skip(1)).and_then(|options| match options {
        Some(options) => run(&options),
        None => {
            print!("{USAGE}");
            Ok(true)
        }
    });
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

/// Whether every result is the expected one.
fn run(options: &Options) -> Result<bool> {
    let (suites, expected) = (suites::all()?, expected::for_device(&options.device)?);
    let tests = suites::select(&suites, options)?;
    if !options.report_only {
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some(test) = tests.get(next.fetch_add(1, Ordering::Relaxed)) {
                run_unless_settled(test, options)?;
            }
            anyhow::Ok(())
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..options.jobs).map(|_| scope.spawn(work)).collect();
            let mut outcomes = workers.into_iter().map(|worker| worker.join());
            outcomes.try_for_each(|outcome| outcome.expect("a worker panicked"))
        })?;
    }
    let results: Vec<_> = tests
        .iter()
        .map(|test| {
            (
                test,
                test.record(options)
                    .map(|record| expected.correct(&test.path(), record)),
            )
        })
        .collect();
    Ok(report::print(&results, &expected))
}

fn run_unless_settled(test: &Test, options: &Options) -> Result<()> {
    let settled = |record: Record| matches!(record.verdict, Verdict::Pass | Verdict::Skip);
    if !(options.resume && test.record(options).is_some_and(settled)) {
        let Record { verdict, seconds } = test.run(options)?;
        eprintln!("{:5} {seconds:7.1} s  {}", verdict.word(), test.path());
    }
    Ok(())
}
