//! Objects that the application knows by address.
//!
//! The loader reads a dispatch table through every handle, stale ones too, so objects live in slots
//! that are never freed. A handle is checked by its address alone, before anything is read from it.

use crate::dispatch;
use crate::error::{Error, Result};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::cl_int;
use parking_lot::Mutex;
use std::cell::UnsafeCell;
use std::collections::VecDeque;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ops::Deref;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

/// How many other objects of its kind are created before a slot is used again. Until then a stale
/// handle is recognised.
const REUSE_DELAY: usize = 128;

/// Chunk `n` of a slab has `FIRST_CHUNK << n` slots.
const FIRST_CHUNK: usize = 2 * REUSE_DELAY;
const CHUNKS: usize = 32;

/// A kind of object that has handles. Implemented by [`object!`].
pub trait Object: Send + Sync + Sized + 'static {
    /// The error for a handle that names no live object of this kind.
    const INVALID: cl_int;

    fn slab() -> &'static Slab<Self>;
}

/// Gives a type its slab and its invalid-handle error.
macro_rules! object {
    ($type:ty, $invalid:expr) => {
        impl $crate::boundary::Object for $type {
            const INVALID: opencl_sys::cl_int = $invalid;

            fn slab() -> &'static $crate::boundary::Slab<Self> {
                static SLAB: $crate::boundary::Slab<$type> = $crate::boundary::Slab::new();
                &SLAB
            }
        }
    };
}
pub(crate) use object;

#[repr(C)]
struct Slot<T> {
    dispatch: &'static cl_icd_dispatch,
    /// Every [`Ref`], and one for each of `retained`. `value` is live while this is not zero.
    owners: AtomicUsize,
    /// The application's reference count.
    retained: AtomicU32,
    /// How many objects the slot has held before.
    generation: AtomicU64,
    value: UnsafeCell<MaybeUninit<T>>,
}

// SAFETY: `value` is written only while the slot has no owner, and is otherwise shared as `&T`.
unsafe impl<T: Send + Sync> Sync for Slot<T> {}

impl<T: Object> Slot<T> {
    fn vacant() -> Self {
        Self {
            dispatch: &dispatch::TABLE,
            owners: AtomicUsize::new(0),
            retained: AtomicU32::new(0),
            generation: AtomicU64::new(0),
            value: UnsafeCell::new(MaybeUninit::uninit()),
        }
    }

    fn acquire(&'static self) -> Option<Ref<T>> {
        let one_more = |owners| (owners != 0).then_some(owners + 1);
        self.owners.fetch_update(Acquire, Relaxed, one_more).ok()?;
        Some(Ref(self))
    }
}

/// The slots of one kind of object. Only creation and destruction take its lock.
pub struct Slab<T: 'static> {
    chunks: [OnceLock<Box<[Slot<T>]>>; CHUNKS],
    vacant: Mutex<VecDeque<&'static Slot<T>>>,
}

impl<T: Object> Slab<T> {
    pub const fn new() -> Self {
        Self {
            chunks: [const { OnceLock::new() }; CHUNKS],
            vacant: Mutex::new(VecDeque::new()),
        }
    }

