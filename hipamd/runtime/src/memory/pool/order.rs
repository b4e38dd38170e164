//! Which frees a stream's next command comes after.

use crate::error::Result;
use crate::settings::Waits;
use crate::stream::Stream;
use parking_lot::Mutex;
use rocclr::{Allocation, Command, Operation, Tracking};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::{Arc, Weak};

/// The frees of one stream, which are numbered from 1.
#[derive(Default)]
pub struct Frees(Arc<Line>);

#[derive(Default)]
struct Line {
    /// The stream, once it has any. This is locked so that the numbers are in the stream's order.
    stream: Mutex<Weak<Stream>>,
    issued: AtomicU64,
    passed: AtomicU64,
    /// The newest free of each other stream that this one has waited for.
    followed: Mutex<Vec<(Weak<Line>, u64)>>,
}

/// One free.
#[derive(Clone)]
pub struct Point {
    line: Arc<Line>,
    number: u64,
}

/// The newest free of a stream at some time, if it had any.
#[derive(Clone, Default)]
pub struct Mark(Option<Point>);

/// Rides on a free's marker, and is dropped when the stream has passed that.
struct Passing {
    line: Arc<Line>,
    number: AtomicU64,
    _memory: Option<Arc<Allocation>>,
}

impl Drop for Passing {
    fn drop(&mut self) {
        self.line.passed.fetch_max(*self.number.get_mut(), AcqRel);
    }
}

impl Frees {
    /// The frees that a command enqueued after this call comes after.
    #[inline]
    pub fn mark(&self) -> Mark {
        let number = self.0.issued.load(Acquire);
        Mark((number > 0).then(|| Point {
            line: self.0.clone(),
            number,
        }))
    }

    /// Notes that the stream waits for a command which was enqueued after `mark`.
    #[inline]
    pub fn follow(&self, mark: &Mark) {
        if let Some(point) = mark.0.as_ref().filter(|point| !self.follows(point)) {
            let mut followed = self.0.followed.lock();
            followed.retain(|(line, _)| line.strong_count() > 0 && !point.is_on(line));
            followed.push((Arc::downgrade(&point.line), point.number));
        }
    }

    pub fn has(&self, point: &Point) -> bool {
        Arc::ptr_eq(&self.0, &point.line)
    }

    pub fn follows(&self, point: &Point) -> bool {
        let covers =
            |(line, number): &(Weak<Line>, u64)| point.is_on(line) && *number >= point.number;
        self.0.followed.lock().iter().any(covers)
    }
}

impl Point {
    /// Adds a free to a stream, which keeps `memory` until it gets there.
    pub fn issue(stream: &Arc<Stream>, memory: Option<Arc<Allocation>>) -> Result<Self> {
        let line = stream.frees.0.clone();
        let passing = Arc::new(Passing {
            line: line.clone(),
            number: AtomicU64::new(0),
            _memory: memory,
        });
        let mut marker = Command::new(Operation::Marker);
        marker.keeps.push(passing.clone());
        let mut own = line.stream.lock();
        // SAFETY: a marker names no memory.
        unsafe { stream.enqueue(marker, Waits::default()) }?;
        let number = line.issued.fetch_add(1, AcqRel) + 1;
        passing.number.store(number, Release);
        if number == 1 {
            *own = Arc::downgrade(stream);
        }
        drop(own);
        Ok(Self { line, number })
    }

    fn is_on(&self, line: &Weak<Line>) -> bool {
        line.as_ptr() == Arc::as_ptr(&self.line)
    }

    /// The later of two frees of one stream.
    pub fn later<'a>(&'a self, other: &'a Self) -> Option<&'a Self> {
        let later = if self.number < other.number {
            other
        } else {
            self
        };
        Arc::ptr_eq(&self.line, &other.line).then_some(later)
    }

    /// Whether the stream is known to have passed it.
    pub fn is_passed(&self) -> bool {
        self.line.passed.load(Acquire) >= self.number
    }

    /// Asks the device how far the stream has come.
    pub fn refresh(&self) {
        if let Some(stream) = self.stream() {
            stream.is_idle();
        }
    }

    /// Makes the later commands of `waiter` come after it.
    pub fn hold(&self, waiter: &Stream) -> Result<()> {
        if let Some(stream) = self.stream() {
            let mark = stream.frees.mark();
            waiter.enqueue_marker(
                stream.enqueue_marker(None, Tracking::Event)?,
                Tracking::None,
            )?;
            waiter.frees.follow(&mark);
        }
        Ok(())
    }

    fn stream(&self) -> Option<Arc<Stream>> {
        self.line.stream.lock().upgrade()
    }
}
