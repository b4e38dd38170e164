//! Large copies between a GPU and pageable memory.
//!
//! The driver moves such memory through pinned buffers on one thread, which is several times slower
//! than the bus. Here several threads do, each with two buffers, so that its copying and the GPU's overlap.

use crate::device::Gpu;
use crate::driver::optional_functions;
use crate::queue::Queue;
use crate::status::Status;
use rocclr_core::backend::{Backend, DeviceQueue, Tick, Work};
use rocclr_core::{Address, MemoryKind, Priority, Result, Tracking, Transfer};
use std::ffi::c_uint;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

const CHUNK: usize = 1 << 20;

/// A thread is worth starting for this many bytes.
const SHARE: usize = 4 << 20;

/// Beyond this many the bus is full.
const MAX_THREADS: usize = 8;

const POINTER_MEMORY_TYPE: c_uint = 2;

static THREADS: LazyLock<usize> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    cores.min(MAX_THREADS)
});

optional_functions! {
    pointer_attribute = cuPointerGetAttribute(*mut c_uint, c_uint, Address);
}

/// What one thread copies with. It is kept for later copies.
pub struct Stage {
    queue: Arc<Queue>,
    buffers: Address,
}

/// A copy without gaps, in chunks that threads take in turn.
struct Job {
    source: Address,
    target: Address,
    size: usize,
    to_gpu: bool,
    next: AtomicUsize,
}

/// Gives none if the driver does as well by itself.
///
/// # Safety
/// Both regions are valid.
pub unsafe fn copy(gpu: &Gpu, transfer: &Transfer) -> Option<Result<()>> {
    let Transfer {
        source,
        target,
        extent: [size, 1, 1],
        pageable: true,
        ..
    } = transfer.merged()
    else {
        return None;
    };
    let threads = (size / SHARE).min(*THREADS);
    if threads < 2 {
        return None;
    }
    let to_gpu = is_pageable(gpu, source.address)?;
    if to_gpu == is_pageable(gpu, target.address)? {
        return None;
    }
    let job = Job {
        source: source.address,
        target: target.address,
        size,
        to_gpu,
        next: AtomicUsize::new(0),
    };
    let own = Stage::take(gpu)?;
    // SAFETY: passed on from the caller.
    let work = |stage: Stage| unsafe { stage.work(&job) }.map(|()| gpu.stages.lock().push(stage));
    // A thread that cannot start or gets no buffers leaves its share to the others.
    Some(std::thread::scope(|scope| {
        let help = || Stage::take(gpu).map_or(Ok(()), work);
        let start = |_| std::thread::Builder::new().spawn_scoped(scope, help).ok();
        let helpers: Vec<_> = (1..threads).filter_map(start).collect();
        let outcomes = (helpers.into_iter()).map(|it| it.join().expect("copying does not panic"));
        let own = work(own);
        outcomes.fold(own, Result::and)
    }))
}

/// Whether the driver knows nothing of an address.
fn is_pageable(gpu: &Gpu, address: Address) -> Option<bool> {
    let gpu = gpu.enter().ok()?;
    // SAFETY: the attribute is one word.
    let status = unsafe { pointer_attribute(&gpu).ok()?(&mut 0, POINTER_MEMORY_TYPE, address) };
    Some(status == Status::INVALID_VALUE)
}

impl Job {
    /// The offset and the size of a chunk that no thread has yet.
    fn take(&self) -> Option<(Address, usize)> {
        let offset = self.next.fetch_add(CHUNK, Relaxed);
        (offset < self.size).then(|| (offset as Address, CHUNK.min(self.size - offset)))
    }
}

impl Stage {
    fn take(gpu: &Gpu) -> Option<Self> {
        let idle = gpu.stages.lock().pop();
        idle.or_else(|| {
            Some(Self {
                queue: Queue::new(gpu.context().ok()?, Priority::Normal).ok()?,
                buffers: gpu.allocate(2 * CHUNK, MemoryKind::Host).ok()?,
            })
        })
    }

    /// # Safety
    /// The job's regions are valid.
    unsafe fn work(&self, job: &Job) -> Result<()> {
        // SAFETY: passed on from the caller. Nothing is in flight on return.
        let outcome = unsafe { self.stream(job) };
        outcome.and(self.queue.finish())
    }

    /// # Safety
    /// The job's regions are valid until the queue is idle.
    unsafe fn stream(&self, job: &Job) -> Result<()> {
        let start = |from, to, size| {
            let part = Transfer::linear(from, to, size, false);
            // SAFETY: one side is within the job and the other is a buffer that is not in use.
            unsafe { self.queue.submit(Work::Copy(&part), Tracking::Event) }
        };
        let copy = |from: Address, to: Address, size| {
            // SAFETY: likewise, and both are the host's memory.
            unsafe { (to as *mut u8).copy_from_nonoverlapping(from as *const u8, size) }
        };
        let mut in_flight: [Option<(Tick, Address, usize)>; 2] = [None; 2];
        for turn in (0..2).cycle() {
            let buffer = self.buffers + (turn * CHUNK) as Address;
            if let Some((tick, offset, size)) = in_flight[turn].take() {
                self.queue.wait(tick);
                if !job.to_gpu {
                    copy(buffer, job.target + offset, size);
                }
            }
            let Some((offset, size)) = job.take() else {
                match in_flight[1 - turn] {
                    Some(_) => continue,
                    None => break,
                }
            };
            let tick = if job.to_gpu {
                copy(job.source + offset, buffer, size);
                start(buffer, job.target + offset, size)?
            } else {
                start(job.source + offset, buffer, size)?
            };
            in_flight[turn] = Some((tick, offset, size));
        }
        Ok(())
    }
}
