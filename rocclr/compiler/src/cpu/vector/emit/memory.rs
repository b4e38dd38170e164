//! Loads and stores whose address or value differs between lanes.

use super::Emitter;
use super::each_lane::in_memory;
use super::runs::may_be_adjacent;
use super::transpose::{Joined, split};
use super::values::{Parts, join};
use crate::cpu::pointers::is_thread_owned;
use crate::cpu::x86;
use crate::llvm::{Opcode, Type, Value};
use rocclr_format::cpu::SCRATCH_MARGIN;

/// Lanes up to this many elements apart are read as one vector and picked out.
const MAX_SPACING: i64 = 4;

/// A load or store of `count` adjacent elements for each lane.
struct Access {
    instruction: Value,
    address: Value,
    element: Type,
    count: i64,
    size: i64,
    align: u32,
    /// What a store writes.
    stored: Option<Parts>,
}

/// The run of elements that a packet's accesses lie in.
struct Span {
    /// Elements from one lane to the next.
    spacing: i64,
    /// Where it starts, in elements from lane 0's address.
    first: i64,
    length: i64,
}

impl Span {
    fn index(&self, lane: i64, element: i64) -> i64 {
        lane * self.spacing + element - self.first
    }
}

impl Emitter<'_> {
    /// Widens a load or store; `None` if it must run lane by lane.
    pub(super) fn access(&mut self, instruction: Value) -> Option<Parts> {
        let (module, address) = (self.source.module, instruction.address()?);
        let value = instruction
            .is(Opcode::LLVMStore)
            .then(|| instruction.operand(0));
        let ty = value.unwrap_or(instruction).ty();
        if instruction.is_atomic()
            || ty.scalar().is_composite()
            || in_memory(ty.scalar()) != ty.scalar()
        {
            return None;
        }
        let shape = self.source.shape(address);
        if let (true, Some(value)) = (shape.is_uniform(), value) {
            self.store_last(instruction, value, address);
            return Some(Vec::new());
        }
        // Short vectors of bytes are cheaper to take apart with shifts than with shuffles.
        let (size, spacing) = (module.access_size(ty) as u32, module.size_of(ty) as i64);
        let ty = if ty.is_vector() && matches!(size, 2 | 4) {
            Type::int(8 * size)
        } else {
            ty
        };
        let along = |line| {
            move |emitter: &mut Self| {
                let widened = emitter.access_as(instruction, ty, line);
                widened.unwrap_or_else(|| emitter.each_lane(instruction))
            }
        };
        let Some(linear) = shape.linear() else {
            if !may_be_adjacent(self.source, address) {
                return Some(along(None)(self));
            }
            let run = self.run_of(address, spacing);
            return Some(self.usually(run.holds, along(Some((run.base, spacing))), along(None)));
        };
        let parts = self.parts(address);
        let strided = along(Some((parts[0], linear.stride)));
        Some(match linear.wrap {
            None => strided(self),
            Some(wrap) => self.usually(self.is_unwrapped(wrap, parts[1]), strided, |emitter| {
                emitter.each_lane(instruction)
            }),
        })
    }

    /// Accesses memory as type `ty`. `line` is lane 0's address and the stride, if there is one.
    fn access_as(
        &mut self,
        instruction: Value,
        ty: Type,
        line: Option<(Value, i64)>,
    ) -> Option<Parts> {
        let stored = match instruction.is(Opcode::LLVMStore) {
            true => {
                let parts = self.vectors(instruction.operand(0));
                Some(self.repack(parts, ty)?)
            }
            false => None,
        };
        let (element, size) = (
            ty.scalar(),
            self.source.module.access_size(ty.scalar()) as u32,
        );
        let access = Access {
            instruction,
            address: instruction.address()?,
            element,
            count: if ty.is_vector() {
                ty.length().into()
            } else {
                1
            },
            size: size.into(),
            align: instruction.alignment().min(size),
            stored,
        };
        let parts = match line.and_then(|(base, stride)| Some((base, self.span(&access, stride)?)))
        {
            Some((base, span)) => self.spanning(&access, base, span),
            None => self.scattered(&access, line),
        }?;
        if access.stored.is_some() {
            Some(Vec::new())
        } else {
            self.repack(parts, instruction.ty())
        }
    }

    fn span(&self, access: &Access, stride: i64) -> Option<Span> {
        let (spacing, last) = (stride / access.size, i64::from(self.width - 1));
        let close = (access.count..=MAX_SPACING.max(access.count)).contains(&spacing.abs());
        let span = Span {
            spacing,
            first: (spacing * last).min(0),
            length: spacing.abs() * last + access.count,
        };
        (stride % access.size == 0 && close && span.length * access.size <= SCRATCH_MARGIN as i64)
            .then_some(span)
    }

    /// Whether the instruction set can mask off elements of this size.
    fn can_mask(&self, access: &Access) -> bool {
        matches!(access.size, 4 | 8) || x86::has_mask_registers()
    }

    /// One vector access for the whole packet.
    fn spanning(&mut self, access: &Access, base: Value, mut span: Span) -> Option<Parts> {
        let (b, width) = (&self.b, i64::from(self.width));
        // Where no other thread can see it, touching what idle lanes would address does no harm.
        let owned = is_thread_owned(access.address);
        if owned && span.spacing > 0 {
            span.length = span.spacing * width;
        }
        let (start, ty) = (
            b.at(base, span.first * access.size),
            access.element.vector(span.length as u32),
        );
        let load = || b.load(ty, start).aligned(access.align);
        // For each element of the span, the lane and the element of the access that lie there.
        let mut places = vec![None; span.length as usize];
        for (lane, element) in
            (0..width).flat_map(|lane| (0..access.count).map(move |element| (lane, element)))
        {
            places[span.index(lane, element) as usize] = Some((lane, element));
        }
        let mask = || {
            b.shuffle2(
                self.active(),
                self.mask_type().zero(),
                places
                    .iter()
                    .map(|place| place.map_or(width, |(lane, _)| lane)),
            )
        };
        let Some(stored) = &access.stored else {
            let whole = match self.mask.is_none() || owned {
                true => load(),
                false if !self.can_mask(access) => return None,
                false => b
                    .intrinsic(
                        "llvm.masked.load",
                        &[ty, start.ty()],
                        &[start, mask(), ty.zero()],
                    )
                    .with_argument_alignment(0, access.align),
            };
            return Some(split(b, whole, width, access.count, |lane, element| {
                span.index(lane, element)
            }));
        };
        let whole = Joined::new(b, stored).pick(b, places.iter().copied());
        let dense = places.iter().all(Option::is_some);
        if dense && self.mask.is_none() {
            self.store_whole(access.instruction, whole, start, access.align);
        } else if owned {
            b.store(b.select(mask(), whole, load()), start)
                .aligned(access.align);
        } else if self.can_mask(access) && (dense || x86::has_mask_registers()) {
            b.intrinsic(
                "llvm.masked.store",
                &[ty, start.ty()],
                &[whole, start, mask()],
            )
            .with_argument_alignment(1, access.align);
        } else {
            return self.scattered(access, Some((base, span.spacing * access.size)));
        }
        Some(Vec::new())
    }

    /// A separate address for each lane.
    fn scattered(&mut self, access: &Access, line: Option<(Value, i64)>) -> Option<Parts> {
        let (width, long) = (i64::from(self.width), Type::int(64));
        let addresses = match line {
            Some((base, stride)) => self
                .b
                .offset(base, long.constants((0..width).map(|lane| lane * stride))),
            None => self.vector(access.address),
        };
        let b = &self.b;
        let has_instruction =
            matches!(access.size, 4 | 8) && (access.stored.is_none() || x86::has_mask_registers());
        let unrolled =
            self.mask.is_none() && (!has_instruction || line.is_some() || access.count > 1);
        if unrolled {
            let address = |lane: i64| {
                line.map_or_else(
                    || b.extract(addresses, lane as u32),
                    |(base, stride)| b.at(base, lane * stride),
                )
            };
            let (ty, align) = (
                access.element.vector(access.count as u32),
                access.instruction.alignment(),
            );
            let Some(stored) = &access.stored else {
                if access.count == 1 {
                    let loads =
                        (0..width).map(|lane| b.load(access.element, address(lane)).aligned(align));
                    return Some(vec![b.compose(access.element.vector(self.width), loads)]);
                }
                let all = b.concatenate(
                    (0..width)
                        .map(|lane| b.load(ty, address(lane)).aligned(align))
                        .collect(),
                );
                return Some(split(b, all, width, access.count, |lane, element| {
                    lane * access.count + element
                }));
            };
            let all = Joined::new(b, stored);
            for lane in 0..width {
                let own = match access.count {
                    1 => b.extract(stored[0], lane as u32),
                    _ => all.pick(b, (0..access.count).map(|element| Some((lane, element)))),
                };
                b.store(own, address(lane)).aligned(align);
            }
            return Some(Vec::new());
        }
        if !has_instruction {
            return None;
        }
        let ty = access.element.vector(self.width);
        let element = |element: i64| {
            let (addresses, types) = (b.at(addresses, element * access.size), [ty, addresses.ty()]);
            match &access.stored {
                Some(stored) => b
                    .intrinsic(
                        "llvm.masked.scatter",
                        &types,
                        &[stored[element as usize], addresses, self.active()],
                    )
                    .with_argument_alignment(1, access.align),
                None => b
                    .intrinsic(
                        "llvm.masked.gather",
                        &types,
                        &[addresses, self.active(), ty.zero()],
                    )
                    .with_argument_alignment(0, access.align),
            }
        };
        Some((0..access.count).map(element).collect())
    }

    /// All lanes store to one address, so the last one's value stays.
    fn store_last(&mut self, store: Value, value: Value, address: Value) {
        let (parts, address) = (self.vectors(value), self.base(address));
        let (b, int) = (&self.b, Type::int(32));
        let lanes = b.resize(self.bits(self.active()), int);
        let last = b.sub(
            int.constant(31),
            b.intrinsic("llvm.ctlz", &[int], &[lanes, Type::int(1).constant(1)]),
        );
        b.copy(
            store,
            &[
                join(
                    b,
                    value.ty(),
                    &mut parts.into_iter().map(|part| b.extract_element(part, last)),
                ),
                address,
            ],
        );
    }
}
