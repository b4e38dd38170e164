//! Buffers and sub-buffers.

mod flags;
mod layout;
pub mod placement;
pub mod transfer;

pub use flags::Flags;

use crate::boundary::{Callback, FromC, HostPointer, Notify, Properties, Query, Ref, object};
use crate::context::Context;
use crate::device::BASE_ALIGNMENT;
use crate::error::{INVALID_VALUE, Result, ensure};
use opencl_sys::*;
use parking_lot::Mutex;
use placement::Mapping;
use rocclr::{Access, Address, Buffer, BufferUse, Place};
use smallvec::SmallVec;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::Arc;

/// The buffers of a command.
pub type Uses = SmallVec<[BufferUse; 4]>;

pub struct Memory {
    /// The contents, which a sub-buffer shares with its parent.
    storage: Arc<Buffer>,
    /// Where this object lies in `storage`.
    window: Range<usize>,
    /// Is dropped when this object and the commands that use it are gone. It is `storage` itself,
    /// or for a sub-buffer an empty buffer of its own.
    lifetime: Arc<Buffer>,
    parent: Option<Ref<Memory>>,
    pub context: Ref<Context>,
    pub flags: Flags,
    properties: Properties,
    mappings: Mutex<Vec<Mapping>>,
}
object!(Memory, CL_INVALID_MEM_OBJECT);

impl Memory {
    pub fn whole(&self) -> Range<usize> {
        0..self.window.len()
    }

    /// Adds the use of `range` to a command's, and returns where the object starts at `place`.
    pub fn bind(
        &self,
        uses: &mut Uses,
        range: Range<usize>,
        place: Place,
        access: Access,
    ) -> Result<Address> {
        ensure(range.end <= self.window.len(), CL_INVALID_VALUE)?;
        let address = self.storage.address(place);
        let address = address.map_err(|error| self.context.report(error))?;
        let mut add = |buffer: &Arc<Buffer>, range| {
            uses.push(BufferUse {
                buffer: buffer.clone(),
                range,
                place,
                access,
            });
        };
        if self.parent.is_some() {
            add(&self.lifetime, 0..0);
        }
        add(&self.storage, self.in_storage(range));
        Ok(address + self.window.start as Address)
    }

    fn in_storage(&self, range: Range<usize>) -> Range<usize> {
        self.window.start + range.start..self.window.start + range.end
    }

    fn publish(self) -> Ref<Self> {
        // The destructor callbacks of these come after this object's, which run at that time.
        let owners = (self.parent.clone(), self.context.clone());
        self.lifetime.on_drop(Box::new(|| drop(owners)));
        Ref::new(self)
    }
}

/// An offset and a size.
impl FromC<(usize, usize)> for Range<usize> {
    unsafe fn from_c((offset, size): (usize, usize)) -> Result<Self> {
        span(offset, size)
    }
}

/// The description of a sub-buffer.
impl FromC<(cl_buffer_create_type, *const c_void)> for Range<usize> {
    unsafe fn from_c((kind, region): (cl_buffer_create_type, *const c_void)) -> Result<Self> {
        ensure(kind == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE)?;
        // SAFETY: passed on from the caller.
        let region = unsafe { region.cast::<cl_buffer_region>().as_ref() }.ok_or(INVALID_VALUE)?;
        span(region.origin, region.size)
    }
}

fn span(offset: usize, size: usize) -> Result<Range<usize>> {
    Ok(offset..offset.checked_add(size).ok_or(INVALID_VALUE)?)
}

fn core_devices(context: &Context) -> Vec<&'static rocclr::Device> {
    context.devices.iter().map(|device| device.core).collect()
}

pub fn create(
    context: Ref<Context>,
    flags: cl_mem_flags,
    size: usize,
    host: HostPointer,
) -> Result<Ref<Memory>> {
    with_properties(context, Properties::default(), flags, size, host)
}

