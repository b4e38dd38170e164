//! Events that several processes record and wait for.
//!
//! They share a page, on which each record gets a number and is announced when it is complete. No
//! device takes part: to a stream, another process's record is a user event.

use super::{Ticket, stale};
use crate::boundary::{Handle, Out};
use crate::context::Context;
use crate::error::{Code, Result};
use crate::memory::as_value;
use crate::stream::event::{Event, EventId};
use parking_lot::Mutex;
use rocclr::shared::{Name, Piece, View};
use rocclr::{Error, PAGE, Stage, Status};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Arc, OnceLock};

entry_points! {
    hipIpcGetEventHandle(ticket: Out<Ticket>, event: EventId) => ticket.set_with(|| export(&*as_value(event.get())?));
    hipIpcOpenEventHandle(event: Out<EventId>, ticket: Ticket) => event.set_with(|| import(&ticket));
}

const EVENT_TAG: [u8; 8] = *b"clr-evt1";

/// Records on different streams may end in any order, so the last few are announced apart.
const SLOTS: usize = 512;

/// How long a waiting thread sleeps before it looks whether the recording process still lives.
const PATIENCE: libc::timespec = libc::timespec {
    tv_sec: 0,
    tv_nsec: 250_000_000,
};

/// This process's records that have not been announced.
static UNANNOUNCED: Mutex<Vec<(Arc<Board>, u32, rocclr::Event)>> = Mutex::new(Vec::new());
static ANY_UNANNOUNCED: AtomicBool = AtomicBool::new(false);

#[repr(C)]
struct Page {
    /// The last one to leave erases the page, after which no other can come.
    users: AtomicU32,
    /// The number of the newest record in the upper half, and its process in the lower.
    newest: AtomicU64,
    /// The newest complete record with each remainder.
    complete: [AtomicU32; SLOTS],
}

const _: () = assert!(size_of::<Page>() <= PAGE);

/// One use of a page.
struct Board {
    view: View,
    name: Name,
}

fn page_of(view: &View) -> &Page {
    // SAFETY: the view has a page, of which all users change only these atomics.
    unsafe { &*(view.address() as *const Page) }
}

/// Compares the numbers of two records, which wrap.
fn is_at_least(number: u32, other: u32) -> bool {
    number.wrapping_sub(other) as i32 >= 0
}

impl Board {
    fn new() -> Result<Self> {
        let piece = Piece::new(PAGE)?;
        let (name, view) = (piece.name(), piece.into_view()?);
        page_of(&view).users.store(1, SeqCst);
        Ok(Self { view, name })
    }

    fn open(name: Name) -> Result<Self> {
        let view = name.open()?.ok_or_else(stale)?;
        let join = |users: u32| users.checked_add(1).filter(|_| users > 0);
        page_of(&view)
            .users
            .fetch_update(SeqCst, SeqCst, join)
            .map_err(|_| stale())?;
        Ok(Self { view, name })
    }

    fn slot(&self, number: u32) -> &AtomicU32 {
        &page_of(&self.view).complete[number as usize % SLOTS]
    }

    /// Gives the next number to a record of this process.
    fn add_record(&self) -> u32 {
        let next = |newest: u64| ((newest >> 32) as u32).wrapping_add(1);
        let advance = |newest| Some(u64::from(next(newest)) << 32 | u64::from(std::process::id()));
        let (Ok(last) | Err(last)) = page_of(&self.view)
            .newest
            .fetch_update(SeqCst, SeqCst, advance);
        next(last)
    }

    fn announce(&self, number: u32) {
        let slot = self.slot(number);
        if slot
            .fetch_update(SeqCst, SeqCst, |old| {
                (!is_at_least(old, number)).then_some(number)
            })
            .is_ok()
        {
            // SAFETY: the word is mapped.
            unsafe { libc::syscall(libc::SYS_futex, slot.as_ptr(), libc::FUTEX_WAKE, i32::MAX) };
        }
    }

    fn is_complete(&self, number: u32) -> bool {
        is_at_least(self.slot(number).load(SeqCst), number)
    }

    /// Returns when a record of `process` is complete, or never will be.
    fn wait(&self, number: u32, process: u32) -> rocclr::Result<()> {
        let (slot, mut lives) = (self.slot(number), true);
        loop {
            let seen = slot.load(SeqCst);
            if is_at_least(seen, number) {
                return Ok(());
            }
            if !lives {
                return Err(Error::System(
                    "the process that recorded the event has ended".into(),
                ));
            }
            // SAFETY: the word is mapped, and the time is a live value.
            let woken = unsafe {
                libc::syscall(
                    libc::SYS_futex,
                    slot.as_ptr(),
                    libc::FUTEX_WAIT,
                    seen,
                    &PATIENCE,
                )
            } == 0;
            lives = woken || is_alive(process);
        }
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        if page_of(&self.view).users.fetch_sub(1, SeqCst) == 1 {
            self.view.erase();
        }
    }
}

