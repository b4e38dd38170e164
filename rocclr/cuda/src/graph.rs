//! Replays a batch as a CUDA graph, which costs one call of the driver instead of one for each node.
//!
//! Making one costs as much as several replays, so that waits until the same nodes come again. It
//! is made by capturing the calls that a plain replay makes.

use crate::context::{Context, Current};
use crate::driver::{CAPTURE_MODE_RELAXED, CuStream, optional_functions};
use parking_lot::Mutex;
use rocclr_core::backend::{Batch, Function, Work};
use rocclr_core::{Node, Priority, Result};
use std::ffi::c_uint;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

/// Fewer nodes with work start sooner one by one.
const MIN_NODES: usize = 3;

/// The plain replays before a graph is made: at first, and once the nodes have been seen to change.
const FIRST_PATIENCE: u32 = 1;
const LATER_PATIENCE: u32 = 4;

const SET_DEPENDENCIES: c_uint = 1;

/// A graph's copies and fills are bound to the memory that was mapped when it was made.
static UNMAPPINGS: AtomicU64 = AtomicU64::new(0);

pub type CuGraph = usize;
pub type CuGraphNode = usize;
pub type CuGraphExec = usize;

optional_functions! {
    begin_capture = cuStreamBeginCapture_v2(CuStream, c_uint);
    end_capture = cuStreamEndCapture(CuStream, *mut CuGraph);
    capture_info = cuStreamGetCaptureInfo_v2(
        CuStream, *mut c_uint, *mut u64, *mut CuGraph, *mut *const CuGraphNode, *mut usize
    );
    set_dependencies = cuStreamUpdateCaptureDependencies(CuStream, *mut CuGraphNode, usize, c_uint);
    instantiate = cuGraphInstantiateWithFlags(*mut CuGraphExec, CuGraph, u64);
    launch = cuGraphLaunch(CuGraphExec, CuStream);
    destroy_graph = cuGraphDestroy(CuGraph);
    destroy_executable = cuGraphExecDestroy(CuGraphExec);
}

pub fn note_unmapping() {
    UNMAPPINGS.fetch_add(1, Relaxed);
}

/// What is kept between the replays of a batch.
struct Memo {
    /// Being weak, these keep their addresses from reuse and no memory from being freed.
    nodes: Vec<Weak<Node>>,
    unmappings: u64,
    state: State,
}

enum State {
    /// For this many more plain replays.
    Waiting(u32),
    Ready(Arc<Executable>),
    Unsuited,
}

pub struct Executable {
    context: &'static Context,
    /// The driver lets one thread at a time use a graph.
    handle: Mutex<CuGraphExec>,
    /// Their modules stay loaded for as long as the driver's graph names them.
    functions: Vec<Arc<dyn Function>>,
}

impl Memo {
    fn new(batch: &Batch, patience: u32) -> Self {
        Self {
            nodes: batch.nodes.iter().map(Arc::downgrade).collect(),
            unmappings: UNMAPPINGS.load(Relaxed),
            state: State::Waiting(patience),
        }
    }

    fn is_for(&self, batch: &Batch) -> bool {
        let known = self.nodes.iter().map(Weak::as_ptr);
        self.unmappings == UNMAPPINGS.load(Relaxed) && known.eq(batch.nodes.iter().map(Arc::as_ptr))
    }
}

impl Executable {
    /// The graph for a batch, if there is to be one. `start` puts one node's work on a stream.
    pub fn of(
        context: &'static Context,
        batch: &Batch,
        start: impl Fn(&Current, CuStream, Work) -> Result<()>,
    ) -> Option<Arc<Self>> {
        if batch.nodes.len() < MIN_NODES {
            return None;
        }
        let mut memo = batch.memo.lock();
        let memo = memo.get_or_insert_with(|| Box::new(Memo::new(batch, FIRST_PATIENCE)));
        let memo: &mut Memo = memo.downcast_mut()?;
        if !memo.is_for(batch) {
            *memo = Memo::new(batch, LATER_PATIENCE);
        }
        match &mut memo.state {
            State::Waiting(0) => {
                // If the driver cannot make it, plain replays serve.
                let made = is_suited(batch).then(|| Self::make(&context.enter()?, batch, start));
                memo.state = match made {
                    Some(Ok(executable)) => State::Ready(Arc::new(executable)),
                    _ => State::Unsuited,
                };
            }
            State::Waiting(replays) => *replays -= 1,
            _ => {}
        }
        match &memo.state {
            State::Ready(executable) => Some(executable.clone()),
            _ => None,
        }
    }

