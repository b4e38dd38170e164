//! The entry points with their handlers. Each optional [`crate::area::Area`] lists its own.
//!
//! A declaration names the C parameters in order. Those joined by `&` become one parameter of the
//! handler, those after `|` do not reach it, and the one after `;` receives the status.

use crate::boundary::Ref;
use crate::context::{self, Context};
use crate::device;
use crate::event::{self, Event};
use crate::kernel::{self, Kernel};
use crate::memory::transfer::{READ, WRITE};
use crate::memory::{self, Memory};
use crate::platform::{self, Platform};
use crate::program::{self, Program};
use crate::queue::{self, Queue};
use crate::{absent, exports};
use opencl_sys::cl_icd::cl_icd_dispatch;

/// Defines `fill`, which puts these entry points into the table.
macro_rules! entry_points {
    ($($name:ident $parameters:tt => $handler:expr;)*) => {
        #[allow(unused_parens)]
        pub const fn fill(table: &mut opencl_sys::cl_icd::cl_icd_dispatch) {
            $(table.$name = $crate::boundary::entry_point!($name $parameters => $handler);)*
        }
    };
}
pub(crate) use entry_points;

/// What the loader finds at the start of every object.
pub static TABLE: cl_icd_dispatch = {
    // SAFETY: each slot is an optional function.
    let mut table = unsafe { std::mem::zeroed() };
    fill(&mut table);
    crate::device::partition::fill(&mut table);
    crate::device_queue::fill(&mut table);
    crate::gl::fill(&mut table);
    crate::image::fill(&mut table);
    crate::native::fill(&mut table);
    crate::pipe::fill(&mut table);
    crate::program::il::fill(&mut table);
    crate::svm::fill(&mut table);
    table
};

