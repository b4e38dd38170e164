//! Prefetches for all the lanes of a packet. One with idle lanes makes none.

use super::Emitter;
use super::values::Parts;
use crate::cpu::pointers::is_thread_owned;
use crate::cpu::vector::prefetch;
use crate::cpu::x86::CACHE_LINE;
use crate::llvm::Value;

impl Emitter<'_> {
    pub(super) fn prefetch(&mut self, address: Value, to_write: bool) -> Parts {
        let width = i64::from(self.width);
        let lines: Vec<_> = match self.source.shape(address).linear() {
            _ if self.mask.is_some() => Vec::new(),
            Some(linear) => {
                let (base, step) = (self.base(address), linear.stride.max(CACHE_LINE));
                let offsets = (0..linear.stride * width).step_by(step as usize);
                offsets.map(|offset| self.b.at(base, offset)).collect()
            }
            None => {
                let addresses = self.vector(address);
                // The lanes that read a tile mostly lie at least two to a line.
                (0..self.width)
                    .step_by(if to_write { 1 } else { 2 })
                    .map(|lane| self.b.extract(addresses, lane))
                    .collect()
            }
        };
        lines
            .into_iter()
            .for_each(|line| prefetch::emit(&self.b, line, to_write));
        Vec::new()
    }

    /// Asks for all lanes' cache lines at once, since each atomic update waits for its own.
    pub(super) fn prefetch_for(&mut self, atomic: Value) {
        let address = atomic.operand(0);
        if !is_thread_owned(address) && self.source.shape(address).linear().is_none() {
            self.prefetch(address, true);
        }
    }
}
