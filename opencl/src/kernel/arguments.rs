//! A kernel's arguments, from `clSetKernelArg` to the block that a launch carries.

use super::Kernel;
use crate::boundary::{Bytes, Ref, Weak};
use crate::device::Device;
use crate::error::{Error, Result, ensure};
use crate::memory::Memory;
use crate::{device_queue, image, pipe};
use opencl_sys::*;
use rocclr::{Access, Command, KernelInfo, LOCAL_ALIGN, Param, ParamKind, Place, check};
use smallvec::SmallVec;
use std::ffi::c_void;
use std::sync::Arc;

/// An argument block. Usual ones need no allocation.
pub type Block = SmallVec<[u8; 256]>;

#[derive(Clone)]
pub struct Arguments {
    /// Holds the values. Addresses depend on the device, so a launch adds them to its own copy.
    block: Vec<u8>,
    /// One for each parameter.
    bindings: Vec<Binding>,
}

/// What a handle or a pointer stands for in the argument block.
pub enum Argument {
    Bits(u64),
    Late(Arc<dyn Late>),
}

/// An argument whose bits depend on the device, or that a launch must hold.
pub trait Late: Send + Sync {
    /// Adds what a launch on `device` needs to `command`, and returns the bits.
    fn bind(&self, device: &Ref<Device>, command: &mut Command) -> Result<u64>;

    /// The memory object that it names.
    fn memory(&self) -> Option<Ref<Memory>> {
        None
    }
}

#[derive(Clone)]
enum Binding {
    Unset,
    /// A value or a null pointer, which is in the block.
    InBlock,
    /// The specification forbids a kernel to keep its arguments alive.
    Buffer(Weak<Memory>),
    Local(usize),
    Late(Arc<dyn Late>),
}

pub fn store(block: &mut [u8], param: &Param, bytes: &[u8]) {
    block[param.offset as usize..][..bytes.len()].copy_from_slice(bytes);
}

/// Where a local argument goes when `used` bytes are taken. Absurd sizes saturate.
pub fn local_offset(used: usize) -> usize {
    used.checked_next_multiple_of(LOCAL_ALIGN as usize)
        .unwrap_or(usize::MAX)
}

/// The handle that an argument's value is, if there is a value.
pub fn handle_in(value: &Bytes) -> Result<Option<*mut c_void>> {
    ensure(value.size() == size_of::<cl_mem>(), CL_INVALID_ARG_SIZE)?;
    let bytes = value.get().and_then(<[u8]>::first_chunk);
    Ok(bytes.map(|&bytes| usize::from_ne_bytes(bytes) as *mut c_void))
}

impl Arguments {
    pub fn new(kernel: &KernelInfo) -> Self {
        Self {
            block: vec![0; kernel.args_size as usize],
            bindings: vec![Binding::Unset; kernel.params.len()],
        }
    }

    /// The bytes of local memory that the arguments take.
    pub fn local_size(&self) -> usize {
        self.bindings.iter().fold(0, |used, binding| match binding {
            Binding::Local(size) => local_offset(used).saturating_add(*size),
            _ => used,
        })
    }
}

impl Kernel {
    /// The block for a launch on `device`, and its bytes of local memory. Adds to `command` what
    /// the arguments refer to.
    pub fn capture(&self, device: &Ref<Device>, command: &mut Command) -> Result<(Block, usize)> {
        let place = Place::Device(device.core);
        let mut late = Vec::new();
        let params = &self.info().params;
        let mut buffers = SmallVec::<[(&Param, Ref<Memory>); 8]>::new();
        let mut local_size = 0;
        let arguments = self.arguments.lock();
        let mut block = Block::from_slice(&arguments.block);
        for (param, binding) in params.iter().zip(&arguments.bindings) {
            match binding {
                Binding::Unset => return Err(Error(CL_INVALID_KERNEL_ARGS)),
                Binding::InBlock => {}
                Binding::Late(argument) => late.push((param, argument.clone())),
                Binding::Buffer(buffer) => {
                    buffers.push((param, buffer.upgrade().ok_or_else(|| self.released(param))?));
                }
                Binding::Local(size) => {
                    let offset = local_offset(local_size);
                    store(&mut block, param, &offset.to_ne_bytes());
                    local_size = offset.saturating_add(*size);
                }
            }
        }
        // Binding may allocate on the device and call the application.
        drop(arguments);
        for (param, buffer) in buffers {
            let writes = param.kind == ParamKind::Global && buffer.flags.kernels_write();
            let access = if writes {
                Access::ReadWrite
            } else {
                Access::Read
            };
            let address = buffer.bind(&mut command.buffers, buffer.whole(), place, access)?;
            store(&mut block, param, &address.to_ne_bytes());
        }
        for (param, argument) in late {
            store(
                &mut block,
                param,
                &argument.bind(device, command)?.to_ne_bytes(),
            );
        }
        Ok((block, local_size))
    }

