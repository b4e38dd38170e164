//! The device memory in which kernels record what they enqueue. The layouts are those of the
//! builtin library's `enqueue/log.h`.

use super::MAX_EVENTS;
use rocclr::{Address, Allocation, Device, Error, MemoryKind, Result, Transfer};
use std::sync::Arc;

/// How many launches can write to a log at a time. Each is told its number in the low bits of the
/// log's address. All share the log's room, so more would leave each less.
pub const WRITERS: usize = 64;
const _: () = assert!(WRITERS <= rocclr::ALIGNMENT);

/// Room for notices in even the smallest log: several for each event that may be in use.
const LEAST_NOTICES: usize = 4 * MAX_EVENTS as usize;

/// A type that the log holds.
///
/// # Safety
/// It has no padding, and any bits are a value of it.
unsafe trait Plain: Copy {}

macro_rules! records {
    ($($(#[$note:meta])* $name:ident [$size:literal] { $($field:ident: $type:ty,)* })*) => {$(
        $(#[$note])*
        #[derive(Clone, Copy, Default)]
        #[repr(C)]
        pub struct $name { $(pub $field: $type,)* }
        const _: () = assert!(size_of::<$name>() == $size && 0 $(+ size_of::<$type>())* == $size);
        // SAFETY: the fields are integers, and the assertion rules out padding.
        unsafe impl Plain for $name {}
    )*};
}

// SAFETY: it is an integer.
unsafe impl Plain for u64 {}

records! {
    /// The limits of a block on the device.
    Block [12] {
        max_group_size: u32,
        local_size: u32,
        literal_size: u32,
    }
    /// The fixed part of a kernel or a marker.
    Head [96] {
        size: u32,
        parent: u32,
        block: u32,
        timed: u32,
        wait_count: u32,
        local_count: u32,
        event: u64,
        dimensions: u32,
        group: [u32; 3],
        offset: [u64; 3],
        range: [u64; 3],
    }
    /// Something that a kernel has done to an event.
    Notice [24] {
        event: u64,
        verb: u64,
        operand: u64,
    }
    Timing [24] {
        event: u64,
        durations: [u64; 2],
    }
    Header [128] {
        command_bytes: u64,
        command_end: u64,
        notice_count: u64,
        newest_event: u64,
        refusal: i64,
        default_queue: u64,
        command_capacity: u64,
        notice_capacity: u64,
        timing_count: u64,
        commands: Address,
        notices: Address,
        timings: Address,
        blocks: Address,
        max_group_dims: [u32; 3],
        max_group_counts: [u32; 3],
    }
}

/// [`Head::block`] of a marker.
pub const MARKER: u32 = !0;
pub const NO_EVENT: u64 = !0;

/// [`Notice::verb`].
pub const RETAIN: u64 = 0;
pub const RELEASE: u64 = 1;
pub const SET_STATUS: u64 = 2;
pub const CAPTURE: u64 = 3;

/// A kernel or a marker that has been enqueued.
pub struct Record<'a> {
    pub head: Head,
    pub waits: &'a [u64],
    pub local_sizes: &'a [u64],
    pub literal: &'a [u64],
}

/// What kernels have written.
#[derive(Default)]
pub struct Entries {
    commands: Vec<u64>,
    pub notices: Vec<Notice>,
    /// The detailed code of some enqueue that has failed, or zero.
    pub refusal: i64,
}

pub fn damaged() -> Error {
    Error::Fault("a kernel has overwritten the memory of a device queue".into())
}

impl Entries {
    pub fn records(&self) -> impl Iterator<Item = Result<Record<'_>>> {
        let mut rest = &self.commands[..];
        std::iter::from_fn(move || {
            (!rest.is_empty()).then(|| {
                let record = Record::take(&mut rest);
                record.ok_or_else(damaged).inspect_err(|_| rest = &[])
            })
        })
    }
}

impl<'a> Record<'a> {
    fn take(words: &mut &'a [u64]) -> Option<Self> {
        const HEAD: usize = size_of::<Head>() / 8;
        // SAFETY: a head is plain, and as large and as aligned as these words.
        let head = unsafe { words.get(..HEAD)?.as_ptr().cast::<Head>().read() };
        let mut tail = words.split_off(..head.size as usize / 8)?.get(HEAD..)?;
        Some(Self {
            head,
            waits: tail.split_off(..head.wait_count as usize)?,
            local_sizes: tail.split_off(..head.local_count as usize)?,
            literal: tail,
        })
    }
}

