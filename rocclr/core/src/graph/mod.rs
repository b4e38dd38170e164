//! Work that is validated once and then enqueued any number of times, each time as one command.

mod order;
mod replay;
mod section;

pub use order::BadEdges;
pub use replay::Replay;

use crate::backend::Work;
use crate::{BufferUse, Command, Device, Fill, Keeps, Launch, Operation, Result, Transfer};
use order::Order;
use parking_lot::Mutex;
use section::Section;
use smallvec::SmallVec;
use std::any::Any;
use std::sync::{Arc, OnceLock};

/// What a node does. Unlike an [`Operation`], it can be repeated.
#[expect(
    clippy::large_enum_variant,
    reason = "a node is on the heap, and launches are the usual kind"
)]
pub enum Step {
    Launch(Launch),
    Copy(Transfer),
    Fill(Fill),
    Marker,
    /// Runs on the host, at the same time as itself if the graph is on several queues.
    Host(Arc<dyn Fn() -> Result<()> + Send + Sync>),
}

/// A step with what it uses, all of which the graph holds.
pub struct Node {
    pub step: Step,
    pub buffers: SmallVec<[BufferUse; 4]>,
    pub keeps: Keeps,
}

impl Node {
    pub fn new(step: Step) -> Self {
        Self {
            step,
            buffers: SmallVec::new(),
            keeps: Keeps::default(),
        }
    }

    /// The node that does what `command` does, if that can be repeated. Its waits are left out.
    pub fn capture(command: Command) -> Option<Self> {
        let step = match command.operation {
            Operation::Launch(launch) => Step::Launch(launch),
            Operation::Copy(transfer) => Step::Copy(transfer),
            Operation::Fill(fill) => Step::Fill(fill),
            Operation::Marker => Step::Marker,
            Operation::Host(_) | Operation::Graph(_) => return None,
        };
        Some(Self {
            step,
            buffers: command.buffers,
            keeps: command.keeps,
        })
    }

    /// The device's part in it.
    pub fn work(&self) -> Work<'_> {
        match &self.step {
            Step::Launch(launch) => Work::Launch(launch),
            Step::Copy(transfer) => Work::copy(transfer),
            Step::Fill(fill) => Work::fill(fill),
            Step::Marker | Step::Host(_) => Work::Marker,
        }
    }
}

/// Nodes for one device, and the order among them. What has been enqueued never changes.
#[derive(Clone)]
pub struct Graph {
    device: &'static Device,
    order: Arc<Order>,
    /// In the order in which they are submitted.
    nodes: Vec<Arc<Node>>,
    /// Made again at the next replay after an update has changed them.
    sections: OnceLock<Arc<[Section]>>,
}

impl Graph {
    /// Each edge is a pair of indices into `nodes`, and makes the second wait for the first.
    pub fn new(
        device: &'static Device,
        nodes: Vec<Node>,
        edges: &[[usize; 2]],
    ) -> Result<Arc<Self>, BadEdges> {
        let order = Order::new(nodes.len(), edges)?;
        let mut placed: Vec<_> = order.positions.iter().zip(nodes).collect();
        placed.sort_by_key(|(position, _)| **position);
        Ok(Arc::new(Self {
            device,
            nodes: placed.into_iter().map(|(_, node)| Arc::new(node)).collect(),
            order: Arc::new(order),
            sections: OnceLock::new(),
        }))
    }

    /// The indices of `count` nodes in the order that [`Graph::new`] would run them.
    pub fn sequence(count: usize, edges: &[[usize; 2]]) -> Result<Vec<usize>, BadEdges> {
        let mut indices = vec![0; count];
        for (index, position) in Order::new(count, edges)?.positions.into_iter().enumerate() {
            indices[position] = index;
        }
        Ok(indices)
    }

    /// Replaces the node that had this index in [`Graph::new`], for the replays made from now on.
    /// Gives back the old one, since dropping it may free memory and call the application.
    pub fn update(self: &mut Arc<Self>, index: usize, node: Node) -> Arc<Node> {
        let graph = Arc::make_mut(self);
        let place = &mut graph.nodes[graph.order.positions[index]];
        if !section::is_alike(place, &node, graph.device) {
            graph.sections.take();
        }
        std::mem::replace(place, Arc::new(node))
    }

    /// A command that runs every node once, for any queue of the graph's device. It fails if a node
    /// does. Later host steps are then skipped, and whether other nodes run is unspecified.
    pub fn replay(self: &Arc<Self>) -> Command {
        let replay = Replay::new(self.clone());
        Command {
            buffers: replay.buffers(),
            ..Command::new(Operation::Graph(replay))
        }
    }

    /// There is at least one.
    fn sections(&self) -> &[Section] {
        self.sections
            .get_or_init(|| section::divide(&self.nodes, self.device).into())
    }
}

pub type Memo = Mutex<Option<Box<dyn Any + Send>>>;

/// Consecutive nodes of a graph that need nothing from the host, in an order that their edges allow.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    /// There is at least one. A node that an update has not replaced keeps its address.
    pub nodes: &'a [Arc<Node>],
    /// For the device to keep what it has prepared until the next replay. Updates may have replaced
    /// nodes by then, but not their number or edges.
    pub memo: &'a Memo,
    first: usize,
    order: &'a Order,
}

impl Batch<'_> {
    /// The nodes of the batch that one must wait for, on a device that runs several at a time.
    pub fn predecessors(&self, index: usize) -> impl Iterator<Item = usize> {
        let all = self.order.predecessors[self.first + index].iter();
        all.filter_map(|position| position.checked_sub(self.first))
    }
}
