//! Pools, from which memory is allocated and freed in the order of a stream.
//!
//! A pool divides chunks of ordinary device memory. A freed block is at once there for the stream
//! that freed it and for those that have waited for that, and for any other once it has been passed.

mod attributes;
mod heap;
mod lifetime;
mod order;
mod sharing;
mod spares;

pub use lifetime::{Properties, reclaim, reset, settle};
pub use order::{Frees, Mark};
pub use spares::bytes as spare_bytes;

use crate::boundary::{Handle, Out, Pointer};
use crate::context::Context;
use crate::error::{Code, Result};
use crate::memory::allocation::{obtain, take_back};
use crate::memory::as_value;
use crate::memory::location::Grants;
use crate::memory::ranges::{self, Block, Owner};
use crate::stream::{Stream, StreamId};
use crate::{graph, thread};
use heap::{GRAIN, Heap};
use order::Point;
use parking_lot::Mutex;
use rocclr::{ALIGNMENT, Address, Allocation, MemoryKind, Protection};
use std::sync::{Arc, OnceLock};

entry_points! {
    hipMallocAsync(pointer: Out<Pointer>, size: usize, stream: StreamId) => pointer.set_with(|| {
        let stream = resolve(stream)?;
        allocate(&lifetime::current(stream.context)?, size, &stream)
    });
    hipMallocFromPoolAsync(pointer: Out<Pointer>, size: usize, pool: PoolId, stream: StreamId) =>
        pointer.set_with(|| allocate(&as_value(pool.get())?, size, &resolve(stream)?));
    hipFreeAsync(pointer: Pointer, stream: StreamId) => free(pointer, &resolve(stream)?);
}

/// On the host, a pool that has this fraction of all memory unused releases it before it grows.
const IDLE_DIVISOR: u64 = 8;

pub type PoolId = Handle<Pool>;

pub struct Pool {
    context: &'static Context,
    id: OnceLock<PoolId>,
    role: Role,
    /// The most that it may reserve.
    limit: usize,
    state: Mutex<State>,
}

object!(Pool, b'P', "pool");

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Default,
    Private,
    /// Other processes know it by this key.
    Exportable(u64),
    /// It stands for the exportable pool with this key.
    Imported(u64),
}

#[derive(Default)]
struct State {
    heap: Heap,
    reuse: Reuse,
    /// It keeps this much when the host waits.
    threshold: usize,
    used: usize,
    most_used: usize,
    most_reserved: usize,
    grants: Grants,
    /// It may have something to do when the host next waits.
    unsettled: bool,
}

/// When a stream may take what another has freed, before the host has waited for that.
#[derive(Clone, Copy)]
struct Reuse {
    /// If it has waited for an event after the free.
    after_events: bool,
    /// If the free has been passed.
    if_passed: bool,
    /// By being made to wait, if there is no other memory.
    by_waiting: bool,
}

impl Default for Reuse {
    fn default() -> Self {
        Self {
            after_events: true,
            if_passed: true,
            by_waiting: true,
        }
    }
}

/// A block's address and chunk.
type Place = (Address, Arc<Allocation>);

impl State {
    fn count(&mut self, size: usize) {
        self.used += size;
        self.most_used = self.most_used.max(self.used);
        self.most_reserved = self.most_reserved.max(self.heap.reserved());
    }
}

impl Pool {
    pub fn id(&self) -> PoolId {
        self.id.get().copied().unwrap_or_default()
    }

    pub fn is_exportable(&self) -> bool {
        matches!(self.role, Role::Exportable(_))
    }

    pub fn access(&self, context: &Context) -> Protection {
        match context == self.context {
            true => Protection::ReadWrite,
            false => self.state.lock().grants.get(context),
        }
    }

    /// Takes a block from the `large` chunks or the small ones, by its own rules or by `rules`.
    fn reuse(
        &self,
        size: usize,
        large: bool,
        stream: &Stream,
        rules: Option<Reuse>,
    ) -> Option<Place> {
        let mut state = self.state.lock();
        let (rules, frees) = (rules.unwrap_or(state.reuse), &stream.frees);
        let place = state
            .heap
            .take(size.next_multiple_of(ALIGNMENT), large, |point| {
                frees.has(point)
                    || (rules.if_passed && point.is_passed())
                    || (rules.after_events && frees.follows(point))
            })?;
        state.count(size);
        Some(place)
    }

