//! The thread that plays the GPUs. It gives each queue a turn: one packet, or a slice of a kernel.

use std::panic::AssertUnwindSafe;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::*};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use libc::EINVAL;
use parking_lot::{Mutex, MutexGuard};

use crate::abi::{CreateQueue, MemoryException, UpdateQueue};
use crate::aql::Aql;
use crate::gpu::{Failure, Gpu, Kind, Outcome};
use crate::memory::{self, DOORBELLS};
use crate::sdma::Sdma;
use crate::{Driver, PAGE, Result, SETTINGS, log, report, topology};

/// What a doorbell holds after the engine has seen it.
const SILENT: u64 = u64::MAX;

/// Doorbells and signals are plain memory, so the engine polls. It spins for a while after any work,
/// and then sleeps for a quarter of the time that it has been idle.
const SPIN: Duration = Duration::from_micros(30);
/// With kernels off, the host is being timed, and should not wait for the engine to wake up.
const SPIN_WHILE_TIMING: Duration = Duration::from_millis(5);
const LONGEST_SLEEP: Duration = Duration::from_millis(1);

/// A queue's packets, and what is done with them.
pub trait Ring: Send {
    /// The doorbell has been rung with `value`.
    fn ring(&mut self, gpu: &Gpu, value: u64) -> Outcome<()>;

    fn has_work(&self) -> bool;

    /// Does a bounded piece of the work, or returns false if it has to wait.
    fn step(&mut self, gpu: &Gpu) -> Outcome<bool>;

    /// Passes an exception's number on to the runtime.
    fn raise(&self, gpu: &Gpu, exception: u32) -> Outcome<()>;
}

struct Queue {
    id: u32,
    gpu: usize,
    doorbell: &'static AtomicU64,
    ring: Box<dyn Ring>,
    suspended: bool,
    failed: bool,
}

impl Queue {
    fn step(&mut self, driver: &Driver) -> Outcome<bool> {
        let rung = self.doorbell.load(Relaxed) != SILENT;
        if self.suspended || self.failed || !rung && !self.ring.has_work() {
            return Ok(false);
        }
        let gpu = Gpu::lock(driver, self.gpu);
        if rung {
            self.ring.ring(&gpu, self.doorbell.swap(SILENT, AcqRel))?;
        }
        Ok(self.ring.has_work() && self.ring.step(&gpu)?)
    }
}

#[derive(Default)]
pub struct Engine {
    queues: Mutex<Vec<Queue>>,
    thread: OnceLock<Thread>,
}

impl Engine {
    pub fn create(&self, driver: &'static Driver, request: &mut CreateQueue) -> Result<()> {
        let gpu = topology::gpu_index(request.gpu_id)?;
        if !request.ring_size.is_power_of_two() || !request.ring.is_multiple_of(256) {
            return Err(EINVAL);
        }
        let mut queues = self.queues.lock();
        let id = (0..DOORBELLS as u32).find(|&id| queues.iter().all(|queue| queue.id != id));
        request.id = id.ok_or(libc::ENOMEM)?;
        let (name, ring): (_, Box<dyn Ring>) = match request.kind {
            1 => ("SDMA", Box::new(Sdma::new(request))),
            2 => ("AQL", Box::new(Aql::new(request))),
            _ => return Err(libc::ENOTSUP),
        };
        let ((handle, page), offset) = (&driver.memory.doorbells[gpu], 8 * u64::from(request.id));
        request.doorbell_offset = memory::offset_of(*handle) + offset;
        // SAFETY: the page has a doorbell for each id, and lives as long as the driver.
        let doorbell = unsafe { AtomicU64::from_ptr((page.host + offset) as *mut u64) };
        doorbell.store(SILENT, Relaxed);
        log!("GPU {gpu}: queue {} takes {name} packets", request.id);
        queues.push(Queue {
            id: request.id,
            gpu,
            doorbell,
            ring,
            suspended: request.percentage == 0,
            failed: false,
        });
        self.thread.get_or_init(|| start(driver)).unpark();
        Ok(())
    }

    /// Abandons whatever the queue was doing.
    pub fn destroy(&self, id: u32) -> Result<()> {
        let mut queues = self.queues.lock();
        let index = queues.iter().position(|queue| queue.id == id);
        queues.remove(index.ok_or(EINVAL)?);
        Ok(())
    }

    pub fn update(&self, request: &UpdateQueue) -> Result<()> {
        let mut queues = self.queues.lock();
        let queue = queues.iter_mut().find(|queue| queue.id == request.id);
        queue.ok_or(EINVAL)?.suspended = request.percentage == 0;
        Ok(())
    }

    /// Cuts the engine's sleep short, since there may be work.
    pub fn wake(&self) {
        if let Some(thread) = self.thread.get() {
            thread.unpark();
        }
    }
}

fn start(driver: &'static Driver) -> Thread {
    let body = || {
        // A test should fail rather than hang.
        let _ = std::panic::catch_unwind(AssertUnwindSafe(|| run(driver)));
        std::process::abort()
    };
    let thread = thread::Builder::new()
        .name("emulated GPU".into())
        .spawn(body);
    thread.expect("a thread starts").thread().clone()
}

fn run(driver: &Driver) {
    // SAFETY: this only makes the thread's short sleeps end on time.
    unsafe { libc::prctl(libc::PR_SET_TIMERSLACK, 1000_u64) };
    let spin = if SETTINGS.kernels {
        SPIN
    } else {
        SPIN_WHILE_TIMING
    };
    let mut idle_since = None;
    loop {
        let mut queues = driver.engine.queues.lock();
        let mut worked = false;
        for index in 0..queues.len() {
            match queues[index].step(driver) {
                Ok(progress) => worked |= progress,
                Err(failure) => stop(driver, &mut queues, index, failure),
            }
        }
        MutexGuard::unlock_fair(queues);
        if worked {
            idle_since = None;
            continue;
        }
        match idle_since.get_or_insert_with(Instant::now).elapsed() {
            idle if idle < spin => std::hint::spin_loop(),
            idle => thread::park_timeout((idle / 4).min(LONGEST_SLEEP)),
        }
    }
}

/// The packet that failed never completes, nor does any behind it.
fn stop(driver: &Driver, queues: &mut [Queue], index: usize, Failure(kind, description): Failure) {
    let Queue { id, gpu, .. } = queues[index];
    report(format_args!("GPU {gpu}, queue {id}: {description}"));
    match kind {
        Kind::Queue(exception) => {
            queues[index].failed = true;
            let raised = queues[index]
                .ring
                .raise(&Gpu::lock(driver, gpu), exception as u32);
            if let Err(failure) = raised {
                stop(driver, queues, index, failure);
            }
        }
        Kind::Page { address, mapped } => {
            for queue in queues {
                queue.failed |= queue.gpu == gpu;
            }
            let exception = MemoryException {
                not_present: u32::from(!mapped),
                read_only: u32::from(mapped),
                no_execute: 0,
                imprecise: 0,
                address: address & !(PAGE - 1),
                gpu_id: topology::gpu_id(gpu),
                error_type: 0,
            };
            if !driver.events.raise(exception) {
                // SAFETY: always sound. It is what the real driver does to a process that does not listen.
                unsafe { libc::raise(libc::SIGSEGV) };
            }
        }
    }
}
