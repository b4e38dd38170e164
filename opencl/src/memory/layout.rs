//! The geometry of a copy: a box of bytes, and where it lies on each side.

use crate::boundary::FromC;
use crate::error::{INVALID_VALUE, Result, ensure};
use opencl_sys::CL_INVALID_VALUE;
use rocclr::{Address, Region};
use std::ops::Range;

/// Where a box lies in some memory. Its rows ascend and do not overlap.
#[derive(Clone)]
pub struct Layout {
    /// From the first byte to the last.
    pub span: Range<usize>,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl Layout {
    pub fn linear(offset: usize, size: usize) -> Result<Self> {
        Ok(Self {
            span: super::span(offset, size)?,
            row_pitch: size,
            slice_pitch: size,
        })
    }

    /// A pitch of zero means that rows or slices are packed.
    pub fn pitched(
        origin: [usize; 3],
        extent: [usize; 3],
        row: usize,
        slice: usize,
    ) -> Option<Self> {
        let row_pitch = if row == 0 { extent[0] } else { row };
        let packed_slice = row_pitch.checked_mul(extent[1])?;
        let slice_pitch = if slice == 0 { packed_slice } else { slice };
        let offset = |[x, y, z]: [usize; 3]| {
            x.checked_add(y.checked_mul(row_pitch)?)?
                .checked_add(z.checked_mul(slice_pitch)?)
        };
        let start = offset(origin)?;
        let length = offset([
            extent[0],
            extent[1].checked_sub(1)?,
            extent[2].checked_sub(1)?,
        ])?;
        let valid = (1..=row_pitch).contains(&extent[0]) && slice_pitch >= packed_slice;
        valid.then_some(Self {
            span: start..start.checked_add(length)?,
            row_pitch,
            slice_pitch,
        })
    }

    /// The same box, `offset` bytes further on.
    pub fn moved(self, offset: usize) -> Result<Self> {
        let start = self.span.start.checked_add(offset).ok_or(INVALID_VALUE)?;
        Ok(Self {
            span: super::span(start, self.span.len())?,
            ..self
        })
    }

    /// Whether a box of `extent` leaves no byte of the span out.
    pub fn is_dense(&self, extent: [usize; 3]) -> bool {
        self.span.len() == extent.iter().product::<usize>()
    }

    /// The ranges that make up a box of `extent`.
    pub fn pieces(&self, extent: [usize; 3]) -> Vec<Range<usize>> {
        if self.is_dense(extent) {
            return vec![self.span.clone()];
        }
        let row = |y: usize, z: usize| self.span.start + y * self.row_pitch + z * self.slice_pitch;
        let starts = (0..extent[2]).flat_map(|z| (0..extent[1]).map(move |y| row(y, z)));
        starts.map(|start| start..start + extent[0]).collect()
    }

    /// The box in memory that starts at `base`.
    pub fn at(&self, base: Address) -> Result<Region> {
        base.checked_add(self.span.end as Address)
            .ok_or(INVALID_VALUE)?;
        Ok(Region {
            address: base + self.span.start as Address,
            row_pitch: self.row_pitch,
            slice_pitch: self.slice_pitch,
        })
    }
}

/// A box and its two layouts, in the order of the call's arguments.
pub struct Geometry {
    pub extent: [usize; 3],
    pub sides: [Layout; 2],
    /// It comes from a call that takes a region.
    pub is_rect: bool,
}

impl Geometry {
    pub fn linear(offsets: [usize; 2], size: usize) -> Result<Self> {
        let [first, second] = offsets.map(|offset| Layout::linear(offset, size));
        Ok(Self {
            extent: [size, 1, 1],
            sides: [first?, second?],
            is_rect: false,
        })
    }

    /// The specification wants at least one pitch in common for a copy within one object.
    pub fn check_pitches_agree(&self) -> Result<()> {
        let [a, b] = &self.sides;
        ensure(
            a.row_pitch == b.row_pitch || a.slice_pitch == b.slice_pitch,
            CL_INVALID_VALUE,
        )
    }
}

/// Two offsets and a size.
impl FromC<(usize, usize, usize)> for Geometry {
    unsafe fn from_c((first, second, size): (usize, usize, usize)) -> Result<Self> {
        Self::linear([first, second], size)
    }
}

/// Two origins, the extent, and each side's row and slice pitch.
type RectArguments = (
    *const usize,
    *const usize,
    *const usize,
    usize,
    usize,
    usize,
    usize,
);

impl FromC<RectArguments> for Geometry {
    unsafe fn from_c(raw: RectArguments) -> Result<Self> {
        // SAFETY: passed on from the caller.
        let [first, second, extent] =
            [raw.0, raw.1, raw.2].map(|three| unsafe { FromC::from_c(three) });
        let extent = extent?;
        let side =
            |origin, row, slice| Layout::pitched(origin, extent, row, slice).ok_or(INVALID_VALUE);
        Ok(Self {
            extent,
            sides: [side(first?, raw.3, raw.4)?, side(second?, raw.5, raw.6)?],
            is_rect: true,
        })
    }
}

/// Whether two boxes of the same extent have a byte in common.
pub fn overlap(a: Region, b: Region, [width, height, depth]: [usize; 3]) -> bool {
    let rows = |region: Region| {
        let slice = move |z| (0..height).map(move |y| region.row(y, z));
        (0..depth).flat_map(slice).peekable()
    };
    let (mut a, mut b) = (rows(a), rows(b));
    while let (Some(&first), Some(&second)) = (a.peek(), b.peek()) {
        if first.abs_diff(second) < width as Address {
            return true;
        }
        if first < second {
            a.next()
        } else {
            b.next()
        };
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn overlap_agrees_with_comparing_every_byte() {
        let extent = [2, 3, 2];
        let bytes = |region: Region| -> BTreeSet<_> {
            (0..12)
                .map(|n| region.row(n / 2 % 3, n / 6) + n as Address % 2)
                .collect()
        };
        let region = |x, row, slice| {
            Layout::pitched([x, 0, 0], extent, row, slice)
                .unwrap()
                .at(0)
                .unwrap()
        };
        for (row, slice) in [(2, 6), (4, 12), (5, 15), (4, 29)] {
            for x in 0..60 {
                let (a, b) = (region(20, 4, 16), region(x, row, slice));
                assert_eq!(
                    overlap(a, b, extent),
                    !bytes(a).is_disjoint(&bytes(b)),
                    "{b:?}"
                );
            }
        }
    }
}
