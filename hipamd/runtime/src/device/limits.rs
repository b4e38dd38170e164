//! The sizes of what a device keeps for its kernels.

use crate::boundary::Out;
use crate::context::Context;
use crate::error::{Code, Result};
use rocclr::{Device, Error};

entry_points! {
    hipDeviceGetLimit(value: Out<usize>, limit: i32) => value.set_with(|| get(Context::current()?.device, limit));
    hipDeviceSetLimit(limit: i32, value: usize) => set(Context::current()?.device, limit, value);
}

const STACK: i32 = 0;
const PRINTF_BUFFER: i32 = 1;
const HEAP: i32 = 2;
/// `hipLimitRange`.
const END: i32 = 0x1003;

fn unknown(limit: i32) -> Code {
    match limit {
        END.. => Code::InvalidValue.because(format_args!("{limit} is no limit")),
        _ => Code::UnsupportedLimit,
    }
}

fn get(device: &Device, limit: i32) -> Result<usize> {
    match limit {
        STACK => Ok(device.stack_size()),
        PRINTF_BUFFER => Ok(device.printf_size()),
        HEAP => Ok(device.heap_size()),
        _ => Err(unknown(limit)),
    }
}

fn set(device: &Device, limit: i32, value: usize) -> Result<()> {
    match limit {
        STACK => device.set_stack_size(value).map_err(|error| match error {
            Error::OutOfResources(_) => Code::InvalidValue.because(error),
            _ => error.into(),
        }),
        PRINTF_BUFFER if value <= device.printf_size() => Ok(()),
        PRINTF_BUFFER => Err(Code::UnsupportedLimit.because("the buffer for printf cannot grow")),
        HEAP => Ok(device.set_heap_size(value)?),
        _ => Err(unknown(limit)),
    }
}
