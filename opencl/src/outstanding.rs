//! The work that each context has outstanding, for releasing memory. Any kernel may hold a pointer
//! to shared memory, so the queues are asked at the release, which costs a launch nothing.

use crate::boundary::Ref;
use crate::context::Context;
use crate::svm::heap;
use parking_lot::Mutex;
use rocclr::{Command, Event, Operation, Order, Stage, Tracking};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The addresses of a context and of one of its queues.
type Key = (usize, usize);

#[derive(Clone)]
enum Work {
    Queue(Arc<rocclr::Queue>),
    /// What was left on a queue when it was released. It keeps the queue's address from reuse.
    Remainder(Event, #[expect(dead_code)] std::sync::Weak<rocclr::Queue>),
}

static WORK: Mutex<BTreeMap<Key, Work>> = Mutex::new(BTreeMap::new());

/// Makes a queue's work known for as long as there is any.
pub struct Enrolment {
    key: Key,
    queue: Arc<rocclr::Queue>,
}

impl Enrolment {
    pub fn new(context: &Ref<Context>, queue: &Arc<rocclr::Queue>) -> Self {
        let key = (context.handle().addr(), Arc::as_ptr(queue).addr());
        WORK.lock().insert(key, Work::Queue(queue.clone()));
        Self {
            key,
            queue: queue.clone(),
        }
    }
}

impl Drop for Enrolment {
    fn drop(&mut self) {
        let key = self.key;
        let forget = move || drop(WORK.lock().remove(&key));
        let remainder = (!heap::is_empty()).then(|| end_of(&self.queue));
        match remainder.flatten() {
            Some(event) => {
                let remainder = Work::Remainder(event.clone(), Arc::downgrade(&self.queue));
                WORK.lock().insert(key, remainder);
                event.on(Stage::Ended, Box::new(move |_| forget()));
            }
            None => forget(),
        }
    }
}

/// An event for all that is on `queue` now, unless that is nothing or the device has failed.
fn end_of(queue: &rocclr::Queue) -> Option<Event> {
    if queue.is_idle() {
        return None;
    }
    let marker = Command {
        tracking: Tracking::Event,
        order: Order::AfterAll,
        ..Command::new(Operation::Marker)
    };
    // SAFETY: the command names no memory.
    unsafe { queue.enqueue(marker) }.ok()?
}

fn work_of(context: &Ref<Context>) -> Vec<Work> {
    let (context, all) = (context.handle().addr(), WORK.lock());
    let own = all.range((context, 0)..=(context, usize::MAX));
    own.map(|(_, work)| work.clone()).collect()
}

/// Makes the commands that `context` has now let go of their buffers as soon as they end.
pub fn retire_soon(context: &Ref<Context>) {
    for work in work_of(context) {
        if let Work::Queue(queue) = work {
            queue.retire_soon();
        }
    }
}

/// Drops `value` when the commands that `context` has now have ended.
pub fn drop_after_work(context: &Ref<Context>, value: impl Send + Sync + 'static) {
    let value = Arc::new(value);
    let ends = work_of(context).into_iter().filter_map(|work| match work {
        Work::Queue(queue) => end_of(&queue),
        Work::Remainder(event, _) => Some(event),
    });
    for event in ends {
        let share = value.clone();
        event.on(Stage::Ended, Box::new(move |_| drop(share)));
    }
}
