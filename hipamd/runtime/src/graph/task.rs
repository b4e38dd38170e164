//! What a node does.

use super::allocation::Allocate;
use super::kernel_node::KernelNode;
use super::live;
use super::structure::Child;
use super::usage::Block;
use crate::boundary::Pointer;
use crate::context::Context;
use crate::copy::{Copy, Fill};
use crate::error::Result;
use crate::stream::Stream;
use crate::stream::event::{Event, EventId};
use crate::stream::words::Batch;
use crate::thread;
use rocclr::{Node, Step};
use std::sync::Arc;

pub type HostFunction = extern "C" fn(Pointer);

#[derive(Clone)]
pub enum Task {
    Kernel(Arc<KernelNode>),
    Copy(Arc<Copy>),
    Fill(Arc<Fill>),
    Host(HostFunction, Pointer),
    Child(Arc<Child>),
    Empty,
    Wait(EventId, Arc<Event>),
    Record(EventId, Arc<Event>),
    Allocate(Arc<Allocate>),
    Free(Arc<Block>),
    /// With the device that runs them.
    MemoryOperations(Batch, &'static Context),
}

/// `hipGraphNodeType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct NodeType(u32);

impl NodeType {
    pub const KERNEL: Self = Self(0);
    pub const COPY: Self = Self(1);
    pub const FILL: Self = Self(2);
    pub const HOST: Self = Self(3);
    pub const CHILD: Self = Self(4);
    pub const EMPTY: Self = Self(5);
    pub const WAIT: Self = Self(6);
    pub const RECORD: Self = Self(7);
    pub const SEMAPHORE_SIGNAL: Self = Self(8);
    pub const SEMAPHORE_WAIT: Self = Self(9);
    pub const ALLOCATE: Self = Self(10);
    pub const FREE: Self = Self(11);
    pub const MEMORY_OPERATIONS: Self = Self(14);
}

impl From<Copy> for Task {
    fn from(copy: Copy) -> Self {
        Self::Copy(Arc::new(copy))
    }
}

impl From<Fill> for Task {
    fn from(fill: Fill) -> Self {
        Self::Fill(Arc::new(fill))
    }
}

impl Task {
    pub fn wait(event: EventId) -> Result<Self> {
        Ok(Self::Wait(event, live(event.get())?))
    }

    pub fn record(event: EventId) -> Result<Self> {
        Ok(Self::Record(event, live(event.get())?))
    }

    pub(super) fn kind(&self) -> NodeType {
        match self {
            Self::Kernel(_) => NodeType::KERNEL,
            Self::Copy(_) => NodeType::COPY,
            Self::Fill(_) => NodeType::FILL,
            Self::Host(..) => NodeType::HOST,
            Self::Child(_) => NodeType::CHILD,
            Self::Empty => NodeType::EMPTY,
            Self::Wait(..) => NodeType::WAIT,
            Self::Record(..) => NodeType::RECORD,
            Self::Allocate(_) => NodeType::ALLOCATE,
            Self::Free(_) => NodeType::FREE,
            Self::MemoryOperations(..) => NodeType::MEMORY_OPERATIONS,
        }
    }

    /// The device that must run it, unless any can.
    pub(super) fn context(&self) -> Option<&'static Context> {
        match self {
            Self::Kernel(kernel) => Some(kernel.invocation.context),
            Self::Copy(copy) => copy.to.owner().or(copy.from.owner()),
            Self::Fill(fill) => fill.owner(),
            Self::Record(_, event) => Some(event.context),
            Self::MemoryOperations(_, context) => Some(context),
            _ => None,
        }
    }

    /// Whether its end may depend on something that is not among its dependencies.
    pub(super) fn may_stall(&self) -> bool {
        match self {
            Self::Kernel(kernel) => kernel.invocation.launch.kernel.info().polls,
            Self::Host(..) | Self::Wait(..) | Self::MemoryOperations(..) => true,
            _ => false,
        }
    }

    pub(super) fn writes_pageable_memory(&self) -> bool {
        matches!(self, Self::Copy(copy) if !copy.is_empty() && copy.to.kind().is_none())
    }

    /// Whether the core's graphs can hold it. Otherwise each launch calls [`Self::enqueue`].
    pub(super) fn is_replayable(&self) -> bool {
        matches!(
            self,
            Self::Kernel(_) | Self::Copy(_) | Self::Fill(_) | Self::Host(..) | Self::Empty
        )
    }

    /// The core's node for a task that is replayable and does something.
    pub(super) fn node(&self, context: &'static Context) -> Option<Node> {
        Some(match self {
            Self::Kernel(kernel) => Node::new(Step::Launch(kernel.invocation.launch.clone())),
            Self::Copy(copy) if !copy.is_empty() => copy.node(context),
            Self::Fill(fill) if !fill.is_empty() => fill.node(),
            &Self::Host(function, data) => Node::new(Step::Host(Arc::new(move || {
                if context.check().is_ok() {
                    thread::as_callback(|| function(data));
                }
                Ok(())
            }))),
            _ => return None,
        })
    }

    pub(super) fn enqueue(&self, stream: &Arc<Stream>) -> Result<()> {
        match self {
            Self::Wait(_, event) => event.hold(stream),
            Self::Record(_, event) => event.record(stream),
            Self::Allocate(allocate) => allocate.block.allocate(stream),
            Self::Free(block) => block.free(Some(stream)),
            Self::MemoryOperations(batch, _) => batch.enqueue(stream),
            _ => unreachable!("the task is replayable"),
        }
    }

    pub(super) fn allocated_address(&self) -> Option<Pointer> {
        match self {
            Self::Allocate(allocate) => Some(allocate.block.address()),
            _ => None,
        }
    }

    /// Takes over what setting a node's parameters leaves as it is.
    pub(super) fn inherit(&mut self, old: &Self) -> Result<()> {
        if let (Self::Kernel(new), Self::Kernel(old)) = (self, old) {
            Arc::make_mut(new).set_attributes(old.attributes)?;
        }
        Ok(())
    }

    /// Whether an executable graph may run it in place of a task of the same type.
    pub(super) fn may_replace(&self, old: &Self) -> bool {
        match (self, old) {
            (Self::Kernel(new), Self::Kernel(old)) => {
                new.invocation.context == old.invocation.context
            }
            (Self::Copy(new), Self::Copy(old)) => {
                let owners = |copy: &Copy| copy.ends().map(|end| end.owner());
                (new.is_empty() || old.is_empty() || owners(new) == owners(old))
                    && (new.direction == old.direction || !thread::is_hip6())
            }
            (Self::Fill(new), Self::Fill(old)) => {
                let shape = |fill: &Fill| (fill.extent, fill.element_size);
                let has_one_row = |fill: &Fill| fill.extent[1..] == [1, 1];
                (new.is_empty() || old.is_empty() || new.owner() == old.owner())
                    && (shape(new) == shape(old) || has_one_row(new) && has_one_row(old))
            }
            _ => true,
        }
    }
}
