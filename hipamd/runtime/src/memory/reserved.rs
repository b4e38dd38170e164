//! Device memory with a fixed address, which takes up room only while it is needed.

use crate::boundary::Pointer;
use crate::context::Context;
use crate::error::{Code, Result};
use crate::memory::allocation::{obtain, with_room};
use crate::memory::peer;
use crate::memory::ranges::{self, Block, Owner};
use crate::process;
use parking_lot::Mutex;
use rocclr::backend::{Keeper, Physical, VirtualMemory};
use rocclr::{Allocation, MemoryKind, Protection};
use std::sync::Arc;

/// Less than this always takes up its room.
const SMALLEST_RELEASED: usize = 2 << 20;

/// It is in the map of ranges for as long as it lives.
pub struct Reserved {
    context: &'static Context,
    /// The mapping and its memory.
    backing: Mutex<Option<(Keeper, Box<dyn Physical>)>>,
    /// Without this, the allocation is an ordinary one.
    driver: Option<&'static dyn VirtualMemory>,
    allocation: Arc<Allocation>,
}

impl Reserved {
    pub fn new(context: &'static Context, size: usize) -> Result<Self> {
        let (device, kind) = (context.device, MemoryKind::Device);
        if size as u64 > device.info().max_allocation {
            return Err(Code::OutOfMemory);
        }
        // The host's pages take up no room until they are used.
        let worthwhile = size >= SMALLEST_RELEASED && !device.info().shares_host_memory;
        let driver = worthwhile.then(|| device.virtual_memory()).flatten();
        let allocation = match driver {
            Some(driver) => {
                let grain = driver.granularity()?;
                let whole = size.next_multiple_of(grain);
                let (address, keeper) = driver.reserve(whole, grain, 0)?;
                // SAFETY: the addresses are the device's, whose driver catches a use without backing.
                unsafe { Allocation::adopt(device, address, whole, kind, keeper) }
            }
            None => obtain(context, size, kind)?,
        };
        let (address, owner) = (allocation.address(), Owner::Lent(allocation.clone()));
        ranges::insert(Block {
            address,
            size,
            context,
            flags: 0,
            owner,
        });
        Ok(Self {
            context,
            backing: Mutex::new(None),
            driver,
            allocation,
        })
    }

    pub fn address(&self) -> Pointer {
        Pointer(self.allocation.address())
    }

    /// Makes it usable, by its device and by those that have access to that.
    pub fn commit(&self) -> Result<()> {
        let mut backing = self.backing.lock();
        let Some(driver) = self.driver.filter(|_| backing.is_none()) else {
            return Ok(());
        };
        let (address, size) = (self.allocation.address(), self.allocation.size());
        let memory = with_room(self.context, || driver.create(size, false))?;
        // SAFETY: the range is vacant, and the order of the fields ends the mapping first.
        let mapping = unsafe { memory.map(address, size, 0) }?;
        let users = process::contexts()?
            .iter()
            .filter(|user| peer::reaches(user, self.context));
        for user in users.filter_map(|user| user.device.virtual_memory()) {
            // SAFETY: this takes no access away.
            unsafe { user.protect(address, size, Protection::ReadWrite) }?;
        }
        *backing = Some((mapping, memory));
        Ok(())
    }

    /// Gives up its room and its contents. No work may be using it.
    pub fn release(&self) {
        *self.backing.lock() = None;
        if self.allocation.size() >= SMALLEST_RELEASED {
            // SAFETY: the memory holds only the application's bytes, which it has freed.
            unsafe { self.allocation.discard() };
        }
    }
}

impl Drop for Reserved {
    fn drop(&mut self) {
        ranges::remove(self.address());
    }
}
