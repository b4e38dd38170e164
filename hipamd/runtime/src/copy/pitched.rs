//! Memory that is laid out in rows and slices.

use crate::boundary::Pointer;
use crate::error::{Code, Result};
use rocclr::{Address, Region};

/// `hipExtent`: bytes or elements in a row, rows in a slice, and slices.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Extent(pub [usize; 3]);

/// `hipPitchedPtr`.
#[derive(Clone, Copy, Debug, Default)]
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
            memory: self,
            position,
        }
    }
}

/// Where a box starts. A pitch or a height of zero stands for the least that holds the box.
#[derive(Clone, Copy)]
pub struct Place {
    pub memory: PitchedPointer,
    pub position: [usize; 3],
}

impl Place {
    pub fn rows(pointer: Pointer, pitch: usize) -> Self {
        PitchedPointer {
            pointer,
            pitch,
            width: pitch,
            height: 0,
        }
        .at([0; 3])
    }

    /// The region of a box that is not empty, and the bytes from the pointer to its end.
    pub fn region(&self, extent: [usize; 3]) -> Result<(Region, usize)> {
        let [right, bottom, back] = far_corner(self.position, extent);
        let or = |given, least| if given == 0 { least } else { given };
        let (pitch, height) = (or(self.memory.pitch, right), or(self.memory.height, bottom));
        // The height has no meaning within the first slice.
        if right > pitch || (back > 1 && bottom > height) {
            return Err(Code::InvalidValue.because("the box passes the end of a row or of a slice"));
        }
        let offset = |[x, y, z]: [usize; 3]| {
            let row = z.saturating_mul(height).saturating_add(y);
            row.saturating_mul(pitch).saturating_add(x)
        };
        let (start, reach) = (offset(self.position), offset([right, bottom - 1, back - 1]));
        let base = self.memory.pointer.0;
        if reach > isize::MAX as usize || base.checked_add(reach as Address).is_none() {
            return Err(Code::InvalidValue.because("the size is beyond the address space"));
        }
        let region = Region {
            address: base + start as Address,
            row_pitch: pitch,
            slice_pitch: if extent[2] > 1 {
                pitch * height
            } else {
                reach - start
            },
        };
        Ok((region, reach))
    }
}

/// Where a box ends along each axis.
pub fn far_corner(position: [usize; 3], extent: [usize; 3]) -> [usize; 3] {
    std::array::from_fn(|axis| position[axis].saturating_add(extent[axis]))
}
