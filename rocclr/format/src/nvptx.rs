//! The interface between the NVIDIA device and the PTX that it launches.
//!
//! A kernel has one PTX parameter for each of its own that is not empty, and then [`Hidden`].

use std::fmt::Write;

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
    pub work_dim: u32,
}

const RESERVED_LOCAL: &str = "// reserved dynamic shared memory: ";

/// The first line of a module whose own local variables take the first `size` bytes of dynamic
/// shared memory, because they are more than PTX can declare.
pub fn header(size: u32) -> String {
    format!("{RESERVED_LOCAL}{size}\n")
}

/// The size given to [`header`].
pub fn reserved_local_size(ptx: &[u8]) -> Option<u32> {
    let line = ptx.split(|&byte| byte == b'\n').next()?;
    let size = line.strip_prefix(RESERVED_LOCAL.as_bytes())?;
    str::from_utf8(size).ok()?.parse().ok()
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
        let ptx = header(65536) + ".version 8.0\n";
        assert_eq!(reserved_local_size(ptx.as_bytes()), Some(65536));
        assert_eq!(reserved_local_size(b".version 8.0\n"), None);
    }
}
