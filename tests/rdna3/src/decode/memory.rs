//! The encodings that reach global and private memory.

use super::accesses::{Access, Action, common};
use super::operands::Rows;
use super::{Decoder, Result, bit, field, rows, signed_field, unknown};
use crate::SCRATCH_APERTURE;
use crate::memory::locate;
use crate::op::{Handler, Kind, Op, Scalar};
use crate::vector::steps;
use crate::wave::sgpr;

const FLAT: u32 = 0;
const SCRATCH: u32 = 1;
const GLOBAL: u32 = 2;

/// The access whose data starts at VGPR `data`. `glc` has an atomic return the old value.
fn access(action: Action, size: u8, dst: u32, data: u32, glc: bool) -> Access {
    let mut access = Access {
        action,
        size,
        dst: None,
        data: [data, data + u32::from(size / 4)],
    };
    access.dst = (access.is_load() || access.is_atomic() && glc).then_some(dst);
    access
}

impl Decoder<'_> {
    pub(super) fn smem(&mut self, first: u32, second: u32) -> Result {
        let code = field(first, 18, 8);
        let (prefix, run, base_words): (_, Handler, _) = match code {
            0..5 => ("s_load_b", locate::scalar_load, 2),
            8..13 => ("s_buffer_load_b", locate::scalar_buffer_load, 4),
            32 | 33 => {
                self.named(["s_gl1_inv", "s_dcache_inv"][code as usize - 32]);
                return Ok(());
            }
            _ => return Err(unknown("SMEM", code)),
        };
        self.name = [
            prefix,
            ["32", "64", "128", "256", "512"][code as usize % 8],
            "",
            "",
        ];
        let words = 1 << (code % 8);
        let base = self.sgpr(field(first, 0, 6) * 2, base_words, sgpr::ZERO)?;
        let offset = self.scalar_source(second >> 25, Kind::B32)?;
        let mut op = Op::new(run)
            .reading(0, Scalar::register(base))
            .reading(1, offset);
        op.sdst = self.scalar_target(field(first, 6, 7), words)?;
        op.aux = signed_field(second, 21) as u32;
        (op.request.size, op.request.entry) = (words * 4, self.cache_entry());
        self.emit(op);
        Ok(())
    }

    pub(super) fn flat(&mut self, first: u32, second: u32) -> Result {
        let (segment, code, glc) = (field(first, 16, 2), field(first, 18, 7), bit(first, 14));
        let by_lane = segment == GLOBAL && matches!(code, 40 | 41);
        let found = match (segment, code) {
            (GLOBAL, 40) => common(20).map(|(_, action, size)| ("load_addtid_b32", action, size)),
            (GLOBAL, 41) => common(26).map(|(_, action, size)| ("store_addtid_b32", action, size)),
            (FLAT, 55) | (SCRATCH, 38..) | (3, _) => None,
            _ => common(code),
        };
        let (name, action, size) = found.ok_or_else(|| unknown("FLAT", code))?;
        self.name = [
            ["flat_", "scratch_", "global_"][segment as usize],
            name,
            "",
            "",
        ];
        let [address, data, base, dst] = [0, 8, 16, 24].map(|at| field(second, at, 8));
        let (base, has_address) = (base % 128, segment != SCRATCH || bit(base, 7));
        let offset = i64::from(signed_field(first, 13)) as u64;
        let wide = !by_lane && (segment == FLAT || segment == GLOBAL && base == sgpr::NULL.into());
        let mut locate = if wide {
            Op::new(locate::by_address).reading(0, Scalar::constant(offset))
        } else {
            let mut op = Op::new(locate::by_offset);
            if segment == GLOBAL {
                (op.src[0], op.constants[0]) = (self.sgpr(base, 2, sgpr::ZERO)?.into(), offset);
            } else {
                op.src[1] = self.sgpr(base, 1, sgpr::ZERO)?.into();
                op.constants = [SCRATCH_APERTURE, offset];
            }
            op
        };
        locate.request.apertures = segment != GLOBAL;
        locate.request.polls = glc && segment != SCRATCH;
        let address = match has_address {
            _ if by_lane => Rows::Temporary(self.temporary(1)),
            true => Rows::Vgpr(self.vgpr(address, 1 + u8::from(wide))?),
            false => Rows::Temporary(self.broadcast(Scalar::constant(0), 1)),
        };
        for half in self.halves() {
            locate.src[2] = self.row(address, half);
            if by_lane {
                self.emit(rows(steps::LANE_OFFSETS, locate.src[2], [], 0).active(half));
            }
            self.access(access(action, size, dst, data, glc), locate, half)?;
        }
        Ok(())
    }

    pub(super) fn mubuf(&mut self, first: u32, second: u32) -> Result {
        let code = field(first, 18, 8);
        if let 43 | 44 = code {
            self.named(["buffer_gl0_inv", "buffer_gl1_inv"][code as usize - 43]);
            return Ok(());
        }
        let (name, action, size) = common(code).ok_or_else(|| unknown("MUBUF", code))?;
        self.name = ["buffer_", name, "", ""];
        if bit(second, 21) {
            return Err("tfe is not emulated".into());
        }
        let resource = Scalar::register(self.sgpr(field(second, 16, 5) * 4, 4, sgpr::ZERO)?);
        let shift = self.scalar_source(second >> 24, Kind::B32)?;
        let locate = Op::new(locate::in_buffer)
            .reading(0, resource)
            .reading(1, shift);
        let (indexed, offset) = (bit(second, 23), bit(second, 22));
        let (address, data) = (field(second, 0, 8), field(second, 8, 8));
        let mut sources = [Rows::Temporary(self.broadcast(Scalar::constant(0), 1)); 2];
        if indexed {
            sources[0] = Rows::Vgpr(self.vgpr(address, 1)?);
        }
        if offset {
            sources[1] = Rows::Vgpr(self.vgpr(address + u32::from(indexed), 1)?);
        }
        // But for atomics, each word has its own range check and its own place in a swizzled buffer.
        let piece = if let Action::Atomic(_) = action {
            size
        } else {
            size.min(4)
        };
        let saved = self.temporary(2);
        for half in self.halves() {
            let mut locate = locate;
            for (at, source) in (0..).zip(sources) {
                let row = self.row(source, half);
                locate.src[2 + usize::from(at)] = self.step(steps::COPY, saved + at, row, 0);
            }
            for word in 0..u32::from(size / piece) {
                locate.aux = field(first, 0, 12) + word * 4;
                let access = access(action, piece, data + word, data + word, bit(first, 14));
                self.access(access, locate, half)?;
            }
        }
        Ok(())
    }
}
