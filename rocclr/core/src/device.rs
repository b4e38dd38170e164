//! Devices and their capabilities.

mod heap;

use crate::backend::{Backend, Keeper, Plane, Target};
use crate::memory::spares::Spares;
use crate::{Error, Result, Transfer, trace};
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

/// What a GPU's driver starts with.
pub const DEFAULT_STACK_SIZE: usize = 1024;

/// The driver behind a device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeviceKind {
    Hsa,
    Cuda,
    #[default]
    Cpu,
}

impl DeviceKind {
    /// The word for it in `CLR_DEVICES`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hsa => "hsa",
            Self::Cuda => "cuda",
            Self::Cpu => "cpu",
        }
    }
}

/// Why a kind of device is not offered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unavailable {
    pub reason: String,
    pub remedy: String,
}

/// What a device is and can do. Sizes are in bytes; zero means unknown or not applicable.
#[derive(Clone, Debug, Default)]
pub struct DeviceInfo {
    pub kind: DeviceKind,
    pub name: String,
    pub vendor: String,
    /// The vendor's PCI id.
    pub vendor_id: u32,
    /// The instruction set, such as `sm_90` or `x86-64-v3`.
    pub architecture: String,
    pub driver_version: String,
    pub compute_capability: [u32; 2],
    pub uuid: [u8; 16],
    /// Domain, bus and device.
    pub pci: Option<[u32; 3]>,
    pub compute_units: u32,
    pub clock_khz: u32,
    /// The rate of the clock that kernels measure real time with.
    pub wall_clock_khz: u32,
    pub memory_size: u64,
    pub memory_clock_khz: u32,
    pub memory_bus_bits: u32,
    pub error_correction: bool,
    pub max_allocation: u64,
    pub cache_size: u64,
    pub cache_line: u32,
    /// Device memory is ordinary host memory, and kernels can reach all of it.
    pub shares_host_memory: bool,
    /// The host may use managed memory while kernels run, and atomics on it hold between both.
    pub coherent_managed_memory: bool,
    /// Kernels can reach all memory of the process, with atomics.
    pub reaches_pageable_memory: bool,
    /// The most that one work-group can use.
    pub local_memory_size: u32,
    pub constant_memory_size: u64,
    pub max_args_size: u32,
    pub max_group_size: u32,
    pub max_group_dims: [u32; 3],
    pub max_group_counts: [u32; 3],
    /// The work-items and the groups that one compute unit holds at a time.
    pub max_resident_items: u32,
    pub max_resident_groups: u32,
    /// It can run a launch whose groups all wait for each other.
    pub cooperative_launch: bool,
    pub registers_per_group: u32,
    pub wave_size: u32,
    /// The width of the registers that one work-item's vector types map to.
    pub vector_bytes: u32,
}

/// A device. It lives as long as the process.
pub struct Device {
    id: usize,
    target: Target,
    pub(crate) backend: Box<dyn Backend>,
    pub(crate) spares: Spares,
    heap: heap::Heap,
    stack_size: AtomicUsize,
    /// Each launch that may poll holds a reference.
    polling: Mutex<Arc<()>>,
}

impl Device {
    pub fn new(backend: Box<dyn Backend>) -> &'static Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let id = COUNT.fetch_add(1, Ordering::Relaxed);
        Box::leak(Box::new(Self {
            id,
            target: backend.target(),
            backend,
            spares: Spares::default(),
            heap: heap::Heap::default(),
            stack_size: AtomicUsize::new(DEFAULT_STACK_SIZE),
            polling: Mutex::default(),
        }))
    }

    /// Unique in the process.
    pub fn id(&self) -> usize {
        self.id
    }

    pub fn info(&self) -> &DeviceInfo {
        self.backend.info()
    }

    pub(crate) fn target(&self) -> &Target {
        &self.target
    }

    /// What a launch that may poll holds, to keep [`Self::without_polling`] waiting.
    pub(crate) fn admit_polling(&self) -> Option<Arc<()>> {
        (self.info().kind == DeviceKind::Cuda).then(|| self.polling.lock().clone())
    }

    /// Runs what the application has not asked for, unless launches that may poll are always about.
    /// A driver may wait for the device and hold up other calls, for which such a kernel may wait.
    pub(crate) fn without_polling<T>(&self, step: impl FnOnce() -> Result<T>) -> Result<T> {
        for _ in 0..1000 {
            let polling = self.polling.lock();
            if Arc::strong_count(&polling) == 1 {
                return step();
            }
            drop(polling);
            std::thread::sleep(Duration::from_millis(1));
        }
        Err(Error::System("the device is never free".into()))
    }

    /// The bytes of device memory that are not in use.
    pub fn available_memory(&self) -> Result<u64> {
        Ok(self.backend.available_memory()? + self.spares.on_device())
    }

    /// Takes a step that needs memory, and again without the spare blocks if there is too little.
    pub(crate) fn with_room<T>(&self, step: impl Fn() -> Result<T>) -> Result<T> {
        match step() {
            Err(Error::OutOfMemory) if self.spares.release(&*self.backend) => step(),
            outcome => outcome,
        }
    }

    /// See [`Backend::bind_texture`].
    pub fn bind_texture(&self, plane: &Plane) -> Option<(u64, Keeper)> {
        self.backend.bind_texture(plane)
    }

    /// The bytes of stack that each work-item is sure to have for recursion.
    pub fn stack_size(&self) -> usize {
        self.stack_size.load(Ordering::Relaxed)
    }

    /// May wait for the device's work.
    pub fn set_stack_size(&self, size: usize) -> Result<()> {
        self.with_room(|| self.backend.set_stack_size(size))?;
        self.stack_size.store(size, Ordering::Relaxed);
        Ok(())
    }

    /// Gives up the heap, and restores its size and that of the stack.
    pub fn reset(&self) -> Result<()> {
        self.heap.reset();
        match self.stack_size() {
            DEFAULT_STACK_SIZE => Ok(()),
            _ => self.set_stack_size(DEFAULT_STACK_SIZE),
        }
    }

    /// Copies at once, in no order with any queue.
    ///
    /// # Safety
    /// Both regions are valid memory of this device or of the host.
    pub unsafe fn copy(&self, transfer: &Transfer) -> Result<()> {
        // SAFETY: passed on from the caller.
        trace::time(trace::copy(transfer), || unsafe {
            self.backend.copy(transfer)
        })
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Device {}

impl std::fmt::Debug for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.info().name)
    }
}
