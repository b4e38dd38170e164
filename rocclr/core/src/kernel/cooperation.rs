//! Launches whose groups wait for each other, on one device or on several.

use crate::backend::Variant;
use crate::{Address, Allocation, Device, DeviceKind, Error, Launch, MemoryKind, Result};

/// As in the builtin library's `grid.cl`.
#[repr(C, align(64))]
struct Member {
    rank: u32,
    launches: u32,
    first_item: u32,
    items: u32,
    arrivals: u32,
}

impl Launch {
    /// Makes all its groups run at once, with a barrier for them. The caller has checked that so
    /// many fit, by [`crate::Kernel::limits`] and the device's description.
    pub fn make_cooperative(&mut self, device: &Device) -> Result<()> {
        if !device.info().cooperative_launch || self.edges.is_some() {
            return Err(Error::Unsupported(format!(
                "{device:?} cannot run this launch cooperatively"
            )));
        }
        // A GPU's variant for this size of group may need more registers than the limits say.
        if device.info().kind != DeviceKind::Cpu {
            self.function = self
                .kernel
                .program
                .function(self.kernel.index, device, Variant::default())?
                .plain
                .clone();
        }
        self.cooperative = true;
        Ok(())
    }

    /// Gives cooperative launches, each for a device of its own, one barrier and their ranks.
    pub fn make_team(launches: &mut [(&'static Device, &mut Launch)]) -> Result<()> {
        // Host memory that a GPU has pinned is within reach of every device.
        let devices = launches.iter().map(|&(device, _)| device);
        let Some(home) = devices.min_by_key(|device| device.info().shares_host_memory) else {
            return Ok(());
        };
        let memory = Allocation::new(home, size_of::<Member>() * launches.len(), MemoryKind::Host)?;
        let items = |launch: &Launch| -> u32 {
            launch
                .grid
                .group_count
                .iter()
                .chain(&launch.grid.group_size)
                .product()
        };
        let (count, total) = (
            launches.len(),
            launches.iter().map(|(_, launch)| items(launch)).sum(),
        );
        let mut first_item = 0;
        for (rank, (_, launch)) in launches.iter_mut().enumerate() {
            let place = (memory.address() as *mut Member).wrapping_add(rank);
            let member = Member {
                rank: rank as u32,
                launches: count as u32,
                first_item,
                items: total,
                arrivals: 0,
            };
            // SAFETY: the allocation is aligned host memory with room for each member.
            unsafe { place.write(member) };
            first_item += items(launch);
            launch.team = Some((memory.clone(), place as Address));
        }
        Ok(())
    }

    /// The value of `__clr_team_member`.
    pub fn team_address(&self) -> Address {
        self.team.as_ref().map_or(0, |&(_, place)| place)
    }
}
