//! The application's arrays of nodes, and its values that a call both reads and writes.

use super::structure::NodeId;
use crate::error::{Code, Result};

#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct NodeList(*mut NodeId);

impl NodeList {
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Reads on demand, so that a count that is too large ends at the first bad entry.
    pub fn read(self, count: usize) -> Result<impl Iterator<Item = NodeId>> {
        if self.is_null() && count > 0 {
            return Err(Code::InvalidValue.because("an array of nodes is null"));
        }
        // SAFETY: the caller of the API passed that many entries.
        Ok((0..count).map(move |index| unsafe { self.0.add(index).read() }))
    }

    /// Fills an array of `room` entries with `nodes` and then nulls, and returns how many fitted.
    /// A null array gives the number of nodes.
    pub fn write(self, room: usize, nodes: impl Iterator<Item = NodeId>) -> usize {
        if self.is_null() {
            return nodes.count();
        }
        let (mut nodes, mut written) = (nodes.fuse(), 0);
        for index in 0..room {
            let node = nodes.next().inspect(|_| written += 1);
            // SAFETY: the caller of the API passed room for that many entries.
            unsafe { self.0.add(index).write(node.unwrap_or_default()) };
        }
        written
    }
}

#[derive(Debug)]
#[repr(transparent)]
pub struct InOut<T>(*mut T);

impl<T> Clone for InOut<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for InOut<T> {}

impl<T> InOut<T> {
    pub fn with<R>(self, action: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        // SAFETY: the caller of the API passed null or a `T`.
        let value = unsafe { self.0.as_mut() };
        action(value.ok_or_else(|| Code::InvalidValue.because("a pointer is null"))?)
    }
}

/// Brings an array's length, and takes the number of entries.
pub type Count = InOut<usize>;

impl Count {
    pub fn exchange(self, answer: impl FnOnce(usize) -> usize) -> Result<()> {
        self.with(|count| {
            *count = answer(*count);
            Ok(())
        })
    }
}
