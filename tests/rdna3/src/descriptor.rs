//! The kernel descriptor, and the registers that it has a wave start with.

use crate::decode::{Shape, bit, field};
use crate::memory::Mappings;
use crate::wave::Mode;
use crate::{Access, Cause, Dispatch, Machine};

#[derive(Clone, Copy)]
pub struct Descriptor {
    pub entry: u64,
    rsrc1: u32,
    rsrc2: u32,
    properties: u32,
}

impl Descriptor {
    pub fn read(address: u64, machine: &dyn Machine) -> Result<Self, Cause> {
        if !address.is_multiple_of(64) {
            let text = "the kernel descriptor is not aligned to 64 bytes";
            return Err(Cause::Launch(text.into()));
        }
        let mut mappings = Mappings::new(machine);
        let mut word = |offset| mappings.word(0, address + offset, Access::Read);
        let offset = u64::from(word(16)?) | u64::from(word(20)?) << 32;
        let entry = address.wrapping_add(offset);
        if !entry.is_multiple_of(256) {
            let text = format!("the kernel's entry {entry:#x} is not aligned to 256 bytes");
            return Err(Cause::Launch(text));
        }
        Ok(Self {
            entry,
            rsrc1: word(48)?,
            rsrc2: word(52)?,
            properties: word(56)?,
        })
    }

    pub fn lanes(&self) -> u32 {
        if bit(self.properties, 10) { 32 } else { 64 }
    }

    pub fn shape(&self) -> Shape {
        let halves = self.lanes() / 32;
        // The hardware allocates three times as coarsely as the descriptor counts.
        let granules = (field(self.rsrc1, 0, 6) + 1).next_multiple_of(3);
        Shape {
            halves: halves as u8,
            vgprs: (granules * 8 / halves).min(256) as u16,
        }
    }

    pub fn mode(&self) -> Mode {
        let moved = |from, to| field(self.rsrc1, from, 1) << to;
        Mode(field(self.rsrc1, 12, 8) | moved(21, 8) | moved(23, 9) | moved(26, 23))
    }

    /// The bits of v0 that hold work-item ids, ten for each dimension.
    pub fn item_id_bits(&self) -> u32 {
        (1 << (10 * (field(self.rsrc2, 11, 2).min(2) + 1))) - 1
    }

    /// The leading SGPRs, which are the same for all waves.
    pub fn user_sgprs(&self, dispatch: &Dispatch) -> Result<Vec<u32>, Cause> {
        if bit(self.properties, 0) || bit(self.properties, 5) {
            let text = "the kernel asks for scratch registers that gfx1100 does not have";
            return Err(Cause::Launch(text.into()));
        }
        let pairs = [
            (1, dispatch.packet_address),
            (2, dispatch.queue_address),
            (3, dispatch.kernarg_address),
            (4, dispatch.dispatch_id),
        ];
        let wanted = pairs.iter().filter(|(at, _)| bit(self.properties, *at));
        let mut sgprs: Vec<u32> = wanted
            .flat_map(|&(_, value)| [value as u32, (value >> 32) as u32])
            .collect();
        if bit(self.properties, 6) {
            sgprs.push(dispatch.private_segment_size.next_multiple_of(4));
        }
        sgprs.resize(field(self.rsrc2, 1, 5) as usize, 0);
        Ok(sgprs)
    }

    /// The SGPRs that follow those, for wave `index` of the `count` in work-group `id`.
    pub fn system_sgprs(&self, id: [u32; 3], index: u32, count: u32) -> impl Iterator<Item = u32> {
        let info = u32::from(index == 0) << 31 | index << 20 | count;
        let values = (7..).zip([id[0], id[1], id[2], info]);
        values.filter_map(|(at, value)| bit(self.rsrc2, at).then_some(value))
    }
}
