//! Shuttle's locks, in the form of parking_lot's.

use shuttle::sync;
use std::ops::{Deref, DerefMut};

#[derive(Default)]
pub struct Mutex<T>(sync::Mutex<T>);

/// It is empty only during a wait.
pub struct MutexGuard<'a, T>(Option<sync::MutexGuard<'a, T>>);

#[derive(Default)]
pub struct Condvar(sync::Condvar);

impl<T> Mutex<T> {
    pub fn new(value: T) -> Self {
        Self(sync::Mutex::new(value))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        MutexGuard(Some(self.0.lock().unwrap()))
    }
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().unwrap()
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().unwrap()
    }
}

impl Condvar {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn wait_while<T>(&self, guard: &mut MutexGuard<T>, condition: impl FnMut(&mut T) -> bool) {
        let held = guard.0.take().unwrap();
        guard.0 = Some(self.0.wait_while(held, condition).unwrap());
    }

    pub fn notify_all(&self) {
        self.0.notify_all();
    }
}
