//! Filling memory with a value.

use super::order::When::{Later, Now};
use super::pitched::{Extent, PitchedPointer, Place};
use crate::boundary::Pointer;
use crate::context::Context;
use crate::error::{Code, Result};
use crate::memory::ranges::{self, Block};
use crate::stream::StreamId;
use rocclr::{MemoryKind, Node, Region, Step};
use std::sync::Arc;

entry_points! {
    hipMemset | hipMemset_spt(to: Pointer, value: i32, size: usize) => Now.fill(Fill::linear(to, value as u32, 1, size)?);
    hipMemsetAsync | hipMemsetAsync_spt(to: Pointer, value: i32, size: usize, stream: StreamId) =>
        Later(stream).fill(Fill::linear(to, value as u32, 1, size)?);
    hipMemset2D | hipMemset2D_spt(to: Pointer, pitch: usize, value: i32, width: usize, height: usize) =>
        Now.fill(Fill::rows(to, pitch, value as u32, 1, [width, height])?);
    hipMemset2DAsync | hipMemset2DAsync_spt(
        to: Pointer, pitch: usize, value: i32, width: usize, height: usize, stream: StreamId,
    ) => Later(stream).fill(Fill::rows(to, pitch, value as u32, 1, [width, height])?);
    hipMemset3D | hipMemset3D_spt(to: PitchedPointer, value: i32, extent: Extent) =>
        Now.fill(Fill::new(to, value as u32, 1, extent.0)?);
    hipMemset3DAsync | hipMemset3DAsync_spt(to: PitchedPointer, value: i32, extent: Extent, stream: StreamId) =>
        Later(stream).fill(Fill::new(to, value as u32, 1, extent.0)?);

    hipMemsetD8(to: Pointer, value: u8, count: usize) => Now.fill(Fill::linear(to, value.into(), 1, count)?);
    hipMemsetD16(to: Pointer, value: u16, count: usize) => Now.fill(Fill::linear(to, value.into(), 2, count)?);
    hipMemsetD32(to: Pointer, value: u32, count: usize) => Now.fill(Fill::linear(to, value, 4, count)?);
    hipMemsetD8Async(to: Pointer, value: u8, count: usize, stream: StreamId) =>
        Later(stream).fill(Fill::linear(to, value.into(), 1, count)?);
    hipMemsetD16Async(to: Pointer, value: u16, count: usize, stream: StreamId) =>
        Later(stream).fill(Fill::linear(to, value.into(), 2, count)?);
    hipMemsetD32Async(to: Pointer, value: u32, count: usize, stream: StreamId) =>
        Later(stream).fill(Fill::linear(to, value, 4, count)?);

    hipMemsetD2D8(to: Pointer, pitch: usize, value: u8, count: usize, height: usize) =>
        Now.fill(Fill::rows(to, pitch, value.into(), 1, [count, height])?);
    hipMemsetD2D16(to: Pointer, pitch: usize, value: u16, count: usize, height: usize) =>
        Now.fill(Fill::rows(to, pitch, value.into(), 2, [count, height])?);
    hipMemsetD2D32(to: Pointer, pitch: usize, value: u32, count: usize, height: usize) =>
        Now.fill(Fill::rows(to, pitch, value, 4, [count, height])?);
    hipMemsetD2D8Async(to: Pointer, pitch: usize, value: u8, count: usize, height: usize, stream: StreamId) =>
        Later(stream).fill(Fill::rows(to, pitch, value.into(), 1, [count, height])?);
    hipMemsetD2D16Async(to: Pointer, pitch: usize, value: u16, count: usize, height: usize, stream: StreamId) =>
        Later(stream).fill(Fill::rows(to, pitch, value.into(), 2, [count, height])?);
    hipMemsetD2D32Async(to: Pointer, pitch: usize, value: u32, count: usize, height: usize, stream: StreamId) =>
        Later(stream).fill(Fill::rows(to, pitch, value, 4, [count, height])?);
}

/// A checked fill, with its numbers as they were given. It keeps its memory alive.
#[derive(Clone)]
pub struct Fill {
    pub to: PitchedPointer,
    /// Its low bytes are the element.
    pub value: u32,
    /// 1, 2 or 4.
    pub element_size: usize,
    /// Elements in a row, rows in a slice, and slices.
    pub extent: [usize; 3],
    region: Region,
    /// `None` if the fill is empty.
    pub(super) block: Option<Block>,
}

impl Fill {
    pub fn new(
        to: PitchedPointer,
        value: u32,
        element_size: usize,
        extent: [usize; 3],
    ) -> Result<Self> {
        if !matches!(element_size, 1 | 2 | 4) {
            return Err(Code::InvalidValue.because("an element has 1, 2 or 4 bytes"));
        }
        let mut fill = Self {
            to,
            value,
            element_size,
            extent,
            region: Region::linear(0, 0),
            block: None,
        };
        if fill.is_empty() {
            return Ok(fill);
        }
        let bytes = fill.extent_in_bytes();
        // The pitch of a single row has no meaning.
        let place = if bytes[1..] == [1, 1] {
            Place::rows(to.pointer, bytes[0])
        } else {
            to.at([0; 3])
        };
        if bytes[0] > place.memory.pitch || !to.pointer.0.is_multiple_of(element_size as u64) {
            return Err(
                Code::InvalidValue.because("the rows are wider than their pitch, or misaligned")
            );
        }
        let (block, (region, reach)) = (ranges::get(to.pointer)?, place.region(bytes)?);
        block.check_writable(to.pointer, reach)?;
        (fill.region, fill.block) = (region, Some(block));
        Ok(fill)
    }

    /// `height` rows of `count` elements.
    pub fn rows(
        to: Pointer,
        pitch: usize,
        value: u32,
        element_size: usize,
        [count, height]: [usize; 2],
    ) -> Result<Self> {
        Self::new(
            Place::rows(to, pitch).memory,
            value,
            element_size,
            [count, height, 1],
        )
    }

    fn linear(to: Pointer, value: u32, element_size: usize, count: usize) -> Result<Self> {
        Self::rows(to, 0, value, element_size, [count, 1])
    }

    pub fn is_empty(&self) -> bool {
        self.extent.contains(&0)
    }

    /// The device whose own memory this is. Every device can fill any other.
    pub fn owner(&self) -> Option<&'static Context> {
        let block = self.block.as_ref()?;
        (block.kind() == MemoryKind::Device).then_some(block.context)
    }

    fn extent_in_bytes(&self) -> [usize; 3] {
        let [count, height, depth] = self.extent;
        [count.saturating_mul(self.element_size), height, depth]
    }

    pub(super) fn work(&self) -> rocclr::Fill {
        let pattern = self.value.to_le_bytes()[..self.element_size].into();
        rocclr::Fill {
            target: self.region,
            extent: self.extent_in_bytes(),
            pattern,
        }
        .merged()
    }

    /// The node for a graph of a device that can reach the memory.
    pub fn node(&self) -> Node {
        let mut node = Node::new(Step::Fill(self.work()));
        node.keeps.push(Arc::new(self.clone()));
        node
    }
}
