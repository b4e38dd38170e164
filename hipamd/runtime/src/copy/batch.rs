//! Batches of copies. All are checked before the first is enqueued.

use super::order::When::{After, Later};
use super::pitched::{Extent, PitchedPointer};
use super::{Copy, Direction, Spot};
use crate::array::ArrayId;
use crate::boundary::{Out, Pointer, slice};
use crate::error::{Code, Result, check_flags};
use crate::graph;
use crate::stream::StreamId;

entry_points! {
    hipMemcpyBatchAsync(
        to: Pointer, from: Pointer, sizes: Pointer, count: usize, attributes: Pointer,
        starts: Pointer, attribute_count: usize, failed: Out<usize>, stream: StreamId,
    ) => {
        failed.set_if_wanted(NONE_FAILED);
        // SAFETY: the caller of the API passed arrays of these lengths.
        let (to, from, sizes, rules) = unsafe {
            let rules = Rules::new(slice(attributes, attribute_count)?, slice(starts, attribute_count)?, count)?;
            (slice(to, count)?, slice(from, count)?, slice(sizes, count)?, rules)
        };
        run(count, failed, stream, |index| {
            Ok((Copy::linear(to[index], from[index], sizes[index], Direction::INFERRED)?, rules.at(index)?))
        })
    };
    hipMemcpy3DBatchAsync(count: usize, copies: Pointer, failed: Out<usize>, flags: u64, stream: StreamId) => {
        failed.set_if_wanted(NONE_FAILED);
        if flags != 0 {
            return Err(Code::InvalidValue.because("a batch has no flags"));
        }
        // SAFETY: the caller of the API passed so many.
        let copies: &[BoxOperation] = unsafe { slice(copies, count) }?;
        run(count, failed, stream, |index| copies[index].checked())
    };
}

/// The index that blames no single copy.
const NONE_FAILED: usize = usize::MAX;

const PREFER_OVERLAP: u32 = 1;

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
struct Rules<'a> {
    attributes: &'a [Attributes],
    starts: &'a [usize],
}

impl<'a> Rules<'a> {
    fn new(attributes: &'a [Attributes], starts: &'a [usize], copies: usize) -> Result<Self> {
        let is_within =
            starts.first().is_none_or(|&first| first == 0) && starts.last() < Some(&copies);
        match is_within && starts.is_sorted_by(|one, next| one < next) {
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
    if count == 0 {
        return Err(Code::InvalidValue.because("the batch is empty"));
    }
    let stream = id.resolve()?;
    let blame = |index| move |_: &Code| failed.set_if_wanted(index);
    let copies = (0..count).map(|index| describe(index).inspect_err(blame(index)));
    let copies = copies.collect::<Result<Vec<_>>>()?;
    if copies
        .iter()
        .any(|(_, access)| *access == Access::DuringCall)
    {
        // A graph would read the source too late.
        graph::check_blocking(&stream)?;
    }
    for (index, (copy, access)) in copies.into_iter().enumerate() {
        // Pageable memory is always read during the call.
        let waits = access == Access::DuringCall && copy.from.kind().is_some();
        let when = if waits { After(id) } else { Later(id) };
        when.enqueue(&stream, copy).inspect_err(blame(index))?;
    }
    Ok(())
}
