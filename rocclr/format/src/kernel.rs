//! Descriptions of portable programs and their kernels, as the compiler derives them from bitcode.

use serde::{Deserialize, Serialize};

/// The lanes in a wave (a HIP warp, an OpenCL sub-group) on the CPU and on NVIDIA GPUs.
pub const WAVE_SIZE: u32 = 32;

/// The rate of `__clr_wall_clock` on every device.
pub const WALL_CLOCK_KHZ: u32 = 100_000;

/// The alignment of dynamic local memory and of each local argument in it.
pub const LOCAL_ALIGN: u32 = 128;

/// The kernels and variables of a program.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProgramInfo {
    pub kernels: Vec<KernelInfo>,
    /// The kernels that only other kernels launch, by their numbers. Each takes what its block has
    /// captured, and then local arguments.
    pub blocks: Vec<KernelInfo>,
    pub variables: Vec<VariableInfo>,
    /// Symbols that are used but defined neither here nor in the builtin library, demangled.
    pub undefined: Vec<String>,
}

/// A program-scope variable whose address or contents all kernels and the host must agree on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VariableInfo {
    pub name: String,
    pub size: u64,
}

/// What launching a kernel requires.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KernelInfo {
    pub name: String,
    pub params: Vec<Param>,
    /// The size of the argument block, in which each parameter has its natural alignment.
    pub args_size: u32,
    /// From `reqd_work_group_size`.
    pub required_group: Option<[u32; 3]>,
    /// From `work_group_size_hint`.
    pub group_hint: Option<[u32; 3]>,
    /// The type in `vec_type_hint`.
    pub vector_hint: Option<String>,
    /// Its range need not be a whole number of groups.
    pub allows_partial_groups: bool,
    /// Subnormal numbers of every type may be treated as zero.
    pub may_flush: bool,
    /// Its arithmetic gives the same results however it is optimised: it has no fast maths.
    pub is_strict: bool,
    /// The set of parameters that are integers.
    pub integers: u64,
    /// From `__launch_bounds__`.
    pub max_group_size: Option<u32>,
    /// Bytes of local memory that the kernel declares itself.
    pub static_local_size: u32,
    pub sharing: Sharing,
    pub prints: bool,
    /// It uses device queues or their events, so a launch must give it a log and act on that.
    pub enqueues: bool,
    /// It takes memory from the device's heap.
    pub allocates: bool,
    /// It may spin until something outside it writes to memory. This errs towards true.
    pub polls: bool,
    /// What it holds that only another kind of processor can run, in words.
    pub foreign_code: Option<String>,
}

/// What a kernel has in common with the rest of its program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Sharing {
    #[default]
    Nothing,
    /// It uses some of [`ProgramInfo::variables`].
    Variables,
    /// It takes the address of a function or calls through a pointer.
    Code,
}

/// One kernel parameter and its place in the argument block.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Param {
    pub kind: ParamKind,
    pub offset: u32,
    pub size: u32,
    /// The name, type and type qualifiers as OpenCL C spells them; empty for HIP.
    pub name: String,
    pub type_name: String,
    pub qualifiers: String,
    /// `read_only`, `write_only` or `read_write` for an image or a pipe.
    pub access: String,
}

/// How the bytes of a parameter are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParamKind {
    /// Passed as they are.
    Value,
    /// A 64-bit device address.
    Global,
    /// A 64-bit device address that the kernel only reads through.
    Constant,
    /// A 64-bit offset into the launch's dynamic local memory, a multiple of [`LOCAL_ALIGN`].
    Local,
    /// An opaque object of the kernel language, in 64 bits that the builtin library interprets.
    Image,
    Sampler,
    Pipe,
    Queue,
}
