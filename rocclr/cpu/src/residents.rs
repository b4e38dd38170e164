//! Keeps several groups live on one thread, for launches whose groups may wait for any other.
//!
//! Each runs on a stack of its own, in lanes or on fibers as usual, and pauses where it waits. A
//! group stays on its thread, so a thread starts more of them only as it must.

use crate::launch::{KernelRun, Scratch, report};
use crate::stacks::{FiberStack, Stacks};
use crate::tuning::{EXCESS_PATIENCE, RESIDENT_STACK, SHARE_PATIENCE};
use crate::{fault, fibers, host};
use corosensei::{Coroutine, Yielder};
use rocclr_core::{Error, Result};
use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;

/// After this many rounds, the thread lets the system run the one that it may be waiting for.
const ROUNDS_PER_YIELD: u64 = 64;

/// The memory of one group.
#[derive(Default)]
pub struct Home {
    scratch: Scratch,
    stack: Stacks,
}

/// Those that are free.
#[derive(Default)]
#[expect(
    clippy::vec_box,
    reason = "a home must not move while a group lives in it"
)]
pub struct Homes(Vec<Box<Home>>);

struct Resident {
    coroutine: Coroutine<(), (), (), FiberStack>,
    home: *mut Home,
}

thread_local! {
    /// Null outside a resident group.
    static RUNNING: Cell<*const Yielder<(), ()>> = const { Cell::new(std::ptr::null()) };
}

/// Lets the thread's other groups run, if it has any.
pub fn pause() {
    let yielder = RUNNING.replace(std::ptr::null());
    // SAFETY: while it is set, it is the yielder of the group that this runs in.
    if let Some(yielder) = unsafe { yielder.as_ref() } {
        fault::outside(|| yielder.suspend(()));
    }
    RUNNING.set(yielder);
}

/// `Context::wait`.
///
/// # Safety
/// `word` is aligned and valid.
pub unsafe extern "C" fn wait(word: *mut u32, bits: u32, value: u32) {
    // SAFETY: passed on from the caller.
    let word = unsafe { AtomicU32::from_ptr(word) };
    while word.load(Ordering::Acquire) & bits == value {
        if !fibers::poll() {
            pause();
        }
    }
}

impl Resident {
    /// # Safety
    /// It is evicted while `kernel` and `error` live.
    unsafe fn new(
        kernel: *const KernelRun,
        group: u64,
        error: *const OnceLock<Error>,
        homes: &mut Homes,
    ) -> Result<Self> {
        let mut home = homes.0.pop().unwrap_or_default();
        home.stack.reserve(1, RESIDENT_STACK)?;
        let (stack, home) = (home.stack.get(0), Box::into_raw(home));
        let coroutine = Coroutine::with_stack(stack, move |yielder, ()| {
            RUNNING.set(yielder);
            // SAFETY: the home is this group's alone, and the caller vouches for the rest.
            unsafe { (*kernel).run_with(&mut (*home).scratch, group..group + 1, &*error) };
            RUNNING.set(std::ptr::null());
        });
        Ok(Self { coroutine, home })
    }

    fn evict(mut self, homes: &mut Homes) {
        // SAFETY: an unfinished group is in `wait`, with nothing on its stack that needs dropping.
        // The home came from a box, and nothing else refers to it now.
        unsafe {
            self.coroutine.force_reset();
            homes.0.push(Box::from_raw(self.home));
        }
    }
}

/// Runs the groups that `claim` gives until there are no more, or there is an `error`.
pub fn run(
    kernel: &KernelRun,
    claim: &mut dyn FnMut() -> Option<u64>,
    error: &OnceLock<Error>,
    homes: &mut Homes,
) {
    let share = kernel.groups.div_ceil(host::threads() as u64) as usize;
    let (mut live, mut since, mut more) = (Vec::<Resident>::new(), Instant::now(), true);
    let resume = |resident: &mut Resident| {
        resident.coroutine.resume(());
        kernel.check().unwrap_or_else(|cause| report(error, cause));
    };
    for round in 1u64.. {
        let patience = match live.len() {
            0 => None,
            count if count < share => (!kernel.is_cooperative()).then_some(SHARE_PATIENCE),
            _ => Some(EXCESS_PATIENCE),
        };
        if more && patience.is_none_or(|patience| since.elapsed() > patience) {
            // SAFETY: every resident is evicted below.
            match claim().map(|group| unsafe { Resident::new(kernel, group, error, homes) }) {
                Some(Ok(resident)) => resume(live.push_mut(resident)),
                Some(Err(cause)) => report(error, cause),
                None => more = false,
            }
        } else if round % ROUNDS_PER_YIELD == 0 {
            std::thread::yield_now();
        } else {
            live.iter_mut().for_each(resume);
        }
        for resident in live.extract_if(.., |resident| resident.coroutine.done()) {
            resident.evict(homes);
            since = Instant::now();
        }
        if error.get().is_some() || !more && live.is_empty() {
            break;
        }
    }
    for mut resident in live {
        // A group on fibers sees the error and ends.
        resume(&mut resident);
        resident.evict(homes);
    }
}
