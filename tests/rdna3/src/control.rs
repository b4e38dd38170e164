//! Scalar ops that branch, stop a wave, or reach its special registers.

use std::sync::atomic::{Ordering, fence};

use crate::Cause;
use crate::op::{Context, Flow, Op, Scalar};
use crate::wave::{Wave, sgpr};

/// The `aux` of a branch that has not been taken yet.
pub const UNLINKED: u32 = u32::MAX;
/// A shader clock of 2.5 GHz, in ticks of the real-time counter.
const CYCLES_PER_TICK: u64 = 25;

pub fn branch(target: u64) -> Op {
    Op {
        aux: UNLINKED,
        ..Op::new(|_, _, _| Flow::Branch).reading(0, Scalar::constant(target))
    }
}

/// Branches if whether `register`, or the pair there, has a bit set equals `set`.
pub fn branch_if(target: u64, register: u8, pair: bool, set: bool) -> Op {
    fn test<const PAIR: bool, const SET: bool>(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
        let register = op.src[1] as u8;
        let any = wave.get(register) != 0 || PAIR && wave.pair(register) != 0;
        if any == SET { Flow::Branch } else { Flow::Next }
    }
    let run = match (pair, set) {
        (false, false) => test::<false, false>,
        (false, true) => test::<false, true>,
        (true, false) => test::<true, false>,
        (true, true) => test::<true, true>,
    };
    Op {
        run,
        ..branch(target).reading(1, Scalar::register(register))
    }
}

/// Jumps to the first source, and saves the second.
pub fn call(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
    wave.target = op.pair(wave, 0);
    wave.set_pair(op.sdst, op.constants[1]);
    Flow::Jump
}

/// Puts the first source into the bits `aux` of the mode, and goes on at the second.
pub fn set_mode(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
    let value = op.word(wave, 0) << op.aux.trailing_zeros();
    wave.mode.0 = wave.mode.0 & !op.aux | value & op.aux;
    wave.target = op.constants[1];
    Flow::Jump
}

/// Gives the bits `aux` of a hardware register.
fn get_register(wave: &mut Wave, op: &Op, value: u32) -> Flow {
    wave.set(op.sdst, (value & op.aux) >> op.aux.trailing_zeros());
    Flow::Next
}

pub fn get_mode(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
    get_register(wave, op, wave.mode.0)
}

pub fn get_cycles(wave: &mut Wave, op: &Op, context: &mut Context) -> Flow {
    let cycles = context
        .mappings
        .machine
        .realtime()
        .wrapping_mul(CYCLES_PER_TICK);
    get_register(wave, op, cycles as u32 & 0xf_ffff)
}

/// HW_ID1: where the wave runs. A processor has four SIMDs of 16 waves, an array four processors,
/// and an engine two arrays.
pub fn get_place(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
    let slot = wave.slot;
    let (simd, processor, array, engine) = (slot >> 4 & 3, slot >> 6 & 3, slot >> 8 & 1, slot >> 9);
    let id = slot & 15 | simd << 8 | processor << 10 | array << 16 | engine << 18;
    get_register(wave, op, id)
}

/// Gives the answer to a message, in `aux` words.
fn reply(wave: &mut Wave, op: &Op, value: u64) -> Flow {
    match op.aux {
        1 => wave.set(op.sdst, value as u32),
        _ => wave.set_pair(op.sdst, value),
    }
    Flow::Next
}

pub fn get_doorbell(wave: &mut Wave, op: &Op, context: &mut Context) -> Flow {
    reply(wave, op, context.dispatch.doorbell_id.into())
}

pub fn get_realtime(wave: &mut Wave, op: &Op, context: &mut Context) -> Flow {
    reply(wave, op, context.mappings.machine.realtime())
}

pub fn interrupt(wave: &mut Wave, _: &Op, context: &mut Context) -> Flow {
    context.mappings.machine.interrupt(wave.get(sgpr::M0));
    Flow::Next
}

pub fn trap(_: &mut Wave, op: &Op, context: &mut Context) -> Flow {
    context.flow(Err(Cause::Trap(op.aux as u8)))
}

/// Keeps later loads behind earlier stores, the one order that the host does not keep by itself.
pub fn await_stores(_: &mut Wave, _: &Op, _: &mut Context) -> Flow {
    fence(Ordering::SeqCst);
    Flow::Next
}

/// The `aux` registers that lie M0 after `register`, if there are such.
fn relative(wave: &Wave, op: &Op, register: u8) -> Option<u8> {
    let index = wave.get(sgpr::M0).saturating_add(register.into());
    (index <= u32::from(sgpr::COUNT) - op.aux).then_some(index as u8)
}

pub fn move_from_relative(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
    let source = relative(wave, op, op.src[0] as u8).unwrap_or(0);
    reply(wave, op, wave.pair(source))
}

pub fn move_to_relative(wave: &mut Wave, op: &Op, _: &mut Context) -> Flow {
    let sdst = relative(wave, op, op.sdst).unwrap_or(sgpr::SINK);
    reply(wave, &Op { sdst, ..*op }, op.pair(wave, 0))
}
