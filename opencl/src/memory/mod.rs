//! Memory objects. Buffers are here in full; images and pipes build on their storage.

mod flags;
pub mod layout;
pub mod placement;
pub mod transfer;

pub use flags::Flags;

use crate::boundary::{Callback, FromC, HostPointer, Notify, Properties, Query, Ref, object};
use crate::context::Context;
use crate::device::BASE_ALIGNMENT;
use crate::error::{INVALID_VALUE, Result, ensure};
use crate::image::Image;
use opencl_sys::*;
use parking_lot::Mutex;
use placement::Mapping;
use rocclr::{Access, Address, Buffer, BufferUse, Place, check};
use smallvec::SmallVec;
use std::any::Any;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// The buffers of a command.
pub type Uses = SmallVec<[BufferUse; 4]>;

/// What the bytes of a memory object mean.
pub enum Kind {
    Buffer,
    Image(Box<Image>),
    Pipe { packet_size: u32, capacity: u32 },
}

pub struct Memory {
    pub kind: Kind,
    /// The contents, which a view shares with its parent.
    storage: Arc<Buffer>,
    /// Where this object lies in `storage`.
    window: Range<usize>,
    /// Is dropped when this object and the commands that use it are gone. It is `storage` itself,
    /// or for a view an empty buffer of its own.
    lifetime: Arc<Buffer>,
    pub parent: Option<Ref<Memory>>,
    pub context: Ref<Context>,
    pub flags: Flags,
    properties: Properties,
    mappings: Mutex<Vec<Mapping>>,
    /// The object of another API that this one stands for.
    pub foreign: OnceLock<Box<dyn Any + Send + Sync>>,
}
object!(Memory, CL_INVALID_MEM_OBJECT);

impl Memory {
    /// An object that is all of `storage`, which was made for the [`core_devices`] of `context`.
    pub fn new(
        kind: Kind,
        context: Ref<Context>,
        flags: Flags,
        properties: Properties,
        storage: Arc<Buffer>,
    ) -> Ref<Self> {
        let memory = Self {
            kind,
            lifetime: storage.clone(),
            window: 0..storage.size(),
            storage,
            parent: None,
            context,
            flags,
            properties,
            mappings: Mutex::default(),
            foreign: OnceLock::new(),
        };
        memory.publish()
    }

    /// An object that shares `range` of `parent`.
    pub fn view(
        kind: Kind,
        parent: Ref<Self>,
        flags: Flags,
        properties: Properties,
        range: Range<usize>,
    ) -> Result<Ref<Self>> {
        let memory = Self {
            kind,
            storage: parent.storage.clone(),
            window: parent.in_storage(range),
            lifetime: Buffer::new(0, &core_devices(&parent.context))?,
            context: parent.context.clone(),
            parent: Some(parent),
            flags,
            properties,
            mappings: Mutex::default(),
            foreign: OnceLock::new(),
        };
        Ok(memory.publish())
    }

    pub fn check_is_buffer(&self) -> Result<()> {
        ensure(matches!(self.kind, Kind::Buffer), CL_INVALID_MEM_OBJECT)
    }

    /// Keeps `value` until this object and the commands that use it are gone.
    pub fn keep(&self, value: impl Send + 'static) {
        self.lifetime.on_drop(Box::new(|| drop(value)));
    }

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
        self.keep((self.parent.clone(), self.context.clone()));
        let memory = Ref::new(self);
        if check::is_on() {
            let kind = match (&memory.kind, &memory.parent) {
                (Kind::Buffer, None) => "a buffer",
                (Kind::Buffer, Some(_)) => "a sub-buffer",
                (Kind::Image(_), _) => "an image",
                (Kind::Pipe { .. }, _) => "a pipe",
            };
            let size = check::bytes(memory.window.len() as u64);
            check::acquired(memory.number(), &format!("{kind} of {size}"));
        }
        memory
    }

    /// What `clr check` knows it by.
    fn number(&self) -> u64 {
        std::ptr::from_ref(self) as u64
    }
}

