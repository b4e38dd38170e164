//! Runs a build of OpenCL-CTS or hip-tests, one process for each test.

mod execute;
mod expected;
mod hip;
mod khronos;
mod options;
mod report;
mod selection;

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
    let expected = expected::for_device(options.is_hip, &options.device)?;
    let source = &options.source;
    let tests = if options.is_hip {
        selection::select(
            &hip::suites(source)?,
            |suite| hip::tests(suite, source),
            options,
        )?
    } else {
        let suites = khronos::all()?;
        let names: Vec<_> = suites.keys().cloned().collect();
        selection::select(&names, |suite| suites[suite].tests(suite, source), options)?
    };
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
    let settled =
        |record: Record| matches!(record.verdict, Verdict::Pass | Verdict::Skip | Verdict::Off);
    if !(options.resume && test.record(options).is_some_and(settled)) {
        let Record { verdict, seconds } = test.run(options)?;
        eprintln!("{:5} {seconds:7.1} s  {}", verdict.word(), test.path());
    }
    Ok(())
}
