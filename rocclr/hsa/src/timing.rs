//! Puts the timestamps that a GPU leaves in signals on the host's clock.

use crate::agent::Agent;
use crate::device::lazily;
use crate::runtime::{get, hsa, number};
use crate::signal::Signal;
use hsa_sys::*;
use rocclr_core::{Result, clock};
use std::sync::OnceLock;

/// Two readings of the host's clock that are no further apart count as one moment.
const MOMENT: u64 = 2000;

fn system(which: hsa_system_info_t) -> Result<u64> {
    // SAFETY: callers ask only for numbers.
    number(|out| unsafe { hsa().hsa_system_get_info(which, out) })
}

/// The ticks in a second on the runtime's clock.
pub fn frequency() -> Result<u64> {
    static FREQUENCY: OnceLock<u64> = OnceLock::new();
    lazily(&FREQUENCY, || system(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY)).copied()
}

/// One moment on the runtime's clock and on the host's.
#[derive(Clone, Copy)]
pub struct Anchor {
    ticks: u64,
    time: u64,
    nanoseconds_per_tick: f64,
}

impl Anchor {
    pub fn now() -> Result<Self> {
        let nanoseconds_per_tick = 1e9 / frequency()? as f64;
        let mut tries = 0..4;
        loop {
            let (before, ticks, time) = (
                clock::now(),
                system(HSA_SYSTEM_INFO_TIMESTAMP)?,
                clock::now(),
            );
            if time - before <= MOMENT || tries.next().is_none() {
                return Ok(Self {
                    ticks,
                    time,
                    nanoseconds_per_tick,
                });
            }
        }
    }

    fn time_of(self, ticks: u64) -> u64 {
        let age = self.ticks.saturating_sub(ticks) as f64 * self.nanoseconds_per_tick;
        self.time.saturating_sub(age as u64)
    }
}

/// Times one piece of work.
pub struct Stopwatch {
    pub submitted: u64,
    /// The signals of its first and its last packet.
    pub signals: [Signal; 2],
    /// Otherwise the work starts when the packet with the first signal ends.
    pub starts_with_dispatch: bool,
}

impl Stopwatch {
    /// The start and end of work that is complete, and that began no earlier than `floor`.
    pub fn read(&self, gpu: Agent, anchor: Anchor, floor: u64) -> Result<[u64; 2]> {
        let times = |signal: &Signal| {
            // SAFETY: the signal is live, and the pointer is to a live value.
            get(|out| unsafe {
                hsa().hsa_amd_profiling_get_dispatch_time(gpu.0, signal.handle(), out)
            })
        };
        let [first, last] = &self.signals;
        let end = times(last)?;
        let start = if first.handle().handle == last.handle().handle {
            end
        } else {
            times(first)?
        };
        let start = if self.starts_with_dispatch {
            start.start
        } else {
            start.end
        };
        let length = (end.end.saturating_sub(start) as f64 * anchor.nanoseconds_per_tick) as u64;
        let started = anchor.time_of(end.end).saturating_sub(length);
        let started = started.max(self.submitted).max(floor);
        Ok([started, started + length])
    }
}
