//! Starting the runtime, and choosing, synchronising and resetting devices.

mod attributes;
pub mod contexts;
mod limits;
mod lookup;
mod old_properties;
mod properties;

use crate::boundary::{Object, Out, Pointer, slice};
use crate::code::module;
use crate::context::Context;
use crate::error::{Code, Result, check_flags};
use crate::memory;
use crate::stream::Stream;
use crate::stream::event::Event;
use crate::{array, graph, interop, process, texture, thread};
use std::sync::atomic::Ordering::Relaxed;

entry_points! {
    hipInit(flags: u32) => check_flags(flags, 0).and_then(|()| process::contexts().map(drop));
    hipDriverGetVersion(version: Out<u32>) => version.set(VERSION);
    hipRuntimeGetVersion(version: Out<u32>) => version.set(VERSION);
    hipGetDeviceCount(count: Out<i32>) => get_count(count);
    hipGetDevice(device: Out<i32>) => device.set(Context::current()?.ordinal);
    hipSetDevice(device: i32) => Context::get(device).map(|_| thread::set_device(device));
    hipSetValidDevices(devices: Pointer, count: i32) => set_valid(devices, count);
    hipDeviceGet(device: Out<i32>, ordinal: i32) => device.set(Context::get(ordinal)?.ordinal);
    hipSetDeviceFlags(flags: u32) => set_flags(Context::current()?, flags);
    hipGetDeviceFlags(flags: Out<u32>) => flags.set(Context::current()?.flags.load(Relaxed));
    hipDeviceSynchronize() => synchronize(Context::current()?);
    hipDeviceReset() => reset(Context::current()?);
}

const VERSION: u32 = {
    let [major, minor, patch] = rocclr_version::HIP_API;
    major * 10_000_000 + minor * 100_000 + patch
};

const SCHEDULE_FLAGS: u32 = 0x7;
const DEVICE_FLAGS: u32 = 0x1f;

fn get_count(count: Out<i32>) -> Result<()> {
    count.set(0)?;
    count.set(process::contexts()?.len() as i32)
}

/// Every device can be used, so the first of the list is.
fn set_valid(devices: Pointer, count: i32) -> Result<()> {
    let all = process::contexts()?.len();
    if count as usize > all {
        return Err(Code::InvalidValue.because(format_args!("there are {all} devices")));
    }
    // SAFETY: the application passed this many ordinals.
    let devices = unsafe { slice::<i32>(devices, count as usize) }?;
    devices
        .iter()
        .try_for_each(|&device| Context::get(device).map(drop))?;
    devices
        .iter()
        .take(1)
        .for_each(|&device| thread::prefer_device(device));
    Ok(())
}

fn set_flags(context: &Context, flags: u32) -> Result<()> {
    check_flags(flags, DEVICE_FLAGS)?;
    if (flags & SCHEDULE_FLAGS).count_ones() > 1 {
        return Err(Code::InvalidValue.because("the flags name several schedules"));
    }
    // HIP 6 forgets the other flags, which have no effect.
    let flags = if thread::is_hip6() {
        flags & SCHEDULE_FLAGS
    } else {
        flags
    };
    context.flags.store(flags, Relaxed);
    Ok(())
}

fn synchronize(context: &Context) -> Result<()> {
    graph::check_device_wait(context)?;
    context.finish()?;
    memory::after_wait();
    interop::after_wait();
    context.check()
}

fn reset(context: &'static Context) -> Result<()> {
    context.finish()?;
    for stream in Stream::table().remove_where(|stream| stream.context == context) {
        stream.destroy();
    }
    Event::table().remove_where(|event| event.context == context);
    graph::reset(context);
    texture::reset(context);
    interop::reset(context);
    array::reset(context);
    module::remove_all(context);
    // The next use loads each program again, with its variables as they were at first.
    drop(std::mem::take(&mut *context.loaded.write()));
    memory::reset(context);
    context.flags.store(0, Relaxed);
    context.clear_failure();
    Ok(context.device.reset()?)
}
