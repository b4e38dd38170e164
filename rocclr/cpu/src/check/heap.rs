//! Follows the blocks that kernels allocate and free.

use super::{Checker, item};
use rocclr_core::check::{self, Finding, Origin};
use rocclr_format::check::Site;
use rocclr_format::cpu::Context;
use std::ptr::null;

/// `Hooks::allocated`.
pub unsafe extern "C" fn allocated(context: &Context, site: Site, start: u64, size: u64) -> u64 {
    if start != 0 {
        // SAFETY: checked code calls this.
        let who = unsafe { Checker::of(context) }.who(context, item(context), site);
        check::allocated(start, size, Origin::Kernel(who));
    }
    start
}

/// `Hooks::freeing`. A bad free does nothing.
pub unsafe extern "C" fn freeing(context: &Context, site: Site, address: u64) -> u64 {
    let block = check::find(address);
    let kind = match &block {
        _ if address == 0 => return 0,
        Some(it) if it.bounds.start == address && matches!(it.origin, Origin::Kernel(_)) => {
            if it.freed.is_none() {
                check::freed(address);
                return address;
            }
            "use after free: a second free"
        }
        _ => "free of what is not the start of a block from the device's heap",
    };
    let explain = |finding: Finding| match block {
        Some(block) => (String::new(), block.explain(address, finding)),
        None => (String::new(), finding),
    };
    // SAFETY: checked code calls this.
    let checker = unsafe { Checker::of(context) };
    let key = (kind, 0, null(), [site, null()]);
    checker.report((context, item(context)), key, explain);
    0
}
