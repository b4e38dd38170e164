//! The interfaces through which a kernel is run.

pub mod module;
pub mod opencl;

use anyhow::Result;

/// A kernel with its arguments in place.
pub trait Prepared {
    /// Sets the output buffer.
    fn write(&mut self, words: &[u32]) -> Result<()>;

    /// Fills `words` from the output buffer.
    fn read(&self, words: &mut [u32]) -> Result<()>;

    /// Launches it `count` times, and waits.
    fn launch(&self, count: usize) -> Result<()>;
}
