//! Advice about managed memory, prefetching it, and what has been said about a range.

use crate::boundary::{Pointer, slice};
use crate::context::Context;
use crate::error::{Code, Result, check_flags};
use crate::memory::allocation::{ATTACH_GLOBAL, ATTACH_HOST, FINE_GRAINED, NOT_COHERENT, UNCACHED};
use crate::memory::location::{CPU_DEVICE_ID, INVALID_DEVICE_ID, Location};
use crate::memory::ranges::{self, Block, Owner};
use crate::memory::registration::check_mapped;
use crate::memory::untyped::Untyped;
use crate::settings::Waits;
use crate::stream::{Kind, Stream, StreamId};
use crate::{process, thread};
use rocclr::advice::{Record, Residence, Span};
use rocclr::backend::Advice;
use rocclr::{Address, MemoryKind, PAGE, Tracking};
use std::sync::Arc;

entry_points! {
    hipMemAdvise(pointer: Pointer, size: usize, advice: u32, device: i32) =>
        advise(&span(pointer, size)?, advice, Location::of_device(device));
    hipMemAdvise_v2(pointer: Pointer, size: usize, advice: u32, location: Location) =>
        advise(&span(pointer, size)?, advice, location);
    hipMemPrefetchAsync(pointer: Pointer, size: usize, device: i32, stream: StreamId) =>
        prefetch(&span(pointer, size)?, Location::of_device(device), 0, stream);
    hipMemPrefetchAsync_v2(pointer: Pointer, size: usize, location: Location, flags: u32, stream: StreamId) =>
        prefetch(&span(pointer, size)?, location, flags, stream);
    hipMemRangeGetAttribute(value: Untyped, room: usize, attribute: u32, pointer: Pointer, size: usize) =>
        get_attribute(value, room, attribute, pointer, size);
    hipMemRangeGetAttributes(
        values: Pointer, rooms: Pointer, attributes: Pointer, count: usize, pointer: Pointer, size: usize,
    ) => get_attributes([values, rooms, attributes], count, pointer, size);
    hipStreamAttachMemAsync(stream: StreamId, pointer: Pointer, size: usize, flags: u32) =>
        attach(&*resolve(stream)?, pointer, size, flags);
}

const ATTACH_SINGLE: u32 = 0x4;

const READ_MOSTLY: u32 = 1;
const PREFERRED_LOCATION: u32 = 2;
const ACCESSED_BY: u32 = 3;
const LAST_PREFETCH_LOCATION: u32 = 4;
const COHERENCY_MODE: u32 = 100;
const MIXED_GRAIN: i32 = 2;

fn resolve(stream: StreamId) -> Result<Arc<Stream>> {
    stream.resolve().map_err(|code| match code {
        Code::InvalidHandle if thread::is_hip6() => Code::ContextIsDestroyed,
        other => other,
    })
}

/// The whole pages of a range. It is managed memory or, for a device that can use the
/// application's own, that.
fn span(pointer: Pointer, size: usize) -> Result<Span> {
    let refuse = || {
        Code::InvalidValue.because(format_args!(
            "{size} bytes at {pointer:?} are not managed memory"
        ))
    };
    let block = ranges::find(pointer)?.filter(|block| !matches!(block.owner, Owner::Registered(_)));
    let (bounds, managed) = match block {
        Some(block) if block.kind() == MemoryKind::Managed && size > 0 => {
            block.check_holds(pointer, size)?;
            (block.address..block.end(), block.allocation().cloned())
        }
        None if Context::current()?.device.info().shares_host_memory => {
            check_mapped(pointer, size)?;
            (0..Address::MAX, None)
        }
        _ => return Err(refuse()),
    };
    let start = pointer.0 - pointer.0 % PAGE as Address;
    let end = (pointer.0 + size as Address).next_multiple_of(PAGE as Address);
    Ok(Span {
        range: start.max(bounds.start)..end.min(bounds.end),
        managed,
    })
}

fn advise(span: &Span, number: u32, location: Location) -> Result<()> {
    // Each odd number gives the advice that the next withdraws.
    let (advice, residence) = match number {
        1 | 2 => (Advice::ReadMostly, Residence::Host),
        3 => (Advice::Preferred, location.residence()?),
        4 => (Advice::Preferred, Residence::Host),
        5 | 6 => (Advice::AccessedBy, location.residence()?),
        100 | 101 => {
            span.change(|record| record.coarse = number == 100);
            return Ok(());
        }
        _ => return Err(Code::InvalidValue.because(format_args!("{number} is no advice"))),
    };
    Ok(span.advise(advice, number % 2 == 1, residence)?)
}

fn prefetch(span: &Span, location: Location, flags: u32, stream: StreamId) -> Result<()> {
    check_flags(flags, 0)?;
    let residence = location.residence()?;
    // SAFETY: the command keeps the memory that it moves.
    unsafe { resolve(stream)?.enqueue(span.fetch(residence), Waits::default()) }?;
    span.change(|record| record.last_fetched_to = Some(residence));
    Ok(())
}

