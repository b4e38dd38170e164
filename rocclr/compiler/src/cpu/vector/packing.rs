//! Chooses how a work-group is cut into packets.

use super::source::Source;
use super::width;
use crate::cpu::item::{expand_lane_id, group_size, linear_id};
use crate::cpu::primitives::{Primitive, needs_lock_step};
use crate::cpu::x86;
use crate::llvm::{Builder, Module, Type, Value};
use rocclr_format::kernel::WAVE_SIZE;
use rocclr_format::target::CpuPath;

pub struct Packing {
    /// The lanes in a packet.
    pub width: u32,
    /// Packets are cut from the whole group in linear order, and not from each row. Ids then vary
    /// irregularly across lanes, so this is only for rows that are too short or do not fit waves.
    linear: bool,
    /// Each packet is one wave.
    waves: bool,
    group: Option<[u32; 3]>,
}

pub fn needs_waves(item: Value) -> bool {
    item.instructions().into_iter().any(|instruction| {
        Primitive::of(instruction).is_some_and(Primitive::is_wave_operation)
            || needs_lock_step(instruction)
    })
}

impl Packing {
    /// `None` if the kernel cannot run on this path.
    pub fn choose(
        source: &Source,
        item: Value,
        group: Option<[u32; 3]>,
        path: CpuPath,
    ) -> Option<Self> {
        let waves = needs_waves(item);
        let packing = |width, linear| {
            Some(Self {
                width,
                linear,
                waves,
                group,
            })
        };
        let preferred = width::preferred(source);
        match (path, group) {
            (CpuPath::Loops, _) if waves => None,
            (CpuPath::Loops, _) => packing(1, false),
            (_, Some([x, y, z])) if waves => packing(WAVE_SIZE, x % WAVE_SIZE != 0 && y * z > 1),
            (_, None) => packing(if waves { WAVE_SIZE } else { preferred }, waves),
            (_, Some(_)) if preferred == 1 => packing(1, false),
            (_, Some([x, y, z])) => {
                let dividing = preferred.min(1 << x.trailing_zeros());
                if dividing >= x86::register_lanes().min(8) {
                    packing(dividing, false)
                } else if x > 4 || y * z == 1 {
                    packing(preferred.min(x.next_power_of_two()), false)
                } else {
                    packing(preferred.min((x * y * z).next_power_of_two()), true)
                }
            }
        }
    }

    /// The length of a row, the rows in a slice, and the slices that packets are cut from.
    pub fn extent(&self, b: &Builder, size: impl Fn(usize) -> Value) -> [Value; 3] {
        let [x, y, z] = [0, 1, 2].map(size);
        let one = Type::int(32).constant(1);
        if self.linear {
            [b.mul(b.mul(x, y), z), one, one]
        } else {
            [x, y, z]
        }
    }

    /// The size of the group, if it is fixed.
    pub fn group(&self) -> Option<[u32; 3]> {
        self.group
    }

    pub fn has_one_packet(&self) -> bool {
        self.group
            .is_some_and(|[x, y, z]| x * y * z <= self.width && (self.linear || y * z == 1))
    }

    /// Whether the last packet of a row may have idle lanes.
    pub fn has_tails(&self) -> bool {
        let row = self
            .group
            .map_or(1, |[x, y, z]| if self.linear { x * y * z } else { x });
        !row.is_multiple_of(self.width)
    }

    /// Rewrites the ids that vary within a packet in terms of `Column` and `Slot`.
    pub fn express_ids(&self, module: &Module) {
        match self.waves {
            true => Primitive::LaneId.replace(module, |b, _| Primitive::Slot.call(module, b)),
            false => expand_lane_id(module, self.group),
        }
        for d in 0..if self.linear { 3 } else { 1 } {
            Primitive::LocalId(d).replace(module, |b, _| {
                let size = |d| group_size(module, b, self.group, d);
                let id = (0..d).fold(Primitive::Column.call(module, b), |id, inner| {
                    b.udiv(id, size(inner))
                });
                if self.linear { b.urem(id, size(d)) } else { id }
            });
        }
    }

    /// Undoes `express_ids` for packets that are waves.
    pub fn restore_ids(&self, module: &Module) {
        Primitive::Slot.replace(module, |b, _| Primitive::LaneId.call(module, b));
        Primitive::Column.replace(module, |b, _| match self.linear {
            true => linear_id(module, b, self.group),
            false => Primitive::LocalId(0).call(module, b),
        });
    }
}
