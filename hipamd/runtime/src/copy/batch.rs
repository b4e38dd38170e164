//! Batches of copies. All are checked before the first is enqueued.

use super::order::When::{After, Later};
use super::pitched::{Extent, PitchedPointer};
use super::{Copy, Direction, Spot};
use crate::array::ArrayId;
use crate::boundary::{Out, Pointer};
use crate::error::{Code, Result, check_flags};
use crate::stream::StreamId;
use std::fmt;

entry_points! {
    hipMemcpyBatchAsync(
        to: In<Pointer>, from: In<Pointer>, sizes: In<usize>, count: usize, attributes: In<Attributes>,
        starts: In<usize>, attribute_count: usize, failed: Out<usize>, stream: StreamId,
    ) => {
        failed.set_if_wanted(NONE_FAILED);
        let (to, from, sizes) = (to.get(count)?, from.get(count)?, sizes.get(count)?);
        let rules = Rules::new(&attributes, &starts, attribute_count, count)?;
        run(count, failed, stream, |index| {
            Ok((Copy::linear(to[index], from[index], sizes[index], Direction::INFERRED)?, rules.at(index)?))
        })
    };
    hipMemcpy3DBatchAsync(count: usize, copies: In<BoxOperation>, failed: Out<usize>, flags: u64, stream: StreamId) => {
        failed.set_if_wanted(NONE_FAILED);
        if flags != 0 {
            return Err(Code::InvalidValue.because("a batch has no flags"));
        }
        let copies = copies.get(count)?;
        run(count, failed, stream, |index| copies[index].checked())
    };
}

/// The index that blames no single copy.
const NONE_FAILED: usize = usize::MAX;

const PREFER_OVERLAP: u32 = 1;

/// An array that the caller passes, with at least one element.
#[repr(transparent)]
struct In<T>(*const T);

impl<T> In<T> {
    fn get(&self, count: usize) -> Result<&[T]> {
        if self.0.is_null() || !(1..=isize::MAX as usize / size_of::<T>()).contains(&count) {
            return Err(Code::InvalidValue.because(format_args!("{self:?} is no list of {count}")));
        }
        // SAFETY: the caller of the API passed so many elements.
        Ok(unsafe { std::slice::from_raw_parts(self.0, count) })
    }
}

impl<T> fmt::Debug for In<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// When a source may be read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    InOrder,
    DuringCall,
}

impl Access {
    fn new(order: u32, flags: u32) -> Result<Self> {
        check_flags(flags, PREFER_OVERLAP)?;
        match order {
            1 | 3 => Ok(Self::InOrder),
            2 => Ok(Self::DuringCall),
            _ => Err(Code::InvalidValue.because(format_args!("{order} is no order of access"))),
        }
    }
}

/// `hipMemcpyAttributes`.
#[repr(C)]
struct Attributes {
    order: u32,
    _location_hints: [[i32; 2]; 2],
    flags: u32,
}

/// Attributes, and the first copy that each is for.
#[derive(Default)]
struct Rules<'a> {
    attributes: &'a [Attributes],
    starts: &'a [usize],
}

impl<'a> Rules<'a> {
    fn new(
        attributes: &'a In<Attributes>,
        starts: &'a In<usize>,
        count: usize,
        copies: usize,
    ) -> Result<Self> {
        if count == 0 {
            return Ok(Self::default());
        }
        let (attributes, starts) = (attributes.get(count)?, starts.get(count)?);
        match starts[0] == 0
            && starts.is_sorted_by(|one, next| one < next)
            && starts[count - 1] < copies
        {
            true => Ok(Self { attributes, starts }),
            false => Err(Code::InvalidValue
                .because("the attributes' indices must rise from 0, within the batch")),
        }
    }

    fn at(&self, index: usize) -> Result<Access> {
        let begun = self.starts.partition_point(|&start| start <= index);
        self.attributes[..begun]
            .last()
            .map_or(Ok(Access::InOrder), |own| Access::new(own.order, own.flags))
    }
}

/// `hipMemcpy3DBatchOp`.
#[repr(C)]
struct BoxOperation {
    from: Operand,
    to: Operand,
    extent: Extent,
    order: u32,
    flags: u32,
}

/// `hipMemcpy3DOperand`.
#[repr(C)]
struct Operand {
    kind: u32,
    memory: PointerOrArray,
    /// For a pointer, the elements in a row and the rows in a slice. For an array, a position.
    numbers: [usize; 3],
}

#[repr(C)]
union PointerOrArray {
    pointer: Pointer,
    array: ArrayId,
}

impl Operand {
    /// A pitch still counts elements.
    fn spot(&self) -> Result<Spot> {
        // SAFETY: any bits are a value of both types.
        let (pointer, array) = unsafe { (self.memory.pointer, self.memory.array) };
        let [pitch, height, _] = self.numbers;
        match self.kind {
            1 => Ok(Spot::Memory(
                PitchedPointer {
                    pointer,
                    pitch,
                    width: pitch,
                    height,
                }
                .at([0; 3]),
            )),
            2 => Spot::at_element(array, self.numbers),
            kind => Err(Code::InvalidValue.because(format_args!("{kind} is no type of operand"))),
        }
    }
}

impl BoxOperation {
    fn checked(&self) -> Result<(Copy, Access)> {
        let (mut to, mut from) = (self.to.spot()?, self.from.spot()?);
        let size = Spot::element_size([&to, &from])?;
        for spot in [&mut to, &mut from] {
            if let Spot::Memory(place) = spot {
                place.memory.pitch = place.memory.pitch.saturating_mul(size);
            }
        }
        let copy = Copy::of_elements(to, from, self.extent.0, Direction::INFERRED)?;
        Ok((copy, Access::new(self.order, self.flags)?))
    }
}

fn run(
    count: usize,
    failed: Out<usize>,
    id: StreamId,
    describe: impl Fn(usize) -> Result<(Copy, Access)>,
) -> Result<()> {
    let stream = id.resolve()?;
    let blame = |index| move |_: &Code| failed.set_if_wanted(index);
    let copies = (0..count).map(|index| describe(index).inspect_err(blame(index)));
    let copies = copies.collect::<Result<Vec<_>>>()?;
    for (index, (copy, access)) in copies.into_iter().enumerate() {
        // Pageable memory is always read during the call.
        let waits = access == Access::DuringCall && copy.from.kind().is_some();
        let when = if waits { After(id) } else { Later(id) };
        when.enqueue(&stream, copy).inspect_err(blame(index))?;
    }
    Ok(())
}
