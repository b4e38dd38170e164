//! A copy that has been checked, and that remembers how it was asked for.

use super::pitched::{Place, far_corner};
use crate::array::{Array, ArrayId};
use crate::boundary::Pointer;
use crate::code::registry;
use crate::context::Context;
use crate::error::{Code, Result};
use crate::memory::ranges::{self, Block};
use rocclr::{Address, MemoryKind, Region};
use std::sync::Arc;

/// `hipMemcpyKind`. The pointers decide the real direction; this says which must be HIP's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Direction(u32);

/// `hipMemoryType`: what the caller says that one side of a copy is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Claim(u32);

impl Claim {
    pub const HOST: Self = Self(1);
    pub const DEVICE: Self = Self(2);
    pub const MANAGED: Self = Self(3);
    pub const ARRAY: Self = Self(10);
    pub const UNIFIED: Self = Self(11);
}

impl Direction {
    pub const ON_HOST: Self = Self(0);
    pub const TO_DEVICE: Self = Self(1);
    pub const TO_HOST: Self = Self(2);
    pub const ON_DEVICE: Self = Self(3);
    pub const INFERRED: Self = Self(4);
    pub const ON_DEVICE_BY_DMA: Self = Self(1024);

    /// What it says of the target and of the source.
    fn claims(self) -> Result<[Claim; 2]> {
        match self {
            Self::ON_HOST => Ok([Claim::HOST; 2]),
            Self::TO_DEVICE => Ok([Claim::DEVICE, Claim::HOST]),
            Self::TO_HOST => Ok([Claim::HOST, Claim::DEVICE]),
            Self::ON_DEVICE | Self::ON_DEVICE_BY_DMA => Ok([Claim::DEVICE; 2]),
            Self::INFERRED => Ok([Claim::UNIFIED; 2]),
            _ => {
                Err(Code::InvalidMemcpyDirection
                    .because(format_args!("{} is no kind of copy", self.0)))
            }
        }
    }

    /// The one that says this of the target and of the source, or else the inferred one.
    pub(super) fn claiming(claims: [Claim; 2]) -> Self {
        let claims = claims.map(|claim| {
            if claim == Claim::ARRAY {
                Claim::DEVICE
            } else {
                claim
            }
        });
        let found = (0..Self::INFERRED.0)
            .map(Self)
            .find(|direction| direction.claims() == Ok(claims));
        found.unwrap_or(Self::INFERRED)
    }
}

/// Where one side of a copy starts.
#[derive(Clone)]
pub enum Spot {
    Memory(Place),
    /// With a position whose `x` counts bytes.
    Array(Arc<Array>, [usize; 3]),
    /// With an offset into its first slice, whose rows are taken as one.
    Unrolled(Arc<Array>, usize),
}

impl Spot {
    pub(super) fn rows(pointer: Pointer, pitch: usize) -> Self {
        Self::Memory(Place::rows(pointer, pitch))
    }

    /// For the calls to which a null array is a missing argument, and no bad handle.
    pub(super) fn in_array(array: ArrayId, position: [usize; 3]) -> Result<Self> {
        match array.value() {
            0 => Err(Code::InvalidValue.because("the array is null")),
            _ => Ok(Self::Array(array.get()?, position)),
        }
    }

    /// For the calls that count elements.
    pub(super) fn at_element(array: ArrayId, [x, y, z]: [usize; 3]) -> Result<Self> {
        let size = array.get()?.shape.format.size();
        Self::in_array(array, [x.saturating_mul(size), y, z])
    }

    pub fn array(&self) -> Option<&Arc<Array>> {
        match self {
            Self::Memory(_) => None,
            Self::Array(array, _) | Self::Unrolled(array, _) => Some(array),
        }
    }

    /// The place, which for an array has only a position.
    pub(super) fn place(&self) -> Place {
        let (memory, position) = match *self {
            Self::Memory(place) => return place,
            Self::Array(_, position) => (Default::default(), position),
            Self::Unrolled(_, offset) => (Default::default(), [offset, 0, 0]),
        };
        Place { memory, position }
    }

    /// What the widths of the 3D calls count: the elements of the arrays, or else bytes.
    pub(super) fn element_size(spots: [&Self; 2]) -> Result<usize> {
        match spots.map(|spot| spot.array().map(|array| array.shape.format.size())) {
            [Some(one), Some(other)] if one != other => {
                Err(Code::InvalidValue.because("the arrays have elements of different sizes"))
            }
            [one, other] => Ok(one.or(other).unwrap_or(1)),
        }
    }
}

/// One checked side of a copy. Of an empty copy, it has no block and no region.
#[derive(Clone)]
pub struct End {
    pub spot: Spot,
    pub region: Region,
    pub(super) claim: Claim,
    /// `None` for an array or pageable memory.
    pub(super) block: Option<Block>,
}

impl End {
    fn new(spot: Spot, claim: Claim, extent: [usize; 3], is_target: bool) -> Result<Self> {
        let (region, block) = match &spot {
            _ if extent.contains(&0) => (Region::linear(0, 0), None),
            Spot::Memory(place) => in_memory(place, claim, extent, is_target)?,
            Spot::Array(array, position) => (
                in_array(
                    array.region(),
                    array.shape.size_in_bytes(),
                    *position,
                    extent,
                )?,
                None,
            ),
            Spot::Unrolled(array, offset) => {
                let Region {
                    address,
                    slice_pitch: size,
                    ..
                } = array.region();
                (
                    in_array(
                        Region::linear(address, size),
                        [size, 1, 1],
                        [*offset, 0, 0],
                        extent,
                    )?,
                    None,
                )
            }
        };
        let claim = if spot.array().is_some() {
            Claim::ARRAY
        } else {
            claim
        };
        Ok(Self {
            spot,
            region,
            claim,
            block,
        })
    }

