//! The blocks that `clSVMAlloc` has given out.

use super::any_device_has;
use crate::boundary::{HostPointer, IntoC, Ref, Weak};
use crate::context::Context;
use crate::error::{INVALID_VALUE, Result, ensure};
use crate::outstanding;
use opencl_sys::*;
use parking_lot::RwLock;
use rocclr::{ALIGNMENT, Address, Allocation, Buffer, MemoryKind, check};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Arc;

#[derive(Clone)]
pub struct Block {
    /// It may start before the block, for alignment.
    pub allocation: Arc<Allocation>,
    pub end: Address,
    context: Weak<Context>,
}

/// By the address at which each starts.
static BLOCKS: RwLock<BTreeMap<Address, Block>> = RwLock::new(BTreeMap::new());

impl Block {
    /// Whether `size` bytes from `address`, which is in the block, are all in it.
    pub fn holds(&self, address: Address, size: usize) -> bool {
        size as u64 <= self.end - address
    }

    fn belongs_to(&self, context: &Ref<Context>) -> bool {
        self.context.upgrade().as_ref() == Some(context)
    }
}

pub fn is_empty() -> bool {
    BLOCKS.read().is_empty()
}

/// The block of `context` that `address` lies in.
pub fn find(context: &Ref<Context>, address: Address) -> Option<Block> {
    let block = BLOCKS.read().range(..=address).next_back()?.1.clone();
    (address < block.end && block.belongs_to(context)).then_some(block)
}

fn check_flags(context: &Context, flags: cl_svm_mem_flags) -> Result<()> {
    const ACCESS: cl_svm_mem_flags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
    const WITH_ATOMICS: cl_svm_mem_flags = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
    let sharing = match flags & !ACCESS {
        0 | CL_MEM_SVM_FINE_GRAIN_BUFFER => true,
        WITH_ATOMICS => any_device_has(context, CL_DEVICE_SVM_ATOMICS),
        _ => false,
    };
    ensure(
        sharing && (flags & ACCESS).count_ones() <= 1,
        CL_INVALID_VALUE,
    )
}

/// The device to allocate on and the kind of memory that all devices of `context` can share. Where
/// the host may not touch managed memory while kernels run, it has to be pinned memory.
fn home(context: &Context) -> (&'static rocclr::Device, MemoryKind) {
    let devices = context.devices.iter().map(|device| device.core);
    let mut apart = devices.filter(|device| !device.info().shares_host_memory);
    let device = apart.clone().next().unwrap_or(context.devices[0].core);
    match apart.all(|device| device.info().coherent_managed_memory) {
        true => (device, MemoryKind::Managed),
        false => (device, MemoryKind::Host),
    }
}

pub fn allocate(
    context: Ref<Context>,
    flags: cl_svm_mem_flags,
    size: usize,
    alignment: cl_uint,
) -> Result<*mut c_void> {
    // The call has no error code.
    let refuse = |cause| {
        context.explain(format_args!("clSVMAlloc: {cause}"));
        Err(INVALID_VALUE)
    };
    let mut limits = context.devices.iter().map(|device| device.core.info());
    if check_flags(&context, flags).is_err() {
        return refuse("the flags are invalid, or no device supports them");
    } else if !limits.all(|device| (1..=device.max_allocation).contains(&(size as u64))) {
        return refuse("the size is zero or more than a device allows");
    } else if alignment.count_ones() > 1 {
        return refuse("the alignment is not a power of two");
    }
    let alignment = ALIGNMENT.max(alignment as usize);
    let (device, kind) = home(&context);
    let allocation = Allocation::new(device, size + alignment - ALIGNMENT, kind);
    let allocation = allocation.map_err(|error| context.report(error))?;
    let start = allocation.address().next_multiple_of(alignment as u64);
    let block = Block {
        allocation,
        end: start + size as u64,
        context: context.downgrade(),
    };
    BLOCKS.write().insert(start, block);
    if check::is_on() {
        check::allocated(
            start,
            size as u64,
            check::Origin::Allocation("shared virtual"),
        );
    }
    Ok(start as *mut c_void)
}

/// The result of a C function that has none, not even a status.
pub struct Void;

impl IntoC<()> for Void {
    fn into_c(self) -> ((), cl_int) {
        ((), CL_SUCCESS)
    }
}

pub fn free(context: Ref<Context>, pointer: HostPointer) -> Result<Void> {
    release(&context, pointer.address().as_slice());
    Ok(Void)
}

/// Forgets the blocks at `addresses` now, and frees them when no command can be using them.
pub fn release(context: &Ref<Context>, addresses: &[Address]) {
    let take = |&address: &Address| {
        let block = find(context, address).and_then(|_| BLOCKS.write().remove(&address));
        if check::is_on() {
            match block {
                Some(_) => check::freed(address),
                None => check::named(address),
            }
        }
        if block.is_none() && address != 0 {
            context.explain(format_args!(
                "{address:#x} is not a block of shared memory in this context, and was not freed"
            ));
        }
        block
    };
    let blocks: Vec<_> = addresses.iter().filter_map(take).collect();
    if !blocks.is_empty() {
        outstanding::drop_after_work(context, blocks);
    }
}

/// The contents of a `CL_MEM_USE_HOST_PTR` buffer, if its memory is shared.
pub fn storage(
    context: &Ref<Context>,
    address: Address,
    size: usize,
) -> Result<Option<Arc<Buffer>>> {
    let Some(block) = find(context, address) else {
        return Ok(None);
    };
    ensure(block.holds(address, size), CL_INVALID_BUFFER_SIZE)?;
    let offset = (address - block.allocation.address()) as usize;
    Ok(Some(Buffer::within(block.allocation, offset, size)?))
}
