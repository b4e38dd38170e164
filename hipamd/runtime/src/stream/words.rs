//! Stream commands that write a word of memory, or wait until it has some value.
//!
//! The host does the waiting, since a device that waited could stall other streams.

use super::{Stream, StreamId};
use crate::boundary::{Pointer, slice};
use crate::error::{Code, Result, check_flags};
use crate::memory::ranges::{self, Block};
use crate::settings::Waits;
use crate::{graph, process};
use rocclr::{Command, Fill, MemoryKind, Operation, Transfer};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Acquire};
use std::time::Duration;

entry_points! {
    hipStreamWaitValue32(stream: StreamId, address: Pointer, value: u32, flags: u32, mask: u32) =>
        run_one(stream, Parameters::new(WAIT_32, address, value.into(), flags), mask.into());
    hipStreamWaitValue64(stream: StreamId, address: Pointer, value: u64, flags: u32, mask: u64) =>
        run_one(stream, Parameters::new(WAIT_64, address, value, flags), mask);
    hipStreamWriteValue32(stream: StreamId, address: Pointer, value: u32, flags: u32) =>
        run_one(stream, Parameters::new(WRITE_32, address, value.into(), flags), 0);
    hipStreamWriteValue64(stream: StreamId, address: Pointer, value: u64, flags: u32) =>
        run_one(stream, Parameters::new(WRITE_64, address, value, flags), 0);
    hipStreamBatchMemOp(stream: StreamId, count: u32, operations: Pointer, flags: u32) =>
        check_flags(flags, 0).and_then(|()| Batch::read(operations, count)?.submit(stream));
}

const WAIT_32: u32 = 1;
const WRITE_32: u32 = 2;
const FLUSH: u32 = 3;
const WAIT_64: u32 = 4;
const WRITE_64: u32 = 5;
const BARRIER: u32 = 6;

const MOST_OPERATIONS: u32 = 256;
const LONGEST_NAP: Duration = Duration::from_millis(1);

/// `hipStreamBatchMemOpParams`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Parameters {
    operation: u32,
    address: Pointer,
    value: u64,
    flags: u32,
    unused: [u64; 2],
}

/// Checked operations, in order.
#[derive(Clone)]
pub struct Batch {
    /// As the application gave them.
    pub parameters: Arc<[Parameters]>,
    steps: Arc<[Step]>,
}

#[derive(Clone)]
struct Step {
    block: Block,
    address: Pointer,
    size: usize,
    value: u64,
    mask: u64,
    /// Whether a word, with the value and the mask, ends the wait. A write has none.
    condition: Option<fn(u64, u64, u64) -> bool>,
}

impl Parameters {
    fn new(operation: u32, address: Pointer, value: u64, flags: u32) -> Self {
        Self {
            operation,
            address,
            value,
            flags,
            ..Self::default()
        }
    }

    /// Nothing for a fence, as a stream's commands already see each other's writes.
    fn check(&self, mask: u64) -> Result<Option<Step>> {
        let size = match self.operation {
            WAIT_32 | WRITE_32 => 4,
            WAIT_64 | WRITE_64 => 8,
            FLUSH | BARRIER => return Ok(None),
            other => {
                return Err(
                    Code::InvalidValue.because(format_args!("{other} is no memory operation"))
                );
            }
        };
        let condition: Option<fn(u64, u64, u64) -> bool> = match (self.operation, self.flags) {
            (WRITE_32 | WRITE_64, 0 | 1) => None,
            (WAIT_32 | WAIT_64, 0) => Some(|word, value, mask| word & mask >= value),
            (WAIT_32 | WAIT_64, 1) => Some(|word, value, mask| word & mask == value),
            (WAIT_32 | WAIT_64, 2) => Some(|word, value, mask| word & mask & value != 0),
            (WAIT_32 | WAIT_64, 3) => Some(|word, value, mask| !(word | value) & mask != 0),
            (_, flags) => {
                return Err(Code::InvalidValue.because(format_args!("unknown flags {flags:#x}")));
            }
        };
        let (address, block) = (self.address, ranges::get(self.address)?);
        block.check_holds(address, size)?;
        if !address.0.is_multiple_of(size as u64) {
            return Err(Code::InvalidValue
                .because(format_args!("{address:?} is not aligned to {size} bytes")));
        }
        let bits = u64::MAX >> (64 - 8 * size);
        Ok(Some(Step {
            block,
            address,
            size,
            value: self.value & bits,
            mask: mask & bits,
            condition,
        }))
    }
}

