//! Typed memory on a device.

use bytemuck::Pod;
use rocclr::{Address, Allocation, Device, MemoryKind, Transfer};
use std::marker::PhantomData;
use std::sync::Arc;

pub struct Array<T> {
    pub memory: Arc<Allocation>,
    element: PhantomData<T>,
}

impl<T: Pod> Array<T> {
    pub fn new(device: &'static Device, kind: MemoryKind, contents: &[T]) -> Self {
        let memory = Allocation::new(device, size_of_val(contents), kind).unwrap();
        let source = contents.as_ptr() as Address;
        let upload = Transfer::linear(source, memory.address(), memory.size(), true);
        // SAFETY: both sides have this size.
        unsafe { device.copy(&upload) }.unwrap();
        Self {
            memory,
            element: PhantomData,
        }
    }

    pub fn address(&self) -> Address {
        self.memory.address()
    }

    /// The contents now, whatever the queues still have to do.
    pub fn read(&self) -> Vec<T> {
        let size = self.memory.size();
        let mut contents = vec![T::zeroed(); size / size_of::<T>()];
        let target = contents.as_mut_ptr() as Address;
        let download = Transfer::linear(self.address(), target, size, true);
        // SAFETY: both sides have this size.
        unsafe { self.memory.device().copy(&download) }.unwrap();
        contents
    }
}
