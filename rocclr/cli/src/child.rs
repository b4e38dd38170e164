//! Runs the program that a command watches.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

/// Splits `[OPTION...] -- PROGRAM [ARGUMENT...]`. Without options, the `--` may be left out.
pub fn split(arguments: &[OsString]) -> Result<(&[OsString], &[OsString]), &'static str> {
    let is_option = |word: &OsString| word.as_encoded_bytes().starts_with(b"-");
    let (options, program) = match arguments.first().is_some_and(is_option) {
        false => (&[][..], arguments),
        true => match arguments.iter().position(|word| word == "--") {
            Some(at) => (&arguments[..at], &arguments[at + 1..]),
            None => (arguments, &[][..]),
        },
    };
    match program {
        [] => Err("a program is needed, after `--`"),
        _ => Ok((options, program)),
    }
}

/// Runs a program to its end with further `variables`, and gives its status as a shell would. If it
/// did not start, that has been said, and the error is the status.
pub fn run(program: &[OsString], variables: &[(&str, &OsStr)]) -> Result<u8, u8> {
    static CHILD: AtomicI32 = AtomicI32::new(0);
    extern "C" fn pass_on(signal: libc::c_int) {
        // SAFETY: a handler may call `kill`, and is installed only while the child is known.
        unsafe { libc::kill(CHILD.load(Relaxed), signal) };
    }

    let name = program[0].to_string_lossy();
    let failed = |error: std::io::Error| {
        eprintln!("clr: cannot run {name}: {error}");
        126 + u8::from(error.kind() == ErrorKind::NotFound)
    };
    let mut command = Command::new(&program[0]);
    command.args(&program[1..]).envs(variables.iter().copied());
    let mut child = command.spawn().map_err(failed)?;
    CHILD.store(child.id() as i32, Relaxed);
    // This process outlives the program, to report. A terminal signals both itself.
    let handlers = [
        (libc::SIGINT, libc::SIG_IGN),
        (libc::SIGQUIT, libc::SIG_IGN),
        (libc::SIGTERM, pass_on as *const () as usize),
        (libc::SIGHUP, pass_on as *const () as usize),
    ];
    // SAFETY: each handler is the one above, or one that the system knows.
    let install = |(signal, handler)| (signal, unsafe { libc::signal(signal, handler) });
    let former = handlers.map(install);
    let status = child.wait();
    let _ = former.map(install);
    let status = status.map_err(failed)?;
    if let Some(signal) = status.signal() {
        eprintln!("clr: {name} ended by {status}");
        return Ok(128 + signal as u8);
    }
    Ok(status.code().unwrap_or(1) as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_separator_before_the_program_counts() {
        let parts = |line: &str| {
            let words: Vec<OsString> = line.split_whitespace().map(Into::into).collect();
            split(&words).map(|(options, program)| (options.len(), program.len()))
        };
        assert_eq!(parts("-o file -- app -- x"), Ok((2, 3)));
        assert_eq!(parts("app -- x"), Ok((0, 3)));
        assert!(["", "--", "-o app"].iter().all(|line| parts(line).is_err()));
    }
}
