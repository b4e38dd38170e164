//! A short map that only grows, and is read without a lock.

use crate::Result;
use parking_lot::Mutex;
use std::sync::OnceLock;

struct Node<K, V> {
    key: K,
    value: V,
    next: OnceLock<Box<Node<K, V>>>,
}

pub struct OnceList<K, V> {
    first: OnceLock<Box<Node<K, V>>>,
    adding: Mutex<()>,
}

impl<K: PartialEq, V> OnceList<K, V> {
    pub fn new() -> Self {
        Self {
            first: OnceLock::new(),
            adding: Mutex::new(()),
        }
    }

    fn nodes(&self) -> impl Iterator<Item = &Box<Node<K, V>>> {
        std::iter::successors(self.first.get(), |node| node.next.get())
    }

    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.nodes().map(|node| &node.key)
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.nodes()
            .find(|node| node.key == *key)
            .map(|node| &node.value)
    }

    /// The value for `key`, made by one thread only. A failure is not kept.
    pub fn get_or_try_add(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<&V> {
        if let Some(value) = self.get(&key) {
            return Ok(value);
        }
        let _alone = self.adding.lock();
        if let Some(value) = self.get(&key) {
            return Ok(value);
        }
        let node = Box::new(Node {
            key,
            value: make()?,
            next: OnceLock::new(),
        });
        let end = self.nodes().last().map_or(&self.first, |last| &last.next);
        Ok(&end.get_or_init(|| node).value)
    }
}
