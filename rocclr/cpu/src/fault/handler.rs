//! The signal handler. It keeps the faults of kernels, and passes on all else as the system would.
//!
//! The application may replace it with a handler that passes signals back. So each time that ours
//! goes in front again it is a different function, which knows only its own predecessor.

use super::{Fault, thread};
use crate::x86::landing;
use libc::{SIG_DFL, SIG_IGN, c_int, c_void, sigaction, siginfo_t};
use parking_lot::Mutex;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub(super) const SIGNALS: [c_int; 5] = [
    libc::SIGSEGV,
    libc::SIGBUS,
    libc::SIGILL,
    libc::SIGFPE,
    libc::SIGTRAP,
];

type Handler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

const LINKS: usize = 8;
const HANDLERS: [Handler; LINKS] = [
    handle::<0>,
    handle::<1>,
    handle::<2>,
    handle::<3>,
    handle::<4>,
    handle::<5>,
    handle::<6>,
    handle::<7>,
];

struct Predecessor {
    action: sigaction,
    /// It asked for one signal only, and has had it.
    is_spent: AtomicBool,
}

/// For each of [`SIGNALS`] and [`HANDLERS`].
static PREDECESSORS: [[OnceLock<Predecessor>; LINKS]; SIGNALS.len()] =
    [const { [const { OnceLock::new() }; LINKS] }; SIGNALS.len()];

/// Puts our handler in front of whichever the process has now.
pub fn install() {
    static TURN: Mutex<()> = Mutex::new(());
    let (_turn, ours) = (TURN.lock(), HANDLERS.map(|handler| handler as usize));
    for (signal, predecessors) in SIGNALS.into_iter().zip(&PREDECESSORS) {
        // SAFETY: it is plain data, and the call only fills it in.
        let mut action = unsafe {
            let mut action = std::mem::zeroed();
            sigaction(signal, null(), &mut action);
            action
        };
        if ours.contains(&action.sa_sigaction) {
            continue;
        }
        let fits = |place: &OnceLock<Predecessor>| {
            let is_spent = false.into();
            let known = place.get_or_init(|| Predecessor { action, is_spent });
            let same = known.action.sa_sigaction == action.sa_sigaction
                && known.action.sa_flags == action.sa_flags;
            if same {
                known.is_spent.store(false, Relaxed);
            }
            same
        };
        let Some(link) = predecessors.iter().position(fits) else {
            continue;
        };
        // With its mask and these flags of its, the predecessor runs in the state that it asked for.
        action.sa_flags &= libc::SA_NODEFER | libc::SA_RESTART;
        action.sa_flags |= libc::SA_SIGINFO | libc::SA_ONSTACK;
        action.sa_sigaction = ours[link];
        // SAFETY: the handler's library is never unloaded.
        unsafe { sigaction(signal, &action, null_mut()) };
    }
}

/// # Safety
/// The arguments are those that the system gives to a handler, or else null.
unsafe extern "C" fn handle<const LINK: usize>(
    signal: c_int,
    info: *mut siginfo_t,
    context: *mut c_void,
) {
    // SAFETY: an attempt is current only while its `catch` runs, further up in this thread.
    unsafe {
        // Otherwise a process has sent it.
        let fault = info.as_ref().filter(|info| info.si_code > 0);
        let attempt = thread::current().and_then(|current| current.get().as_ref());
        if let (Some(info), Some(attempt), Some(context)) =
            (fault, attempt, context.cast::<libc::ucontext_t>().as_mut())
        {
            attempt.fault.set(Some(Fault {
                signal,
                code: info.si_code,
                address: info.si_addr() as usize,
                stack_pointer: landing::stack_pointer(context),
            }));
            return attempt.landing.resume(context);
        }
        let index = SIGNALS.iter().position(|&known| known == signal);
        if let Some(predecessor) = index.and_then(|index| PREDECESSORS[index][LINK].get()) {
            predecessor.pass_on(signal, fault.is_some(), info, context);
        }
    }
}

impl Predecessor {
    /// # Safety
    /// As for [`handle`].
    unsafe fn pass_on(
        &self,
        signal: c_int,
        is_fault: bool,
        info: *mut siginfo_t,
        context: *mut c_void,
    ) {
        let is_spent =
            self.action.sa_flags & libc::SA_RESETHAND != 0 && self.is_spent.swap(true, Relaxed);
        let action = if is_spent {
            SIG_DFL
        } else {
            self.action.sa_sigaction
        };
        // SAFETY: any other action is a handler, and one that takes only the signal ignores the rest.
        unsafe {
            match action {
                SIG_IGN if !is_fault => {}
                SIG_DFL | SIG_IGN => {
                    libc::signal(signal, SIG_DFL);
                    // Other faults recur on return, so that a core dump shows the culprit.
                    if !is_fault || signal == libc::SIGTRAP {
                        libc::raise(signal);
                    }
                }
                _ => std::mem::transmute::<usize, Handler>(action)(signal, info, context),
            }
        }
    }
}
