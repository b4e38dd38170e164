//! Checks a graph's edges, and puts its nodes in an order that they allow.

use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Why edges do not make a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadEdges {
    NoSuchNode(usize),
    Cycle,
}

type Neighbours = Vec<SmallVec<[usize; 2]>>;

pub struct Order {
    /// For each index, where its node stands.
    pub positions: Vec<usize>,
    /// For each position, the positions that it waits for.
    pub predecessors: Neighbours,
}

impl Order {
    /// Of the nodes that are ready, the one with the lowest index comes next.
    pub fn new(count: usize, edges: &[[usize; 2]]) -> Result<Self, BadEdges> {
        if let Some(&index) = edges.as_flattened().iter().find(|&&index| index >= count) {
            return Err(BadEdges::NoSuchNode(index));
        }
        let mut successors: Neighbours = vec![SmallVec::new(); count];
        let mut unmet = vec![0usize; count];
        for &[from, to] in edges {
            successors[from].push(to);
            unmet[to] += 1;
        }
        let roots = (0..count).filter(|&index| unmet[index] == 0);
        let mut ready: BinaryHeap<_> = roots.map(Reverse).collect();
        let mut positions = vec![0; count];
        for position in 0..count {
            let Reverse(index) = ready.pop().ok_or(BadEdges::Cycle)?;
            positions[index] = position;
            for &next in &successors[index] {
                unmet[next] -= 1;
                if unmet[next] == 0 {
                    ready.push(Reverse(next));
                }
            }
        }
        let mut predecessors: Neighbours = vec![SmallVec::new(); count];
        for &[from, to] in edges {
            predecessors[positions[to]].push(positions[from]);
        }
        for list in &mut predecessors {
            list.sort_unstable();
            list.dedup();
        }
        Ok(Self {
            positions,
            predecessors,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_move_only_as_their_edges_demand() {
        let order = Order::new(4, &[[2, 0], [0, 3], [2, 3], [2, 3]]).unwrap();
        assert_eq!(order.positions, [2, 0, 1, 3]);
        assert_eq!(*order.predecessors[3], [1, 2]);
    }

    #[test]
    fn cycles_and_unknown_nodes_are_refused() {
        let refusal = |edges| Order::new(3, edges).err();
        assert_eq!(refusal(&[[1, 1]]), Some(BadEdges::Cycle));
        assert_eq!(refusal(&[[0, 1], [1, 2], [2, 1]]), Some(BadEdges::Cycle));
        assert_eq!(refusal(&[[0, 3]]), Some(BadEdges::NoSuchNode(3)));
    }
}
