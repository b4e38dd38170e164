//! What a device may do with memory beyond allocating it. Each trait is optional.

use crate::{Address, Device, Result};
use std::any::Any;
use std::os::fd::{BorrowedFd, OwnedFd};

/// Holds something of a driver or of the operating system until it is dropped.
pub type Keeper = Box<dyn Any + Send + Sync>;

/// What a device needs to open memory of another process.
pub type Token = [u64; 8];

/// What some host memory is, for a device that is to reach it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pinning {
    pub read_only: bool,
    /// It is a window onto another piece of hardware.
    pub memory_mapped_io: bool,
}

/// Memory that the device shares with the host, other processes and other APIs.
pub trait Sharing {
    /// Brings host memory within reach of all devices of this kind, at its own address.
    ///
    /// # Safety
    /// The range stays mapped for as long as the result lives.
    unsafe fn pin(&self, address: Address, size: usize, pinning: Pinning) -> Result<Keeper>;

    /// Lets other processes of this user open device memory while the keeper lives.
    ///
    /// # Safety
    /// The range is one result of `allocate`, which outlives the keeper. If the device shares the
    /// host's memory, nothing writes to it during the call.
    unsafe fn export(&self, address: Address, size: usize) -> Result<(Token, Keeper)>;

    /// Opens what a device of this kind has exported in another process.
    fn open(&self, token: &Token) -> Result<(Address, Keeper)>;

    /// Maps the first `size` bytes of memory that another API, such as Vulkan, has exported.
    fn import(&self, file: OwnedFd, size: usize, dedicated: bool) -> Result<(Address, Keeper)>;

    /// Whole pages of device memory as a dma-buf, for other hardware to reach.
    fn dma_buf(&self, address: Address, size: usize, through_pcie: bool) -> Result<OwnedFd>;
}

/// What a device may do with a mapped range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Protection {
    #[default]
    None,
    Read,
    ReadWrite,
}

/// Addresses and memory that are obtained apart. Sizes and offsets are multiples of the
/// granularity, and all devices of one kind share their reservations.
pub trait VirtualMemory: Sync {
    fn granularity(&self) -> Result<usize>;

    /// Reserves addresses while the keeper lives, at `wish` if that is not zero and is free.
    /// `alignment` is a power of two, and at least the granularity.
    fn reserve(&self, size: usize, alignment: usize, wish: Address) -> Result<(Address, Keeper)>;

    fn create(&self, size: usize, exportable: bool) -> Result<Box<dyn Physical>>;

    /// What [`Physical::export`] gave, or nothing if `file` is not memory of this device.
    fn import(&self, file: BorrowedFd<'_>) -> Result<Option<Box<dyn Physical>>>;

    /// Sets this device's access to whole mappings, of its own memory or of a peer's.
    ///
    /// # Safety
    /// No work needs an access that this takes away.
    unsafe fn protect(&self, address: Address, size: usize, protection: Protection) -> Result<()>;
}

/// Memory without an address.
pub trait Physical: Send + Sync {
    /// Unknown for some imported memory, whose driver then checks what is mapped.
    fn size(&self) -> Option<usize>;

    /// Maps a part, which no device can access yet, while the result lives.
    ///
    /// # Safety
    /// The range is reserved and vacant. The reservation and this memory outlive the result.
    unsafe fn map(&self, address: Address, size: usize, offset: usize) -> Result<Keeper>;

    /// A new descriptor for memory that is exportable.
    fn export(&self) -> Result<OwnedFd>;
}

/// What to expect of some managed memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    /// It is worth a copy wherever it is read.
    ReadMostly,
    /// It should stay in one place.
    Preferred,
    /// It should stay mapped for one processor, wherever it lies.
    AccessedBy,
}

/// Managed memory that moves. Each call speaks of this device, or with `host` of the host.
pub trait Migration: Sync {
    /// Gives a piece of advice or, without `holds`, withdraws it.
    fn advise(
        &self,
        address: Address,
        size: usize,
        advice: Advice,
        holds: bool,
        host: bool,
    ) -> Result<()>;

    /// Moves memory, in no order with any queue, and returns when it has arrived.
    fn fetch(&self, address: Address, size: usize, host: bool) -> Result<()>;
}

/// How one device reaches the memory of another.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// Lower is faster.
    pub rank: u32,
    /// Atomics hold between the two devices.
    pub atomics: bool,
}

/// Access to the memory of other devices of the same kind.
pub trait Peers: Any {
    fn link(&self, owner: &dyn Peers) -> Result<Option<Link>>;

    /// Starts or ends this device's access to all that a linked one allocates.
    fn set_access(&self, owner: &dyn Peers, enabled: bool) -> Result<()>;
}

impl Device {
    pub fn virtual_memory(&self) -> Option<&dyn VirtualMemory> {
        self.backend.virtual_memory()
    }
}
