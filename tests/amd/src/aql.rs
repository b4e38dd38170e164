//! A compute queue: AQL packets, and the dialogue in which the runtime provides scratch memory.

use clr_rdna3::{Dispatch, Execution, Machine, Progress, Scratch};

use crate::abi::{CreateQueue, Exception};
use crate::engine::Ring;
use crate::gpu::{Failure, Gpu, Outcome, join, signal};
use crate::topology::{COMPUTE_UNITS, LOCAL_MEMORY};
use crate::{SETTINGS, log};

const VENDOR: u8 = 0;
const INVALID: u8 = 1;
const DISPATCH: u8 = 2;
const BARRIER_AND: u8 = 3;
const BARRIER_OR: u8 = 5;

/// The formats of vendor packets.
const PM4: u8 = 1;
const BARRIER_VALUE: u8 = 2;

// The offsets in `amd_queue_t`.
const READ_INDEX: u64 = 128;
const SCRATCH_SIZES: u64 = 140;
const SCRATCH_BASE: u64 = 160;
const PROPERTIES: u64 = 180;
const INACTIVE_SIGNAL: u64 = 192;

// Its properties.
const PROFILING: u32 = 1 << 3;
const USE_SCRATCH_ONCE: u32 = 1 << 4;

// What the inactive signal asks of the runtime.
const NEED_SCRATCH_64: u64 = 0x1;
const NEED_SCRATCH_32: u64 = 0x401;
const RECLAIM_SCRATCH: u64 = 0x200;

// The offsets in the header of the area where waves are saved.
const ERROR_VALUE: u64 = 24;
const ERROR_EVENT: u64 = 32;

type Packet = [u32; 16];

enum State {
    Ready,
    /// A barrier has seen this many of its signals at 0.
    Passed(usize),
    Running(Box<Execution>),
    AwaitingScratch,
    ReturningScratch,
}

pub struct Aql {
    id: u32,
    ring: u64,
    packets: u64,
    /// The address of the `amd_queue_t`.
    queue: u64,
    write_index: u64,
    save_area: u64,
    /// The index of the current packet.
    index: u64,
    /// The packets before this index have been announced by the doorbell.
    announced: u64,
    /// When the current packet was first seen.
    started: u64,
    state: State,
}

impl Ring for Aql {
    fn ring(&mut self, gpu: &Gpu, value: u64) -> Outcome<()> {
        // With several producers, an earlier index may overwrite a later one before it is seen.
        let reserved = gpu.load64(self.write_index)?;
        self.announced = self.announced.max(reserved).max(value + 1);
        Ok(())
    }

    fn has_work(&self) -> bool {
        self.index < self.announced
    }

    fn step(&mut self, gpu: &Gpu) -> Outcome<bool> {
        let address = self.ring + self.index % self.packets * 64;
        let [kind, _, format, _] = gpu.load32(address)?.to_le_bytes();
        if kind == INVALID || self.awaits_runtime(gpu)? {
            return Ok(false);
        }
        let packet: Packet = gpu.words(address)?;
        if let State::Ready = self.state {
            (self.started, self.state) = (gpu.realtime(), State::Passed(0));
            log!("queue {}: packet {}: {packet:x?}", self.id, self.index);
        }
        let done = match (kind, format) {
            (DISPATCH, _) => match self.dispatch(gpu, address, &packet)? {
                Progress::Running => return Ok(true),
                progress => progress == Progress::Done,
            },
            (BARRIER_AND, _) => self.all_signals(gpu, &packet)?,
            (BARRIER_OR, _) => any_signal(gpu, &packet)?,
            (VENDOR, BARRIER_VALUE) => value_is_met(gpu, &packet)?,
            (VENDOR, PM4) => check_commands(gpu, &packet).map(|()| true)?,
            (VENDOR, _) => {
                let description = format!("a vendor packet has the format {format}");
                Failure::queue(Exception::UnsupportedVendorPacket, description)?
            }
            _ => Failure::queue(
                Exception::UnsupportedPacket,
                format!("a packet has the type {kind}"),
            )?,
        };
        if done {
            self.complete(gpu, address, &packet)?;
        }
        Ok(done)
    }

