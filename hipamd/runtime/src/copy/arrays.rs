//! The calls that copy to and from the first slice of an array. They count bytes.

use super::order::When::{self, Later, Now};
use super::{Copy, Direction, Spot, flat};
use crate::array::ArrayId;
use crate::boundary::Pointer;
use crate::error::{Code, Result};
use crate::stream::StreamId;

entry_points! {
    hipMemcpy2DToArray | hipMemcpy2DToArray_spt(
        to: ArrayId, x: usize, y: usize, from: Pointer, pitch: usize, width: usize, height: usize, kind: Direction,
    ) => flat(at(to, x, y)?, Spot::rows(from, pitch), [width, height], kind, Now);
    hipMemcpy2DToArrayAsync | hipMemcpy2DToArrayAsync_spt(
        to: ArrayId, x: usize, y: usize, from: Pointer, pitch: usize, width: usize, height: usize, kind: Direction,
        stream: StreamId,
    ) => flat(at(to, x, y)?, Spot::rows(from, pitch), [width, height], kind, Later(stream));
    hipMemcpy2DFromArray | hipMemcpy2DFromArray_spt(
        to: Pointer, pitch: usize, from: ArrayId, x: usize, y: usize, width: usize, height: usize, kind: Direction,
    ) => flat(Spot::rows(to, pitch), at(from, x, y)?, [width, height], kind, Now);
    hipMemcpy2DFromArrayAsync | hipMemcpy2DFromArrayAsync_spt(
        to: Pointer, pitch: usize, from: ArrayId, x: usize, y: usize, width: usize, height: usize, kind: Direction,
        stream: StreamId,
    ) => flat(Spot::rows(to, pitch), at(from, x, y)?, [width, height], kind, Later(stream));
    hipMemcpy2DArrayToArray(
        to: ArrayId, to_x: usize, to_y: usize, from: ArrayId, from_x: usize, from_y: usize, width: usize, height: usize,
        kind: Direction,
    ) => flat(at(to, to_x, to_y)?, at(from, from_x, from_y)?, [width, height], kind, Now);

    hipMemcpyToArray(to: ArrayId, x: usize, y: usize, from: Pointer, size: usize, kind: Direction) =>
        run(unrolled(to, x, y)?, Spot::rows(from, size), size, kind, Now);
    hipMemcpyFromArray | hipMemcpyFromArray_spt(to: Pointer, from: ArrayId, x: usize, y: usize, size: usize, kind: Direction) =>
        run(Spot::rows(to, size), unrolled(from, x, y)?, size, kind, Now);

    hipMemcpyHtoA(to: ArrayId, offset: usize, from: Pointer, size: usize) =>
        run(first_row(to, offset)?, Spot::rows(from, size), size, Direction::TO_DEVICE, Now);
    hipMemcpyHtoAAsync(to: ArrayId, offset: usize, from: Pointer, size: usize, stream: StreamId) =>
        run(first_row(to, offset)?, Spot::rows(from, size), size, Direction::TO_DEVICE, Later(stream));
    hipMemcpyAtoH(to: Pointer, from: ArrayId, offset: usize, size: usize) =>
        run(Spot::rows(to, size), first_row(from, offset)?, size, Direction::TO_HOST, Now);
    hipMemcpyAtoHAsync(to: Pointer, from: ArrayId, offset: usize, size: usize, stream: StreamId) =>
        run(Spot::rows(to, size), first_row(from, offset)?, size, Direction::TO_HOST, Later(stream));
    hipMemcpyDtoA(to: ArrayId, offset: usize, from: Pointer, size: usize) =>
        run(first_row(to, offset)?, Spot::rows(from, size), size, Direction::ON_DEVICE, Now);
    hipMemcpyAtoD(to: Pointer, from: ArrayId, offset: usize, size: usize) =>
        run(Spot::rows(to, size), first_row(from, offset)?, size, Direction::ON_DEVICE, Now);
    hipMemcpyAtoA(to: ArrayId, to_offset: usize, from: ArrayId, from_offset: usize, size: usize) =>
        run(first_row(to, to_offset)?, first_row(from, from_offset)?, size, Direction::ON_DEVICE, Now);
}

fn at(array: ArrayId, x: usize, y: usize) -> Result<Spot> {
    Ok(Spot::Array(array.get()?, [x, y, 0]))
}

fn first_row(array: ArrayId, offset: usize) -> Result<Spot> {
    Spot::in_array(array, [offset, 0, 0])
}

fn unrolled(array: ArrayId, x: usize, y: usize) -> Result<Spot> {
    let array = array.get()?;
    let [width, ..] = array.shape.size_in_bytes();
    match x < width {
        true => Ok(Spot::Unrolled(
            array,
            y.saturating_mul(width).saturating_add(x),
        )),
        false => {
            Err(Code::InvalidValue.because(format_args!("{x} is beyond a row of {width} bytes")))
        }
    }
}

/// Copies a run of bytes.
fn run(to: Spot, from: Spot, size: usize, direction: Direction, when: When) -> Result<()> {
    when.copy(|_| Copy::new(to, from, [size, 1, 1], direction))
}
