//! Native kernels: host functions that run as commands.

use crate::area::{Area, answer};
use crate::boundary::{FromC, Ref, array};
use crate::device::Device;
use crate::enqueue::Events;
use crate::error::{INVALID_VALUE, Result, ensure};
use crate::memory::{Memory, Uses};
use crate::queue::Queue;
use opencl_sys::*;
use rocclr::{Access, Address, Command, DeviceKind, Operation, Place};
use std::ffi::c_void;

pub const AREA: Area = Area {
    device_info: |device, name| match name {
        CL_DEVICE_EXECUTION_CAPABILITIES if runs_them(device) => {
            answer(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL)
        }
        CL_DEVICE_EXECUTION_CAPABILITIES => answer(CL_EXEC_KERNEL),
        _ => None,
    },
    ..Area::EMPTY
};

crate::dispatch::entry_points! {
    clEnqueueNativeKernel(queue, function & args & size & buffer_count & buffers & places, count & waits & event)
        => enqueue;
}

fn runs_them(device: &Device) -> bool {
    device.core.info().kind == DeviceKind::Cpu
}

type Function = unsafe extern "C" fn(*mut c_void);

/// A part of the copy of the arguments, aligned for the largest type of OpenCL C.
#[derive(Clone)]
#[repr(C, align(128))]
struct Line([u8; 128]);

/// A function with a copy of its arguments.
struct Call {
    function: Function,
    block: Vec<Line>,
    /// Each with the offset in the block at which its address belongs.
    buffers: Vec<(usize, Option<Ref<Memory>>)>,
}

type CallArguments = (
    Option<Function>,
    *mut c_void,
    usize,
    cl_uint,
    *const cl_mem,
    *mut *const c_void,
);

impl FromC<CallArguments> for Call {
    unsafe fn from_c(
        (function, args, size, count, handles, places): CallArguments,
    ) -> Result<Self> {
        let function = function.ok_or(INVALID_VALUE)?;
        ensure(args.is_null() == (size == 0), CL_INVALID_VALUE)?;
        // SAFETY: passed on from the caller.
        let (handles, places) = unsafe { (array(count, handles)?, array(count, places)?) };
        let mut buffers = Vec::new();
        for (&handle, place) in handles.iter().zip(places) {
            let offset = place.addr().wrapping_sub(args.addr());
            let fits = offset < size && size - offset >= size_of::<Address>();
            ensure(fits, CL_INVALID_VALUE)?;
            // SAFETY: any bits may be tried as a handle.
            buffers.push((offset, unsafe { FromC::from_c(handle) }?));
        }
        let (mut block, lines) = (Vec::new(), size.div_ceil(size_of::<Line>()));
        ensure(
            block.try_reserve_exact(lines).is_ok(),
            CL_OUT_OF_HOST_MEMORY,
        )?;
        block.resize(lines, Line([0; _]));
        // SAFETY: both sides have `size` bytes.
        unsafe { args.copy_to(block.as_mut_ptr().cast(), size) };
        Ok(Self {
            function,
            block,
            buffers,
        })
    }
}

fn enqueue(queue: Ref<Queue>, call: Call, events: Events) -> Result<()> {
    ensure(runs_them(&queue.device), CL_INVALID_OPERATION)?;
    let (function, mut block, mut buffers) = (call.function, call.block, Uses::new());
    for (offset, buffer) in call.buffers {
        let address = match buffer {
            Some(buffer) => {
                queue.context.check_same(&buffer.context)?;
                let place = Place::Device(queue.device.core);
                buffer.bind(&mut buffers, buffer.whole(), place, Access::ReadWrite)?
            }
            None => 0,
        };
        // SAFETY: the offset was checked to leave room for an address.
        unsafe {
            block
                .as_mut_ptr()
                .byte_add(offset)
                .cast::<Address>()
                .write_unaligned(address)
        };
    }
    let run = move || {
        let args = match block.is_empty() {
            true => std::ptr::null_mut(),
            false => block.as_mut_ptr().cast(),
        };
        // SAFETY: the application gave the function for this use.
        unsafe { function(args) };
        Ok(())
    };
    let command = Command {
        buffers,
        ..Command::new(Operation::Host(Box::new(run)))
    };
    // SAFETY: the command holds every buffer whose address is among the arguments.
    unsafe { queue.enqueue(CL_COMMAND_NATIVE_KERNEL, command, events) }
}
