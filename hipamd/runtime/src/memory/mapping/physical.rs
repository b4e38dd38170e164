//! Physical memory, which lives until it is both released and unmapped.

use super::driver;
use crate::boundary::{Handle, Object, Out};
use crate::context::Context;
use crate::error::{Code, Result};
use crate::memory::allocation::with_room;
use crate::memory::as_value;
use crate::memory::location::{Location, PINNED};
use crate::memory::untyped::{
    DESCRIPTOR, Untyped, check_descriptor_type, check_no_flags, duplicate,
};
use crate::{process, thread};
use parking_lot::Mutex;
use rocclr::backend::Physical;
use std::ops::Deref;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;

entry_points! {
    hipMemGetAllocationGranularity(size: Out<usize>, properties: Option<&Properties>, which: u32) =>
        size.set_with(|| granularity(properties.ok_or(Code::InvalidValue)?, which));
    hipMemCreate(memory: Out<MemoryId>, size: usize, properties: Option<&Properties>, flags: u64) =>
        memory.set_with(|| create(size, properties.ok_or(Code::InvalidValue)?, flags));
    hipMemRelease(memory: MemoryId) => Use::new(memory)?.release();
    hipMemGetAllocationPropertiesFromHandle(properties: Out<Properties>, memory: MemoryId) =>
        properties.set(as_value(memory.get())?.properties);
    hipMemExportToShareableHandle(descriptor: Untyped, memory: MemoryId, handle_type: u32, flags: u64) =>
        check_descriptor_type(handle_type, flags).and_then(|()| descriptor.set_descriptor(|| export(memory)));
    hipMemImportFromShareableHandle(memory: Out<MemoryId>, descriptor: Untyped, handle_type: u32) =>
        check_descriptor_type(handle_type, 0).and_then(|()| memory.set_with(|| import(descriptor)));
}

const RECOMMENDED_GRANULARITY: u32 = 1;

/// HIP 6 takes a pointer to a descriptor, and later versions the descriptor itself. No variable
/// lies below this.
const LOWEST_ADDRESS: u64 = 1 << 20;

/// `hipMemAllocationProp`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Properties {
    allocation_type: u32,
    handle_types: u32,
    location: Location,
    for_windows: usize,
    hints: [u16; 2],
}

pub type MemoryId = Handle<Memory>;

pub struct Memory {
    pub context: &'static Context,
    pub physical: Box<dyn Physical>,
    properties: Properties,
    holders: Mutex<Holders>,
}

object!(Memory, b'V', "physical allocation");

/// The handle is valid while there are any.
struct Holders {
    id: MemoryId,
    /// The application's.
    references: usize,
    uses: usize,
}

impl Memory {
    fn hand_out(
        context: &'static Context,
        physical: Box<dyn Physical>,
        properties: Properties,
    ) -> Result<MemoryId> {
        let holders = Mutex::new(Holders {
            id: MemoryId::default(),
            references: 1,
            uses: 0,
        });
        let memory = Arc::new(Self {
            context,
            physical,
            properties,
            holders,
        });
        let id = Handle::new(memory.clone())?;
        memory.holders.lock().id = id;
        Ok(id)
    }

    pub fn is_exportable(&self) -> bool {
        self.properties.handle_types == DESCRIPTOR
    }
}

/// Keeps memory and its handle alive, whatever the application releases.
pub struct Use(Arc<Memory>);

impl Use {
    pub fn new(id: MemoryId) -> Result<Self> {
        let memory = as_value(id.get())?;
        memory.holders.lock().uses += 1;
        Ok(Self(memory))
    }

    pub fn retain(&self) -> MemoryId {
        let mut holders = self.holders.lock();
        holders.references += 1;
        holders.id
    }

    fn release(&self) -> Result<()> {
        let mut holders = self.holders.lock();
        let fewer = holders.references.checked_sub(1);
        holders.references =
            fewer.ok_or_else(|| Code::InvalidValue.because("the memory is already released"))?;
        Ok(())
    }
}

impl Deref for Use {
    type Target = Memory;

    fn deref(&self) -> &Memory {
        &self.0
    }
}

impl Drop for Use {
    fn drop(&mut self) {
        let mut holders = self.holders.lock();
        holders.uses -= 1;
        if holders.uses + holders.references == 0 {
            // A reset may have ended the handle.
            let _ = holders.id.remove();
        }
    }
}

fn granularity(properties: &Properties, which: u32) -> Result<usize> {
    if which > RECOMMENDED_GRANULARITY {
        return Err(Code::InvalidValue.because(format_args!("{which} is no granularity")));
    }
    Ok(driver(properties.location.holder(properties.allocation_type)?)?.granularity()?)
}

fn create(size: usize, properties: &Properties, flags: u64) -> Result<MemoryId> {
    check_no_flags(flags)?;
    let context = properties.location.holder(properties.allocation_type)?;
    let driver = driver(context)?;
    let grain = driver.granularity()?;
    if size == 0 || !size.is_multiple_of(grain) {
        return Err(Code::InvalidValue.because(format_args!(
            "{size} is not a multiple of the granularity, {grain}"
        )));
    }
    // Programs often leave the handle types unset, and AMD's runtime lets them.
    let physical = with_room(context, || {
        driver.create(size, properties.handle_types == DESCRIPTOR)
    })?;
    Memory::hand_out(context, physical, *properties)
}

fn export(id: MemoryId) -> Result<OwnedFd> {
    let memory = as_value(id.get())?;
    match memory.is_exportable() {
        true => Ok(memory.physical.export()?),
        false => {
            Err(Code::InvalidValue.because("the memory was not created for that type of handle"))
        }
    }
}

fn import(descriptor: Untyped) -> Result<MemoryId> {
    let current = Context::current()?;
    let file = duplicate(match descriptor.number() {
        LOWEST_ADDRESS.. if thread::is_hip6() => descriptor.get()?,
        number => i32::try_from(number).unwrap_or(-1),
    })?;
    let others = process::contexts()?
        .iter()
        .filter(|&other| other != current);
    for context in [current].into_iter().chain(others) {
        let Some(driver) = context.device.virtual_memory() else {
            continue;
        };
        if let Some(physical) = driver.import(file.as_fd())? {
            let properties = Properties {
                allocation_type: PINNED,
                handle_types: DESCRIPTOR,
                location: Location::of_device(context.ordinal),
                for_windows: 0,
                hints: [0; 2],
            };
            return Memory::hand_out(context, physical, properties);
        }
    }
    Err(Code::InvalidValue.because("the descriptor is not the exported memory of any device"))
}

pub fn reset(context: &'static Context) {
    Memory::table().remove_where(|memory| memory.context == context);
}
