//! A device that tests step by hand.

use crate::backend::{Backend, DeviceQueue, Module, Report, Role, Target, Tick, Work};
use crate::cache::Code;
use crate::*;
use parking_lot::{Condvar, Mutex};
use std::sync::{Arc, mpsc};

/// Its memory is the host's, but it says otherwise, so that buffers migrate.
struct Fake {
    info: DeviceInfo,
    queues: mpsc::Sender<Arc<FakeQueue>>,
    copied: Arc<Mutex<Vec<usize>>>,
    allocated: Arc<Mutex<usize>>,
}

pub const MEMORY_SIZE: usize = 64 << 20;

#[derive(Default)]
pub struct FakeQueue {
    state: Mutex<FakeState>,
    stepped: Condvar,
}

#[derive(Default)]
struct FakeState {
    /// A fill is logged as its target, and a wait as zero.
    log: Vec<Address>,
    complete: Tick,
    reports: Vec<Report>,
    notices: Vec<(Tick, Box<dyn FnOnce() + Send>)>,
}

/// A fill of this address is refused.
pub const REFUSED: Address = 666;

impl Backend for Fake {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn target(&self) -> Target {
        Target::Nvptx { sm: 0, driver: 0 }
    }

    fn allocate(&self, size: usize, _: MemoryKind) -> Result<Address> {
        let mut allocated = self.allocated.lock();
        if *allocated + size > MEMORY_SIZE {
            return Err(Error::OutOfMemory);
        }
        *allocated += size;
        Ok(vec![0u8; size].leak().as_mut_ptr() as Address)
    }

    unsafe fn free(&self, _: Address, size: usize, _: MemoryKind) {
        *self.allocated.lock() -= size;
    }

    fn available_memory(&self) -> Result<u64> {
        Ok((MEMORY_SIZE - *self.allocated.lock()) as u64)
    }

    unsafe fn copy(&self, transfer: &Transfer) -> Result<()> {
        self.copied.lock().push(transfer.extent[0]);
        Ok(())
    }

    fn load(&self, _: &Code, _: Role) -> Result<Arc<dyn Module>> {
        Err(Error::Unsupported("the fake device runs no code".into()))
    }

    fn create_queue(&self, _: Priority) -> Result<Arc<dyn DeviceQueue>> {
        let queue = Arc::new(FakeQueue::default());
        self.queues.send(queue.clone()).unwrap();
        Ok(queue)
    }
}

impl DeviceQueue for FakeQueue {
    unsafe fn submit(&self, work: Work, _: Tracking) -> Result<Tick> {
        let mut state = self.state.lock();
        state.log.push(match work {
            Work::Fill(fill) if fill.target.address == REFUSED => return Err(Error::OutOfMemory),
            Work::Fill(fill) => fill.target.address,
            _ => 0,
        });
        Ok(state.log.len() as Tick)
    }

    fn poll(&self, reports: &mut Vec<Report>) -> Tick {
        let mut state = self.state.lock();
        reports.append(&mut state.reports);
        state.complete
    }

    fn wait(&self, tick: Tick) {
        self.stepped
            .wait_while(&mut self.state.lock(), |state| state.complete < tick);
    }

    fn notify(&self, tick: Tick, done: Box<dyn FnOnce() + Send>) {
        let mut state = self.state.lock();
        if state.complete < tick {
            state.notices.push((tick, done))
        } else {
            done()
        }
    }
}

impl FakeQueue {
    pub fn log(&self) -> Vec<Address> {
        self.state.lock().log.clone()
    }

    /// Ends the next piece of work.
    pub fn step(&self, failure: Option<Error>) {
        let mut state = self.state.lock();
        state.complete += 1;
        let tick = state.complete;
        state.reports.extend(failure.map(|error| Report {
            tick,
            outcome: Err(error),
        }));
        state
            .notices
            .extract_if(.., |(at, _)| *at == tick)
            .for_each(|(_, done)| done());
        self.stepped.notify_all();
    }

    /// Returns once the core, on whichever thread, has submitted this much.
    pub fn await_submitted(&self, count: usize) {
        while self.log().len() < count {
            std::thread::yield_now();
        }
    }
}

pub struct Bench {
    pub device: &'static Device,
    queues: mpsc::Receiver<Arc<FakeQueue>>,
    pub copied: Arc<Mutex<Vec<usize>>>,
    pub allocated: Arc<Mutex<usize>>,
}

impl Bench {
    pub fn new() -> Self {
        let ((sender, queues), copied) = (mpsc::channel(), Arc::new(Mutex::new(Vec::new())));
        let allocated = Arc::<Mutex<usize>>::default();
        let device = Device::new(Box::new(Fake {
            info: DeviceInfo {
                memory_size: MEMORY_SIZE as u64,
                ..DeviceInfo::default()
            },
            queues: sender,
            copied: copied.clone(),
            allocated: allocated.clone(),
        }));
        Self {
            device,
            queues,
            copied,
            allocated,
        }
    }

    pub fn queue(&self, out_of_order: bool) -> (Queue, Arc<FakeQueue>) {
        let queue = Queue::new(
            self.device,
            QueueOptions {
                out_of_order,
                ..QueueOptions::default()
            },
        )
        .unwrap();
        (queue, self.queues.recv().unwrap())
    }
}

pub fn command(label: Address, waits: &[&Event]) -> Command {
    let mut command = Command::new(Operation::Fill(Fill::linear(label, 1, &[0])));
    command.waits.extend(waits.iter().copied().cloned());
    command.tracking = Tracking::Event;
    command
}

pub fn send(queue: &Queue, command: Command) -> Event {
    // SAFETY: the fake device touches no memory.
    unsafe { queue.enqueue(command) }.unwrap().unwrap()
}

pub fn fill(label: Address) -> Node {
    Node::new(Step::Fill(Fill::linear(label, 1, &[0])))
}

pub fn replay(queue: &Queue, nodes: Vec<Node>) -> Event {
    let mut command = Graph::new(queue.device(), nodes, &[]).unwrap().replay();
    command.tracking = Tracking::Event;
    send(queue, command)
}
