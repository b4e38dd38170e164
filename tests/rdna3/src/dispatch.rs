//! One kernel dispatch, run in slices.

use crate::{Cause, Fault, Machine};

/// The queue's scratch memory, as the runtime has set it up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scratch {
    /// The GPU address of the first wave's part.
    pub base: u64,
    /// The size of each wave's part.
    pub wave_bytes: u64,
    /// How many parts there are.
    pub waves: u32,
}

/// An AQL dispatch packet, with what the command processor adds to it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dispatch {
    /// The address of the kernel descriptor.
    pub kernel_object: u64,
    pub kernarg_address: u64,
    /// In work-items, with 1 for unused dimensions.
    pub grid_size: [u32; 3],
    pub workgroup_size: [u16; 3],
    pub private_segment_size: u32,
    pub group_segment_size: u32,
    /// The address of the packet, which kernels may read.
    pub packet_address: u64,
    /// The address of the `amd_queue_t`.
    pub queue_address: u64,
    /// The packet's index in its queue.
    pub dispatch_id: u64,
    /// What `MSG_RTN_GET_DOORBELL` returns.
    pub doorbell_id: u32,
    /// The GPU's compute units. Each holds 32 waves at a time.
    pub compute_units: u32,
    pub scratch: Scratch,
}

impl Dispatch {
    /// The least [`Scratch::wave_bytes`] that the dispatch needs, which is 0 if it needs no scratch.
    pub fn scratch_wave_bytes(&self, machine: &dyn Machine) -> Result<u64, Fault> {
        let lanes = self.wave_size(machine)?;
        Ok((u64::from(self.private_segment_size) * u64::from(lanes)).next_multiple_of(256))
    }

    /// 32 or 64, as the kernel descriptor says.
    pub fn wave_size(&self, _machine: &dyn Machine) -> Result<u32, Fault> {
        Err(Fault {
            cause: Cause::Launch("the interpreter runs no kernel yet".into()),
            pc: self.kernel_object,
            entry: 0,
            group: [0; 3],
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Done,
    Running,
    /// Every wave that ran is sleeping, so the caller should let other threads run.
    Waiting,
}

/// A dispatch under way.
pub struct Execution(Dispatch);

impl Execution {
    pub fn new(dispatch: &Dispatch, machine: &dyn Machine) -> Result<Self, Fault> {
        dispatch.wave_size(machine).map(|_| Self(*dispatch))
    }

    /// Runs for about a millisecond. Mappings may change between calls, but not during one.
    pub fn run(&mut self, machine: &dyn Machine) -> Result<Progress, Fault> {
        self.0.wave_size(machine).map(|_| Progress::Done)
    }
}
