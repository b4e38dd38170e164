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

/// The time between two looks at held launches.
const GUARD_NAP: Duration = Duration::from_micros(25);

struct Inbox {
    queues: Vec<Arc<Queue>>,
    staffed: bool,
}

static INBOX: Mutex<Inbox> = Mutex::new(Inbox {
    queues: Vec::new(),
    staffed: false,
});
static ARRIVED: Condvar = Condvar::new();

/// Calls [`Queue::guard`] and [`Queue::deliver`] until they have nothing left.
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
            watched.sort_by_key(Arc::as_ptr);
            watched.dedup_by(|a, b| Arc::ptr_eq(a, b));
            patience = Patience::new();
        }
        let (mut any_holds, mut any_awaits) = (false, false);
        MutexGuard::unlocked(&mut inbox, || {
            watched.retain(|queue: &Arc<Queue>| {
                let (holds, awaits) = (queue.guard(), queue.deliver(|| patience = Patience::new()));
                (any_holds, any_awaits) = (any_holds | holds, any_awaits | awaits);
                holds || awaits
            });
        });
        if !inbox.queues.is_empty() {
            continue;
        }
        if !watched.is_empty() {
            let naps = [
                any_holds.then_some(GUARD_NAP),
                any_awaits.then(|| patience.nap()),
            ];
            ARRIVED.wait_for(
                &mut inbox,
                naps.into_iter().flatten().min().unwrap_or_default(),
            );
        } else if ARRIVED.wait_for(&mut inbox, LINGER).timed_out() && inbox.queues.is_empty() {
            break;
        }
    }
    inbox.staffed = false;
}
