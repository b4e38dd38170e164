//! A kernel's arguments, from `clSetKernelArg` to the block that a launch carries.

use super::Kernel;
use crate::boundary::{Bytes, Ref, Weak};
use crate::error::{Error, Result, ensure};
use crate::memory::{Memory, Uses};
use opencl_sys::*;
use rocclr::{Access, KernelInfo, LOCAL_ALIGN, Param, ParamKind, Place};
use smallvec::SmallVec;

/// An argument block. Usual ones need no allocation.
pub type Block = SmallVec<[u8; 256]>;

#[derive(Clone)]
pub struct Arguments {
    /// Holds the values. Addresses depend on the device, so a launch adds them to its own copy.
    block: Vec<u8>,
    /// One for each parameter.
    bindings: Vec<Binding>,
}

#[derive(Clone)]
enum Binding {
    Unset,
    /// A value or a null pointer, which is in the block.
    InBlock,
    /// The specification forbids a kernel to keep its arguments alive.
    Buffer(Weak<Memory>),
    Local(usize),
}

fn store(block: &mut [u8], param: &Param, bytes: &[u8]) {
    block[param.offset as usize..][..bytes.len()].copy_from_slice(bytes);
}

/// Where a local argument goes when `used` bytes are taken. Absurd sizes saturate.
fn local_offset(used: usize) -> usize {
    used.checked_next_multiple_of(LOCAL_ALIGN as usize)
        .unwrap_or(usize::MAX)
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
    /// The block for a launch at `place`, and its bytes of local memory. Adds the buffers to `uses`.
    pub(super) fn capture(&self, place: Place, uses: &mut Uses) -> Result<(Block, usize)> {
        let params = &self.info().params;
        let mut buffers = SmallVec::<[(&Param, Ref<Memory>); 8]>::new();
        let mut local_size = 0;
        let arguments = self.arguments.lock();
        let mut block = Block::from_slice(&arguments.block);
        for (param, binding) in params.iter().zip(&arguments.bindings) {
            match binding {
                Binding::Unset => return Err(Error(CL_INVALID_KERNEL_ARGS)),
                Binding::InBlock => {}
                Binding::Buffer(buffer) => {
                    buffers.push((
                        param,
                        buffer.upgrade().ok_or(Error(CL_INVALID_KERNEL_ARGS))?,
                    ));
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
            let address = buffer.bind(uses, buffer.whole(), place, access)?;
            store(&mut block, param, &address.to_ne_bytes());
        }
        Ok((block, local_size))
    }
}

pub fn set(kernel: Ref<Kernel>, index: cl_uint, value: Bytes) -> Result<()> {
    const NULL: &[u8] = &[0; size_of::<cl_mem>()];
    let param = kernel
        .info()
        .params
        .get(index as usize)
        .ok_or(Error(CL_INVALID_ARG_INDEX))?;
    let (binding, bytes) = match param.kind {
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
            ensure(value.size() == NULL.len(), CL_INVALID_ARG_SIZE)?;
            let handle = value
                .get()
                .and_then(<[u8]>::first_chunk)
                .map(|bytes| usize::from_ne_bytes(*bytes));
            match handle {
                None | Some(0) => (Binding::InBlock, NULL),
                Some(handle) => {
                    let buffer = Ref::<Memory>::from_handle(handle as cl_mem)?;
                    ensure(buffer.context == *kernel.context(), CL_INVALID_MEM_OBJECT)?;
                    (Binding::Buffer(buffer.downgrade()), NULL)
                }
            }
        }
    };
    let mut arguments = kernel.arguments.lock();
    store(&mut arguments.block, param, bytes);
    arguments.bindings[index as usize] = binding;
    Ok(())
}
