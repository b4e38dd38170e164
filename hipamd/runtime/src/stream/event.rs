//! Events: points in a stream that the host or another stream can wait for, and their times.

use crate::boundary::{Handle, Out};
use crate::context::Context;
use crate::error::{Code, Result, check_flags};
use crate::graph::{self, Task};
use crate::interop;
use crate::memory::{self, Mark, SharedEvent};
use crate::stream::{Stream, StreamId};
use crate::thread;
use parking_lot::Mutex;
use rocclr::{Status, Tracking};
use std::sync::{Arc, Weak};

entry_points! {
    hipEventCreate(event: Out<EventId>) => event.set_with(|| create(0));
    hipEventCreateWithFlags(event: Out<EventId>, flags: u32) => event.set_with(|| create(flags));
    hipEventDestroy(event: EventId) => match event.value() {
        0 => Err(Code::InvalidHandle),
        _ => event.remove().map(drop).map_err(super::as_destroyed),
    };
    hipEventRecord | hipEventRecord_spt(event: EventId, stream: StreamId) =>
        record(&stream.resolve()?, event, 0);
    hipEventRecordWithFlags(event: EventId, stream: StreamId, flags: u32) => record(&stream.resolve()?, event, flags);
    hipEventQuery(event: EventId) => uncaptured(event)?.query().map(|()| interop::after_wait());
    hipEventSynchronize(event: EventId) =>
        uncaptured(event).and_then(|event| graph::check_unsafe().and_then(|()| event.synchronize()));
    hipEventElapsedTime(milliseconds: Out<f32>, start: EventId, stop: EventId) =>
        milliseconds.set_with(|| elapsed(&*uncaptured(start)?, &*uncaptured(stop)?));
    hipStreamWaitEvent | hipStreamWaitEvent_spt(stream: StreamId, event: EventId, flags: u32) =>
        wait(&stream.resolve().map_err(as_invalid)?, event, flags);
}

pub type EventId = Handle<Event>;

const BLOCKING_SYNC: u32 = 0x1;
const DISABLE_TIMING: u32 = 0x2;
const INTERPROCESS: u32 = 0x4;
/// Each chooses the scope of the event's fence. Events here always release to the system.
const FENCE_FLAGS: u32 = 0xe000_0000;

/// Makes a captured record or wait a node of the graph.
const EXTERNAL: u32 = 0x1;

pub struct Event {
    pub context: &'static Context,
    /// If it was created for use between processes.
    pub shared: Option<SharedEvent>,
    tracking: Tracking,
    newest: Mutex<Option<Record>>,
}

object!(Event, b'E', "event");

#[derive(Clone)]
struct Record {
    marker: rocclr::Event,
    stream: Weak<Stream>,
    frees: Mark,
}

fn create(flags: u32) -> Result<EventId> {
    check_flags(
        flags,
        BLOCKING_SYNC | DISABLE_TIMING | INTERPROCESS | FENCE_FLAGS,
    )?;
    if (flags & FENCE_FLAGS).count_ones() > 1 {
        return Err(Code::InvalidValue.because("the flags name several fence scopes"));
    }
    if flags & (INTERPROCESS | DISABLE_TIMING) == INTERPROCESS {
        return Err(Code::InvalidValue.because("hipEventInterprocess needs hipEventDisableTiming"));
    }
    Handle::new(Arc::new(Event {
        context: Context::current()?,
        shared: (flags & INTERPROCESS != 0).then(SharedEvent::default),
        tracking: if flags & DISABLE_TIMING == 0 {
            Tracking::Timed
        } else {
            Tracking::Event
        },
        newest: Mutex::new(None),
    }))
}

fn record(stream: &Arc<Stream>, id: EventId, flags: u32) -> Result<()> {
    check_flags(flags, EXTERNAL)?;
    let event = id.get()?;
    event.check_device(stream)?;
    let captured = match flags {
        EXTERNAL => graph::capture(stream, || Task::record(id))?,
        _ => graph::record_event(stream, id)?,
    };
    if captured {
        Ok(())
    } else {
        event.record(stream)
    }
}

/// Undoes [`super::as_destroyed`], for the one call in which HIP 6 has the usual code.
fn as_invalid(code: Code) -> Code {
    if code == Code::ContextIsDestroyed {
        Code::InvalidHandle
    } else {
        code
    }
}

