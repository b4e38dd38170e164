//! The process's one pool of threads.
//!
//! A thread needs a seat to run work, and there is one seat for each core. An application thread
//! that waits for a queue takes a free seat and helps, which saves two hand-overs on each launch.
//! So that it usually finds one, the last worker is a reserve: it takes a seat only if that stays free.

use crate::host;
use crate::job::Job;
use crate::queue::CpuQueue;
use crate::share::WHOLE;
use crate::topology::Mask;
use crate::tuning::{NARROW_POLL, RESERVE_IDLE_POLLS, RESERVE_POLL, SPIN};
use parking_lot::{Condvar, Mutex, MutexGuard};
use rocclr_core::{Error, Result, process};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// The kernels on the vector path keep only spills on the stack.
const WORKER_STACK: usize = 8 << 20;

struct Board {
    /// Jobs that may have unclaimed pieces, most urgent first.
    open: VecDeque<(Arc<CpuQueue>, Arc<Job>)>,
    spinning: usize,
    sleeping: usize,
    reserve_sleeps: bool,
}

static BOARD: Mutex<Board> = Mutex::new(Board {
    open: VecDeque::new(),
    spinning: 0,
    sleeping: 0,
    reserve_sleeps: false,
});
static WORK_POSTED: Condvar = Condvar::new();
static RESERVE_NEEDED: Condvar = Condvar::new();
/// Count posted jobs, so that workers spin without the lock: all of them, and those for several threads.
static POSTED: Counter = Counter(AtomicUsize::new(0));
static POSTED_WIDE: Counter = Counter(AtomicUsize::new(0));

/// It has a cache line to itself.
#[repr(align(128))]
struct Counter(AtomicUsize);

impl Counter {
    fn get(&self) -> usize {
        self.0.load(Ordering::Acquire)
    }

    fn advance(&self) {
        self.0.fetch_add(1, Ordering::Release);
    }
}

/// Spins until `ready` is true or the time for spinning is over, and says which.
pub fn spin_until(ready: impl Fn() -> bool) -> bool {
    spin_for(SPIN, ready)
}

fn spin_for(time: Duration, ready: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    loop {
        for _ in 0..32 {
            if ready() {
                return true;
            }
            std::hint::spin_loop();
        }
        if start.elapsed() > time {
            return false;
        }
    }
}

/// Offers a job to the workers, which have started.
pub fn post(queue: Arc<CpuQueue>, job: Arc<Job>) {
    let mut board = BOARD.lock();
    board.prune();
    let is_wide = job.unclaimed() > 1;
    let wanted = job.unclaimed().min(queue.share.seats as u64) as usize + board.open.len();
    match queue.is_urgent() {
        true => board.open.push_front((queue, job)),
        false => board.open.push_back((queue, job)),
    }
    let (to_wake, reserve) = (
        wanted.saturating_sub(board.spinning).min(board.sleeping),
        std::mem::take(&mut board.reserve_sleeps),
    );
    drop(board);
    POSTED.advance();
    if is_wide {
        POSTED_WIDE.advance();
    }
    for _ in 0..to_wake {
        WORK_POSTED.notify_one();
    }
    if reserve {
        RESERVE_NEEDED.notify_one();
    }
}

/// Starts the workers with the first job that needs them. Any number but none will do.
#[inline]
pub fn start() -> Result<()> {
    static STARTED: AtomicBool = AtomicBool::new(false);
    if !STARTED.load(Ordering::Relaxed) {
        let _board = BOARD.lock();
        if !STARTED.load(Ordering::Relaxed) {
            start_workers()?;
            STARTED.store(true, Ordering::Relaxed);
        }
    }
    Ok(())
}

#[cold]
fn start_workers() -> Result<()> {
    // With one core, an ordinary worker and the reserve share the one seat.
    let count = host::threads().max(2);
    for index in 0..count {
        let body = if index + 1 == count { reserve } else { worker };
        if let Err(error) = process::spawn(format!("clr-cpu-{index}"), WORKER_STACK, body) {
            if index == 0 {
                let cause = format!("the CPU device cannot start a thread: {error}");
                return Err(Error::System(cause));
            }
            eprintln!("clr-rs: the CPU device runs on {index} of {count} threads: {error}");
            break;
        }
    }
    Ok(())
}

