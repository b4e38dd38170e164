//! Starts a kernel as a graph of one node, which is changed for each launch.
//!
//! The driver prepares a graph's launch once and then only patches it. That takes half the time of
//! its plain launch, and the kernel starts sooner. A change does not affect launches in flight.

use crate::context::Current;
use crate::driver::{CuFunction, optional_functions};
use crate::graph::{CuGraph, CuGraphExec, CuGraphNode, Executable};
use crate::module::Dispatch;
use crate::queue::{Outlet, Queue};
use parking_lot::Mutex;
use rocclr_core::Result;
use rocclr_core::backend::Keeper;
use std::ffi::{c_uint, c_void};
use std::ptr::null;
use std::sync::Weak;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The oldest driver on which this is known to win.
const OLDEST_DRIVER: u32 = 13000;

/// The plain launches of a kernel before a graph of it is made. As many again repay that, and the
/// first graph of a process costs most.
const FIRST_PATIENCE: u32 = 128;
const LATER_PATIENCE: u32 = 32;

/// A graph takes about 110 KiB of the GPU's memory.
const MOST_IN_PROCESS: usize = 256;
const MOST_FOR_KERNEL: usize = 8;

static COUNT: AtomicUsize = AtomicUsize::new(0);

optional_functions! {
    create = cuGraphCreate(*mut CuGraph, c_uint);
    destroy_graph = cuGraphDestroy(CuGraph);
    add_node = cuGraphAddKernelNode_v2(*mut CuGraphNode, CuGraph, *const CuGraphNode, usize, *const Node);
    set_node = cuGraphExecKernelNodeSetParams_v2(CuGraphExec, CuGraphNode, *const Node);
}

/// `CUDA_KERNEL_NODE_PARAMS_v2`.
#[repr(C)]
struct Node {
    function: CuFunction,
    blocks: [u32; 3],
    threads: [u32; 3],
    shared_size: u32,
    params: *const *const c_void,
    unused: [usize; 3],
}

/// The graphs of one kernel. Drop them before its module.
#[derive(Default)]
pub struct Solos(Mutex<State>);

#[derive(Default)]
struct State {
    plain_launches: u32,
    graphs: Vec<Solo>,
}

struct Solo {
    /// The launches of a graph run in turn, so queues cannot share one.
    queue: Weak<Queue>,
    executable: Executable,
    /// It names the node in changes, for which its graph has to be kept.
    node: CuGraphNode,
    _graph: Keeper,
}

impl Solos {
    /// Starts `dispatch`, or leaves that to the caller.
    ///
    /// # Safety
    /// That of [`Dispatch::start`].
    pub unsafe fn start(
        &self,
        gpu: &Current,
        outlet: Outlet,
        dispatch: &Dispatch,
        params: &[*const c_void],
    ) -> Option<Result<()>> {
        if gpu.context.driver_version < OLDEST_DRIVER {
            return None;
        }
        let queue = outlet.queue?;
        // Another thread may be waiting in the driver for room on its own stream.
        let mut state = self.0.try_lock()?;
        let node = Node {
            function: dispatch.function,
            blocks: dispatch.blocks,
            threads: dispatch.threads,
            shared_size: dispatch.shared_size,
            params: params.as_ptr(),
            unused: [0; 3],
        };
        // SAFETY: passed on from the caller. The driver copies the values before it returns.
        unsafe {
            let solo = state.graph_for(gpu, queue, &node)?;
            let status = set_node(gpu).ok()?(solo.executable.handle(), solo.node, &node);
            // A plain launch says what is wrong.
            gpu.check(status).ok()?;
            Some((outlet.open(gpu)).and_then(|stream| solo.executable.start(gpu, stream)))
        }
    }
}

impl State {
    /// # Safety
    /// `node` has a value for each of its kernel's parameters.
    unsafe fn graph_for(
        &mut self,
        gpu: &Current,
        queue: &Weak<Queue>,
        node: &Node,
    ) -> Option<&mut Solo> {
        let graphs = &mut self.graphs;
        if let Some(own) = graphs.iter().position(|solo| solo.queue.ptr_eq(queue)) {
            return Some(&mut graphs[own]);
        }
        self.plain_launches += 1;
        let patience = match COUNT.load(Relaxed) {
            0 => FIRST_PATIENCE,
            _ => LATER_PATIENCE,
        };
        if self.plain_launches < patience {
            return None;
        }
        self.plain_launches = 0;
        if let Some(left) = graphs.iter().position(|it| it.queue.strong_count() == 0) {
            graphs[left].queue = queue.clone();
            return Some(&mut graphs[left]);
        }
        if graphs.len() == MOST_FOR_KERNEL || COUNT.load(Relaxed) >= MOST_IN_PROCESS {
            return None;
        }
        // SAFETY: passed on from the caller.
        graphs.push(unsafe { Solo::new(gpu, queue, node) }.ok()?);
        graphs.last_mut()
    }
}

impl Solo {
    /// # Safety
    /// `node` has a value for each of its kernel's parameters.
    unsafe fn new(gpu: &Current, queue: &Weak<Queue>, node: &Node) -> Result<Self> {
        let (create, add, destroy) = (create(gpu)?, add_node(gpu)?, destroy_graph(gpu)?);
        // SAFETY: the graph is this value's own, and the pointers are to live values.
        let solo = unsafe {
            let graph = gpu.get(|out| create(out, 0))?;
            let keeper = gpu.on_drop(move || destroy(graph));
            Self {
                queue: queue.clone(),
                node: gpu.get(|out| add(out, graph, null(), 0, node))?,
                executable: Executable::instantiate(gpu, graph)?,
                _graph: keeper,
            }
        };
        COUNT.fetch_add(1, Relaxed);
        Ok(solo)
    }
}

impl Drop for Solo {
    fn drop(&mut self) {
        COUNT.fetch_sub(1, Relaxed);
    }
}
