//! What a program may not do while a capture is open. Trying invalidates the captures concerned.

use super::{Branch, Capture, find, find_working, with_open};
use crate::context::Context;
use crate::error::{Code, Result};
use crate::stream::event::EventId;
use crate::stream::{Kind, Stream};
use rocclr::{Command, Operation};
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// `hipStreamCaptureMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Mode(u32);

impl Mode {
    const GLOBAL: Self = Self(0);
    pub const RELAXED: Self = Self(2);

    pub fn checked(self) -> Result<Self> {
        match self.0 <= Self::RELAXED.0 {
            true => Ok(self),
            false => Err(Code::InvalidValue.because(format_args!("{} is no mode", self.0))),
        }
    }
}

thread_local! {
    pub static THREAD_MODE: Cell<Mode> = const { Cell::new(Mode::GLOBAL) };
    static THREAD_NUMBER: Cell<u64> = const { Cell::new(0) };
}

/// A number that no other thread has had.
pub fn this_thread() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    if THREAD_NUMBER.get() == 0 {
        THREAD_NUMBER.set(NEXT.fetch_add(1, Relaxed));
    }
    THREAD_NUMBER.get()
}

impl Capture {
    fn has_branch(&self, matches: impl Fn(&Branch) -> bool) -> bool {
        (self.branches.iter()).any(|branch| branch.stream != 0 && matches(branch))
    }

    /// Whether the null stream of a device would have to follow it.
    pub(super) fn blocks(&self, context: &Context) -> bool {
        self.has_branch(|branch| branch.context == context && branch.kind == Kind::Blocking)
    }

    fn forbids_unsafe_calls(&self) -> bool {
        match THREAD_MODE.get() {
            Mode::RELAXED => false,
            Mode::GLOBAL if self.mode == Mode::GLOBAL => true,
            _ => self.mode != Mode::RELAXED && self.thread == this_thread(),
        }
    }
}

/// Invalidates the captures that object, and fails if there are any.
fn refuse(
    captures: &mut [Capture],
    objects: impl Fn(&Capture) -> bool,
    code: Code,
    cause: &str,
) -> Result<()> {
    let mut outcome = Ok(());
    for capture in captures.iter_mut().filter(|capture| objects(capture)) {
        capture.invalidated = true;
        outcome = Err(code);
    }
    outcome.map_err(|code| code.because(cause))
}

fn refuse_by_mode(captures: &mut [Capture], code: Code) -> Result<()> {
    let cause = "the thread's capture mode forbids allocating, freeing and waiting";
    refuse(captures, Capture::forbids_unsafe_calls, code, cause)
}

/// Fails if the stream is being captured, or is a null stream that would follow one that is.
fn refuse_on(captures: &mut [Capture], stream: &Stream) -> Result<()> {
    check_null_stream(captures, stream)?;
    let Some((index, _)) = find(captures, stream) else {
        return Ok(());
    };
    captures[index].invalidated = true;
    Err(Code::StreamCaptureUnsupported.because("the stream is being captured"))
}

pub(super) fn check_null_stream(captures: &mut [Capture], stream: &Stream) -> Result<()> {
    let objects = |capture: &Capture| stream.kind == Kind::Null && capture.blocks(stream.context);
    let cause = "a blocking stream is being captured";
    refuse(captures, objects, Code::StreamCaptureImplicit, cause)
}

/// For calls that allocate, free or wait without naming a stream.
pub fn check_unsafe() -> Result<()> {
    with_open(|captures| refuse_by_mode(captures, Code::StreamCaptureUnsupported))
}

/// For waiting on a stream, or asking whether it is idle.
pub fn check_wait(stream: &Stream) -> Result<()> {
    with_open(|captures| {
        refuse_on(captures, stream)?;
        refuse_by_mode(captures, Code::StreamCaptureUnsupported)
    })
}

/// For the copies and fills that are not asynchronous.
pub fn check_blocking(stream: &Stream) -> Result<()> {
    if stream.kind != Kind::Null {
        return check_wait(stream);
    }
    with_open(|captures| {
        let by_mode = refuse_by_mode(captures, Code::StreamCaptureImplicit);
        check_null_stream(captures, stream).and(by_mode)
    })
}

/// For waiting on all streams of a device.
pub fn check_device_wait(context: &Context) -> Result<()> {
    let objects = |capture: &Capture| {
        capture.forbids_unsafe_calls() || capture.has_branch(|branch| branch.context == context)
    };
    let cause = "a stream is being captured";
    with_open(|captures| refuse(captures, objects, Code::StreamCaptureUnsupported, cause))
}

/// For asking about an event, or waiting for it on the host.
pub fn check_event(event: EventId) -> Result<()> {
    let objects = |capture: &Capture| capture.events.contains_key(&event.value());
    let cause = "the event stands for a place in a graph";
    with_open(|captures| refuse(captures, objects, Code::CapturedEvent, cause))
}

/// For a command that goes to a stream's queue, and not into a graph.
#[inline]
pub fn check_enqueue(stream: &Stream, command: &Command) -> Result<()> {
    with_open(|captures| {
        // A wait for an event from outside the capture holds the stream itself.
        let only_waits =
            matches!(command.operation, Operation::Marker) && !command.waits.is_empty();
        match find_working(captures, stream)? {
            Some(_) if !only_waits => refuse_on(captures, stream),
            _ => Ok(()),
        }
    })
}

/// For launching a graph, which cannot be captured.
pub fn check_uncaptured(stream: &Stream) -> Result<()> {
    with_open(|captures| find_working(captures, stream).and_then(|_| refuse_on(captures, stream)))
}
