//! How the bytes of a copy travel: in a device's queue, or by way of the host.

use super::{Copy, End};
use crate::context::Context;
use crate::memory::peer;
use rocclr::{
    Address, Command, Device, Heading, MemoryKind, Node, Operation, Region, Step, Transfer,
};
use std::sync::Arc;

/// The most host memory that a copy between two GPUs passes through at a time.
const RELAY_SIZE: usize = 4 << 20;

/// A transfer that the queue's device cannot make, with the GPU of its source and of its target.
#[derive(Clone, Copy)]
struct Detour(Transfer, [Option<&'static Device>; 2]);

impl End {
    /// The device that alone can reach it.
    fn gpu(&self) -> Option<&'static Context> {
        self.owner()
            .filter(|owner| !owner.device.info().shares_host_memory)
    }
}

impl Copy {
    /// The other devices whose memory it touches.
    pub(super) fn foreign(&self, context: &Context) -> impl Iterator<Item = &'static Context> {
        self.ends()
            .into_iter()
            .filter_map(End::owner)
            .filter(move |&owner| owner != context)
    }

    pub(super) fn is_pageable(&self) -> bool {
        self.ends().iter().any(|end| end.kind().is_none())
    }

    pub(super) fn is_between_pinned(&self) -> bool {
        self.ends().map(End::kind) == [Some(MemoryKind::Host); 2]
    }

    fn route(&self, context: &'static Context) -> Result<Transfer, Detour> {
        let is_far = |owner: &'static Context| owner != context && !peer::reaches(context, owner);
        // A GPU's driver would make the submitting thread wait for a copy within the host's memory.
        let on_host = self.is_pageable() || self.is_between_pinned();
        let transfer = Transfer {
            source: self.from.region,
            target: self.to.region,
            extent: self.extent,
            pageable: on_host || self.foreign(context).any(is_far),
            heading: Heading::between(self.ends().map(|end| end.owner().is_some())),
        }
        .merged();
        let gpus = self.ends().map(End::gpu);
        match gpus.into_iter().flatten().any(is_far) {
            true => Err(Detour(transfer, gpus.map(|gpu| Some(gpu?.device)))),
            false => Ok(transfer),
        }
    }

    /// The command for a stream of `context`, which needs any pageable memory until it has ended.
    pub(super) fn command(&self, context: &'static Context) -> Command {
        let mut command = Command::new(match self.route(context) {
            Ok(transfer) => Operation::Copy(transfer),
            // SAFETY: whoever enqueues the command vouches for its memory.
            Err(detour) => Operation::Host(Box::new(move || unsafe { detour.run() })),
        });
        // Freeing waits only for the streams of the memory's own device.
        if self.foreign(context).next().is_some() {
            command.keeps.push(Arc::new(self.clone()));
        }
        command
    }

    /// The node for a graph of `context`, which needs any pageable memory whenever it runs.
    pub fn node(&self, context: &'static Context) -> Node {
        let mut node = Node::new(match self.route(context) {
            _ if self.is_empty() => Step::Marker,
            Ok(transfer) => Step::Copy(transfer),
            // SAFETY: the node keeps HIP's memory, and whoever enqueues it vouches for the rest.
            Err(detour) => Step::Host(Arc::new(move || unsafe { detour.run() })),
        });
        node.keeps.push(Arc::new(self.clone()));
        node
    }
}

impl Detour {
    /// # Safety
    /// Both regions are valid.
    unsafe fn run(&self) -> rocclr::Result<()> {
        let Self(transfer, gpus) = self;
        let (source, target) = match *gpus {
            [Some(source), Some(target)] if source != target => (source, target),
            // SAFETY: each side is the memory of that GPU or of the host.
            [Some(gpu), _] | [_, Some(gpu)] => return unsafe { gpu.copy(transfer) },
            [None, None] => unreachable!("every device reaches the host's memory"),
        };
        let [width, height, depth] = transfer.extent;
        let (run, rows) = (width.min(RELAY_SIZE), (RELAY_SIZE / width).clamp(1, height));
        let mut buffer = vec![0u8; run * rows];
        let relay = Region {
            address: buffer.as_mut_ptr() as Address,
            row_pitch: run,
            slice_pitch: run * rows,
        };
        for z in 0..depth {
            for y in (0..height).step_by(rows) {
                for x in (0..width).step_by(run) {
                    let at = |region: Region| Region {
                        address: region.row(y, z) + x as Address,
                        ..region
                    };
                    let extent = [run.min(width - x), rows.min(height - y), 1];
                    let leg = |source, target| Transfer {
                        source,
                        target,
                        extent,
                        pageable: true,
                        ..*transfer
                    };
                    // SAFETY: the piece lies in both regions, and fits into the buffer.
                    unsafe {
                        source.copy(&leg(at(transfer.source), relay))?;
                        target.copy(&leg(relay, at(transfer.target)))?;
                    }
                }
            }
        }
        Ok(())
    }
}
