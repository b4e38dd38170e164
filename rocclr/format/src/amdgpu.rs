//! The interface between the AMD device and the code objects that the compiler makes for it.
//!
//! They are ordinary code objects of version 5, or 6 for a generic processor. A kernel's arguments
//! are its argument block and then, at [`hidden_offset`], [`Hidden`]. A kernel that reads nothing of
//! that has a kernarg size that ends before it. A launch's group segment is the descriptor's fixed
//! size and then the dynamic local memory.

mod target_id;

pub use target_id::TargetId;

/// The most work-items in a group.
pub const MAX_GROUP_SIZE: u32 = 1024;

/// The hidden arguments of code object versions 5 and 6. Where they leave room, ours are added.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Hidden {
    /// The whole groups of the whole grid, which may take several dispatches.
    pub block_count: [u32; 3],
    pub group_size: [u16; 3],
    /// The size of the partial group after those, or zero.
    pub remainder: [u16; 3],
    /// Ours: where this dispatch starts, in groups. Code whose variant has a group size takes it
    /// for zero, like the global offset.
    pub first_group: [u32; 3],
    pub reserved_0: u32,
    pub global_offset: [u64; 3],
    pub work_dim: u16,
    pub reserved_1: [u16; 3],
    /// In our code, each of these has the value of the primitive of its name.
    pub printf_buffer: u64,
    pub hostcall_buffer: u64,
    pub team_member: u64,
    pub heap: u64,
    pub enqueue_log: u64,
    pub completion_action: u64,
    pub dynamic_local_size: u32,
    pub reserved_2: u32,
    /// Ours.
    pub grid_barrier: u64,
    /// Ours: the address of an [`Assertion`] in host memory.
    pub assertion: u64,
    /// Ours: what [`clock_scale`] gives for the compute units' clock, and for the wall clock.
    pub clock_scale: u32,
    pub wall_clock_scale: u32,
    pub reserved_3: [u64; 5],
    /// Only gfx8 reads these: the high halves of the apertures, and the `amd_queue_t`.
    pub private_base: u32,
    pub shared_base: u32,
    pub queue: u64,
    pub reserved_4: [u64; 6],
}

const _: () = assert!(size_of::<Hidden>() == 256 && std::mem::offset_of!(Hidden, queue) == 200);

/// Where [`Hidden`] starts, after an argument block of this size.
pub fn hidden_offset(args_size: u32) -> u32 {
    args_size.next_multiple_of(8)
}

/// The ticks of a clock for each 65,536 of the GPU's steady counter, whose rate depends on the model.
pub fn clock_scale(clock_hz: u64, steady_hz: u64) -> u32 {
    ((clock_hz << 16) / steady_hz.max(1)) as u32
}

/// The first assertion that failed, all zero before. Its work-item fills this in and then traps.
/// The builtin library's `amdgpu/assert.cl` has the same layout.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Assertion {
    state: u32,
    line: u32,
    /// The expression, the file and the function, each ended by a NUL.
    texts: [[u8; 1024]; 3],
}

impl Assertion {
    const WRITTEN: u32 = 2;

    /// What the C library would print, if an assertion has failed.
    pub fn message(&self) -> Option<String> {
        let [expression, file, function] = self.texts.each_ref().map(|text| {
            String::from_utf8_lossy(text.split(|&byte| byte == 0).next().unwrap_or_default())
        });
        let line = self.line;
        (self.state == Self::WRITTEN)
            .then(|| format!("{file}:{line}: {function}: Assertion `{expression}' failed."))
    }
}

/// The symbol of a kernel's descriptor.
pub fn kernel_symbol(name: &str) -> String {
    format!("{name}.kd")
}

pub const VARIABLE_PREFIX: &str = "clr.variable.";

/// The symbol of the variable with this place in [`crate::kernel::ProgramInfo::variables`]. The
/// shared unit defines them all. A lone kernel leaves those that it uses undefined, for the loader.
pub fn variable_symbol(index: usize) -> String {
    format!("{VARIABLE_PREFIX}{index}")
}