    fn take_vacant(&'static self) -> &'static Slot<T> {
        let mut vacant = self.vacant.lock();
        if vacant.len() <= REUSE_DELAY {
            let next = self.chunks.iter().map_while(OnceLock::get).count();
            let slots = (0..FIRST_CHUNK << next).map(|_| Slot::vacant());
            for slot in self.chunks[next].get_or_init(|| slots.collect()) {
                vacant.push_front(slot);
            }
        }
        vacant.pop_front().expect("the slab was just refilled")
    }

    fn find(&'static self, handle: *mut c_void) -> Option<&'static Slot<T>> {
        let mut chunks = self.chunks.iter().map_while(OnceLock::get);
        chunks.find_map(|chunk| {
            let offset = handle.addr().wrapping_sub(chunk.as_ptr().addr());
            let slot = chunk.get(offset / size_of::<Slot<T>>());
            slot.filter(|_| offset.is_multiple_of(size_of::<Slot<T>>()))
        })
    }
}

/// Shared ownership of an object, like an `Arc`. Its handle is valid for as long as it has an owner.
pub struct Ref<T: Object>(&'static Slot<T>);

impl<T: Object> Ref<T> {
    pub fn new(value: T) -> Self {
        let slot = T::slab().take_vacant();
        // SAFETY: a vacant slot has no owner, and was handed to this thread alone.
        unsafe { (*slot.value.get()).write(value) };
        slot.owners.store(1, Release);
        Self(slot)
    }

    /// The object behind any bits that the application passes as a handle.
    pub fn from_handle(handle: *mut c_void) -> Result<Self> {
        let object = T::slab().find(handle).and_then(Slot::acquire);
        object.ok_or(Error(T::INVALID))
    }

    pub fn handle(&self) -> *mut c_void {
        std::ptr::from_ref(self.0).cast_mut().cast()
    }

    /// Turns this reference into one that the application holds.
    pub fn into_handle(self) -> *mut c_void {
        let handle = self.handle();
        self.0.retained.fetch_add(1, Release);
        std::mem::forget(self);
        handle
    }

    /// `clRetain*`.
    pub fn retain(self) -> Result<()> {
        self.into_handle();
        Ok(())
    }

    /// `clRelease*`.
    pub fn release(self) -> Result<()> {
        let retained = &self.0.retained;
        let held = retained.fetch_update(Acquire, Relaxed, |count| count.checked_sub(1));
        held.map_err(|_| Error(T::INVALID))?;
        drop(Self(self.0));
        Ok(())
    }

    /// The application's reference count.
    pub fn retain_count(&self) -> u32 {
        self.0.retained.load(Relaxed)
    }

    pub fn downgrade(&self) -> Weak<T> {
        Weak {
            slot: self.0,
            generation: self.0.generation.load(Relaxed),
        }
    }
}

impl<T: Object> Deref for Ref<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the value is live and not written while the slot has an owner.
        unsafe { (*self.0.value.get()).assume_init_ref() }
    }
}

impl<T: Object> Clone for Ref<T> {
    fn clone(&self) -> Self {
        self.0.owners.fetch_add(1, Relaxed);
        Self(self.0)
    }
}

impl<T: Object> PartialEq for Ref<T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T: Object> Drop for Ref<T> {
    fn drop(&mut self) {
        if self.0.owners.fetch_sub(1, AcqRel) == 1 {
            self.0.generation.fetch_add(1, Relaxed);
            // SAFETY: this was the last owner, and a slot without owners gains none until it is
            // reused, which needs the push below.
            unsafe { (*self.0.value.get()).assume_init_drop() };
            T::slab().vacant.lock().push_back(self.0);
        }
    }
}

/// Remembers an object without keeping it alive.
pub struct Weak<T: Object> {
    slot: &'static Slot<T>,
    generation: u64,
}

impl<T: Object> Weak<T> {
    pub fn upgrade(&self) -> Option<Ref<T>> {
        let object = self.slot.acquire()?;
        (self.slot.generation.load(Relaxed) == self.generation).then_some(object)
    }
}

impl<T: Object> Clone for Weak<T> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Arc;

    #[test]
    fn an_object_lives_until_its_last_owner_lets_go() {
        struct Thing(#[expect(dead_code)] Arc<()>);
        object!(Thing, -1);
        let witness = Arc::new(());
        let child = Ref::new(Thing(witness.clone()));
        let handle = child.clone().into_handle();
        let release = || Ref::<Thing>::from_handle(handle)?.release();
        assert_eq!(release(), Ok(()));
        assert_eq!(release(), Err(Error(-1)));
        assert_eq!(Arc::strong_count(&witness), 2);
        drop(child);
        assert_eq!(Arc::strong_count(&witness), 1);
        assert!(Ref::<Thing>::from_handle(handle).is_err());
    }

    #[test]
    fn only_the_exact_address_is_a_handle() {
        struct Thing(usize);
        object!(Thing, -1);
        let things: Vec<_> = (0..5000).map(|n| Ref::new(Thing(n))).collect();
        for (n, thing) in things.iter().enumerate() {
            let found = Ref::<Thing>::from_handle(thing.handle());
            assert_eq!(found.map(|thing| (*thing).0), Ok(n));
            assert!(Ref::<Thing>::from_handle(thing.handle().wrapping_byte_add(8)).is_err());
        }
        assert!(Ref::<Thing>::from_handle(std::ptr::null_mut()).is_err());
    }

    #[test]
    fn a_slot_is_reused_late_and_not_mistaken_for_its_former_object() {
        struct Thing;
        object!(Thing, -1);
        let first = Ref::new(Thing);
        let (handle, weak) = (first.handle(), first.downgrade());
        drop(first);
        let mut later = (0..10 * FIRST_CHUNK).map(|n| (n, Ref::new(Thing)));
        let (delay, _heir) = later.find(|(_, thing)| thing.handle() == handle).unwrap();
        assert!(delay >= REUSE_DELAY);
        assert!(weak.upgrade().is_none());
    }
}
