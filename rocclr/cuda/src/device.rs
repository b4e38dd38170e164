//! One GPU, as the core sees it.

use crate::context::{Context, Current};
use crate::driver::{ATTACH_GLOBAL, DeviceAttribute, Driver, HOST_PORTABLE_AND_MAPPED};
use crate::module::Module;
use crate::queue::Queue;
use crate::receipts::Receipts;
use crate::staging::{self, Stage};
use parking_lot::Mutex;
use rocclr_core::backend::{self, Backend, DeviceQueue, Role, Target, Variant, Work};
use rocclr_core::backend::{Keeper, Migration, Peers, Plane, Sharing, VirtualMemory};
use rocclr_core::cache::Code;
use rocclr_core::{
    Address, DeviceInfo, Error, Grid, MemoryKind, Priority, Result, Tracking, Transfer,
};
use std::ffi::c_int;
use std::sync::Arc;

/// A thread has at most 255 registers and a block 65,536, so a block of this size always fits.
const ALWAYS_FITS: u32 = 256;

pub struct Gpu {
    pub driver: &'static Driver,
    pub handle: c_int,
    info: DeviceInfo,
    target: Target,
    /// Opened at first use, since it takes time and hundreds of megabytes.
    context: Mutex<Option<&'static Context>>,
    /// Idle queues for copies that belong to none.
    copiers: Mutex<Vec<Arc<Queue>>>,
    /// Those that no copy is using.
    pub stages: Mutex<Vec<Stage>>,
}

impl Gpu {
    pub fn new(driver: &'static Driver, handle: c_int, info: DeviceInfo, target: Target) -> Self {
        Self {
            driver,
            handle,
            info,
            target,
            context: Mutex::default(),
            copiers: Mutex::default(),
            stages: Mutex::default(),
        }
    }

    /// Whether an attribute that older drivers do not know is set.
    pub fn has(&self, attribute: DeviceAttribute) -> bool {
        let driver = self.driver;
        // SAFETY: the pointer is to a live value.
        let value =
            driver.get(|out| unsafe { (driver.device_attribute)(out, attribute, self.handle) });
        value.is_ok_and(|value| value != 0)
    }

    pub fn enter(&self) -> Result<Current> {
        self.context()?.enter()
    }

    pub fn context(&self) -> Result<&'static Context> {
        let mut context = self.context.lock();
        if let Some(context) = *context {
            return Ok(context);
        }
        let opened = Context::open(self.driver, self.handle, self.info.local_memory_size)?;
        // Otherwise the host may touch managed memory only once the driver has seen a stream idle.
        if self.info.coherent_managed_memory
            && let Ok(receipts) = opened.enter().and_then(|gpu| Receipts::new(&gpu))
        {
            opened.receipts.get_or_init(|| receipts);
        }
        Ok(context.insert(opened))
    }
}

impl Backend for Gpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn target(&self) -> Target {
        self.target.clone()
    }

    fn allocate(&self, size: usize, kind: MemoryKind) -> Result<Address> {
        // The driver promises any amount of managed memory, and fails only when it is touched.
        if kind != MemoryKind::Device && size as u64 > host_memory_size() + self.info.memory_size {
            return Err(Error::OutOfMemory);
        }
        let gpu = self.enter()?;
        // SAFETY: the pointer is to a live address.
        gpu.get(|out| unsafe {
            match kind {
                MemoryKind::Device => (gpu.allocate)(out, size),
                MemoryKind::Host => (gpu.allocate_host)(out, size, HOST_PORTABLE_AND_MAPPED),
                MemoryKind::Managed => (gpu.allocate_managed)(out, size, ATTACH_GLOBAL),
            }
        })
    }

    unsafe fn free(&self, address: Address, _size: usize, kind: MemoryKind) {
        if let Ok(gpu) = self.enter() {
            // SAFETY: passed on from the caller.
            unsafe {
                match kind {
                    MemoryKind::Host => (gpu.free_host)(address),
                    MemoryKind::Device | MemoryKind::Managed => (gpu.free)(address),
                }
            };
        }
    }

    fn available_memory(&self) -> Result<u64> {
        let gpu = self.enter()?;
        // SAFETY: the pointers are to live values.
        let free = gpu.get(|out| unsafe { (gpu.memory_info)(out, &mut 0) })?;
        Ok(free as u64)
    }

    fn sharing(&self) -> Option<&dyn Sharing> {
        Some(self)
    }

    fn virtual_memory(&self) -> Option<&dyn VirtualMemory> {
        self.has(DeviceAttribute::VirtualMemory).then_some(self)
    }

    fn migration(&self) -> Option<&dyn Migration> {
        self.info.coherent_managed_memory.then_some(self)
    }

    fn bind_texture(&self, plane: &Plane) -> Option<(u64, Keeper)> {
        crate::textures::bind(self, plane).ok()
    }

    fn peers(&self) -> Option<&dyn Peers> {
        Some(self)
    }

    unsafe fn copy(&self, transfer: &Transfer) -> Result<()> {
        if transfer.extent.contains(&0) {
            return Ok(());
        }
        // SAFETY: passed on from the caller.
        if let Some(outcome) = unsafe { staging::copy(self, transfer) } {
            return outcome;
        }
        let idle = self.copiers.lock().pop();
        let queue = match idle {
            Some(queue) => queue,
            None => Queue::new(self.context()?, Priority::Normal)?,
        };
        // SAFETY: the caller's memory is valid until we return, by when the copy is complete.
        unsafe { queue.submit(Work::Copy(transfer), Tracking::None) }?;
        let outcome = queue.finish();
        self.copiers.lock().push(queue);
        outcome
    }

    fn load(&self, code: &Code, _role: Role<'_>) -> Result<Arc<dyn backend::Module>> {
        Ok(Arc::new(Module::load(self.context()?, &code.bytes)?))
    }

    fn create_queue(&self, priority: Priority) -> Result<Arc<dyn DeviceQueue>> {
        Ok(Queue::new(self.context()?, priority)?)
    }

    fn set_stack_size(&self, size: usize) -> Result<()> {
        crate::module::set_stack_size(&self.context()?.enter()?, size)
    }

    /// Told the size of a large group, the driver keeps the kernel within its share of registers.
    fn variant(&self, grid: &Grid) -> Variant {
        let large = grid.group_size.iter().product::<u32>() > ALWAYS_FITS;
        Variant {
            group: (large && grid.offset == [0; 3]).then_some(grid.group_size),
            ..Variant::default()
        }
    }
}

fn host_memory_size() -> u64 {
    // SAFETY: `sysconf` has no preconditions.
    let [pages, size] =
        [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
    (pages as u64).saturating_mul(size as u64)
}