    fn make(
        gpu: &Current,
        batch: &Batch,
        start: impl Fn(&Current, CuStream, Work) -> Result<()>,
    ) -> Result<Self> {
        let mut made = Self::capture(gpu, |stream| add_nodes(gpu, stream, batch, start))?;
        let function = |node: &Arc<Node>| match node.work() {
            Work::Launch(launch) => Some(launch.function.clone()),
            _ => None,
        };
        made.functions
            .extend(batch.nodes.iter().filter_map(function));
        Ok(made)
    }

    /// The graph of what `record` puts on a stream. The caller keeps its kernels loaded.
    pub fn capture(gpu: &Current, record: impl FnOnce(CuStream) -> Result<()>) -> Result<Self> {
        let (begin, end) = (begin_capture(gpu)?, end_capture(gpu)?);
        let destroy = destroy_graph(gpu)?;
        let (stream, mut graph) = (gpu.new_stream(Priority::Normal)?, 0);
        // SAFETY: the stream and the graph are this function's own, and the pointers are to live values.
        unsafe {
            let captured = gpu
                .check(begin(stream, CAPTURE_MODE_RELAXED))
                .and_then(|()| {
                    let added = record(stream);
                    added.and(gpu.check(end(stream, &mut graph)))
                });
            let made = captured.and_then(|()| Self::instantiate(gpu, graph));
            if graph != 0 {
                destroy(graph);
            }
            (gpu.destroy_stream)(stream);
            made
        }
    }

    /// # Safety
    /// The graph is live, and the caller keeps its kernels loaded.
    pub unsafe fn instantiate(gpu: &Current, graph: CuGraph) -> Result<Self> {
        let instantiate = instantiate(gpu)?;
        // SAFETY: passed on from the caller.
        let handle = gpu.get(|out| unsafe { instantiate(out, graph, 0) })?;
        Ok(Self {
            context: gpu.context,
            handle: Mutex::new(handle),
            functions: Vec::new(),
        })
    }

    pub fn handle(&mut self) -> CuGraphExec {
        *self.handle.get_mut()
    }

    /// # Safety
    /// The memory that its nodes name stays valid until the stream has passed it.
    pub unsafe fn start(&self, gpu: &Current, stream: CuStream) -> Result<()> {
        // SAFETY: passed on from the caller.
        gpu.check(unsafe { launch(gpu)?(*self.handle.lock(), stream) })
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        if let Ok(gpu) = self.context.enter()
            && let Ok(destroy) = destroy_executable(&gpu)
        {
            // SAFETY: this is the handle's last use; the driver finishes what is in flight.
            unsafe { destroy(*self.handle.get_mut()) };
        }
    }
}

/// Cooperative launches have a barrier that belongs to their queue.
fn is_suited(batch: &Batch) -> bool {
    let works = || batch.nodes.iter().map(|node| node.work());
    works().filter(|work| !matches!(work, Work::Marker)).count() >= MIN_NODES
        && !works().any(|work| matches!(work, Work::Launch(launch) if launch.cooperative))
}

/// Starts each node on a stream that is being captured, after just those that it waits for.
fn add_nodes(
    gpu: &Current,
    stream: CuStream,
    batch: &Batch,
    start: impl Fn(&Current, CuStream, Work) -> Result<()>,
) -> Result<()> {
    let (set_dependencies, capture_info) = (set_dependencies(gpu)?, capture_info(gpu)?);
    let mut ends: Vec<Vec<CuGraphNode>> = Vec::with_capacity(batch.nodes.len());
    for (index, node) in batch.nodes.iter().enumerate() {
        let before = batch.predecessors(index).flat_map(|other| &ends[other]);
        let mut nodes: Vec<_> = before.copied().collect();
        nodes.sort_unstable();
        nodes.dedup();
        if !matches!(node.work(), Work::Marker) {
            let list = if nodes.is_empty() {
                null_mut()
            } else {
                nodes.as_mut_ptr()
            };
            // SAFETY: the list has that many nodes of the graph that is being captured.
            gpu.check(unsafe { set_dependencies(stream, list, nodes.len(), SET_DEPENDENCIES) })?;
            start(gpu, stream, node.work())?;
            let (mut status, mut list, mut count) = (0, std::ptr::null(), 0);
            // SAFETY: the pointers are to live values or may be null, and the driver's list lasts
            // until the next call on the stream.
            unsafe {
                gpu.check(capture_info(
                    stream,
                    &mut status,
                    null_mut(),
                    null_mut(),
                    &mut list,
                    &mut count,
                ))?;
                nodes = (0..count).map(|index| *list.add(index)).collect();
            }
        }
        ends.push(nodes);
    }
    Ok(())
}
