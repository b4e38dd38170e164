//! Filling memory with a value.

use crate::boundary::Pointer;
use crate::context::Context;
use crate::copy::When::{self, Later, Now};
use crate::error::{Code, Result};
use crate::ranges;
use crate::settings::SETTINGS;
use crate::stream::StreamId;
use rocclr::{Command, Fill, MemoryKind, Operation, Region};

entry_points! {
    hipMemset | hipMemset_spt(to: Pointer, value: i32, size: usize) => linear(to, &[value as u8], size, Now);
    hipMemsetAsync | hipMemsetAsync_spt(to: Pointer, value: i32, size: usize, stream: StreamId) =>
        linear(to, &[value as u8], size, Later(stream));
    hipMemset2D | hipMemset2D_spt(to: Pointer, pitch: usize, value: i32, width: usize, height: usize) =>
        fill(to, pitch, &[value as u8], [width, height], Now);
    hipMemset2DAsync | hipMemset2DAsync_spt(
        to: Pointer, pitch: usize, value: i32, width: usize, height: usize, stream: StreamId,
    ) => fill(to, pitch, &[value as u8], [width, height], Later(stream));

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
    fill(to, size, pattern, [size, 1], when)
}

fn fill(
    to: Pointer,
    pitch: usize,
    pattern: &[u8],
    [width, height]: [usize; 2],
    when: When,
) -> Result<()> {
    if width == 0 || height == 0 {
        return when.stream().resolve().map(drop);
    }
    if width > pitch || !to.0.is_multiple_of(pattern.len() as u64) {
        return Err(
            Code::InvalidValue.because("the rows are wider than their pitch, or misaligned")
        );
    }
    let (block, span) = (ranges::get(to)?, ranges::span(pitch, width, height)?);
    block.check_holds(to, span)?;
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
        target: Region {
            address: to.0,
            row_pitch: pitch,
            slice_pitch: span,
        },
        extent: [width, height, 1],
        pattern: pattern.into(),
    }));
    command.blocking = when.blocks(on_device);
    // SAFETY: the rows lie in the block, which is freed only after the stream's work.
    unsafe { stream.enqueue(command, SETTINGS.copies) }.map(drop)
}
