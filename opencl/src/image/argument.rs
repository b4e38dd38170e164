//! Images as kernel arguments.

use crate::boundary::{Bytes, Object, Ref, Weak};
use crate::context::Context;
use crate::device::Device;
use crate::error::{Error, Result, ensure};
use crate::kernel::arguments::{Argument, Late};
use crate::memory::Memory;
use opencl_sys::*;
use rocclr::image::{Descriptor, Level};
use rocclr::{Access, Address, Command, Param, Place};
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
        let levels = image.shape.levels.iter().map(|level| Level {
            start: start + level.offset as Address,
            size: level.size,
            steps: level.steps,
        });
        let descriptor = Descriptor {
            texel: image.texel,
            names: [image.format.order, image.format.data_type],
            levels: levels.collect(),
            texture: None,
        };
        let uploaded = descriptor.upload(device.core).map(|copy| {
            handles.push((device.core, copy.handle));
            memory.keep(copy.memory);
            copy.handle
        });
        // Reporting calls the application.
        drop(handles);
        uploaded.map_err(|error| memory.context.report(error))
    }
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
