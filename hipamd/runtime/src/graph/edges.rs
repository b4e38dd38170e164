//! One side of a node's edges, in the order of their making.

use super::structure::Key;
use smallvec::SmallVec;

/// Numbers a graph's edges in the order of their making. Both ends know an edge by it.
pub type Serial = usize;

/// Takes the place of a neighbour until the list is compacted, so that a removal shifts nothing.
const REMOVED: Key = Key::MAX;

#[derive(Clone, Default)]
pub struct Edges {
    all: SmallVec<[(Serial, Key); 2]>,
    removed: usize,
}

impl Edges {
    pub fn len(&self) -> usize {
        self.all.len() - self.removed
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn entries(&self) -> impl Iterator<Item = (Serial, Key)> {
        self.all.iter().copied().filter(|edge| edge.1 != REMOVED)
    }

    /// The nodes at the other ends.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.entries().map(|edge| edge.1)
    }

    pub fn find(&self, neighbour: Key) -> Option<Serial> {
        let edge = self.all.iter().find(|edge| edge.1 == neighbour);
        edge.map(|edge| edge.0)
    }

    /// `serial` is above all earlier ones.
    pub fn push(&mut self, serial: Serial, neighbour: Key) {
        self.all.push((serial, neighbour));
    }

    /// The edge must be there.
    pub fn remove(&mut self, serial: Serial) {
        let index = self.all.partition_point(|edge| edge.0 < serial);
        self.all[index].1 = REMOVED;
        self.removed += 1;
        if self.removed > self.len() {
            self.all.retain(|edge| edge.1 != REMOVED);
            self.removed = 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Edges;

    #[test]
    fn removals_keep_the_order_of_the_rest() {
        let (mut edges, mut expected) = (Edges::default(), Vec::from_iter((0..20).rev()));
        for (serial, &key) in expected.iter().enumerate() {
            edges.push(3 * serial, key);
        }
        for key in (0..20).map(|step| step * 7 % 20) {
            edges.remove(edges.find(key).unwrap());
            expected.retain(|&other| other != key);
            assert_eq!(Vec::from_iter(edges.keys()), expected);
            assert_eq!((edges.len(), edges.find(key)), (expected.len(), None));
            assert!(edges.all.len() <= 2 * expected.len());
        }
    }
}
