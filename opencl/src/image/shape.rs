//! The sizes of an image and where its texels lie.
//!
//! The layers of an array are the axis after the last dimension, as in the API's origins and regions.

use crate::boundary::FromC;
use crate::error::{Error, INVALID_VALUE, Result, ensure};
use crate::memory::layout::Layout;
use opencl_sys::*;

/// The greatest size along each dimension of a 1D or 2D image, of a 3D image and of an image buffer.
pub const MAX_SIDE: usize = 16384;
pub const MAX_SIDE_3D: usize = 2048;
pub const MAX_BUFFER_WIDTH: usize = 1 << 27;
pub const MAX_LAYERS: usize = 2048;

/// More levels than any image needs to get down to one texel.
const MAX_LEVELS: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ImageKind {
    pub code: cl_mem_object_type,
    pub dimensions: usize,
    pub is_array: bool,
}

impl ImageKind {
    pub fn new(code: cl_mem_object_type) -> Option<Self> {
        let (dimensions, is_array) = match code {
            CL_MEM_OBJECT_IMAGE1D | CL_MEM_OBJECT_IMAGE1D_BUFFER => (1, false),
            CL_MEM_OBJECT_IMAGE1D_ARRAY => (1, true),
            CL_MEM_OBJECT_IMAGE2D => (2, false),
            CL_MEM_OBJECT_IMAGE2D_ARRAY => (2, true),
            CL_MEM_OBJECT_IMAGE3D => (3, false),
            _ => return None,
        };
        Some(Self {
            code,
            dimensions,
            is_array,
        })
    }

    pub fn axes(self) -> usize {
        self.dimensions + usize::from(self.is_array)
    }

    pub fn has_slices(self) -> bool {
        self.is_array || self.dimensions == 3
    }

    fn limit(self, axis: usize) -> usize {
        match self.code {
            _ if axis >= self.dimensions => MAX_LAYERS,
            CL_MEM_OBJECT_IMAGE1D_BUFFER => MAX_BUFFER_WIDTH,
            CL_MEM_OBJECT_IMAGE3D => MAX_SIDE_3D,
            _ => MAX_SIDE,
        }
    }

    /// The bytes from one step to the next along the second and third axes, given a row pitch and a
    /// slice pitch. Zero means packed.
    pub fn steps(self, [row, slice]: [usize; 2]) -> [usize; 2] {
        match self.code {
            CL_MEM_OBJECT_IMAGE1D_ARRAY if slice != 0 => [slice, 0],
            _ if self.axes() == 3 => [row, slice],
            _ => [row, 0],
        }
    }
}

/// One mip level.
#[derive(Clone)]
pub struct Level {
    pub offset: usize,
    /// In texels, and 1 along an axis that the image lacks.
    pub size: [usize; 3],
    /// The row and slice pitch as the API reports them.
    pub pitches: [usize; 2],
    /// The bytes from one texel to the next along the second and third axes.
    pub steps: [usize; 2],
}

#[derive(Clone)]
pub struct Shape {
    pub kind: ImageKind,
    texel_size: usize,
    pub levels: Vec<Level>,
    /// From the first texel to the last.
    pub bytes: usize,
}

impl Shape {
    /// A pitch of zero means packed. The levels follow each other.
    pub fn new(
        kind: ImageKind,
        texel_size: usize,
        size: [usize; 3],
        pitches: [usize; 2],
        level_count: u32,
    ) -> Result<Self> {
        ensure(!size.contains(&0), CL_INVALID_IMAGE_DESCRIPTOR)?;
        let within = (0..3).all(|axis| size[axis] <= kind.limit(axis));
        ensure(within, CL_INVALID_IMAGE_SIZE)?;
        ensure(level_count <= MAX_LEVELS, CL_INVALID_MIP_LEVEL)?;
        let mut shape = Self {
            kind,
            texel_size,
            levels: Vec::new(),
            bytes: 0,
        };
        for level in 0..level_count.max(1) {
            let halved = |axis: usize| match axis < kind.dimensions {
                true => (size[axis] >> level).max(1),
                false => size[axis],
            };
            let added = shape.add_level([0, 1, 2].map(halved), pitches);
            added.ok_or(Error(CL_INVALID_IMAGE_DESCRIPTOR))?;
        }
        Ok(shape)
    }

    fn add_level(&mut self, size: [usize; 3], [row, slice]: [usize; 2]) -> Option<()> {
        let pitch = |given: usize, unit: usize, count: usize| match unit.checked_mul(count)? {
            packed if given == 0 => Some(packed),
            packed => (given >= packed && given.is_multiple_of(unit)).then_some(given),
        };
        let row = pitch(row, self.texel_size, size[0])?;
        let slice = match self.kind.axes() {
            3 => pitch(slice, row, size[1])?,
            _ if self.kind.is_array => pitch(slice, row, 1)?,
            _ => 0,
        };
        let steps = self.kind.steps([row, slice]);
        let whole = Layout::pitched([0; 3], self.extent(size), steps[0], steps[1])?;
        self.levels.push(Level {
            offset: self.bytes,
            size,
            pitches: [row, slice],
            steps,
        });
        self.bytes += whole.span.len();
        Some(())
    }

    /// A size or a position with its first axis in bytes.
    fn extent(&self, [x, y, z]: [usize; 3]) -> [usize; 3] {
        [x * self.texel_size, y, z]
    }

    /// The level that `origin` names, and the position in it.
    pub fn locate(&self, origin: &Origin) -> Result<(&Level, [usize; 3])> {
        let (mut position, axes) = ([0, 1, 2].map(|axis| origin.get(axis)), self.kind.axes());
        if let [only] = &self.levels[..] {
            return Ok((only, position));
        }
        if let Some(unused) = position.get_mut(axes) {
            *unused = 0;
        }
        let level = self.levels.get(origin.get(axes));
        Ok((level.ok_or(Error(CL_INVALID_MIP_LEVEL))?, position))
    }

    /// Where a region lies, and its extent.
    pub fn part(&self, origin: &Origin, region: [usize; 3]) -> Result<(Layout, [usize; 3])> {
        let (level, position) = self.locate(origin)?;
        let room = |axis: usize| level.size[axis].saturating_sub(position[axis]);
        let within = (0..3).all(|axis| (1..=room(axis)).contains(&region[axis]));
        ensure(within, CL_INVALID_VALUE)?;
        let (extent, [row, slice]) = (self.extent(region), level.steps);
        let layout = Layout::pitched(self.extent(position), extent, row, slice);
        Ok((layout.ok_or(INVALID_VALUE)?.moved(level.offset)?, extent))
    }
}

/// Three coordinates, and a fourth if an image with three axes has mip levels.
pub struct Origin(*const usize);

impl FromC<*const usize> for Origin {
    unsafe fn from_c(values: *const usize) -> Result<Self> {
        ensure(!values.is_null(), CL_INVALID_VALUE)?;
        Ok(Self(values))
    }
}

impl Origin {
    fn get(&self, index: usize) -> usize {
        // SAFETY: the caller of `from_c` vouched for the values that `Shape::locate` asks for.
        unsafe { self.0.add(index).read() }
    }
}
