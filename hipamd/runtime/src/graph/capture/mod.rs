//! Capturing streams: while a capture is open, what is enqueued on its streams becomes nodes.

mod functions;
mod rules;

pub use rules::{
    check_blocking, check_device_wait, check_enqueue, check_event, check_uncaptured, check_unsafe,
    check_wait,
};

use super::structure::{Contents, Graph, GraphId, Key, NodeId};
use super::task::Task;
use crate::context::Context;
use crate::error::{Code, Result};
use crate::process;
use crate::stream::event::EventId;
use crate::stream::{Kind, Stream};
use parking_lot::Mutex;
use rules::{Mode, check_null_stream};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static CAPTURES: Mutex<Vec<Capture>> = Mutex::new(Vec::new());
/// Spares every other call the lock while no capture is open.
static ANY: AtomicBool = AtomicBool::new(false);

struct Capture {
    number: u64,
    mode: Mode,
    /// The thread that began it.
    thread: u64,
    id: GraphId,
    graph: Arc<Graph>,
    /// The graph was not the application's before.
    owns_graph: bool,
    invalidated: bool,
    /// The stream in which it began, and then the forks.
    branches: Vec<Branch>,
    /// What each event that was last recorded here stands for, by its handle.
    events: FxHashMap<u64, Vec<NodeId>>,
    /// The handles of the nodes that the application has told a stream to stop waiting for.
    dropped: FxHashSet<u64>,
}

/// A stream's part in a capture.
struct Branch {
    /// Its address, or zero once it is destroyed.
    stream: usize,
    context: &'static Context,
    kind: Kind,
    /// What its next node waits for.
    ends: Vec<NodeId>,
    has_nodes: bool,
}

impl Branch {
    fn new(stream: &Stream, ends: Vec<NodeId>) -> Self {
        Self {
            stream: std::ptr::from_ref(stream).addr(),
            context: stream.context,
            kind: stream.kind,
            ends,
            has_nodes: false,
        }
    }

    fn also_wait_for(&mut self, nodes: impl IntoIterator<Item = NodeId>) {
        for node in nodes {
            if self.ends.iter().all(|end| end.value() != node.value()) {
                self.ends.push(node);
            }
        }
    }
}

impl Capture {
    fn check_valid(&self) -> Result<()> {
        match self.invalidated {
            true => Err(Code::StreamCaptureInvalidated),
            false => Ok(()),
        }
    }

    /// Gives up the graph, unless it is the application's.
    fn discard(self) {
        if self.owns_graph {
            let _ = self.id.remove();
        }
    }
}

/// Gives `action` the captures if there are any, and otherwise returns the default.
#[inline]
fn with_open<T: Default>(action: impl FnOnce(&mut Vec<Capture>) -> Result<T>) -> Result<T> {
    if !ANY.load(Relaxed) {
        return Ok(T::default());
    }
    with_all(action)
}

#[cold]
fn with_all<T>(action: impl FnOnce(&mut Vec<Capture>) -> Result<T>) -> Result<T> {
    process::check_fork()?;
    let mut captures = CAPTURES.lock();
    let outcome = action(&mut captures);
    ANY.store(!captures.is_empty(), Relaxed);
    outcome
}

/// The indices of a stream's capture, and of its branch there.
fn find(captures: &[Capture], stream: &Stream) -> Option<(usize, usize)> {
    let is_its = |branch: &Branch| branch.stream == std::ptr::from_ref(stream).addr();
    let mut all = captures.iter().enumerate();
    all.find_map(|(index, capture)| Some((index, capture.branches.iter().position(is_its)?)))
}

/// Like [`find`], for a stream that is about to take work.
fn find_working(captures: &mut [Capture], stream: &Stream) -> Result<Option<(usize, usize)>> {
    check_null_stream(captures, stream)?;
    let found = find(captures, stream);
    found.map_or(Ok(()), |(index, _)| captures[index].check_valid())?;
    Ok(found)
}

pub(super) fn is_filling(graph: GraphId) -> bool {
    let fills = |capture: &Capture| capture.id.value() == graph.value();
    with_open(|captures| Ok(captures.iter().any(fills))).unwrap_or(false)
}

/// If the stream is being captured, adds the task as its next node and returns true.
#[inline]
pub fn capture(stream: &Stream, task: impl FnOnce() -> Result<Task>) -> Result<bool> {
    if !with_open(|captures| Ok(find_working(captures, stream)?.is_some()))? {
        return Ok(false);
    }
    // Making it may take as long as compiling a kernel.
    let task = task()?;
    capture_with(stream, |_, _| Ok(task))
}

/// Like [`capture`], for a task that depends on the graph and on what its node waits for.
pub(super) fn capture_with(
    stream: &Stream,
    make: impl FnOnce(&mut Contents, &[Key]) -> Result<Task>,
) -> Result<bool> {
    with_open(|captures| {
        let Some((index, branch)) = find_working(captures, stream)? else {
            return Ok(false);
        };
        let capture = &mut captures[index];
        let branch = &mut capture.branches[branch];
        let node = capture.graph.add(branch.ends.iter().copied(), make)?;
        branch.ends.clear();
        branch.ends.push(node);
        branch.has_nodes = true;
        Ok(true)
    })
}

/// Notes where an event is recorded, and returns whether that is in a capture.
pub fn record_event(stream: &Stream, event: EventId) -> Result<bool> {
    with_open(|captures| {
        let found = find_working(captures, stream)?;
        for capture in &mut *captures {
            capture.events.remove(&event.value());
        }
        if let Some((index, branch)) = found {
            let capture = &mut captures[index];
            let ends = capture.branches[branch].ends.clone();
            capture.events.insert(event.value(), ends);
        }
        Ok(found.is_some())
    })
}

/// If the event was last recorded in a capture, forks or joins the stream and returns true.
pub fn wait_event(stream: &Stream, event: EventId) -> Result<bool> {
    with_open(|captures| {
        let own = find_working(captures, stream)?;
        let mut all = captures.iter().enumerate();
        let Some((index, ends)) = all.find_map(|(index, capture)| {
            Some((index, capture.events.get(&event.value())?.clone()))
        }) else {
            return Ok(false);
        };
        captures[index].check_valid()?;
        match own {
            Some((own, branch)) if own == index => {
                captures[index].branches[branch].also_wait_for(ends);
            }
            Some((own, _)) => {
                captures[own].invalidated = true;
                captures[index].invalidated = true;
                return Err(Code::StreamCaptureMerge);
            }
            None if stream.kind == Kind::Null => {
                captures[index].invalidated = true;
                return Err(Code::StreamCaptureImplicit.because("the null stream cannot fork"));
            }
            None => captures[index].branches.push(Branch::new(stream, ends)),
        }
        Ok(true)
    })
}

/// Takes a stream that is being destroyed out of its capture, which ends if it began there.
pub fn abandon(stream: &Stream) {
    let ended = with_open(|captures| {
        Ok(match find(captures, stream) {
            Some((index, 0)) => Some(captures.remove(index)),
            Some((index, branch)) => {
                captures[index].branches[branch].stream = 0;
                None
            }
            None => None,
        })
    });
    if let Ok(Some(capture)) = ended {
        capture.discard();
    }
}
