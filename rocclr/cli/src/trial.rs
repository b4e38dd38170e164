//! A small kernel that takes the whole path from source to result.

use rocclr::{
    Address, Allocation, Command, Device, Error, Grid, MemoryKind, Operation, Program, Queue,
    QueueOptions, Result, Source, Transfer,
};
use std::sync::Arc;

const GROUPS: u32 = 4;
const GROUP_SIZE: u32 = 64;
const COUNT: usize = (GROUPS * GROUP_SIZE) as usize;

pub fn compile() -> Result<Arc<Program>> {
    // `__TIME__` keeps the result out of the cache, which could answer for a broken compiler.
    let text = "kernel void squares(global uint *out) {
        size_t i = get_global_id(0);
        out[i] = i * i + 0 * sizeof(__TIME__);
    }";
    Program::compile(&Source {
        text: text.into(),
        directory: "/".into(),
        ..Source::default()
    })
}

pub fn run(program: &Arc<Program>, device: &'static Device) -> Result<()> {
    let mut squares = [0u32; COUNT];
    let memory = Allocation::new(device, size_of_val(&squares), MemoryKind::Device)?;
    let grid = Grid::new([GROUPS, 1, 1], [GROUP_SIZE, 1, 1]);
    let args = memory.address().to_ne_bytes();
    let launch = program.kernel("squares")?.launch(device, grid, &args, 0)?;
    let host = squares.as_mut_ptr() as Address;
    let read = Transfer::linear(memory.address(), host, memory.size(), true);
    let queue = Queue::new(device, QueueOptions::default())?;
    for operation in [Operation::Launch(launch), Operation::Copy(read)] {
        let mut command = Command::new(operation);
        command.blocking = true;
        // SAFETY: both sides hold `COUNT` numbers and outlive the command, which blocks.
        unsafe { queue.enqueue(command) }?;
    }
    match (0..).zip(squares).find(|&(i, square)| square != i * i) {
        Some((i, square)) => Err(Error::Fault(format!("it made {square} the square of {i}"))),
        None => Ok(()),
    }
}
