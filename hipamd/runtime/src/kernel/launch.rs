//! Launching kernels. Once a kernel has run, a launch of it allocates nothing here.

use super::function::max_dynamic_shared;
use super::{arguments, occupancy};
use crate::boundary::{Dim3, Handle, Pointer};
use crate::code::module::FunctionId;
use crate::code::registry;
use crate::context::Context;
use crate::error::{Code, Result, check_flags};
use crate::settings::SETTINGS;
use crate::stream::event::{self, EventId};
use crate::stream::{Stream, StreamId};
use crate::{graph, thread};
use rocclr::{Command, Grid, Kernel, Launch, Operation};
use std::sync::Arc;

entry_points! {
    hipLaunchKernel | hipLaunchKernel_spt(
        kernel: Pointer, grid: Dim3, block: Dim3, list: Pointer, shared: usize, stream: StreamId,
    ) => Request::of_registered(kernel, list, Shape::new(grid, block, shared)).launch(stream);
    hipLaunchCooperativeKernel | hipLaunchCooperativeKernel_spt(
        kernel: Pointer, grid: Dim3, block: Dim3, list: Pointer, shared: u32, stream: StreamId,
    ) => Request::of_registered(kernel, list, Shape::new(grid, block, shared as usize).cooperative(true)).launch(stream);
    hipExtLaunchKernel(
        kernel: Pointer, grid: Dim3, block: Dim3, list: Pointer, shared: usize, stream: StreamId,
        start: EventId, stop: EventId, flags: u32,
    ) => Request::of_registered(kernel, list, Shape::new(grid, block, shared)).launch_between(stream, [start, stop], flags);

    hipModuleLaunchKernel(
        function: FunctionId, x: u32, y: u32, z: u32, block_x: u32, block_y: u32, block_z: u32, shared: u32,
        stream: StreamId, list: Pointer, extra: Pointer,
    ) => {
        let shape = Shape::new(Dim3([x, y, z]), Dim3([block_x, block_y, block_z]), shared as usize);
        let launched = Request::of_function(function, list, extra, shape).launch(stream);
        launched.map_err(|code| if thread::is_hip6() { code } else { as_module_error(code) })
    };
    hipModuleLaunchCooperativeKernel(
        function: FunctionId, x: u32, y: u32, z: u32, block_x: u32, block_y: u32, block_z: u32, shared: u32,
        stream: StreamId, list: Pointer,
    ) => {
        let shape = Shape::new(Dim3([x, y, z]), Dim3([block_x, block_y, block_z]), shared as usize);
        Request::of_function(function, list, Pointer::NULL, shape.cooperative(true)).launch(stream).map_err(as_module_error)
    };
}

/// Declares a launch that counts threads under its C name, and under the C++ name of early headers.
macro_rules! counting_threads {
    ($($name:ident $(, $flags:ident)?;)*) => {
        entry_points! {$(
            $name(
                function: FunctionId, x: u32, y: u32, z: u32, block_x: u32, block_y: u32, block_z: u32, shared: usize,
                stream: StreamId, list: Pointer, extra: Pointer, start: EventId, stop: EventId $(, $flags: u32)?
            ) => {
                let shape = Shape::of_threads([x, y, z], [block_x, block_y, block_z], shared)?;
                let flags = [$($flags,)? 0][0];
                Request::of_function(function, list, extra, shape).launch_between(stream, [start, stop], flags)
            };
        )*}
    };
}

counting_threads! {
    hipExtModuleLaunchKernel, flags;
    _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j, flags;
    hipHccModuleLaunchKernel;
    _Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_;
}

/// Allows a launch to overtake earlier ones, which none does here.
const ANY_ORDER: u32 = 1;

/// How a kernel is to be run.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub grid: Dim3,
    pub block: Dim3,
    /// The size of the last block in each dimension.
    last_block: [u32; 3],
    /// Bytes of dynamic shared memory.
    pub shared: usize,
    /// All blocks run at once.
    pub cooperative: bool,
}

impl Shape {
    pub fn new(grid: Dim3, block: Dim3, shared: usize) -> Self {
        Self {
            grid,
            block,
            last_block: block.0,
            shared,
            cooperative: false,
        }
    }

    pub fn cooperative(self, cooperative: bool) -> Self {
        Self {
            cooperative,
            ..self
        }
    }

    /// From a grid that is measured in threads. A block larger than the grid is cut to it.
    fn of_threads(threads: [u32; 3], block: [u32; 3], shared: usize) -> Result<Self> {
        let block: [u32; 3] = std::array::from_fn(|axis| block[axis].min(threads[axis]));
        if block.contains(&0) {
            let code = if thread::is_hip6() {
                Code::InvalidValue
            } else {
                Code::InvalidConfiguration
            };
            return Err(code.because("the grid or the block is empty"));
        }
        let grid = Dim3(std::array::from_fn(|axis| {
            threads[axis].div_ceil(block[axis])
        }));
        let last_block = std::array::from_fn(|axis| (threads[axis] - 1) % block[axis] + 1);
        Ok(Self {
            last_block,
            ..Self::new(grid, Dim3(block), shared)
        })
    }

