//! What memory instructions do at an address, and the ops for it.

use super::{Decoder, Result, rows};
use crate::memory::atomic::Atomic;
use crate::memory::{CACHED, Request, transfer};
use crate::op::Op;
use crate::vector::steps;

/// Which part of a register is moved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Whole,
    Low,
    High,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Load(Part),
    SignedLoad(Part),
    Store(Part),
    Atomic(Atomic),
}

/// An action on so many bytes.
#[derive(Clone, Copy)]
pub struct Access {
    pub action: Action,
    pub size: u8,
    /// The VGPR that takes a load, or an atomic's old value if that is wanted.
    pub dst: Option<u32>,
    /// The VGPRs that a store or an atomic reads.
    pub data: [u32; 2],
}

impl Access {
    pub fn words(self) -> u8 {
        self.size.div_ceil(4)
    }

    pub fn is_load(self) -> bool {
        matches!(self.action, Action::Load(_) | Action::SignedLoad(_))
    }

    pub fn is_atomic(self) -> bool {
        matches!(self.action, Action::Atomic(_))
    }
}

/// What flat, global, scratch and buffer instructions do, by opcode.
pub fn common(code: u32) -> Option<(&'static str, Action, u8)> {
    use Action::{Load, SignedLoad, Store};
    use Part::{High, Low, Whole};
    let atomic = |name, atomic, size| (name, Action::Atomic(atomic), size);
    Some(match code {
        16 => ("load_u8", Load(Whole), 1),
        17 => ("load_i8", SignedLoad(Whole), 1),
        18 => ("load_u16", Load(Whole), 2),
        19 => ("load_i16", SignedLoad(Whole), 2),
        20 => ("load_b32", Load(Whole), 4),
        21 => ("load_b64", Load(Whole), 8),
        22 => ("load_b96", Load(Whole), 12),
        23 => ("load_b128", Load(Whole), 16),
        24 => ("store_b8", Store(Whole), 1),
        25 => ("store_b16", Store(Whole), 2),
        26 => ("store_b32", Store(Whole), 4),
        27 => ("store_b64", Store(Whole), 8),
        28 => ("store_b96", Store(Whole), 12),
        29 => ("store_b128", Store(Whole), 16),
        30 => ("load_d16_u8", Load(Low), 1),
        31 => ("load_d16_i8", SignedLoad(Low), 1),
        32 => ("load_d16_b16", Load(Low), 2),
        33 => ("load_d16_hi_u8", Load(High), 1),
        34 => ("load_d16_hi_i8", SignedLoad(High), 1),
        35 => ("load_d16_hi_b16", Load(High), 2),
        36 => ("store_d16_hi_b8", Store(High), 1),
        37 => ("store_d16_hi_b16", Store(High), 2),
        51 => atomic("atomic_swap_b32", Atomic::Swap, 4),
        52 => atomic("atomic_cmpswap_b32", Atomic::CompareSwap, 4),
        53 => atomic("atomic_add_u32", Atomic::Add, 4),
        54 => atomic("atomic_sub_u32", Atomic::Sub, 4),
        55 => atomic("atomic_csub_u32", Atomic::ClampedSub, 4),
        56 => atomic("atomic_min_i32", Atomic::MinSigned, 4),
        57 => atomic("atomic_min_u32", Atomic::Min, 4),
        58 => atomic("atomic_max_i32", Atomic::MaxSigned, 4),
        59 => atomic("atomic_max_u32", Atomic::Max, 4),
        60 => atomic("atomic_and_b32", Atomic::And, 4),
        61 => atomic("atomic_or_b32", Atomic::Or, 4),
        62 => atomic("atomic_xor_b32", Atomic::Xor, 4),
        63 => atomic("atomic_inc_u32", Atomic::Inc, 4),
        64 => atomic("atomic_dec_u32", Atomic::Dec, 4),
        65 => atomic("atomic_swap_b64", Atomic::Swap, 8),
        66 => atomic("atomic_cmpswap_b64", Atomic::CompareSwap, 8),
        67 => atomic("atomic_add_u64", Atomic::Add, 8),
        68 => atomic("atomic_sub_u64", Atomic::Sub, 8),
        69 => atomic("atomic_min_i64", Atomic::MinSigned, 8),
        70 => atomic("atomic_min_u64", Atomic::Min, 8),
        71 => atomic("atomic_max_i64", Atomic::MaxSigned, 8),
        72 => atomic("atomic_max_u64", Atomic::Max, 8),
        73 => atomic("atomic_and_b64", Atomic::And, 8),
        74 => atomic("atomic_or_b64", Atomic::Or, 8),
        75 => atomic("atomic_xor_b64", Atomic::Xor, 8),
        76 => atomic("atomic_inc_u64", Atomic::Inc, 8),
        77 => atomic("atomic_dec_u64", Atomic::Dec, 8),
        80 => atomic("atomic_cmpswap_f32", Atomic::CompareSwapFloat, 4),
        81 => atomic("atomic_min_f32", Atomic::MinFloat, 4),
        82 => atomic("atomic_max_f32", Atomic::MaxFloat, 4),
        86 => atomic("atomic_add_f32", Atomic::AddFloat, 4),
        _ => return None,
    })
}

impl Decoder<'_> {
    /// The entry in the cache of regions for the next op.
    pub(super) fn cache_entry(&self) -> u8 {
        (self.ops.len() % CACHED) as u8
    }

    /// Emits `locate`, which finds the addresses, and then the access, for 32 lanes.
    pub(super) fn access(&mut self, access: Access, locate: Op, half: u8) -> Result {
        let (shape, size, words) = (self.shape, access.size, access.words());
        let request = Request {
            size,
            writes: !access.is_load(),
            atomic: access.is_atomic(),
            entry: self.cache_entry(),
            ..locate.request
        };
        self.emit(Op {
            request,
            ..locate.active(half)
        });
        let dst = access
            .dst
            .map(|number| self.vgpr(number, words))
            .transpose()?;
        let own = self.temporary(2);
        let dst = dst.map_or(own, |number| shape.row(number, half));
        let mut data =
            |at: usize| Ok::<_, String>(shape.row(self.vgpr(access.data[at], words)?, half));
        match access.action {
            Action::Load(Part::Whole) => {
                self.emit(rows(transfer::load(size), dst, [], 0).active(half))
            }
            Action::Load(part) | Action::SignedLoad(part) => {
                let load = rows(transfer::load(size), own, [], 0).active(half);
                self.emit(load);
                let extend =
                    |dst| rows(steps::EXTEND, dst, [own], 32 - u32::from(size) * 8).active(half);
                if access.action == Action::SignedLoad(part) {
                    self.emit(extend(if part == Part::Whole { dst } else { own }));
                }
                if part != Part::Whole {
                    self.put_short(dst, own, part == Part::High, load.mask);
                }
            }
            Action::Store(part) => {
                let mut row = data(0)?;
                if part == Part::High {
                    row = self.step(steps::SHIFT_DOWN, own, row, 16);
                }
                self.emit(rows(transfer::store(size), 0, [row], 0).active(half));
            }
            Action::Atomic(atomic) => {
                let src = [data(0)?, data(atomic.has_second_source().into())?];
                self.emit(rows(atomic.handler(size), dst, src, 0).active(half));
            }
        }
        self.temporaries = own;
        Ok(())
    }
}
