//! Hardware queues, which any number of the core's queues share.
//!
//! Every packet waits for the one before it, so a ring is a single line of ticks. Only some packets
//! have a signal. Such a mark shows that all ticks up to its own are complete, and visible to the
//! whole system.

mod arguments;
mod packets;
mod pool;
mod writer;

pub use packets::Packet;
pub use pool::Rings;
pub use writer::Writer;

use crate::device::Gpu;
use crate::hostcall::Hostcalls;
use crate::signal::Signal;
use arguments::Arguments;
use packets::Packets;
use parking_lot::Mutex;
use rocclr_core::backend::{Tick, spawn};
use rocclr_core::{Error, Result};
use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// A sleeping thread looks this often whether the GPU has failed.
const HEALTH_INTERVAL: Duration = Duration::from_millis(100);

pub type Notice = Box<dyn FnOnce() + Send>;

/// It lives as long as the process.
pub struct Ring {
    pub gpu: &'static Gpu,
    /// The address of its `amd_queue_t`.
    pub queue: usize,
    /// The queues that share it.
    pub users: AtomicUsize,
    pub hostcalls: OnceLock<Arc<Hostcalls>>,
    state: Mutex<State>,
}

struct State {
    packets: Packets,
    arguments: Arguments,
    newest: Tick,
    completed: Tick,
    /// The packets since the last mark. If there are none, that covers the newest tick.
    unmarked: u32,
    /// The queue that has submitted last.
    author: usize,
    marks: VecDeque<(Tick, Signal)>,
    /// The signals that ticks wait for, which must not be reused before then.
    awaited: VecDeque<(Tick, Signal)>,
    notices: BTreeMap<Tick, Vec<Notice>>,
    /// A thread is there to call the notices.
    staffed: bool,
}

impl State {
    fn refresh(&mut self) {
        while let Some((tick, _)) = self.marks.front().filter(|(_, signal)| signal.is_done()) {
            self.completed = *tick;
            self.marks.pop_front();
        }
        while (self.awaited.front()).is_some_and(|(tick, _)| *tick <= self.completed) {
            self.awaited.pop_front();
        }
    }

    /// Writes `packet` as a mark for the newest tick.
    fn mark(&mut self, gpu: &Gpu, packet: Packet) -> Result<Signal> {
        // Work that is under way could never be waited for.
        let signal = Signal::new().map_err(|error| gpu.fail(error))?;
        self.packets.write(gpu, packet, Some(&signal))?;
        self.unmarked = 0;
        self.marks.push_back((self.newest, signal.clone()));
        Ok(signal)
    }

    /// The first mark that covers `tick`, unless that is complete.
    fn pursue(&mut self, gpu: &Gpu, tick: Tick) -> Result<Option<&Signal>> {
        if self.completed < tick && !crate::fault::is_forked() {
            self.refresh();
        }
        if self.completed >= tick {
            return Ok(None);
        }
        gpu.check()?;
        let index = self.marks.partition_point(|(own, _)| *own < tick);
        if index == self.marks.len() {
            self.mark(gpu, Packet::barrier(None))?;
        }
        Ok(Some(&self.marks[index].1))
    }
}

impl Ring {
    fn new(gpu: &'static Gpu, packets: Packets) -> &'static Self {
        Box::leak(Box::new(Self {
            gpu,
            queue: packets.queue,
            users: AtomicUsize::new(0),
            hostcalls: OnceLock::new(),
            state: Mutex::new(State {
                packets,
                arguments: Arguments::default(),
                newest: 0,
                completed: 0,
                unmarked: 0,
                author: 0,
                marks: VecDeque::new(),
                awaited: VecDeque::new(),
                notices: BTreeMap::new(),
                staffed: false,
            }),
        }))
    }

    /// The newest complete tick and, if `tick` will never be one, the reason.
    pub fn poll(&self, tick: Tick) -> (Tick, Option<Error>) {
        let mut state = self.state.lock();
        let failure = state.pursue(self.gpu, tick).err();
        (state.completed, failure)
    }

    /// A signal that is done when `tick` is complete, unless that is so already.
    pub fn signal_for(&self, tick: Tick) -> Result<Option<Signal>> {
        Ok(self.state.lock().pursue(self.gpu, tick)?.cloned())
    }

    /// Returns when `tick` is complete or the GPU has failed.
    pub fn wait(&self, tick: Tick) {
        while let Ok(Some(signal)) = self.signal_for(tick) {
            signal.wait_while(1, HEALTH_INTERVAL);
        }
    }

    pub fn notify(&'static self, tick: Tick, done: Notice) {
        let mut state = self.state.lock();
        if !matches!(state.pursue(self.gpu, tick), Ok(Some(_))) {
            drop(state);
            return done();
        }
        state.notices.entry(tick).or_default().push(done);
        if !std::mem::replace(&mut state.staffed, true) {
            spawn(|| self.deliver());
        }
    }

    /// Calls the notices as they fall due. It sleeps on the oldest mark, so it misses no new one.
    fn deliver(&self) {
        loop {
            let mut state = self.state.lock();
            state.refresh();
            let first_pending = self.gpu.check().map_or(Tick::MAX, |()| state.completed + 1);
            let pending = state.notices.split_off(&first_pending);
            let due = std::mem::replace(&mut state.notices, pending);
            let oldest = state.marks.front().filter(|_| !state.notices.is_empty());
            let oldest = oldest.map(|(_, signal)| signal.clone());
            state.staffed = oldest.is_some();
            drop(state);
            due.into_values().flatten().for_each(|notice| notice());
            match oldest {
                Some(signal) => signal.wait_while(1, HEALTH_INTERVAL),
                None => return,
            }
        }
    }
}
