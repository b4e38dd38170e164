//! Launches that a structure describes: with attributes, and on several devices.

use super::attributes::{Attribute, COOPERATIVE};
use super::launch::{Request, Shape};
use crate::boundary::{Dim3, Pointer, slice};
use crate::code::module::FunctionId;
use crate::error::{Code, Result, check_flags};
use crate::process;
use crate::stream::{self, Stream, StreamId};
use std::sync::Arc;

entry_points! {
    hipLaunchKernelExC(configuration: Option<&Configuration>, kernel: Pointer, list: Pointer) => {
        let &Configuration { grid, block, shared, options } = configuration.ok_or(Code::InvalidValue)?;
        Request::of_registered(kernel, list, options.apply(Shape::new(grid, block, shared))?).launch(options.stream)
    };
    hipDrvLaunchKernelEx(configuration: Option<&DriverConfiguration>, function: FunctionId, list: Pointer, extra: Pointer) => {
        let &DriverConfiguration { grid, block, shared, options } = configuration.ok_or(Code::InvalidValue)?;
        let shape = options.apply(Shape::new(grid, block, shared as usize))?;
        Request::of_function(function, list, extra, shape).launch(options.stream)
    };
    hipExtLaunchMultiKernelMultiDevice(launches: Pointer, count: i32, flags: u32) =>
        launch_each::<Registered>(launches, count as usize, flags, false);
    hipLaunchCooperativeKernelMultiDevice(launches: Pointer, count: i32, flags: u32) =>
        launch_each::<Registered>(launches, count as usize, flags, true);
    hipModuleLaunchCooperativeKernelMultiDevice(launches: Pointer, count: u32, flags: u32) =>
        launch_each::<OfModule>(launches, count as usize, flags, true);
}

const NO_WAIT_BEFORE: u32 = 1;
const NO_WAIT_AFTER: u32 = 2;

/// `hipLaunchConfig_t`.
#[derive(Debug)]
#[repr(C)]
struct Configuration {
    grid: Dim3,
    block: Dim3,
    shared: usize,
    options: Options,
}

/// `HIP_LAUNCH_CONFIG`.
#[derive(Debug)]
#[repr(C)]
struct DriverConfiguration {
    grid: Dim3,
    block: Dim3,
    shared: u32,
    options: Options,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Options {
    stream: StreamId,
    attributes: Pointer,
    count: u32,
}

impl Options {
    /// Only one attribute changes a launch. The others are hints.
    fn apply(&self, mut shape: Shape) -> Result<Shape> {
        // SAFETY: the application passed this many attributes.
        for &Attribute { id, value } in unsafe { slice(self.attributes, self.count as usize) }? {
            let value = value.checked(id)?;
            if id == COOPERATIVE {
                shape.cooperative = value.0[0] != 0;
            }
        }
        Ok(shape)
    }
}

/// One device's launch.
trait Part {
    fn split(&self) -> (Request, StreamId);
}

/// `hipLaunchParams`.
#[repr(C)]
struct Registered {
    kernel: Pointer,
    grid: Dim3,
    block: Dim3,
    list: Pointer,
    shared: usize,
    stream: StreamId,
}

impl Part for Registered {
    fn split(&self) -> (Request, StreamId) {
        let shape = Shape::new(self.grid, self.block, self.shared);
        (
            Request::of_registered(self.kernel, self.list, shape),
            self.stream,
        )
    }
}

/// `hipFunctionLaunchParams`.
#[repr(C)]
struct OfModule {
    function: FunctionId,
    grid: Dim3,
    block: Dim3,
    shared: u32,
    stream: StreamId,
    list: Pointer,
}

impl Part for OfModule {
    fn split(&self) -> (Request, StreamId) {
        let shape = Shape::new(self.grid, self.block, self.shared as usize);
        (
            Request::of_function(self.function, self.list, Pointer::NULL, shape),
            self.stream,
        )
    }
}

fn launch_each<T: Part>(parts: Pointer, count: usize, flags: u32, cooperative: bool) -> Result<()> {
    check_flags(flags, NO_WAIT_BEFORE | NO_WAIT_AFTER)?;
    if !(1..=process::contexts()?.len()).contains(&count) {
        return Err(Code::InvalidValue
            .because("there must be at least one launch, and at most one a device"));
    }
    let (mut streams, mut invocations) = (Vec::new(), Vec::new());
    // SAFETY: the application passed this many launches.
    for part in unsafe { slice::<T>(parts, count) }? {
        let (mut request, stream) = part.split();
        if stream.value() == 0 {
            return Err(Code::InvalidHandle.because("each launch needs a stream of its own"));
        }
        let stream = stream.resolve()?;
        request.shape.cooperative = cooperative;
        let invocation = request.check(stream.context)?;
        if streams
            .iter()
            .any(|other: &Arc<Stream>| other.context == stream.context)
        {
            return Err(Code::InvalidDevice.because("two of the streams are on one device"));
        }
        streams.push(stream);
        invocations.push(invocation);
    }
    if cooperative {
        let members = invocations
            .iter_mut()
            .map(|each| (each.context.device, &mut each.launch));
        rocclr::Launch::make_team(&mut members.collect::<Vec<_>>())?;
    }
    let align = |unless: u32| match flags & unless {
        0 => stream::align(&streams),
        _ => Ok(()),
    };
    align(NO_WAIT_BEFORE)?;
    for (invocation, stream) in invocations.into_iter().zip(&streams) {
        invocation.enqueue(stream)?;
    }
    align(NO_WAIT_AFTER)
}
