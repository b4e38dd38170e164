//! Images as kernel arguments.

use super::descriptor;
use crate::boundary::{Bytes, Object, Ref, Weak};
use crate::context::Context;
use crate::device::Device;
use crate::error::{Error, Result, ensure};
use crate::kernel::arguments::{Argument, Late};
use crate::memory::Memory;
use opencl_sys::*;
use rocclr::{Access, Address, Allocation, Command, MemoryKind, Param, Place, Transfer};
use std::sync::Arc;

struct Binding {
    /// The specification forbids a kernel to keep its arguments alive.
    image: Weak<Memory>,
    access: Access,
}

impl Late for Binding {
    fn memory(&self) -> Option<Ref<Memory>> {
        self.image.upgrade()
    }

    fn bind(&self, device: &Ref<Device>, command: &mut Command) -> Result<u64> {
        let memory = self.image.upgrade().ok_or(Error(CL_INVALID_KERNEL_ARGS))?;
        let (image, place) = (memory.image()?, Place::Device(device.core));
        let start = memory.bind(&mut command.buffers, memory.whole(), place, self.access)?;
        let mut handles = image.handles.lock();
        if let Some(&(_, handle)) = handles.iter().find(|(own, _)| *own == device.core) {
            return Ok(handle);
        }
        let names = [image.format.order, image.format.data_type];
        let bytes = descriptor::image(&image.texel, names, &image.shape.levels, start);
        let uploaded = upload(device.core, &bytes).map(|copy| {
            let handle = copy.address() | descriptor::tag(&image.texel);
            handles.push((device.core, handle));
            memory.keep(copy);
            handle
        });
        // Reporting calls the application.
        drop(handles);
        uploaded.map_err(|error| memory.context.report(error))
    }
}

fn upload(device: &'static rocclr::Device, bytes: &[u8]) -> rocclr::Result<Arc<Allocation>> {
    let copy = Allocation::new(device, bytes.len(), MemoryKind::Device)?;
    let transfer = Transfer::linear(bytes.as_ptr() as Address, copy.address(), bytes.len(), true);
    // SAFETY: both sides hold that many bytes.
    unsafe { device.copy(&transfer) }?;
    Ok(copy)
}

/// The object whose handle is the value of an argument.
pub fn handle<T: Object>(value: &Bytes) -> Result<Ref<T>> {
    ensure(value.size() == size_of::<usize>(), CL_INVALID_ARG_SIZE)?;
    let bytes = value.get().and_then(<[u8]>::first_chunk);
    Ref::from_handle(bytes.map_or(0, |bytes| usize::from_ne_bytes(*bytes)) as _)
}

/// `clSetKernelArg` for an image.
pub fn argument(context: &Ref<Context>, param: &Param, value: Bytes) -> Result<Argument> {
    let memory = handle::<Memory>(&value)?;
    memory.image()?;
    ensure(memory.context == *context, CL_INVALID_MEM_OBJECT)?;
    let (access, allowed) = match &*param.access {
        "read_only" => (Access::Read, memory.flags.kernels_read()),
        "write_only" => (Access::ReadWrite, memory.flags.kernels_write()),
        _ => (Access::ReadWrite, true),
    };
    ensure(allowed, CL_INVALID_ARG_VALUE)?;
    let image = memory.downgrade();
    Ok(Argument::Late(Arc::new(Binding { image, access })))
}
