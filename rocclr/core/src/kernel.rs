//! Kernels and their launches.

mod cooperation;
mod specialise;

pub(crate) use specialise::Lowered;
pub use specialise::Specialise;

use crate::backend::{Function, Variant};
use crate::printf::PrintfBuffer;
use crate::{Address, Allocation, Device, DeviceKind, Error, KernelInfo, Program, Result, check};
use rocclr_format::target::ImageTags;
use smallvec::SmallVec;
use std::sync::Arc;

/// One kernel of a program.
#[derive(Clone)]
pub struct Kernel {
    pub(crate) program: Arc<Program>,
    pub(crate) index: usize,
}

/// What a kernel needs and allows on one device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KernelLimits {
    pub max_group_size: u32,
    /// Bytes for each work-item; zero if unknown.
    pub private_size: u32,
    /// Registers for each work-item; zero if the device has no such limit.
    pub registers: u32,
}

/// The work-items of a launch. Unused dimensions have size 1 and offset 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub group_count: [u32; 3],
    pub group_size: [u32; 3],
    pub offset: [u64; 3],
    pub dimensions: u32,
}

impl Grid {
    /// Three dimensions without an offset.
    pub fn new(group_count: [u32; 3], group_size: [u32; 3]) -> Self {
        Self {
            group_count,
            group_size,
            offset: [0; 3],
            dimensions: 3,
        }
    }
}

/// A validated launch on one device.
#[derive(Clone)]
pub struct Launch {
    pub kernel: Kernel,
    pub function: Arc<dyn Function>,
    /// Counts partial groups too.
    pub grid: Grid,
    pub edges: Option<Edges>,
    /// The argument block, laid out as [`KernelInfo::params`] says.
    pub args: SmallVec<[u8; 128]>,
    /// Bytes of local memory beyond what the kernel declares.
    pub dynamic_local_size: u32,
    /// The value of `__clr_enqueue_log`.
    pub enqueue_log: u64,
    pub(crate) printf: Option<Arc<PrintfBuffer>>,
    pub(crate) heap: Option<Arc<Allocation>>,
    /// All its groups must run at once, and the device gives them a barrier.
    pub cooperative: bool,
    /// The memory that it shares with launches on other devices, and its own part's address.
    pub(crate) team: Option<(Arc<Allocation>, Address)>,
    pub(crate) _polling: Option<Arc<()>>,
    /// Under `clr check`.
    pub checked: Option<Arc<check::Scope>>,
}

/// The partial groups of a launch.
#[derive(Clone)]
pub struct Edges {
    /// The size of the last group in each dimension.
    pub last_group: [u32; 3],
    /// Runs groups of any size, which [`Launch::function`] may not.
    pub function: Arc<dyn Function>,
}

impl Launch {
    /// The size of the last group in each dimension.
    pub fn last_group(&self) -> [u32; 3] {
        self.edges
            .as_ref()
            .map_or(self.grid.group_size, |edges| edges.last_group)
    }

    pub(crate) fn prints(&self) -> bool {
        self.kernel.info().prints
    }

    /// The value of `__clr_printf_buffer`; zero if the kernel does not print.
    pub fn printf_address(&self) -> Address {
        self.printf.as_ref().map_or(0, |buffer| buffer.address())
    }

    /// The value of `__clr_heap`; zero if the kernel does not allocate.
    pub fn heap_address(&self) -> Address {
        self.heap.as_ref().map_or(0, |heap| heap.address())
    }
}