    /// `None` for pageable memory.
    pub fn kind(&self) -> Option<MemoryKind> {
        match self.spot.array() {
            Some(_) => Some(MemoryKind::Device),
            None => self.block.as_ref().map(Block::kind),
        }
    }

    /// The device whose own memory this is.
    pub fn owner(&self) -> Option<&'static Context> {
        match (self.spot.array(), &self.block) {
            (Some(array), _) => Some(array.context),
            (_, Some(block)) if block.kind() == MemoryKind::Device => Some(block.context),
            _ => None,
        }
    }
}

fn in_memory(
    place: &Place,
    claim: Claim,
    extent: [usize; 3],
    is_target: bool,
) -> Result<(Region, Option<Block>)> {
    if (1..extent[0]).contains(&place.memory.pitch) {
        return Err(Code::InvalidPitchValue.because("the rows are wider than their pitch"));
    }
    let (pointer, (region, reach)) = (place.memory.pointer, place.region(extent)?);
    let block = ranges::find(pointer)?;
    match &block {
        Some(block) if is_target => block.check_writable(pointer, reach)?,
        Some(block) => block.check_holds(pointer, reach)?,
        None if claim == Claim::DEVICE || pointer.is_null() => {
            return Err(ranges::unknown(pointer));
        }
        None => ranges::suspect(pointer),
    }
    Ok((region, block))
}

fn in_array(
    whole: Region,
    size: [usize; 3],
    position: [usize; 3],
    extent: [usize; 3],
) -> Result<Region> {
    let corner = far_corner(position, extent);
    if corner.iter().zip(size).any(|(&end, size)| end > size) {
        return Err(Code::InvalidValue.because(format_args!(
            "the box ends at {corner:?}, beyond an array of {size:?} bytes, rows and slices"
        )));
    }
    let [x, y, z] = position;
    Ok(Region {
        address: whole.row(y, z) + x as Address,
        ..whole
    })
}

/// A checked copy. It keeps its memory alive, unless that is pageable.
#[derive(Clone)]
pub struct Copy {
    pub to: End,
    pub from: End,
    /// Bytes in a row, rows in a slice, and slices.
    pub extent: [usize; 3],
    /// As it was given.
    pub direction: Direction,
}

impl Copy {
    pub(super) fn new(
        to: Spot,
        from: Spot,
        extent: [usize; 3],
        direction: Direction,
    ) -> Result<Self> {
        Self::claimed([to, from], direction.claims()?, extent, direction)
    }

    pub(super) fn claimed(
        [to, from]: [Spot; 2],
        [to_claim, from_claim]: [Claim; 2],
        extent: [usize; 3],
        direction: Direction,
    ) -> Result<Self> {
        let from = End::new(from, from_claim, extent, false)?;
        let to = End::new(to, to_claim, extent, true)?;
        Ok(Self {
            to,
            from,
            extent,
            direction,
        })
    }

    /// Like [`Self::new`], with a width that counts the elements of any array.
    pub(super) fn of_elements(
        to: Spot,
        from: Spot,
        extent: [usize; 3],
        direction: Direction,
    ) -> Result<Self> {
        let width = extent[0].saturating_mul(Spot::element_size([&to, &from])?);
        Self::new(to, from, [width, extent[1], extent[2]], direction)
    }

    pub fn linear(to: Pointer, from: Pointer, size: usize, direction: Direction) -> Result<Self> {
        Self::new(
            Spot::rows(to, size),
            Spot::rows(from, size),
            [size, 1, 1],
            direction,
        )
    }

    pub fn to_symbol(
        context: &'static Context,
        symbol: Pointer,
        from: Pointer,
        size: usize,
        offset: usize,
        direction: Direction,
    ) -> Result<Self> {
        let [claim, _] = direction.claims()?;
        Self::linear(
            in_symbol(context, symbol, claim, offset, size)?,
            from,
            size,
            direction,
        )
    }

    pub fn from_symbol(
        context: &'static Context,
        to: Pointer,
        symbol: Pointer,
        size: usize,
        offset: usize,
        direction: Direction,
    ) -> Result<Self> {
        let [_, claim] = direction.claims()?;
        Self::linear(
            to,
            in_symbol(context, symbol, claim, offset, size)?,
            size,
            direction,
        )
    }

    pub fn is_empty(&self) -> bool {
        self.extent.contains(&0)
    }

    /// The source and the target.
    pub fn ends(&self) -> [&End; 2] {
        [&self.from, &self.to]
    }
}

/// The address of `size` bytes at `offset` in a variable.
fn in_symbol(
    context: &'static Context,
    symbol: Pointer,
    claim: Claim,
    offset: usize,
    size: usize,
) -> Result<Pointer> {
    if claim == Claim::HOST {
        return Err(Code::InvalidMemcpyDirection.because("a symbol is on the device"));
    }
    let variable = registry::variable(context, symbol)?;
    variable.check_holds(Pointer(variable.address), offset.saturating_add(size))?;
    Ok(Pointer(variable.address + offset as Address))
}
