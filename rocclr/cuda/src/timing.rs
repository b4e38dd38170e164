//! Puts the GPU's timestamps on the host's clock. The driver gives only intervals between events.

use crate::context::Current;
use crate::driver::CuStream;
use crate::event::{Event, Purpose};
use parking_lot::Mutex;
use rocclr_core::{Priority, Result, clock};
use std::cell::OnceCell;
use std::sync::Arc;

/// The clocks drift, and an interval has 24 bits, so an anchor is replaced after this many
/// nanoseconds. A busy queue keeps it longer, because a change shows in the intervals across it.
const LIFETIME_IF_IDLE: u64 = 1_000_000_000;
const LIFETIME_IF_BUSY: u64 = 8_000_000_000;

/// The longest wait for a new anchor, which can be stuck behind other streams' work.
const PATIENCE: u64 = 200_000;

/// A moment known on both clocks.
struct Anchor {
    event: Event,
    time: u64,
    /// How far off `time` may be.
    error: u64,
}

impl Anchor {
    fn measure(gpu: &Current, stream: CuStream) -> Result<Self> {
        let before = clock::now();
        let event = Event::record(gpu, stream, Purpose::Timing)?;
        loop {
            let reached = event.is_reached(gpu)?;
            let time = clock::now();
            let error = time - before;
            if reached || error > PATIENCE {
                return Ok(Self { event, time, error });
            }
        }
    }
}

#[derive(Default)]
pub struct Clock(Mutex<ClockState>);

#[derive(Default)]
struct ClockState {
    stream: Option<CuStream>,
    anchor: Option<Arc<Anchor>>,
    measured: u64,
}

impl Clock {
    fn anchor(&self, gpu: &Current, lifetime: u64) -> Result<Option<Arc<Anchor>>> {
        let mut state = self.0.lock();
        if state.stream.is_none() || clock::now() - state.measured > lifetime {
            let stream = match state.stream {
                Some(stream) => stream,
                None => *state.stream.insert(gpu.new_stream(Priority::High)?),
            };
            let tries = (0..3).map(|_| Anchor::measure(gpu, stream));
            let tries = tries.collect::<Result<Vec<_>>>()?.into_iter();
            let best = tries.min_by_key(|anchor| anchor.error);
            if let Some(anchor) = best.filter(|anchor| anchor.error <= PATIENCE) {
                state.anchor = Some(Arc::new(anchor));
            }
            state.measured = clock::now();
        }
        Ok(state.anchor.clone())
    }
}

/// Times one piece of work.
pub struct Stopwatch {
    anchor: Option<Arc<Anchor>>,
    submitted: u64,
    /// Unset for work that takes no time.
    start: OnceCell<Event>,
}

impl Stopwatch {
    pub fn new(gpu: &Current, queue_is_idle: bool) -> Result<Self> {
        let lifetime = match queue_is_idle {
            true => LIFETIME_IF_IDLE,
            false => LIFETIME_IF_BUSY,
        };
        Ok(Self {
            anchor: gpu.context.clock.anchor(gpu, lifetime)?,
            submitted: clock::now(),
            start: OnceCell::new(),
        })
    }

    /// Only the first call counts.
    pub fn start(&self, gpu: &Current, stream: CuStream) -> Result<()> {
        if self.start.get().is_none() {
            let event = Event::record(gpu, stream, Purpose::Timing)?;
            self.start.get_or_init(|| event);
        }
        Ok(())
    }

    /// The start and end of work that is complete, and that began no earlier than `floor`.
    pub fn read(&self, gpu: &Current, end: &Event, floor: u64) -> Result<[u64; 2]> {
        let length = match self.start.get() {
            Some(start) => end.since(gpu, start)?.max(0) as u64,
            None => 0,
        };
        let ended = match &self.anchor {
            Some(anchor) => {
                let interval = end.since(gpu, &anchor.event)?;
                anchor.time.saturating_add_signed(interval)
            }
            None => self.submitted + length,
        };
        let started = ended.min(clock::now()).saturating_sub(length);
        let started = started.max(self.submitted).max(floor);
        Ok([started, started + length])
    }
}
