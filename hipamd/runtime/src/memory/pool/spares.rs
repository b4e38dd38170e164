//! The last few chunks that pools have released.
//!
//! By default a pool releases all that is unused whenever the host waits. Without these, a loop
//! that allocates, frees and waits would pay the driver or the system twice in each turn.

use parking_lot::Mutex;
use rocclr::{Allocation, Device};
use std::sync::Arc;

/// A device's spares have at most this many bytes, and at most this fraction of its memory.
const MOST: usize = 256 << 20;
const DIVISOR: u64 = 32;

/// The oldest come first.
static SPARES: Mutex<Vec<Arc<Allocation>>> = Mutex::new(Vec::new());

pub fn bytes(device: &Device) -> usize {
    let spares = SPARES.lock();
    spares
        .iter()
        .filter(|chunk| chunk.device() == device)
        .map(|chunk| chunk.size())
        .sum()
}

pub fn take(device: &Device, size: usize) -> Option<Arc<Allocation>> {
    let mut spares = SPARES.lock();
    let index = spares
        .iter()
        .rposition(|chunk| chunk.device() == device && chunk.size() == size)?;
    Some(spares.remove(index))
}

pub fn add(device: &Device, chunks: Vec<Arc<Allocation>>) {
    if !chunks.is_empty() {
        SPARES.lock().extend(chunks);
        trim(
            device,
            MOST.min((device.info().memory_size / DIVISOR) as usize),
        );
    }
}

/// Frees all but the newest that fit into `room` bytes, and says whether there were any.
pub fn trim(device: &Device, mut room: usize) -> bool {
    let mut spares = SPARES.lock();
    let mut freed = Vec::new();
    for index in (0..spares.len()).rev() {
        if spares[index].device() == device {
            match room.checked_sub(spares[index].size()) {
                Some(left) => room = left,
                None => freed.push(spares.remove(index)),
            }
        }
    }
    drop(spares);
    !freed.is_empty()
}
