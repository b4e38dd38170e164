//! Answers the calls that AMD's device library makes to the host: printf, assert and its heap.
//!
//! A wave takes a packet from one stack, fills it, pushes it on another, raises a signal, and waits
//! until the packet is no longer flagged.

use crate::device::{Gpu, lazily};
use crate::memory::Block;
use crate::ring::Ring;
use crate::signal::Signal;
use parking_lot::Mutex;
use rocclr_core::backend::print_packed;
use rocclr_core::{Address, Error, MemoryKind, Result};
use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

const PRINTF: u32 = 2;
const MEMORY: u32 = 3;

/// The first word of each part of a message has these flags, a length and the message's number.
const FIRST: u64 = 1;
const LAST: u64 = 2;

/// The library's record of its heap, which starts out empty when all zero.
const HEAP_SIZE: usize = 128 << 10;

#[repr(C)]
struct Buffer {
    headers: *mut Header,
    payloads: *mut [Payload; 64],
    doorbell: u64,
    /// A link is a packet's index under the mask, with a tag above it. Zero ends a stack.
    free: u64,
    ready: AtomicU64,
    index_mask: u64,
}

#[repr(C)]
struct Header {
    next: u64,
    lanes: u64,
    service: u32,
    is_waiting: AtomicU32,
}

/// One lane's request, and then its answer.
type Payload = [u64; 8];

/// The buffer of one ring.
pub struct Hostcalls {
    memory: Block,
    doorbell: Signal,
    count: usize,
}

#[derive(Default)]
pub struct Heap(OnceLock<Address>);

impl Gpu {
    pub fn foreign_heap(&'static self) -> Result<Address> {
        lazily(&self.heap.0, || self.allocate_zeroed(HEAP_SIZE)).copied()
    }
}

impl Ring {
    /// Call this only as the ring's writer.
    pub fn hostcall_buffer(&self) -> Result<Address> {
        let start = || {
            let (calls, gpu) = (Arc::new(Hostcalls::new(self.gpu)?), self.gpu);
            let (served, thread) = (calls.clone(), std::thread::Builder::new());
            let started = thread
                .name("clr-hostcall".into())
                .spawn(move || served.serve(gpu));
            started.map_err(|error| Error::System(format!("cannot start a thread: {error}")))?;
            Ok(calls)
        };
        lazily(&self.hostcalls, start).map(|calls| calls.memory.address())
    }
}

impl Hostcalls {
    /// The library counts on a packet for each wave that can be resident.
    fn new(gpu: &Gpu) -> Result<Self> {
        let waves = gpu.info.max_resident_items / gpu.id.default_wave_size();
        let count = (gpu.info.compute_units * waves).max(2) as usize;
        let size = size_of::<Buffer>() + count * (size_of::<Header>() + size_of::<[Payload; 64]>());
        let calls = Self {
            memory: gpu.memory.zeroed_host_block(size)?,
            doorbell: Signal::new()?,
            count,
        };
        let ((headers, payloads), tag) = (calls.packets(), count.next_power_of_two() as u64);
        // SAFETY: the memory is new, and has room for the buffer and all packets.
        unsafe {
            (0..count - 1).for_each(|index| (*headers.add(index)).next = tag + index as u64 + 1);
            (calls.memory.address() as *mut Buffer).write(Buffer {
                headers,
                payloads,
                doorbell: calls.doorbell.handle().handle,
                free: tag,
                ready: AtomicU64::new(0),
                index_mask: tag - 1,
            });
        }
        Ok(calls)
    }

    fn packets(&self) -> (*mut Header, *mut [Payload; 64]) {
        let headers = (self.memory.address() as *mut Buffer)
            .wrapping_add(1)
            .cast::<Header>();
        (headers, headers.wrapping_add(self.count).cast())
    }

    fn serve(&self, gpu: &'static Gpu) {
        let (mut services, (headers, payloads)) = (Services::default(), self.packets());
        // SAFETY: the memory starts with the buffer.
        let ready = unsafe { &(*(self.memory.address() as *const Buffer)).ready };
        while gpu.check().is_ok() {
            let rung = self.doorbell.load();
            let mut link = ready.swap(0, Ordering::Acquire);
            if link == 0 {
                self.doorbell.wait_while(rung, Duration::from_secs(1));
            }
            while link != 0 {
                let index = link as usize & (self.count.next_power_of_two() - 1);
                if index >= self.count {
                    gpu.fail(Error::Fault(
                        "a kernel has overwritten its buffer for calls to the host".into(),
                    ));
                    return;
                }
                // SAFETY: the index is in range, and the packet is ours until its flag is cleared.
                let (header, lanes) = unsafe { (&*headers.add(index), &mut *payloads.add(index)) };
                link = header.next;
                for lane in (0..64).filter(|lane| header.lanes >> lane & 1 != 0) {
                    services.answer(gpu, header.service, &mut lanes[lane]);
                }
                header.is_waiting.store(0, Ordering::Release);
            }
        }
    }
}

#[derive(Default)]
struct Services {
    /// The words so far of each message that has not ended.
    messages: HashMap<u64, Vec<u64>>,
    last_number: u64,
}

/// What the device library has allocated, through any ring.
static SLABS: Mutex<BTreeSet<Address>> = Mutex::new(BTreeSet::new());

impl Services {
    fn answer(&mut self, gpu: &Gpu, service: u32, payload: &mut Payload) {
        match (service, payload[0]) {
            (PRINTF, _) => self.print(payload),
            (MEMORY, 0) => {
                let slab = gpu
                    .memory
                    .allocate(payload[1] as usize, MemoryKind::Device)
                    .ok();
                SLABS.lock().extend(slab);
                payload[0] = slab.unwrap_or(0);
            }
            (MEMORY, slab) => {
                if SLABS.lock().remove(&slab) {
                    // SAFETY: it was allocated above, and the library has given it up.
                    unsafe { gpu.memory.free(slab) };
                }
            }
            _ => drop(gpu.fail(Error::Fault(format!(
                "a kernel asked the host for service {service}, which it lacks"
            )))),
        }
    }

    fn print(&mut self, [head, words @ ..]: &mut Payload) {
        if *head & FIRST != 0 {
            self.last_number += 1;
            *head = self.last_number << 8 | *head & 0xff & !FIRST;
        }
        let (number, length) = (*head >> 8, (*head >> 5 & 7) as usize);
        self.messages
            .entry(number)
            .or_default()
            .extend(&words[..length]);
        if *head & LAST != 0 {
            let message = self.messages.remove(&number).unwrap_or_default();
            let print = |(stream, rest): (&u64, _)| print_packed(rest, *stream & 1 != 0) as u64;
            *head = message.split_first().map_or(0, print);
        }
    }
}
