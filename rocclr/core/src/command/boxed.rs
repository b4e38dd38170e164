//! Commands on the heap, in boxes that each thread uses again, so that enqueueing allocates nothing.

use super::Command;
use std::cell::RefCell;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::{Deref, DerefMut};

/// More than a queue retires at a time while it is being fed.
const MOST_SPARES: usize = 256;

type Room = Box<MaybeUninit<Command>>;

thread_local!(static SPARES: RefCell<Vec<Room>> = const { RefCell::new(Vec::new()) });

pub(crate) struct Boxed(ManuallyDrop<Room>);

impl Boxed {
    #[inline]
    pub fn new(command: Command) -> Self {
        let spare = SPARES.try_with(|spares| spares.borrow_mut().pop());
        let mut room = spare.ok().flatten().unwrap_or_else(Box::new_uninit);
        room.write(command);
        Self(ManuallyDrop::new(room))
    }
}

impl Deref for Boxed {
    type Target = Command;

    fn deref(&self) -> &Command {
        // SAFETY: it holds a command from `new` until `drop`.
        unsafe { self.0.assume_init_ref() }
    }
}

impl DerefMut for Boxed {
    fn deref_mut(&mut self) -> &mut Command {
        // SAFETY: as in `deref`.
        unsafe { self.0.assume_init_mut() }
    }
}

impl Drop for Boxed {
    fn drop(&mut self) {
        // SAFETY: this is the last use of the field.
        let mut room = unsafe { ManuallyDrop::take(&mut self.0) };
        // SAFETY: it holds a command, which is not used again.
        unsafe { room.assume_init_drop() };
        let _ = SPARES.try_with(|spares| {
            let mut spares = spares.borrow_mut();
            if spares.len() < MOST_SPARES {
                spares.push(room);
            }
        });
    }
}
