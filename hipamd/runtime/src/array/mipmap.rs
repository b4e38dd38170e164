//! Mipmapped arrays. Programs may read the struct that a handle points to, so it is an address.

use super::{Array, ArrayId, ChannelDesc, Descriptor, Shape};
use super::{already_freed, check_may_free, described, required};
use crate::boundary::{Out, Pointer};
use crate::context::Context;
use crate::copy::pitched::Extent;
use crate::error::{Code, Result};
use crate::memory::allocation;
use crate::{graph, process};
use parking_lot::Mutex;
use rocclr::{ALIGNMENT, Address, MemoryKind};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

entry_points! {
    hipMallocMipmappedArray(
        mipmap: Out<MipmapId>, channels: Option<&ChannelDesc>, extent: Extent, levels: u32, flags: u32,
    ) => mipmap.set_with(|| create(described(channels, extent, flags)?, levels));
    hipMipmappedArrayCreate(mipmap: Out<MipmapId>, description: Option<&Descriptor>, levels: u32) =>
        mipmap.set_with(|| create(required(description)?.shape()?, levels));
    hipFreeMipmappedArray(mipmap: MipmapId) => free(mipmap);
    hipMipmappedArrayDestroy(mipmap: MipmapId) => free(mipmap);
    hipGetMipmappedArrayLevel(array: Out<ArrayId>, mipmap: MipmapId, level: u32) =>
        array.set_with(|| mipmap.get()?.level(level));
    hipMipmappedArrayGetLevel(array: Out<ArrayId>, mipmap: MipmapId, level: u32) =>
        array.set_with(|| mipmap.get()?.level(level));
}

/// So many mipmaps must end before the handle of an earlier one can be given out again.
const RESTING: usize = 4096;

static MIPMAPS: Mutex<Mipmaps> = Mutex::new(Mipmaps {
    live: BTreeMap::new(),
    ended: VecDeque::new(),
});

struct Mipmaps {
    live: BTreeMap<MipmapId, Arc<Mipmap>>,
    ended: VecDeque<Arc<Summary>>,
}

/// A `hipMipmappedArray_t`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct MipmapId(Address);

/// `hipMipmappedArray`. The runtime never reads it.
#[repr(C)]
struct Summary {
    data: Pointer,
    channels: ChannelDesc,
    kind: u32,
    extent: [u32; 3],
    first_and_last_level: [u32; 2],
    flags: u32,
    format: u32,
    channel_count: u32,
}

pub struct Mipmap {
    summary: Arc<Summary>,
    /// There is at least one.
    levels: Vec<Arc<Array>>,
}

impl MipmapId {
    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    pub fn get(self) -> Result<Arc<Mipmap>> {
        process::check_fork()?;
        let found = MIPMAPS.lock().live.get(&self).cloned();
        found.ok_or_else(|| {
            Code::InvalidHandle.because(format_args!("{:#x} is not a live mipmapped array", self.0))
        })
    }
}

impl Mipmap {
    /// Takes over arrays whose shapes come from [`Shape::levels`].
    pub fn of(levels: Vec<Arc<Array>>) -> Result<Arc<Self>> {
        let first = levels
            .first()
            .ok_or_else(|| Code::InvalidValue.because("there are no levels"))?;
        let Shape {
            format,
            extent,
            flags,
        } = first.shape;
        let summary = Arc::new(Summary {
            data: Pointer::NULL,
            channels: format.channel_desc(),
            kind: 0,
            extent: extent.map(|length| length as u32),
            first_and_last_level: [0, levels.len() as u32 - 1],
            flags,
            format: format.driver_format(),
            channel_count: format.channels,
        });
        let mipmap = Arc::new(Self { summary, levels });
        MIPMAPS.lock().live.insert(mipmap.id(), mipmap.clone());
        Ok(mipmap)
    }

    pub fn id(&self) -> MipmapId {
        MipmapId(Arc::as_ptr(&self.summary) as Address)
    }

    pub fn levels(&self) -> &[Arc<Array>] {
        &self.levels
    }

    fn level(&self, number: u32) -> Result<ArrayId> {
        let level = self.levels.get(number as usize).map(|level| level.id());
        level.ok_or_else(|| {
            Code::InvalidValue.because(format_args!("the last level is {}", self.levels.len() - 1))
        })
    }

    /// Ends the handle and those of the levels, and says whether it was live.
    pub fn retire(&self) -> bool {
        let mut all = MIPMAPS.lock();
        if all.live.remove(&self.id()).is_none() {
            return false;
        }
        if all.ended.len() == RESTING {
            all.ended.pop_front();
        }
        all.ended.push_back(self.summary.clone());
        drop(all);
        self.levels.iter().for_each(|level| level.retire());
        true
    }
}

fn create(shape: Shape, count: u32) -> Result<MipmapId> {
    graph::check_unsafe()?;
    let (context, shapes) = (Context::current()?, shape.levels(count)?);
    let room = |shape: &Shape| shape.bytes().next_multiple_of(ALIGNMENT);
    let memory = allocation::obtain(context, shapes.iter().map(room).sum(), MemoryKind::Device)?;
    let (mut levels, mut address) = (Vec::new(), memory.address());
    for shape in shapes {
        let level = Array::over(context, shape, address, memory.clone());
        levels.push(level.inspect_err(|_| levels.iter().map(Arc::as_ref).for_each(Array::retire))?);
        address += room(&shape) as Address;
    }
    Ok(Mipmap::of(levels)?.id())
}

fn free(id: MipmapId) -> Result<()> {
    check_may_free(id.is_null())?;
    // Any kernel may hold an address, so `mipmap` keeps the memory until they have all ended.
    let mipmap = id.get().map_err(already_freed)?;
    match mipmap.retire() {
        true => mipmap.levels[0].context.finish(),
        false => Err(Code::ContextIsDestroyed.because("another thread has freed it")),
    }
}

pub fn reset(context: &'static Context) {
    let all: Vec<_> = MIPMAPS.lock().live.values().cloned().collect();
    for mipmap in all
        .iter()
        .filter(|mipmap| mipmap.levels[0].context == context)
    {
        mipmap.retire();
    }
}
