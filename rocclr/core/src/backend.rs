//! What a kind of device implements. The core has validated everything that it passes here.

use crate::cache::Code;
pub use crate::graph::Batch;
pub use crate::memory::facilities::*;
pub use crate::printf::print_packed;
pub use crate::service::spawn;
use crate::{
    Address, DeviceInfo, Domain, Error, Fill, Grid, KernelInfo, KernelLimits, Launch, MemoryKind,
    Priority, ProgramInfo, Result, Tracking, Transfer,
};
pub use rocclr_format::target::{Target, Variant};
use std::any::Any;
use std::sync::Arc;

/// One device.
pub trait Backend: Send + Sync {
    fn info(&self) -> &DeviceInfo;

    /// What programs are lowered for.
    fn target(&self) -> Target;

    /// Allocates `size` bytes, which is not zero, aligned to [`crate::ALIGNMENT`].
    fn allocate(&self, size: usize, kind: MemoryKind) -> Result<Address>;

    /// # Safety
    /// The arguments describe one result of `allocate` that nothing uses any more.
    unsafe fn free(&self, address: Address, size: usize, kind: MemoryKind);

    /// The bytes of device memory that are not in use.
    fn available_memory(&self) -> Result<u64>;

    /// Copies at once, outside any queue, and returns when the bytes have arrived.
    ///
    /// # Safety
    /// Both regions are valid memory of this device or of the host.
    unsafe fn copy(&self, transfer: &Transfer) -> Result<()>;

    /// Loads lowered code.
    fn load(&self, code: &Code, role: Role<'_>) -> Result<Arc<dyn Module>>;

    /// The kernels and variables in machine code that another toolchain has made for this device.
    fn describe(&self, _code: &[u8]) -> Result<ProgramInfo> {
        Err(Error::Build(
            "error: the device runs no machine code of other toolchains\n".into(),
        ))
    }

    fn create_queue(&self, priority: Priority) -> Result<Arc<dyn DeviceQueue>>;

    /// A queue that keeps to the compute units whose bits are set, of which there is at least one.
    /// By default only their number counts.
    fn create_masked_queue(
        &self,
        mask: &[u32],
        priority: Priority,
    ) -> Result<Arc<dyn DeviceQueue>> {
        let count = mask.iter().map(|word| word.count_ones()).sum();
        let part = self.units().and_then(|all| all.by_counts(&[count]).pop());
        part.ok_or_else(|| Error::Unsupported("the device cannot be divided".into()))?
            .create_queue(priority)
    }

    /// The assumptions worth compiling into a kernel for this launch.
    fn variant(&self, _grid: &Grid) -> Variant {
        Variant::default()
    }

    /// A kernel's limits, where they are known without lowering it.
    fn known_limits(&self, _kernel: &KernelInfo) -> Option<KernelLimits> {
        None
    }

    fn sharing(&self) -> Option<&dyn Sharing> {
        None
    }

    fn virtual_memory(&self) -> Option<&dyn VirtualMemory> {
        None
    }

    fn migration(&self) -> Option<&dyn Migration> {
        None
    }

    fn peers(&self) -> Option<&dyn Peers> {
        None
    }

    /// What `__clr_filter_plane` takes to filter this memory in hardware, if the device can.
    fn bind_texture(&self, _plane: &Plane) -> Option<(u64, Keeper)> {
        None
    }

    /// Gives each work-item of later launches at least this many bytes of stack for recursion.
    fn set_stack_size(&self, _size: usize) -> Result<()> {
        Err(Error::Unsupported(
            "the device's stack size is fixed".into(),
        ))
    }

    /// All compute units, if a queue can be confined to some of them.
    fn units(&self) -> Option<Arc<dyn Units>> {
        None
    }

    /// A closed latch for a user event, if the device's driver has its own and one is left.
    fn latch(&self) -> Option<Arc<dyn Latch>> {
        None
    }
}

/// What threads sleep on until a user event is set. It opens once.
pub trait Latch: Send + Sync {
    fn open(&self);

    /// Returns when it is open, or earlier. Spins only briefly.
    fn wait(&self);
}

/// Some of a device's compute units. Together, its parts never use more than it has.
pub trait Units: Send + Sync {
    fn count(&self) -> u32;

    /// Parts of these sizes, which are not zero and fit.
    fn by_counts(self: Arc<Self>, counts: &[u32]) -> Vec<Arc<dyn Units>>;

    /// One part for each instance of `domain`, or none if they are not known.
    fn by_domain(self: Arc<Self>, domain: Domain) -> Vec<Arc<dyn Units>>;