impl Step {
    fn read(&self) -> rocclr::Result<u64> {
        let device = self.block.context.device;
        let mut word = 0;
        if self.block.kind() == MemoryKind::Device && !device.info().shares_host_memory {
            let transfer = Transfer::linear(self.address.0, &raw mut word as u64, self.size, true);
            // SAFETY: `block` keeps the source alive, and the target is large enough.
            unsafe { device.copy(&transfer) }?;
            return Ok(word);
        }
        // SAFETY: `block` keeps the aligned word alive, and the host can reach it.
        word = unsafe {
            match self.size {
                4 => AtomicU32::from_ptr(self.address.cast())
                    .load(Acquire)
                    .into(),
                _ => AtomicU64::from_ptr(self.address.cast()).load(Acquire),
            }
        };
        Ok(word)
    }

    fn command(&self) -> Command {
        let Some(holds) = self.condition else {
            let fill = Fill::linear(
                self.address.0,
                self.size,
                &self.value.to_le_bytes()[..self.size],
            );
            let mut command = Command::new(Operation::Fill(fill));
            command.keeps.push(Arc::new(self.block.clone()));
            return command;
        };
        let (step, open) = (self.clone(), process::OpenWait::begin());
        Command::new(Operation::Host(Box::new(move || {
            let _open = open;
            let mut nap = Duration::from_micros(1);
            while !holds(step.read()?, step.value, step.mask) {
                std::thread::sleep(nap);
                nap = LONGEST_NAP.min(nap * 2);
            }
            Ok(())
        })))
    }
}

impl Batch {
    /// Reads the application's array.
    pub fn read(operations: Pointer, count: u32) -> Result<Self> {
        if !(1..=MOST_OPERATIONS).contains(&count) {
            return Err(Code::InvalidValue.because(format_args!(
                "a batch has from 1 to {MOST_OPERATIONS} operations"
            )));
        }
        // SAFETY: the application passed this many.
        Self::new(unsafe { slice(operations, count as usize) }?, u64::MAX)
    }

    fn new(parameters: &[Parameters], mask: u64) -> Result<Self> {
        let steps = parameters
            .iter()
            .filter_map(|one| one.check(mask).transpose());
        Ok(Self {
            steps: steps.collect::<Result<_>>()?,
            parameters: parameters.into(),
        })
    }

    /// Adds its commands to a stream that is not capturing.
    pub fn enqueue(&self, stream: &Stream) -> Result<()> {
        let is_foreign = |step: &Step| {
            step.block.kind() == MemoryKind::Device && step.block.context != stream.context
        };
        if self
            .steps
            .iter()
            .any(|step| step.condition.is_none() && is_foreign(step))
        {
            return Err(Code::InvalidValue.because("the word to write is on another device"));
        }
        for step in self.steps.iter() {
            // SAFETY: the command keeps its word alive.
            unsafe { stream.enqueue(step.command(), Waits::default()) }?;
        }
        Ok(())
    }

    fn submit(self, stream: StreamId) -> Result<()> {
        let stream = stream.resolve()?;
        match graph::capture(&stream, || {
            Ok(graph::Task::MemoryOperations(self.clone(), stream.context))
        })? {
            true => Ok(()),
            false => self.enqueue(&stream),
        }
    }
}

fn run_one(stream: StreamId, parameters: Parameters, mask: u64) -> Result<()> {
    Batch::new(&[parameters], mask)?.submit(stream)
}