    #[cold]
    fn released(&self, param: &Param) -> Error {
        if check::is_on() {
            let (kernel, name) = (&self.info().name, &param.name);
            let detail = format!("the argument `{name}` of kernel {kernel} has been released");
            check::report_call(check::Finding {
                lines: vec!["use after free by the host".into(), detail],
                calls: Vec::new(),
            });
        }
        Error(CL_INVALID_KERNEL_ARGS)
    }

    /// The bytes of each buffer and local argument.
    pub fn sizes(&self) -> Vec<Option<u64>> {
        let size = |binding: &Binding| match binding {
            Binding::Buffer(buffer) => Some(buffer.upgrade()?.whole().len() as u64),
            Binding::Local(size) => Some(*size as u64),
            _ => None,
        };
        self.arguments.lock().bindings.iter().map(size).collect()
    }

    /// The memory objects among the arguments.
    pub fn memory_arguments(&self) -> Vec<Ref<Memory>> {
        let memory = |binding: &Binding| match binding {
            Binding::Buffer(buffer) => buffer.upgrade(),
            Binding::Late(late) => late.memory(),
            _ => None,
        };
        let arguments = self.arguments.lock();
        arguments.bindings.iter().filter_map(memory).collect()
    }

    pub fn param(&self, index: cl_uint) -> Result<&Param> {
        self.info()
            .params
            .get(index as usize)
            .ok_or(Error(CL_INVALID_ARG_INDEX))
    }

    /// Sets a parameter of eight bytes.
    pub fn bind(&self, index: cl_uint, argument: Argument) -> Result<()> {
        let (binding, bits) = match argument {
            Argument::Bits(bits) => (Binding::InBlock, bits),
            Argument::Late(late) => (Binding::Late(late), 0),
        };
        self.store(index, binding, &bits.to_ne_bytes())
    }

    fn store(&self, index: cl_uint, binding: Binding, bytes: &[u8]) -> Result<()> {
        let mut arguments = self.arguments.lock();
        store(&mut arguments.block, self.param(index)?, bytes);
        arguments.bindings[index as usize] = binding;
        Ok(())
    }
}

pub fn set(kernel: Ref<Kernel>, index: cl_uint, value: Bytes) -> Result<()> {
    const NULL: &[u8] = &[0; size_of::<cl_mem>()];
    let (param, context) = (kernel.param(index)?, kernel.context());
    let (binding, bytes) = match param.kind {
        ParamKind::Image => return kernel.bind(index, image::argument(context, param, value)?),
        ParamKind::Sampler => {
            return kernel.bind(index, image::sampler_argument(context, param, value)?);
        }
        ParamKind::Pipe => return kernel.bind(index, pipe::argument(context, param, value)?),
        ParamKind::Queue => {
            return kernel.bind(index, device_queue::argument(context, param, value)?);
        }
        ParamKind::Value => {
            ensure(!value.is_null(), CL_INVALID_ARG_VALUE)?;
            ensure(value.size() == param.size as usize, CL_INVALID_ARG_SIZE)?;
            (Binding::InBlock, value.get().unwrap_or_default())
        }
        ParamKind::Local => {
            ensure(value.is_null(), CL_INVALID_ARG_VALUE)?;
            ensure(value.size() > 0, CL_INVALID_ARG_SIZE)?;
            (Binding::Local(value.size()), NULL)
        }
        ParamKind::Global | ParamKind::Constant => {
            match handle_in(&value)?.filter(|handle| !handle.is_null()) {
                None => (Binding::InBlock, NULL),
                Some(handle) => {
                    let buffer = Ref::<Memory>::from_handle(handle)?;
                    buffer.check_is_buffer()?;
                    ensure(buffer.context == *context, CL_INVALID_MEM_OBJECT)?;
                    (Binding::Buffer(buffer.downgrade()), NULL)
                }
            }
        }
    };
    kernel.store(index, binding, bytes)
}
