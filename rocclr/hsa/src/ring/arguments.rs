//! Memory for kernel arguments, in chunks that are reused when their last tick is complete.

use crate::device::Gpu;
use crate::memory::Block;
use rocclr_core::backend::Tick;
use rocclr_core::{Address, Error, Result};
use std::collections::VecDeque;

const CHUNK: usize = 256 << 10;

/// That of the widest vector. As much is left after a chunk's last block, which loads may pass.
const ALIGN: usize = 128;

#[derive(Default)]
pub struct Arguments {
    /// Each with the last tick that uses it. The last is being filled.
    chunks: VecDeque<(Tick, Block)>,
    left: usize,
}

impl Arguments {
    /// Whether `take` needs a further chunk.
    pub fn lacks(&self, size: usize) -> bool {
        size.next_multiple_of(ALIGN) + ALIGN > self.left
    }

    pub fn renew(&mut self, gpu: &Gpu, size: usize, completed: Tick) -> Result<()> {
        if size > CHUNK - ALIGN {
            return Err(Error::OutOfResources(format!(
                "{size} bytes of arguments are too many"
            )));
        }
        match self.chunks.front() {
            Some((tick, _)) if *tick <= completed => self.chunks.rotate_left(1),
            _ => self
                .chunks
                .push_back((0, gpu.memory.argument_block(CHUNK)?)),
        }
        self.left = CHUNK;
        Ok(())
    }

    #[inline]
    pub fn take(&mut self, size: usize, tick: Tick) -> Address {
        let (last, block) = self.chunks.back_mut().expect("there is room");
        let start = CHUNK - self.left;
        *last = tick;
        self.left -= size.next_multiple_of(ALIGN);
        block.address() + start as Address
    }
}
