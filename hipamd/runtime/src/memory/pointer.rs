//! Questions about pointers and symbols.

use crate::array::ArrayId;
use crate::boundary::{Out, Pointer, slice};
use crate::code::registry;
use crate::context::Context;
use crate::device::contexts::ContextId;
use crate::error::{Code, Result, check_flags};
use crate::memory::location::{INVALID_DEVICE_ID, access_flags};
use crate::memory::ranges::{self, Block, Owner};
use crate::memory::untyped::{DESCRIPTOR, Untyped};
use crate::memory::{mapping, peer};
use crate::thread;
use rocclr::{MemoryKind, Protection};

entry_points! {
    hipPointerGetAttributes(attributes: Out<Attributes>, pointer: Pointer) => attributes.set(describe(pointer)?);
    hipPointerGetAttribute(value: Untyped, attribute: u32, pointer: Pointer) => get_attribute(value, attribute, pointer);
    hipDrvPointerGetAttributes(count: u32, attributes: Pointer, values: Pointer, pointer: Pointer) =>
        get_attributes(count as usize, attributes, values, pointer);
    hipPointerSetAttribute(value: Untyped, attribute: u32, pointer: Pointer) =>
        set_attribute(value.get()?, attribute, pointer);
    hipMemPtrGetInfo(pointer: Pointer, size: Out<usize>) => size.set(ranges::get(pointer)?.size);
    hipMemGetAddressRange(base: Out<Pointer>, size: Out<usize>, pointer: Pointer) => get_range(base, size, pointer);
    hipHostGetDevicePointer(mapped: Out<Pointer>, pointer: Pointer, flags: u32) =>
        check_flags(flags, 0).and(host_block(pointer)).and_then(|_| mapped.set(pointer));
    hipHostGetFlags(flags: Out<u32>, pointer: Pointer) => flags.set(host_block(pointer)?.allocation_flags());
    hipGetSymbolAddress(pointer: Out<Pointer>, symbol: Pointer) =>
        pointer.set(Pointer(registry::variable(Context::current()?, symbol)?.address));
    hipGetSymbolSize(size: Out<usize>, symbol: Pointer) =>
        size.set(registry::variable(Context::current()?, symbol)?.size);
}

const ARRAY_MEMORY: u32 = 10;

/// `hipPointer_attribute`.
const CONTEXT: u32 = 1;
const MEMORY_TYPE: u32 = 2;
const DEVICE_POINTER: u32 = 3;
const HOST_POINTER: u32 = 4;
const P2P_TOKENS: u32 = 5;
const SYNC_MEMOPS: u32 = 6;
const BUFFER_ID: u32 = 7;
const IS_MANAGED: u32 = 8;
const DEVICE_ORDINAL: u32 = 9;
const IS_IPC_CAPABLE: u32 = 10;
const RANGE_START: u32 = 11;
const RANGE_SIZE: u32 = 12;
const MAPPED: u32 = 13;
const HANDLE_TYPES: u32 = 14;
const IS_RDMA_CAPABLE: u32 = 15;
const ACCESS_FLAGS: u32 = 16;
const POOL: u32 = 17;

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
    if pointer.is_null() && thread::is_hip6() {
        return Err(ranges::unknown(pointer));
    }
    if let Some(block) = ranges::find(pointer)? {
        return Ok(describe_block(&block, pointer));
    }
    let array = ArrayId::of_value(pointer.0).and_then(|array| array.get().ok());
    Ok(Attributes {
        memory_type: array.as_ref().map_or(0, |_| ARRAY_MEMORY),
        device: array.map_or(INVALID_DEVICE_ID, |array| array.context.ordinal),
        ..Attributes::default()
    })
}

fn describe_block(block: &Block, pointer: Pointer) -> Attributes {
    let (memory_type, host_pointer) = match block.kind() {
        MemoryKind::Host => (1, pointer),
        MemoryKind::Device => (2, Pointer::NULL),
        MemoryKind::Managed => (3, pointer),
    };
    Attributes {
        memory_type,
        device: block.context.ordinal,
        device_pointer: pointer,
        host_pointer,
        is_managed: (block.kind() == MemoryKind::Managed).into(),
        flags: block.allocation_flags(),
    }
}