fn wait(stream: &Arc<Stream>, id: EventId, flags: u32) -> Result<()> {
    check_flags(flags, EXTERNAL)?;
    let event = id.get()?;
    let captured = match flags {
        EXTERNAL => graph::capture(stream, || Task::wait(id))?,
        _ => graph::wait_event(stream, id)?,
    };
    if captured { Ok(()) } else { event.hold(stream) }
}

/// An event that the host may ask about.
fn uncaptured(id: EventId) -> Result<Arc<Event>> {
    let event = id.get()?;
    graph::check_event(id).map(|()| event)
}

impl Event {
    /// An event of another process.
    pub fn opened(context: &'static Context, shared: SharedEvent) -> Self {
        Self {
            context,
            shared: Some(shared),
            tracking: Tracking::Event,
            newest: Mutex::new(None),
        }
    }

    fn newest(&self) -> Option<Record> {
        match self.shared.as_ref().and_then(SharedEvent::foreign) {
            Some(marker) => Some(Record {
                marker,
                stream: Weak::new(),
                frees: Mark::default(),
            }),
            None => self.newest.lock().clone(),
        }
    }

    fn check_device(&self, stream: &Stream) -> Result<()> {
        match stream.context == self.context {
            true => Ok(()),
            false => {
                Err(Code::InvalidHandle
                    .because("the event and the stream are on different devices"))
            }
        }
    }

    pub fn record(&self, stream: &Arc<Stream>) -> Result<()> {
        self.check_device(stream)?;
        let frees = stream.frees.mark();
        let marker = stream.enqueue_marker(None, self.tracking)?;
        if let (Some(shared), Some(marker)) = (&self.shared, &marker) {
            shared.publish(marker);
        }
        *self.newest.lock() = marker.map(|marker| Record {
            marker,
            stream: Arc::downgrade(stream),
            frees,
        });
        Ok(())
    }

    /// Makes the later work of `stream` wait for the newest record.
    pub fn hold(&self, stream: &Stream) -> Result<()> {
        match self.newest() {
            Some(record) => stream
                .enqueue_marker(Some(record.marker), Tracking::None)
                .map(|_| stream.frees.follow(&record.frees)),
            None => Ok(()),
        }
    }

    fn query(&self) -> Result<()> {
        self.newest().map_or(Ok(()), |record| self.outcome(&record))
    }

    fn synchronize(&self) -> Result<()> {
        let Some(record) = self.newest() else {
            return Ok(());
        };
        thread::check_may_wait()?;
        // A failure is read from the marker's status next.
        let _ = record.marker.wait();
        memory::after_wait();
        interop::after_wait();
        self.outcome(&record)
    }

    fn outcome(&self, record: &Record) -> Result<()> {
        let status = record.marker.status();
        record
            .stream
            .upgrade()
            .map_or_else(|| self.context.check(), |stream| stream.check())?;
        match status {
            Status::Queued | Status::Submitted => Err(Code::NotReady),
            Status::Complete => Ok(()),
            Status::Failed(error) => Err(error.into()),
        }
    }

    fn timed_record(&self) -> Result<Record> {
        let record = self.newest().filter(|_| self.tracking == Tracking::Timed);
        record.ok_or_else(|| {
            Code::InvalidHandle.because("the event is not recorded, or has no timing")
        })
    }

    /// When the device passed `record`, in nanoseconds.
    fn time(&self, record: &Record) -> Result<u64> {
        self.outcome(record)?;
        Ok(record.marker.times().ok_or(Code::NotReady)?.ended)
    }
}

/// Records one event before what `enqueue` adds and one after it, leaving out those that are null.
pub fn record_around(
    stream: &Arc<Stream>,
    events: [EventId; 2],
    enqueue: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let [start, stop] = events.map(|id| Some(id).filter(|id| id.value() != 0));
    for id in start.iter().chain(&stop) {
        id.get()?.check_device(stream)?;
    }
    start.map_or(Ok(()), |id| record(stream, id, 0))?;
    enqueue()?;
    stop.map_or(Ok(()), |id| record(stream, id, 0))
}

fn elapsed(start: &Event, stop: &Event) -> Result<f32> {
    if start.context != stop.context {
        return Err(Code::InvalidHandle.because("the events are on different devices"));
    }
    let (first, second) = (start.timed_record()?, stop.timed_record()?);
    let nanoseconds = stop.time(&second)?.wrapping_sub(start.time(&first)?) as i64;
    Ok((nanoseconds as f64 / 1e6) as f32)
}