impl Board {
    /// Whether there is more to do than one piece.
    fn needs_haste(&self) -> bool {
        self.open
            .iter()
            .map(|(_, job)| job.unclaimed())
            .sum::<u64>()
            > 1
    }

    fn prune(&mut self) {
        self.open.retain(|(_, job)| job.unclaimed() > 0);
    }
}

/// The processors that a worker has moved to for a share, and those that it came from.
#[derive(Default)]
struct Whereabouts(Option<(Mask, Mask)>);

impl Whereabouts {
    /// It stays there after the job, since the next is likely to be of the same share.
    fn move_to(&mut self, wanted: Option<&Mask>) {
        if self.0.as_ref().map(|(present, _)| present) == wanted {
            return;
        }
        let Some(home) = self.0.map(|(_, home)| home).or_else(|| Mask::of(0)) else {
            return;
        };
        wanted.unwrap_or(&home).apply();
        self.0 = wanted.map(|&present| (present, home));
    }
}

/// Works on the first open job for which there is a seat, if any.
fn work(board: &mut MutexGuard<Board>, whereabouts: &mut Whereabouts) -> bool {
    board.prune();
    let mut open = board.open.iter();
    let Some((queue, job)) = open.find(|(queue, _)| queue.share.has_free_seat()).cloned() else {
        return false;
    };
    let (others_wait, seen) = (board.open.len() > 1, POSTED.get());
    MutexGuard::unlocked(board, move || {
        // If a helper has just taken the seat, the caller looks again.
        let Some(seat) = queue.share.take_seat() else {
            return;
        };
        whereabouts.move_to(queue.share.affinity.as_ref());
        // Were another job posted meanwhile, it might be more urgent.
        queue.work_from(job, seat, || !others_wait && POSTED.get() == seen);
    });
    true
}

/// The first use of a thread-local value with a destructor takes the dynamic loader's lock. A thread
/// in `dlclose` holds that lock and may be waiting for us, so it must not happen during a job.
fn prepare_thread() {
    crate::launch::prepare_thread();
    // parking_lot has one too.
    Condvar::new().wait_for(&mut Mutex::new(()).lock(), Duration::ZERO);
}

fn worker() {
    prepare_thread();
    let (mut board, mut whereabouts) = (BOARD.lock(), Whereabouts::default());
    loop {
        let (seen, seen_wide) = (POSTED.get(), POSTED_WIDE.get());
        // Going straight on with what was posted meanwhile, it would dog a thread that enqueues.
        if work(&mut board, &mut whereabouts) && board.needs_haste() {
            continue;
        }
        let has_rest = board
            .open
            .iter()
            .any(|(queue, job)| job.unclaimed() > 0 && queue.share.has_free_seat());
        board.spinning += 1;
        let posted = MutexGuard::unlocked(&mut board, || {
            let look = |_| {
                spin_for(NARROW_POLL, || POSTED_WIDE.get() != seen_wide)
                    || has_rest
                    || POSTED.get() != seen
            };
            (0..SPIN.div_duration_f32(NARROW_POLL) as u32).any(look)
        });
        board.spinning -= 1;
        if posted || work(&mut board, &mut whereabouts) {
            continue;
        }
        board.sleeping += 1;
        match board.open.is_empty() {
            true => WORK_POSTED.wait(&mut board),
            // Helpers have all the seats, and nobody announces that one has left.
            false => drop(WORK_POSTED.wait_for(&mut board, RESERVE_POLL * RESERVE_IDLE_POLLS)),
        }
        board.sleeping -= 1;
    }
}

fn reserve() {
    prepare_thread();
    let (mut idle_polls, mut seen, mut whereabouts) = (0, 0, Whereabouts::default());
    loop {
        // While every core is busy, looking often would only take time from them.
        std::thread::sleep(if WHOLE.has_free_seat() {
            RESERVE_POLL
        } else {
            RESERVE_POLL * RESERVE_IDLE_POLLS
        });
        let mut board = BOARD.lock();
        while work(&mut board, &mut whereabouts) {}
        let posted = POSTED.get();
        idle_polls = if board.open.is_empty() && posted == seen {
            idle_polls + 1
        } else {
            0
        };
        seen = posted;
        if idle_polls >= RESERVE_IDLE_POLLS {
            board.reserve_sleeps = true;
            RESERVE_NEEDED.wait_while(&mut board, |board| board.reserve_sleeps);
        }
    }
}
