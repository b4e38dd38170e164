//! Shows OpenGL what the device writes to objects that stay mapped.
//!
//! On AMD's driver both sides use one memory, so programs map once and then draw, some without even
//! waiting for their kernels. Here each wait copies what has changed, and so does a thread now and then.

use super::opengl::Resource;
use crate::context::Context;
use crate::process;
use parking_lot::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

/// The thread leaves younger mappings alone, since most last only for a frame.
const PATIENCE: Duration = Duration::from_millis(100);
const SHORTEST_PAUSE: Duration = Duration::from_millis(8);
/// The thread also pauses this many times as long as it has copied.
const PAUSE_FACTOR: u32 = 3;

/// Each with the time of its map, the oldest first. Locked throughout a refresh.
static MAPPED: Mutex<Vec<(Instant, Arc<Resource>)>> = Mutex::new(Vec::new());
static IS_ANY_MAPPED: AtomicBool = AtomicBool::new(false);
/// Whether work may have run since the last refresh.
static IS_STALE: AtomicBool = AtomicBool::new(false);
static THREAD: OnceLock<Option<Thread>> = OnceLock::new();

pub fn start(resource: Arc<Resource>) {
    THREAD.get_or_init(|| {
        let spawned = thread::Builder::new()
            .name("clr-mirror".into())
            .spawn(serve);
        spawned.ok().map(|handle| handle.thread().clone())
    });
    let mut mapped = MAPPED.lock();
    mapped.push((Instant::now(), resource));
    IS_ANY_MAPPED.store(true, SeqCst);
}

/// Returns when those resources are no longer copied.
pub fn stop(matches: impl Fn(&Resource) -> bool) {
    let mut mapped = MAPPED.lock();
    mapped.retain(|(_, resource)| !matches(resource));
    IS_ANY_MAPPED.store(!mapped.is_empty(), SeqCst);
}

/// Any command may write to any mapped object.
#[inline]
pub fn after_enqueue() {
    if IS_ANY_MAPPED.load(Relaxed)
        && !IS_STALE.swap(true, SeqCst)
        && let Some(Some(thread)) = THREAD.get()
    {
        thread.unpark();
    }
}

/// The application has learnt that some work has ended, and may draw its results next.
#[inline]
pub fn after_wait() {
    if IS_ANY_MAPPED.load(Relaxed) {
        refresh(Duration::ZERO);
    }
}

fn refresh(least_age: Duration) {
    let mut mapped = MAPPED.lock();
    let is_young = |(since, _): &(Instant, _)| since.elapsed() < least_age;
    if mapped.first().is_some_and(is_young) || !IS_STALE.swap(false, SeqCst) || mapped.is_empty() {
        return;
    }
    if !process::started_contexts().iter().all(Context::is_idle) {
        after_enqueue();
    }
    // The unmap reports a failure that lasts.
    mapped.retain(|(_, resource)| resource.show().is_ok());
}

fn serve() {
    let mut pause = SHORTEST_PAUSE;
    loop {
        while !IS_STALE.load(SeqCst) {
            thread::park();
        }
        thread::sleep(pause);
        let start = Instant::now();
        refresh(PATIENCE);
        pause = SHORTEST_PAUSE.max(start.elapsed() * PAUSE_FACTOR);
    }
}
