//! A device's properties, one at a time.

use super::properties::{Properties, int};
use crate::boundary::Out;
use crate::context::Context;
use crate::error::{Code, Result};
use rocclr::DeviceKind;

entry_points! {
    hipDeviceGetAttribute(value: Out<i32>, attribute: u32, device: i32) => {
        let (properties, context) = (Properties::of(device)?, Context::get(device)?);
        match attribute {
            // These two are addresses, although the parameter's type says otherwise.
            10005 | 10006 => value.cast().set(properties.flush_registers[attribute as usize - 10005]),
            _ => value.set(properties.attribute(context, attribute)?),
        }
    };
}

impl Properties {
    /// The value of a `hipDeviceAttribute_t`.
    fn attribute(&self, context: &Context, attribute: u32) -> Result<i32> {
        let images = &self.images;
        let value = match attribute {
            0 => self.error_correction,
            2 => self.copy_engines,
            3 => self.maps_host_memory,
            4 => self.registered_pointers_work,
            5 => self.clock,
            8 => self.concurrent_kernels,
            9 => self.concurrent_managed_access,
            10 => self.cooperative_launch,
            11 => self.cooperative_devices,
            12 => self.copies_overlap,
            13 => self.direct_managed_access,
            14 => self.global_l1_cache,
            15 => self.host_atomics,
            16 => self.integrated,
            19 => self.cache_size,
            20 => self.local_l1_cache,
            23 => self.capability[0],
            24 => self.managed_memory,
            25 => self.blocks_per_multiprocessor,
            26..=28 => self.max_block[attribute as usize - 26],
            29..=31 => self.max_grid[attribute as usize - 29],
            32 | 39 | 42 => images.line,
            33 | 40 => images.layered_line[0],
            34 | 43 | 45 | 47 | 48 => images.plane[0],
            35 | 46 => images.layered_plane[0],
            36 | 52 => images.volume[0],
            37 | 53 => images.cubemap,
            38 | 54 => images.layered_cubemap[0],
            41 => images.linear_line,
            44 => images.plane[1],
            49..=51 => images.volume[attribute as usize - 49],
            56 => self.max_block_size,
            57 => self.threads_per_multiprocessor,
            58 => int(self.max_pitch),
            59 => self.memory_bus_width,
            60 => self.memory_clock,
            61 => self.capability[1],
            // From gfx10 on, AMD's multiprocessor is a pair of compute units.
            10015 if context.device.info().kind == DeviceKind::Hsa && self.capability[0] >= 10 => {
                2 * self.multiprocessors
            }
            63 | 10015 => self.multiprocessors,
            65 => self.pageable_access,
            66 => self.host_page_tables,
            67 => self.pci_bus,
            68 => self.pci_device,
            69 => self.pci_domain,
            71 => self.registers_per_block,
            72 => self.registers_per_multiprocessor,
            74 => int(self.shared_per_block),
            75 => int(self.shared_per_block_opt_in),
            76 | 10002 => int(self.shared_per_multiprocessor),
            78 => self.stream_priorities,
            79 => int(self.surface_alignment),
            81 => int(self.texture_alignment),
            82 => int(self.pitch_alignment),
            83 => int(self.constant_memory),
            84 => int(self.total_memory),
            85 => self.unified_addressing,
            87 => self.warp_size,
            88 => self.memory_pools,
            89 => context.device.virtual_memory().is_some().into(),
            90 => self.host_register,
            91 => self.pool_handle_types,
            10000 => self.instruction_clock,
            10011 => self.large_bar,
            10017 => context.device.info().wall_clock_khz,
            // Waiting for values, images, fine-grained memory, and the number of dies.
            10013 | 10014 | 10016 | 10018 => 1,
            // These are unused, or stand for values that are no `int`.
            21 | 55 | 64 | 86 | 10001 | 10003 | 10004 | 93..=9999 | 10021.. => {
                return Err(Code::InvalidValue
                    .because(format_args!("{attribute} is no attribute with a value")));
            }
            _ => 0,
        };
        Ok(value as i32)
    }
}