    fn raise(&self, gpu: &Gpu, exception: u32) -> Outcome<()> {
        gpu.store64(
            gpu.load64(self.save_area + ERROR_VALUE)?,
            1 << (exception - 1),
        )?;
        gpu.interrupt(gpu.load32(self.save_area + ERROR_EVENT)?);
        Ok(())
    }
}

impl Aql {
    pub fn new(request: &CreateQueue) -> Self {
        Self {
            id: request.id,
            ring: request.ring,
            packets: u64::from(request.ring_size / 64).max(1),
            queue: request.read_pointer - READ_INDEX,
            write_index: request.write_pointer,
            save_area: request.save_area,
            index: 0,
            announced: 0,
            started: 0,
            state: State::Ready,
        }
    }

    fn dispatch(&mut self, gpu: &Gpu, address: u64, packet: &Packet) -> Outcome<Progress> {
        if let State::Running(execution) = &mut self.state {
            return Ok(execution.run(gpu)?);
        }
        let mut dispatch = self.describe(address, packet)?;
        if !SETTINGS.kernels {
            return Ok(Progress::Done);
        }
        dispatch.scratch = self.scratch(gpu)?;
        let needed = dispatch.scratch_wave_bytes(gpu)?;
        if needed > dispatch.scratch.wave_bytes {
            log!(
                "queue {}: asking for {needed} bytes of scratch for each wave",
                self.id
            );
            let request = match dispatch.wave_size(gpu)? {
                32 => NEED_SCRATCH_32,
                _ => NEED_SCRATCH_64,
            };
            self.ask(gpu, request, State::AwaitingScratch)?;
        } else {
            self.state = State::Running(Box::new(Execution::new(&dispatch, gpu)?));
        }
        Ok(Progress::Running)
    }

    fn describe(&self, address: u64, packet: &Packet) -> Outcome<Dispatch> {
        let dispatch = Dispatch {
            workgroup_size: [packet[1] as u16, (packet[1] >> 16) as u16, packet[2] as u16],
            grid_size: [packet[3], packet[4], packet[5]],
            private_segment_size: packet[6],
            group_segment_size: packet[7],
            kernel_object: join(&packet[8..]),
            kernarg_address: join(&packet[10..]),
            packet_address: address,
            queue_address: self.queue,
            dispatch_id: self.index,
            doorbell_id: self.id,
            compute_units: COMPUTE_UNITS,
            ..Default::default()
        };
        let (group, grid) = (dispatch.workgroup_size, dispatch.grid_size);
        let dimensions = (packet[0] >> 16 & 3) as usize;
        let items: u64 = group.map(u64::from).iter().product();
        let (exception, what) =
            if dimensions == 0 || grid[dimensions..].iter().any(|&size| size != 1) {
                (
                    Exception::Dimensions,
                    format!("a grid of {grid:?} in {dimensions} dimensions"),
                )
            } else if !(1..=1024).contains(&items) {
                (
                    Exception::WorkGroupSize,
                    format!("work-groups of {group:?}"),
                )
            } else if dispatch.group_segment_size > LOCAL_MEMORY {
                (
                    Exception::GroupSegmentSize,
                    format!("{} bytes of local memory", packet[7]),
                )
            } else if dispatch.kernel_object == 0 {
                (Exception::Code, "no kernel".into())
            } else {
                return Ok(dispatch);
            };
        Failure::queue(exception, format!("a dispatch has {what}"))
    }

    /// What the runtime has provided. It counts waves for each shader engine, and there is one.
    fn scratch(&self, gpu: &Gpu) -> Outcome<Scratch> {
        let sizes = gpu.load32(self.queue + SCRATCH_SIZES)?;
        Ok(Scratch {
            base: gpu.load64(self.queue + SCRATCH_BASE)?,
            wave_bytes: u64::from(sizes >> 12 & 0x7fff) * 256,
            waves: sizes & 0xfff,
        })
    }

    fn ask(&mut self, gpu: &Gpu, request: u64, state: State) -> Outcome<()> {
        self.state = state;
        gpu.signal(
            gpu.load64(self.queue + INACTIVE_SIGNAL)?,
            Gpu::store64,
            request,
        )
    }