    /// Checks a launch of `kernel` with a whole block of arguments.
    pub fn apply(&self, context: &Context, kernel: &Kernel, arguments: &[u8]) -> Result<Launch> {
        let most = max_dynamic_shared(context, kernel.info());
        if self.shared > most as usize {
            let code = if self.cooperative {
                Code::CooperativeLaunchTooLarge
            } else {
                Code::InvalidValue
            };
            return Err(code.because(format_args!("{most} bytes of shared memory are left")));
        }
        if self.last_block != self.block.0 && !kernel.info().allows_partial_groups {
            return Err(Code::InvalidValue.because("the threads are no whole number of blocks"));
        }
        if thread::is_hip6() && self.grid.0.iter().any(|&blocks| blocks > i32::MAX as u32) {
            return Err(Code::InvalidValue.because("the grid is larger than `maxGridSize`"));
        }
        let grid = Grid::new(self.grid.0, self.block.0);
        let launch = kernel.launch_partial(
            context.device,
            grid,
            self.last_block,
            arguments,
            self.shared,
        );
        if self.cooperative {
            return cooperate(context, launch?);
        }
        launch.map_err(|error| match Code::from(error) {
            Code::InvalidConfiguration if self.exceeds_bounds(context, kernel) => {
                Code::LaunchFailure
            }
            Code::InvalidConfiguration if thread::is_hip6() => Code::InvalidValue,
            code => code,
        })
    }

    /// Whether the block suits the device, but not the kernel's `__launch_bounds__`.
    fn exceeds_bounds(&self, context: &Context, kernel: &Kernel) -> bool {
        let threads = self.block.0.into_iter().fold(1, u32::saturating_mul);
        let bound = kernel.info().max_group_size.unwrap_or(u32::MAX);
        bound < threads && threads <= context.device.info().max_group_size
    }
}

fn as_module_error(code: Code) -> Code {
    match code {
        Code::InvalidConfiguration => Code::InvalidValue,
        code => code,
    }
}

fn cooperate(context: &Context, mut launch: Launch) -> Result<Launch> {
    if !occupancy::is_resident(context, &launch)? {
        return Err(Code::CooperativeLaunchTooLarge
            .because("the device cannot run so many of these blocks at once"));
    }
    launch.make_cooperative(context.device)?;
    Ok(launch)
}

/// How the application names a kernel.
#[derive(Clone, Copy, Debug)]
pub enum Callee {
    /// By the address of its function on the host.
    Registered(Pointer),
    Function(FunctionId),
}

impl Callee {
    /// For the calls that take either kind as a `void*`.
    pub fn of_either(pointer: Pointer) -> Self {
        match Handle::of_value(pointer.0) {
            Some(function) => Self::Function(function),
            None => Self::Registered(pointer),
        }
    }

    /// What the application passed.
    pub fn pointer(self) -> Pointer {
        match self {
            Self::Registered(pointer) => pointer,
            Self::Function(function) => Pointer(function.value()),
        }
    }

    pub fn kernel(self, context: &'static Context) -> Result<Kernel> {
        match self {
            Self::Registered(host) => {
                registry::kernel(context, host).or_else(|code| match Self::of_either(host) {
                    function @ Self::Function(_) => function.kernel(context),
                    Self::Registered(_) => Err(code),
                })
            }
            Self::Function(function) => function.get()?.kernel_on(context),
        }
    }
}

/// A launch as the application asks for it. Its pointers last only through the call.
pub struct Request {
    pub callee: Callee,
    pub shape: Shape,
    /// The address of each argument.
    pub list: Pointer,
    /// Options that hold the arguments instead.
    pub extra: Pointer,
}

/// A checked launch, which holds a copy of its arguments.
#[derive(Clone)]
pub struct Invocation {
    pub callee: Callee,
    pub shape: Shape,
    pub context: &'static Context,
    pub launch: Launch,
}

impl Request {
    pub fn of_registered(kernel: Pointer, list: Pointer, shape: Shape) -> Self {
        Self {
            callee: Callee::Registered(kernel),
            shape,
            list,
            extra: Pointer::NULL,
        }
    }

    pub fn of_function(function: FunctionId, list: Pointer, extra: Pointer, shape: Shape) -> Self {
        Self {
            callee: Callee::Function(function),
            shape,
            list,
            extra,
        }
    }

    #[inline]
    pub fn check(&self, context: &'static Context) -> Result<Invocation> {
        let Self { callee, shape, .. } = *self;
        let kernel = callee.kernel(context)?;
        // SAFETY: the application passed the kernel's arguments in one of the two ways.
        let block = unsafe { arguments::collect(kernel.info(), self.list, self.extra) }?;
        let launch = shape.apply(context, &kernel, &block)?;
        Ok(Invocation {
            callee,
            shape,
            context,
            launch,
        })
    }

    pub fn launch(&self, stream: StreamId) -> Result<()> {
        let stream = stream.resolve()?;
        self.check(stream.context)?.enqueue(&stream)
    }

    /// Records one event before the kernel and one after it. Either may be null.
    fn launch_between(&self, stream: StreamId, events: [EventId; 2], flags: u32) -> Result<()> {
        check_flags(flags, ANY_ORDER)?;
        let stream = stream.resolve()?;
        let invocation = self.check(stream.context)?;
        event::record_around(&stream, events, || invocation.enqueue(&stream))
    }
}

impl Invocation {
    #[inline]
    pub fn enqueue(self, stream: &Arc<Stream>) -> Result<()> {
        if graph::capture(stream, || Ok(self.clone().into()))? {
            return Ok(());
        }
        // A launch that waits for those on other devices cannot end before they are made.
        let serial = match self.launch.team_address() {
            0 => SETTINGS.kernels,
            _ => Default::default(),
        };
        let command = Command::new(Operation::Launch(self.launch));
        // SAFETY: the application vouches for what its kernel touches, and frees wait for the stream.
        unsafe { stream.enqueue(command, serial) }.map(drop)
    }
}
