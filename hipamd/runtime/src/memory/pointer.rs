//! Questions about pointers and symbols.

use crate::boundary::{Out, Pointer};
use crate::code::registry;
use crate::context::Context;
use crate::error::{Code, Result, check_flags};
use crate::memory::ranges::{self, Block};
use rocclr::MemoryKind;

entry_points! {
    hipPointerGetAttributes(attributes: Out<Attributes>, pointer: Pointer) => attributes.set(describe(pointer)?);
    hipMemPtrGetInfo(pointer: Pointer, size: Out<usize>) => size.set(ranges::get(pointer)?.size);
    hipMemGetAddressRange(base: Out<Pointer>, size: Out<usize>, pointer: Pointer) => get_range(base, size, pointer);
    hipHostGetDevicePointer(mapped: Out<Pointer>, pointer: Pointer, flags: u32) =>
        check_flags(flags, 0).and(host_block(pointer)).and_then(|_| mapped.set(pointer));
    hipHostGetFlags(flags: Out<u32>, pointer: Pointer) => flags.set(host_block(pointer)?.flags);
    hipGetSymbolAddress(pointer: Out<Pointer>, symbol: Pointer) =>
        pointer.set(Pointer(registry::variable(Context::current()?, symbol)?.address));
    hipGetSymbolSize(size: Out<usize>, symbol: Pointer) =>
        size.set(registry::variable(Context::current()?, symbol)?.size);
}

const INVALID_DEVICE: i32 = -2;

/// `hipPointerAttribute_t`. The default describes memory that HIP does not know.
#[derive(Debug, Default)]
#[repr(C)]
struct Attributes {
    memory_type: u32,
    device: i32,
    device_pointer: Pointer,
    host_pointer: Pointer,
    is_managed: i32,
    flags: u32,
}

fn describe(pointer: Pointer) -> Result<Attributes> {
    let Some(block) = ranges::find(pointer)? else {
        return Ok(Attributes {
            device: INVALID_DEVICE,
            ..Attributes::default()
        });
    };
    let (memory_type, host_pointer) = match block.kind() {
        MemoryKind::Host => (1, pointer),
        MemoryKind::Device => (2, Pointer::NULL),
        MemoryKind::Managed => (3, pointer),
    };
    Ok(Attributes {
        memory_type,
        device: block.context.ordinal,
        device_pointer: pointer,
        host_pointer,
        is_managed: (block.kind() == MemoryKind::Managed).into(),
        flags: block.flags,
    })
}

fn get_range(base: Out<Pointer>, size: Out<usize>, pointer: Pointer) -> Result<()> {
    let block = ranges::find(pointer)?.ok_or(Code::NotFound)?;
    base.set_if_wanted(Pointer(block.address));
    size.set_if_wanted(block.size);
    Ok(())
}

fn host_block(pointer: Pointer) -> Result<Block> {
    let block = ranges::get(pointer)?;
    match block.kind() {
        MemoryKind::Device => {
            Err(Code::InvalidValue.because(format_args!("{pointer:?} is device memory")))
        }
        MemoryKind::Host | MemoryKind::Managed => Ok(block),
    }
}
