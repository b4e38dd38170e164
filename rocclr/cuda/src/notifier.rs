//! Tells the core when ticks complete that no thread waits for.
//!
//! One thread polls for all queues, and only while something is pending. The driver's own
//! callbacks would stall their stream, and some are dropped when a kernel fails.

use crate::exit;
use crate::patience::Patience;
use crate::queue::Queue;
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::sync::Arc;
use std::time::Duration;

/// How long the thread stays without work.
const LINGER: Duration = Duration::from_secs(5);

struct Inbox {
    queues: Vec<Arc<Queue>>,
    staffed: bool,
}

static INBOX: Mutex<Inbox> = Mutex::new(Inbox {
    queues: Vec::new(),
    staffed: false,
});
static ARRIVED: Condvar = Condvar::new();

/// Calls [`Queue::deliver`] until it has nothing left.
pub fn watch(queue: Arc<Queue>) {
    let mut inbox = INBOX.lock();
    inbox.queues.push(queue);
    ARRIVED.notify_one();
    if !inbox.staffed {
        let thread = std::thread::Builder::new().name("clr-cuda".into());
        match thread.spawn(serve) {
            Ok(_) => inbox.staffed = true,
            Err(error) => {
                eprintln!("clr-rs: callbacks are delayed: cannot start a thread: {error}")
            }
        }
    }
}

fn serve() {
    let mut watched = Vec::new();
    let mut patience = Patience::new();
    let mut inbox = INBOX.lock();
    while !exit::DRIVER.is_closed() {
        if !inbox.queues.is_empty() {
            watched.append(&mut inbox.queues);
            patience = Patience::new();
        }
        MutexGuard::unlocked(&mut inbox, || {
            watched.retain(|queue| queue.deliver(|| patience = Patience::new()));
        });
        if !inbox.queues.is_empty() {
            continue;
        }
        if !watched.is_empty() {
            ARRIVED.wait_for(&mut inbox, patience.nap());
        } else if ARRIVED.wait_for(&mut inbox, LINGER).timed_out() && inbox.queues.is_empty() {
            break;
        }
    }
    inbox.staffed = false;
}
