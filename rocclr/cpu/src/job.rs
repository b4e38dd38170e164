//! One step of a queue, cut into pieces that threads claim in order.

use crate::launch::KernelRun;
use crate::tuning::{BRIEF_CHUNK, BRIEF_CHUNK_DIVISOR, CHUNK_DIVISOR, TRANSFER_PIECE};
use crate::{host, x86};
use rocclr_core::backend::{DeviceQueue, Tick, Work};
use rocclr_core::{Error, Fill, Transfer, clock};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

#[expect(
    clippy::large_enum_variant,
    reason = "a job is on the heap, and launches are the usual kind"
)]
pub enum Task {
    Launch(KernelRun),
    Copy(Transfer),
    Fill(Fill),
    Marker,
    Wait(Arc<dyn DeviceQueue>, Tick),
}

pub struct Job {
    pub task: Task,
    pub tick: Tick,
    pub timed: bool,
    /// Work-groups, or parts of rows.
    pieces: u64,
    claimed: AtomicU64,
    unfinished: AtomicU64,
    pub started: AtomicU64,
    pub error: OnceLock<Error>,
}

fn pieces_per_row(extent: [usize; 3]) -> usize {
    extent[0].div_ceil(TRANSFER_PIECE)
}

/// Calls `each` with the row, the slice and the bytes of each piece.
fn for_pieces(extent: [usize; 3], pieces: Range<u64>, each: impl Fn(usize, usize, Range<usize>)) {
    let per_row = pieces_per_row(extent);
    let (mut piece, end) = (pieces.start as usize, pieces.end as usize);
    while piece < end {
        let (row, first) = (piece / per_row, piece % per_row);
        let count = (per_row - first).min(end - piece);
        each(
            row % extent[1],
            row / extent[1],
            first * TRANSFER_PIECE..extent[0].min((first + count) * TRANSFER_PIECE),
        );
        piece += count;
    }
}

impl Job {
    pub fn new(work: Work, timed: bool) -> Self {
        let rows = |extent: [usize; 3]| (pieces_per_row(extent) * extent[1] * extent[2]) as u64;
        let (task, pieces) = match work {
            Work::Launch(launch) => {
                let kernel = KernelRun::new(launch);
                let groups = kernel.groups;
                (Task::Launch(kernel), groups)
            }
            Work::Copy(transfer) => (Task::Copy(*transfer), rows(transfer.extent)),
            Work::Fill(fill) => (Task::Fill(fill.clone()), rows(fill.extent)),
            Work::Marker => (Task::Marker, 0),
            Work::Wait(queue, tick) => (Task::Wait(queue.clone(), tick), 0),
        };
        Self {
            task,
            tick: 0,
            timed,
            pieces,
            claimed: AtomicU64::new(0),
            unfinished: AtomicU64::new(pieces),
            started: AtomicU64::new(0),
            error: OnceLock::new(),
        }
    }

    /// Whether it takes less time than handing it over would. A kernel never counts, since it
    /// may be waiting for the thread that submits it.
    pub fn is_trivial(&self) -> bool {
        self.pieces <= 1 && !matches!(self.task, Task::Launch(_) | Task::Wait(..))
    }

    /// Whether it is a launch of one group.
    pub fn is_narrow(&self) -> bool {
        self.pieces == 1 && matches!(self.task, Task::Launch(_))
    }

    pub fn unclaimed(&self) -> u64 {
        self.pieces - self.claimed.load(Ordering::Relaxed)
    }

    /// Takes one in `parts` of the pieces that are left, and at least one.
    fn claim(&self, parts: u64) -> Option<Range<u64>> {
        let end_of = |start: u64| start + ((self.pieces - start) / parts).max(1);
        let start = self
            .claimed
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |start| {
                (start < self.pieces).then(|| end_of(start))
            });
        if self.timed && start == Ok(0) {
            self.started.store(clock::now(), Ordering::Relaxed);
        }
        start.ok().map(|start| start..end_of(start))
    }

    /// Runs pieces until none is left. Returns true in the one thread that finished the job.
    pub fn work(&self) -> bool {
        let mut done = 0;
        if let Task::Launch(kernel) = &self.task
            && kernel.keeps_groups_resident
        {
            let mut claim = || {
                self.claim(u64::MAX)
                    .inspect(|_| done += 1)
                    .map(|pieces| pieces.start)
            };
            x86::with_float_mode(kernel.may_flush, || {
                kernel.run_resident(&mut claim, &self.error)
            });
        }
        let (threads, mut divisor) = (host::threads() as u64, CHUNK_DIVISOR);
        while let Some(pieces) = self.claim(divisor * threads) {
            done += pieces.end - pieces.start;
            let began = (pieces.end - pieces.start > 1).then(Instant::now);
            if self.error.get().is_none() {
                self.run(pieces);
            }
            divisor = match began.is_some_and(|began| began.elapsed() < BRIEF_CHUNK) {
                true => BRIEF_CHUNK_DIVISOR,
                false => CHUNK_DIVISOR,
            };
        }
        done > 0 && self.unfinished.fetch_sub(done, Ordering::AcqRel) == done
    }

    fn run(&self, pieces: Range<u64>) {
        match &self.task {
            Task::Launch(kernel) => {
                x86::with_float_mode(kernel.may_flush, || kernel.run(pieces, &self.error))
            }
            Task::Copy(copy) => for_pieces(copy.extent, pieces, |row, slice, bytes| {
                let [source, target] = [copy.source, copy.target]
                    .map(|region| region.row(row, slice) as usize + bytes.start);
                // SAFETY: whoever submitted the copy vouches for both regions.
                unsafe { std::ptr::copy(source as *const u8, target as *mut u8, bytes.len()) };
            }),
            Task::Fill(fill) => for_pieces(fill.extent, pieces, |row, slice, bytes| {
                let start = (fill.target.row(row, slice) as usize + bytes.start) as *mut u8;
                // SAFETY: whoever submitted the fill vouches for the region.
                repeat(&fill.pattern, unsafe {
                    std::slice::from_raw_parts_mut(start, bytes.len())
                });
            }),
            Task::Marker | Task::Wait(..) => {}
        }
    }
}

/// Fills `target` with a pattern whose length is a power of two up to 128.
fn repeat(pattern: &[u8], target: &mut [u8]) {
    if pattern.iter().all(|&byte| byte == pattern[0]) {
        return target.fill(pattern[0]);
    }
    let block: [u8; 128] = std::array::from_fn(|index| pattern[index & (pattern.len() - 1)]);
    let (blocks, rest) = target.as_chunks_mut();
    blocks.fill(block);
    rest.copy_from_slice(&block[..rest.len()]);
}
