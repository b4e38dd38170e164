//! A GPU as its queues and kernels see it: memory behind its page table, a clock and interrupts.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::*};

use clr_rdna3::{Access, Cause, Fault, Machine, Region};
use parking_lot::RwLockReadGuard;

use crate::Driver;
use crate::abi::Exception;
use crate::memory::PageTable;

pub const TICKS_PER_SECOND: u64 = 100_000_000;

/// The runtime's system clock.
pub fn nanoseconds() -> u64 {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_BOOTTIME, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

pub fn ticks_at(nanoseconds: u64) -> u64 {
    nanoseconds / (1_000_000_000 / TICKS_PER_SECOND)
}

/// What stops a queue, with its description.
pub struct Failure(pub Kind, pub String);

pub enum Kind {
    /// A page fault, which stops all queues of the GPU.
    Page {
        address: u64,
        mapped: bool,
    },
    Queue(Exception),
}

pub type Outcome<T> = Result<T, Failure>;

impl Failure {
    pub fn queue<T>(exception: Exception, description: String) -> Outcome<T> {
        Err(Self(Kind::Queue(exception), description))
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        let kind = match fault.cause {
            // The page table spans 48 bits.
            Cause::Memory {
                address, mapped, ..
            } if matches!(address as i64 >> 47, 0 | -1) => Kind::Page { address, mapped },
            Cause::Memory { .. } | Cause::Violation(_) => Kind::Queue(Exception::ApertureViolation),
            Cause::Trap(2) => Kind::Queue(Exception::WaveAbort),
            Cause::Trap(_) => Kind::Queue(Exception::WaveTrap),
            Cause::Instruction(_) => Kind::Queue(Exception::IllegalInstruction),
            Cause::Launch(_) => Kind::Queue(Exception::Code),
        };
        Self(kind, fault.to_string())
    }
}

/// The offsets in `amd_signal_t`.
pub mod signal {
    pub const VALUE: u64 = 8;
    pub const MAILBOX: u64 = 16;
    pub const EVENT: u64 = 24;
    pub const START: u64 = 32;
    pub const END: u64 = 40;
}

/// The mappings do not change while this exists.
pub struct Gpu<'a> {
    driver: &'a Driver,
    index: usize,
    table: RwLockReadGuard<'a, PageTable>,
}

// SAFETY: regions are whole pages, and the table is locked and keeps its buffers alive. Pages of the
// application stay as long as it keeps them, which it must while the GPU uses them.
unsafe impl Machine for Gpu<'_> {
    fn region(&self, address: u64) -> Option<Region> {
        let allocated = self.table.region(address);
        allocated.or_else(|| self.driver.svm.region(self.index, address))
    }

    fn realtime(&self) -> u64 {
        ticks_at(nanoseconds())
    }

    fn interrupt(&self, event: u32) {
        // Its signal may have been destroyed as soon as it changed.
        let _ = self.driver.events.set(event);
    }
}

impl<'a> Gpu<'a> {
    pub fn lock(driver: &'a Driver, index: usize) -> Self {
        let table = driver.memory.tables[index].read();
        Self {
            driver,
            index,
            table,
        }
    }

    /// Where the host sees `address`, and how many bytes follow it in the same mapping.
    fn translate(&self, address: u64, access: Access) -> Outcome<(*mut u8, u64)> {
        match self.region(address) {
            Some(region) if region.writable || access != Access::Write => {
                let offset = address - region.start;
                Ok((
                    region.host.wrapping_add(offset as usize),
                    region.len - offset,
                ))
            }
            region => {
                let mapped = region.is_some();
                let cause = Cause::Memory {
                    address,
                    access,
                    mapped,
                };
                Err(Failure(Kind::Page { address, mapped }, cause.to_string()))
            }
        }
    }

    /// Like the hardware, this ignores the bits of the address that would leave it unaligned.
    fn atomic<T>(&self, address: u64, access: Access) -> Outcome<&T> {
        let (host, _) = self.translate(address & !(size_of::<T>() as u64 - 1), access)?;
        // SAFETY: `T` is an atomic integer, aligned and so within one mapped page.
        Ok(unsafe { &*host.cast() })
    }

    pub fn load32(&self, address: u64) -> Outcome<u32> {
        Ok(self
            .atomic::<AtomicU32>(address, Access::Read)?
            .load(SeqCst))
    }

    pub fn load64(&self, address: u64) -> Outcome<u64> {
        Ok(self
            .atomic::<AtomicU64>(address, Access::Read)?
            .load(SeqCst))
    }

    pub fn store32(&self, address: u64, value: u32) -> Outcome<()> {
        let word: &AtomicU32 = self.atomic(address, Access::Write)?;
        word.store(value, Release);
        Ok(())
    }

    pub fn store64(&self, address: u64, value: u64) -> Outcome<()> {
        let word: &AtomicU64 = self.atomic(address, Access::Write)?;
        word.store(value, Release);
        Ok(())
    }

    pub fn add64(&self, address: u64, value: u64) -> Outcome<()> {
        let word: &AtomicU64 = self.atomic(address, Access::Write)?;
        word.fetch_add(value, SeqCst);
        Ok(())
    }

    /// Reads words that lie in one page.
    pub fn words<const N: usize>(&self, address: u64) -> Outcome<[u32; N]> {
        let (host, room) = self.translate(address, Access::Read)?;
        assert!(room >= 4 * N as u64, "a packet crosses the end of its ring");
        // SAFETY: that many bytes are mapped.
        Ok(unsafe { host.cast::<[u32; N]>().read_unaligned() })
    }

    pub fn copy(&self, to: u64, from: u64, size: u64) -> Outcome<()> {
        let mut done = 0;
        while done < size {
            let (source, readable) = self.translate(from + done, Access::Read)?;
            let (target, writable) = self.translate(to + done, Access::Write)?;
            let part = (size - done).min(readable).min(writable);
            // SAFETY: both ranges are mapped.
            unsafe { target.copy_from(source, part as usize) };
            done += part;
        }
        Ok(())
    }

    /// Changes the value of the signal at `handle`, and wakes those that wait for it.
    pub fn signal(
        &self,
        handle: u64,
        change: fn(&Self, u64, u64) -> Outcome<()>,
        operand: u64,
    ) -> Outcome<()> {
        // Once it has changed, the signal may be gone.
        let mailbox = self.load64(handle + signal::MAILBOX)?;
        let event = self.load32(handle + signal::EVENT)?;
        change(self, handle + signal::VALUE, operand)?;
        if mailbox != 0 {
            self.store64(mailbox, event.into())?;
            self.interrupt(event);
        }
        Ok(())
    }
}

/// An address or other value that a packet holds in two words.
pub fn join(words: &[u32]) -> u64 {
    u64::from(words[1]) << 32 | u64::from(words[0])
}
