//! Snapshots of pageable sources, which let a copy return before its stream has reached it.

use super::Copy;
use crate::error::Result;
use crate::stream::Stream;
use crate::thread;
use rocclr::{Address, Region, Status, Tracking};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Programs for HIP 6 expect that a copy of this size waits for no kernel either.
const SMALL: usize = 64 << 10;

/// Once snapshots take up this much, copies wait.
const BUDGET: usize = 1 << 30;

static IN_USE: AtomicUsize = AtomicUsize::new(0);

pub struct Snapshot(Vec<u8>);

impl Drop for Snapshot {
    fn drop(&mut self) {
        IN_USE.fetch_sub(self.0.len(), Relaxed);
    }
}

impl Copy {
    /// Replaces a pageable source with a snapshot, if the stream's work waits for the host: the
    /// caller may be the one to release it. Otherwise waiting is cheaper than copying twice.
    pub(super) fn stage(&mut self, stream: &Stream) -> Result<Option<Arc<Snapshot>>> {
        let [width, height, depth] = self.extent;
        let size = width * height * depth;
        if self.from.kind().is_some() || self.to.owner().is_none() || IN_USE.load(Relaxed) >= BUDGET
        {
            return Ok(None);
        }
        let is_worthwhile =
            (thread::is_hip6() && size <= SMALL && !stream.is_idle()) || is_held(stream)?;
        let mut bytes = Vec::new();
        if !is_worthwhile || bytes.try_reserve_exact(size).is_err() {
            return Ok(None);
        }
        for row in 0..height * depth {
            let start = self.from.region.row(row % height, row / height);
            // SAFETY: the application vouches for pageable memory until the call returns.
            bytes.extend_from_slice(unsafe {
                std::slice::from_raw_parts(start as *const u8, width)
            });
        }
        self.from.region = Region {
            address: bytes.as_ptr() as Address,
            row_pitch: width,
            slice_pitch: width * height,
        };
        IN_USE.fetch_add(size, Relaxed);
        Ok(Some(Arc::new(Snapshot(bytes))))
    }
}

/// Whether a new command would wait in the core. A marker also follows the streams that this one
/// implicitly does.
fn is_held(stream: &Stream) -> Result<bool> {
    let marker = stream.enqueue_marker(None, Tracking::Event)?;
    Ok(marker.is_some_and(|marker| matches!(marker.status(), Status::Queued)))
}
