//! Launching kernels. Once a kernel has run, a launch of it allocates nothing here.

use crate::boundary::{Dim3, Out, Pointer};
use crate::code::module::FunctionId;
use crate::code::registry;
use crate::error::{Code, Result, check_flags};
use crate::kernel::function::max_dynamic_shared;
use crate::settings::SETTINGS;
use crate::stream::event::{self, EventId};
use crate::stream::{Stream, StreamId};
use rocclr::{Command, Grid, Kernel, KernelInfo, Operation};
use smallvec::{SmallVec, smallvec};
use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::Arc;

entry_points! {
    __hipPushCallConfiguration(grid: Dim3, block: Dim3, shared: usize, stream: StreamId) =>
        push(Configuration { grid, block, shared, stream });
    __hipPopCallConfiguration(grid: Out<Dim3>, block: Out<Dim3>, shared: Out<usize>, stream: Out<StreamId>) =>
        pop(grid, block, shared, stream);
    hipLaunchKernel | hipLaunchKernel_spt(
        kernel: Pointer, grid: Dim3, block: Dim3, arguments: Pointer, shared: usize, stream: StreamId,
    ) => Configuration { grid, block, shared, stream }.launch_registered(kernel, arguments, None);
    hipModuleLaunchKernel(
        function: FunctionId, grid_x: u32, grid_y: u32, grid_z: u32, block_x: u32, block_y: u32, block_z: u32,
        shared: u32, stream: StreamId, arguments: Pointer, extra: Pointer,
    ) => {
        let (grid, block) = (Dim3([grid_x, grid_y, grid_z]), Dim3([block_x, block_y, block_z]));
        Configuration { grid, block, shared: shared as usize, stream }.launch_function(function, arguments, extra, None)
    };

    hipExtLaunchKernel(
        kernel: Pointer, grid: Dim3, block: Dim3, arguments: Pointer, shared: usize, stream: StreamId,
        start: EventId, stop: EventId, flags: u32,
    ) => {
        check_flags(flags, ANY_ORDER)?;
        Configuration { grid, block, shared, stream }.launch_registered(kernel, arguments, Some([start, stop]))
    };
    hipExtModuleLaunchKernel(
        function: FunctionId, x: u32, y: u32, z: u32, block_x: u32, block_y: u32, block_z: u32, shared: usize,
        stream: StreamId, arguments: Pointer, extra: Pointer, start: EventId, stop: EventId, flags: u32,
    ) => {
        check_flags(flags, ANY_ORDER)?;
        Configuration::of_threads([x, y, z], [block_x, block_y, block_z], shared, stream)?
            .launch_function(function, arguments, extra, Some([start, stop]))
    };
    hipHccModuleLaunchKernel(
        function: FunctionId, x: u32, y: u32, z: u32, block_x: u32, block_y: u32, block_z: u32, shared: usize,
        stream: StreamId, arguments: Pointer, extra: Pointer, start: EventId, stop: EventId,
    ) => Configuration::of_threads([x, y, z], [block_x, block_y, block_z], shared, stream)?
        .launch_function(function, arguments, extra, Some([start, stop]));
}

/// The keys of `hipModuleLaunchKernel`'s list of extra options.
const BUFFER_POINTER: Pointer = Pointer(1);
const BUFFER_SIZE: Pointer = Pointer(2);
const END: Pointer = Pointer(3);

/// Allows a launch to overtake earlier ones, which none does here.
const ANY_ORDER: u32 = 1;

/// The events to record before and after a kernel. Either may be null.
type Bracket = Option<[EventId; 2]>;

type ArgumentBlock = SmallVec<[u8; 256]>;

/// What stands between `<<<` and `>>>`.
struct Configuration {
    grid: Dim3,
    block: Dim3,
    shared: usize,
    stream: StreamId,
}

thread_local! {
    /// A stack, as evaluating a launch's arguments may launch other kernels. It has no destructor,
    /// so that static destructors can launch.
    static PUSHED: RefCell<ManuallyDrop<SmallVec<[Configuration; 4]>>> =
        const { RefCell::new(ManuallyDrop::new(SmallVec::new_const())) };
}

fn push(configuration: Configuration) -> Result<()> {
    PUSHED.with_borrow_mut(|stack| stack.push(configuration));
    Ok(())
}

fn pop(grid: Out<Dim3>, block: Out<Dim3>, shared: Out<usize>, stream: Out<StreamId>) -> Result<()> {
    let popped = PUSHED.with_borrow_mut(|stack| {
        stack.shrink_to_fit();
        stack.pop()
    });
    let popped = popped.ok_or(Code::MissingConfiguration)?;
    grid.set(popped.grid)?;
    block.set(popped.block)?;
    shared.set(popped.shared)?;
    stream.set(popped.stream)
}

impl Configuration {
    /// From a grid that is measured in threads. A block larger than the grid is cut to it.
    fn of_threads(
        threads: [u32; 3],
        block: [u32; 3],
        shared: usize,
        stream: StreamId,
    ) -> Result<Self> {
        let block: [u32; 3] = std::array::from_fn(|axis| block[axis].min(threads[axis]));
        if block.contains(&0) {
            return Err(Code::InvalidConfiguration.because("the grid or the block is empty"));
        }
        if (0..3).any(|axis| !threads[axis].is_multiple_of(block[axis])) {
            return Err(Code::InvalidValue.because(format_args!(
                "{threads:?} threads are no whole number of blocks of {block:?}"
            )));
        }
        Ok(Self {
            grid: Dim3(std::array::from_fn(|axis| threads[axis] / block[axis])),
            block: Dim3(block),
            shared,
            stream,
        })
    }