    /// The runtime answers by clearing the signal, and when it takes scratch back, the property too.
    fn awaits_runtime(&mut self, gpu: &Gpu) -> Outcome<bool> {
        let waiting = match self.state {
            State::AwaitingScratch => !is_zero(gpu, gpu.load64(self.queue + INACTIVE_SIGNAL)?)?,
            State::ReturningScratch => gpu.load32(self.queue + PROPERTIES)? & USE_SCRATCH_ONCE != 0,
            _ => return Ok(false),
        };
        if !waiting {
            self.state = State::Ready;
        }
        Ok(waiting)
    }

    /// Waits for each signal in turn, so one that has been 0 may change again.
    fn all_signals(&mut self, gpu: &Gpu, packet: &Packet) -> Outcome<bool> {
        let State::Passed(passed) = &mut self.state else {
            unreachable!("only a dispatch has other states")
        };
        for handle in dependencies(packet).skip(*passed) {
            if !is_zero(gpu, handle)? {
                return Ok(false);
            }
            *passed += 1;
        }
        Ok(true)
    }

    fn complete(&mut self, gpu: &Gpu, address: u64, packet: &Packet) -> Outcome<()> {
        let properties = gpu.load32(self.queue + PROPERTIES)?;
        (self.index, self.state) = (self.index + 1, State::Ready);
        gpu.store32(address, packet[0] & 0xffff_0000 | u32::from(INVALID))?;
        gpu.store64(self.queue + READ_INDEX, self.index)?;
        if properties & USE_SCRATCH_ONCE != 0 {
            self.ask(gpu, RECLAIM_SCRATCH, State::ReturningScratch)?;
        }
        let handle = join(&packet[14..]);
        if handle == 0 {
            return Ok(());
        }
        if properties & PROFILING != 0 {
            gpu.store64(handle + signal::START, self.started)?;
            gpu.store64(handle + signal::END, gpu.realtime())?;
        }
        gpu.signal(handle, Gpu::add64, -1_i64 as u64)
    }
}

fn dependencies(packet: &Packet) -> impl Iterator<Item = u64> {
    let handles = packet[2..12].chunks(2).map(join);
    handles.filter(|&handle| handle != 0)
}

fn is_zero(gpu: &Gpu, handle: u64) -> Outcome<bool> {
    Ok(gpu.load64(handle + signal::VALUE)? == 0)
}

fn any_signal(gpu: &Gpu, packet: &Packet) -> Outcome<bool> {
    dependencies(packet).try_fold(false, |any, handle| Ok(any || is_zero(gpu, handle)?))
}

fn value_is_met(gpu: &Gpu, packet: &Packet) -> Outcome<bool> {
    let [handle, wanted, mask] = [2, 4, 6].map(|word| join(&packet[word..]));
    if handle == 0 {
        return Ok(true);
    }
    let value = (gpu.load64(handle + signal::VALUE)? & mask) as i64;
    let order = value.cmp(&(wanted as i64));
    match packet[8] {
        0 => Ok(order.is_eq()),
        1 => Ok(order.is_ne()),
        2 => Ok(order.is_lt()),
        3 => Ok(order.is_ge()),
        other => {
            let description = format!("a barrier has the condition {other}");
            Failure::queue(Exception::UnsupportedVendorPacket, description)
        }
    }
}

/// The PM4 commands that a packet points to may only pad or look after caches, of which there are none.
fn check_commands(gpu: &Gpu, packet: &Packet) -> Outcome<()> {
    const NOP: u8 = 0x10;
    const ACQUIRE_MEM: u8 = 0x58;
    let mut address = join(&packet[2..]);
    let end = address + 4 * u64::from(packet[4] & 0xf_ffff);
    while address < end {
        let header = gpu.load32(address)?;
        if !matches!((header >> 8) as u8, NOP | ACQUIRE_MEM) {
            let description = format!("the emulator lacks the PM4 command {header:#x}");
            return Failure::queue(Exception::UnsupportedVendorPacket, description);
        }
        address += 4 * u64::from((header >> 16 & 0x3fff) + 2);
    }
    Ok(())
}
