//! The per-work-item path: each work-item runs on a stack of its own until it must meet others.

mod wave;

use crate::stacks::{FiberStack, Stacks};
use crate::tuning::{FIBER_STACK, MAX_EXTRA_STACK};
use crate::{fault, residents};
use corosensei::stack::Stack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use rocclr_core::{Error, Result, WAVE_SIZE};
use rocclr_format::cpu::{Context, Descriptor, Granularity, Meeting};
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A call to `Context::meet`.
#[derive(Clone, Copy)]
struct Request {
    meeting: Meeting,
    site: u32,
    stack_pointer: usize,
    members: u64,
    value: u32,
    lane: u32,
}

/// A fiber yields a request, or nothing if its kernel has failed, and is resumed with the answer.
type Suspender = Yielder<u64, Option<Request>>;

#[derive(Clone, Copy)]
enum State {
    Ready(u64),
    Waiting(Request),
    Done,
}

struct Fiber {
    coroutine: Coroutine<u64, Option<Request>, (), FiberStack>,
    stack_base: usize,
    local_id: [u32; 3],
    state: State,
}

thread_local! {
    /// Null outside a fiber.
    static RUNNING: Cell<*const Suspender> = const { Cell::new(std::ptr::null()) };
}

/// What the application has asked for beyond [`FIBER_STACK`].
static EXTRA_STACK: AtomicUsize = AtomicUsize::new(0);

pub fn set_stack_size(size: usize) -> Result<()> {
    if size > MAX_EXTRA_STACK {
        return Err(Error::OutOfResources(format!(
            "a work-item's stack has at most {MAX_EXTRA_STACK} bytes"
        )));
    }
    EXTRA_STACK.store(size, Ordering::Relaxed);
    Ok(())
}

/// The kernel failed; the launch has the reason.
struct Failed;

fn suspend(request: Option<Request>) -> u64 {
    let suspender = RUNNING.replace(std::ptr::null());
    // SAFETY: while it is set, it is the suspender of the fiber that this runs on.
    let answer = unsafe { suspender.as_ref() }.map_or(0, |suspender| suspender.suspend(request));
    RUNNING.set(suspender);
    answer
}

/// `Context::meet`.
pub extern "C" fn meet(meeting: Meeting, site: u32, members: u64, value: u32, lane: u32) -> u64 {
    let marker = 0u8;
    let stack_pointer = std::hint::black_box(&raw const marker) as usize;
    suspend(Some(Request {
        meeting,
        site,
        stack_pointer,
        members,
        value,
        lane,
    }))
}

/// Lets the rest of the group run. Returns false outside a fiber.
pub fn poll() -> bool {
    let inside = !RUNNING.get().is_null();
    meet(Meeting::Poll, 0, 0, 0, 0);
    inside
}

/// Leaves the running fiber for good, if there is one.
pub fn abandon() {
    suspend(None);
}

impl Drop for Fiber {
    fn drop(&mut self) {
        // SAFETY: nothing on the stack needs dropping.
        unsafe { self.coroutine.force_reset() };
    }
}

impl Fiber {
    fn new(stack: FiberStack, local_id: [u32; 3], body: impl FnOnce() + 'static) -> Self {
        let stack_base = stack.base().get();
        let coroutine = Coroutine::with_stack(stack, |suspender, _| {
            RUNNING.set(suspender);
            body();
            RUNNING.set(std::ptr::null());
        });
        Self {
            coroutine,
            stack_base,
            local_id,
            state: State::Ready(0),
        }
    }

    /// # Safety
    /// `context` is the one that the fiber runs in.
    unsafe fn resume(&mut self, context: *mut Context, answer: u64) -> Result<(), Failed> {
        // SAFETY: no fiber is running.
        unsafe { (*context).local_id = self.local_id };
        self.state = match self.coroutine.resume(answer) {
            CoroutineResult::Yield(request) => State::Waiting(request.ok_or(Failed)?),
            CoroutineResult::Return(()) => State::Done,
        };
        Ok(())
    }

    fn waits_for(&self, meeting: Meeting) -> bool {
        matches!(self.state, State::Waiting(request) if request.meeting == meeting)
    }
}

