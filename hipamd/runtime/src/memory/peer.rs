//! Access to another device's memory. No device has it; copies between devices work without.

use crate::boundary::Out;
use crate::context::Context;
use crate::error::{Code, Result, check_flags};

entry_points! {
    hipDeviceCanAccessPeer(can: Out<i32>, device: i32, peer: i32) =>
        Context::get(device).and_then(|_| Context::get(peer)).and_then(|_| can.set(0));
    hipDeviceGetP2PAttribute(value: Out<i32>, attribute: u32, device: i32, peer: i32) =>
        value.set_with(|| get_attribute(attribute, device, peer));
    hipDeviceEnablePeerAccess(peer: i32, flags: u32) => check_flags(flags, 0).and_then(|()| refuse(peer));
    hipDeviceDisablePeerAccess(peer: i32) => refuse(peer);
}

const ATTRIBUTES: u32 = 4;

fn get_attribute(attribute: u32, device: i32, peer: i32) -> Result<i32> {
    if Context::get(device)? == Context::get(peer)? {
        return Err(Code::InvalidDevice.because("a device is not its own peer"));
    }
    match attribute < ATTRIBUTES {
        true => Ok(0),
        false => {
            Err(Code::InvalidValue.because(format_args!("{attribute} is no attribute of a link")))
        }
    }
}

fn refuse(peer: i32) -> Result<()> {
    Context::get(peer)?;
    Err(Code::InvalidDevice.because(format_args!("device {peer} cannot be accessed as a peer")))
}
