//! Filling memory with a value.

use crate::boundary::Pointer;
use crate::context::Context;
use crate::copy::When::{self, Later, Now};
use crate::copy::pitched::{Extent, PitchedPointer, Place};
use crate::error::{Code, Result};
use crate::memory::ranges;
use crate::settings::SETTINGS;
use crate::stream::StreamId;
use rocclr::{Command, Fill, MemoryKind, Operation};

entry_points! {
    hipMemset | hipMemset_spt(to: Pointer, value: i32, size: usize) => linear(to, &[value as u8], size, Now);
    hipMemsetAsync | hipMemsetAsync_spt(to: Pointer, value: i32, size: usize, stream: StreamId) =>
        linear(to, &[value as u8], size, Later(stream));
    hipMemset2D | hipMemset2D_spt(to: Pointer, pitch: usize, value: i32, width: usize, height: usize) =>
        fill(Place::rows(to, pitch), &[value as u8], [width, height, 1], Now);
    hipMemset2DAsync | hipMemset2DAsync_spt(
        to: Pointer, pitch: usize, value: i32, width: usize, height: usize, stream: StreamId,
    ) => fill(Place::rows(to, pitch), &[value as u8], [width, height, 1], Later(stream));
    hipMemset3D | hipMemset3D_spt(to: PitchedPointer, value: i32, extent: Extent) =>
        fill(to.at([0; 3]), &[value as u8], extent.0, Now);
    hipMemset3DAsync | hipMemset3DAsync_spt(to: PitchedPointer, value: i32, extent: Extent, stream: StreamId) =>
        fill(to.at([0; 3]), &[value as u8], extent.0, Later(stream));

    hipMemsetD8(to: Pointer, value: u8, count: usize) => linear(to, &[value], count, Now);
    hipMemsetD16(to: Pointer, value: u16, count: usize) => linear(to, &value.to_ne_bytes(), count, Now);
    hipMemsetD32(to: Pointer, value: i32, count: usize) => linear(to, &value.to_ne_bytes(), count, Now);
    hipMemsetD8Async(to: Pointer, value: u8, count: usize, stream: StreamId) =>
        linear(to, &[value], count, Later(stream));
    hipMemsetD16Async(to: Pointer, value: u16, count: usize, stream: StreamId) =>
        linear(to, &value.to_ne_bytes(), count, Later(stream));
    hipMemsetD32Async(to: Pointer, value: i32, count: usize, stream: StreamId) =>
        linear(to, &value.to_ne_bytes(), count, Later(stream));
}

fn linear(to: Pointer, pattern: &[u8], count: usize, when: When) -> Result<()> {
    let size = count.saturating_mul(pattern.len());
    fill(Place::rows(to, size), pattern, [size, 1, 1], when)
}

fn fill(to: Place, pattern: &[u8], extent: [usize; 3], when: When) -> Result<()> {
    if extent.contains(&0) {
        return when.stream().resolve().map(drop);
    }
    if extent[0] > to.pitch || !to.base.0.is_multiple_of(pattern.len() as u64) {
        return Err(
            Code::InvalidValue.because("the rows are wider than their pitch, or misaligned")
        );
    }
    let (block, (target, reach)) = (ranges::get(to.base)?, to.region(extent)?);
    block.check_holds(to.base, reach)?;
    let on_device = block.kind() == MemoryKind::Device;
    let stream = when.stream().resolve_on(if on_device {
        block.context
    } else {
        Context::current()?
    })?;
    if on_device && stream.context != block.context {
        return Err(
            Code::InvalidValue.because("the memory and the stream are on different devices")
        );
    }
    let mut command = Command::new(Operation::Fill(Fill {
        target,
        extent,
        pattern: pattern.into(),
    }));
    command.blocking = when.blocks(on_device);
    // SAFETY: the rows lie in the block, which is freed only after the stream's work.
    unsafe { stream.enqueue(command, SETTINGS.copies) }.map(drop)
}
