//! Virtual memory: the application reserves addresses and maps physical memory into them.

mod physical;

use crate::boundary::{Out, Pointer, slice};
use crate::context::Context;
use crate::error::{Code, Result};
use crate::memory::location::{Grant, Grants, Location, access_flags};
use crate::memory::ranges::{self, Block, Owner};
use crate::memory::untyped::check_no_flags;
use crate::memory::{as_value, peer};
use crate::stream::StreamId;
use crate::{process, thread};
use parking_lot::{RwLock, RwLockReadGuard};
use physical::{MemoryId, Use};
use rocclr::backend::{Keeper, VirtualMemory};
use rocclr::{Address, PAGE, Protection};
use std::collections::BTreeMap;
use std::ops::Range;

entry_points! {
    hipMemAddressReserve(pointer: Out<Pointer>, size: usize, alignment: usize, wish: Pointer, flags: u64) =>
        pointer.set_with(|| reserve(size, alignment, wish, flags));
    hipMemAddressFree(pointer: Pointer, size: usize) => unreserve(pointer, size);
    hipMemMap(pointer: Pointer, size: usize, offset: usize, memory: MemoryId, flags: u64) =>
        check_no_flags(flags).and_then(|()| map(pointer, size, offset, Use::new(memory)?));
    hipMemUnmap(pointer: Pointer, size: usize) => unmap(pointer, size);
    hipMemSetAccess(pointer: Pointer, size: usize, grants: Pointer, count: usize) => set_access(pointer, size, grants, count);
    hipMemGetAccess(flags: Out<u64>, location: Option<&Location>, pointer: Pointer) => flags.set_with(|| {
        let context = as_value(location.ok_or(Code::InvalidValue)?.context())?;
        Ok(access_flags(access(context, pointer)?).into())
    });
    hipMemRetainAllocationHandle(memory: Out<MemoryId>, pointer: Pointer) =>
        memory.set_with(|| Ok(space()?.mapping(pointer)?.1.memory.retain()));
    hipMemMapArrayAsync(_mappings: Pointer, _count: u32, _stream: StreamId) =>
        Err(Code::NotSupported.because("no device has sparse arrays"));
}

static SPACE: RwLock<Space> = RwLock::new(Space {
    mappings: BTreeMap::new(),
    reservations: BTreeMap::new(),
});

struct Space {
    mappings: BTreeMap<Address, Mapping>,
    reservations: BTreeMap<Address, Reservation>,
}

struct Reservation {
    end: Address,
    context: &'static Context,
    _keeper: Keeper,
}

struct Mapping {
    end: Address,
    grants: Grants,
    _keeper: Keeper,
    memory: Use,
}

fn space() -> Result<RwLockReadGuard<'static, Space>> {
    process::check_fork()?;
    Ok(SPACE.read())
}

