//! A graph as the application edits it: nodes, and the edges between them.

use super::allocation::Blocks;
use super::edges::{Edges, Serial};
use super::executable::Executable;
use super::kernel_node::Arguments;
use super::live;
use super::task::Task;
use super::user_object::References;
use crate::boundary::Handle;
use crate::error::{Code, Result};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};

pub type GraphId = Handle<Graph>;
pub type NodeId = Handle<Place>;

/// Numbers a graph's nodes in the order of their making. A clone's nodes have the same keys.
pub type Key = usize;
pub type Keys = SmallVec<[Key; 2]>;

pub struct Graph {
    /// It belongs to a child node, and ends with that.
    pub embedded: bool,
    pub contents: Mutex<Contents>,
}

object!(Graph, b'G', "graph");

#[derive(Default)]
pub struct Contents {
    pub nodes: BTreeMap<Key, Node>,
    next: Key,
    next_edge: Serial,
    pub objects: References,
    pub blocks: Blocks,
    /// The newest instantiation.
    pub instance: Weak<Executable>,
}

pub struct Node {
    pub id: NodeId,
    /// The node that it is a clone of.
    pub original: NodeId,
    pub task: Task,
    pub dependencies: Edges,
    pub dependents: Edges,
    /// What `hipGraphKernelNodeGetParams` has pointed to.
    pub shown: Option<Box<Arguments>>,
}

/// What a node's handle stands for.
pub struct Place {
    graph: Weak<Graph>,
    pub key: Key,
}

object!(Place, b'N', "graph node");

impl Drop for Node {
    fn drop(&mut self) {
        let _ = self.id.remove();
    }
}

/// A child node's own copy of a graph.
pub struct Child {
    pub id: GraphId,
    pub graph: Arc<Graph>,
}

impl Child {
    pub fn of(original: &Graph) -> Result<Arc<Self>> {
        let graph = original.duplicate(true)?;
        let id = Handle::new(graph.clone())?;
        Ok(Arc::new(Self { id, graph }))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.id.remove();
    }
}

impl GraphId {
    pub fn graph(self) -> Result<Arc<Graph>> {
        live(self.get())
    }
}

impl NodeId {
    /// Its graph, and its key there.
    pub fn place(self) -> Result<(Arc<Graph>, Key)> {
        let place = live(self.get())?;
        let graph = place.graph.upgrade().ok_or(Code::InvalidValue)?;
        Ok((graph, place.key))
    }

    /// Calls `action` under the graph's lock.
    pub fn with<T>(self, action: impl FnOnce(&mut Node) -> Result<T>) -> Result<T> {
        let (graph, key) = self.place()?;
        action(graph.contents.lock().node(key)?)
    }
}

impl Graph {
    pub fn new(embedded: bool) -> Arc<Self> {
        let contents = Mutex::default();
        Arc::new(Self { embedded, contents })
    }

    /// The keys of nodes that must be this graph's.
    pub fn keys(&self, nodes: impl Iterator<Item = NodeId>) -> Result<Keys> {
        let key = |node: NodeId| match live(node.get())? {
            place if std::ptr::eq(place.graph.as_ptr(), self) => Ok(place.key),
            _ => Err(Code::InvalidValue.because(format_args!("{node:?} is in another graph"))),
        };
        nodes.map(key).collect()
    }

    fn node(self: &Arc<Self>, key: Key, task: Task) -> Result<Node> {
        let graph = Arc::downgrade(self);
        Ok(Node {
            id: Handle::new(Arc::new(Place { graph, key }))?,
            original: NodeId::default(),
            task,
            dependencies: Edges::default(),
            dependents: Edges::default(),
            shown: None,
        })
    }

    /// Adds a node. `make` runs under the graph's lock, once the dependencies have been checked.
    pub fn add(
        self: &Arc<Self>,
        after: impl Iterator<Item = NodeId>,
        make: impl FnOnce(&mut Contents, &[Key]) -> Result<Task>,
    ) -> Result<NodeId> {
        let after = self.keys(after)?;
        let mut sorted = after.clone();
        sorted.sort_unstable();
        if sorted.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(Code::InvalidValue.because("a dependency is listed twice"));
        }
        let mut contents = self.contents.lock();
        for &key in &after {
            contents.node(key)?;
        }
        let key = contents.next;
        let node = self.node(key, make(&mut contents, &after)?)?;
        let id = node.id;
        contents.blocks.note(key, &node.task)?;
        contents.nodes.insert(key, node);
        contents.next += 1;
        for from in after {
            contents.link(from, key)?;
        }
        Ok(id)
    }

    /// A copy with handles of its own for all nodes, those of child graphs included.
    pub fn duplicate(&self, embedded: bool) -> Result<Arc<Self>> {
        let (copy, original) = (Self::new(embedded), self.contents.lock());
        let mut nodes = BTreeMap::new();
        for (&key, node) in &original.nodes {
            let task = match &node.task {
                Task::Child(child) => Task::Child(Child::of(&child.graph)?),
                task => task.clone(),
            };
            let mut clone = copy.node(key, task)?;
            clone.original = node.id;
            clone.dependencies.clone_from(&node.dependencies);
            clone.dependents.clone_from(&node.dependents);
            nodes.insert(key, clone);
        }
        *copy.contents.lock() = Contents {
            nodes,
            next: original.next,
            next_edge: original.next_edge,
            objects: original.objects.clone(),
            blocks: original.blocks.clone(),
            instance: Weak::new(),
        };
        Ok(copy)
    }
}

impl Contents {
    /// Another thread may have destroyed it since its key was found.
    pub fn node(&mut self, key: Key) -> Result<&mut Node> {
        let node = self.nodes.get_mut(&key);
        node.ok_or_else(|| Code::InvalidValue.because("the node has been destroyed"))
    }

    pub fn ids(&self, edges: &Edges) -> impl Iterator<Item = NodeId> {
        edges.keys().map(|key| self.nodes[&key].id)
    }

    /// Looks from the end that has fewer edges, since the other may have one to every node.
    pub fn edge(&mut self, from: Key, to: Key) -> Result<Option<Serial>> {
        let leaving = self.node(from)?.dependents.len();
        let arriving = &self.node(to)?.dependencies;
        Ok(match arriving.len() <= leaving {
            true => arriving.find(from),
            false => self.node(from)?.dependents.find(to),
        })
    }

    pub fn link(&mut self, from: Key, to: Key) -> Result<()> {
        let serial = self.next_edge;
        self.next_edge += 1;
        self.node(from)?.dependents.push(serial, to);
        self.node(to)?.dependencies.push(serial, from);
        Ok(())
    }

    pub fn unlink(&mut self, from: Key, to: Key, serial: Serial) {
        if let Some(node) = self.nodes.get_mut(&from) {
            node.dependents.remove(serial);
        }
        if let Some(node) = self.nodes.get_mut(&to) {
            node.dependencies.remove(serial);
        }
    }

    /// `start` and all that those wait for, the nearest first.
    pub fn ancestors(&self, start: &[Key]) -> impl Iterator<Item = Key> {
        let mut seen: FxHashSet<_> = start.iter().copied().collect();
        let mut pending: VecDeque<_> = start.iter().copied().collect();
        std::iter::from_fn(move || {
            let key = pending.pop_front()?;
            let further = self.nodes[&key].dependencies.keys();
            pending.extend(further.filter(|&key| seen.insert(key)));
            Some(key)
        })
    }
}
