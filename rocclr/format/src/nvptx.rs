//! The interface between the NVIDIA device and the PTX that it launches.
//!
//! A kernel has one PTX parameter for each of its own that is not empty, and then [`Hidden`].

use std::fmt::{self, Write};

/// The oldest GPU generation with the memory model and thread scheduling that kernels rely on.
pub const OLDEST_SM: u32 = 70;

/// The oldest driver, by the CUDA version that it supports.
pub const OLDEST_DRIVER: u32 = 11000;

/// What a kernel can ask about its launch that the hardware does not know.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Hidden {
    pub global_offset: [u64; 3],
    pub printf_buffer: u64,
    pub enqueue_log: u64,
    pub heap: u64,
    pub grid_barrier: u64,
    pub team_member: u64,
    /// The whole grid, which may take several hardware launches.
    pub group_count: [u32; 3],
    /// Where this hardware launch starts.
    pub first_group: [u32; 3],
    /// The size of a whole group, and of the last in each dimension.
    pub whole_group: [u16; 3],
    pub last_group: [u16; 3],
    pub work_dim: u16,
    /// What no assembler can know to be zero.
    pub zero: u16,
}

/// What the first line of a module says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Header {
    /// The bytes at the start of dynamic shared memory that the module's own local variables take,
    /// because they are more than PTX can declare.
    pub reserved_local_size: u32,
    /// How many neighbouring groups along x each block runs.
    pub groups_per_block: u32,
}

const HEADER: &str = "// reserved dynamic shared memory, groups for each block: ";

impl Header {
    pub fn read(ptx: &[u8]) -> Self {
        let numbers = || {
            let line = ptx
                .strip_prefix(HEADER.as_bytes())?
                .split(|&byte| byte == b'\n')
                .next()?;
            let (size, groups) = str::from_utf8(line).ok()?.split_once(' ')?;
            Some((size.parse().ok()?, groups.parse().ok()?))
        };
        let (reserved_local_size, groups_per_block) = numbers().unwrap_or((0, 1));
        Self {
            reserved_local_size,
            groups_per_block,
        }
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "{HEADER}{} {}",
            self.reserved_local_size, self.groups_per_block
        )
    }
}

/// The name in PTX of a kernel or variable. It stays the same where it can, for profilers.
pub fn symbol(name: &str) -> String {
    /// Words of the assembler, and functions that the driver supplies.
    const TAKEN: [&str; 6] = [
        "_",
        "A7",
        "WARP_SZ",
        "function_name",
        "inlined_at",
        "vprintf",
    ];
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let starts_well = name.starts_with(|first: char| !first.is_ascii_digit());
    if starts_well && name.bytes().all(plain) && !TAKEN.contains(&name) {
        return name.into();
    }
    name.bytes().fold("_$".into(), |mut symbol, byte| {
        match plain(byte) {
            true => symbol.push(byte.into()),
            false => drop(write!(symbol, "${byte:02x}")),
        }
        symbol
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_that_ptx_refuses_change() {
        assert_eq!(symbol("_Z3addPf"), "_Z3addPf");
        assert_eq!(symbol("function_name"), "_$function_name");
        assert_eq!(symbol("a.static$é"), "_$a$2estatic$24$c3$a9");
    }

    #[test]
    fn the_header_is_read_back() {
        let header = Header {
            reserved_local_size: 65536,
            groups_per_block: 4,
        };
        assert_eq!(
            Header::read(format!("{header}.version 8.0").as_bytes()),
            header
        );
        assert_eq!(Header::read(b".version 8.0").groups_per_block, 1);
    }
}