    fn create_queue(self: Arc<Self>, priority: Priority) -> Result<Arc<dyn DeviceQueue>>;
}

/// A two-dimensional texture with a linear filter.
pub struct Plane {
    pub start: Address,
    pub size: [usize; 2],
    pub pitch: usize,
    pub channel: Channel,
    pub channels: u32,
    pub wrapping: [Wrapping; 2],
    pub normalized: bool,
    /// The bits of four floats.
    pub border: [u32; 4],
}

#[derive(Clone, Copy)]
pub enum Channel {
    Unorm8,
    Unorm16,
    Snorm8,
    Snorm16,
    Half,
    Float,
}

#[derive(Clone, Copy)]
pub enum Wrapping {
    Edge,
    Border,
    Repeat,
    Mirror,
}

/// Which unit of a program some code is.
#[derive(Clone, Copy)]
pub enum Role<'a> {
    /// It holds the program's variables, so each load must get its own copy of them.
    Shared,
    /// One kernel. If it uses variables, these are the addresses of all the program's, in order.
    Kernel { variables: &'a [Address] },
    /// A whole program that [`Backend::describe`] has accepted.
    Foreign,
}

/// Loaded code.
pub trait Module: Send + Sync {
    /// A kernel of this module. The result keeps the module loaded.
    fn function(self: Arc<Self>, kernel: &KernelInfo) -> Result<Arc<dyn Function>>;

    /// The address of the variable with this place in [`crate::ProgramInfo::variables`].
    fn variable(&self, index: usize, name: &str) -> Result<Address>;
}

/// A loaded kernel. The device's queues downcast it.
pub trait Function: Any + Send + Sync {
    fn limits(&self) -> KernelLimits;
}

/// Numbers the work submitted to one [`DeviceQueue`], upwards and maybe with gaps. Tick 0 is always complete.
pub type Tick = u64;

/// Runs work in the order of submission. Nothing that it is given waits for the host.
pub trait DeviceQueue: Any + Send + Sync {
    /// Starts `work` after all earlier work, without waiting. The core makes one such call at a
    /// time. It asks about single ticks only if they are tracked or the newest.
    ///
    /// # Safety
    /// The memory and the function that `work` names stay valid until its tick is complete.
    unsafe fn submit(&self, work: Work<'_>, tracking: Tracking) -> Result<Tick>;

    /// Starts all of `batch` as one or more ticks, and returns the last, which has `tracking`.
    /// If that is timed, the first report has the start. A device without a cheaper way than a
    /// call of `submit` for each node returns `None`.
    ///
    /// # Safety
    /// That of `submit` for each node, and `batch` itself stays valid for as long.
    unsafe fn submit_batch(&self, _batch: Batch<'_>, _tracking: Tracking) -> Option<Result<Tick>> {
        None
    }

    /// The newest tick known to be complete. Adds, once and in order, a report for each tick up to
    /// it that failed or was timed.
    fn poll(&self, reports: &mut Vec<Report>) -> Tick;

    /// Returns when `poll` will give at least `tick`. Spins only briefly.
    fn wait(&self, tick: Tick);

    /// Calls `done` when `tick` is complete, from any thread. `done` is quick and does not call
    /// the device.
    fn notify(&self, tick: Tick, done: Box<dyn FnOnce() + Send>);
}

/// One step on a [`DeviceQueue`].
#[derive(Clone, Copy)]
pub enum Work<'a> {
    Launch(&'a Launch),
    /// Pageable only on a device that shares the host's memory.
    Copy(&'a Transfer),
    Fill(&'a Fill),
    Marker,
    /// Holds later work until a tracked tick on another queue of the same device is complete.
    Wait(&'a Arc<dyn DeviceQueue>, Tick),
}

/// A device is never given a copy or a fill without bytes.
impl<'a> Work<'a> {
    pub(crate) fn copy(transfer: &'a Transfer) -> Self {
        Self::Copy(transfer).unless_empty(transfer.extent)
    }

    pub(crate) fn fill(fill: &'a Fill) -> Self {
        Self::Fill(fill).unless_empty(fill.extent)
    }

    fn unless_empty(self, extent: [usize; 3]) -> Self {
        if extent.contains(&0) {
            Self::Marker
        } else {
            self
        }
    }
}

/// How a tick ended: its start and end on [`crate::clock`], or its failure.
#[derive(Debug)]
pub struct Report {
    pub tick: Tick,
    pub outcome: Result<[u64; 2], Error>,
}
