//! Copies and fills. Every variant becomes one [`Copy`] or [`Fill`], which a stream runs or a graph
//! keeps, and differs otherwise only in its [`When`].

mod arrays;
mod batch;
mod boxes;
mod description;
mod driver_boxes;
mod fill;
mod order;
pub mod pitched;
mod route;
mod staging;

pub use boxes::BoxCopy;
pub use description::{Copy, Direction, End, Spot};
pub use driver_boxes::DriverBoxCopy;
pub use fill::Fill;

use crate::boundary::Pointer;
use crate::context::Context;
use crate::error::{Code, Result};
use crate::stream::StreamId;
use order::When::{self, After, Later, Now};

entry_points! {
    hipMemcpy | hipMemcpy_spt(to: Pointer, from: Pointer, size: usize, kind: Direction) =>
        Now.copy(|_| Copy::linear(to, from, size, kind));
    hipMemcpyAsync | hipMemcpyAsync_spt(to: Pointer, from: Pointer, size: usize, kind: Direction, stream: StreamId) =>
        Later(stream).copy(|_| Copy::linear(to, from, size, kind));
    hipMemcpyWithStream(to: Pointer, from: Pointer, size: usize, kind: Direction, stream: StreamId) =>
        After(stream).copy(|_| Copy::linear(to, from, size, kind));

    hipMemcpyHtoD(to: Pointer, from: Pointer, size: usize) =>
        Now.copy(|_| Copy::linear(to, from, size, Direction::TO_DEVICE));
    hipMemcpyDtoH(to: Pointer, from: Pointer, size: usize) =>
        Now.copy(|_| Copy::linear(to, from, size, Direction::TO_HOST));
    hipMemcpyDtoD(to: Pointer, from: Pointer, size: usize) =>
        Now.copy(|_| Copy::linear(to, from, size, Direction::ON_DEVICE));
    hipMemcpyHtoDAsync(to: Pointer, from: Pointer, size: usize, stream: StreamId) =>
        Later(stream).copy(|_| Copy::linear(to, from, size, Direction::TO_DEVICE));
    hipMemcpyDtoHAsync(to: Pointer, from: Pointer, size: usize, stream: StreamId) =>
        Later(stream).copy(|_| Copy::linear(to, from, size, Direction::TO_HOST));
    hipMemcpyDtoDAsync(to: Pointer, from: Pointer, size: usize, stream: StreamId) =>
        Later(stream).copy(|_| Copy::linear(to, from, size, Direction::ON_DEVICE));

    hipMemcpy2D | hipMemcpy2D_spt(
        to: Pointer, to_pitch: usize, from: Pointer, from_pitch: usize, width: usize, height: usize, kind: Direction,
    ) => flat(Spot::rows(to, to_pitch), Spot::rows(from, from_pitch), [width, height], kind, Now);
    hipMemcpy2DAsync | hipMemcpy2DAsync_spt(
        to: Pointer, to_pitch: usize, from: Pointer, from_pitch: usize, width: usize, height: usize, kind: Direction,
        stream: StreamId,
    ) => flat(Spot::rows(to, to_pitch), Spot::rows(from, from_pitch), [width, height], kind, Later(stream));

    hipMemcpyPeer(to: Pointer, to_device: i32, from: Pointer, from_device: i32, size: usize) =>
        Now.copy(|_| Copy::linear(to, from, size, between([to_device, from_device])?));
    hipMemcpyPeerAsync(to: Pointer, to_device: i32, from: Pointer, from_device: i32, size: usize, stream: StreamId) =>
        Later(stream).copy(|_| Copy::linear(to, from, size, between([to_device, from_device])?));

    hipMemcpyToSymbol | hipMemcpyToSymbol_spt(symbol: Pointer, from: Pointer, size: usize, offset: usize, kind: Direction) =>
        Now.copy(|context| Copy::to_symbol(context, symbol, from, size, offset, kind));
    hipMemcpyFromSymbol | hipMemcpyFromSymbol_spt(to: Pointer, symbol: Pointer, size: usize, offset: usize, kind: Direction) =>
        Now.copy(|context| Copy::from_symbol(context, to, symbol, size, offset, kind));
    hipMemcpyToSymbolAsync | hipMemcpyToSymbolAsync_spt(
        symbol: Pointer, from: Pointer, size: usize, offset: usize, kind: Direction, stream: StreamId,
    ) => Later(stream).copy(|context| Copy::to_symbol(context, symbol, from, size, offset, kind));
    hipMemcpyFromSymbolAsync | hipMemcpyFromSymbolAsync_spt(
        to: Pointer, symbol: Pointer, size: usize, offset: usize, kind: Direction, stream: StreamId,
    ) => Later(stream).copy(|context| Copy::from_symbol(context, to, symbol, size, offset, kind));
}

/// A copy of the `2D` calls, for which zero is no pitch.
fn flat(
    to: Spot,
    from: Spot,
    [width, height]: [usize; 2],
    direction: Direction,
    when: When,
) -> Result<()> {
    when.copy(|_| {
        let lacks_pitch =
            |spot: &Spot| matches!(spot, Spot::Memory(place) if place.memory.pitch == 0);
        match width > 0 && height > 0 && (lacks_pitch(&to) || lacks_pitch(&from)) {
            true => Err(Code::InvalidPitchValue.because("a pitch is zero")),
            false => Copy::new(to, from, [width, height, 1], direction),
        }
    })
}

/// The direction of a copy between two devices. The pointers decide which they really are.
fn between(devices: [i32; 2]) -> Result<Direction> {
    devices
        .into_iter()
        .try_for_each(|device| Context::get(device).map(drop))?;
    Ok(Direction::ON_DEVICE)
}

fn required<T>(parameters: Option<&T>) -> Result<&T> {
    parameters.ok_or_else(|| Code::InvalidValue.because("the parameters are null"))
}
