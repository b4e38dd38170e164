//! The nodes that allocate and free. An allocation's address is fixed when its node is made.

use super::capture::capture_with;
use super::structure::{Contents, Key};
use super::task::Task;
use super::usage::Block;
use crate::boundary::Pointer;
use crate::context::Context;
use crate::error::{Code, Result};
use crate::memory::location::Grant;
use crate::memory::peer;
use crate::memory::pool::Properties;
use crate::stream::Stream;
use crate::thread;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// `hipMemAllocNodeParams`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct AllocationParameters {
    properties: Properties,
    grants: Pointer,
    grant_count: usize,
    size: usize,
    pub address: Pointer,
}

/// The task of an allocation node.
pub struct Allocate {
    pub block: Arc<Block>,
    given: AllocationParameters,
    grants: Vec<Grant>,
}

impl Allocate {
    pub fn task(given: AllocationParameters, graph: &Contents, after: &[Key]) -> Result<Task> {
        let context = given.properties.check()?;
        if given.size == 0 || given.grants.is_null() && given.grant_count > 0 {
            return Err(Code::InvalidValue.because("the size is zero, or the access list is null"));
        }
        let mut grants = Vec::new();
        for index in 0..given.grant_count {
            // SAFETY: the application passed that many.
            let grant = unsafe { given.grants.cast::<Grant>().add(index).read() };
            peer::grant(grant.check()?.0, context)?;
            grants.push(grant);
        }
        let block = match graph.spare_block(context, given.size, after) {
            Some(block) => block,
            None => Block::new(context, given.size)?,
        };
        let address = block.address();
        Ok(Task::Allocate(Arc::new(Self {
            block,
            given: AllocationParameters { address, ..given },
            grants,
        })))
    }

    pub fn parameters(&self) -> AllocationParameters {
        let mut parameters = self.given;
        // HIP 6 gives the application's own list back.
        if !thread::is_hip6() && !self.grants.is_empty() {
            parameters.grants = Pointer(self.grants.as_ptr() as u64);
        }
        parameters
    }
}

/// The task that frees what a node of any graph allocates at `pointer`.
pub fn free_task(pointer: Pointer) -> Result<Task> {
    Block::at(pointer).map(Task::Free).ok_or_else(|| {
        Code::InvalidValue.because(format_args!("no graph allocates at {pointer:?}"))
    })
}

/// What one graph's nodes do with blocks.
#[derive(Clone, Default)]
pub struct Blocks {
    uses: FxHashMap<Pointer, Use>,
    /// Some allocation has the block of an earlier one, and relies on the edges from that one's free.
    reuses: bool,
}

#[derive(Clone)]
struct Use {
    /// If the graph allocates it.
    block: Option<Arc<Block>>,
    freed_by: Option<Key>,
}

impl Blocks {
    pub fn is_empty(&self) -> bool {
        self.uses.is_empty()
    }

    /// Takes note of a new node.
    pub fn note(&mut self, key: Key, task: &Task) -> Result<()> {
        match task {
            Task::Allocate(allocate) => {
                let fresh = Use {
                    block: Some(allocate.block.clone()),
                    freed_by: None,
                };
                self.reuses |= self.uses.insert(allocate.block.address(), fresh).is_some();
            }
            Task::Free(block) => {
                let unseen = Use {
                    block: None,
                    freed_by: None,
                };
                let freed_by = &mut self.uses.entry(block.address()).or_insert(unseen).freed_by;
                if *freed_by.get_or_insert(key) != key {
                    return Err(Code::InvalidValue.because("the graph frees that memory already"));
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub fn check_may_unlink(&self) -> Result<()> {
        match self.reuses {
            true => Err(Code::NotSupported.because("the graph's allocations rely on its edges")),
            false => Ok(()),
        }
    }
}

impl Contents {
    /// A block that the graph has freed by the time of a node that follows `after`. It holds `size`
    /// bytes and wastes at most as many.
    fn spare_block(&self, context: &Context, size: usize, after: &[Key]) -> Option<Arc<Block>> {
        let fits = |block: &&Arc<Block>| {
            block.context == context && (size..=size.saturating_mul(2)).contains(&block.size)
        };
        let uses = self.blocks.uses.values();
        let spares: FxHashMap<_, _> = uses
            .filter_map(|used| Some((used.freed_by?, used.block.as_ref().filter(fits)?)))
            .collect();
        if spares.is_empty() {
            return None;
        }
        (self.ancestors(after)).find_map(|key| spares.get(&key).copied().cloned())
    }
}

/// Fails if a launch with these tasks would allocate memory that is allocated, or free what is not.
pub fn check_launch<'a>(tasks: impl Iterator<Item = &'a Task>, frees_first: bool) -> Result<()> {
    let mut allocated = FxHashMap::default();
    for task in tasks {
        let (block, allocates) = match task {
            Task::Allocate(allocate) => (&allocate.block, true),
            Task::Free(block) => (block, false),
            _ => continue,
        };
        let was = allocated.insert(block.address(), allocates);
        let fault = match (was.unwrap_or_else(|| block.is_allocated()), allocates) {
            // HIP 6 keeps the allocation.
            (true, true) if !frees_first && !thread::is_hip6() => "has not been freed",
            (false, false) => "is not allocated",
            _ => continue,
        };
        let address = block.address();
        return Err(Code::InvalidValue.because(format_args!("the memory at {address:?} {fault}")));
    }
    Ok(())
}

/// If the stream is being captured, adds an allocation node and returns its address.
pub fn allocate_async(stream: &Stream, size: usize) -> Result<Option<Pointer>> {
    let mut address = None;
    capture_with(stream, |graph, after| {
        let given = AllocationParameters {
            properties: Properties::on(stream.context),
            grants: Pointer::NULL,
            grant_count: 0,
            size,
            address: Pointer::NULL,
        };
        Allocate::task(given, graph, after).inspect(|task| address = task.allocated_address())
    })?;
    Ok(address)
}

/// Captures a free, or frees a graph's allocation, and returns whether it did either. Without a
/// stream, the caller has waited for the device.
pub fn free(pointer: Pointer, stream: Option<&Stream>) -> Result<bool> {
    if stream.map_or(Ok(false), |stream| {
        capture_with(stream, |_, _| free_task(pointer))
    })? {
        return Ok(true);
    }
    Block::at(pointer).map_or(Ok(false), |block| block.free(stream).map(|()| true))
}
