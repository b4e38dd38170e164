//! A graph at one moment, with its children unfolded, in an order that its edges allow.

use super::structure::{Graph, Key, NodeId};
use super::task::{NodeType, Task};
use crate::error::{Code, Result};
use rocclr::Keeps;
use smallvec::{SmallVec, smallvec};

#[derive(Default)]
pub struct Outline {
    pub entries: Vec<Entry>,
    /// The graph's user objects.
    pub keeps: Keeps,
}

/// A node. One for a child graph opens it: the child's entries follow, and then one that closes it.
pub struct Entry {
    /// Null where a child closes.
    pub node: NodeId,
    pub kind: NodeType,
    /// Never a child.
    pub task: Task,
    pub enabled: bool,
    /// How far back the entries that it waits for are, in rising order.
    pub distances: SmallVec<[usize; 2]>,
    /// Where a child closes, its user objects.
    pub keeps: Keeps,
    /// Where a child opens, how far on it closes.
    pub span: usize,
}

impl Entry {
    pub fn new(node: NodeId, kind: NodeType, task: Task) -> Self {
        Self {
            node,
            kind,
            task,
            enabled: true,
            distances: SmallVec::new(),
            keeps: Keeps::default(),
            span: 0,
        }
    }
}

impl Outline {
    /// Graphs that were made by the same calls have outlines that pair their nodes up.
    pub fn of(graph: &Graph) -> Result<Self> {
        let contents = graph.contents.lock();
        let (keys, nodes): (Vec<Key>, Vec<_>) = contents.nodes.iter().unzip();
        let index = |key: Key| keys.partition_point(|&other| other < key);
        let mut edges = Vec::new();
        for (to, node) in nodes.iter().enumerate() {
            edges.extend(node.dependencies.keys().map(|from| [index(from), to]));
        }
        let order = rocclr::Graph::sequence(nodes.len(), &edges)
            .map_err(|_| Code::InvalidValue.because("the graph has a cycle"))?;

        let mut outline = Self::default();
        outline.keeps.extend(contents.objects.objects());
        let entries = &mut outline.entries;
        let mut ends = vec![0; nodes.len()];
        for next in order {
            let (node, start) = (nodes[next], entries.len());
            entries.extend(unfold(node.id, &node.task)?);
            let distances = &mut entries[start].distances;
            distances.extend(
                node.dependencies
                    .keys()
                    .map(|from| start - ends[index(from)]),
            );
            distances.sort_unstable();
            ends[next] = entries.len() - 1;
        }
        Ok(outline)
    }
}

/// The entries for one node, of which the first waits for nothing yet.
pub fn unfold(node: NodeId, task: &Task) -> Result<SmallVec<[Entry; 1]>> {
    let Task::Child(child) = task else {
        return Ok(smallvec![Entry::new(node, task.kind(), task.clone())]);
    };
    let inner = Outline::of(&child.graph)?;
    let span = inner.entries.len() + 1;
    let mut entries: SmallVec<[Entry; 1]> = smallvec![Entry {
        span,
        ..Entry::new(node, NodeType::CHILD, Task::Empty)
    }];
    let mut is_last = vec![true; span];
    for mut entry in inner.entries {
        let index = entries.len();
        if entry.distances.is_empty() {
            entry.distances.push(index);
        }
        for distance in &entry.distances {
            is_last[index - distance] = false;
        }
        entries.push(entry);
    }
    entries.push(Entry {
        distances: (1..=span)
            .filter(|distance| is_last[span - distance])
            .collect(),
        keeps: inner.keeps,
        ..Entry::new(NodeId::default(), NodeType::CHILD, Task::Empty)
    });
    Ok(entries)
}
