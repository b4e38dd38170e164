//! `clr trace`: runs a program, and turns what its runtime has recorded into tables and a timeline.

mod names;
mod summary;
mod timeline;

use crate::child;
use names::Names;
use rocclr::trace::{self, Record};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;
use summary::Summary;
use tempfile::NamedTempFile;
use timeline::Timeline;

const USAGE: &str = "\
Usage: clr trace [-o FILE] -- PROGRAM [ARGUMENT...]

Runs an OpenCL or HIP program, prints the time of each kernel, copy and API call to standard error,
and writes a timeline for Perfetto. The exit status is the program's.

Options:
  -o, --output FILE   Where the timeline goes. Default: clr-trace.json
  -h, --help          Show this help
";

pub fn main(arguments: &[OsString]) -> ExitCode {
    if matches!(arguments, [word] if word == "-h" || word == "--help") {
        return ExitCode::from(u8::from(write!(io::stdout(), "{USAGE}").is_err()));
    }
    let outcome = match parse(arguments) {
        Ok((output, program)) => run(output, program),
        Err(problem) => Err((2, format!("{problem}\n\n{}", USAGE.trim_end()))),
    };
    ExitCode::from(outcome.unwrap_or_else(|(status, problem)| {
        let _ = writeln!(io::stderr(), "clr: {problem}");
        status
    }))
}

fn parse(arguments: &[OsString]) -> Result<(&Path, &[OsString]), String> {
    let (options, program) = child::split(arguments)?;
    let is_output = |option: &OsString| option == "-o" || option == "--output";
    match options {
        [] => Ok(("clr-trace.json".as_ref(), program)),
        [option] if is_output(option) => Err(format!("{} needs a file", option.display())),
        [option, file] if is_output(option) => Ok((file.as_ref(), program)),
        [option, _, odd, ..] if is_output(option) => {
            Err(format!("unexpected argument `{}`", odd.display()))
        }
        [odd, ..] => Err(format!("unknown option `{}`", odd.display())),
    }
}

/// Gives the exit status, and with an error its message.
fn run(output: &Path, program: &[OsString]) -> Result<u8, (u8, String)> {
    let unwritable = |path: &Path, error| format!("cannot write {}: {error}", path.display());
    let folder = std::env::temp_dir();
    let records = NamedTempFile::with_prefix_in("clr-trace-", &folder);
    let records = records.map_err(|error| (1, unwritable(&folder, error)))?;
    // A bad path is found before a long run, and an earlier timeline stays until there is a new one.
    let is_new = output.symlink_metadata().is_err();
    let opened = File::options().append(true).create(true).open(output);
    let file = opened.map_err(|error| (1, unwritable(output, error)))?;
    let ended = child::run(program, &[(trace::VARIABLE, records.path().as_os_str())]);
    let (Ok(status) | Err(status)) = ended;
    if records.as_file().metadata().is_ok_and(|it| it.len() == 0) {
        if is_new {
            let _ = fs::remove_file(output);
        }
        let problem = "nothing was traced: the program called neither OpenCL nor HIP of clr-rs";
        return ended.map_or(Ok(status), |_| Err((status, problem.into())));
    }
    // This fails on a pipe or a device, which has no earlier contents.
    let _ = file.set_len(0);
    match report(records.as_file(), file) {
        Ok(()) => _ = writeln!(io::stderr(), "Timeline for Perfetto: {}", output.display()),
        Err(error) => return Err((status.max(1), unwritable(output, error))),
    }
    Ok(status)
}

/// Prints the tables even if the timeline cannot be written.
fn report(records: &File, output: File) -> io::Result<()> {
    let (mut names, mut summary) = (Names::new(), Summary::default());
    let mut timeline = Timeline::new(BufWriter::new(output));
    trace::read(records, |record| {
        let name = names.of(record);
        let record = &Record { name, ..*record };
        summary.add(record);
        if let Err(error) = timeline.as_mut().map_or(Ok(()), |it| it.add(record)) {
            timeline = Err(error);
        }
    })?;
    let _ = write!(io::stderr(), "{summary}");
    timeline?.finish()
}