    fn launch_registered(&self, host: Pointer, arguments: Pointer, bracket: Bracket) -> Result<()> {
        let stream = self.stream.resolve()?;
        let kernel = registry::kernel(stream.context, host)?;
        // SAFETY: the application passed a pointer to each of the kernel's arguments.
        let block = unsafe { gather(kernel.info(), arguments) }?;
        self.launch(&stream, &kernel, &block, bracket)
    }

    fn launch_function(
        &self,
        function: FunctionId,
        arguments: Pointer,
        extra: Pointer,
        bracket: Bracket,
    ) -> Result<()> {
        let (function, stream) = (function.get()?, self.stream.resolve()?);
        if function.context != stream.context {
            return Err(
                Code::InvalidHandle.because("the function and the stream are on different devices")
            );
        }
        let info = function.kernel.info();
        let block = match (arguments.is_null(), extra.is_null()) {
            // SAFETY: the application passed a pointer to each of the kernel's arguments.
            (_, true) => unsafe { gather(info, arguments) }?,
            // SAFETY: the application passed a list of options.
            (true, false) => unsafe { unpack(info, extra) }?,
            (false, false) => {
                return Err(Code::InvalidValue.because("the arguments are given twice"));
            }
        };
        self.launch(&stream, &function.kernel, &block, bracket)
    }

    fn launch(
        &self,
        stream: &Arc<Stream>,
        kernel: &Kernel,
        arguments: &[u8],
        bracket: Bracket,
    ) -> Result<()> {
        let context = stream.context;
        let most = max_dynamic_shared(context, kernel.info());
        if self.shared > most as usize {
            return Err(
                Code::InvalidValue.because(format_args!("{most} bytes of shared memory are left"))
            );
        }
        let launch = kernel.launch(
            context.device,
            Grid::new(self.grid.0, self.block.0),
            arguments,
            self.shared,
        )?;
        let enqueue = || {
            // SAFETY: the application vouches for what its kernel touches, and frees wait for the stream.
            unsafe { stream.enqueue(Command::new(Operation::Launch(launch)), SETTINGS.kernels) }
                .map(drop)
        };
        match bracket {
            Some(events) => event::record_around(stream, events, enqueue),
            None => enqueue(),
        }
    }
}

/// Lays out the arguments that `list` points to.
///
/// # Safety
/// `list` is null, or has an entry for each parameter that is null or points to its value.
unsafe fn gather(kernel: &KernelInfo, list: Pointer) -> Result<ArgumentBlock> {
    let mut block: ArgumentBlock = smallvec![0; kernel.args_size as usize];
    for (index, parameter) in kernel.params.iter().enumerate() {
        // SAFETY: the list has this entry.
        let value = (!list.is_null()).then(|| unsafe { list.cast::<Pointer>().add(index).read() });
        let value = value.filter(|value| !value.is_null()).ok_or_else(|| {
            Code::InvalidValue.because(format_args!(
                "argument {index} of {} is missing",
                kernel.name
            ))
        })?;
        let place = &mut block[parameter.offset as usize..][..parameter.size as usize];
        // SAFETY: the value has the parameter's size.
        unsafe {
            place
                .as_mut_ptr()
                .copy_from_nonoverlapping(value.cast(), place.len())
        };
    }
    Ok(block)
}

/// Takes the arguments from a buffer in which the application has laid them out.
///
/// # Safety
/// `options` is a list of keys and values that ends with [`END`].
unsafe fn unpack(kernel: &KernelInfo, options: Pointer) -> Result<ArgumentBlock> {
    let (mut buffer, mut size) = (Pointer::NULL, 0);
    // SAFETY: nothing is read beyond the end of the list.
    let option = |index| unsafe { options.cast::<Pointer>().add(index).read() };
    for index in (0..).step_by(2).take_while(|&index| option(index) != END) {
        match option(index) {
            BUFFER_POINTER => buffer = option(index + 1),
            BUFFER_SIZE => {
                // SAFETY: the value of this key points to a size.
                let given = unsafe { option(index + 1).cast::<usize>().as_ref() };
                size = given.copied().unwrap_or(0);
            }
            key => {
                return Err(
                    Code::InvalidValue.because(format_args!("unknown launch option {key:?}"))
                );
            }
        }
    }
    let mut block: ArgumentBlock = smallvec![0; kernel.args_size as usize];
    if let Some(last) = kernel.params.last() {
        let needed = (last.offset + last.size) as usize;
        if buffer.is_null() || size < needed {
            return Err(Code::InvalidValue.because(format_args!(
                "{} takes {needed} bytes of arguments",
                kernel.name
            )));
        }
        // SAFETY: the buffer has at least that many bytes.
        unsafe {
            block[..needed]
                .as_mut_ptr()
                .copy_from_nonoverlapping(buffer.cast(), needed)
        };
    }
    Ok(block)
}
