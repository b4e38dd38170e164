//! Turns the lanes' addresses into host pointers, or into a fault.
//!
//! Local and private addresses are first moved into their apertures, so one check serves all.
//! Each work-item's private memory is in one piece. The hardware interleaves the lanes, which no
//! program can observe.

use super::Request;
use crate::decode::{bit, field};
use crate::op::{Context, Flow, Op};
use crate::vector::lane_mask;
use crate::wave::{LANES, Wave};
use crate::{Access, Cause, LDS_APERTURE, SCRATCH_APERTURE};

/// What a polling access counts for, in ops, so that a wave that spins soon loses its turn.
const POLL_COST: usize = 128;

/// Addresses that map to the host alike.
struct Window {
    start: u64,
    len: u64,
    host: usize,
    /// The distance between the lanes' copies.
    stride: u32,
}

fn aperture(address: u64, request: Request) -> Option<u64> {
    let base = address & !0xffff_ffff;
    (request.apertures && matches!(base, LDS_APERTURE | SCRATCH_APERTURE)).then_some(base)
}

#[inline(always)]
fn window(wave: &Wave, op: &Op, context: &mut Context, address: u64) -> Result<Window, Cause> {
    let (entry, access) = (op.request.entry, op.request.access());
    let (start, len, host, stride) = match aperture(address, op.request) {
        Some(LDS_APERTURE) => {
            let lds = context.lds;
            (LDS_APERTURE, lds.len() as u64, lds as *mut u8 as usize, 0)
        }
        Some(_) if context.private_bytes == 0 => (SCRATCH_APERTURE, 0, 0, 0),
        Some(_) => {
            let (scratch, each) = (context.dispatch.scratch, context.private_bytes);
            let size = each * LANES as u64;
            let offset = u64::from(wave.slot) * scratch.wave_bytes + u64::from(op.half) * size;
            let base = scratch.base.wrapping_add(offset);
            let host = context.mappings.span(entry, base, size, access)?;
            (SCRATCH_APERTURE, each, host, each as u32)
        }
        None => {
            let region = context.mappings.region(entry, address, access)?;
            (region.start, region.len, region.host as usize, 0)
        }
    };
    Ok(Window {
        start,
        len,
        host,
        stride,
    })
}

/// The pointer of a single lane.
fn one(
    wave: &Wave,
    op: &Op,
    context: &mut Context,
    lane: usize,
    address: u64,
) -> Result<usize, Cause> {
    let request = op.request;
    let size = u64::from(request.size);
    let violation = |text| Err(Cause::Violation(text));
    if request.atomic && !address.is_multiple_of(size) {
        return violation(format!("misaligned {size}-byte atomic at {address:#x}"));
    }
    let Some(start) = aperture(address, request) else {
        let mappings = &mut context.mappings;
        return mappings.span(request.entry, address, size, request.access());
    };
    let private = start == SCRATCH_APERTURE;
    if request.atomic && private && size == 8 {
        return violation("8-byte atomic on private memory".into());
    }
    let Window {
        len, host, stride, ..
    } = window(wave, op, context, address)?;
    let offset = address - start;
    if offset + size > len {
        let verb = if request.writes { "write" } else { "read" };
        let space = if private { "private" } else { "local" };
        return violation(format!(
            "{size}-byte {verb} at offset {offset} of {len} bytes of {space} memory"
        ));
    }
    Ok(host + offset as usize + lane * stride as usize)
}

/// The lanes' addresses: `base` plus an offset, which may have a high word.
struct Addresses<'a> {
    base: u64,
    offsets: &'a [u32; LANES],
    high: Option<&'a [u32; LANES]>,
}

/// Nearly always the lanes share a window, which lets all be checked at once and in 32 bits.
#[inline]
#[target_feature(enable = "avx2,bmi1")]
fn all(wave: &Wave, op: &Op, context: &mut Context, addresses: Addresses) -> Result<(), Cause> {
    let Addresses {
        base,
        offsets,
        high,
    } = addresses;
    let (request, mut left) = (op.request, wave.get(op.mask));
    if left == 0 {
        return Ok(());
    }
    if request.polls {
        context.spent += POLL_COST;
    }
    let origin =
        |lane: usize| base.wrapping_add(high.map_or(0, |high| u64::from(high[lane]) << 32));
    let address = |lane: usize| origin(lane).wrapping_add(offsets[lane].into());
    let first = left.trailing_zeros() as usize % LANES;
    let window = window(wave, op, context, address(first))?;
    let before = address(first) - window.start;
    if let Some(after) = window.len.checked_sub(before + u64::from(request.size))
        && !request.atomic
    {
        let own = u64::from(offsets[first]);
        let (least, most) = (
            own.saturating_sub(before),
            (own + after).min(u32::MAX.into()),
        );
        let host = (window.host + before as usize).wrapping_sub(own as usize);
        let mut outside = [0; LANES];
        for lane in 0..LANES {
            context.pointers[lane] = host.wrapping_add(offsets[lane] as usize);
            let beyond = offsets[lane].wrapping_sub(least as u32) > (most - least) as u32;
            outside[lane] = if beyond { !0 } else { 0 };
        }
        if let Some(high) = high {
            for lane in 0..LANES {
                outside[lane] |= if high[lane] != high[first] { !0 } else { 0 };
            }
        }
        if window.stride != 0 {
            for (lane, pointer) in context.pointers.iter_mut().enumerate() {
                *pointer = pointer.wrapping_add(lane * window.stride as usize);
            }
        }
        left &= lane_mask(&outside);
    }
    while left != 0 {
        let lane = left.trailing_zeros() as usize;
        context.pointers[lane] = one(wave, op, context, lane, address(lane))?;
        left &= left - 1;
    }
    Ok(())
}

