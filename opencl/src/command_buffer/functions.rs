//! The extensions' functions, declared as in [`crate::dispatch`].

use super::record::{self, Target};
use super::{CommandBuffer, dispatch, update};
use crate::boundary::{Ref, entry_point};
use crate::{image, memory, svm};
use opencl_sys::*;
use std::ffi::c_void;

macro_rules! functions {
    ($($name:ident: $type:ident $parameters:tt => $handler:expr;)*) => {
        #[allow(unused_parens)]
        pub fn find(name: &[u8]) -> Option<*mut c_void> {
            $(if name == stringify!($name).as_bytes() {
                let function: $type = entry_point!($name $parameters => $handler);
                return function.map(|function| function as *mut c_void);
            })*
            None
        }
    };
}

/// The handler that records what the handler of a `clEnqueue*` call would enqueue. That has these
/// parameters between its queue and its events.
macro_rules! recorded {
    ($enqueue:expr, $($parameter:ident),*) => {
        |target: Target, $($parameter,)* points, handle| {
            target.record(points, handle, |queue, events| $enqueue(queue, $($parameter,)* events))
        }
    };
}

functions! {
    clCreateCommandBufferKHR: clCreateCommandBufferKHR_t(count & queues, properties; error) => super::create;
    clFinalizeCommandBufferKHR: clFinalizeCommandBufferKHR_t(buffer) => super::finalize;
    clRetainCommandBufferKHR: clRetainCommandBufferKHR_t(buffer) => Ref::<CommandBuffer>::retain;
    clReleaseCommandBufferKHR: clReleaseCommandBufferKHR_t(buffer) => Ref::<CommandBuffer>::release;
    clGetCommandBufferInfoKHR: clGetCommandBufferInfoKHR_t(buffer, name, size & value & needed) => super::info;
    clEnqueueCommandBufferKHR: clEnqueueCommandBufferKHR_t(queue_count & queues, buffer, count & waits & event)
        => super::enqueue;

    clCommandBarrierWithWaitListKHR: clCommandBarrierWithWaitListKHR_t(
        buffer & queue & properties, count & waits & point, handle
    ) => record::barrier;
    clCommandCopyBufferKHR: clCommandCopyBufferKHR_t(
        buffer & queue & properties, source, target, source_offset & target_offset & size,
        count & waits & point, handle
    ) => recorded!(memory::transfer::copy, from, to, geometry);
    clCommandCopyBufferRectKHR: clCommandCopyBufferRectKHR_t(
        buffer & queue & properties, source, target,
        source_origin & target_origin & region & source_row & source_slice & target_row & target_slice,
        count & waits & point, handle
    ) => recorded!(memory::transfer::copy, from, to, geometry);
    clCommandFillBufferKHR: clCommandFillBufferKHR_t(
        buffer & queue & properties, target, pattern & pattern_size, offset, size, count & waits & point, handle
    ) => recorded!(memory::transfer::fill, memory, pattern, offset, size);
    clCommandCopyImageKHR: clCommandCopyImageKHR_t(
        buffer & queue & properties, source, target, from, to, region, count & waits & point, handle
    ) => recorded!(image::transfer::copy, from, to, source_origin, target_origin, region);
    clCommandCopyImageToBufferKHR: clCommandCopyImageToBufferKHR_t(
        buffer & queue & properties, source, target, origin & region, offset, count & waits & point, handle
    ) => recorded!(image::transfer::to_buffer, from, to, section, offset);
    clCommandCopyBufferToImageKHR: clCommandCopyBufferToImageKHR_t(
        buffer & queue & properties, source, target, offset, origin & region, count & waits & point, handle
    ) => recorded!(image::transfer::from_buffer, from, to, offset, section);
    clCommandFillImageKHR: clCommandFillImageKHR_t(
        buffer & queue & properties, target, colour, origin & region, count & waits & point, handle
    ) => recorded!(image::transfer::fill, memory, colour, section);
    clCommandSVMMemcpyKHR: clCommandSVMMemcpyKHR_t(
        buffer & queue & properties, target, source, size, count & waits & point, handle
    ) => recorded!(|queue, to, from, size, events| svm::commands::copy(queue, false, to, from, size, events), to, from, size);
    clCommandSVMMemFillKHR: clCommandSVMMemFillKHR_t(
        buffer & queue & properties, target, pattern & pattern_size, size, count & waits & point, handle
    ) => recorded!(svm::commands::fill, to, pattern, size);

    clCommandNDRangeKernelKHR: clCommandNDRangeKernelKHR_t(
        buffer & queue, properties, kernel, dimensions & offset & global & local, count & waits & point, handle
    ) => dispatch::record;
    clGetMutableCommandInfoKHR: clGetMutableCommandInfoKHR_t(command, name, size & value & needed) => dispatch::info;
    clUpdateMutableCommandsKHR: clUpdateMutableCommandsKHR_t(buffer, count & kinds & changes) => update::update;
}
