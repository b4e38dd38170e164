//! Launches whose configuration comes in an earlier call: what compilers make of `<<<>>>`.

use super::arguments;
use super::launch::{Callee, Invocation, Shape};
use crate::boundary::{Dim3, Out, Pointer, slice};
use crate::error::{Code, Result};
use crate::stream::StreamId;
use smallvec::SmallVec;
use std::cell::RefCell;
use std::mem::ManuallyDrop;

entry_points! {
    __hipPushCallConfiguration(grid: Dim3, block: Dim3, shared: usize, stream: StreamId) => push(grid, block, shared, stream);
    __hipPopCallConfiguration(grid: Out<Dim3>, block: Out<Dim3>, shared: Out<usize>, stream: Out<StreamId>) => {
        let popped = pop()?;
        grid.set(popped.shape.grid)?;
        block.set(popped.shape.block)?;
        shared.set(popped.shape.shared)?;
        stream.set(popped.stream)
    };
    hipConfigureCall(grid: Dim3, block: Dim3, shared: usize, stream: StreamId) => push(grid, block, shared, stream);
    hipSetupArgument(value: Pointer, size: usize, offset: usize) => set_argument(value, size, offset);
    hipLaunchByPtr(kernel: Pointer) => launch(Callee::Registered(kernel));
}

/// No device takes more bytes of arguments.
const MOST_ARGUMENTS: usize = 1 << 16;

struct Configuration {
    shape: Shape,
    stream: StreamId,
    arguments: Vec<u8>,
}

thread_local! {
    /// A stack, as evaluating a launch's arguments may launch other kernels. It has no destructor,
    /// so that static destructors can launch.
    static PUSHED: RefCell<ManuallyDrop<SmallVec<[Configuration; 4]>>> =
        const { RefCell::new(ManuallyDrop::new(SmallVec::new_const())) };
}

fn push(grid: Dim3, block: Dim3, shared: usize, stream: StreamId) -> Result<()> {
    let (shape, arguments) = (Shape::new(grid, block, shared), Vec::new());
    PUSHED.with_borrow_mut(|stack| {
        stack.push(Configuration {
            shape,
            stream,
            arguments,
        })
    });
    Ok(())
}

fn pop() -> Result<Configuration> {
    let popped = PUSHED.with_borrow_mut(|stack| {
        stack.shrink_to_fit();
        stack.pop()
    });
    popped.ok_or(Code::MissingConfiguration)
}

fn set_argument(value: Pointer, size: usize, offset: usize) -> Result<()> {
    let end = offset.saturating_add(size);
    if end > MOST_ARGUMENTS {
        return Err(Code::InvalidValue.because("the argument lies beyond any kernel's"));
    }
    // SAFETY: the application passed a value of this size.
    let value = unsafe { slice::<u8>(value, size) }?;
    PUSHED.with_borrow_mut(|stack| {
        let arguments = &mut stack
            .last_mut()
            .ok_or(Code::MissingConfiguration)?
            .arguments;
        arguments.resize(end.max(arguments.len()), 0);
        arguments[offset..end].copy_from_slice(value);
        Ok(())
    })
}

fn launch(callee: Callee) -> Result<()> {
    let Configuration {
        shape,
        stream,
        arguments,
    } = pop()?;
    let stream = stream.resolve()?;
    let context = stream.context;
    let kernel = callee.kernel(context)?;
    let launch = shape.apply(
        context,
        &kernel,
        &arguments::from_bytes(kernel.info(), &arguments)?,
    )?;
    Invocation {
        callee,
        shape,
        context,
        launch,
    }
    .enqueue(&stream)
}
