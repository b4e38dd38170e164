//! The layouts of the kernel's interface, version 1.16. Trailing fields that go unused are left out.

pub const VERSION: [u32; 2] = [1, 16];

/// The flags of an allocation.
pub mod flags {
    pub const VRAM: u32 = 1 << 0;
    pub const USERPTR: u32 = 1 << 2;
    pub const DOORBELL: u32 = 1 << 3;
    pub const PUBLIC: u32 = 1 << 29;
    pub const WRITABLE: u32 = 1 << 31;
}

/// Why a queue stops, as a number that the runtime turns into an `hsa_status_t`.
#[derive(Clone, Copy, Debug)]
pub enum Exception {
    WaveAbort = 1,
    WaveTrap = 2,
    IllegalInstruction = 4,
    ApertureViolation = 6,
    Dimensions = 16,
    GroupSegmentSize = 17,
    Code = 18,
    UnsupportedPacket = 20,
    WorkGroupSize = 21,
    UnsupportedVendorPacket = 23,
}

#[repr(C)]
pub struct CreateQueue {
    pub ring: u64,
    pub write_pointer: u64,
    pub read_pointer: u64,
    pub doorbell_offset: u64,
    pub ring_size: u32,
    pub gpu_id: u32,
    pub kind: u32,
    pub percentage: u32,
    _priority: u32,
    pub id: u32,
    _end_of_pipe: [u64; 2],
    pub save_area: u64,
}

#[repr(C)]
pub struct UpdateQueue {
    _ring: u64,
    pub id: u32,
    _ring_size: u32,
    pub percentage: u32,
}

#[repr(C)]
pub struct Clocks {
    pub gpu: u64,
    pub cpu: u64,
    pub system: u64,
    pub system_frequency: u64,
}

/// Each aperture is its first and its last address.
#[repr(C)]
pub struct Apertures {
    pub lds: [u64; 2],
    pub scratch: [u64; 2],
    pub memory: [u64; 2],
    pub gpu_id: u32,
}

#[repr(C)]
pub struct GetApertures {
    pub list: *mut Apertures,
    pub count: u32,
}

#[repr(C)]
pub struct CreateEvent {
    pub page_offset: u64,
    pub trigger_data: u32,
    pub kind: u32,
    pub auto_reset: u32,
    _node: u32,
    pub id: u32,
    pub slot: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct MemoryException {
    pub not_present: u32,
    pub read_only: u32,
    pub no_execute: u32,
    pub imprecise: u32,
    pub address: u64,
    pub gpu_id: u32,
    pub error_type: u32,
}

#[repr(C)]
pub union EventDetail {
    pub exception: MemoryException,
    /// How often a signal's event had been set when the caller last looked, or 0.
    pub age: u64,
}

#[repr(C)]
pub struct EventData {
    pub detail: EventDetail,
    _extension: u64,
    pub id: u32,
}

#[repr(C)]
pub struct WaitEvents {
    pub list: *mut EventData,
    pub count: u32,
    pub all: u32,
    pub milliseconds: u32,
    pub timed_out: u32,
}

#[repr(C)]
pub struct Allocate {
    pub address: u64,
    pub size: u64,
    pub handle: u64,
    /// Brings the address of user memory in, and takes the offset for `mmap` out.
    pub offset: u64,
    pub gpu_id: u32,
    pub flags: u32,
}

#[repr(C)]
pub struct Map {
    pub handle: u64,
    pub gpu_ids: *const u32,
    pub count: u32,
    pub done: u32,
}

#[repr(C)]
pub struct AvailableMemory {
    pub bytes: u64,
    pub gpu_id: u32,
}

#[repr(C)]
pub struct DmabufInfo {
    pub size: u64,
    _metadata: u64,
    pub metadata_size: u32,
    pub gpu_id: u32,
    pub flags: u32,
    pub fd: i32,
}

#[repr(C)]
pub struct ImportDmabuf {
    pub address: u64,
    pub handle: u64,
    pub gpu_id: u32,
    pub fd: i32,
}

#[repr(C)]
pub struct ExportDmabuf {
    pub handle: u64,
    _flags: u32,
    pub fd: i32,
}

#[repr(C)]
pub struct ExportIpc {
    pub handle: u64,
    pub name: [u32; 4],
    _gpu_id: u32,
    pub flags: u32,
}

#[repr(C)]
pub struct ImportIpc {
    pub handle: u64,
    pub address: u64,
    pub offset: u64,
    pub name: [u32; 4],
    pub gpu_id: u32,
    pub flags: u32,
}

#[repr(C)]
pub struct SvmAttribute {
    pub kind: u32,
    pub value: u32,
}

/// `count` attributes follow.
#[repr(C)]
pub struct Svm {
    pub start: u64,
    pub size: u64,
    pub get: u32,
    pub count: u32,
}
