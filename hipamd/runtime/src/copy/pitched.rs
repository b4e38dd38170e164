//! Memory that is laid out in rows and slices.

use crate::boundary::Pointer;
use crate::error::{Code, Result};
use rocclr::{Address, Region};

/// `hipExtent`: bytes in a row, rows in a slice, and slices.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Extent(pub [usize; 3]);

/// `hipPitchedPtr`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PitchedPointer {
    pub pointer: Pointer,
    pub pitch: usize,
    pub width: usize,
    pub height: usize,
}

impl PitchedPointer {
    pub fn at(self, position: [usize; 3]) -> Place {
        Place {
            base: self.pointer,
            pitch: self.pitch,
            height: self.height,
            position,
        }
    }
}

/// Where a box starts.
#[derive(Clone, Copy)]
pub struct Place {
    pub base: Pointer,
    pub pitch: usize,
    /// The rows from one slice to the next. It has no meaning within the first slice.
    height: usize,
    position: [usize; 3],
}

impl Place {
    pub fn rows(base: Pointer, pitch: usize) -> Self {
        Self {
            base,
            pitch,
            height: 0,
            position: [0; 3],
        }
    }

    /// The region of a box that is not empty, and the bytes from `base` to its end.
    pub fn region(&self, extent: [usize; 3]) -> Result<(Region, usize)> {
        let [right, bottom, back] =
            std::array::from_fn(|axis| self.position[axis].saturating_add(extent[axis]));
        if right > self.pitch || (back > 1 && bottom > self.height) {
            return Err(Code::InvalidValue.because("the box passes the end of a row or of a slice"));
        }
        let offset = |[x, y, z]: [usize; 3]| {
            let row = z.saturating_mul(self.height).saturating_add(y);
            row.saturating_mul(self.pitch).saturating_add(x)
        };
        let (start, reach) = (offset(self.position), offset([right, bottom - 1, back - 1]));
        if reach > isize::MAX as usize || self.base.0.checked_add(reach as Address).is_none() {
            return Err(Code::InvalidValue.because("the size is beyond the address space"));
        }
        let region = Region {
            address: self.base.0 + start as Address,
            row_pitch: self.pitch,
            slice_pitch: if extent[2] > 1 {
                self.pitch * self.height
            } else {
                reach - start
            },
        };
        Ok((region, reach))
    }
}
