//! Notices launches that a program repeats in a tight loop, and starts them many at a time as a graph.
//!
//! Launches are then held until a round of [`ROUND`] or so is complete. Anything else that the queue
//! is asked for releases them first, and so does the notifier's thread when no more come.

use crate::context::Current;
use crate::driver::CuStream;
use crate::graph::Executable;
use crate::module::Function;
use crate::queue::Outlet;
use rocclr_core::{Launch, Result, service};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The most different launches in a loop.
const MAX_PERIOD: usize = 16;

/// The least launches in a graph.
const ROUND: usize = 32;

/// Making a graph costs about as much as half this many launches.
const PROOF: u32 = 256;

/// Holding starts after this many launches, each within [`GAP`] of the one before.
const RUN: u32 = 8;
const GAP: Duration = Duration::from_micros(2);

#[derive(Default)]
pub struct Repetition {
    /// Digests of the last launches, newest first.
    recent: [u64; MAX_PERIOD],
    /// For how many launches each period has held.
    streaks: [u32; MAX_PERIOD],
    round: Round,
    /// The place in the round of the launch that is expected next.
    place: usize,
    /// Whether the launches before that place are held.
    holding: bool,
    run: u32,
    last: Option<Instant>,
}

#[derive(Default)]
struct Round {
    launches: Vec<Launch>,
    length: usize,
    graph: Option<Executable>,
}

/// What has become of a launch.
#[derive(PartialEq)]
pub enum Fate {
    /// The caller is to start it, after [`Repetition::release`].
    Left,
    Held,
    /// It completes a round, for which the caller is to call [`Repetition::replay`].
    Last,
}

/// Only a launch that is nothing but its arguments can be repeated.
fn is_plain(launch: &Launch) -> bool {
    let kernel = launch.kernel.info();
    let needs_more = kernel.prints || kernel.allocates || kernel.enqueues || kernel.polls;
    !needs_more && !launch.cooperative && launch.edges.is_none()
}

fn are_same(a: &Launch, b: &Launch) -> bool {
    Arc::ptr_eq(&a.function, &b.function)
        && (a.grid, a.dynamic_local_size) == (b.grid, b.dynamic_local_size)
        && a.args == b.args
}

fn digest(launch: &Launch) -> u64 {
    let start = Arc::as_ptr(&launch.function).addr() as u64 ^ u64::from(launch.grid.group_count[0]);
    let words = launch.args.as_chunks::<4>().0.iter();
    words.fold(start, |hash, &word| {
        (hash.rotate_left(5) ^ u64::from(u32::from_le_bytes(word)))
            .wrapping_mul(0x517c_c1b7_2722_0a95)
    })
}

impl Repetition {
    pub fn held(&self) -> usize {
        if self.holding { self.place } else { 0 }
    }

    /// Whether launches have stopped coming.
    pub fn is_stale(&self) -> bool {
        self.last.is_none_or(|last| last.elapsed() > 4 * GAP)
    }

    /// Holds a launch if it goes on with the round.
    pub fn offer(&mut self, launch: &Launch) -> Fate {
        let round = &self.round;
        if round.graph.is_none()
            || !is_plain(launch)
            || !are_same(&round.launches[self.place], launch)
        {
            return Fate::Left;
        }
        let now = Instant::now();
        let is_prompt = self.last.is_some_and(|last| now - last < GAP);
        self.run = if is_prompt {
            self.run.saturating_add(1)
        } else {
            0
        };
        self.holding |= self.place == 0 && self.run >= RUN;
        if !self.holding {
            return Fate::Left;
        }
        self.last = Some(now);
        self.place += 1;
        if self.place < round.length {
            Fate::Held
        } else {
            Fate::Last
        }
    }

    /// # Safety
    /// The memory of the held launches stays valid until the stream has passed them.
    pub unsafe fn replay(&mut self, gpu: &Current, stream: CuStream) -> Result<()> {
        (self.place, self.holding) = (0, false);
        let graph = self
            .round
            .graph
            .as_ref()
            .expect("a round is held only with a graph");
        // SAFETY: passed on from the caller.
        let outcome = unsafe { graph.start(gpu, stream) };
        self.last = Some(Instant::now());
        outcome
    }

    /// Starts the held launches one by one.
    ///
    /// # Safety
    /// That of `replay`.
    pub unsafe fn release(&mut self, gpu: &Current, stream: CuStream) -> Result<()> {
        let held = &self.round.launches[..self.held()];
        self.holding = false;
        // SAFETY: passed on from the caller.
        unsafe { start_all(gpu, stream, held) }
    }

    /// Holds nothing any more, even if starting it has failed.
    pub fn abandon(&mut self) {
        if std::mem::take(&mut self.holding) {
            self.place = 0;
        }
    }

    /// The queue has been given something else, or is waited for.
    pub fn interrupt(&mut self) {
        self.run = 0;
    }

    /// Learns from a launch that has been started by itself.
    pub fn note(&mut self, gpu: &Current, launch: &Launch) {
        let round = &mut self.round;
        if round.graph.is_some() {
            let continues = |&place: &usize| are_same(&round.launches[place], launch);
            let place = [self.place, 0].into_iter().find(continues);
            let expected = place == Some(self.place);
            self.place = place.map_or(0, |place| (place + 1) % round.length);
            self.last = Some(Instant::now());
            if expected {
                return;
            }
        } else if round.launches.len() < round.length {
            if !is_plain(launch) {
                return self.replace(0);
            }
            round.launches.push(launch.clone());
            if round.launches.len() == round.length {
                // SAFETY: the stream is being captured, so nothing runs.
                let record = |stream| unsafe { start_all(gpu, stream, &round.launches) };
                round.graph = Executable::capture(gpu, record).ok();
            }
            return;
        }
        let digest = digest(launch);
        for (streak, earlier) in self.streaks.iter_mut().zip(self.recent) {
            *streak = if earlier == digest { *streak + 1 } else { 0 };
        }
        self.recent.rotate_right(1);
        self.recent[0] = digest;
        if let Some(index) = self.streaks.iter().position(|&streak| streak >= PROOF) {
            self.replace(ROUND.next_multiple_of(index + 1));
        }
    }

    /// Forgets the round, and records one of this length from the next launches.
    fn replace(&mut self, length: usize) {
        let new = Round {
            length,
            ..Round::default()
        };
        let old = std::mem::replace(&mut self.round, new);
        (self.place, self.streaks) = Default::default();
        // Unloading a module waits for the GPU, which the caller must not.
        if !old.launches.is_empty() {
            service::spawn(|| drop(old));
        }
    }
}

/// # Safety
/// That of [`Function::launch`] for each.
unsafe fn start_all(gpu: &Current, stream: CuStream, launches: &[Launch]) -> Result<()> {
    // SAFETY: passed on from the caller.
    let start =
        |launch| unsafe { Function::of(launch)?.launch(gpu, Outlet::plain(stream), launch, 0) };
    launches.iter().try_for_each(start)
}
