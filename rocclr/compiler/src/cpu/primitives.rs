//! The primitives that are still calls in the function for one work-item.

use super::pointers::roots;
use crate::llvm::{Builder, Module, Opcode, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    /// The four arguments of an `Entry`. The frame is that of the current packet.
    Context,
    Args,
    Local,
    Frame,
    GroupId(usize),
    LocalId(usize),
    /// The position along the row that a packet is cut from.
    Column,
    /// The position in the packet.
    Slot,
    LaneId,
    Barrier,
    WaveBarrier,
    ActiveMask,
    Ballot,
    Shuffle,
}

use Primitive::*;

const NAMES: [(Primitive, &str); 21] = [
    (Context, "__clr_cpu_context"),
    (Args, "__clr_cpu_args"),
    (Local, "__clr_cpu_local"),
    (Frame, "__clr_cpu_frame"),
    (GroupId(0), "__clr_group_id_x"),
    (GroupId(1), "__clr_group_id_y"),
    (GroupId(2), "__clr_group_id_z"),
    (LocalId(0), "__clr_local_id_x"),
    (LocalId(1), "__clr_local_id_y"),
    (LocalId(2), "__clr_local_id_z"),
    (Column, "__clr_cpu_column"),
    (Slot, "__clr_cpu_slot"),
    (LaneId, "__clr_lane_id"),
    (Barrier, "__clr_barrier"),
    (WaveBarrier, "__clr_wave_barrier"),
    (ActiveMask, "__clr_active_mask"),
    (Ballot, "__clr_ballot"),
    (Shuffle, "__clr_shuffle"),
    (WaveBarrier, "__clr_sync_wave_barrier"),
    (Ballot, "__clr_sync_ballot"),
    (Shuffle, "__clr_sync_shuffle"),
];

impl Primitive {
    /// The primitive that an instruction calls.
    pub fn of(instruction: Value) -> Option<Self> {
        Self::named(&instruction.callee_name())
    }

    pub fn named(name: &str) -> Option<Self> {
        name.starts_with("__clr_").then(|| {
            NAMES
                .iter()
                .find(|entry| entry.1 == name)
                .map(|entry| entry.0)
        })?
    }

    pub fn name(self) -> &'static str {
        NAMES
            .iter()
            .find(|entry| entry.0 == self)
            .map_or("", |entry| entry.1)
    }

    /// Whether it involves the other lanes of the wave.
    pub fn is_wave_operation(self) -> bool {
        matches!(self, WaveBarrier | ActiveMask | Ballot | Shuffle)
    }

    /// Whether its result is the same each time a work-item calls it.
    pub fn is_constant(self) -> bool {
        self != Barrier && !self.is_wave_operation()
    }

    /// Emits a call to one that `is_constant`.
    pub fn call(self, module: &Module, b: &Builder) -> Value {
        let ty = if matches!(self, Context | Args | Local | Frame) {
            Type::ptr()
        } else {
            Type::int(32)
        };
        b.call(
            module.declare(self.name(), ty.function(&[])).mark_pure(),
            &[],
        )
    }

    /// Replaces each call by what `make` emits before it.
    pub fn replace(self, module: &Module, make: impl FnMut(&Builder, Value) -> Value) {
        replace_calls(module, self.name(), make);
    }
}

/// Replaces each call to a function by what `make` emits before it.
pub fn replace_calls(module: &Module, name: &str, mut make: impl FnMut(&Builder, Value) -> Value) {
    for call in module.calls_to(name) {
        let result = make(&Builder::before(call), call);
        if !call.ty().is_void() {
            call.replace_uses(result);
        }
        call.erase();
    }
}

/// Whether a wave operation waits for members that are elsewhere.
pub fn awaits_members(instruction: Value) -> bool {
    instruction.callee_name().starts_with("__clr_sync_")
}

/// Older kernels count on a wave running in lock step from one volatile access to the next.
pub fn needs_lock_step(instruction: Value) -> bool {
    let is_private = |address| {
        roots(address)
            .iter()
            .all(|root| root.is(Opcode::LLVMAlloca))
    };
    instruction.is_volatile()
        && !instruction.is_atomic()
        && !instruction.address().is_some_and(is_private)
}