/// The value of an attribute, which for memory that HIP does not know is mostly zero.
fn attribute_value(attribute: u32, pointer: Pointer, block: Option<&Block>) -> Result<u64> {
    let lacking = match attribute {
        P2P_TOKENS | IS_RDMA_CAPABLE => true,
        CONTEXT | IS_IPC_CAPABLE | HANDLE_TYPES | POOL => thread::is_hip6(),
        MEMORY_TYPE..=ACCESS_FLAGS => false,
        _ => {
            return Err(Code::InvalidValue
                .because(format_args!("{attribute} is no attribute of a pointer")));
        }
    };
    if lacking {
        return Err(
            Code::NotSupported.because(format_args!("pointers have no attribute {attribute}"))
        );
    }
    let summary = block.map_or_else(
        || describe(pointer),
        |block| Ok(describe_block(block, pointer)),
    )?;
    let exportable = |exportable: bool| if exportable { DESCRIPTOR.into() } else { 0 };
    Ok(match (attribute, block, block.map(|block| &block.owner)) {
        (MEMORY_TYPE, ..) => summary.memory_type.into(),
        (DEVICE_POINTER, ..) => summary.device_pointer.0,
        (HOST_POINTER, ..) => summary.host_pointer.0,
        (IS_MANAGED, ..) => summary.is_managed as u64,
        (DEVICE_ORDINAL, ..) => summary.device as u64,
        (CONTEXT, Some(block), _) => ContextId::from(block.context).0,
        (SYNC_MEMOPS, Some(block), _) => block.is_synchronous().into(),
        (BUFFER_ID, Some(block), _) => ranges::id(block),
        (RANGE_START, Some(block), _) => block.address,
        (RANGE_SIZE, Some(block), _) => block.size as u64,
        (MAPPED, Some(_), _) => 1,
        (ACCESS_FLAGS, Some(block), _) => access_flags(access(Context::current()?, block)?).into(),
        (IS_IPC_CAPABLE, _, Some(Owner::Application(allocation))) => {
            allocation.is_exportable().into()
        }
        (HANDLE_TYPES, _, Some(Owner::Pool(_, pool))) => exportable(pool.is_exportable()),
        (HANDLE_TYPES, _, Some(Owner::Mapping)) => exportable(mapping::is_exportable(pointer)),
        (POOL, _, Some(Owner::Pool(_, pool))) => pool.id().value(),
        _ => 0,
    })
}

/// What the kernels of `context` may do with a block.
fn access(context: &Context, block: &Block) -> Result<Protection> {
    Ok(match &block.owner {
        Owner::Mapping => mapping::access(context, Pointer(block.address))?,
        Owner::Pool(_, pool) => pool.access(context),
        _ if block.kind() != MemoryKind::Device || peer::reaches(context, block.context) => {
            Protection::ReadWrite
        }
        _ => Protection::None,
    })
}

/// Stores an attribute's value in its own type. HIP 6 has narrower ones for some.
fn store(place: Untyped, attribute: u32, value: u64) -> Result<()> {
    match (attribute, thread::is_hip6()) {
        (IS_MANAGED | MAPPED, true) => place.set(value as u8),
        (CONTEXT | DEVICE_POINTER | HOST_POINTER | RANGE_START | POOL, _)
        | (BUFFER_ID | RANGE_SIZE | HANDLE_TYPES, false) => place.set(value),
        _ => place.set(value as u32),
    }
}

fn get_attribute(place: Untyped, attribute: u32, pointer: Pointer) -> Result<()> {
    let block = ranges::find(pointer)?;
    let of_array =
        matches!(attribute, MEMORY_TYPE | DEVICE_ORDINAL) && ArrayId::of_value(pointer.0).is_some();
    if block.is_none() && !of_array {
        return Err(ranges::unknown(pointer));
    }
    match attribute_value(attribute, pointer, block.as_ref())? {
        0 if attribute == HOST_POINTER => {
            Err(Code::InvalidValue.because(format_args!("{pointer:?} is device memory")))
        }
        value => store(place, attribute, value),
    }
}

/// Unlike the call for one attribute, this gives zeros where there is no answer.
fn get_attributes(
    count: usize,
    attributes: Pointer,
    places: Pointer,
    pointer: Pointer,
) -> Result<()> {
    if count == 0 || pointer.is_null() {
        return Err(Code::InvalidValue.because("an attribute and a pointer are needed"));
    }
    // SAFETY: the application passed two arrays of that length.
    let (attributes, places) = unsafe { (slice(attributes, count)?, slice(places, count)?) };
    let block = ranges::find(pointer)?;
    std::iter::zip(places, attributes).try_for_each(|(&place, &attribute)| {
        store(
            place,
            attribute,
            attribute_value(attribute, pointer, block.as_ref())?,
        )
    })
}

fn set_attribute(value: u32, attribute: u32, pointer: Pointer) -> Result<()> {
    if attribute != SYNC_MEMOPS || pointer.is_null() {
        return Err(Code::InvalidValue.because("only SYNC_MEMOPS can be set, and of a pointer"));
    }
    let unknown = || {
        Code::InvalidDevicePointer.because(format_args!("{pointer:?} is not in a live allocation"))
    };
    ranges::set_synchronous(&ranges::find(pointer)?.ok_or_else(unknown)?, value != 0);
    Ok(())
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
