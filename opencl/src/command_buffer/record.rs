//! Adds commands to a command buffer. The handlers of the `clEnqueue*` calls validate and build
//! them, and a [`Slot`] among their events takes them in place of the queue.

use super::{CommandBuffer, properties};
use crate::boundary::{FromC, Out, Ref, array};
use crate::enqueue::Events;
use crate::error::{Error, Result, ensure};
use crate::queue::Queue;
use opencl_sys::*;
use rocclr::{Command, Graph, Node, Step};
use std::mem::take;
use std::sync::Arc;

/// The graph so far. A node's sync point is its index plus one.
pub struct Draft {
    in_order: bool,
    nodes: Vec<Node>,
    edges: Vec<[usize; 2]>,
    /// The node that all later ones wait for.
    barrier: Option<usize>,
    /// The last node that waits for all earlier ones, or zero.
    joined: usize,
}

impl Draft {
    pub fn new(in_order: bool) -> Self {
        Self {
            in_order,
            nodes: Vec::new(),
            edges: Vec::new(),
            barrier: None,
            joined: 0,
        }
    }

    /// Returns the node's index.
    pub fn add(&mut self, node: Node, points: &SyncPoints) -> usize {
        let index = self.nodes.len();
        let after = points.after.iter().chain(&self.barrier);
        self.edges.extend(after.map(|&earlier| [earlier, index]));
        self.nodes.push(node);
        if self.in_order {
            self.barrier = Some(index);
        }
        points.out.set(index as cl_sync_point_khr + 1);
        index
    }

    fn add_barrier(&mut self, points: &SyncPoints) {
        let index = self.add(Node::new(Step::Marker), points);
        if points.after.is_empty() && !self.in_order {
            let open = std::mem::replace(&mut self.joined, index)..index;
            self.edges.extend(open.map(|earlier| [earlier, index]));
        }
        self.barrier = Some(index);
    }

    pub fn finish(&mut self, device: &'static rocclr::Device) -> Arc<Graph> {
        let graph = Graph::new(device, take(&mut self.nodes), &self.edges);
        graph.expect("every edge comes from an earlier node")
    }
}

/// The command buffer of a call that records, which names no queue.
pub struct Target(pub Ref<CommandBuffer>);

impl FromC<(cl_command_buffer_khr, cl_command_queue)> for Target {
    unsafe fn from_c((buffer, queue): (cl_command_buffer_khr, cl_command_queue)) -> Result<Self> {
        let buffer = Ref::from_handle(buffer)?;
        ensure(queue.is_null(), CL_INVALID_COMMAND_QUEUE)?;
        Ok(Self(buffer))
    }
}

type WithProperties = (
    cl_command_buffer_khr,
    cl_command_queue,
    *const cl_properties,
);

/// For the commands that have no properties.
impl FromC<WithProperties> for Target {
    unsafe fn from_c((buffer, queue, list): WithProperties) -> Result<Self> {
        // SAFETY: passed on from the caller.
        unsafe {
            let target = Self::from_c((buffer, queue))?;
            properties::read(list, [])?;
            Ok(target)
        }
    }
}

/// The nodes that a command waits for, and the place for its own sync point.
pub struct SyncPoints {
    after: Vec<usize>,
    out: Out<cl_sync_point_khr>,
}

type PointArguments = (cl_uint, *const cl_sync_point_khr, *mut cl_sync_point_khr);

impl FromC<PointArguments> for SyncPoints {
    unsafe fn from_c((count, points, out): PointArguments) -> Result<Self> {
        // SAFETY: passed on from the caller.
        let (points, out) = unsafe { (array(count, points), Out::new(out)) };
        let points = points.map_err(|_| Error(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR))?;
        let after = points.iter().map(|&point| (point as usize).wrapping_sub(1));
        Ok(Self {
            after: after.collect(),
            out,
        })
    }
}

impl Target {
    /// Fails unless a command with these sync points can be recorded.
    pub fn check(&self, points: &SyncPoints) -> Result<()> {
        let count = self.0.state.lock().contents.draft()?.nodes.len();
        ensure(
            points.after.iter().all(|&index| index < count),
            CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
        )
    }

    /// The same for a command that cannot be updated, and so has no handle.
    fn check_fixed(&self, points: &SyncPoints, handle: Out<cl_mutable_command_khr>) -> Result<()> {
        self.check(points)?;
        ensure(!handle.is_wanted(), CL_INVALID_VALUE)
    }

    /// Records the command that `enqueue` gives to the queue.
    pub fn record(
        self,
        points: SyncPoints,
        handle: Out<cl_mutable_command_khr>,
        enqueue: impl FnOnce(Ref<Queue>, Events) -> Result<()>,
    ) -> Result<()> {
        self.check_fixed(&points, handle)?;
        let (queue, buffer) = (self.0.queue.clone(), self.0);
        let events = Events {
            slot: Some(Box::new(Slot { buffer, points })),
            ..Events::default()
        };
        enqueue(queue, events)
    }
}

pub fn barrier(
    target: Target,
    points: SyncPoints,
    handle: Out<cl_mutable_command_khr>,
) -> Result<()> {
    target.check_fixed(&points, handle)?;
    target.0.state.lock().contents.draft()?.add_barrier(&points);
    Ok(())
}

/// The place of a command in a command buffer.
pub struct Slot {
    buffer: Ref<CommandBuffer>,
    points: SyncPoints,
}

impl Slot {
    pub fn fill(self, command: Command) -> Result<()> {
        let node = self.buffer.node(command)?;
        let mut state = self.buffer.state.lock();
        state.contents.draft()?.add(node, &self.points);
        Ok(())
    }
}

impl CommandBuffer {
    pub(super) fn node(&self, command: Command) -> Result<Node> {
        Node::capture(command).ok_or_else(|| {
            let context = &self.queue.context;
            context.explain("the command needs the host on this device, and cannot be recorded");
            Error(CL_INVALID_OPERATION)
        })
    }
}