fn driver(context: &'static Context) -> Result<&'static dyn VirtualMemory> {
    let lacking = || Code::NotSupported.because("the device has no virtual memory");
    context.device.virtual_memory().ok_or_else(lacking)
}

fn range(pointer: Pointer, size: usize) -> Result<Range<Address>> {
    process::check_fork()?;
    match pointer.0.checked_add(size as Address) {
        Some(end) if size > 0 => Ok(pointer.0..end),
        _ => Err(Code::InvalidValue.because("the range is empty, or beyond the address space")),
    }
}

impl Space {
    /// The mapping that `pointer` lies in, and its start.
    fn mapping(&self, pointer: Pointer) -> Result<(Address, &Mapping)> {
        match self.mappings.range(..=pointer.0).next_back() {
            Some((&start, mapping)) if pointer.0 < mapping.end => Ok((start, mapping)),
            _ => Err(Code::InvalidValue.because(format_args!("nothing is mapped at {pointer:?}"))),
        }
    }

    /// The mappings that cover `range` without a gap, and their starts.
    fn covering(&self, range: &Range<Address>) -> Result<Vec<(Address, &Mapping)>> {
        let (mut found, mut next) = (Vec::new(), range.start);
        while next < range.end {
            let (start, mapping) = self.mapping(Pointer(next))?;
            next = mapping.end;
            found.push((start, mapping));
        }
        Ok(found)
    }

    /// The starts of the mappings that make up exactly `range`.
    fn whole(&self, range: &Range<Address>) -> Result<Vec<Address>> {
        let found = self.covering(range)?;
        match found[0].0 == range.start && found[found.len() - 1].1.end == range.end {
            true => Ok(found.into_iter().map(|(start, _)| start).collect()),
            false => Err(Code::InvalidValue.because("the range has only a part of some mapping")),
        }
    }

    fn check_vacant(&self, range: &Range<Address>) -> Result<()> {
        match self.mappings.range(..range.end).next_back() {
            Some((start, mapping)) if mapping.end > range.start => {
                Err(Code::InvalidValue.because(format_args!("memory is mapped at {start:#x}")))
            }
            _ => Ok(()),
        }
    }

    /// The reservation that has all of `range`.
    fn reservation(&self, range: &Range<Address>) -> Option<&Reservation> {
        let (_, nearest) = self.reservations.range(..=range.start).next_back()?;
        (range.end <= nearest.end).then_some(nearest)
    }

    fn unmap(&mut self, start: Address) {
        ranges::remove(Pointer(start));
        self.mappings.remove(&start);
    }
}

fn reserve(size: usize, alignment: usize, wish: Pointer, flags: u64) -> Result<Pointer> {
    let context = Context::current()?;
    check_no_flags(flags)?;
    if size == 0 || !size.is_multiple_of(PAGE) || alignment.count_ones() > 1 {
        let code = if thread::is_hip6() {
            Code::OutOfMemory
        } else {
            Code::InvalidValue
        };
        return Err(
            code.because("a reservation has whole pages, and a power of two as its alignment")
        );
    }
    let driver = driver(context)?;
    let grain = driver.granularity()?;
    let whole = size
        .checked_next_multiple_of(grain)
        .ok_or(Code::OutOfMemory)?;
    let (start, _keeper) = driver.reserve(whole, alignment.max(grain), wish.0)?;
    let end = start + size as Address;
    SPACE.write().reservations.insert(
        start,
        Reservation {
            end,
            context,
            _keeper,
        },
    );
    Ok(Pointer(start))
}

fn unreserve(pointer: Pointer, size: usize) -> Result<()> {
    let range = range(pointer, size)?;
    let mut space = SPACE.write();
    if space
        .reservations
        .get(&range.start)
        .is_none_or(|reservation| reservation.end != range.end)
    {
        return Err(Code::InvalidValue.because(format_args!(
            "{size} bytes at {pointer:?} are not a reservation"
        )));
    }
    space.check_vacant(&range)?;
    space.reservations.remove(&range.start);
    Ok(())
}

fn map(pointer: Pointer, size: usize, offset: usize, memory: Use) -> Result<()> {
    let (range, context) = (range(pointer, size)?, memory.context);
    let beyond = offset
        .checked_add(size)
        .is_none_or(|end| memory.physical.size().is_some_and(|size| end > size));
    if beyond
        || !(pointer.0 as usize | size | offset).is_multiple_of(driver(context)?.granularity()?)
    {
        return Err(
            Code::InvalidValue.because("the range is not made of whole grains of the memory")
        );
    }
    let mut space = SPACE.write();
    let reservation = space.reservation(&range);
    let reservation = reservation
        .ok_or_else(|| Code::InvalidValue.because("the range is not in one reservation"))?;
    if reservation.context.device.info().kind != context.device.info().kind {
        return Err(
            Code::NotSupported.explained("the addresses were reserved on another kind of device")
        );
    }
    space.check_vacant(&range)?;
    // SAFETY: the range is reserved and vacant. A reservation cannot end before its mappings, and
    // a mapping ends before its use of the memory.
    let _keeper = unsafe { memory.physical.map(range.start, size, offset) }?;
    let mapping = Mapping {
        end: range.end,
        grants: Grants::default(),
        _keeper,
        memory,
    };
    space.mappings.insert(range.start, mapping);
    ranges::insert(Block {
        address: range.start,
        size,
        context,
        flags: 0,
        owner: Owner::Mapping,
    });
    Ok(())
}

/// Waits for the devices whose work may use a range, if it needs more than `remaining`.
fn wait_for_users(
    range: &Range<Address>,
    remaining: impl Fn(&Context) -> Protection,
) -> Result<()> {
    let space = space()?;
    let mappings = space.covering(range)?;
    let loses = |context: &&Context| {
        mappings
            .iter()
            .any(|(_, mapping)| mapping.grants.get(context) > remaining(context))
    };
    let users: Vec<_> = process::contexts()?.iter().filter(loses).collect();
    drop(space);
    users.into_iter().try_for_each(Context::finish)
}

fn unmap(pointer: Pointer, size: usize) -> Result<()> {
    let range = range(pointer, size)?;
    wait_for_users(&range, |_| Protection::None)?;
    let mut space = SPACE.write();
    space
        .whole(&range)?
        .into_iter()
        .for_each(|start| space.unmap(start));
    Ok(())
}

fn set_access(pointer: Pointer, size: usize, grants: Pointer, count: usize) -> Result<()> {
    let range = range(pointer, size)?;
    // SAFETY: the application passed that many.
    let grants = unsafe { slice::<Grant>(grants, count) }?.iter();
    let grants = as_value(grants.map(Grant::check).collect::<Result<Vec<_>>>())?;
    if grants.is_empty() {
        return Err(Code::InvalidValue.because("no access is described"));
    }
    wait_for_users(&range, |context| {
        let own = grants.iter().rfind(|(user, _)| *user == context);
        own.map_or(Protection::ReadWrite, |&(_, protection)| protection)
    })?;
    let mut space = SPACE.write();
    for start in space.whole(&range)? {
        let Some(mapping) = space.mappings.get_mut(&start) else {
            continue;
        };
        for &(user, protection) in &grants {
            if protection == mapping.grants.get(user) {
                continue;
            }
            if user != mapping.memory.context {
                peer::check_link(user, mapping.memory.context)?;
            }
            // SAFETY: the work that needed more has ended.
            unsafe { driver(user)?.protect(start, (mapping.end - start) as usize, protection) }?;
            mapping.grants.set(user, protection);
        }
    }
    Ok(())
}

/// What a device may do with the mapping that `pointer` lies in.
pub fn access(context: &Context, pointer: Pointer) -> Result<Protection> {
    Ok(space()?.mapping(pointer)?.1.grants.get(context))
}

pub fn is_exportable(pointer: Pointer) -> bool {
    SPACE
        .read()
        .mapping(pointer)
        .is_ok_and(|(_, mapping)| mapping.memory.is_exportable())
}

/// Fails unless all of a range is mapped, with the access that is `needed`.
pub fn check_access(start: Pointer, size: usize, needed: Protection) -> Result<()> {
    let range = range(start, size.max(1))?;
    match space()?
        .covering(&range)?
        .iter()
        .find(|(_, mapping)| mapping.grants.most() < needed)
    {
        Some((start, _)) => Err(Code::InvalidValue.because(format_args!(
            "the mapping at {start:#x} has no {needed:?} access"
        ))),
        None => Ok(()),
    }
}

pub fn reset(context: &'static Context) {
    let mut space = SPACE.write();
    let goes = |&(&start, mapping): &(&Address, &Mapping)| {
        let reservation = space.reservation(&(start..mapping.end));
        mapping.memory.context == context
            || reservation.is_some_and(|reservation| reservation.context == context)
    };
    let starts: Vec<_> = space
        .mappings
        .iter()
        .filter(goes)
        .map(|(&start, _)| start)
        .collect();
    starts.into_iter().for_each(|start| space.unmap(start));
    space
        .reservations
        .retain(|_, reservation| reservation.context != context);
    physical::reset(context);
}