pub fn with_properties(
    context: Ref<Context>,
    properties: Properties,
    flags: cl_mem_flags,
    size: usize,
    host: HostPointer,
) -> Result<Ref<Memory>> {
    properties.values([], CL_INVALID_PROPERTY)?;
    let flags = Flags::new(flags)?;
    let devices = core_devices(&context);
    let fits = devices
        .iter()
        .any(|device| (1..=device.info().max_allocation).contains(&(size as u64)));
    ensure(fits, CL_INVALID_BUFFER_SIZE)?;
    let needs_host = flags.has_any(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    ensure(host.address().is_some() == needs_host, CL_INVALID_HOST_PTR)?;
    let storage = match host.address() {
        None => Buffer::new(size, &devices),
        // SAFETY: with this flag the application keeps the memory valid while the buffer lives.
        Some(host) if flags.has_any(CL_MEM_USE_HOST_PTR) => unsafe {
            Buffer::over(host, size, &devices)
        },
        Some(host) => {
            // SAFETY: with `CL_MEM_COPY_HOST_PTR` the pointer is to `size` bytes.
            let contents = unsafe { std::slice::from_raw_parts(host as *const u8, size) };
            Buffer::from_bytes(contents, &devices)
        }
    };
    let storage = storage.map_err(|error| context.report(error))?;
    let buffer = Memory {
        lifetime: storage.clone(),
        storage,
        window: 0..size,
        parent: None,
        context,
        flags,
        properties,
        mappings: Mutex::default(),
    };
    Ok(buffer.publish())
}

pub fn sub_buffer(
    parent: Ref<Memory>,
    flags: cl_mem_flags,
    window: Range<usize>,
) -> Result<Ref<Memory>> {
    ensure(parent.parent.is_none(), CL_INVALID_MEM_OBJECT)?;
    let flags = parent.flags.narrowed(flags)?;
    ensure(window.end <= parent.window.end, CL_INVALID_VALUE)?;
    ensure(!window.is_empty(), CL_INVALID_BUFFER_SIZE)?;
    ensure(
        window.start.is_multiple_of(BASE_ALIGNMENT),
        CL_MISALIGNED_SUB_BUFFER_OFFSET,
    )?;
    let buffer = Memory {
        storage: parent.storage.clone(),
        window,
        lifetime: Buffer::new(0, &core_devices(&parent.context))?,
        context: parent.context.clone(),
        parent: Some(parent),
        flags,
        properties: Properties::default(),
        mappings: Mutex::default(),
    };
    Ok(buffer.publish())
}

pub fn info(memory: Ref<Memory>, name: cl_mem_info, query: Query) -> Result<()> {
    match name {
        CL_MEM_TYPE => query.answer(CL_MEM_OBJECT_BUFFER),
        CL_MEM_FLAGS => query.answer(memory.flags.bits()),
        CL_MEM_SIZE => query.answer(memory.window.len()),
        CL_MEM_OFFSET => query.answer(memory.window.start),
        CL_MEM_HOST_PTR => query.answer(match memory.flags.has_any(CL_MEM_USE_HOST_PTR) {
            true => memory.storage.address(Place::Host)? + memory.window.start as Address,
            false => 0,
        }),
        CL_MEM_MAP_COUNT => query.answer(memory.mappings.lock().len() as cl_uint),
        CL_MEM_REFERENCE_COUNT => query.answer(memory.retain_count()),
        CL_MEM_CONTEXT => query.answer(&memory.context),
        CL_MEM_ASSOCIATED_MEMOBJECT => query.answer(&memory.parent),
        CL_MEM_USES_SVM_POINTER => query.answer(false),
        CL_MEM_PROPERTIES => query.answer(&memory.properties.0),
        _ => Err(INVALID_VALUE),
    }
}

pub fn on_destruction(memory: Ref<Memory>, callback: Callback<Notify>) -> Result<()> {
    let handle = memory.handle() as usize;
    memory
        .lifetime
        .on_drop(Box::new(move || callback.notify(handle as cl_mem)));
    Ok(())
}
