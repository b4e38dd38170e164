//! The scheduler's constants.

use std::time::Duration;

/// How long a thread looks for work before it sleeps. Waking one costs about this much, and an
/// application that launches in a loop comes back sooner.
pub const SPIN: Duration = Duration::from_micros(60);

/// How often a spinning thread looks for jobs of one piece. Whoever waits for such a job runs it
/// sooner, and a run of them is much cheaper to take over than each by itself.
pub const NARROW_POLL: Duration = Duration::from_micros(15);

/// The launches of one group that a thread takes from a queue at a time.
pub const SPRINT: usize = 64;

/// How often the reserve worker looks whether its core is still free. It leaves the core to the
/// application's thread, which usually comes to help within microseconds.
pub const RESERVE_POLL: Duration = Duration::from_micros(300);

/// After this many looks without work, the reserve worker sleeps until it is woken.
pub const RESERVE_IDLE_POLLS: u32 = 16;

/// A thread takes this share of what is left, divided by the number of threads. Early chunks are
/// long, which streams well, and late ones short, which evens out the finish.
pub const CHUNK_DIVISOR: u64 = 8;

/// After a chunk that took less than this, the next is larger: claiming it and starting to stream
/// cost more than an uneven finish.
pub const BRIEF_CHUNK: Duration = Duration::from_micros(20);
pub const BRIEF_CHUNK_DIVISOR: u64 = 2;

/// The bytes of a copy or fill that are worth handing to another thread. Smaller ones run in the
/// submitting thread if the queue is idle.
pub const TRANSFER_PIECE: usize = 64 << 10;

/// The output of fewer work-items is taken to fit in the caches, without asking for their size.
pub const FEW_ITEMS: u64 = 1 << 16;

/// A fiber's stack beyond the kernel's known frames, for spills and recursion. Only what is used
/// takes memory.
pub const FIBER_STACK: usize = 256 << 10;

/// The most that an application may add to that.
pub const MAX_EXTRA_STACK: usize = 16 << 20;

/// The groups and the work-items that can wait for each other, for each thread. As on a GPU, so
/// that programs written for those find room.
pub const RESIDENT_GROUPS: u32 = 32;
pub const RESIDENT_ITEMS: u32 = 2048;

/// The stack of a group that shares its thread with others. It holds only spills.
pub const RESIDENT_STACK: usize = 2 << 20;

/// How long a thread's groups wait for ones that no thread has started, before it takes its share
/// of those. Other threads would run them in parallel, but may be busy.
pub const SHARE_PATIENCE: Duration = Duration::from_micros(100);

/// The same before it takes more than its share. The reserve worker comes sooner.
pub const EXCESS_PATIENCE: Duration = Duration::from_millis(6);
