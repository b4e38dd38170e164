//! The driver API's contexts. Each device has one, so a context only names its device.

use super::{reset, set_flags, synchronize};
use crate::boundary::Out;
use crate::context::Context;
use crate::error::{Code, Result};
use crate::thread;
use smallvec::SmallVec;
use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::Relaxed;

entry_points! {
    hipCtxCreate(context: Out<ContextId>, flags: u32, device: i32) => context.set_with(|| create(Context::get(device)?, flags));
    hipCtxDestroy(context: ContextId) => destroy(context.get().map_err(|_| Code::InvalidValue)?);
    hipCtxPushCurrent(context: ContextId) => context.get().map(push);
    hipCtxPopCurrent(context: Out<ContextId>) => pop().map(|popped| context.set_if_wanted(popped.into()));
    hipCtxSetCurrent(context: ContextId) => set_current(context);
    hipCtxGetCurrent(context: Out<ContextId>) => context.set(Context::current()?.into());
    hipCtxGetDevice(device: Out<i32>) => device.set(Context::current()?.ordinal);
    hipCtxGetApiVersion(context: ContextId, version: Out<u32>) => context.or_current().and_then(|_| version.set(super::VERSION));
    hipCtxGetFlags(flags: Out<u32>) => flags.set(Context::current()?.flags.load(Relaxed));
    hipCtxSynchronize() => synchronize(Context::current()?);

    hipDevicePrimaryCtxRetain(context: Out<ContextId>, device: i32) => context.set_with(|| Context::get(device).map(retain));
    hipDevicePrimaryCtxRelease(device: i32) => Context::get(device).map(release);
    hipDevicePrimaryCtxReset(device: i32) => reset(Context::get(device)?);
    hipDevicePrimaryCtxSetFlags(device: i32, flags: u32) => set_flags(Context::get(device)?, flags);
    hipDevicePrimaryCtxGetState(device: i32, flags: Out<u32>, active: Out<i32>) => Context::get(device).map(|context| {
        flags.set_if_wanted(context.flags.load(Relaxed));
        active.set_if_wanted((context.users.load(Relaxed) > 0 || context.is_used()).into());
    });
}

/// The handle of the first device's context.
const FIRST: u64 = (b'C' as u64) << 24;

/// A `hipCtx_t`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(transparent)]
pub struct ContextId(pub u64);

impl From<&Context> for ContextId {
    fn from(context: &Context) -> Self {
        Self(FIRST + context.ordinal as u64)
    }
}

impl ContextId {
    pub fn get(self) -> Result<&'static Context> {
        let found = crate::process::contexts()?.get(self.0.wrapping_sub(FIRST) as usize);
        found.ok_or_else(|| {
            Code::InvalidContext.because(format_args!("{:#x} is no context", self.0))
        })
    }

    /// Like `get`, where null stands for the current context.
    pub fn or_current(self) -> Result<&'static Context> {
        if self.0 == 0 {
            Context::current()
        } else {
            self.get()
        }
    }
}

thread_local! {
    /// The devices that were current before each push. It has no destructor, like all state of a thread.
    static BELOW: RefCell<ManuallyDrop<SmallVec<[i32; 8]>>> = const { RefCell::new(ManuallyDrop::new(SmallVec::new_const())) };
}

fn retain(context: &Context) -> ContextId {
    context.users.fetch_add(1, Relaxed);
    context.into()
}

fn release(context: &Context) {
    // A release too many leaves the count at zero.
    let _ = context
        .users
        .fetch_update(Relaxed, Relaxed, |users| users.checked_sub(1));
}

fn create(context: &'static Context, flags: u32) -> Result<ContextId> {
    set_flags(context, flags)?;
    push(context);
    Ok(retain(context))
}

fn destroy(context: &Context) -> Result<()> {
    release(context);
    if Context::current()? == context && BELOW.with_borrow(|below| !below.is_empty()) {
        pop()?;
    }
    Ok(())
}

fn push(context: &Context) {
    BELOW.with_borrow_mut(|below| below.push(thread::device()));
    thread::set_device(context.ordinal);
}

fn pop() -> Result<&'static Context> {
    let top = Context::current()?;
    let next = BELOW.with_borrow_mut(|below| {
        below.shrink_to_fit();
        below.pop()
    });
    thread::set_device(
        next.ok_or_else(|| Code::InvalidContext.because("no context has been pushed"))?,
    );
    Ok(top)
}

/// Replaces the top of the stack, or with null removes it.
fn set_current(id: ContextId) -> Result<()> {
    let is_empty = BELOW.with_borrow(|below| below.is_empty());
    match (id.0, is_empty) {
        (0, true) => Ok(()),
        (0, false) => pop().map(drop),
        (_, true) => id.get().map(push),
        (_, false) => id.get().map(|context| thread::set_device(context.ordinal)),
    }
}
