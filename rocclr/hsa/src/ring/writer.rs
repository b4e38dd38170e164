//! Writes the packets of one tick.

use super::{Packet, Ring, State};
use crate::signal::{Signal, nap_while};
use crate::timing::Stopwatch;
use parking_lot::MutexGuard;
use rocclr_core::backend::Tick;
use rocclr_core::{Address, Error, Result, Tracking, clock};

/// A tick starts only when this many slots are vacant, so that few wait with the ring's lock.
const MARGIN: u64 = 32;

/// A ring that nobody asks about gets a mark after this many packets, to have its memory reused.
const MARK_INTERVAL: u32 = 256;

pub struct Writer {
    pub ring: &'static Ring,
    state: MutexGuard<'static, State>,
    /// The last packet so far. It is held back, since it may get a signal.
    pending: Option<Packet>,
    /// Some of the work is beyond recall.
    has_begun: bool,
    needs_mark: bool,
    /// For timed work, when it was submitted.
    submitted: Option<u64>,
    /// Its first signal, and whether that is a dispatch's.
    first: Option<(Signal, bool)>,
}

impl Ring {
    /// Starts a tick for the queue that `author` stands for.
    #[inline]
    pub fn writer(&'static self, author: usize, tracking: Tracking) -> Result<Writer> {
        self.gpu.check()?;
        let mut state = self.state.lock();
        if !state.packets.has_room(MARGIN) {
            let is_full =
                |state: &mut State| !state.packets.has_room(MARGIN.max(state.packets.size() / 8));
            MutexGuard::unlocked(&mut state, || {
                nap_while(|| self.gpu.check().is_ok() && is_full(&mut self.state.lock()));
            });
            self.gpu.check()?;
        }
        // Waiting for one queue must never come to mean waiting for another's later work.
        let takes_turns = std::mem::replace(&mut state.author, author) != author;
        if takes_turns && state.unmarked > 0 {
            state.mark(self.gpu, Packet::barrier(None))?;
        }
        Ok(Writer {
            ring: self,
            // After a pause or a change of queue, a wait or another change is likely to come next.
            needs_mark: tracking != Tracking::None
                || takes_turns
                || state.completed == state.newest
                || state.unmarked >= MARK_INTERVAL,
            state,
            pending: None,
            has_begun: false,
            submitted: (tracking == Tracking::Timed).then(clock::now),
            first: None,
        })
    }
}

impl Writer {
    /// Host memory that stays as it is until the tick is complete.
    #[inline]
    pub fn arguments(&mut self, size: usize) -> Result<Address> {
        let state = &mut *self.state;
        if state.arguments.lacks(size) {
            state.refresh();
            state
                .arguments
                .renew(self.ring.gpu, size, state.completed)?;
        }
        Ok(state.arguments.take(size, state.newest + 1))
    }

    #[inline]
    pub fn add(&mut self, packet: Packet) -> Result<()> {
        if self.pending.is_some() {
            self.flush(self.submitted.is_some() && self.first.is_none())?;
        }
        self.pending = Some(packet);
        Ok(())
    }

    /// Holds the rest of the ring's work until `signal` is done.
    pub fn wait_for(&mut self, signal: Signal) -> Result<()> {
        self.add(Packet::barrier(Some(&signal)))?;
        self.keep(signal);
        Ok(())
    }

    fn keep(&mut self, signal: Signal) {
        let tick = self.state.newest + 1;
        self.state.awaited.push_back((tick, signal));
    }

    /// A signal that is done when all work so far is, unless it is known to be. It lasts at least
    /// until the tick is complete.
    pub fn so_far(&mut self) -> Result<Option<Signal>> {
        self.flush(true)?;
        let signal = self.state.marks.back().map(|(_, signal)| signal.clone());
        Ok(signal.inspect(|signal| self.keep(signal.clone())))
    }

    /// Notes that another engine has been given some of the work.
    pub fn begin(&mut self) {
        self.has_begun = true;
    }

    /// Writes the pending packet. With `mark`, sees to it that the ring ends in a signal.
    #[inline]
    fn flush(&mut self, mark: bool) -> Result<()> {
        let lacks_time = self.submitted.is_some() && self.first.is_none();
        let packet = match self.pending.take() {
            Some(packet) => packet,
            None if mark && self.state.unmarked > 0 => Packet::barrier(None),
            None if mark && lacks_time => match self.state.marks.back() {
                // A barrier would end when the packet before it does, which is still to come.
                Some((_, last)) if !last.is_done() => {
                    self.first = Some((last.clone(), false));
                    return Ok(());
                }
                _ => Packet::barrier(None),
            },
            None => return Ok(()),
        };
        let is_dispatch = matches!(packet, Packet::Dispatch(_));
        self.has_begun = true;
        if !mark {
            self.state.unmarked += 1;
            return self.state.packets.write(self.ring.gpu, packet, None);
        }
        let signal = self.state.mark(self.ring.gpu, packet)?;
        if lacks_time {
            self.first = Some((signal, is_dispatch));
        }
        Ok(())
    }

    /// Gives the tick up. The core then frees its memory, so a part that has begun is stopped.
    #[cold]
    pub fn abandon(self, error: Error) -> Error {
        match self.has_begun {
            true => self.ring.gpu.fail(error),
            false => error,
        }
    }

    #[inline]
    pub fn finish(mut self) -> Result<(Tick, Option<Stopwatch>)> {
        self.flush(self.needs_mark)?;
        let state = &mut *self.state;
        state.newest += 1;
        if state.unmarked == 0 {
            let covered = state.marks.back_mut().map(|(tick, _)| tick);
            *covered.unwrap_or(&mut state.completed) = state.newest;
        }
        let stopwatch = self.first.and_then(|(first, starts_with_dispatch)| {
            Some(Stopwatch {
                submitted: self.submitted?,
                signals: [first, state.marks.back()?.1.clone()],
                starts_with_dispatch,
            })
        });
        Ok((state.newest, stopwatch))
    }
}
