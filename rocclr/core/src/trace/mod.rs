//! Records when calls, kernels and copies run, for `clr trace`.

mod file;
mod queue;

pub use file::{VARIABLE, read};
pub(crate) use queue::watch;

use crate::{Heading, Transfer, clock};
use serde::{Deserialize, Serialize};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// Something that a thread did, or had a device do.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Record<'a> {
    pub process: u32,
    pub thread: u32,
    pub name: &'a str,
    pub subject: Subject,
    /// Its start and end on [`clock`]. Both are the same for a command that failed.
    pub span: [u64; 2],
    pub failed: bool,
    pub submission: Option<Submission>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    /// Only gives the process a name.
    Process,
    /// Only names the device of the queue with this number.
    Queue(u32),
    Call,
    /// The runtime's own work on the host, and the application's functions on a queue.
    Host,
    Kernel {
        groups: [u32; 3],
        group_size: [u32; 3],
    },
    /// A copy or a fill of this many bytes.
    Copy(u64),
}

/// When the record's thread gave the work to a device, and on which queue.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Submission {
    pub queue: u32,
    pub time: u64,
}

const OFF: u8 = 0;
const ON: u8 = 1;
const UNDECIDED: u8 = 2;

static STATE: AtomicU8 = AtomicU8::new(UNDECIDED);

#[inline]
fn is_on() -> bool {
    STATE.load(Relaxed) != OFF && decide()
}

#[cold]
fn decide() -> bool {
    let state = if file::is_wanted() { ON } else { OFF };
    if STATE.compare_exchange(UNDECIDED, state, Relaxed, Relaxed) == Ok(UNDECIDED) && state == ON {
        let program = std::env::current_exe().unwrap_or_default();
        let name = program.file_name().unwrap_or_default().to_string_lossy();
        file::append(&Record::new(&name, Subject::Process, [0; 2]));
    }
    STATE.load(Relaxed) == ON
}

impl<'a> Record<'a> {
    fn new(name: &'a str, subject: Subject, span: [u64; 2]) -> Self {
        Self {
            process: std::process::id(),
            thread: this_thread(),
            name,
            subject,
            span,
            failed: false,
            submission: None,
        }
    }
}

fn this_thread() -> u32 {
    // SAFETY: the call has no arguments, and cannot fail.
    unsafe { libc::gettid() as u32 }
}

/// Times something on the calling thread. While tracing is off, that costs one atomic load.
#[must_use]
pub struct Timer(Option<u64>);

impl Timer {
    #[inline]
    pub fn start() -> Self {
        Self(is_on().then(clock::now))
    }

    #[inline]
    pub fn end(self, name: &str, subject: Subject, failed: bool) {
        #[cold]
        fn record(started: u64, name: &str, subject: Subject, failed: bool) {
            let record = Record::new(name, subject, [started, clock::now()]);
            file::append(&Record { failed, ..record });
        }
        if let Some(started) = self.0 {
            record(started, name, subject, failed);
        }
    }
}

/// Runs `step`, and records it if tracing is on.
pub(crate) fn time<T, E>(
    (name, subject): (&str, Subject),
    step: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    let timer = Timer::start();
    let outcome = step();
    timer.end(name, subject, outcome.is_err());
    outcome
}

pub(crate) const COMPILER: (&str, Subject) = ("compiler", Subject::Host);
pub(crate) const HOST_FUNCTION: (&str, Subject) = ("host function", Subject::Host);

pub(crate) fn copy(transfer: &Transfer) -> (&'static str, Subject) {
    let name = match transfer.heading {
        Heading::Unstated => "copy",
        Heading::ToDevice => "host to device",
        Heading::ToHost => "device to host",
        Heading::OnDevices => "device to device",
        Heading::OnHost => "host to host",
    };
    (name, bytes(transfer.extent))
}

fn bytes(extent: [usize; 3]) -> Subject {
    Subject::Copy(extent.iter().product::<usize>() as u64)
}
