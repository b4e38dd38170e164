//! Events, on which threads sleep until a GPU or another thread sets them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use libc::EINVAL;
use parking_lot::{Condvar, Mutex};

use crate::Result;
use crate::abi::{CreateEvent, EventData, MemoryException};

const SIGNAL: u32 = 0;
const DEBUG: u32 = 5;
const MEMORY: u32 = 8;

/// The id of a signal's event is also its slot in the page of mailboxes.
const SLOTS: u32 = 4096;
const FIRST_OTHER_ID: u32 = 1 << 31;

#[derive(Default)]
struct Event {
    kind: u32,
    auto_reset: bool,
    is_set: bool,
    /// One more than the number of times that it has been set.
    age: u64,
    exception: Option<MemoryException>,
    sleepers: Vec<Arc<Condvar>>,
}

impl Event {
    fn set(&mut self) {
        self.is_set = !self.auto_reset || self.sleepers.is_empty();
        self.age += 1;
        self.wake();
    }

    fn wake(&self) {
        for sleeper in &self.sleepers {
            sleeper.notify_one();
        }
    }
}

#[derive(Default)]
struct Table {
    events: HashMap<u32, Event>,
    /// No slot up to this one is free.
    taken: u32,
}

#[derive(Default)]
pub struct Events(Mutex<Table>);

impl Events {
    pub fn create(&self, request: &mut CreateEvent) -> Result<()> {
        let table = &mut *self.0.lock();
        let is_free = |id: &u32| !table.events.contains_key(id);
        if matches!(request.kind, SIGNAL | DEBUG) {
            let id = (table.taken + 1..SLOTS).find(is_free).ok_or(libc::ENOSPC)?;
            (table.taken, request.id, request.slot, request.trigger_data) = (id, id, id, id);
            // The runtime has allocated the page itself, and only tests this for 0.
            request.page_offset = 1 << 63;
        } else {
            request.id = (FIRST_OTHER_ID..).find(is_free).ok_or(libc::ENOSPC)?;
            request.page_offset = 0;
        }
        let event = Event {
            kind: request.kind,
            auto_reset: request.auto_reset != 0,
            age: 1,
            ..Default::default()
        };
        table.events.insert(request.id, event);
        Ok(())
    }

    pub fn destroy(&self, id: u32) -> Result<()> {
        let mut table = self.0.lock();
        table.events.remove(&id).ok_or(EINVAL)?.wake();
        table.taken = table.taken.min(id - 1);
        Ok(())
    }

    pub fn set(&self, id: u32) -> Result<()> {
        self.0.lock().events.get_mut(&id).ok_or(EINVAL)?.set();
        Ok(())
    }

    pub fn reset(&self, id: u32) -> Result<()> {
        self.0.lock().events.get_mut(&id).ok_or(EINVAL)?.is_set = false;
        Ok(())
    }

    /// Sets the events that stand for memory faults, and returns whether there are any.
    pub fn raise(&self, exception: MemoryException) -> bool {
        let (mut table, mut heard) = (self.0.lock(), false);
        for event in table.events.values_mut() {
            if event.kind == MEMORY {
                event.exception = Some(exception);
                event.set();
                heard = true;
            }
        }
        heard
    }

    /// Returns whether one or `all` of the events were set in time.
    pub fn wait(&self, list: &mut [EventData], all: bool, milliseconds: u32) -> Result<bool> {
        let deadline = Instant::now() + Duration::from_millis(milliseconds.into());
        let sleeper = Arc::new(Condvar::new());
        let mut table = self.0.lock();
        if list.iter().any(|data| !table.events.contains_key(&data.id)) {
            return Err(EINVAL);
        }
        // An event counts once its age differs from the one noted here.
        let note = |data: &EventData| {
            let event = table.events.get_mut(&data.id).expect("checked above");
            let was_set = event.is_set;
            event.is_set &= !event.auto_reset;
            event.sleepers.push(sleeper.clone());
            match given_age(data, event) {
                _ if was_set => 0,
                Some(age) => age,
                None => event.age,
            }
        };
        let ages: Vec<_> = list.iter().map(note).collect();
        let needed = if all { list.len() } else { 1 };
        let result = loop {
            let count = list.iter().zip(&ages).try_fold(0, |count, (data, &age)| {
                Some(count + usize::from(table.events.get(&data.id)?.age != age))
            });
            match count {
                None => break Err(libc::EIO),
                Some(count) if count >= needed => break Ok(true),
                Some(_) if Instant::now() >= deadline => break Ok(false),
                Some(_) => sleeper.wait_until(&mut table, deadline),
            };
        };
        for (data, age) in list.iter_mut().zip(ages) {
            let Some(event) = table.events.get_mut(&data.id) else {
                continue;
            };
            event.sleepers.retain(|other| !Arc::ptr_eq(other, &sleeper));
            if result == Ok(true) && event.age != age {
                if let Some(exception) = event.exception {
                    data.detail.exception = exception;
                } else if given_age(data, event).is_some() {
                    data.detail.age = event.age;
                }
            }
        }
        result
    }
}

fn given_age(data: &EventData, event: &Event) -> Option<u64> {
    // SAFETY: every bit pattern is an age.
    let age = unsafe { data.detail.age };
    (event.kind == SIGNAL && age != 0).then_some(age)
}
