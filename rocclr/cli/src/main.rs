//! The `clr` command.

mod cache;
mod check;
mod child;
mod doctor;
mod icd;
mod report;
mod trace;
mod trial;

use std::io::{self, Write};
use std::process::ExitCode;

const USAGE: &str = "\
Usage: clr COMMAND

Commands:
  cache     Show the kernel cache; `clr cache clear` empties it
  check [--no-leaks] -- PROGRAM [ARGUMENT...]
            Run an OpenCL or HIP program on the CPU, and report its mistakes with memory and barriers
  devices   List the devices, one KIND<TAB>NAME a line
  doctor    Check the installation, try each device, and explain those that are missing
  trace [-o FILE] -- PROGRAM [ARGUMENT...]
            Run such a program on any device, and time its kernels, copies and API calls

Options:
  -h, --help      Show this help
  -V, --version   Show the version

CLR_DEVICES chooses the kinds of device and their order: any of hsa,cuda,cpu.
";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let words: Vec<_> = arguments
        .iter()
        .map(|word| word.to_string_lossy())
        .collect();
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    let out = &mut io::stdout();
    let healthy = match words[..] {
        ["cache"] => cache::show(out),
        ["cache", "clear"] => cache::clear(out),
        ["devices"] => list_devices(out).map(|()| true),
        ["doctor"] => doctor::examine(out),
        ["-h" | "--help" | "help"]
        | [
            "cache" | "check" | "devices" | "doctor" | "trace",
            "-h" | "--help",
        ] => write!(out, "{USAGE}").map(|()| true),
        ["check", ..] => return check::main(&arguments[1..]),
        ["trace", ..] => return trace::main(&arguments[1..]),
        ["-V" | "--version"] => writeln!(out, "clr {}", rocclr_version::PROJECT).map(|()| true),
        [] => return misused("a command is needed"),
        [word] => return misused(&format!("unknown command `{word}`")),
        [.., word] => return misused(&format!("unexpected argument `{word}`")),
    };
    match healthy {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("clr: cannot write the output: {error}");
            ExitCode::FAILURE
        }
    }
}

fn misused(problem: &str) -> ExitCode {
    eprint!("clr: {problem}\n\n{USAGE}");
    ExitCode::from(2)
}

fn list_devices(out: &mut impl Write) -> io::Result<()> {
    let mut infos = rocclr::devices().iter().map(|device| device.info());
    infos.try_for_each(|info| writeln!(out, "{}\t{}", info.kind.name(), info.name))
}
