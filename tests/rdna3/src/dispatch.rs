//! What the command processor hands over to start a kernel.

use crate::descriptor::Descriptor;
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
        Ok(self.scratch_for(self.wave_size(machine)?))
    }

    /// 32 or 64, as the kernel descriptor says.
    pub fn wave_size(&self, machine: &dyn Machine) -> Result<u32, Fault> {
        Ok(self.descriptor(machine)?.lanes())
    }

    pub(crate) fn scratch_for(&self, lanes: u32) -> u64 {
        (u64::from(self.private_segment_size) * u64::from(lanes)).next_multiple_of(256)
    }

    pub(crate) fn descriptor(&self, machine: &dyn Machine) -> Result<Descriptor, Fault> {
        Descriptor::read(self.kernel_object, machine).map_err(|cause| self.refuse(cause))
    }

    pub(crate) fn refuse(&self, cause: Cause) -> Fault {
        Fault {
            cause,
            pc: self.kernel_object,
            entry: 0,
            group: [0; 3],
        }
    }
}