/// Every device may use managed memory at any time, so attaching it changes nothing.
fn attach(stream: &Stream, pointer: Pointer, size: usize, flags: u32) -> Result<()> {
    match flags {
        ATTACH_GLOBAL | ATTACH_HOST => {}
        ATTACH_SINGLE if stream.kind != Kind::Null => {}
        _ => {
            return Err(Code::InvalidValue
                .because("one attach flag is needed, and a single stream is not the null stream"));
        }
    }
    let managed = ranges::find(pointer)?.filter(|block| block.kind() == MemoryKind::Managed);
    match managed {
        Some(block) if block.address == pointer.0 && (size == 0 || size == block.size) => {}
        Some(_) => {
            return Err(Code::InvalidValue.because("only a whole allocation can be attached"));
        }
        None => drop(span(pointer, size)?),
    }
    stream.enqueue_marker(None, Tracking::None).map(drop)
}

fn device_id(residence: Residence) -> i32 {
    let Residence::Device(device) = residence else {
        return CPU_DEVICE_ID;
    };
    let context = process::started_contexts()
        .iter()
        .find(|context| context.device == device);
    context.map_or(INVALID_DEVICE_ID, |context| context.ordinal)
}

/// The value that all records have, if they agree.
fn common<T: PartialEq>(records: &[Record], value: impl Fn(&Record) -> T) -> Option<T> {
    let first = value(records.first()?);
    records
        .iter()
        .all(|record| value(record) == first)
        .then_some(first)
}

fn is_coarse(block: &Block) -> bool {
    match block.kind() {
        MemoryKind::Device => !matches!(block.allocation_flags(), FINE_GRAINED | UNCACHED),
        _ => block.flags & NOT_COHERENT != 0,
    }
}

/// The values of an attribute, of which only one has other than one.
fn attribute_values(attribute: u32, pointer: Pointer, size: usize) -> Result<Vec<i32>> {
    if attribute == COHERENCY_MODE
        && let Some(block) =
            ranges::find(pointer)?.filter(|block| block.kind() != MemoryKind::Managed && size > 0)
    {
        block.check_holds(pointer, size)?;
        return Ok(vec![is_coarse(&block).into()]);
    }
    let records = span(pointer, size)?.records();
    let place = |which: fn(&Record) -> Option<Residence>| {
        common(&records, which)
            .flatten()
            .map_or(INVALID_DEVICE_ID, device_id)
    };
    Ok(match attribute {
        READ_MOSTLY => vec![records.iter().all(|record| record.read_mostly).into()],
        PREFERRED_LOCATION => vec![place(|record| record.preferred)],
        LAST_PREFETCH_LOCATION => vec![place(|record| record.last_fetched_to)],
        COHERENCY_MODE => {
            vec![common(&records, |record| record.coarse).map_or(MIXED_GRAIN, i32::from)]
        }
        ACCESSED_BY => {
            let in_all = |one: &Residence| {
                records
                    .iter()
                    .all(|record| record.accessed_by.contains(one))
            };
            let mut ids: Vec<_> = records[0]
                .accessed_by
                .iter()
                .copied()
                .filter(in_all)
                .map(device_id)
                .collect();
            // The host comes last.
            ids.sort_by_key(|&id| id as u32);
            ids
        }
        _ => {
            return Err(
                Code::InvalidValue.because(format_args!("{attribute} is no attribute of a range"))
            );
        }
    })
}

fn get_attribute(
    value: Untyped,
    room: usize,
    attribute: u32,
    pointer: Pointer,
    size: usize,
) -> Result<()> {
    let count = room / size_of::<i32>();
    if count == 0
        || !room.is_multiple_of(size_of::<i32>())
        || (count > 1 && attribute != ACCESSED_BY)
    {
        return Err(
            Code::InvalidValue.because(format_args!("the attribute does not have {room} bytes"))
        );
    }
    let found = attribute_values(attribute, pointer, size)?;
    (0..count).try_for_each(|index| {
        value.set_element(
            index,
            found.get(index).copied().unwrap_or(INVALID_DEVICE_ID),
        )
    })
}

fn get_attributes(
    [values, rooms, attributes]: [Pointer; 3],
    count: usize,
    pointer: Pointer,
    size: usize,
) -> Result<()> {
    if count == 0 {
        return Err(Code::InvalidValue.because("no attribute is asked for"));
    }
    // SAFETY: the application passed three arrays of that length.
    let (values, rooms, attributes) = unsafe {
        (
            slice(values, count)?,
            slice(rooms, count)?,
            slice(attributes, count)?,
        )
    };
    (0..count).try_for_each(|index| {
        get_attribute(
            values[index],
            rooms[index],
            attributes[index],
            pointer,
            size,
        )
    })
}
