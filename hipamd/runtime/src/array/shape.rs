//! The kinds of array, and their sizes.

use super::Format;
use crate::error::{Code, Result, check_flags};

pub const LAYERED: u32 = 0x1;
pub const SURFACE: u32 = 0x2;
pub const CUBEMAP: u32 = 0x4;
pub const GATHER: u32 = 0x8;

const FACES: usize = 6;

/// The largest array of each kind. A layered one ends in its layers, or its faces.
pub struct Limits {
    pub line: usize,
    pub plane: [usize; 2],
    pub volume: [usize; 3],
    pub layered_line: [usize; 2],
    pub layered_plane: [usize; 3],
    pub cubemap: usize,
    pub layered_cubemap: [usize; 2],
}

/// They hold on every device, and for surfaces, gathering and mipmaps too. Within them, a
/// coordinate in a `float` still has seven bits for the filter's weight.
pub const LIMITS: Limits = Limits {
    line: 1 << 17,
    plane: [1 << 17; 2],
    volume: [1 << 14; 3],
    layered_line: [1 << 15, 2048],
    layered_plane: [1 << 15, 1 << 15, 2048],
    cubemap: 1 << 15,
    layered_cubemap: [1 << 15, 2046],
};

/// All that describes an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub format: Format,
    /// In elements, and zero along an axis that the array lacks. Layers and faces count as depth.
    pub extent: [usize; 3],
    pub flags: u32,
}

impl Shape {
    pub fn is_layered(&self) -> bool {
        self.flags & LAYERED != 0
    }

    pub fn is_cubemap(&self) -> bool {
        self.flags & CUBEMAP != 0
    }

    /// The number of axes, without that of the layers and faces.
    pub fn dimensions(&self) -> usize {
        match self.extent {
            [_, 0, _] => 1,
            [_, _, depth] if depth > 0 && !self.is_layered() && !self.is_cubemap() => 3,
            _ => 2,
        }
    }

    /// The elements along each axis, with 1 for an axis that the array lacks.
    pub fn size(&self) -> [usize; 3] {
        self.extent.map(|length| length.max(1))
    }

    /// Like [`Self::size`], with the width in bytes.
    pub fn size_in_bytes(&self) -> [usize; 3] {
        let [width, height, depth] = self.size();
        [width * self.format.size(), height, depth]
    }

    /// The bytes of the whole array, which has no gaps.
    pub fn bytes(&self) -> usize {
        self.size_in_bytes().iter().product()
    }

    pub fn check(&self) -> Result<()> {
        check_flags(self.flags, LAYERED | SURFACE | CUBEMAP | GATHER)?;
        let invalid = |cause| Code::InvalidValue.because(format_args!("{self:?}: {cause}"));
        let largest = self.largest().map_err(invalid)?;
        match self
            .extent
            .iter()
            .zip(largest)
            .all(|(&own, most)| own <= most)
        {
            true => Ok(()),
            false => Err(invalid("it is larger than such an array can be")),
        }
    }

    /// The largest extent of this kind of array, or why there is no such kind.
    fn largest(&self) -> Result<[usize; 3], &'static str> {
        let [width, height, depth] = self.extent;
        if width == 0 {
            return Err("it has no width");
        }
        if self.flags & GATHER != 0 && (height == 0 || depth != 0) {
            return Err("only a 2D array can be gathered from");
        }
        if self.is_cubemap() {
            let [side, faces] = match self.is_layered() {
                true => LIMITS.layered_cubemap,
                false => [LIMITS.cubemap, FACES],
            };
            return match width == height && depth > 0 && depth.is_multiple_of(FACES) {
                true => Ok([side, side, faces]),
                false => Err("a cube has six square faces"),
            };
        }
        match (self.is_layered(), height, depth) {
            (false, 0, 0) => Ok([LIMITS.line, 0, 0]),
            (false, _, 0) => Ok([LIMITS.plane[0], LIMITS.plane[1], 0]),
            (false, 0, _) => Err("it has a depth but no height"),
            (false, _, _) => Ok(LIMITS.volume),
            (true, _, 0) => Err("it has no layers"),
            (true, 0, _) => Ok([LIMITS.layered_line[0], 0, LIMITS.layered_line[1]]),
            (true, _, _) => Ok(LIMITS.layered_plane),
        }
    }

    /// The first `count` levels of a mipmap, or the first alone for zero. Each halves the axes of
    /// the one before, and keeps its layers and faces.
    pub fn levels(&self, count: u32) -> Result<Vec<Self>> {
        self.check()?;
        let axes = self.dimensions();
        let most = self.size()[..axes]
            .iter()
            .fold(1, |most, length| most.max(length.ilog2() + 1));
        if count > most {
            return Err(
                Code::InvalidValue.because(format_args!("{self:?} has at most {most} levels"))
            );
        }
        let level = |number: u32| {
            let mut level = *self;
            level.extent[..axes]
                .iter_mut()
                .for_each(|length| *length = (*length >> number).max(1));
            level
        };
        Ok((0..count.max(1)).map(level).collect())
    }
}
