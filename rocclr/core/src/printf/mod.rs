//! Collects what kernels print. The builtin library's `printf.cl` writes the records.

pub mod format;

use crate::{Address, Allocation, Device, MemoryKind, Result};
use format::Argument;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

/// Bytes of records in a buffer. At least half are free when a launch starts.
const CAPACITY: usize = 16 << 20;

const TAG_STRING: u32 = 2;
const TAG_LAST: u32 = 0x100;

#[repr(C)]
struct Header {
    /// Bytes of records reserved, including those that did not fit.
    used: AtomicU64,
    capacity: AtomicU64,
    next_message: AtomicU64,
    reserved: AtomicU64,
}

/// Followed by its payload, padded to 8 bytes.
#[repr(C)]
struct Record {
    message: AtomicU64,
    payload_size: AtomicU32,
    /// Zero until the rest has been written.
    tag: AtomicU32,
}

/// Host memory that the launches of one queue append to.
pub struct PrintfBuffer {
    memory: Arc<Allocation>,
    reader: Mutex<Reader>,
}

#[derive(Default)]
struct Reader {
    position: usize,
    /// Messages whose last record has not been read.
    open: HashMap<u64, Vec<Argument>>,
    reported_overflow: bool,
}

impl Device {
    /// The bytes that a launch is sure to have for what it prints.
    pub fn printf_size(&self) -> usize {
        CAPACITY / 2
    }
}

impl PrintfBuffer {
    /// The buffer for a queue's next launch. Each launch holds a reference until it is drained.
    pub fn for_launch(
        current: &mut Option<Arc<Self>>,
        device: &'static Device,
    ) -> Result<Arc<Self>> {
        match current {
            Some(buffer) if Arc::strong_count(buffer) == 1 => {
                buffer.clear(buffer.used().min(CAPACITY))
            }
            Some(buffer) if buffer.used() <= CAPACITY / 2 => {}
            _ => *current = None,
        }
        if let Some(buffer) = current {
            return Ok(buffer.clone());
        }
        let memory = Allocation::new(device, size_of::<Header>() + CAPACITY, MemoryKind::Host)?;
        let buffer = Self {
            memory,
            reader: Mutex::default(),
        };
        buffer.clear(CAPACITY);
        Ok(current.insert(Arc::new(buffer)).clone())
    }

    pub fn address(&self) -> Address {
        self.memory.address()
    }

    fn header(&self) -> &Header {
        // SAFETY: the allocation is aligned host memory that starts with a header.
        unsafe { &*(self.address() as *const Header) }
    }

    fn records(&self) -> *mut u8 {
        (self.address() as usize + size_of::<Header>()) as *mut u8
    }

    fn used(&self) -> usize {
        self.header().used.load(Ordering::Relaxed) as usize
    }

    /// Empties a buffer that no launch uses.
    fn clear(&self, dirty: usize) {
        // SAFETY: `dirty` is at most the capacity.
        unsafe { (self.address() as *mut u8).write_bytes(0, size_of::<Header>() + dirty) };
        self.header()
            .capacity
            .store(CAPACITY as u64, Ordering::Release);
        *self.reader.lock() = Reader::default();
    }

    /// Prints the messages that are complete, which include those of every finished launch.
    pub fn drain(&self) {
        let mut reader = self.reader.lock();
        let mut text = Vec::new();
        while let Some((record, tag, payload)) = self.record_at(reader.position) {
            reader.position += size_of::<Record>() + payload.len().next_multiple_of(8);
            let arguments = reader.open.entry(record).or_default();
            if tag & !TAG_LAST == TAG_STRING {
                arguments.push(Argument::String(payload.into()));
            } else {
                arguments.extend(
                    payload
                        .as_chunks()
                        .0
                        .iter()
                        .map(|&word| Argument::Word(u64::from_le_bytes(word))),
                );
            }
            if tag & TAG_LAST != 0 {
                format::message(arguments, &mut text);
                reader.open.remove(&record);
            }
        }
        write(&text, false);
        if self.used() > CAPACITY && !std::mem::replace(&mut reader.reported_overflow, true) {
            eprintln!(
                "clr-rs: kernels printed more than the {} MiB buffer holds; the rest is lost",
                CAPACITY >> 20
            );
        }
    }

    fn record_at(&self, position: usize) -> Option<(u64, u32, &[u8])> {
        let room = CAPACITY.checked_sub(position + size_of::<Record>())?;
        // SAFETY: the record is aligned and inside the buffer, and so is the payload once its size
        // has been checked. The tag is written last, and nothing changes after it.
        unsafe {
            let record = &*self.records().add(position).cast::<Record>();
            let tag = record.tag.load(Ordering::Acquire);
            let size = record.payload_size.load(Ordering::Relaxed) as usize;
            let payload = self.records().add(position + size_of::<Record>());
            (tag != 0 && size <= room).then(|| {
                (
                    record.message.load(Ordering::Relaxed),
                    tag,
                    std::slice::from_raw_parts(payload, size),
                )
            })
        }
    }
}

/// Prints a message in the form that AMD's device library sends, and returns its length.
pub fn print_packed(words: &[u64], is_error: bool) -> usize {
    let mut text = Vec::new();
    format::packed_message(words, &mut text);
    write(&text, is_error);
    text.len()
}

/// Writes through C's streams, so that the text keeps its place among the application's own.
fn write(text: &[u8], is_error: bool) {
    unsafe extern "C" {
        static mut stdout: *mut libc::FILE;
        static mut stderr: *mut libc::FILE;
    }
    if !text.is_empty() {
        // SAFETY: the C library keeps both valid, and the pointer and length describe `text`.
        unsafe {
            let stream = if is_error { stderr } else { stdout };
            libc::fwrite(text.as_ptr().cast(), 1, text.len(), stream);
            libc::fflush(stream);
        }
    }
}
