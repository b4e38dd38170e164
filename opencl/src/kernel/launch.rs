//! Launches over a range of work-items.

use super::{Instance, Kernel, group};
use crate::boundary::{FromC, Out, Ref};
use crate::device_queue;
use crate::enqueue::Events;
use crate::error::{Error, Result, ensure};
use crate::queue::Queue;
use opencl_sys::*;
use rocclr::{Command, Grid, Operation};

/// The range of a launch, in three dimensions.
pub struct NdRange {
    pub dimensions: cl_uint,
    pub offset: [usize; 3],
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
}

impl FromC<(cl_uint, *const usize, *const usize, *const usize)> for NdRange {
    unsafe fn from_c(
        (dimensions, offset, global, local): (cl_uint, *const usize, *const usize, *const usize),
    ) -> Result<Self> {
        ensure((1..=3).contains(&dimensions), CL_INVALID_WORK_DIMENSION)?;
        let read = |values: *const usize, rest| {
            let value = |d| match d < dimensions as usize {
                // SAFETY: an array that is not null has a value for each dimension.
                true => unsafe { values.add(d).read() },
                false => rest,
            };
            (!values.is_null()).then(|| std::array::from_fn(value))
        };
        let range = Self {
            dimensions,
            offset: read(offset, 0).unwrap_or([0; 3]),
            global: read(global, 1).unwrap_or([0; 3]),
            local: read(local, 1),
        };
        let fits = (0..3).all(|d| range.offset[d].checked_add(range.global[d]).is_some());
        ensure(fits, CL_INVALID_GLOBAL_OFFSET)?;
        Ok(range)
    }
}

impl NdRange {
    fn is_empty(&self) -> bool {
        self.global.contains(&0)
    }
}

impl Kernel {
    /// A launch with the current arguments on the device of `queue`.
    pub fn command(&self, queue: &Queue, range: &NdRange) -> Result<Command> {
        let instance = self.for_queue(queue)?;
        let mut command = Command::new(Operation::Marker);
        let (block, local_size) = self.capture(&queue.device, &mut command)?;
        if range.is_empty() {
            return Ok(Command::new(Operation::Marker));
        }
        let (grid, last_group) = cover(range, self.group_size(instance, range)?)?;
        let launch =
            instance
                .core
                .launch_partial(queue.device.core, grid, last_group, &block, local_size);
        let mut launch = launch.map_err(|error| queue.context.report(error))?;
        if let Some(scope) = &mut launch.checked {
            *scope = rocclr::check::Scope::new(self.sizes());
        }
        command.operation = Operation::Launch(launch);
        Ok(command)
    }

    fn for_queue(&self, queue: &Queue) -> Result<&Instance> {
        queue.context.check_same(self.context())?;
        self.on(&queue.device)
    }

    fn group_size(&self, instance: &Instance, range: &NdRange) -> Result<[u32; 3]> {
        let device = instance.device.core.info();
        if let Some(local) = range.local {
            let fits = (0..3).all(|d| local[d] <= device.max_group_dims[d] as usize);
            ensure(fits, CL_INVALID_WORK_ITEM_SIZE)?;
            return Ok(local.map(|size| size as u32));
        }
        if let Some(required) = instance.core.info().required_group {
            return Ok(required);
        }
        let (global, group) = *instance.last_choice.lock();
        if global == range.global {
            return Ok(group);
        }
        let limit = self.limits(instance)?.max_group_size;
        let group = match instance.core.info().allows_partial_groups {
            true => group::choose_freely(range.global, limit, device),
            false => group::choose(range.global, limit, device),
        };
        *instance.last_choice.lock() = (range.global, group);
        Ok(group)
    }
}

/// The groups that cover a range, and the size of the last in each dimension.
pub fn cover(range: &NdRange, group_size: [u32; 3]) -> Result<(Grid, [u32; 3])> {
    ensure(!group_size.contains(&0), CL_INVALID_WORK_GROUP_SIZE)?;
    let (mut group_count, mut last_group) = ([1; 3], group_size);
    for d in 0..3 {
        let (global, size) = (range.global[d], group_size[d] as usize);
        group_count[d] = global
            .div_ceil(size)
            .try_into()
            .map_err(|_| Error(CL_INVALID_GLOBAL_WORK_SIZE))?;
        last_group[d] = ((global - 1) % size + 1) as u32;
    }
    let grid = Grid {
        group_count,
        group_size,
        offset: range.offset.map(|offset| offset as u64),
        dimensions: range.dimensions,
    };
    Ok((grid, last_group))
}

fn enqueue(
    kind: cl_command_type,
    queue: Ref<Queue>,
    kernel: Ref<Kernel>,
    range: NdRange,
    events: Events,
) -> Result<()> {
    let command = kernel.command(&queue, &range)?;
    // SAFETY: the command holds every buffer whose address is among the arguments.
    unsafe {
        match &command.operation {
            Operation::Launch(launch) if launch.kernel.info().enqueues => {
                device_queue::enqueue(&queue, kind, command, events)
            }
            _ => queue.enqueue(kind, command, events),
        }
    }
}

pub fn range(queue: Ref<Queue>, kernel: Ref<Kernel>, range: NdRange, events: Events) -> Result<()> {
    enqueue(CL_COMMAND_NDRANGE_KERNEL, queue, kernel, range, events)
}

pub fn task(queue: Ref<Queue>, kernel: Ref<Kernel>, events: Events) -> Result<()> {
    let range = NdRange {
        dimensions: 1,
        offset: [0; 3],
        global: [1; 3],
        local: Some([1; 3]),
    };
    enqueue(CL_COMMAND_TASK, queue, kernel, range, events)
}

/// A range without a group size, and a place for one in each of its dimensions.
pub struct OpenRange(NdRange, Vec<Out<usize>>);

impl FromC<(cl_uint, *const usize, *const usize, *mut usize)> for OpenRange {
    unsafe fn from_c(
        (dimensions, offset, global, local): (cl_uint, *const usize, *const usize, *mut usize),
    ) -> Result<Self> {
        // SAFETY: passed on from the caller; `local` has room for each dimension.
        unsafe {
            let range = NdRange::from_c((dimensions, offset, global, std::ptr::null()))?;
            ensure(!local.is_null(), CL_INVALID_VALUE)?;
            Ok(Self(
                range,
                (0..dimensions as usize)
                    .map(|d| Out::new(local.add(d)))
                    .collect(),
            ))
        }
    }
}

pub fn suggest_group(
    queue: Ref<Queue>,
    kernel: Ref<Kernel>,
    OpenRange(range, out): OpenRange,
) -> Result<()> {
    let instance = kernel.for_queue(&queue)?;
    ensure(!range.is_empty(), CL_INVALID_GLOBAL_WORK_SIZE)?;
    for (out, size) in out.iter().zip(kernel.group_size(instance, &range)?) {
        out.set(size as usize);
    }
    Ok(())
}
