//! The time and memory that one request may take.

use crate::amount::{BYTES, SECONDS};
use std::io;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

const TIME_VARIABLE: &str = "CLR_COMPILE_TIME";
const MEMORY_VARIABLE: &str = "CLR_COMPILE_MEMORY";

static TIME: LazyLock<u64> = LazyLock::new(|| SECONDS.setting(TIME_VARIABLE, 600));
static MEMORY: LazyLock<u64> = LazyLock::new(|| BYTES.setting(MEMORY_VARIABLE, 8 << 30));

/// What LLVM, C++, Rust, the loader and the start of a thread say when they get no memory.
const SIGNS_OF_EXHAUSTION: [&str; 6] = [
    "out of memory",
    "bad_alloc",
    "memory allocation of",
    "annot allocate memory",
    "failed to map segment",
    "Resource temporarily unavailable",
];

/// The end of one request's time.
#[derive(Clone, Copy)]
pub struct Deadline(Instant);

impl Deadline {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    pub fn time_left(self) -> io::Result<Duration> {
        match Duration::from_secs(*TIME).saturating_sub(self.0.elapsed()) {
            Duration::ZERO => Err(io::ErrorKind::TimedOut.into()),
            left => Ok(left),
        }
    }
}

/// Limits a child that has had no request yet.
pub fn confine(child: u32) {
    let mut limit = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: the pointers are null or to a live `rlimit`.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_AS, &mut limit) == 0 {
            limit.rlim_cur = limit.rlim_cur.min(*MEMORY);
            libc::prlimit(child as i32, libc::RLIMIT_AS, &limit, std::ptr::null_mut());
        }
    }
    // If the machine runs out first, the system is to end the compiler and not the application.
    let _ = std::fs::write(format!("/proc/{child}/oom_score_adj"), "1000");
}

/// The log of a request that took too long.
pub fn out_of_time() -> String {
    let limit = SECONDS.show(*TIME);
    format!("error: the compiler did not finish in {limit}; {TIME_VARIABLE} sets that limit\n")
}

/// A line to add to the log of a process that has ended, if that was for lack of memory.
pub fn memory_note(log: &str) -> Option<String> {
    let is_exhausted = SIGNS_OF_EXHAUSTION.iter().any(|sign| log.contains(sign));
    let limit = BYTES.show(*MEMORY);
    is_exhausted.then(|| format!("note: it may use {limit}; {MEMORY_VARIABLE} sets that limit\n"))
}
