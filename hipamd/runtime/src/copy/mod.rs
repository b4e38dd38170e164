//! Copies. Every variant becomes one [`Rows`], and differs only in its stream and waiting.

pub mod fill;
pub mod pitched;

use crate::boundary::Pointer;
use crate::code::registry;
use crate::context::Context;
use crate::copy::pitched::{Extent, PitchedPointer, Place};
use crate::error::{Code, Result};
use crate::memory::ranges::{self, Block};
use crate::settings::SETTINGS;
use crate::stream::StreamId;
use When::{After, Later, Now};
use rocclr::{Address, Command, Device, MemoryKind, Operation, Region, Transfer};

entry_points! {
    hipMemcpy | hipMemcpy_spt(to: Pointer, from: Pointer, size: usize, kind: Direction) =>
        Rows::one(to, from, size).copy(kind, Now);
    hipMemcpyAsync | hipMemcpyAsync_spt(to: Pointer, from: Pointer, size: usize, kind: Direction, stream: StreamId) =>
        Rows::one(to, from, size).copy(kind, Later(stream));
    hipMemcpyWithStream(to: Pointer, from: Pointer, size: usize, kind: Direction, stream: StreamId) =>
        Rows::one(to, from, size).copy(kind, After(stream));

    hipMemcpyHtoD(to: Pointer, from: Pointer, size: usize) => Rows::one(to, from, size).copy(TO_DEVICE, Now);
    hipMemcpyDtoH(to: Pointer, from: Pointer, size: usize) => Rows::one(to, from, size).copy(TO_HOST, Now);
    hipMemcpyDtoD(to: Pointer, from: Pointer, size: usize) => Rows::one(to, from, size).copy(ON_DEVICE, Now);
    hipMemcpyHtoDAsync(to: Pointer, from: Pointer, size: usize, stream: StreamId) =>
        Rows::one(to, from, size).copy(TO_DEVICE, Later(stream));
    hipMemcpyDtoHAsync(to: Pointer, from: Pointer, size: usize, stream: StreamId) =>
        Rows::one(to, from, size).copy(TO_HOST, Later(stream));
    hipMemcpyDtoDAsync(to: Pointer, from: Pointer, size: usize, stream: StreamId) =>
        Rows::one(to, from, size).copy(ON_DEVICE, Later(stream));

    hipMemcpy2D | hipMemcpy2D_spt(
        to: Pointer, to_pitch: usize, from: Pointer, from_pitch: usize, width: usize, height: usize, kind: Direction,
    ) => Rows::flat(Place::rows(to, to_pitch), Place::rows(from, from_pitch), width, height)
        .copy(kind, Now);
    hipMemcpy2DAsync | hipMemcpy2DAsync_spt(
        to: Pointer, to_pitch: usize, from: Pointer, from_pitch: usize, width: usize, height: usize, kind: Direction,
        stream: StreamId,
    ) => Rows::flat(Place::rows(to, to_pitch), Place::rows(from, from_pitch), width, height)
        .copy(kind, Later(stream));
    hipMemcpy3D | hipMemcpy3D_spt(parameters: Option<&BoxCopy>) => copy_box(parameters, Now);
    hipMemcpy3DAsync | hipMemcpy3DAsync_spt(parameters: Option<&BoxCopy>, stream: StreamId) =>
        copy_box(parameters, Later(stream));

    hipMemcpyPeer(to: Pointer, to_device: i32, from: Pointer, from_device: i32, size: usize) =>
        Rows::one(to, from, size).copy_between([to_device, from_device], Now);
    hipMemcpyPeerAsync(to: Pointer, to_device: i32, from: Pointer, from_device: i32, size: usize, stream: StreamId) =>
        Rows::one(to, from, size).copy_between([to_device, from_device], Later(stream));

    hipMemcpyToSymbol | hipMemcpyToSymbol_spt(symbol: Pointer, from: Pointer, size: usize, offset: usize, kind: Direction) =>
        Rows::one(symbol, from, size).copy_symbol(Side::Target, offset, kind, Now);
    hipMemcpyFromSymbol | hipMemcpyFromSymbol_spt(to: Pointer, symbol: Pointer, size: usize, offset: usize, kind: Direction) =>
        Rows::one(to, symbol, size).copy_symbol(Side::Source, offset, kind, Now);
    hipMemcpyToSymbolAsync | hipMemcpyToSymbolAsync_spt(
        symbol: Pointer, from: Pointer, size: usize, offset: usize, kind: Direction, stream: StreamId,
    ) => Rows::one(symbol, from, size).copy_symbol(Side::Target, offset, kind, Later(stream));
    hipMemcpyFromSymbolAsync | hipMemcpyFromSymbolAsync_spt(
        to: Pointer, symbol: Pointer, size: usize, offset: usize, kind: Direction, stream: StreamId,
    ) => Rows::one(to, symbol, size).copy_symbol(Side::Source, offset, kind, Later(stream));
}

