//! The DS encoding: local memory, and the permutations that use its wiring.

use super::accesses::{Access, Action, Part};
use super::operands::Rows;
use super::{Decoder, Result, bit, field, rows, unknown};
use crate::LDS_APERTURE;
use crate::memory::atomic::Atomic;
use crate::memory::locate;
use crate::op::{Handler, Op};
use crate::vector::{lanes, steps};
use crate::wave::sgpr;

/// A load or store. With a unit, it has two addresses, whose offsets count that many bytes.
fn transfer(code: u32) -> Option<(&'static str, Action, u8, Option<u32>)> {
    use Action::{Load, SignedLoad, Store};
    use Part::{High, Low, Whole};
    Some(match code {
        13 => ("ds_store_b32", Store(Whole), 4, None),
        14 => ("ds_store_2addr_b32", Store(Whole), 4, Some(4)),
        15 => ("ds_store_2addr_stride64_b32", Store(Whole), 4, Some(256)),
        30 => ("ds_store_b8", Store(Whole), 1, None),
        31 => ("ds_store_b16", Store(Whole), 2, None),
        54 => ("ds_load_b32", Load(Whole), 4, None),
        55 => ("ds_load_2addr_b32", Load(Whole), 4, Some(4)),
        56 => ("ds_load_2addr_stride64_b32", Load(Whole), 4, Some(256)),
        57 => ("ds_load_i8", SignedLoad(Whole), 1, None),
        58 => ("ds_load_u8", Load(Whole), 1, None),
        59 => ("ds_load_i16", SignedLoad(Whole), 2, None),
        60 => ("ds_load_u16", Load(Whole), 2, None),
        77 => ("ds_store_b64", Store(Whole), 8, None),
        78 => ("ds_store_2addr_b64", Store(Whole), 8, Some(8)),
        79 => ("ds_store_2addr_stride64_b64", Store(Whole), 8, Some(512)),
        118 => ("ds_load_b64", Load(Whole), 8, None),
        119 => ("ds_load_2addr_b64", Load(Whole), 8, Some(8)),
        120 => ("ds_load_2addr_stride64_b64", Load(Whole), 8, Some(512)),
        160 => ("ds_store_b8_d16_hi", Store(High), 1, None),
        161 => ("ds_store_b16_d16_hi", Store(High), 2, None),
        162 => ("ds_load_u8_d16", Load(Low), 1, None),
        163 => ("ds_load_u8_d16_hi", Load(High), 1, None),
        164 => ("ds_load_i8_d16", SignedLoad(Low), 1, None),
        165 => ("ds_load_i8_d16_hi", SignedLoad(High), 1, None),
        166 => ("ds_load_u16_d16", Load(Low), 2, None),
        167 => ("ds_load_u16_d16_hi", Load(High), 2, None),
        176 => ("ds_store_addtid_b32", Store(Whole), 4, None),
        177 => ("ds_load_addtid_b32", Load(Whole), 4, None),
        222 => ("ds_store_b96", Store(Whole), 12, None),
        223 => ("ds_store_b128", Store(Whole), 16, None),
        254 => ("ds_load_b96", Load(Whole), 12, None),
        255 => ("ds_load_b128", Load(Whole), 16, None),
        _ => return None,
    })
}

