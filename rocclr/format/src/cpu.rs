//! The interface between the CPU device and the kernels it loads.

use std::ffi::c_char;

/// With a kernel's name appended, the symbol of its [`Descriptor`].
pub const DESCRIPTOR_PREFIX: &str = "clr.kernel.";

/// The symbol of the shared unit's array of variable addresses.
pub const VARIABLE_TABLE: &str = "clr.variables";

/// Local memory and frames start at a multiple of this.
pub const SCRATCH_ALIGN: usize = 256;

/// Local memory and frames have this many spare bytes on both sides, so that vector code may read
/// and write back what inactive lanes would address.
pub const SCRATCH_MARGIN: usize = 4096;

/// Runs `context.run` groups from `context.group_id` along x, or else the one work-item at
/// `context.local_id`. The last three arguments are the argument block, local memory and frames.
pub type Entry = unsafe extern "C" fn(*const Context, *const u8, *mut u8, *mut u8);

/// What an [`Entry`] runs.
#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Granularity {
    Groups,
    /// One work-item that never calls [`Context::meet`].
    LoneItem,
    /// One work-item that needs a stack of its own.
    MeetingItem,
    /// Like `MeetingItem`, and it may spin until another group writes to memory.
    PollingItem,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Descriptor {
    pub entry: Entry,
    pub granularity: Granularity,
    /// Where dynamic local memory starts.
    pub static_local_size: u64,
    /// The work-items in a packet, which is what runs in SIMD lanes.
    pub lanes: u64,
    /// Bytes of frame; for single work-items, of stack beyond what calls need.
    pub frame_size: u64,
    /// Further bytes of frame for each packet of a group.
    pub packet_frame_size: u64,
    /// One if it runs groups along y, and takes their ids with x and y exchanged.
    pub is_turned: u64,
}

/// One thread's view of a launch.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Context {
    pub args: *const u8,
    pub local: *mut u8,
    /// With its margin, like `private_size`, so that a pointer just past an object is inside.
    pub local_size: u64,
    /// The frames, or the stacks of the fibers.
    pub private_start: u64,
    pub private_size: u64,
    /// The addresses of the program's variables, if they are in another unit.
    pub variables: *const u64,
    pub printf: u64,
    pub enqueue_log: u64,
    pub heap: u64,
    pub grid_barrier: u64,
    pub team_member: u64,
    pub global_offset: [u64; 3],
    pub group_count: [u32; 3],
    /// That of the groups which are to run now.
    pub group_size: [u32; 3],
    /// That of a whole group, and of the last in each dimension.
    pub whole_group: [u32; 3],
    pub last_group: [u32; 3],
    pub work_dim: u32,
    /// The bytes of the last-level caches, shared out among the work-items of the launch.
    pub cache_per_item: u32,
    pub group_id: [u32; 3],
    pub run: u32,
    pub local_id: [u32; 3],
    /// A single work-item finds its context in a variable of the thread's, whose address it leaves here.
    pub holder: *mut *mut Context,
    /// Fails the launch. An assertion passes its expression, file, line and function. It returns
    /// only to code that runs whole groups.
    pub fail: unsafe extern "C" fn(Failure, *const c_char, *const c_char, u32, *const c_char),
    /// Suspends a work-item until others have arrived. Takes the number of the call site, the
    /// members, a value and a lane. Within a function, sites are numbered in lock-step order.
    pub meet: unsafe extern "C" fn(Meeting, u32, u64, u32, u32) -> u64,
    pub read: extern "C" fn(Reading) -> u64,
    /// `__clr_wait_while`.
    pub wait: unsafe extern "C" fn(*mut u32, u32, u32),
    /// Null unless the code is checked.
    pub checker: *mut crate::check::Hooks,
}

/// What a kernel can ask [`Context::read`] for.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Clock,
    WallClock,
    ComputeUnit,
}

#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Trap,
    Assertion,
    /// Lanes of one packet arrived at different barriers.
    DivergentBarrier,
}

/// Why a work-item is suspended.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meeting {
    Barrier,
    /// It spins on memory, so the others should run.
    Poll,
    /// Lanes that took different paths join.
    Join,
    /// Like `Join`, without waiting for lanes that poll.
    Step,
    /// Gives the lanes that are there and have a value other than zero.
    Ballot,
    Shuffle,
    /// These wait for all members that have not returned, wherever they make the same call.
    SyncJoin,
    SyncBallot,
    SyncShuffle,
}
