//! The `hipify` command, under any of its names.

mod inputs;
mod options;
mod port;
mod statistics;
mod store;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result};

use self::inputs::Job;
use self::options::{Options, Request};
use self::port::Outcome;
use self::statistics::Format;

/// Exits with 1 if a file failed, and with 2 if the command line is wrong.
pub fn main(arguments: impl Iterator<Item = OsString>) -> ExitCode {
    let result = match options::parse(arguments) {
        Ok(Request::Help) => print(options::HELP.as_bytes()).map(|()| true),
        Ok(Request::Version) => {
            print(format!("hipify (clr-rs) {}\n", rocclr_version::PROJECT).as_bytes())
                .map(|()| true)
        }
        Ok(Request::Translate(options)) => translate(&options),
        Err(error) => return fail(&error, 2),
    };
    result.map_or_else(
        |error| fail(&error, 1),
        |succeeded| u8::from(!succeeded).into(),
    )
}

fn fail(error: &anyhow::Error, status: u8) -> ExitCode {
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(io::stderr(), "hipify: error: {error:#}");
    status.into()
}

fn print(bytes: &[u8]) -> Result<()> {
    match io::stdout()
        .write_all(bytes)
        .and_then(|()| io::stdout().flush())
    {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.context("could not write to standard output"),
    }
}

/// A path on one line, whatever bytes it has.
fn printable(path: &Path) -> String {
    let escape = |it: char| {
        if it.is_control() {
            it.escape_default().to_string()
        } else {
            it.into()
        }
    };
    path.to_string_lossy().chars().map(escape).collect()
}

/// The outcomes, in the order of the jobs.
fn run_in_parallel(jobs: &[Job], options: &Options) -> impl Iterator<Item = Result<Outcome>> {
    let outcomes: Vec<_> = jobs.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(job) = jobs.get(index) else { break };
            outcomes[index].get_or_init(|| port::run(job, options));
        }
    };
    let threads = thread::available_parallelism()
        .map_or(1, usize::from)
        .min(jobs.len());
    thread::scope(|scope| {
        for _ in 1..threads {
            scope.spawn(work);
        }
        work();
    });
    outcomes.into_iter().filter_map(OnceLock::into_inner)
}

/// Whether every file succeeded.
fn translate(options: &Options) -> Result<bool> {
    let start = Instant::now();
    let jobs = inputs::jobs(options)?;
    let (mut files, mut warnings, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    let mut concerns = BTreeMap::<_, usize>::new();
    for (job, outcome) in jobs.iter().zip(run_in_parallel(&jobs, options)) {
        let name = printable(&job.path);
        let Ok(outcome) = outcome.map_err(|error| errors.push(format!("{name}: error: {error:#}")))
        else {
            continue;
        };
        print(&outcome.printed)?;
        warnings.extend(
            outcome
                .skipped
                .map(|reason| format!("{name}: note: skipped, as {reason}")),
        );
        for (line, concern, subject) in outcome.concerns.iter().filter(|_| !options.quiet) {
            warnings.push(format!(
                "{name}:{line}: warning: {}: {subject}",
                concern.label()
            ));
            *concerns.entry(*concern).or_default() += 1;
        }
        files.extend(outcome.statistics.map(|statistics| (name, statistics)));
    }

    let mut report = BufWriter::new(io::stderr());
    if options.print_stats {
        writeln!(report, "{}", Format::Text.render(&files, start.elapsed()))?;
    }
    for line in warnings.iter().chain(&errors) {
        writeln!(report, "{line}")?;
    }
    if jobs.len() > 1 && !options.quiet {
        let changed = files.iter().filter(|(_, file)| file.is_changed()).count();
        writeln!(
            report,
            "hipify: changes in {changed} of {} files",
            files.len()
        )?;
    }
    for (concern, count) in concerns {
        writeln!(
            report,
            "hipify: needs a person: {} ({count})",
            concern.label()
        )?;
    }
    report.flush()?;

    let default_csv = options.csv.then(|| match &jobs[..] {
        [only] => store::with_suffix(only.path.file_name().unwrap_or_default().as_ref(), ".csv"),
        _ => "sum_stat.csv".into(),
    });
    if let Some(path) = options.csv_file.clone().or(default_csv) {
        let real = path.canonicalize().unwrap_or(path.clone());
        let is_input = |job: &Job| {
            job.action != inputs::Action::Copy && job.path.canonicalize().is_ok_and(|it| it == real)
        };
        let csv = Format::Csv.render(&files, start.elapsed());
        let written = store::write(&real, csv.as_bytes(), None, jobs.iter().any(is_input));
        written.with_context(|| format!("could not write {}", path.display()))?;
    }
    Ok(errors.is_empty())
}
