//! `clr check`: runs a program with the runtime's checks on, and prints what they find.

use crate::{child, icd};
use rocclr_format::check::{Finding, Record, Stack, VARIABLE};
use rocclr_format::protocol;
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::process::{Command, ExitCode};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// How often the log is read while the program runs.
const POLL: Duration = Duration::from_millis(50);

pub fn main(arguments: &[OsString]) -> ExitCode {
    let (options, program) = match child::split(arguments) {
        Ok(parts) => parts,
        Err(problem) => return crate::misused(problem),
    };
    if let Some(option) = options.iter().find(|&option| option != "--no-leaks") {
        return crate::misused(&format!("unknown option `{}`", option.display()));
    }
    ExitCode::from(check(program, options.is_empty()).unwrap_or_else(|error| {
        eprintln!("clr: cannot keep the log of the checks: {error}");
        1
    }))
}

fn check(program: &[OsString], wants_leaks: bool) -> io::Result<u8> {
    let folder = tempfile::Builder::new().prefix("clr-check").tempdir()?;
    let [log, vendors] = ["log", "vendors"].map(|name| folder.path().join(name));
    let mut tally = Tally::new(File::create_new(&log)?);
    // The program must find no other platform, and the CPU whichever GPU it was told to use.
    let driver = icd::driver();
    fs::create_dir(&vendors)?;
    let registration = [driver.as_os_str().as_encoded_bytes(), b"\n"].concat();
    fs::write(vendors.join("clr-rs.icd"), registration)?;
    let variables = [
        (VARIABLE, log.as_os_str()),
        ("OCL_ICD_VENDORS", vendors.as_os_str()),
        ("OCL_ICD_FILENAMES", driver.as_os_str()),
        ("HIP_VISIBLE_DEVICES", "0".as_ref()),
    ];
    let (running, ended) = mpsc::channel::<()>();
    let status = std::thread::scope(|scope| {
        let tally = &mut tally;
        scope.spawn(move || {
            while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) && tally.read().is_ok()
            {
            }
        });
        let _running = running;
        child::run(program, &variables)
    });
    let status = match status {
        Ok(status) => status,
        Err(not_started) => return Ok(not_started),
    };
    tally.read()?;
    // A program that a signal has ended had no chance to free its memory.
    if wants_leaks && status <= 128 {
        tally.print_leaks();
    }
    if tally.places.values().any(Option::is_none) {
        say("for source lines, build the program with -g and have addr2line in PATH");
    }
    say(&match (tally.count, tally.launched) {
        (0, false) => "no findings, but the program launched no kernel on clr-rs".into(),
        (0, true) => "no findings".into(),
        (1, _) => "1 finding".into(),
        (count, _) => format!("{count} findings"),
    });
    Ok(if tally.count > 0 { 1 } else { status })
}

/// Writes in one piece, between the program's own messages.
fn say(text: &str) {
    let _ = io::stderr().write_all(format!("clr check: {text}\n").as_bytes());
}

/// What the log has said so far.
struct Tally {
    log: File,
    /// The start of a record that is still being written.
    unread: Vec<u8>,
    launched: bool,
    count: usize,
    /// Each with its place in the order of all that were acquired.
    resources: HashMap<[u64; 2], (usize, Finding)>,
    acquired: usize,
    places: HashMap<Stack, Option<String>>,
}

impl Tally {
    fn new(log: File) -> Self {
        Self {
            log,
            unread: Vec::new(),
            launched: false,
            count: 0,
            resources: HashMap::new(),
            acquired: 0,
            places: HashMap::new(),
        }
    }

    fn read(&mut self) -> io::Result<()> {
        self.log.read_to_end(&mut self.unread)?;
        let bytes = std::mem::take(&mut self.unread);
        let (mut rest, mut ahead) = (&bytes[..], &bytes[..]);
        while let Ok(record) = protocol::receive(&mut ahead) {
            rest = ahead;
            match record {
                Record::Launched => self.launched = true,
                Record::Finding(finding) => self.print(finding),
                Record::Acquired(resource, leak) => {
                    self.acquired += 1;
                    self.resources.insert(resource, (self.acquired, leak));
                }
                Record::Released(resource) => _ = self.resources.remove(&resource),
            }
        }
        self.unread = rest.into();
        Ok(())
    }

    fn print(&mut self, Finding { mut lines, calls }: Finding) {
        self.count += 1;
        for (action, stack) in calls.into_iter().filter(|it| !it.1.is_empty()) {
            let address = format!("{}+{:#x}", stack[0].0.display(), stack[0].1);
            let place = self.places.entry(stack).or_insert_with_key(place);
            let place = place.as_ref().unwrap_or(&address);
            lines.push(format!("{action} at {place}"));
        }
        say(&lines.join("\n    "));
    }

    /// Those that were allocated at the same place are one finding.
    fn print_leaks(&mut self) {
        let mut leaks = Vec::from_iter(std::mem::take(&mut self.resources).into_values());
        leaks.sort_by_key(|leak| leak.0);
        let (mut groups, mut known) = (Vec::<(Finding, usize)>::new(), HashMap::new());
        for (_, leak) in leaks {
            // The first detail of a kernel's leak is its place.
            let place = (leak.lines.get(1).cloned(), leak.calls.clone());
            let index = *known.entry(place).or_insert(groups.len());
            match groups.get_mut(index) {
                Some((_, more)) => *more += 1,
                None => groups.push((leak, 0)),
            }
        }
        for (mut leak, more) in groups {
            if more > 0 {
                leak.lines[0] += &format!(", and of {more} more from the same place");
            }
            self.print(leak);
        }
    }
}

/// The first source line of a stack that is outside the APIs' headers.
fn place(stack: &Stack) -> Option<String> {
    let line = |(file, address): &(OsString, u64)| {
        let mut tool = Command::new("addr2line");
        tool.args(["-i", "-e"]).arg(file);
        let output = tool.arg(format!("{address:#x}")).output().ok()?;
        let text = String::from_utf8_lossy(&output.stdout);
        let is_own =
            |line: &&str| !line.contains("/include/hip/") && !line.contains("/include/CL/");
        let line = text.lines().find(is_own)?;
        Some(line.split(" (discriminator").next()?.to_owned())
    };
    let is_known = |line: &String| !line.starts_with('?') && !line.ends_with(['?', ':']);
    stack.iter().find_map(line).filter(is_known)
}
