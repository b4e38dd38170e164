//! The 3D copies, whose widths count elements where there is an array.

use super::order::When::{Later, Now};
use super::pitched::{Extent, PitchedPointer, Place};
use super::{Copy, Direction, Spot, between, required};
use crate::array::ArrayId;
use crate::error::{Code, Result};
use crate::stream::StreamId;

entry_points! {
    hipMemcpy3D | hipMemcpy3D_spt(parameters: Option<&BoxCopy>) => Now.copy(|_| required(parameters)?.checked());
    hipMemcpy3DAsync | hipMemcpy3DAsync_spt(parameters: Option<&BoxCopy>, stream: StreamId) =>
        Later(stream).copy(|_| required(parameters)?.checked());
    hipMemcpy3DPeer(parameters: Option<&PeerCopy>) => Now.copy(|_| required(parameters)?.checked());
    hipMemcpy3DPeerAsync(parameters: Option<&PeerCopy>, stream: StreamId) =>
        Later(stream).copy(|_| required(parameters)?.checked());
}

/// `hipMemcpy3DParms`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BoxCopy {
    from: Side,
    to: Side,
    extent: Extent,
    direction: Direction,
}

/// `hipMemcpy3DPeerParms`.
#[derive(Debug)]
#[repr(C)]
struct PeerCopy {
    from: Side,
    from_device: i32,
    to: Side,
    to_device: i32,
    extent: Extent,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Side {
    array: ArrayId,
    position: [usize; 3],
    memory: PitchedPointer,
}

impl Side {
    fn spot(&self) -> Result<Spot> {
        match (self.array.value(), self.memory.pointer.is_null()) {
            (0, _) => Ok(Spot::Memory(self.memory.at(self.position))),
            (_, true) => Spot::at_element(self.array, self.position),
            (_, false) => {
                Err(Code::InvalidValue.because("one side has both an array and a pointer"))
            }
        }
    }

    fn of(spot: &Spot) -> Self {
        let Place {
            memory,
            mut position,
        } = spot.place();
        let array = spot.array();
        position[0] /= array.map_or(1, |array| array.shape.format.size());
        Self {
            array: array.map(|array| array.id()).unwrap_or_default(),
            position,
            memory,
        }
    }
}

impl BoxCopy {
    pub fn checked(&self) -> Result<Copy> {
        Copy::of_elements(
            self.to.spot()?,
            self.from.spot()?,
            self.extent.0,
            self.direction,
        )
    }
}

impl From<&Copy> for BoxCopy {
    fn from(copy: &Copy) -> Self {
        let (to, from, mut extent) = (&copy.to.spot, &copy.from.spot, copy.extent);
        extent[0] /= Spot::element_size([to, from]).unwrap_or(1);
        Self {
            from: Side::of(from),
            to: Side::of(to),
            extent: Extent(extent),
            direction: copy.direction,
        }
    }
}

impl PeerCopy {
    fn checked(&self) -> Result<Copy> {
        let direction = between([self.to_device, self.from_device])?;
        Copy::of_elements(self.to.spot()?, self.from.spot()?, self.extent.0, direction)
    }
}
