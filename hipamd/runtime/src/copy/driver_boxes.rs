//! The driver-style 2D and 3D copies, which count bytes and name each side's type of memory.

use super::description::Claim;
use super::order::When::{Later, Now};
use super::pitched::{PitchedPointer, Place};
use super::{Copy, Direction, End, Spot, required};
use crate::array::ArrayId;
use crate::boundary::Pointer;
use crate::error::{Code, Result};
use crate::stream::StreamId;

entry_points! {
    hipMemcpyParam2D(parameters: Option<&FlatCopy>) => Now.copy(|_| required(parameters)?.checked());
    hipDrvMemcpy2DUnaligned(parameters: Option<&FlatCopy>) => Now.copy(|_| required(parameters)?.checked());
    hipMemcpyParam2DAsync(parameters: Option<&FlatCopy>, stream: StreamId) =>
        Later(stream).copy(|_| required(parameters)?.checked());
    hipDrvMemcpy3D(parameters: Option<&DriverBoxCopy>) => Now.copy(|_| required(parameters)?.checked());
    hipDrvMemcpy3DAsync(parameters: Option<&DriverBoxCopy>, stream: StreamId) =>
        Later(stream).copy(|_| required(parameters)?.checked());
}

/// `HIP_MEMCPY3D`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct DriverBoxCopy {
    from: Side,
    to: Side,
    extent: [usize; 3],
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Side {
    position: [usize; 3],
    /// Has no meaning: each level is an array of its own.
    level: usize,
    memory: Memory,
    height: usize,
}

/// `hip_Memcpy2D`.
#[derive(Debug)]
#[repr(C)]
struct FlatCopy {
    from: FlatSide,
    to: FlatSide,
    extent: [usize; 2],
}

#[derive(Debug)]
#[repr(C)]
struct FlatSide {
    position: [usize; 2],
    memory: Memory,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Memory {
    /// Says which of the next three counts.
    claim: Claim,
    host: Pointer,
    device: Pointer,
    array: ArrayId,
    pitch: usize,
}

impl Side {
    fn spot(&self) -> Result<Spot> {
        let Memory {
            claim,
            host,
            device,
            array,
            pitch,
        } = self.memory;
        let pointer = match claim {
            Claim::ARRAY => return Spot::in_array(array, self.position),
            Claim::HOST => host,
            Claim::DEVICE | Claim::MANAGED | Claim::UNIFIED => device,
            _ => {
                return Err(
                    Code::InvalidValue.because(format_args!("{claim:?} is no type of memory"))
                );
            }
        };
        Ok(Spot::Memory(
            PitchedPointer {
                pointer,
                pitch,
                width: pitch,
                height: self.height,
            }
            .at(self.position),
        ))
    }

    fn of(end: &End) -> Self {
        let Place {
            memory:
                PitchedPointer {
                    pointer,
                    pitch,
                    height,
                    ..
                },
            position,
        } = end.spot.place();
        let (host, device) = match end.claim {
            Claim::HOST => (pointer, Pointer::NULL),
            _ => (Pointer::NULL, pointer),
        };
        let array = end.spot.array().map(|array| array.id()).unwrap_or_default();
        Self {
            position,
            level: 0,
            memory: Memory {
                claim: end.claim,
                host,
                device,
                array,
                pitch,
            },
            height,
        }
    }
}

impl DriverBoxCopy {
    pub fn checked(&self) -> Result<Copy> {
        let (spots, claims) = (
            [self.to.spot()?, self.from.spot()?],
            [self.to.memory.claim, self.from.memory.claim],
        );
        Copy::claimed(spots, claims, self.extent, Direction::claiming(claims)).map_err(|code| {
            match code {
                Code::InvalidPitchValue => Code::InvalidValue,
                _ => code,
            }
        })
    }
}

impl From<&Copy> for DriverBoxCopy {
    fn from(copy: &Copy) -> Self {
        Self {
            from: Side::of(&copy.from),
            to: Side::of(&copy.to),
            extent: copy.extent,
        }
    }
}

impl FlatCopy {
    fn checked(&self) -> Result<Copy> {
        let side = |&FlatSide {
                        position: [x, y],
                        memory,
                    }| Side {
            position: [x, y, 0],
            level: 0,
            memory,
            height: 0,
        };
        let [width, height] = self.extent;
        DriverBoxCopy {
            from: side(&self.from),
            to: side(&self.to),
            extent: [width, height, 1],
        }
        .checked()
    }
}
