//! Which commands of a family may start, and which have ended. A command ends when its own work and
//! all of its children have.

use super::log::Timing;
use rocclr::Address;
use std::collections::{BTreeMap, HashMap, VecDeque};

pub type TaskId = u64;
pub type EventId = u64;

/// A command, whose work is a `W`.
struct Task<W> {
    /// It is taken when the task starts.
    work: Option<W>,
    parent: Option<TaskId>,
    event: Option<EventId>,
    unmet_waits: usize,
    /// Its own work and its children that have not ended.
    unfinished: usize,
    failed: bool,
    /// The start and end of its own work, if that was timed.
    span: Option<[u64; 2]>,
    /// The latest such end of it and its descendants.
    last_end: u64,
}

/// It comes to exist when it is first mentioned.
#[derive(Default)]
struct Event {
    /// Beyond the reference that it was created with.
    references: i64,
    /// Whether it succeeded, once it has ended.
    outcome: Option<bool>,
    waiters: Vec<TaskId>,
    captures: Vec<Address>,
}

pub struct Graph<W> {
    tasks: HashMap<TaskId, Task<W>>,
    next_task: TaskId,
    events: HashMap<EventId, Event>,
    ready: VecDeque<TaskId>,
    /// Of the timed events that have ended and are still referred to.
    timings: BTreeMap<EventId, [u64; 2]>,
    has_new_timings: bool,
    /// Durations that are to be stored at an address before further work starts.
    pub captured: Vec<(Address, [u64; 2])>,
    /// Whether the first task succeeded, once it has ended.
    pub outcome: Option<bool>,
}

impl<W> Graph<W> {
    pub fn new(root: W) -> Self {
        let mut graph = Self {
            tasks: HashMap::new(),
            next_task: 0,
            events: HashMap::new(),
            ready: VecDeque::new(),
            timings: BTreeMap::new(),
            has_new_timings: false,
            captured: Vec::new(),
            outcome: None,
        };
        graph.add(None, Some(root), &[], None);
        graph
    }

    /// Adds a command. Its `parent` has started and not finished.
    pub fn add(
        &mut self,
        parent: Option<TaskId>,
        work: Option<W>,
        waits: &[EventId],
        event: Option<EventId>,
    ) {
        let id = self.next_task;
        self.next_task += 1;
        let (mut unmet_waits, mut failed) = (0, false);
        for &awaited in waits {
            let awaited = self.events.entry(awaited).or_default();
            match awaited.outcome {
                Some(succeeded) => failed |= !succeeded,
                None => {
                    awaited.waiters.push(id);
                    unmet_waits += 1;
                }
            }
        }
        if unmet_waits == 0 {
            self.ready.push_back(id);
        }
        if let Some(parent) = parent {
            self.task(parent).unfinished += 1;
        }
        let task = Task {
            work,
            parent,
            event,
            unmet_waits,
            unfinished: 1,
            failed,
            span: None,
            last_end: 0,
        };
        self.tasks.insert(id, task);
    }

    fn task(&mut self, id: TaskId) -> &mut Task<W> {
        self.tasks.get_mut(&id).expect("the task has not ended")
    }

    /// The next work that may start. Markers, and commands that waited for a failure, end here.
    pub fn start(&mut self) -> Option<(TaskId, W)> {
        while let Some(id) = self.ready.pop_front() {
            let task = self.task(id);
            match task.work.take().filter(|_| !task.failed) {
                Some(work) => return Some((id, work)),
                None => self.finish(id, None),
            }
        }
        None
    }