/// The most host memory that a copy between two GPUs passes through at a time.
const RELAY_SIZE: usize = 4 << 20;

/// Which stream a copy or fill goes on, and whether the caller waits for it.
#[derive(Clone, Copy)]
pub enum When {
    /// On the null stream, and waited for unless it touches only a device's own memory.
    Now,
    /// On this stream, and not waited for unless it touches pageable memory.
    Later(StreamId),
    /// On this stream, and waited for.
    After(StreamId),
}

impl When {
    pub fn stream(self) -> StreamId {
        match self {
            Now => StreamId::default(),
            Later(stream) | After(stream) => stream,
        }
    }

    pub fn blocks(self, only_device_memory: bool) -> bool {
        match self {
            Now => !only_device_memory,
            Later(_) => false,
            After(_) => true,
        }
    }
}

/// `hipMemcpyKind`. The pointers decide the real direction; this says which must be HIP's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
struct Direction(u32);

const ON_HOST: Direction = Direction(0);
const TO_DEVICE: Direction = Direction(1);
const TO_HOST: Direction = Direction(2);
const ON_DEVICE: Direction = Direction(3);
const INFERRED: Direction = Direction(4);
const ON_DEVICE_BY_DMA: Direction = Direction(1024);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Source,
    Target,
}

impl Direction {
    fn names_device(self, side: Side) -> Result<bool> {
        match self {
            ON_HOST | INFERRED => Ok(false),
            TO_DEVICE => Ok(side == Side::Target),
            TO_HOST => Ok(side == Side::Source),
            ON_DEVICE | ON_DEVICE_BY_DMA => Ok(true),
            _ => Err(Code::InvalidMemcpyDirection),
        }
    }
}

/// `hipMemcpy3DParms`.
#[derive(Debug)]
#[repr(C)]
struct BoxCopy {
    from: BoxSide,
    to: BoxSide,
    extent: Extent,
    direction: Direction,
}

#[derive(Debug)]
#[repr(C)]
struct BoxSide {
    array: Pointer,
    position: [usize; 3],
    memory: PitchedPointer,
}

fn copy_box(parameters: Option<&BoxCopy>, when: When) -> Result<()> {
    let copy = parameters.ok_or_else(|| Code::InvalidValue.because("the parameters are null"))?;
    let place = |side: &BoxSide| match side.array.is_null() {
        true => Ok(side.memory.at(side.position)),
        false => Err(Code::InvalidValue.because(format_args!("{:?} is no array", side.array))),
    };
    let rows = Rows {
        to: place(&copy.to)?,
        from: place(&copy.from)?,
        extent: copy.extent.0,
    };
    rows.copy(copy.direction, when)
}

/// What to copy.
struct Rows {
    to: Place,
    from: Place,
    extent: [usize; 3],
}

/// One checked side of a copy.
struct End {
    region: Region,
    /// `None` for pageable memory.
    block: Option<Block>,
}

impl End {
    /// The device whose own memory this is.
    fn owner(&self) -> Option<&'static Context> {
        let block = self
            .block
            .as_ref()
            .filter(|block| block.kind() == MemoryKind::Device);
        block.map(|block| block.context)
    }

    /// The device that alone can reach it.
    fn gpu(&self) -> Option<&'static Device> {
        self.owner()
            .map(|owner| owner.device)
            .filter(|device| !device.info().shares_host_memory)
    }
}

impl Rows {
    fn one(to: Pointer, from: Pointer, size: usize) -> Self {
        Self::flat(Place::rows(to, size), Place::rows(from, size), size, 1)
    }

    fn flat(to: Place, from: Place, width: usize, height: usize) -> Self {
        let extent = [width, height, 1];
        Self { to, from, extent }
    }

    fn copy_between(self, devices: [i32; 2], when: When) -> Result<()> {
        devices
            .into_iter()
            .try_for_each(|device| Context::get(device).map(drop))?;
        self.copy(ON_DEVICE, when)
    }