pub struct Log {
    memory: Arc<Allocation>,
    /// What kernels find at the start of `memory`.
    header: Header,
}

impl Log {
    /// A log with room for `capacity` bytes of commands. It is in `spare` if that is large enough.
    pub fn new(
        device: &'static Device,
        spare: Option<Arc<Allocation>>,
        capacity: usize,
        default_queue: u64,
        blocks: &[Block],
    ) -> Result<Self> {
        let notice_capacity = LEAST_NOTICES.max(capacity / size_of::<Notice>());
        let mut end = size_of::<Header>();
        let offsets = [
            size_of_val(blocks),
            capacity,
            notice_capacity * size_of::<Notice>(),
            MAX_EVENTS as usize * size_of::<Timing>(),
        ]
        .map(|size| {
            let start = end;
            end += size.next_multiple_of(rocclr::ALIGNMENT);
            start as u64
        });
        let memory = match spare.filter(|spare| spare.size() >= end) {
            Some(spare) => spare,
            None => Allocation::new(device, end, MemoryKind::Device)?,
        };
        let [table, commands, notices, timings] = offsets.map(|offset| memory.address() + offset);
        let header = Header {
            default_queue,
            command_capacity: capacity as u64,
            notice_capacity: notice_capacity as u64,
            commands,
            notices,
            timings,
            blocks: table,
            max_group_dims: device.info().max_group_dims,
            max_group_counts: device.info().max_group_counts,
            ..Header::default()
        };
        let log = Self { memory, header };
        log.write(table, blocks)?;
        Ok(log)
    }

    pub fn memory(&self) -> &Arc<Allocation> {
        &self.memory
    }

    /// Shows kernels the times of complete events. They are in the order of the events.
    pub fn publish(&mut self, timings: &[Timing]) -> Result<()> {
        let newest = &timings[timings.len().saturating_sub(MAX_EVENTS as usize)..];
        self.header.timing_count = newest.len() as u64;
        self.write(self.header.timings, newest)
    }

    /// Empties it for further launches.
    pub fn open(&self) -> Result<()> {
        self.write(self.memory.address(), &[self.header])
    }

    /// What the launches since [`Self::open`] have written. They have all ended.
    pub fn drain(&mut self) -> Result<Entries> {
        let (own, now) = (
            self.header,
            self.read::<Header>(self.memory.address(), 1)?[0],
        );
        self.header.newest_event = now.newest_event;
        if now.notice_count > own.notice_capacity {
            return Err(Error::OutOfResources(format!(
                "kernels made {} calls on events, and their device queues have room for {}",
                now.notice_count, own.notice_capacity
            )));
        }
        let end = match now.command_bytes > own.command_capacity {
            true => now.command_end.min(own.command_capacity),
            false => now.command_bytes,
        };
        Ok(Entries {
            commands: self.read(own.commands, end / 8)?,
            notices: self.read(own.notices, now.notice_count)?,
            refusal: now.refusal,
        })
    }

    fn read<T: Plain + Default>(&self, source: Address, count: u64) -> Result<Vec<T>> {
        let mut values = vec![T::default(); count as usize];
        let size = size_of_val(&values[..]);
        // SAFETY: the callers stay within their part of the log, and any bits are a `T`.
        unsafe { self.copy(source, values.as_mut_ptr() as Address, size) }?;
        Ok(values)
    }

    fn write<T: Plain>(&self, target: Address, values: &[T]) -> Result<()> {
        // SAFETY: the callers stay within their part of the log.
        unsafe { self.copy(values.as_ptr() as Address, target, size_of_val(values)) }
    }

    /// # Safety
    /// One side is in the log, the other is the host's, and both hold `size` bytes.
    unsafe fn copy(&self, source: Address, target: Address, size: usize) -> Result<()> {
        let device = self.memory.device();
        if !device.info().shares_host_memory {
            // SAFETY: passed on from the caller.
            return unsafe { device.copy(&Transfer::linear(source, target, size, true)) };
        }
        // SAFETY: passed on from the caller.
        unsafe { (target as *mut u8).copy_from(source as *const u8, size) };
        Ok(())
    }
}
