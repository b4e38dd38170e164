//! Making, cloning and destroying graphs, and changing or listing their edges.

use super::edges::Edges;
use super::list::{Count, NodeList};
use super::structure::{Contents, Graph, GraphId, Key, Node, NodeId};
use super::task::Task;
use super::{capture, live};
use crate::boundary::{Handle, Out};
use crate::error::{Code, Result, check_flags};
use rustc_hash::FxHashSet;

entry_points! {
    hipGraphCreate(graph: Out<GraphId>, flags: u32) =>
        graph.set_with(|| check_flags(flags, 0).and_then(|()| Handle::new(Graph::new(false))));
    hipGraphDestroy(graph: GraphId) => destroy(graph);
    hipGraphClone(clone: Out<GraphId>, original: GraphId) =>
        clone.set_with(|| Handle::new(original.graph()?.duplicate(false)?));
    hipGraphNodeFindInClone(found: Out<NodeId>, original: NodeId, clone: GraphId) =>
        found.set_with(|| find_in_clone(original, &*clone.graph()?));
    hipGraphDestroyNode(node: NodeId) => destroy_node(node);

    hipGraphAddDependencies(graph: GraphId, from: NodeList, to: NodeList, count: usize) =>
        change_edges(&*graph.graph()?, [from, to], count, Change::Add);
    hipGraphRemoveDependencies(graph: GraphId, from: NodeList, to: NodeList, count: usize) =>
        change_edges(&*graph.graph()?, [from, to], count, Change::Remove);

    hipGraphGetNodes(graph: GraphId, nodes: NodeList, count: Count) => list_nodes(graph, nodes, count, |_| true);
    hipGraphGetRootNodes(graph: GraphId, nodes: NodeList, count: Count) =>
        list_nodes(graph, nodes, count, |node| node.dependencies.is_empty());
    hipGraphGetEdges(graph: GraphId, from: NodeList, to: NodeList, count: Count) =>
        list_edges(&graph.graph()?.contents.lock(), from, to, count);
    hipGraphNodeGetDependencies(node: NodeId, nodes: NodeList, count: Count) =>
        list_neighbours(node, nodes, count, |node| &node.dependencies);
    hipGraphNodeGetDependentNodes(node: NodeId, nodes: NodeList, count: Count) =>
        list_neighbours(node, nodes, count, |node| &node.dependents);
}

fn destroy(id: GraphId) -> Result<()> {
    if id.graph()?.embedded {
        return Err(Code::InvalidValue.because("the graph belongs to a child node"));
    }
    if capture::is_filling(id) {
        return Err(Code::IllegalState.because("a stream is being captured into the graph"));
    }
    live(id.remove()).map(drop)
}

fn find_in_clone(original: NodeId, clone: &Graph) -> Result<NodeId> {
    let key = live(original.get())?.key;
    let contents = clone.contents.lock();
    let node = contents.nodes.get(&key);
    node.filter(|node| node.original.value() == original.value())
        .map(|node| node.id)
        .ok_or_else(|| Code::InvalidValue.because("the graph has no clone of the node"))
}

fn destroy_node(id: NodeId) -> Result<()> {
    let (graph, key) = id.place()?;
    let mut contents = graph.contents.lock();
    if matches!(contents.node(key)?.task, Task::Allocate(_) | Task::Free(_)) {
        return Err(Code::NotSupported.because("a node that allocates or frees is permanent"));
    }
    contents.blocks.check_may_unlink()?;
    let node = contents.nodes.remove(&key).ok_or(Code::InvalidValue)?;
    for (serial, from) in node.dependencies.entries() {
        contents.unlink(from, key, serial);
    }
    for (serial, to) in node.dependents.entries() {
        contents.unlink(key, to, serial);
    }
    // A child graph may hold the last reference to a user object.
    drop(contents);
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Add,
    Remove,
}

/// Changes all of the edges or none.
fn change_edges(graph: &Graph, ends: [NodeList; 2], count: usize, change: Change) -> Result<()> {
    let [from, to] = ends.map(|list| graph.keys(list.read(count)?));
    let edges: Vec<(Key, Key)> = from?.into_iter().zip(to?).collect();
    let mut contents = graph.contents.lock();
    let mut seen = FxHashSet::default();
    for &(from, to) in &edges {
        let fault = match (change, contents.edge(from, to)?.is_some()) {
            _ if from == to => "a node cannot depend on itself",
            _ if !seen.insert((from, to)) => "an edge is listed twice",
            (Change::Add, true) => "the edge exists already",
            (Change::Remove, false) => "there is no such edge",
            _ => continue,
        };
        return Err(Code::InvalidValue.because(fault));
    }
    for (from, to) in edges {
        match change {
            Change::Add => contents.link(from, to)?,
            Change::Remove => {
                contents.blocks.check_may_unlink()?;
                let serial = contents.edge(from, to)?.ok_or(Code::InvalidValue)?;
                contents.unlink(from, to, serial);
            }
        }
    }
    Ok(())
}

fn list_nodes(id: GraphId, list: NodeList, count: Count, wanted: fn(&Node) -> bool) -> Result<()> {
    let graph = id.graph()?;
    let contents = graph.contents.lock();
    let nodes = contents.nodes.values().filter(|node| wanted(node));
    count.exchange(|room| list.write(room, nodes.map(|node| node.id)))
}

fn list_edges(contents: &Contents, from: NodeList, to: NodeList, count: Count) -> Result<()> {
    if from.is_null() != to.is_null() {
        return Err(Code::InvalidValue.because("only one of the arrays is null"));
    }
    let nodes = || contents.nodes.values();
    let sources = nodes().flat_map(|node| node.dependents.keys().map(|_| node.id));
    let targets = nodes().flat_map(|node| contents.ids(&node.dependents));
    count.exchange(|room| {
        from.write(room, sources);
        to.write(room, targets)
    })
}

fn list_neighbours(
    id: NodeId,
    list: NodeList,
    count: Count,
    side: fn(&Node) -> &Edges,
) -> Result<()> {
    let (graph, key) = id.place()?;
    let mut contents = graph.contents.lock();
    let edges = side(contents.node(key)?).clone();
    count.exchange(|room| list.write(room, contents.ids(&edges)))
}
