//! AQL packets, their fences, and the memory that the GPU reads them from.
//!
//! | Packet | Acquires | Releases |
//! |---|---|---|
//! | A dispatch | System: the host, a copy engine or a peer may have written before any launch | Agent |
//! | A barrier | System if it waits for a signal, which passes on what that released | Nothing |
//! | Either, with a signal | The same | System, which also covers the packets before it |

use crate::device::Gpu;
use crate::fault::on_queue_error;
use crate::runtime::{check, describe, hsa};
use crate::signal::{Signal, nap_while};
use hsa_sys::*;
use rocclr_core::{Error, Priority, Result};
use std::sync::atomic::{AtomicU32, Ordering};

/// The packets in a ring. A thread that finds it full waits.
const SIZE: u64 = 16 << 10;

#[derive(Clone, Copy)]
pub enum Packet {
    /// Its header and its signal are filled in when it is written.
    Dispatch(hsa_kernel_dispatch_packet_t),
    /// Waits for this signal, unless it is null.
    Barrier(hsa_signal_t),
}

impl Packet {
    pub fn barrier(awaited: Option<&Signal>) -> Self {
        Self::Barrier(handle(awaited))
    }

    fn header(&self, has_signal: bool) -> u32 {
        let (kind, acquire, release) = match self {
            Self::Dispatch(_) => (
                HSA_PACKET_TYPE_KERNEL_DISPATCH,
                HSA_FENCE_SCOPE_SYSTEM,
                HSA_FENCE_SCOPE_AGENT,
            ),
            Self::Barrier(hsa_signal_t { handle: 0 }) => (
                HSA_PACKET_TYPE_BARRIER_AND,
                HSA_FENCE_SCOPE_NONE,
                HSA_FENCE_SCOPE_NONE,
            ),
            Self::Barrier(_) => (
                HSA_PACKET_TYPE_BARRIER_AND,
                HSA_FENCE_SCOPE_SYSTEM,
                HSA_FENCE_SCOPE_NONE,
            ),
        };
        let release = if has_signal {
            HSA_FENCE_SCOPE_SYSTEM
        } else {
            release
        };
        kind << HSA_PACKET_HEADER_TYPE
            | 1 << HSA_PACKET_HEADER_BARRIER
            | acquire << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE
            | release << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE
    }

    fn words(self, signal: Option<&Signal>) -> [u32; 16] {
        let completion_signal = handle(signal);
        // SAFETY: both kinds have 64 bytes and no padding.
        let mut words: [u32; 16] = unsafe {
            match self {
                Self::Dispatch(packet) => std::mem::transmute::<
                    hsa_kernel_dispatch_packet_t,
                    [u32; 16],
                >(hsa_kernel_dispatch_packet_t {
                    completion_signal,
                    ..packet
                }),
                Self::Barrier(awaited) => {
                    let mut packet = hsa_barrier_and_packet_t {
                        completion_signal,
                        ..Default::default()
                    };
                    packet.dep_signal[0] = awaited;
                    std::mem::transmute::<hsa_barrier_and_packet_t, [u32; 16]>(packet)
                }
            }
        };
        words[0] |= self.header(signal.is_some());
        words
    }
}

fn handle(signal: Option<&Signal>) -> hsa_signal_t {
    signal.map_or_else(hsa_signal_t::default, Signal::handle)
}

/// A hardware queue with a single writer.
pub struct Packets {
    /// The address of its `amd_queue_t`, which starts with an `hsa_queue_t`.
    pub queue: usize,
    slots: usize,
    size: u64,
    doorbell: hsa_signal_t,
    written: u64,
    /// How far the GPU had read when it was last asked.
    read: u64,
}