impl Kernel {
    pub fn info(&self) -> &KernelInfo {
        self.program.kernel_info(self.index)
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// Its limits on `device`, for which it may have to be lowered.
    pub fn limits(&self, device: &Device) -> Result<KernelLimits> {
        let mut limits = match device.backend.known_limits(self.info()) {
            Some(limits) => limits,
            None => self
                .program
                .function(self.index, device, Variant::default())?
                .plain
                .limits(),
        };
        limits.max_group_size = limits
            .max_group_size
            .min(self.info().max_group_size.unwrap_or(u32::MAX));
        Ok(limits)
    }

    /// Checks a launch and finds its code, which is lowered now if this is its first use.
    /// `args` is the whole argument block.
    pub fn launch(
        &self,
        device: &'static Device,
        grid: Grid,
        args: &[u8],
        dynamic_local_size: usize,
    ) -> Result<Launch> {
        self.launch_partial(device, grid, grid.group_size, args, dynamic_local_size)
    }

    /// Like [`Self::launch`], where the last group in each dimension has the size in `last_group`.
    pub fn launch_partial(
        &self,
        device: &'static Device,
        grid: Grid,
        last_group: [u32; 3],
        args: &[u8],
        dynamic_local_size: usize,
    ) -> Result<Launch> {
        let (kernel, limits) = (self.info(), device.info());
        assert_eq!(
            args.len(),
            kernel.args_size as usize,
            "the argument block of {}",
            kernel.name
        );
        let within = |values: [u32; 3], limits: [u32; 3]| {
            (0..3).all(|d| (1..=limits[d]).contains(&values[d]))
        };
        let bad_group = |rule: String| {
            Err(Error::InvalidGroup(format!(
                "{} cannot run in groups of {:?}: {rule}",
                kernel.name, grid.group_size
            )))
        };
        if !within(grid.group_size, limits.max_group_dims) {
            return bad_group(format!(
                "the device allows from 1 to {:?}",
                limits.max_group_dims
            ));
        }
        let items = grid.group_size.iter().product::<u32>();
        let most = limits
            .max_group_size
            .min(kernel.max_group_size.unwrap_or(u32::MAX));
        if items > most {
            return bad_group(format!("the limit is {most} work-items"));
        }
        if let Some(required) = kernel
            .required_group
            .filter(|&required| required != grid.group_size)
        {
            return bad_group(format!("it requires {required:?}"));
        }
        let partial = last_group != grid.group_size;
        if partial && !(kernel.allows_partial_groups && within(last_group, grid.group_size)) {
            return bad_group("it was built for ranges that are a whole number of groups".into());
        }
        let groups = grid
            .group_count
            .iter()
            .try_fold(1i64, |total, &count| total.checked_mul(count.into()));
        if !within(grid.group_count, limits.max_group_counts) || groups.is_none() {
            return Err(Error::InvalidGrid(format!(
                "{} cannot run as {:?} groups: the device allows from 1 to {:?}, and 2^63 in all",
                kernel.name, grid.group_count, limits.max_group_counts
            )));
        }
        let local = dynamic_local_size.saturating_add(kernel.static_local_size as usize);
        if local > limits.local_memory_size as usize {
            return Err(Error::OutOfResources(format!(
                "{} needs {local} bytes of local memory, and the device has {}",
                kernel.name, limits.local_memory_size
            )));
        }
        let images = ImageTags::of(kernel, args);
        let code = |group| {
            let variant = Variant {
                group,
                partial,
                images,
            };
            self.program.function(self.index, device, variant)
        };
        let edges = partial.then(|| code(None)).transpose()?;
        let function = match edges {
            // A GPU gains little from knowing the size of only some groups.
            Some(edges) if device.info().kind != DeviceKind::Cpu || groups == Some(1) => {
                &edges.plain
            }
            _ => code(device.backend.variant(&grid).group)?.choose(self, device, &grid, args)?,
        };
        let most = function.limits().max_group_size;
        if items > most {
            return Err(Error::OutOfResources(format!(
                "{} has registers for groups of {most} work-items, not {items}",
                kernel.name
            )));
        }
        Ok(Launch {
            kernel: self.clone(),
            function: function.clone(),
            grid,
            edges: edges.map(|code| Edges {
                last_group,
                function: code.plain.clone(),
            }),
            args: SmallVec::from_slice(args),
            dynamic_local_size: dynamic_local_size as u32,
            enqueue_log: 0,
            printf: None,
            heap: kernel.allocates.then(|| device.heap()).transpose()?,
            cooperative: false,
            team: None,
            _polling: kernel.polls.then(|| device.admit_polling()).flatten(),
            checked: check::is_on().then(|| check::Scope::new(Vec::new())),
        })
    }
}
