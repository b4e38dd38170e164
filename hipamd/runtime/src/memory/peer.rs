//! Access to another device's memory.

use crate::boundary::Out;
use crate::context::Context;
use crate::device::contexts::ContextId;
use crate::error::{Code, Result, check_flags};
use crate::process;
use parking_lot::Mutex;
use rocclr::backend::Link;
use std::collections::BTreeMap;

entry_points! {
    hipDeviceCanAccessPeer(can: Out<i32>, device: i32, peer: i32) =>
        can.set_with(|| Ok(link(Context::get(device)?, Context::get(peer)?)?.is_some().into()));
    hipDeviceGetP2PAttribute(value: Out<i32>, attribute: u32, device: i32, peer: i32) =>
        value.set_with(|| get_attribute(attribute, link_between(device, peer)?));
    hipDeviceEnablePeerAccess(peer: i32, flags: u32) =>
        check_flags(flags, 0).and_then(|()| switch(Context::get(peer)?, true));
    hipDeviceDisablePeerAccess(peer: i32) => switch(Context::get(peer)?, false);
    hipCtxEnablePeerAccess(peer: ContextId, flags: u32) => check_flags(flags, 0).and_then(|()| switch(peer.get()?, true));
    hipCtxDisablePeerAccess(peer: ContextId) => switch(peer.get()?, false);
}

/// The links that are in use, by the ordinals of the accessor and of the memory's owner.
static OPEN: Mutex<BTreeMap<(i32, i32), Reasons>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy, Default)]
struct Reasons {
    /// By `hipDeviceEnablePeerAccess`.
    enabled: bool,
    /// For a pool or a graph's allocation.
    granted: bool,
}

fn link(accessor: &Context, owner: &Context) -> Result<Option<Link>> {
    Ok(accessor.device.link(owner.device)?)
}

fn link_between(device: i32, peer: i32) -> Result<Option<Link>> {
    match (Context::get(device)?, Context::get(peer)?) {
        (one, other) if one == other => {
            Err(Code::InvalidDevice.because("a device is not its own peer"))
        }
        (one, other) => link(one, other),
    }
}

fn get_attribute(attribute: u32, link: Option<Link>) -> Result<i32> {
    match attribute {
        0 => Ok(link.map_or(0, |link| link.rank as i32)),
        // Arrays are ordinary memory, and so within the same reach.
        1 | 3 => Ok(link.is_some().into()),
        2 => Ok(link.is_some_and(|link| link.atomics).into()),
        _ => Err(Code::InvalidValue.because(format_args!("{attribute} is no attribute of a link"))),
    }
}

/// Fails unless `accessor` could be given access to the memory of `owner`.
pub fn check_link(accessor: &Context, owner: &Context) -> Result<()> {
    match link(accessor, owner)? {
        Some(_) => Ok(()),
        None => Err(Code::InvalidDevice.because(format_args!(
            "device {} cannot access device {} as a peer",
            accessor.ordinal, owner.ordinal
        ))),
    }
}

/// Changes why a link is in use, and tells the device when that starts or ends.
fn change(
    accessor: &Context,
    owner: &Context,
    change: impl FnOnce(&mut Reasons) -> Result<()>,
) -> Result<()> {
    let (mut open, key) = (OPEN.lock(), (accessor.ordinal, owner.ordinal));
    let mut reasons = open.get(&key).copied().unwrap_or_default();
    change(&mut reasons)?;
    let wanted = reasons.enabled || reasons.granted;
    if wanted != open.contains_key(&key) {
        accessor.device.set_peer_access(owner.device, wanted)?;
    }
    match wanted {
        true => open.insert(key, reasons),
        false => open.remove(&key),
    };
    Ok(())
}

/// Starts or ends the current device's access to the memory of `peer`.
fn switch(peer: &Context, enabled: bool) -> Result<()> {
    let context = Context::current()?;
    check_link(context, peer)?;
    change(context, peer, |reasons| {
        match (std::mem::replace(&mut reasons.enabled, enabled), enabled) {
            (true, true) => Err(Code::PeerAccessAlreadyEnabled),
            (false, false) => Err(Code::PeerAccessNotEnabled),
            _ => Ok(()),
        }
    })
}

/// Gives `accessor` access to the memory of `owner` until either is reset.
pub fn grant(accessor: &Context, owner: &Context) -> Result<()> {
    if accessor == owner {
        return Ok(());
    }
    check_link(accessor, owner)?;
    change(accessor, owner, |reasons| {
        reasons.granted = true;
        Ok(())
    })
}

/// Whether the kernels and copies of `accessor` can use the device memory of `owner`.
pub fn reaches(accessor: &Context, owner: &Context) -> bool {
    accessor == owner || OPEN.lock().contains_key(&(accessor.ordinal, owner.ordinal))
}

pub fn reset(context: &Context) {
    for other in process::started_contexts() {
        for (accessor, owner) in [(context, other), (other, context)] {
            // A device that has failed cannot be told, and accesses nothing any more.
            let _ = change(accessor, owner, |reasons| {
                *reasons = Reasons::default();
                Ok(())
            });
        }
    }
}
