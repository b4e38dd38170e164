//! Shared virtual memory. Every block is coherent between the host and all devices of its context,
//! so maps only order commands and a launch needs to know nothing of the pointers that it follows.

pub mod commands;
pub mod heap;

pub use heap::storage;

use crate::area::{Area, answer};
use crate::boundary::{Bytes, HostPointer, Ref};
use crate::context::Context;
use crate::error::{INVALID_VALUE, Result, ensure};
use crate::kernel::Kernel;
use crate::kernel::arguments::Argument;
use opencl_sys::*;
use rocclr::{Address, DeviceInfo, ParamKind};

pub const AREA: Area = Area {
    device_info: |device, name| match name {
        CL_DEVICE_SVM_CAPABILITIES => answer(capabilities(device.core.info())),
        // Zero stands for the natural alignment.
        CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => answer(0u32),
        _ => None,
    },
    ..Area::EMPTY
};

crate::dispatch::entry_points! {
    clSVMAlloc(context, flags, size, alignment) => heap::allocate;
    clSVMFree(context, pointer) => heap::free;
    clEnqueueSVMFree(queue, pointer_count & pointers, free & data, count & waits & event) => commands::free;
    clEnqueueSVMMemcpy(queue, blocking, target, source, size, count & waits & event) => commands::copy;
    clEnqueueSVMMemFill(queue, target, pattern & pattern_size, size, count & waits & event) => commands::fill;
    clEnqueueSVMMap(queue, blocking, flags, pointer, size, count & waits & event) => commands::map;
    clEnqueueSVMUnmap(queue, pointer, count & waits & event) => commands::unmap;
    clEnqueueSVMMigrateMem(queue, pointer_count & pointers & sizes, flags, count & waits & event) => commands::migrate;
    clSetKernelArgSVMPointer(kernel, index, pointer) => set_argument;
    clSetKernelExecInfo(kernel, name, size & value) => set_execution_info;
}

fn capabilities(device: &DeviceInfo) -> cl_device_svm_capabilities {
    let mut all = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER;
    if device.shares_host_memory || device.coherent_managed_memory {
        all |= CL_DEVICE_SVM_ATOMICS;
    }
    if device.shares_host_memory || device.reaches_pageable_memory {
        all |= CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
    }
    all
}

fn any_device_has(context: &Context, capability: cl_device_svm_capabilities) -> bool {
    let mut devices = context.devices.iter();
    devices.any(|device| capabilities(device.core.info()) & capability != 0)
}

/// Whether some device of `context` can follow a pointer, or it is null.
fn is_reachable(context: &Ref<Context>, address: Address) -> bool {
    address == 0
        || any_device_has(context, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)
        // A pointer may be to the end of a block.
        || [address, address - 1]
            .iter()
            .any(|&address| heap::find(context, address).is_some())
}

pub fn set_argument(kernel: Ref<Kernel>, index: cl_uint, pointer: HostPointer) -> Result<()> {
    let address = pointer.address().unwrap_or(0);
    let kind = kernel.param(index)?.kind;
    ensure(
        matches!(kind, ParamKind::Global | ParamKind::Constant)
            && is_reachable(kernel.context(), address),
        CL_INVALID_ARG_VALUE,
    )?;
    kernel.bind(index, Argument::Bits(address))
}

/// Kernels can reach all shared memory without being told, so this only validates.
pub fn set_execution_info(
    kernel: Ref<Kernel>,
    name: cl_kernel_exec_info,
    value: Bytes,
) -> Result<()> {
    let bytes = match value.size() {
        0 => &[],
        _ => value.get().ok_or(INVALID_VALUE)?,
    };
    match name {
        CL_KERNEL_EXEC_INFO_SVM_PTRS => {
            let (pointers, rest) = bytes.as_chunks();
            let valid = |&bits| is_reachable(kernel.context(), Address::from_ne_bytes(bits));
            ensure(
                rest.is_empty() && pointers.iter().all(valid),
                CL_INVALID_VALUE,
            )
        }
        CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM => {
            let wanted = cl_bool::from_ne_bytes(bytes.try_into().map_err(|_| INVALID_VALUE)?);
            let possible = any_device_has(kernel.context(), CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
            ensure(wanted == CL_FALSE || possible, CL_INVALID_OPERATION)
        }
        _ => Err(INVALID_VALUE),
    }
}