/// A process that has ended but has not been waited for still has its number.
fn is_alive(process: u32) -> bool {
    match std::fs::read_to_string(format!("/proc/{process}/stat")) {
        Ok(text) => !text
            .rsplit_once(") ")
            .is_some_and(|(_, state)| state.starts_with(['Z', 'X'])),
        Err(error) => error.kind() != std::io::ErrorKind::NotFound,
    }
}

/// Announces the records that have ended, so that what the host knows, other processes do too.
#[inline]
pub fn announce_records() {
    if ANY_UNANNOUNCED.load(Relaxed) {
        let records = UNANNOUNCED.lock().clone();
        for (board, number, marker) in records {
            if matches!(marker.status(), Status::Complete | Status::Failed(_)) {
                board.announce(number);
            }
        }
    }
}

/// What an interprocess event has beyond others.
#[derive(Default)]
pub struct SharedEvent {
    /// There is none until the event is exported.
    board: OnceLock<Arc<Board>>,
    /// The newest record that this event knows.
    newest: Mutex<Option<Known>>,
}

struct Known {
    number: u32,
    marker: rocclr::Event,
    is_own: bool,
}

impl SharedEvent {
    /// Lets the other processes see a new record.
    pub fn publish(&self, marker: &rocclr::Event) {
        self.publish_as(&mut self.newest.lock(), marker.clone());
    }

    fn publish_as(&self, newest: &mut Option<Known>, marker: rocclr::Event) {
        let number = self.board.get().map_or(0, |board| {
            let (board, number) = (board.clone(), board.add_record());
            let mut unannounced = UNANNOUNCED.lock();
            unannounced.push((board.clone(), number, marker.clone()));
            ANY_UNANNOUNCED.store(true, Relaxed);
            drop(unannounced);
            let announce = move |_| {
                board.announce(number);
                let mut unannounced = UNANNOUNCED.lock();
                unannounced
                    .retain(|(other, known, _)| *known != number || !Arc::ptr_eq(other, &board));
                ANY_UNANNOUNCED.store(!unannounced.is_empty(), Relaxed);
            };
            marker.on(Stage::Ended, Box::new(announce));
            number
        });
        *newest = Some(Known {
            number,
            marker,
            is_own: true,
        });
    }

    /// What stands for the newest record, if that was made elsewhere.
    pub fn foreign(&self) -> Option<rocclr::Event> {
        let (board, mut known) = (self.board.get()?, self.newest.lock());
        let newest = page_of(&board.view).newest.load(SeqCst);
        let (number, process) = ((newest >> 32) as u32, newest as u32);
        if process == 0 {
            return None;
        }
        if known.as_ref().is_none_or(|known| known.number != number) {
            let marker = rocclr::Event::user();
            if !board.is_complete(number) {
                watch(board.clone(), number, process, marker.clone());
            }
            *known = Some(Known {
                number,
                marker,
                is_own: false,
            });
        }
        let marker = known.as_ref().filter(|known| !known.is_own)?.marker.clone();
        drop(known);
        if board.is_complete(number) {
            marker.set(Ok(()));
        }
        Some(marker)
    }
}

/// Ends `marker` when a record is complete.
fn watch(board: Arc<Board>, number: u32, process: u32, marker: rocclr::Event) {
    let own = marker.clone();
    let thread = std::thread::Builder::new().name("clr-ipc-event".into());
    if let Err(error) = thread.spawn(move || own.set(board.wait(number, process))) {
        marker.set(Err(Error::System(format!(
            "cannot start a thread: {error}"
        ))));
    }
}

fn export(event: &Event) -> Result<Ticket> {
    let private =
        || Code::InvalidHandle.because("the event was created without hipEventInterprocess");
    let shared = event.shared.as_ref().ok_or_else(private)?;
    let mut newest = shared.newest.lock();
    let name = match shared.board.get() {
        Some(board) => board.name,
        None => {
            let board = Arc::new(Board::new()?);
            let name = shared.board.get_or_init(|| board).name;
            if let Some(earlier) = newest.take() {
                shared.publish_as(&mut newest, earlier.marker);
            }
            name
        }
    };
    Ok(Ticket::new(EVENT_TAG, name, [0; 3]))
}

fn import(ticket: &Ticket) -> Result<EventId> {
    let context = Context::current()?;
    let board = Arc::new(Board::open(ticket.read_foreign(EVENT_TAG)?.0)?);
    let shared = SharedEvent {
        board: board.into(),
        newest: Mutex::default(),
    };
    Handle::new(Arc::new(Event::opened(context, shared)))
}
