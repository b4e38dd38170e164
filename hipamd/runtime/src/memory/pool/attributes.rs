//! A pool's settings and statistics, and who may access its memory.

use super::{Pool, PoolId, lifetime};
use crate::boundary::{Out, Pointer, slice};
use crate::error::{Code, Result};
use crate::memory::location::{Grant, Location, access_flags};
use crate::memory::untyped::Untyped;
use crate::memory::{as_value, peer};
use crate::process;
use rocclr::Protection;

entry_points! {
    hipMemPoolGetAttribute(pool: PoolId, attribute: u32, value: Untyped) => as_value(pool.get())?.get(attribute, value);
    hipMemPoolSetAttribute(pool: PoolId, attribute: u32, value: Untyped) => as_value(pool.get())?.set(attribute, value);
    hipMemPoolGetAccess(flags: Out<u32>, pool: PoolId, location: Option<&Location>) => flags.set_with(|| {
        let context = as_value(location.ok_or(Code::InvalidValue)?.context())?;
        Ok(access_flags(as_value(pool.get())?.access(context)))
    });
    hipMemPoolSetAccess(pool: PoolId, grants: Pointer, count: usize) => as_value(pool.get())?.set_access(grants, count);
}

const FOLLOW_EVENTS: u32 = 1;
const OPPORTUNISTIC: u32 = 2;
const INTERNAL_DEPENDENCIES: u32 = 3;
const RELEASE_THRESHOLD: u32 = 4;
const RESERVED: u32 = 5;
const MOST_RESERVED: u32 = 6;
const USED: u32 = 7;
const MOST_USED: u32 = 8;

impl Pool {
    fn get(&self, attribute: u32, value: Untyped) -> Result<()> {
        let state = self.state.lock();
        match attribute {
            FOLLOW_EVENTS => value.set(i32::from(state.reuse.after_events)),
            OPPORTUNISTIC => value.set(i32::from(state.reuse.if_passed)),
            INTERNAL_DEPENDENCIES => value.set(i32::from(state.reuse.by_waiting)),
            RELEASE_THRESHOLD => value.set(state.threshold),
            RESERVED => value.set(state.heap.reserved()),
            MOST_RESERVED => value.set(state.most_reserved),
            USED => value.set(state.used),
            MOST_USED => value.set(state.most_used),
            _ => {
                Err(Code::InvalidValue
                    .because(format_args!("{attribute} is no attribute of a pool")))
            }
        }
    }

    fn set(&self, attribute: u32, value: Untyped) -> Result<()> {
        let mut state = self.state.lock();
        let switch = || value.get::<i32>().map(|on| on != 0);
        match attribute {
            FOLLOW_EVENTS => state.reuse.after_events = switch()?,
            OPPORTUNISTIC => state.reuse.if_passed = switch()?,
            INTERNAL_DEPENDENCIES => state.reuse.by_waiting = switch()?,
            RELEASE_THRESHOLD => {
                state.threshold = value.get()?;
                lifetime::unsettle(&mut state);
            }
            MOST_RESERVED if value.get::<u64>()? == 0 => {
                state.most_reserved = state.heap.reserved()
            }
            MOST_USED if value.get::<u64>()? == 0 => state.most_used = state.used,
            _ => {
                return Err(Code::InvalidValue
                    .because(format_args!("attribute {attribute} cannot be set to that")));
            }
        }
        Ok(())
    }

    fn set_access(&self, grants: Pointer, count: usize) -> Result<()> {
        if count > process::contexts()?.len() {
            return Err(Code::InvalidDevice.because("there are more descriptions than devices"));
        }
        // SAFETY: the application passed that many.
        for grant in unsafe { slice::<Grant>(grants, count) }? {
            let (user, protection) = grant.check()?;
            if user == self.context && protection != Protection::ReadWrite {
                return Err(
                    Code::InvalidDevice.because("a device always has full access to its own pools")
                );
            }
            if protection != Protection::None {
                peer::grant(user, self.context)?;
            }
            self.state.lock().grants.set(user, protection);
        }
        Ok(())
    }
}
