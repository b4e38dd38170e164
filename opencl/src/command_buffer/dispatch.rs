//! Recorded launches, and what is kept of those that the application may update.

use super::CommandBuffer;
use super::properties::LaunchProperties;
use super::record::{SyncPoints, Target};
use crate::boundary::{FromC, Out, Query, Ref, Weak, object};
use crate::error::{Error, INVALID_VALUE, Result, ensure};
use crate::kernel::launch::NdRange;
use crate::kernel::{self, Kernel};
use crate::memory::Memory;
use opencl_sys::*;
use parking_lot::Mutex;
use rocclr::{Node, Step};

/// A range as the application gave it.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub dimensions: cl_uint,
    /// The offset, the global size and the local size.
    arrays: [Option<[usize; 3]>; 3],
}

impl Sizes {
    /// Takes the values of each array that is not null.
    ///
    /// # Safety
    /// Those have a value for each dimension.
    pub unsafe fn change(&mut self, arrays: [*const usize; 3]) {
        for (own, given) in self.arrays.iter_mut().zip(arrays) {
            if !given.is_null() {
                // SAFETY: passed on from the caller, and there are at most three dimensions.
                unsafe { given.copy_to(own.insert([0; 3]).as_mut_ptr(), self.dimensions as usize) };
            }
        }
    }

    fn range(&self) -> Result<NdRange> {
        let pointer = |array: &Option<[usize; 3]>| match array {
            Some(values) => values.as_ptr(),
            None => std::ptr::null(),
        };
        let [offset, global, local] = self.arrays.each_ref().map(pointer);
        // SAFETY: each pointer is null or to three values.
        unsafe { NdRange::from_c((self.dimensions, offset, global, local)) }
    }
}

type RangeArguments = (cl_uint, *const usize, *const usize, *const usize);

impl FromC<RangeArguments> for Sizes {
    unsafe fn from_c((dimensions, offset, global, local): RangeArguments) -> Result<Self> {
        ensure((1..=3).contains(&dimensions), CL_INVALID_WORK_DIMENSION)?;
        let mut sizes = Self {
            dimensions,
            arrays: [None; 3],
        };
        // SAFETY: passed on from the caller.
        unsafe { sizes.change([offset, global, local]) };
        Ok(sizes)
    }
}

/// A launch to which the application has a handle. Its command buffer owns it.
pub struct Dispatch {
    pub buffer: Weak<CommandBuffer>,
    /// Its index in the graph.
    pub node: usize,
    pub properties: LaunchProperties,
    /// The one that the application named.
    kernel: Ref<Kernel>,
    pub settings: Mutex<Settings>,
}
object!(Dispatch, CL_INVALID_MUTABLE_COMMAND_KHR);

/// What an update can change.
pub struct Settings {
    /// A copy for this launch alone, which has its arguments.
    pub kernel: Ref<Kernel>,
    pub sizes: Sizes,
    /// Whether all arguments are set.
    pub is_complete: bool,
    /// A kernel does not keep its arguments alive, and an update needs them all.
    memory: Vec<Ref<Memory>>,
}

impl Settings {
    /// Starts with the present arguments of `kernel`.
    pub fn new(kernel: &Ref<Kernel>, sizes: Sizes) -> Result<Self> {
        Ok(Self {
            kernel: kernel::duplicate(kernel.clone())?,
            sizes,
            is_complete: false,
            memory: Vec::new(),
        })
    }

    /// The launch, or a marker in its place while an argument is missing.
    pub fn node(&mut self, buffer: &CommandBuffer) -> Result<Node> {
        self.memory = self.kernel.memory_arguments();
        let node = buffer.launch(&self.kernel, &self.sizes);
        self.is_complete = !matches!(node, Err(Error(CL_INVALID_KERNEL_ARGS)));
        match self.is_complete {
            true => node,
            false => Ok(Node::new(Step::Marker)),
        }
    }
}

impl CommandBuffer {
    fn launch(&self, kernel: &Kernel, sizes: &Sizes) -> Result<Node> {
        self.node(kernel.command(&self.queue, &sizes.range()?)?)
    }
}

pub fn record(
    target: Target,
    properties: LaunchProperties,
    kernel: Ref<Kernel>,
    sizes: Sizes,
    points: SyncPoints,
    handle: Out<cl_mutable_command_khr>,
) -> Result<()> {
    target.check(&points)?;
    let (buffer, [_, _, local]) = (target.0, sizes.arrays);
    // Without a local size, the application cannot know how many groups there are.
    ensure(
        local.is_some() || !properties.bounds_groups,
        CL_INVALID_VALUE,
    )?;
    ensure(
        local.is_some() || !buffer.properties.bounds_groups,
        CL_INVALID_OPERATION,
    )?;
    kernel.context().check_same(&buffer.queue.context)?;
    if kernel.enqueues(&buffer.queue.device)? {
        let context = kernel.context();
        context.explain("a command buffer cannot hold a kernel that enqueues others");
        return Err(Error(CL_INVALID_OPERATION));
    }
    if !handle.is_wanted() {
        let node = buffer.launch(&kernel, &sizes)?;
        buffer.state.lock().contents.draft()?.add(node, &points);
        return Ok(());
    }
    let mut settings = Settings::new(&kernel, sizes)?;
    let node = settings.node(&buffer)?;
    let can_complete = buffer.properties.is_mutable
        && properties.updatable & CL_MUTABLE_DISPATCH_ARGUMENTS_KHR != 0;
    ensure(settings.is_complete || can_complete, CL_INVALID_KERNEL_ARGS)?;
    let mut state = buffer.state.lock();
    let node = state.contents.draft()?.add(node, &points);
    state.incomplete += usize::from(!settings.is_complete);
    let dispatch = Ref::new(Dispatch {
        buffer: buffer.downgrade(),
        node,
        properties,
        kernel,
        settings: Mutex::new(settings),
    });
    handle.set(dispatch.handle());
    state.dispatches.push(dispatch);
    Ok(())
}

pub fn info(
    dispatch: Ref<Dispatch>,
    name: cl_mutable_command_info_khr,
    query: Query,
) -> Result<()> {
    let buffer = dispatch.buffer.upgrade();
    let buffer = buffer.ok_or(Error(CL_INVALID_MUTABLE_COMMAND_KHR))?;
    let Sizes { dimensions, arrays } = dispatch.settings.lock().sizes;
    let [offset, global, local] = arrays.map(Option::unwrap_or_default);
    let used = ..dimensions as usize;
    match name {
        CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR => query.answer(&buffer.queue),
        CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR => query.answer(&buffer),
        CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR => query.answer(CL_COMMAND_NDRANGE_KERNEL),
        CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR => query.answer(&dispatch.properties.list),
        CL_MUTABLE_DISPATCH_KERNEL_KHR => query.answer(&dispatch.kernel),
        CL_MUTABLE_DISPATCH_DIMENSIONS_KHR => query.answer(dimensions),
        CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR => query.answer(&offset[used]),
        CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR => query.answer(&global[used]),
        CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR => query.answer(&local[used]),
        _ => Err(INVALID_VALUE),
    }
}
