//! Handles that can be checked: a slot's index, its generation and the kind of object.

use crate::error::{Code, Result};
use parking_lot::RwLock;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

const INDEX_BITS: u32 = 24;
const GENERATION_SHIFT: u32 = 32;

/// Something that the application holds by a handle.
pub trait Object: Sized + 'static {
    /// Tells its handles from those of other objects. It is not zero, so that no handle is null or
    /// one of the reserved stream values.
    const TAG: u8;
    const NAME: &str;

    fn table() -> &'static Table<Self>;
}

/// What the application holds for a `T`.
#[repr(transparent)]
pub struct Handle<T>(u64, PhantomData<fn() -> T>);

struct Slot<T> {
    /// The one handle that is valid for this slot, if it is in use.
    handle: u64,
    object: Option<Arc<T>>,
}

/// The live objects of one kind.
pub struct Table<T>(RwLock<Slots<T>>);

struct Slots<T> {
    slots: Vec<Slot<T>>,
    vacant: Vec<usize>,
}

impl<T> Slots<T> {
    fn find(&self, handle: u64) -> Option<(usize, &Arc<T>)> {
        let index = handle as usize & ((1 << INDEX_BITS) - 1);
        let slot = self.slots.get(index).filter(|slot| slot.handle == handle)?;
        Some((index, slot.object.as_ref()?))
    }

    fn vacate(&mut self, index: usize) -> Option<Arc<T>> {
        let slot = &mut self.slots[index];
        // A slot whose generations are used up is never reused.
        if let Some(next) = slot.handle.checked_add(1 << GENERATION_SHIFT) {
            slot.handle = next;
            self.vacant.push(index);
        }
        slot.object.take()
    }
}

impl<T> Table<T> {
    pub const fn new() -> Self {
        Self(RwLock::new(Slots {
            slots: Vec::new(),
            vacant: Vec::new(),
        }))
    }

    /// Ends the handles of the objects that match, and returns the objects.
    pub fn remove_where(&self, matches: impl Fn(&T) -> bool) -> Vec<Arc<T>> {
        let mut table = self.0.write();
        let mut removed = Vec::new();
        for index in 0..table.slots.len() {
            if table.slots[index].object.as_deref().is_some_and(&matches) {
                removed.extend(table.vacate(index));
            }
        }
        removed
    }
}

impl<T: Object> Handle<T> {
    pub fn new(object: Arc<T>) -> Result<Self> {
        let mut table = T::table().0.write();
        let index = table.vacant.pop().unwrap_or(table.slots.len());
        if index >> INDEX_BITS != 0 {
            return Err(
                Code::OutOfMemory.because(format_args!("every {} handle is in use", T::NAME))
            );
        }
        if index == table.slots.len() {
            let handle = u64::from(T::TAG) << INDEX_BITS | index as u64;
            table.slots.push(Slot {
                handle,
                object: None,
            });
        }
        table.slots[index].object = Some(object);
        Ok(Self(table.slots[index].handle, PhantomData))
    }

    pub fn get(self) -> Result<Arc<T>> {
        crate::process::check_fork()?;
        let object = T::table()
            .0
            .read()
            .find(self.0)
            .map(|(_, object)| object.clone());
        object.ok_or_else(|| self.invalid())
    }

    /// Ends the handle, and returns its object.
    pub fn remove(self) -> Result<Arc<T>> {
        crate::process::check_fork()?;
        let mut table = T::table().0.write();
        let index = table.find(self.0).map(|(index, _)| index);
        index
            .and_then(|index| table.vacate(index))
            .ok_or_else(|| self.invalid())
    }

    /// The handle with this value, if it is live. No address in a program's code is.
    pub fn of_value(value: u64) -> Option<Self> {
        let live = T::table().0.read().find(value).is_some();
        live.then_some(Self(value, PhantomData))
    }

    pub fn value(self) -> u64 {
        self.0
    }

    fn invalid(self) -> Code {
        Code::InvalidHandle.because(format_args!("{self:?} is not a live {}", T::NAME))
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> Default for Handle<T> {
    fn default() -> Self {
        Self(0, PhantomData)
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

/// Makes a type an [`Object`] with a table of its own.
macro_rules! object {
    ($type:ty, $tag:literal, $name:literal) => {
        impl $crate::boundary::Object for $type {
            const TAG: u8 = $tag;
            const NAME: &str = $name;

            fn table() -> &'static $crate::boundary::Table<Self> {
                static TABLE: $crate::boundary::Table<$type> = $crate::boundary::Table::new();
                &TABLE
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    object!(u8, b'8', "byte");

    #[test]
    fn a_reused_slot_rejects_its_old_handle() {
        let old = Handle::new(Arc::new(1u8)).unwrap();
        assert_eq!(*old.remove().unwrap(), 1);
        let new = Handle::new(Arc::new(2u8)).unwrap();
        assert_eq!(new.0 as u32, old.0 as u32);
        assert_eq!(old.get(), Err(Code::InvalidHandle));
        assert_eq!(old.remove(), Err(Code::InvalidHandle));
        assert_eq!(*new.get().unwrap(), 2);
        assert_eq!(Handle::<u8>::default().get(), Err(Code::InvalidHandle));
    }
}