    /// Takes a block from a new chunk.
    fn grow(&self, size: usize) -> Result<Place> {
        let (device, taken) = (self.context.device, size.next_multiple_of(ALIGNMENT));
        let room = || self.limit - self.state.lock().heap.reserved();
        let state = self.state.lock();
        let idle = (state.heap.reserved() - state.used) as u64;
        drop(state);
        // The host promises more memory than it has, so no failure would make the pool give way.
        let hoards =
            device.info().shares_host_memory && idle > device.info().memory_size / IDLE_DIVISOR;
        if hoards || room() < taken {
            self.trim(0);
        }
        let whole = taken
            .next_multiple_of(GRAIN)
            .min(room() / ALIGNMENT * ALIGNMENT);
        let full = || {
            Code::OutOfMemory.because(format_args!("the pool is limited to {} bytes", self.limit))
        };
        if whole < taken {
            return Err(full());
        }
        let chunk = match spares::take(device, whole) {
            Some(spare) => spare,
            None => obtain(self.context, whole, MemoryKind::Device)?,
        };
        if self.is_exportable() {
            // SAFETY: no block of the chunk is in use.
            unsafe { chunk.export() }?;
        }
        let mut state = self.state.lock();
        if state.heap.reserved() + whole > self.limit {
            return Err(full());
        }
        state.heap.add(chunk.clone(), taken);
        state.count(size);
        Ok((chunk.address(), chunk))
    }

    fn take(&self, size: usize, stream: &Stream) -> Result<Place> {
        let large = size > GRAIN;
        if let Some(place) = self.reuse(size, large, stream, None) {
            return Ok(place);
        }
        let (mut pending, rules) = {
            let state = self.state.lock();
            (state.heap.pending(), state.reuse)
        };
        pending.retain(|point| !stream.frees.has(point));
        if rules.if_passed && !pending.is_empty() {
            pending.iter().for_each(Point::refresh);
            if let Some(place) = self.reuse(size, large, stream, None) {
                return Ok(place);
            }
        }
        match self.grow(size) {
            Err(Code::OutOfMemory) => {}
            result => return result,
        }
        let anywhere = |rules| {
            [false, true]
                .into_iter()
                .find_map(|large| self.reuse(size, large, stream, rules))
        };
        let mut place = anywhere(None);
        if place.is_none() && rules.by_waiting {
            pending.iter().try_for_each(|point| point.hold(stream))?;
            place = anywhere(Some(Reuse::default()));
        }
        place.ok_or(Code::OutOfMemory)
    }

    /// Frees unused chunks while more than `keep` bytes are reserved, and says whether it did.
    fn trim(&self, keep: usize) -> bool {
        let pending = self.state.lock().heap.pending();
        pending.iter().for_each(Point::refresh);
        let mut state = self.state.lock();
        state.heap.settle();
        let released = state.heap.release(keep);
        drop(state);
        !released.is_empty()
    }
}

/// These calls report any bad stream as a bad handle.
fn resolve(stream: StreamId) -> Result<Arc<Stream>> {
    stream.resolve().map_err(|code| match code {
        Code::ContextIsDestroyed => Code::InvalidHandle,
        other => other,
    })
}

fn allocate(pool: &Arc<Pool>, size: usize, stream: &Arc<Stream>) -> Result<Pointer> {
    let context = pool.context;
    if matches!(pool.role, Role::Imported(_)) {
        return Err(Code::InvalidValue.because("only the exporting process allocates from a pool"));
    }
    if size == 0 {
        return Ok(Pointer::NULL);
    }
    if size as u64 > context.device.info().max_allocation {
        return Err(Code::OutOfMemory);
    }
    if let Some(pointer) = graph::allocate_async(stream, size)? {
        return Ok(pointer);
    }
    let (address, chunk) = pool.take(size, stream)?;
    ranges::insert(Block {
        address,
        size,
        context,
        flags: 0,
        owner: Owner::Pool(chunk, pool.clone()),
    });
    Ok(Pointer(address))
}

fn free(pointer: Pointer, stream: &Arc<Stream>) -> Result<()> {
    if pointer.is_null() {
        return match thread::is_hip6() {
            true => Err(ranges::unknown(pointer)),
            false => Ok(()),
        };
    }
    if graph::free(pointer, Some(stream))? {
        return Ok(());
    }
    let Some(block) = take_back(pointer, Some(MemoryKind::Device))? else {
        return Ok(());
    };
    let issued = Point::issue(stream, block.allocation().cloned());
    put_back(
        &block,
        Some(issued.inspect_err(|_| ranges::insert(block.clone()))?),
    );
    Ok(())
}

/// Returns a block to its pool, if it has one, for use `after` a free or else at once.
pub(super) fn put_back(block: &Block, after: Option<Point>) {
    if let Owner::Pool(chunk, pool) = &block.owner
        && !matches!(pool.role, Role::Imported(_))
    {
        let mut state = pool.state.lock();
        state.used -= block.size;
        state.heap.put(
            block.address,
            block.size.next_multiple_of(ALIGNMENT),
            chunk.clone(),
            after,
        );
        lifetime::unsettle(&mut state);
    }
}
