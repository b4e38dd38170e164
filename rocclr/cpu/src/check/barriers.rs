//! Tests that the work-items of a group wait at the same barriers.

use super::{Checker, at, item, work_item};
use rocclr_core::check::Finding;
use rocclr_format::check::Site;
use rocclr_format::cpu::Context;
use std::ptr::null;

const KIND: &str = "divergent barrier";

/// How far a group has come towards its next barrier.
#[derive(Default)]
pub struct Meeting {
    first: Option<Arrival>,
    arrived: u32,
    /// The work-items that have ended, each with the barriers that it must not have skipped.
    left: Vec<(u32, u64)>,
    /// All those barriers.
    required: u64,
}

#[derive(Clone, Copy)]
struct Arrival {
    item: u32,
    site: Site,
    number: u32,
    set: u64,
}

/// `Hooks::arrive`.
pub unsafe extern "C" fn arrive(context: &Context, site: Site, number: u32, set: u64) {
    // SAFETY: checked code calls this.
    let (checker, item) = (unsafe { Checker::of(context) }, item(context));
    let first = *checker.meeting.first.get_or_insert(Arrival {
        item,
        site,
        number,
        set,
    });
    if first.number != number {
        let explain = |mut finding: Finding| {
            let (other, place) = (work_item(context, first.item), at(first.site));
            (finding.lines).push(format!("while {other} waits at another barrier{place}"));
            (String::new(), finding)
        };
        let key = (KIND, 0, null(), [site, first.site]);
        checker.report((context, item), key, explain);
    }
    checker.meeting.arrived += 1;
    checker.count(context);
}

/// `Hooks::leave`.
pub unsafe extern "C" fn leave(context: &Context, required: u64) {
    // SAFETY: checked code calls this.
    let checker = unsafe { Checker::of(context) };
    checker.meeting.left.push((item(context), required));
    checker.meeting.required |= required;
    checker.count(context);
}

impl Checker {
    /// Opens the barrier or ends the group, if no work-item is still on its way.
    #[inline]
    fn count(&mut self, context: &Context) {
        let ([x, y, z], meeting) = (context.group_size, &mut self.meeting);
        if meeting.arrived + (meeting.left.len() as u32) < x * y * z {
            return;
        }
        self.shadow.separate();
        let arrived = std::mem::take(&mut meeting.arrived);
        let Some(first) = meeting.first.take() else {
            meeting.left.clear();
            meeting.required = 0;
            return;
        };
        if meeting.required & first.set == 0 {
            return;
        }
        let absent = meeting.left.iter().find(|it| it.1 & first.set != 0);
        let absent = absent.map_or(0, |it| it.0);
        let explain = |mut finding: Finding| {
            let (size, absent) = (x * y * z, work_item(context, absent));
            let count = format!("only {arrived} of the group's {size} work-items reach it");
            (finding.lines).push(format!("{count}, and {absent} ends without it"));
            (String::new(), finding)
        };
        let key = (KIND, 1, null(), [first.site, null()]);
        self.report((context, first.item), key, explain);
    }
}
