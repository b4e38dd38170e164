//! Copies and fills of up to three dimensions.

use crate::Address;
use smallvec::SmallVec;

/// Where a box of bytes starts, and the distances between its rows and its slices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub address: Address,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl Region {
    /// A single row.
    pub fn linear(address: Address, size: usize) -> Self {
        Self {
            address,
            row_pitch: size,
            slice_pitch: size,
        }
    }

    /// The start of a row.
    pub fn row(&self, row: usize, slice: usize) -> Address {
        self.address + (row * self.row_pitch + slice * self.slice_pitch) as Address
    }

    /// Whether a box here has no gaps.
    pub fn is_contiguous(&self, [width, rows, slices]: [usize; 3]) -> bool {
        (rows == 1 || self.row_pitch == width) && (slices == 1 || self.slice_pitch == width * rows)
    }
}

/// Which way a copy goes, as the application sees it. It only names the copy in a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heading {
    Unstated,
    ToDevice,
    ToHost,
    OnDevices,
    OnHost,
}

impl Heading {
    /// From whether the source and the target are the memory of a device.
    pub fn between(on_device: [bool; 2]) -> Self {
        match on_device {
            [false, true] => Self::ToDevice,
            [true, false] => Self::ToHost,
            [true, true] => Self::OnDevices,
            [false, false] => Self::OnHost,
        }
    }
}

/// A copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transfer {
    pub source: Region,
    pub target: Region,
    /// Bytes in a row, rows in a slice, and slices.
    pub extent: [usize; 3],
    /// One side is host memory that the queue's device has not pinned.
    pub pageable: bool,
    pub heading: Heading,
}

impl Transfer {
    pub fn linear(source: Address, target: Address, size: usize, pageable: bool) -> Self {
        Self {
            source: Region::linear(source, size),
            target: Region::linear(target, size),
            extent: [size, 1, 1],
            pageable,
            heading: Heading::Unstated,
        }
    }

    pub fn heading(self, heading: Heading) -> Self {
        Self { heading, ..self }
    }

    /// The same copy as a single row, if neither side has gaps.
    pub fn merged(self) -> Self {
        let Self {
            source,
            target,
            extent,
            pageable,
            heading,
        } = self;
        match !extent.contains(&0) && source.is_contiguous(extent) && target.is_contiguous(extent) {
            true => Self::linear(
                source.address,
                target.address,
                extent.iter().product(),
                pageable,
            )
            .heading(heading),
            false => self,
        }
    }
}

/// Repeats a pattern along each row of a region.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fill {
    pub target: Region,
    /// Bytes in a row, which is a multiple of the pattern's length; rows in a slice; and slices.
    pub extent: [usize; 3],
    /// Its length is a power of two up to 128.
    pub pattern: SmallVec<[u8; 16]>,
}

impl Fill {
    pub fn linear(target: Address, size: usize, pattern: &[u8]) -> Self {
        Self {
            target: Region::linear(target, size),
            extent: [size, 1, 1],
            pattern: pattern.into(),
        }
    }

    /// The same fill as a single row, if it has no gaps.
    pub fn merged(self) -> Self {
        match !self.extent.contains(&0) && self.target.is_contiguous(self.extent) {
            true => Self::linear(
                self.target.address,
                self.extent.iter().product(),
                &self.pattern,
            ),
            false => self,
        }
    }
}
