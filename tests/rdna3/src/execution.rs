//! Runs the work-groups of a dispatch.
//!
//! Groups run one after another while each ends within its turn. When they do not, more become
//! resident, up to what the GPU holds, and take turns. So groups that wait for each other get on.

use std::{array, ptr};

use crate::group::{Group, Launch, Turn};
use crate::memory::Mappings;
use crate::op::Context;
use crate::program::Program;
use crate::vector::steps::DefaultFloats;
use crate::wave::LANES;
use crate::{Cause, Dispatch, Fault, Machine};

/// The ops of one slice.
const SLICE: usize = 1 << 18;
/// After this many rounds of nothing but sleep, the waves are taken to wait for something outside.
const IDLE_ROUNDS: u32 = 32;
const WAVES_PER_UNIT: u32 = 32;
const MAX_GROUP_ITEMS: u64 = 1024;
const MAX_LDS_BYTES: u32 = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Done,
    Running,
    /// Every wave that ran is sleeping, so the caller should let other threads run.
    Waiting,
}

/// A dispatch under way.
pub struct Execution {
    launch: Launch,
    program: Program,
    /// The next group to start.
    upcoming: Option<[u32; 3]>,
    /// The first `resident` are running, the oldest first, and the rest are there to be used again.
    groups: Vec<Group>,
    resident: usize,
    capacity: usize,
    /// Whose turn it is.
    current: usize,
    /// Whether a group has ended in this round.
    ended: bool,
    idle_rounds: u32,
}

impl Execution {
    pub fn new(dispatch: &Dispatch, machine: &dyn Machine) -> Result<Self, Fault> {
        let descriptor = dispatch.descriptor(machine)?;
        let refuse = |cause| dispatch.refuse(cause);
        let (waves, capacity) =
            fit(dispatch, descriptor.lanes()).map_err(|text| refuse(Cause::Launch(text)))?;
        let mut program = Program::new(descriptor.shape());
        let mappings = &mut Mappings::new(machine);
        Ok(Self {
            launch: Launch {
                dispatch: *dispatch,
                descriptor,
                user_sgprs: descriptor.user_sgprs(dispatch).map_err(refuse)?,
                waves,
                first_op: program.enter(descriptor.entry, descriptor.mode(), mappings),
            },
            program,
            upcoming: (!dispatch.grid_size.contains(&0)).then_some([0; 3]),
            groups: Vec::new(),
            resident: 0,
            capacity: capacity as usize,
            current: 0,
            ended: false,
            idle_rounds: 0,
        })
    }

    /// Runs for about a millisecond. Mappings may change between calls, but not during one.
    pub fn run(&mut self, machine: &dyn Machine) -> Result<Progress, Fault> {
        let _floats = DefaultFloats::new();
        let dispatch = self.launch.dispatch;
        let lanes = self.launch.descriptor.lanes();
        let context = &mut Context {
            dispatch: &dispatch,
            mappings: Mappings::new(machine),
            lds: ptr::slice_from_raw_parts_mut(ptr::null_mut(), 0),
            private_bytes: dispatch.scratch_for(lanes) / u64::from(lanes),
            pointers: [0; LANES],
            void: 0,
            spent: 0,
            cause: None,
        };
        while context.spent < SLICE {
            if self.current == self.resident {
                self.start_round();
                if self.resident == 0 {
                    return Ok(Progress::Done);
                } else if self.idle_rounds > IDLE_ROUNDS {
                    self.idle_rounds = 0;
                    return Ok(Progress::Waiting);
                }
            }
            let group = &mut self.groups[self.current];
            let turn = group.run(&mut self.program, context);
            let turn = turn.map_err(|(cause, pc)| Fault {
                cause,
                pc,
                entry: self.launch.descriptor.entry,
                group: group.id,
            })?;
            if turn != Turn::Slept {
                self.idle_rounds = 0;
            }
            if turn == Turn::Ended {
                self.groups[self.current..self.resident].rotate_left(1);
                self.resident -= 1;
                self.ended = true;
            } else {
                self.current += 1;
            }
        }
        Ok(Progress::Running)
    }

    /// Starts one more group, or as many again if none has ended.
    fn start_round(&mut self) {
        let more = if self.ended { 1 } else { self.resident.max(1) };
        let wanted = self.capacity.min(self.resident + more);
        (self.current, self.ended) = (0, false);
        self.idle_rounds += 1;
        while let Some(id) = self.upcoming.filter(|_| self.resident < wanted) {
            if self.resident == self.groups.len() {
                let place = self.resident as u32;
                self.groups.push(Group::new(&self.launch, place));
            }
            self.groups[self.resident].start(&self.launch, id);
            self.resident += 1;
            self.upcoming = successor(&self.launch.dispatch, id);
        }
    }
}

fn successor(dispatch: &Dispatch, id: [u32; 3]) -> Option<[u32; 3]> {
    let count =
        |axis: usize| dispatch.grid_size[axis].div_ceil(dispatch.workgroup_size[axis].into());
    let moving = (0..3).find(|&axis| id[axis] + 1 < count(axis))?;
    let next = |axis| id[axis] + u32::from(axis == moving);
    Some(array::from_fn(
        |axis| if axis < moving { 0 } else { next(axis) },
    ))
}

/// The waves of a group, and how many groups can be resident.
fn fit(dispatch: &Dispatch, lanes: u32) -> Result<(u32, u32), String> {
    let Dispatch {
        workgroup_size: size,
        group_segment_size: lds,
        scratch,
        ..
    } = *dispatch;
    if !has_cpu_features() {
        return Err("the interpreter needs an x86-64-v3 CPU".into());
    }
    let items: u64 = size.map(u64::from).iter().product();
    if !(1..=MAX_GROUP_ITEMS).contains(&items) {
        return Err(format!("a work-group of {size:?} is not possible"));
    }
    if lds > MAX_LDS_BYTES {
        return Err(format!("{lds} bytes of local memory are too many"));
    }
    let waves = (items as u32).div_ceil(lanes);
    let mut room = dispatch.compute_units.max(1).saturating_mul(WAVES_PER_UNIT);
    let needed = dispatch.scratch_for(lanes);
    if needed > 0 {
        if scratch.wave_bytes < needed || scratch.waves < waves {
            return Err(format!(
                "{waves} waves need {needed} bytes of scratch each, but the queue has {} for {}",
                scratch.wave_bytes, scratch.waves
            ));
        }
        room = room.min(scratch.waves);
    }
    Ok((waves, room / waves))
}

fn has_cpu_features() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("f16c")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("lzcnt")
}