    /// Copies with a symbol in place of the pointer on one `side`.
    fn copy_symbol(
        mut self,
        side: Side,
        offset: usize,
        direction: Direction,
        when: When,
    ) -> Result<()> {
        if direction != INFERRED && !direction.names_device(side)? {
            return Err(Code::InvalidMemcpyDirection.because("a symbol is on the device"));
        }
        let pointer = if side == Side::Source {
            &mut self.from.base
        } else {
            &mut self.to.base
        };
        let variable = registry::variable(when.stream().resolve()?.context, *pointer)?;
        variable.check_holds(
            Pointer(variable.address),
            offset.saturating_add(self.extent[0]),
        )?;
        *pointer = Pointer(variable.address + offset as Address);
        self.copy(direction, when)
    }

    fn end(&self, place: Place, on_device: bool) -> Result<End> {
        if self.extent[0] > place.pitch {
            return Err(Code::InvalidPitchValue.because("the rows are wider than their pitch"));
        }
        let (pointer, (region, reach)) = (place.base, place.region(self.extent)?);
        let block = ranges::find(pointer)?;
        match &block {
            Some(block) => block.check_holds(pointer, reach)?,
            None if on_device || pointer.is_null() => return Err(ranges::unknown(pointer)),
            None => {}
        }
        Ok(End { region, block })
    }

    fn copy(self, direction: Direction, when: When) -> Result<()> {
        let stream = when.stream().resolve()?;
        let (from_device, to_device) = (
            direction.names_device(Side::Source)?,
            direction.names_device(Side::Target)?,
        );
        if self.extent.contains(&0) {
            return Ok(());
        }
        let source = self.end(self.from, from_device)?;
        let target = self.end(self.to, to_device)?;
        let ends = [&source, &target];
        let foreign = || {
            ends.iter()
                .filter_map(|end| end.owner())
                .filter(|&owner| owner != stream.context)
        };
        let pageable = ends.iter().any(|end| end.block.is_none());
        let crosses = foreign().next().is_some();
        if matches!(when, Now) {
            // A call that names no stream follows the null stream of each device that it touches.
            foreign().try_for_each(|owner| when.stream().resolve_on(owner)?.synchronize())?;
        }

        let transfer = Transfer {
            source: source.region,
            target: target.region,
            extent: self.extent,
            pageable: pageable || crosses,
        };
        let gpus = [source.gpu(), target.gpu()];
        let reaches = |gpu: &&Device| *gpu == stream.context.device;
        let mut command = Command::new(if gpus.iter().flatten().all(reaches) {
            Operation::Copy(transfer)
        } else {
            // SAFETY: as for the `enqueue` below.
            Operation::Host(Box::new(move || unsafe { copy_elsewhere(gpus, &transfer) }))
        });
        // Programs reuse pageable memory as soon as the call returns.
        command.blocking =
            pageable || when.blocks(!crosses && ends.iter().all(|end| end.owner().is_some()));
        if crosses {
            // Freeing waits only for the streams of the memory's own device.
            command.keeps.extend(
                ends.iter()
                    .filter_map(|end| end.block.as_ref()?.allocation().cloned()),
            );
        }
        // SAFETY: HIP's memory is checked, and freed only after the copy. The application vouches
        // for pageable memory until this call returns.
        unsafe { stream.enqueue(command, SETTINGS.copies) }.map(drop)
    }
}

/// Copies memory that the stream's device cannot reach, given the GPUs that hold each side.
///
/// # Safety
/// Both regions are valid.
unsafe fn copy_elsewhere(
    gpus: [Option<&'static Device>; 2],
    transfer: &Transfer,
) -> rocclr::Result<()> {
    let (source, target) = match gpus {
        [Some(source), Some(target)] if source != target => (source, target),
        // SAFETY: each side is the memory of that GPU or of the host.
        [Some(gpu), _] | [_, Some(gpu)] => return unsafe { gpu.copy(transfer) },
        [None, None] => unreachable!("every device reaches the host's memory"),
    };
    let [width, height, depth] = transfer.extent;
    let mut buffer = vec![0u8; width.min(RELAY_SIZE)];
    let relay = buffer.as_mut_ptr() as Address;
    for row in 0..height * depth {
        for start in (0..width).step_by(RELAY_SIZE) {
            let size = (width - start).min(RELAY_SIZE);
            let at = |region: Region| region.row(row % height, row / height) + start as Address;
            // SAFETY: the piece lies in both regions, and fits into the buffer.
            unsafe {
                source.copy(&Transfer::linear(at(transfer.source), relay, size, true))?;
                target.copy(&Transfer::linear(relay, at(transfer.target), size, true))?;
            }
        }
    }
    Ok(())
}