/// The address is the first constant plus the pair of rows in the third source.
#[target_feature(enable = "avx2,bmi1")]
pub fn by_address(wave: &mut Wave, op: &Op, context: &mut Context) -> Flow {
    let addresses = Addresses {
        base: op.constants[0],
        offsets: wave.row(op.src[2]),
        high: Some(wave.row(op.src[2] + 1)),
    };
    let result = all(wave, op, context, addresses);
    context.flow(result)
}

/// The address is a base plus an offset that wraps at 32 bits. Each is the sum of a register and
/// a constant, in the first and second source. The row in the third adds to the offset.
#[target_feature(enable = "avx2,bmi1")]
pub fn by_offset(wave: &mut Wave, op: &Op, context: &mut Context) -> Flow {
    let shared = wave
        .get(op.src[1] as u8)
        .wrapping_add(op.constants[1] as u32);
    let mut offsets = *wave.row(op.src[2]);
    offsets
        .iter_mut()
        .for_each(|own| *own = own.wrapping_add(shared));
    let addresses = Addresses {
        base: wave.pair(op.src[0] as u8).wrapping_add(op.constants[0]),
        offsets: &offsets,
        high: None,
    };
    let result = all(wave, op, context, addresses);
    context.flow(result)
}

/// A buffer resource.
struct Buffer {
    base: u64,
    stride: u64,
    /// The size of a swizzled element, or 0.
    element: u64,
    records: u64,
    flags: u32,
}

impl Buffer {
    fn at(wave: &Wave, register: u8) -> Self {
        let high = wave.get(register + 1);
        Self {
            base: wave.pair(register) & 0xffff_ffff_ffff,
            stride: field(high, 16, 14).into(),
            element: [0, 4, 0, 16][high as usize >> 30],
            records: wave.get(register + 2).into(),
            flags: wave.get(register + 3),
        }
    }

    fn adds_lane(&self) -> bool {
        bit(self.flags, 23)
    }

    /// The address of `size` bytes, if they are in range.
    fn address(&self, shift: u64, index: u64, offset: u64, size: u64) -> Option<u64> {
        let structured = index < self.records && offset + size <= self.stride;
        let inside = match field(self.flags, 28, 2) {
            _ if field(self.flags, 12, 6) == 0 && !self.adds_lane() => false,
            0 => structured,
            1 => index < self.records,
            2 => self.records != 0,
            _ if self.element != 0 && self.stride != 0 => structured,
            _ => shift + offset + size <= self.records,
        };
        let position = match (self.element, 8 << field(self.flags, 21, 2)) {
            (0, _) => index * self.stride + offset,
            (element, span) => {
                let within = offset % element;
                (index / span * self.stride + offset - within) * span
                    + index % span * element
                    + within
            }
        };
        inside.then_some(self.base + shift + position)
    }
}

/// The sources are the resource, the scalar offset, and the rows of indices and of offsets, to
/// which `aux` adds.
pub fn in_buffer(wave: &mut Wave, op: &Op, context: &mut Context) -> Flow {
    let buffer = Buffer::at(wave, op.src[0] as u8);
    let (shift, mask) = (op.word(wave, 1).into(), wave.get(op.mask));
    context.void = 0;
    let result = (0..LANES)
        .filter(|lane| mask >> lane & 1 != 0)
        .try_for_each(|lane| {
            let own = (lane as u64 + u64::from(op.half) * 32) * u64::from(buffer.adds_lane());
            let index = u64::from(wave.row(op.src[2])[lane]) + own;
            let offset = wave.row(op.src[3])[lane].wrapping_add(op.aux).into();
            context.pointers[lane] =
                match buffer.address(shift, index, offset, op.request.size.into()) {
                    Some(address) => one(wave, op, context, lane, address)?,
                    None => &raw mut context.void as usize,
                };
            Ok(())
        });
    context.flow(result)
}

/// The offset of a scalar load: its second source plus the signed `aux`.
fn scalar_offset(wave: &Wave, op: &Op) -> u64 {
    u64::from(op.word(wave, 1) & !3).wrapping_add_signed((op.aux as i32 & !3).into())
}

pub fn scalar_load(wave: &mut Wave, op: &Op, context: &mut Context) -> Flow {
    let address = (op.pair(wave, 0) & !3).wrapping_add(scalar_offset(wave, op));
    load_words(wave, op, context, address, u64::MAX)
}

pub fn scalar_buffer_load(wave: &mut Wave, op: &Op, context: &mut Context) -> Flow {
    let (buffer, offset) = (Buffer::at(wave, op.src[0] as u8), scalar_offset(wave, op));
    let inside = (buffer.records * buffer.stride.max(1)).saturating_sub(offset);
    load_words(
        wave,
        op,
        context,
        (buffer.base & !3).wrapping_add(offset),
        inside,
    )
}

/// Fills scalar registers from the `inside` bytes at `address`, and with 0 past those.
#[inline(always)]
fn load_words(wave: &mut Wave, op: &Op, context: &mut Context, address: u64, inside: u64) -> Flow {
    let result = (0..op.request.size / 4).try_for_each(|index| {
        let (offset, mut word) = (u64::from(index) * 4, 0);
        if offset < inside {
            let address = address.wrapping_add(offset);
            word = context
                .mappings
                .word(op.request.entry, address, Access::Read)?;
        }
        wave.set(op.sdst + index, word);
        Ok(())
    });
    context.flow(result)
}