impl Drop for Memory {
    /// The application may be waiting for a destructor callback, or need the memory.
    fn drop(&mut self) {
        if check::is_on() {
            check::released(self.number());
        }
        let own = 1 + usize::from(Arc::ptr_eq(&self.lifetime, &self.storage));
        if Arc::strong_count(&self.lifetime) > own {
            crate::outstanding::retire_soon(&self.context);
        }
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

/// The devices that hold a context's memory. Sub-devices share their root's.
pub fn core_devices(context: &Context) -> Vec<&'static rocclr::Device> {
    let mut cores = Vec::new();
    for device in &context.devices {
        if !cores.contains(&device.core) {
            cores.push(device.core);
        }
    }
    cores
}

/// Whether some device of `context` can hold an object of this size.
pub fn fits(context: &Context, size: usize) -> bool {
    let mut limits = context
        .devices
        .iter()
        .map(|device| device.core.info().max_allocation);
    limits.any(|limit| (1..=limit).contains(&(size as u64)))
}

/// The contents of a new object, which are at `host` if `flags` say so.
pub fn allocate(
    context: &Ref<Context>,
    flags: Flags,
    size: usize,
    host: Option<HostPointer>,
) -> Result<Arc<Buffer>> {
    let (devices, host) = (core_devices(context), host.and_then(HostPointer::address));
    let needs_host = flags.has_any(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    ensure(host.is_some() == needs_host, CL_INVALID_HOST_PTR)?;
    let storage = match host {
        None => Buffer::new(size, &devices),
        Some(host) if flags.has_any(CL_MEM_USE_HOST_PTR) => {
            match crate::svm::storage(context, host, size)? {
                Some(shared) => Ok(shared),
                // SAFETY: with this flag the application keeps the memory valid while the buffer lives.
                None => unsafe { Buffer::over(host, size, &devices) },
            }
        }
        Some(host) => {
            // SAFETY: with `CL_MEM_COPY_HOST_PTR` the pointer is to `size` bytes.
            let contents = unsafe { std::slice::from_raw_parts(host as *const u8, size) };
            Buffer::from_bytes(contents, &devices)
        }
    };
    storage.map_err(|error| context.report(error))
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
    ensure(fits(&context, size), CL_INVALID_BUFFER_SIZE)?;
    let storage = allocate(&context, flags, size, Some(host))?;
    Ok(Memory::new(
        Kind::Buffer,
        context,
        flags,
        properties,
        storage,
    ))
}

pub fn sub_buffer(
    parent: Ref<Memory>,
    flags: cl_mem_flags,
    window: Range<usize>,
) -> Result<Ref<Memory>> {
    parent.check_is_buffer()?;
    ensure(parent.parent.is_none(), CL_INVALID_MEM_OBJECT)?;
    let flags = parent.flags.narrowed(flags)?;
    ensure(window.end <= parent.window.end, CL_INVALID_VALUE)?;
    ensure(!window.is_empty(), CL_INVALID_BUFFER_SIZE)?;
    ensure(
        window.start.is_multiple_of(BASE_ALIGNMENT),
        CL_MISALIGNED_SUB_BUFFER_OFFSET,
    )?;
    Memory::view(Kind::Buffer, parent, flags, Properties::default(), window)
}

pub fn release(memory: Ref<Memory>) -> Result<()> {
    // Commands and other objects may keep it for longer than the application does.
    let Some(kept) = check::is_on().then(|| memory.clone()) else {
        return memory.release();
    };
    memory.release()?;
    if kept.retain_count() == 0 {
        check::released(kept.number());
    }
    Ok(())
}

pub fn info(memory: Ref<Memory>, name: cl_mem_info, query: Query) -> Result<()> {
    match name {
        CL_MEM_TYPE => query.answer(match &memory.kind {
            Kind::Buffer => CL_MEM_OBJECT_BUFFER,
            Kind::Image(image) => image.shape.kind.code,
            Kind::Pipe { .. } => CL_MEM_OBJECT_PIPE,
        }),
        CL_MEM_FLAGS => query.answer(memory.flags.bits()),
        CL_MEM_SIZE => query.answer(memory.window.len()),
        CL_MEM_OFFSET => query.answer(match memory.kind {
            Kind::Buffer => memory.window.start,
            _ => 0,
        }),
        CL_MEM_HOST_PTR => query.answer(match memory.flags.has_any(CL_MEM_USE_HOST_PTR) {
            true => memory.storage.address(Place::Host)? + memory.window.start as Address,
            false => 0,
        }),
        CL_MEM_MAP_COUNT => query.answer(memory.mappings.lock().len() as cl_uint),
        CL_MEM_REFERENCE_COUNT => query.answer(memory.retain_count()),
        CL_MEM_CONTEXT => query.answer(&memory.context),
        CL_MEM_ASSOCIATED_MEMOBJECT => query.answer(&memory.parent),
        CL_MEM_USES_SVM_POINTER => query.answer(memory.storage.is_shared()),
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