/// Runs the groups that `context` names, until one fails here or `has_failed` says that one has
/// elsewhere.
///
/// # Safety
/// `context` is valid for the kernel.
pub unsafe fn run_groups(
    kernel: &str,
    descriptor: &Descriptor,
    context: *mut Context,
    stacks: &mut Stacks,
    has_failed: &dyn Fn() -> bool,
) -> Result<()> {
    // SAFETY: the context is only reached through this pointer from here on, by one fiber at a time.
    let Context {
        group_size: [width, height, depth],
        group_id,
        run,
        args,
        local,
        ..
    } = unsafe { *context };
    let items = width * height * depth;
    let local_ids = move || {
        // With `flat_map`, the optimised code compares unset fields, which valgrind reports.
        let mut next = [0; 3];
        (0..items).map(move |_| {
            let [x, y, z] = next;
            next = match (x + 1 < width, y + 1 < height) {
                (true, _) => [x + 1, y, z],
                (_, true) => [0, y + 1, z],
                _ => [0, 0, z + 1],
            };
            [x, y, z]
        })
    };
    let entry = descriptor.entry;
    // SAFETY: the caller vouches for the context.
    let run_item = move || unsafe { entry(context, args, local, std::ptr::null_mut()) };
    let meets = descriptor.granularity != Granularity::LoneItem;
    let count = if meets { items as usize } else { 1 };
    let size = FIBER_STACK + EXTRA_STACK.load(Ordering::Relaxed) + descriptor.frame_size as usize;
    stacks.reserve(count, size)?;
    let (start, end) = (stacks.get(0).limit(), stacks.get(count - 1).base());
    // SAFETY: as above.
    unsafe {
        (*context).private_start = start.get() as u64;
        (*context).private_size = (end.get() - start.get()) as u64;
    }
    let (mut outcome, mut has_ended) = (Ok(()), false);
    for x in group_id[0]..group_id[0] + run {
        // SAFETY: as above.
        unsafe { (*context).group_id[0] = x };
        let mut fibers = match meets {
            true => local_ids()
                .zip(0..)
                .map(|(id, index)| Fiber::new(stacks.get(index), id, run_item))
                .collect(),
            false => vec![Fiber::new(stacks.get(0), [0; 3], move || {
                for id in local_ids() {
                    // SAFETY: as above.
                    unsafe { (*context).local_id = id };
                    run_item();
                }
            })],
        };
        // SAFETY: as above, and neither `run_group` nor a fiber owns anything.
        outcome = unsafe {
            fault::catch(kernel, || {
                has_ended = run_group(&mut fibers, context, has_failed).is_err();
            })
        };
        if has_ended || outcome.is_err() {
            RUNNING.set(std::ptr::null());
            break;
        }
    }
    match stacks.have_overflowed(count) {
        true => {
            *stacks = Stacks::default();
            Err(fault::overflow(kernel))
        }
        false => outcome,
    }
}

/// # Safety
/// `context` is the one that the fibers run in.
unsafe fn run_group(
    fibers: &mut [Fiber],
    context: *mut Context,
    has_failed: &dyn Fn() -> bool,
) -> Result<(), Failed> {
    while !fibers
        .iter()
        .all(|fiber| matches!(fiber.state, State::Done))
    {
        for (number, wave) in fibers.chunks_mut(WAVE_SIZE as usize).enumerate() {
            loop {
                for fiber in wave.iter_mut() {
                    if let State::Ready(answer) = fiber.state {
                        // SAFETY: passed on from the caller.
                        unsafe { fiber.resume(context, answer) }?;
                    }
                }
                if !wave::answer(wave) {
                    break;
                }
                let going = (0..wave.len()).filter(|&at| matches!(wave[at].state, State::Ready(_)));
                // SAFETY: no fiber is running.
                unsafe {
                    crate::check::met(&*context, going.map(|at| number * WAVE_SIZE as usize + at))
                };
            }
        }
        // If nobody polls, all that have not returned are at a barrier.
        let polling = fibers.iter().any(|fiber| fiber.waits_for(Meeting::Poll));
        let released = if polling {
            Meeting::Poll
        } else {
            Meeting::Barrier
        };
        fibers
            .iter_mut()
            .filter(|fiber| fiber.waits_for(released))
            .for_each(|fiber| fiber.state = State::Ready(0));
        if polling {
            residents::pause();
            // What they wait for may never come.
            if has_failed() {
                return Err(Failed);
            }
            // SAFETY: a fiber of the group has run, and left the address of this thread's variable.
            unsafe { (*context).holder.write(context) };
        }
    }
    Ok(())
}