/// An atomic's name, size, and whether it returns the old value. Bit 5 of most opcodes asks for
/// that, and bit 6 for eight bytes.
fn atomic(code: u32) -> Option<([&'static str; 4], Atomic, u8, bool)> {
    let (returns, wide) = (bit(code, 5), bit(code, 6) && code != 121);
    let (name, letter, atomic) = match (code, code % 32) {
        (21 | 121, _) => ("ds_add_", "f", Atomic::AddFloat),
        (45 | 109, _) => ("ds_storexchg_", "b", Atomic::Swap),
        (128.., _) => return None,
        (_, 0) => ("ds_add_", "u", Atomic::Add),
        (_, 1) => ("ds_sub_", "u", Atomic::Sub),
        (_, 2) => ("ds_rsub_", "u", Atomic::ReverseSub),
        (_, 3) => ("ds_inc_", "u", Atomic::Inc),
        (_, 4) => ("ds_dec_", "u", Atomic::Dec),
        (_, 5) => ("ds_min_", "i", Atomic::MinSigned),
        (_, 6) => ("ds_max_", "i", Atomic::MaxSigned),
        (_, 7) => ("ds_min_", "u", Atomic::Min),
        (_, 8) => ("ds_max_", "u", Atomic::Max),
        (_, 9) => ("ds_and_", "b", Atomic::And),
        (_, 10) => ("ds_or_", "b", Atomic::Or),
        (_, 11) => ("ds_xor_", "b", Atomic::Xor),
        (_, 12) => ("ds_mskor_", "b", Atomic::MaskOr),
        (_, 16) => ("ds_cmpstore_", "b", Atomic::CompareSwap),
        (_, 17) => ("ds_cmpstore_", "f", Atomic::CompareSwapFloat),
        (_, 18) => ("ds_min_", "f", Atomic::MinFloat),
        (_, 19) => ("ds_max_", "f", Atomic::MaxFloat),
        _ => return None,
    };
    let (bits, size) = if wide { ("64", 8) } else { ("32", 4) };
    Some((
        [name, if returns { "rtn_" } else { "" }, letter, bits],
        atomic,
        size,
        returns,
    ))
}

impl Decoder<'_> {
    pub(super) fn ds(&mut self, first: u32, second: u32) -> Result {
        let (code, offset) = (field(first, 18, 8), field(first, 0, 16));
        let [address, data, other, dst] = [0, 8, 16, 24].map(|at| field(second, at, 8));
        if bit(first, 17) {
            return Err("GDS is not emulated".into());
        }
        let permutation: Option<(_, Handler, _)> = match code {
            53 => Some(("ds_swizzle_b32", lanes::swizzle, address)),
            178 => Some(("ds_permute_b32", lanes::permute_forward, data)),
            179 => Some(("ds_bpermute_b32", lanes::permute_backward, data)),
            _ => None,
        };
        if let Some((name, run, data)) = permutation {
            self.named(name);
            let numbers = [
                self.vgpr(dst, 1)?,
                self.vgpr(data, 1)?,
                self.vgpr(address, 1)?,
            ];
            for half in self.halves() {
                let [dst, data, address] = numbers.map(|number| self.shape.row(number, half));
                self.emit(rows(run, dst, [data, address], offset).active(half));
            }
            return Ok(());
        }

        let (action, size, unit, returns);
        if let Some(found) = transfer(code) {
            (self.name[0], action, size, unit) = found;
            returns = !matches!(action, Action::Store(_));
        } else {
            let found;
            (self.name, found, size, returns) = atomic(code).ok_or_else(|| unknown("DS", code))?;
            (action, unit) = (Action::Atomic(found), None);
        }
        let access = Access {
            action,
            size,
            dst: returns.then_some(dst),
            data: [data, other],
        };
        let mut locate = Op::new(locate::by_offset);
        (locate.constants, locate.request.apertures) = ([LDS_APERTURE, offset.into()], true);
        locate.request.polls = access.is_atomic() && returns;
        let (by_lane, own) = (matches!(code, 176 | 177), self.temporary(1));
        let address = match by_lane {
            true => Rows::Temporary(own),
            false => Rows::Vgpr(self.vgpr(address, 1)?),
        };
        for half in self.halves() {
            locate.src[2] = self.row(address, half);
            if by_lane {
                locate.src[1] = sgpr::M0.into();
                self.emit(rows(steps::LANE_OFFSETS, own, [], 0).active(half));
            }
            let Some(unit) = unit else {
                self.access(access, locate, half)?;
                continue;
            };
            // The first load may overwrite the address.
            locate.src[2] = self.step(steps::COPY, own, locate.src[2], 0);
            for (at, data) in (0..).zip([data, other]) {
                locate.constants[1] = (field(offset, at * 8, 8) * unit).into();
                let dst = access.dst.map(|dst| dst + at * u32::from(access.words()));
                self.access(
                    Access {
                        dst,
                        data: [data; 2],
                        ..access
                    },
                    locate,
                    half,
                )?;
            }
        }
        Ok(())
    }
}
