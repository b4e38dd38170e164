//! Reads, writes, copies, fills and maps of images. Each is the same command as for a box in a buffer.

use super::shape::Origin;
use crate::boundary::{FromC, HostPointer, Out, Ref};
use crate::enqueue::Events;
use crate::error::{INVALID_VALUE, Result, ensure};
use crate::memory::layout::{Geometry, Layout};
use crate::memory::transfer::{self, Direction, READ, WRITE};
use crate::memory::{Memory, placement};
use crate::queue::Queue;
use opencl_sys::*;
use std::ffi::c_void;

/// An origin and a region.
pub struct Section(Origin, [usize; 3]);

impl FromC<(*const usize, *const usize)> for Section {
    unsafe fn from_c((origin, region): (*const usize, *const usize)) -> Result<Self> {
        // SAFETY: passed on from the caller.
        unsafe { Ok(Self(FromC::from_c(origin)?, FromC::from_c(region)?)) }
    }
}

impl Section {
    fn of(&self, memory: &Memory) -> Result<(Layout, [usize; 3])> {
        memory.image()?.shape.part(&self.0, self.1)
    }
}

/// A row pitch and a slice pitch, or the places for them.
pub struct Pitches<T>([T; 2]);

impl<C, T: FromC<C>> FromC<(C, C)> for Pitches<T> {
    unsafe fn from_c((row, slice): (C, C)) -> Result<Self> {
        // SAFETY: passed on from the caller.
        unsafe { Ok(Self([T::from_c(row)?, T::from_c(slice)?])) }
    }
}

fn geometry(sides: [Layout; 2], extent: [usize; 3]) -> Geometry {
    Geometry {
        extent,
        sides,
        is_rect: true,
    }
}

pub fn with_host<const DIRECTION: Direction>(
    queue: Ref<Queue>,
    image: Ref<Memory>,
    blocking: bool,
    section: Section,
    Pitches(pitches): Pitches<usize>,
    host: HostPointer,
    events: Events,
) -> Result<()> {
    let (inside, extent) = section.of(&image)?;
    let [row, slice] = image.image()?.shape.kind.steps(pitches);
    let outside = Layout::pitched([0; 3], extent, row, slice).ok_or(INVALID_VALUE)?;
    let kind = match DIRECTION {
        READ => CL_COMMAND_READ_IMAGE,
        WRITE => CL_COMMAND_WRITE_IMAGE,
    };
    let geometry = geometry([inside, outside], extent);
    transfer::with_host::<DIRECTION>(kind, &queue, &image, blocking, geometry, host, events)
}

pub fn copy(
    queue: Ref<Queue>,
    from: Ref<Memory>,
    to: Ref<Memory>,
    source: Origin,
    target: Origin,
    region: [usize; 3],
    events: Events,
) -> Result<()> {
    let (first, second) = (from.image()?, to.image()?);
    for memory in [&from, &to] {
        queue.context.check_same(&memory.context)?;
    }
    ensure(first.format == second.format, CL_IMAGE_FORMAT_MISMATCH)?;
    let (source, extent) = first.shape.part(&source, region)?;
    let (target, _) = second.shape.part(&target, region)?;
    let geometry = geometry([source, target], extent);
    transfer::between(
        CL_COMMAND_COPY_IMAGE,
        &queue,
        [&from, &to],
        geometry,
        events,
    )
}

/// A region of `image`, and the same texels packed at `offset` in `buffer`.
fn beside_buffer(
    image: &Memory,
    section: Section,
    buffer: &Ref<Memory>,
    offset: usize,
) -> Result<Geometry> {
    buffer.check_is_buffer()?;
    let (inside, extent) = section.of(image)?;
    let is_alias = image.image()?.shape.kind.code == CL_MEM_OBJECT_IMAGE1D_BUFFER
        && image.parent.as_ref() == Some(buffer);
    ensure(!is_alias, CL_INVALID_MEM_OBJECT)?;
    let packed = Layout::pitched([0; 3], extent, 0, 0).ok_or(INVALID_VALUE)?;
    Ok(geometry([inside, packed.moved(offset)?], extent))
}

pub fn to_buffer(
    queue: Ref<Queue>,
    image: Ref<Memory>,
    buffer: Ref<Memory>,
    section: Section,
    offset: usize,
    events: Events,
) -> Result<()> {
    let geometry = beside_buffer(&image, section, &buffer, offset)?;
    let kind = CL_COMMAND_COPY_IMAGE_TO_BUFFER;
    transfer::between(kind, &queue, [&image, &buffer], geometry, events)
}

pub fn from_buffer(
    queue: Ref<Queue>,
    buffer: Ref<Memory>,
    image: Ref<Memory>,
    offset: usize,
    section: Section,
    events: Events,
) -> Result<()> {
    let mut geometry = beside_buffer(&image, section, &buffer, offset)?;
    geometry.sides.reverse();
    let kind = CL_COMMAND_COPY_BUFFER_TO_IMAGE;
    transfer::between(kind, &queue, [&buffer, &image], geometry, events)
}

pub fn fill(
    queue: Ref<Queue>,
    memory: Ref<Memory>,
    colour: HostPointer,
    section: Section,
    events: Events,
) -> Result<()> {
    let image = memory.image()?;
    let given = colour.address().ok_or(INVALID_VALUE)? as *const u32;
    let count = if image.format.order == CL_DEPTH { 1 } else { 4 };
    let mut colour = [0; 4];
    for (index, channel) in colour[..count].iter_mut().enumerate() {
        // SAFETY: the application gives one value for a depth image, and four for any other.
        *channel = unsafe { given.add(index).read_unaligned() };
    }
    let pattern = &image.texel.pack(colour)[..image.texel.size];
    let part = section.of(&memory)?;
    transfer::fill_box(
        CL_COMMAND_FILL_IMAGE,
        &queue,
        &memory,
        part,
        pattern,
        events,
    )
}

pub fn map(
    queue: Ref<Queue>,
    memory: Ref<Memory>,
    blocking: bool,
    flags: cl_map_flags,
    section: Section,
    Pitches([row, slice]): Pitches<Out<usize>>,
    events: Events,
) -> Result<*mut c_void> {
    let shape = &memory.image()?.shape;
    let row = row.required()?;
    ensure(
        slice.is_wanted() || !shape.kind.has_slices(),
        CL_INVALID_VALUE,
    )?;
    let (pitches, part) = (shape.locate(&section.0)?.0.pitches, section.of(&memory)?);
    let kind = CL_COMMAND_MAP_IMAGE;
    let pointer = placement::map_box(kind, &queue, &memory, blocking, flags, part, events)?;
    row.set(pitches[0]);
    slice.set(pitches[1]);
    Ok(pointer)
}
