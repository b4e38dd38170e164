//! Watches the groups of a launch that was compiled for `clr check`. They run on fibers, and call
//! the [`Hooks`] here.

mod barriers;
mod bounds;
mod heap;
mod races;
pub mod spacing;

use rocclr_core::check::{self, Finding, Scope};
use rocclr_format::check::{Bounds, Hooks, Object, Site, access};
use rocclr_format::cpu::Context;
use std::collections::HashSet;
use std::ffi::{CStr, c_char};
use std::sync::Arc;

/// The checks of the groups that run in one context.
#[repr(C)]
struct Checker {
    hooks: Hooks,
    scope: Arc<Scope>,
    local: Bounds,
    dynamic_local_size: u64,
    memory: bounds::Memory,
    shadow: races::Shadow,
    meeting: barriers::Meeting,
    reported: HashSet<Key>,
}

/// Tells findings apart: the kind, the access, the object, and the sites of both parties.
type Key = (&'static str, u32, *const Object, [Site; 2]);

/// Keeps a context's checker.
pub struct Attached(*mut Checker);

pub fn attach(context: &mut Context, scope: &Arc<Scope>, [fixed, dynamic]: [u64; 2]) -> Attached {
    let checker = Box::into_raw(Box::new(Checker {
        hooks: Hooks {
            kernel: std::ptr::null(),
            locate: bounds::locate,
            stray: bounds::stray,
            touch: races::touch,
            arrive: barriers::arrive,
            leave: barriers::leave,
            allocated: heap::allocated,
            freeing: heap::freeing,
        },
        scope: scope.clone(),
        local: Bounds {
            start: context.local as u64,
            size: fixed + dynamic,
        },
        dynamic_local_size: dynamic,
        memory: Default::default(),
        shadow: races::Shadow::new(context.whole_group.iter().product()),
        meeting: Default::default(),
        reported: HashSet::new(),
    }));
    context.checker = checker.cast();
    Attached(checker)
}

impl Drop for Attached {
    fn drop(&mut self) {
        // SAFETY: it came from a box, and the groups have ended.
        drop(unsafe { Box::from_raw(self.0) });
    }
}

/// Notes that these work-items of one wave go on together.
///
/// # Safety
/// No work-item of `context` is running.
#[inline]
pub unsafe fn met(context: &Context, items: impl Iterator<Item = usize> + Clone) {
    if !context.checker.is_null() {
        // SAFETY: passed on from the caller.
        unsafe { Checker::of(context) }.shadow.meet(items);
    }
}

/// The running work-item's place in its group.
fn item(context: &Context) -> u32 {
    let ([x, y, z], [width, height, _]) = (context.local_id, context.group_size);
    (z * height + y) * width + x
}

fn text(text: *const c_char) -> Option<String> {
    // SAFETY: checked code passes only null and its own constants.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into())
}

fn at(site: Site) -> String {
    text(site).map_or(String::new(), |place| format!(" at {place}"))
}

fn work_item(context: &Context, item: u32) -> String {
    let [width, height, _] = context.group_size;
    let id = (item % width, item / width % height, item / width / height);
    format!("work-item {id:?}")
}

fn action(how: u32) -> &'static str {
    match (how & access::WRITES != 0, how & access::ATOMIC != 0) {
        (false, false) => "read",
        (true, false) => "write",
        (false, true) => "atomic read",
        (true, true) => "atomic write",
    }
}

/// Where `address` is in an object that starts at `start`.
fn offset_in(object: *const Object, start: u64, address: u64) -> String {
    let offset = address.wrapping_sub(start) as i64;
    let name = name_of(object).unwrap_or("the group's local memory".into());
    format!("at offset {offset} of {name}")
}

fn name_of(object: *const Object) -> Option<String> {
    // SAFETY: checked code passes only null and its own constants.
    text(unsafe { object.as_ref() }?.name)
}

impl Checker {
    /// # Safety
    /// A checker is attached, and the result is dropped before a work-item runs again.
    unsafe fn of<'a>(context: &Context) -> &'a mut Self {
        // SAFETY: passed on from the caller. A context's work-items run one at a time.
        unsafe { &mut *context.checker.cast() }
    }

    fn who(&self, context: &Context, item: u32, site: Site) -> [String; 2] {
        let (kernel, [x, y, z]) = (text(self.hooks.kernel), context.group_id);
        [
            format!("in kernel {}{}", kernel.unwrap_or_default(), at(site)),
            format!("by {} of group {:?}", work_item(context, item), (x, y, z)),
        ]
    }

    /// Reports what a work-item has done at the key's first site, unless that is known. `explain`
    /// is given a finding without a heading.
    #[cold]
    fn report(
        &mut self,
        (context, item): (&Context, u32),
        key @ (kind, how, object, sites): Key,
        explain: impl FnOnce(Finding) -> (String, Finding),
    ) {
        if !self.reported.insert(key) {
            return;
        }
        // Which of two parties came first is chance.
        let (kernel, mut places) = (text(self.hooks.kernel), sites.map(text));
        places.sort();
        let key = format!("{:?}", (kernel, kind, how, name_of(object), places));
        check::report(key, || {
            let (heading, mut finding) = explain(Finding {
                lines: self.who(context, item, sites[0]).into(),
                ..Finding::default()
            });
            finding.lines.insert(0, format!("{kind}{heading}"));
            finding
        });
    }
}