    /// Records that a task's own work has ended, after which it gets no more children.
    pub fn finish(&mut self, mut id: TaskId, span: Option<[u64; 2]>) {
        self.task(id).span = span;
        let (mut failed, mut end) = (false, span.map_or(0, |[_, end]| end));
        loop {
            let task = self.task(id);
            task.failed |= failed;
            task.last_end = task.last_end.max(end);
            task.unfinished -= 1;
            if task.unfinished > 0 {
                return;
            }
            (failed, end) = (task.failed, task.last_end);
            let (parent, event, span) = (task.parent, task.event, task.span);
            self.tasks.remove(&id);
            if let Some(event) = event {
                if let Some([started, ended]) = span {
                    self.timings.insert(event, [ended - started, end - started]);
                    self.has_new_timings = true;
                }
                self.end(event, !failed);
            }
            match parent {
                Some(parent) => id = parent,
                None => return self.outcome = Some(!failed),
            }
        }
    }

    /// Ends an event, unless it has ended.
    pub fn end(&mut self, id: EventId, succeeded: bool) {
        let event = self.events.entry(id).or_default();
        event.outcome.get_or_insert(succeeded);
        for waiter in std::mem::take(&mut event.waiters) {
            let task = self.task(waiter);
            task.failed |= !succeeded;
            task.unmet_waits -= 1;
            if task.unmet_waits == 0 {
                self.ready.push_back(waiter);
            }
        }
        self.settle(id);
    }

    pub fn add_references(&mut self, id: EventId, change: i64) {
        self.events.entry(id).or_default().references += change;
        self.settle(id);
    }

    /// Has an event's durations stored at `address` when it has ended.
    pub fn capture(&mut self, id: EventId, address: Address) {
        self.events.entry(id).or_default().captures.push(address);
        self.settle(id);
    }

    /// If an event has ended, serves its captures, and forgets it once it is released.
    fn settle(&mut self, id: EventId) {
        let event = self.events.get_mut(&id);
        let Some(event) = event.filter(|event| event.outcome.is_some()) else {
            return;
        };
        let durations = self.timings.get(&id).copied().unwrap_or_default();
        let captures = event.captures.drain(..);
        self.captured
            .extend(captures.map(|address| (address, durations)));
        if event.references < 0 {
            self.events.remove(&id);
            self.timings.remove(&id);
        }
    }

    /// All times that kernels may ask for, if there are any new ones since the last call.
    pub fn new_timings(&mut self) -> Option<Vec<Timing>> {
        let all = self.timings.iter();
        let all = all.map(|(&event, &durations)| Timing { event, durations });
        std::mem::take(&mut self.has_new_timings).then(|| all.collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_ends_with_the_last_descendant_and_is_forgotten_when_released() {
        let mut graph = Graph::new("root");
        let (root, _) = graph.start().unwrap();
        graph.add(Some(root), Some("child"), &[], Some(1));
        graph.add(Some(root), Some("follower"), &[1], None);
        graph.capture(1, 0x1000);
        graph.add_references(1, -1);
        graph.finish(root, None);

        let (child, _) = graph.start().unwrap();
        graph.add(Some(child), Some("grandchild"), &[], None);
        graph.finish(child, Some([100, 110]));
        let (grandchild, name) = graph.start().unwrap();
        assert_eq!((name, graph.start()), ("grandchild", None));
        graph.finish(grandchild, Some([120, 150]));
        assert_eq!(graph.captured, [(0x1000, [10, 50])]);
        assert!(graph.events.is_empty() && graph.timings.is_empty());

        let (follower, name) = graph.start().unwrap();
        assert_eq!((name, graph.outcome), ("follower", None));
        graph.finish(follower, None);
        assert_eq!(graph.outcome, Some(true));
    }

    #[test]
    fn a_failed_event_skips_what_waits_for_it_and_fails_the_root() {
        let mut graph = Graph::new("root");
        let (root, _) = graph.start().unwrap();
        graph.add(Some(root), None, &[1], Some(2));
        graph.add(Some(root), Some("skipped"), &[2], None);
        graph.add(Some(root), Some("free"), &[], None);
        graph.end(1, false);
        graph.finish(root, None);
        let (free, name) = graph.start().unwrap();
        graph.finish(free, None);
        assert_eq!((name, graph.start()), ("free", None));
        assert_eq!(graph.outcome, Some(false));
    }
}
