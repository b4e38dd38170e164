//! Which stream a copy or fill goes on, and whether the caller waits for it.

use super::{Copy, End, Fill};
use crate::context::Context;
use crate::error::{Code, Result};
use crate::graph::{self, Task};
use crate::memory::peer;
use crate::memory::ranges::Block;
use crate::settings::SETTINGS;
use crate::stream::{Stream, StreamId};
use crate::thread;
use When::{After, Later, Now};
use rocclr::{Command, Operation};

#[derive(Clone, Copy)]
pub enum When {
    /// On the null stream, and waited for unless it touches only the device's own memory.
    Now,
    /// On this stream, and not waited for unless it needs pageable memory.
    Later(StreamId),
    /// On this stream, and waited for.
    After(StreamId),
}

impl When {
    fn stream(self) -> StreamId {
        match self {
            Now => StreamId::default(),
            Later(stream) | After(stream) => stream,
        }
    }

    /// Whether a graph has taken the work. Fails if a capture forbids it.
    fn is_captured(self, stream: &Stream, task: impl FnOnce() -> Task) -> Result<bool> {
        if !matches!(self, Now) && graph::capture(stream, || Ok(task()))? {
            return Ok(true);
        }
        if !matches!(self, Later(_)) {
            graph::check_blocking(stream)?;
        }
        Ok(false)
    }

    /// Makes the copy that `describe` gives for the stream's device.
    pub fn copy(self, describe: impl FnOnce(&'static Context) -> Result<Copy>) -> Result<()> {
        let stream = self.stream().resolve()?;
        self.enqueue(&stream, describe(stream.context)?)
    }

    /// Like [`Self::copy`], once the stream is resolved.
    pub fn enqueue(self, stream: &Stream, mut copy: Copy) -> Result<()> {
        if copy.is_empty() || self.is_captured(stream, || copy.clone().into())? {
            return Ok(());
        }
        let (context, mut snapshot) = (stream.context, None);
        let blocking = match self {
            Now => {
                // A call that names no stream follows the null stream of each device that it touches.
                for owner in copy.foreign(context) {
                    let other = self.stream().resolve_on(owner)?;
                    graph::check_blocking(&other)?;
                    other.synchronize()?;
                }
                let is_lazy = |end: &End| {
                    end.owner() == Some(context)
                        && !end.block.as_ref().is_some_and(Block::is_synchronous)
                };
                !copy.ends().into_iter().all(is_lazy)
            }
            // Programs reuse pageable memory as soon as the call returns.
            Later(_) if copy.is_pageable() => {
                snapshot = copy.stage(stream)?;
                snapshot.is_none()
            }
            Later(_) => thread::is_hip6() && copy.is_between_pinned(),
            After(_) => true,
        };
        let mut command = Command {
            blocking,
            ..copy.command(context)
        };
        command.keeps.extend(snapshot);
        // SAFETY: HIP's memory is checked, and freed only after the copy. The application vouches
        // for pageable memory until this call returns, and the command keeps any snapshot.
        unsafe { stream.enqueue(command, SETTINGS.copies) }.map(drop)
    }

    pub fn fill(self, fill: Fill) -> Result<()> {
        let owner = fill.owner();
        let stream = self
            .stream()
            .resolve_on(owner.map_or_else(Context::current, Ok)?)?;
        if owner
            .is_some_and(|owner| owner != stream.context && !peer::reaches(stream.context, owner))
        {
            return Err(
                Code::InvalidValue.because("the memory and the stream are on different devices")
            );
        }
        if fill.is_empty() || self.is_captured(&stream, || fill.clone().into())? {
            return Ok(());
        }
        let mut command = Command::new(Operation::Fill(fill.work()));
        command.blocking = match self {
            Now => owner.is_none() || fill.block.as_ref().is_some_and(Block::is_synchronous),
            Later(_) => false,
            After(_) => true,
        };
        // Freeing waits only for the streams of the memory's own device.
        if owner.is_some_and(|owner| owner != stream.context) {
            command.keeps.push(std::sync::Arc::new(fill));
        }
        // SAFETY: the rows lie in the block, which is freed only after the fill.
        unsafe { stream.enqueue(command, SETTINGS.copies) }.map(drop)
    }
}
