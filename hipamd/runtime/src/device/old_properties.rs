//! A device's properties for programs from before HIP 6.0.

use super::properties::{Figures, Properties, choose};
use crate::boundary::Out;
use crate::error::Code;

entry_points! {
    hipGetDeviceProperties(properties: Out<Old>, device: i32) => properties.set(Properties::of(device)?.into());
    hipGetDevicePropertiesR0000(properties: Out<Old>, device: i32) => properties.set(Properties::of(device)?.into());
    hipChooseDevice(device: Out<i32>, wanted: Option<&Old>) =>
        device.set_with(|| choose(wanted.ok_or(Code::InvalidValue)?.figures()));
    hipChooseDeviceR0000(device: Out<i32>, wanted: Option<&Old>) =>
        device.set_with(|| choose(wanted.ok_or(Code::InvalidValue)?.figures()));
}

/// Declares the struct. A member comes from the newer one of its name, unless it says otherwise.
macro_rules! layout {
    ($new:ident; $($name:ident: $type:ty $(= $value:expr)?,)*) => {
        /// `hipDeviceProp_tR0000`.
        #[derive(Debug)]
        #[repr(C)]
        struct Old {
            $($name: $type,)*
        }

        impl From<Properties> for Old {
            fn from($new: Properties) -> Self {
                Self { $($name: layout!(@first $($value,)? $new.$name),)* }
            }
        }
    };
    (@first $first:expr $(, $rest:expr)?) => { $first };
}

layout! {
    new;
    name: [u8; 256],
    total_memory: u64,
    shared_per_block: u64,
    registers_per_block: u32,
    warp_size: u32,
    max_block_size: u32,
    max_block: [u32; 3],
    max_grid: [u32; 3],
    clock: u32,
    memory_clock: u32,
    memory_bus_width: u32,
    constant_memory: u64,
    capability: [u32; 2],
    multiprocessors: u32,
    cache_size: u32,
    threads_per_multiprocessor: u32,
    compute_mode: u32,
    instruction_clock: u32,
    device_language: u32,
    concurrent_kernels: u32,
    pci_domain: u32,
    pci_bus: u32,
    pci_device: u32,
    shared_per_multiprocessor: u64,
    multi_gpu_board: u32 = new.board_members[0],
    maps_host_memory: u32,
    architecture_number: u32 = architecture_number(&new.architecture),
    architecture: [u8; 256],
    integrated: u32,
    cooperative_launch: u32,
    cooperative_devices: u32,
    linear_line: u32 = new.images.linear_line,
    line: u32 = new.images.line,
    plane: [u32; 2] = new.images.plane,
    volume: [u32; 3] = new.images.volume,
    flush_registers: [u64; 2],
    max_pitch: u64,
    texture_alignment: u64,
    pitch_alignment: u64,
    kernel_timeout: u32,
    error_correction: u32,
    tcc_driver: u32,
    unmatched_members: [u32; 4],
    large_bar: u32,
    revision: u32,
    managed_memory: u32,
    direct_managed_access: u32,
    concurrent_managed_access: u32,
    pageable_access: u32,
    host_page_tables: u32,
}

const _: () = assert!(size_of::<Old>() == 792);

impl Old {
    fn figures(&self) -> Figures {
        super::properties::figures!(self)
    }
}

/// The number in a name such as `gfx90a`, whose last two digits are hexadecimal; else zero.
fn architecture_number(name: &[u8]) -> u32 {
    let digits = name.strip_prefix(b"gfx").unwrap_or_default().iter();
    let digits: Vec<_> = digits
        .map_while(|&digit| char::from(digit).to_digit(16))
        .collect();
    digits.iter().fold(0, |number, digit| number * 10 + digit)
}

#[cfg(test)]
mod tests {
    use super::architecture_number;

    #[test]
    fn a_letter_counts_on_from_nine() {
        let names: [&[u8]; 4] = [b"gfx803", b"gfx90a:xnack-", b"gfx1100\0", b"amdgcnspirv"];
        assert_eq!(names.map(architecture_number), [803, 910, 1100, 0]);
    }
}