entry_points! {
    clGetPlatformIDs(capacity & platforms & count) => platform::list;
    clGetPlatformInfo(platform, name, size & value & needed) => platform::info;
    clGetExtensionFunctionAddress(name) => exports::function;
    clGetExtensionFunctionAddressForPlatform(platform, name) => exports::platform_function;
    clUnloadCompiler() => platform::unload_any_compiler;
    clUnloadPlatformCompiler(platform) => platform::unload_compiler;

    clGetDeviceIDs(platform, kind, capacity & devices & count) => device::list;
    clGetDeviceInfo(device, name, size & value & needed) => device::info;
    clGetHostTimer(device, host_time) => device::host_time;
    clGetDeviceAndHostTimer(device, device_time, host_time) => device::both_times;

    clCreateContext(properties, count & devices, notify & data; error) => context::create;
    clCreateContextFromType(properties, kind, notify & data; error) => context::from_type;
    clRetainContext(context) => Ref::<Context>::retain;
    clReleaseContext(context) => Ref::<Context>::release;
    clGetContextInfo(context, name, size & value & needed) => context::info;
    clSetContextDestructorCallback(context, notify & data) => context::on_destruction;

    clCreateCommandQueue(context, device, flags; error) => queue::with_flags;
    clCreateCommandQueueWithProperties(context, device, properties; error) => queue::create;
    clRetainCommandQueue(queue) => queue::retain;
    clReleaseCommandQueue(queue) => queue::release;
    clGetCommandQueueInfo(queue, name, size & value & needed) => queue::info;
    clSetCommandQueueProperty(queue, flags, enable, old) => queue::set_flags;
    clFlush(queue) => queue::flush;
    clFinish(queue) => queue::finish;
    clEnqueueMarkerWithWaitList(queue, count & waits & event) => queue::marker;
    clEnqueueBarrierWithWaitList(queue, count & waits & event) => queue::barrier;
    clEnqueueMarker(queue, event) => queue::plain_marker;
    clEnqueueBarrier(queue) => queue::plain_barrier;
    clEnqueueWaitForEvents(queue, count & waits) => queue::wait_for;

    clCreateBuffer(context, flags, size, host; error) => memory::create;
    clCreateBufferWithProperties(context, properties, flags, size, host; error) => memory::with_properties;
    clCreateSubBuffer(buffer, flags, kind & region; error) => memory::sub_buffer;
    clRetainMemObject(memory) => Ref::<Memory>::retain;
    clReleaseMemObject(memory) => memory::release;
    clGetMemObjectInfo(memory, name, size & value & needed) => memory::info;
    clSetMemObjectDestructorCallback(memory, notify & data) => memory::on_destruction;
    clEnqueueReadBuffer(queue, buffer, blocking, offset, size, host, count & waits & event)
        => memory::transfer::linear::<READ>;
    clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, host, count & waits & event)
        => memory::transfer::linear::<WRITE>;
    clEnqueueCopyBuffer(queue, source, target, source_offset & target_offset & size, count & waits & event)
        => memory::transfer::copy;
    clEnqueueReadBufferRect(
        queue, buffer, blocking, origin & host_origin & region & row & slice & host_row & host_slice,
        host, count & waits & event
    ) => memory::transfer::rect::<READ>;
    clEnqueueWriteBufferRect(
        queue, buffer, blocking, origin & host_origin & region & row & slice & host_row & host_slice,
        host, count & waits & event
    ) => memory::transfer::rect::<WRITE>;
    clEnqueueCopyBufferRect(
        queue, source, target,
        source_origin & target_origin & region & source_row & source_slice & target_row & target_slice,
        count & waits & event
    ) => memory::transfer::copy;
    clEnqueueFillBuffer(queue, buffer, pattern & pattern_size, offset, size, count & waits & event)
        => memory::transfer::fill;
    clEnqueueMapBuffer(queue, buffer, blocking, flags, offset & size, count & waits & event; error)
        => memory::placement::map;
    clEnqueueUnmapMemObject(queue, memory, pointer, count & waits & event) => memory::placement::unmap;
    clEnqueueMigrateMemObjects(queue, object_count & objects, flags, count & waits & event)
        => memory::placement::migrate;

    clCreateProgramWithSource(context, count & strings & lengths; error) => program::from_source;
    clCreateProgramWithBinary(context, count & devices & lengths & binaries & statuses; error)
        => program::from_binaries;
    clRetainProgram(program) => Ref::<Program>::retain;
    clReleaseProgram(program) => Ref::<Program>::release;
    clBuildProgram(program, count & devices, options, notify & data) => program::build::build;
    clCompileProgram(program, count & devices, options, header_count & headers & names, notify & data)
        => program::build::compile;
    clLinkProgram(context, count & devices, options, input_count & inputs, notify & data; error)
        => program::build::link;
    clGetProgramInfo(program, name, size & value & needed) => program::info::program;
    clGetProgramBuildInfo(program, device, name, size & value & needed) => program::info::build;

    clCreateKernel(program, name; error) => kernel::create;
    clCreateKernelsInProgram(program, capacity & kernels & count) => kernel::create_all;
    clCloneKernel(kernel; error) => kernel::duplicate;
    clRetainKernel(kernel) => Ref::<Kernel>::retain;
    clReleaseKernel(kernel) => Ref::<Kernel>::release;
    clSetKernelArg(kernel, index, size & value) => kernel::arguments::set;
    clGetKernelInfo(kernel, name, size & value & needed) => kernel::info::kernel;
    clGetKernelArgInfo(kernel, index, name, size & value & needed) => kernel::info::argument;
    clGetKernelWorkGroupInfo(kernel, device, name, size & value & needed) => kernel::info::work_group;
    clGetKernelSubGroupInfo(kernel, device, name, input_size & input, size & value & needed)
        => kernel::info::sub_group;
    clGetKernelSubGroupInfoKHR(kernel, device, name, input_size & input, size & value & needed)
        => kernel::info::sub_group;
    clGetKernelSuggestedLocalWorkSize(queue, kernel, dimensions & offset & global & local)
        => kernel::launch::suggest_group;
    clEnqueueNDRangeKernel(queue, kernel, dimensions & offset & global & local, count & waits & event)
        => kernel::launch::range;
    clEnqueueTask(queue, kernel, count & waits & event) => kernel::launch::task;

    clCreateUserEvent(context; error) => event::create_user;
    clSetUserEventStatus(event, status) => event::set_user_status;
    clRetainEvent(event) => Ref::<Event>::retain;
    clReleaseEvent(event) => Ref::<Event>::release;
    clWaitForEvents(count & events) => event::wait;
    clSetEventCallback(event, status, notify & data) => event::on_status;
    clGetEventInfo(event, name, size & value & needed) => event::info;
    clGetEventProfilingInfo(event, name, size & value & needed) => event::times;

    // Sharing of EGL images.
    clCreateFromEGLImageKHR(context | display, image, flags, properties; error) => absent::feature::<Context>;
    clCreateEventFromEGLSyncKHR(context | sync, display; error) => absent::feature::<Context>;
    clEnqueueAcquireEGLObjectsKHR(queue | object_count, objects, count, waits, event) => absent::feature::<Queue>;
    clEnqueueReleaseEGLObjectsKHR(queue | object_count, objects, count, waits, event) => absent::feature::<Queue>;

    // Sharing with Direct3D, which only Windows has.
    clGetDeviceIDsFromD3D10KHR(platform | source, object, set, capacity, devices, count) => absent::feature::<Platform>;
    clGetDeviceIDsFromD3D11KHR(platform | source, object, set, capacity, devices, count) => absent::feature::<Platform>;
    clGetDeviceIDsFromDX9MediaAdapterKHR(platform | adapter_count, kinds, adapters, set, capacity, devices, count)
        => absent::feature::<Platform>;
    clCreateFromD3D10BufferKHR(context | flags, resource; error) => absent::feature::<Context>;
    clCreateFromD3D11BufferKHR(context | flags, resource; error) => absent::feature::<Context>;
    clCreateFromD3D10Texture2DKHR(context | flags, resource, part; error) => absent::feature::<Context>;
    clCreateFromD3D10Texture3DKHR(context | flags, resource, part; error) => absent::feature::<Context>;
    clCreateFromD3D11Texture2DKHR(context | flags, resource, part; error) => absent::feature::<Context>;
    clCreateFromD3D11Texture3DKHR(context | flags, resource, part; error) => absent::feature::<Context>;
    clCreateFromDX9MediaSurfaceKHR(context | flags, kind, surface, plane; error) => absent::feature::<Context>;
    clEnqueueAcquireD3D10ObjectsKHR(queue | object_count, objects, count, waits, event) => absent::feature::<Queue>;
    clEnqueueReleaseD3D10ObjectsKHR(queue | object_count, objects, count, waits, event) => absent::feature::<Queue>;
    clEnqueueAcquireD3D11ObjectsKHR(queue | object_count, objects, count, waits, event) => absent::feature::<Queue>;
    clEnqueueReleaseD3D11ObjectsKHR(queue | object_count, objects, count, waits, event) => absent::feature::<Queue>;
    clEnqueueAcquireDX9MediaSurfacesKHR(queue | object_count, objects, count, waits, event) => absent::feature::<Queue>;
    clEnqueueReleaseDX9MediaSurfacesKHR(queue | object_count, objects, count, waits, event) => absent::feature::<Queue>;
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_slot_is_filled() {
        const SLOTS: usize = size_of::<super::cl_icd_dispatch>() / size_of::<usize>();
        // SAFETY: the table is nothing but pointers.
        let slots: &[usize; SLOTS] = unsafe { &*(&raw const super::TABLE).cast() };
        assert_eq!(slots.iter().position(|&slot| slot == 0), None);
    }
}
