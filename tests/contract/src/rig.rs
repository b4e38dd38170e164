//! A device with a queue, and short ways to give it work.

use crate::Array;
use bytemuck::Pod;
use rocclr::{
    Command, Device, Event, Grid, Kernel, LOCAL_ALIGN, Launch, MemoryKind, Operation, Program,
    Queue, QueueOptions, Result, Source, Tracking,
};
use std::sync::Arc;

/// Compiles OpenCL C 3.0.
pub fn compile(text: &str) -> Arc<Program> {
    crate::devices();
    let source = Source {
        text: text.into(),
        args: vec!["-cl-std=CL3.0".into()],
        directory: "/".into(),
        ..Source::default()
    };
    Program::compile(&source).unwrap_or_else(|error| panic!("{error}"))
}

/// A grid of one dimension.
pub fn line(groups: u32, group_size: u32) -> Grid {
    Grid {
        dimensions: 1,
        ..Grid::new([groups, 1, 1], [group_size, 1, 1])
    }
}

/// A kernel's argument.
pub enum Arg {
    Bytes(Vec<u8>),
    /// This many bytes of local memory.
    Local(usize),
}

impl Arg {
    pub fn value<T: Pod>(value: T) -> Self {
        Self::Bytes(bytemuck::bytes_of(&value).into())
    }
}

impl<T: Pod> Array<T> {
    pub fn arg(&self) -> Arg {
        Arg::value(self.address())
    }
}

/// Tests keep the memory that their commands name alive until the commands have ended.
pub struct Rig {
    pub device: &'static Device,
    pub queue: Queue,
}

impl Rig {
    pub fn new(device: &'static Device) -> Self {
        Self::with(device, QueueOptions::default())
    }

    pub fn with(device: &'static Device, options: QueueOptions) -> Self {
        let queue = Queue::new(device, options).unwrap();
        Self { device, queue }
    }

    pub fn array<T: Pod>(&self, contents: &[T]) -> Array<T> {
        Array::new(self.device, MemoryKind::Device, contents)
    }

    pub fn zeros<T: Pod>(&self, count: usize) -> Array<T> {
        self.array(&vec![T::zeroed(); count])
    }

    pub fn try_launch(&self, kernel: &Kernel, grid: Grid, args: &[Arg]) -> Result<Launch> {
        let info = kernel.info();
        assert_eq!(args.len(), info.params.len(), "arguments of {}", info.name);
        let (mut block, mut local_size) = (vec![0; info.args_size as usize], 0usize);
        for (param, arg) in info.params.iter().zip(args) {
            let place = &mut block[param.offset as usize..][..param.size as usize];
            match arg {
                Arg::Bytes(bytes) => place.copy_from_slice(bytes),
                Arg::Local(size) => {
                    let offset = local_size.next_multiple_of(LOCAL_ALIGN as usize);
                    place.copy_from_slice(&offset.to_ne_bytes());
                    local_size = offset + size;
                }
            }
        }
        kernel.launch(self.device, grid, &block, local_size)
    }

    pub fn launch(&self, kernel: &Kernel, grid: Grid, args: &[Arg]) -> Operation {
        let launch = self.try_launch(kernel, grid, args);
        Operation::Launch(launch.unwrap_or_else(|error| panic!("{error}")))
    }

    pub fn enqueue(&self, command: Command) -> Result<Option<Event>> {
        // SAFETY: see the type's comment.
        unsafe { self.queue.enqueue(command) }
    }

    /// Enqueues without an event.
    pub fn send(&self, operation: Operation) {
        self.enqueue(Command::new(operation)).unwrap();
    }

    /// Enqueues behind `waits`.
    pub fn track(&self, operation: Operation, waits: &[&Event]) -> Event {
        let mut command = Command::new(operation);
        command.waits.extend(waits.iter().copied().cloned());
        command.tracking = Tracking::Event;
        self.enqueue(command).unwrap().expect("it is tracked")
    }

    /// Waits for the queue, in which nothing may have failed.
    #[track_caller]
    pub fn finish(&self) {
        self.queue.finish();
        assert_eq!(self.queue.take_error(), None);
    }

    /// Runs the only kernel in `text` to its end.
    #[track_caller]
    pub fn run(&self, text: &str, grid: Grid, args: &[Arg]) {
        let program = compile(text);
        let kernel = program.kernel(&program.info().kernels[0].name).unwrap();
        self.send(self.launch(&kernel, grid, args));
        self.finish();
    }
}
