//! A resident work-group: its waves, local memory and barrier.

use std::{array, ptr};

use crate::descriptor::Descriptor;
use crate::op::{Context, Flow};
use crate::program::Program;
use crate::wave::{LANES, POISON, Wave, sgpr};
use crate::{Cause, Dispatch};

/// How many ops a wave runs before the next one has its turn.
const QUANTUM: usize = 1 << 13;
/// Local memory is allocated in units of this many bytes.
const LDS_GRANULE: usize = 512;

/// What all work-groups of a dispatch start from.
pub struct Launch {
    pub dispatch: Dispatch,
    pub descriptor: Descriptor,
    pub user_sgprs: Vec<u32>,
    /// The waves of a full group.
    pub waves: u32,
    /// The op at the kernel's entry.
    pub first_op: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    Ended,
    Worked,
    /// All waves that ran went to sleep.
    Slept,
}

pub struct Group {
    pub id: [u32; 3],
    /// Each wave with how it last stopped.
    waves: Vec<(Wave, Flow)>,
    lds: Box<[u64]>,
    /// The size that `item_ids` is for, which is smaller at the edge of the grid.
    size: [u32; 3],
    item_ids: Vec<u32>,
}

impl Group {
    /// Room for one group after another. `place` tells it from the other resident ones.
    pub fn new(launch: &Launch, place: u32) -> Self {
        let shape = launch.descriptor.shape();
        let wave = |index| (Wave::new(shape, place * launch.waves + index), Flow::End);
        let lds = (launch.dispatch.group_segment_size as usize).next_multiple_of(LDS_GRANULE);
        Self {
            id: [0; 3],
            waves: (0..launch.waves).map(wave).collect(),
            lds: vec![u64::from(POISON) * 0x1_0000_0001; lds / 8].into(),
            size: [0; 3],
            item_ids: Vec::new(),
        }
    }

    pub fn start(&mut self, launch: &Launch, id: [u32; 3]) {
        let (dispatch, descriptor) = (&launch.dispatch, &launch.descriptor);
        let size = array::from_fn(|axis| {
            let full = u32::from(dispatch.workgroup_size[axis]);
            full.min(dispatch.grid_size[axis] - id[axis] * full)
        });
        if size != self.size {
            let ([x, y, z], bits) = (size, descriptor.item_id_bits());
            self.item_ids.clear();
            for row in 0..y * z {
                let first = (row % y) << 10 | (row / y) << 20;
                self.item_ids.extend((first..first + x).map(|id| id & bits));
            }
        }
        (self.id, self.size) = (id, size);
        let (shape, mode) = (descriptor.shape(), descriptor.mode());
        let items = self.item_ids.chunks(descriptor.lanes() as usize);
        let count = items.len() as u32;
        for (index, (items, (wave, flow))) in (0..).zip(items.zip(&mut self.waves)) {
            let user = launch.user_sgprs.iter().copied();
            let sgprs = user.chain(descriptor.system_sgprs(id, index, count));
            (0..).zip(sgprs).for_each(|(at, value)| wave.set(at, value));
            wave.set_pair(sgpr::EXEC, u64::MAX >> (64 - items.len()));
            for (half, items) in (0..).zip(items.chunks(LANES)) {
                wave.rows(shape.row(0, half), 1)[0].0[..items.len()].copy_from_slice(items);
            }
            (wave.mode, wave.next, *flow) = (mode, launch.first_op, Flow::Next);
        }
    }

    /// Gives each wave a turn, and more while they keep meeting at barriers.
    pub fn run(
        &mut self,
        program: &mut Program,
        context: &mut Context,
    ) -> Result<Turn, (Cause, u64)> {
        let bytes = size_of_val(&*self.lds);
        context.lds = ptr::slice_from_raw_parts_mut(self.lds.as_mut_ptr().cast(), bytes);
        let limit = context.spent + QUANTUM * self.waves.len();
        let mut turn = Turn::Slept;
        loop {
            let (mut runnable, mut waiting) = (false, false);
            for (wave, flow) in &mut self.waves {
                if matches!(flow, Flow::Next | Flow::Sleep) {
                    *flow = program.run(wave, context, context.spent + QUANTUM)?;
                    if *flow != Flow::Sleep {
                        turn = Turn::Worked;
                    }
                }
                runnable |= matches!(flow, Flow::Next | Flow::Sleep);
                waiting |= *flow == Flow::Barrier;
            }
            if runnable {
                return Ok(turn);
            } else if !waiting {
                return Ok(Turn::Ended);
            }
            // A barrier does not wait for waves that have ended.
            for (_, flow) in self.waves.iter_mut().filter(|(_, f)| *f == Flow::Barrier) {
                *flow = Flow::Next;
            }
            if context.spent >= limit {
                return Ok(turn);
            }
        }
    }
}