impl Packets {
    pub fn new(gpu: &'static Gpu, priority: Priority) -> Result<Self> {
        let size = gpu.agent.number(HSA_AGENT_INFO_QUEUE_MAX_SIZE)?.min(SIZE) as u32;
        let (data, mut queue) = (std::ptr::from_ref(gpu) as _, std::ptr::null_mut());
        // SAFETY: the callback gets the GPU, and a queue that has been made is valid until destroyed.
        unsafe {
            // The runtime provides private memory when a dispatch first lacks it.
            let (kind, any) = (HSA_QUEUE_TYPE_MULTI, u32::MAX);
            match hsa().hsa_queue_create(
                gpu.agent.0,
                size,
                kind,
                Some(on_queue_error),
                data,
                any,
                any,
                &mut queue,
            ) {
                HSA_STATUS_SUCCESS => {}
                status => {
                    return Err(Error::OutOfResources(format!(
                        "the GPU gave no queue: {}",
                        describe(status)
                    )));
                }
            }
            let urgency = match priority {
                Priority::Low => {
                    hsa().hsa_amd_queue_set_priority(queue, HSA_AMD_QUEUE_PRIORITY_LOW)
                }
                Priority::Normal => HSA_STATUS_SUCCESS,
                Priority::High => {
                    hsa().hsa_amd_queue_set_priority(queue, HSA_AMD_QUEUE_PRIORITY_HIGH)
                }
            };
            check(urgency)
                .and_then(|()| check(hsa().hsa_amd_profiling_set_profiler_enabled(queue, 1)))
                .inspect_err(|_| _ = hsa().hsa_queue_destroy(queue))?;
            Ok(Self {
                queue: queue as usize,
                slots: (*queue).base_address as usize,
                size: (*queue).size.into(),
                doorbell: (*queue).doorbell_signal,
                written: 0,
                read: 0,
            })
        }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// Whether that many packets can be written without waiting.
    #[inline]
    pub fn has_room(&mut self, count: u64) -> bool {
        if self.written + count >= self.read + self.size {
            // SAFETY: the queue is never destroyed.
            self.read = unsafe { hsa().hsa_queue_load_read_index_scacquire(self.queue as _) };
        }
        self.written + count < self.read + self.size
    }

    #[inline]
    pub fn write(&mut self, gpu: &Gpu, packet: Packet, signal: Option<&Signal>) -> Result<()> {
        if !self.has_room(1) {
            nap_while(|| gpu.check().is_ok() && !self.has_room(1));
            gpu.check()?;
        }
        let (index, [header, body @ ..]) = (self.written, packet.words(signal));
        self.written += 1;
        // SAFETY: the slot is vacant. The GPU takes it once it has a header, which therefore comes
        // last and releases the body, the arguments and all that this thread has written.
        unsafe {
            let slot = (self.slots as *mut [u32; 16])
                .add((index & (self.size - 1)) as usize)
                .cast::<u32>();
            slot.add(1).cast::<[u32; 15]>().write(body);
            AtomicU32::from_ptr(slot).store(header, Ordering::Release);
            hsa().hsa_queue_store_write_index_screlease(self.queue as _, self.written);
            hsa().hsa_signal_store_screlease(self.doorbell, index as i64);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The emulator has no caches, so no other test would notice a scope that is too narrow.
    #[test]
    fn fences_have_the_documented_scopes() {
        let scopes = |packet: Packet, has_signal| {
            let header = packet.header(has_signal);
            assert_eq!(header >> 8 & 1, 1, "it waits for the packet before it");
            [header >> 9 & 3, header >> 11 & 3]
        };
        let [none, agent, system] = [0, 1, 2];
        let (dispatch, waiting) = (
            Packet::Dispatch(Default::default()),
            Packet::Barrier(hsa_signal_t { handle: 64 }),
        );
        assert_eq!(scopes(dispatch, false), [system, agent]);
        assert_eq!(scopes(dispatch, true), [system, system]);
        assert_eq!(scopes(waiting, false), [system, none]);
        assert_eq!(scopes(waiting, true), [system, system]);
        assert_eq!(scopes(Packet::barrier(None), true), [none, system]);
    }
}
