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
}

impl Transfer {
    pub fn linear(source: Address, target: Address, size: usize, pageable: bool) -> Self {
        Self {
            source: Region::linear(source, size),
            target: Region::linear(target, size),
            extent: [size, 1, 1],
            pageable,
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
}
