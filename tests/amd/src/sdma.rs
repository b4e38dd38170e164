//! A copy engine's queue, with the packets that the runtime writes for it.

use clr_rdna3::Machine;

use crate::abi::{CreateQueue, Exception};
use crate::engine::Ring;
use crate::gpu::{Failure, Gpu, Outcome, join};
use crate::log;

const NOP: u8 = 0;
const COPY: u8 = 1;
const FENCE: u8 = 5;
const TRAP: u8 = 6;
const POLL: u8 = 8;
const ATOMIC: u8 = 10;
const FILL: u8 = 11;
const TIMESTAMP: u8 = 13;
const CACHE_REQUEST: u8 = 17;

const ADD_64: u32 = 47;
/// The top bits of a poll that waits for memory to equal a value.
const MEMORY_EQUALS: u32 = 0xb;

pub struct Sdma {
    id: u32,
    ring: u64,
    size: u64,
    read_pointer: u64,
    /// In bytes since the queue was made.
    read: u64,
    written: u64,
}

impl Ring for Sdma {
    fn ring(&mut self, _: &Gpu, value: u64) -> Outcome<()> {
        self.written = value;
        Ok(())
    }

    fn has_work(&self) -> bool {
        self.read < self.written
    }

    fn step(&mut self, gpu: &Gpu) -> Outcome<bool> {
        let Some(words) = self.execute(gpu, self.ring + self.read % self.size)? else {
            return Ok(false);
        };
        self.read += 4 * u64::from(words);
        gpu.store64(self.read_pointer, self.read)?;
        Ok(true)
    }

    /// A real engine would hang until the GPU is reset, at which the runtime aborts.
    fn raise(&self, _: &Gpu, _: u32) -> Outcome<()> {
        std::process::abort()
    }
}

impl Sdma {
    pub fn new(request: &CreateQueue) -> Self {
        Self {
            id: request.id,
            ring: request.ring,
            size: request.ring_size.into(),
            read_pointer: request.read_pointer,
            read: 0,
            written: 0,
        }
    }

    /// Returns the length of the packet in words, or `None` if it has to wait.
    fn execute(&self, gpu: &Gpu, at: u64) -> Outcome<Option<u32>> {
        let header = gpu.load32(at)?;
        let [operation, variant, ..] = header.to_le_bytes();
        Ok(Some(match (operation, variant) {
            (NOP, 0) => 1 + (header >> 16 & 0x3fff),
            (COPY, 0) => {
                let packet: [u32; 7] = gpu.words(at)?;
                let (from, to) = (join(&packet[3..]), join(&packet[5..]));
                let size = u64::from(packet[1] & 0x3fff_ffff) + 1;
                log!(
                    "queue {}: copy {size:#x} bytes from {from:#x} to {to:#x}",
                    self.id
                );
                gpu.copy(to, from, size)?;
                7
            }
            (COPY, 4) => copy_box(gpu, &gpu.words(at)?).map(|()| 13)?,
            (FENCE, 0) => {
                let packet: [u32; 4] = gpu.words(at)?;
                gpu.store32(join(&packet[1..]), packet[3])?;
                4
            }
            (TRAP, 0) => {
                gpu.interrupt(gpu.load32(at + 4)? & 0x0fff_ffff);
                2
            }
            // With nothing else set, this flushes the host's path to the GPU's memory.
            (POLL, 0) if header == POLL.into() => 6,
            (POLL, 0) if header >> 28 == MEMORY_EQUALS => {
                let packet: [u32; 6] = gpu.words(at)?;
                if gpu.load32(join(&packet[1..]))? & packet[4] != packet[3] {
                    return Ok(None);
                }
                6
            }
            (ATOMIC, 0) if header >> 25 == ADD_64 => {
                let packet: [u32; 8] = gpu.words(at)?;
                gpu.add64(join(&packet[1..]), join(&packet[3..]))?;
                8
            }
            // Only in whole words.
            (FILL, 0) if header >> 30 == 2 => {
                let packet: [u32; 5] = gpu.words(at)?;
                let to = join(&packet[1..]);
                for offset in (0..=packet[4] & 0x3f_ffff).step_by(4) {
                    gpu.store32(to + u64::from(offset), packet[3])?;
                }
                5
            }
            (TIMESTAMP, 2) => {
                let packet: [u32; 3] = gpu.words(at)?;
                gpu.store64(join(&packet[1..]), gpu.realtime())?;
                3
            }
            (CACHE_REQUEST, 1) => 5,
            _ => {
                let description = format!("the emulator lacks the SDMA packet {header:#x}");
                Failure::queue(Exception::UnsupportedPacket, description)?
            }
        }))
    }
}

/// Sizes and pitches count elements, and are one less than they mean.
fn copy_box(gpu: &Gpu, packet: &[u32; 13]) -> Outcome<()> {
    let element = packet[0] >> 29;
    let field = |word: u32, shift: u32, bits: u32| u64::from(word >> shift & ((1 << bits) - 1));
    let row = |side: &[u32], y: u64, z: u64| {
        let (pitch, slice) = (field(side[3], 13, 19) + 1, field(side[4], 0, 28) + 1);
        let (y, z) = (y + field(side[2], 16, 14), z + field(side[3], 0, 11));
        join(side) + ((field(side[2], 0, 14) + y * pitch + z * slice) << element)
    };
    let width = (field(packet[11], 0, 14) + 1) << element;
    for z in 0..=field(packet[12], 0, 11) {
        for y in 0..=field(packet[11], 16, 14) {
            gpu.copy(row(&packet[6..], y, z), row(&packet[1..], y, z), width)?;
        }
    }
    Ok(())
}
