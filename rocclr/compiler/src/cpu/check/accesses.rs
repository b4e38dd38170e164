//! Tests each access against its bounds, and tells the device of those to local memory.

use super::hooks::{Hook, Hooks};
use super::objects::Space;
use super::provenance::{self, Bounds, Tracer};
use crate::cfg::Cfg;
use crate::cpu::polling;
use crate::llvm::{Block, Builder, Module, Opcode, Predicate, Type, Value};
use rocclr_format::check::access::{ACQUIRES, ATOMIC, VOLATILE, WRITES};
use std::collections::{HashMap, HashSet};

/// The operand of a copy or fill that is its length.
const LENGTH: usize = 2;

/// One range of bytes that an instruction reads or writes.
struct Access {
    instruction: Value,
    /// The one that holds the address.
    operand: usize,
    /// `None` for a copy or fill.
    length: Option<u64>,
    how: u32,
    space: Option<Space>,
    bounds: Bounds,
    may_stray: bool,
    /// The work-item may spin on it.
    polls: bool,
}

/// The accesses of a function, with their bounds emitted.
pub struct Plan {
    accesses: Vec<Access>,
    has_local: bool,
}

/// The operand, the length and the kind of each access that an instruction makes.
fn ranges(module: &Module, instruction: Value) -> Vec<(usize, Option<u64>, u32)> {
    let length = |value: Value| Some(module.access_size(value.ty()));
    let flag = |holds: bool, flag: u32| if holds { flag } else { 0 };
    let how = match instruction.is_atomic() {
        true => ATOMIC | flag(instruction.is_used(), ACQUIRES),
        false => flag(instruction.is_volatile(), VOLATILE),
    };
    let calls = |name| instruction.callee_name().starts_with(name);
    match instruction.opcode() {
        // These read the description of the launch.
        Some(Opcode::LLVMLoad) if instruction.has_metadata("invariant.load") => vec![],
        Some(Opcode::LLVMLoad) => vec![(0, length(instruction), how)],
        Some(Opcode::LLVMStore) => vec![(1, length(instruction.operand(0)), how | WRITES)],
        Some(Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg) => {
            vec![(0, length(instruction.operand(1)), how | WRITES)]
        }
        _ if calls("llvm.memcpy") || calls("llvm.memmove") => vec![(0, None, WRITES), (1, None, 0)],
        _ if calls("llvm.memset") => vec![(0, None, WRITES)],
        _ => vec![],
    }
}

impl Plan {
    /// `private` is the `Object` for private variables.
    pub fn new(module: &Module, hooks: &Hooks, cfg: &Cfg, private: Value, has_local: bool) -> Self {
        let instructions = cfg.instructions(&(0..=cfg.blocks.len() - 1));
        let polls = polling::polls(cfg);
        let exchanges = instructions.iter();
        let exchanges = exchanges.filter(|it| it.is(Opcode::LLVMAtomicCmpXchg));
        let exchanged: HashSet<_> = exchanges.map(|it| it.operand(0)).collect();
        let mut tracer = Tracer {
            module,
            function: cfg.blocks[0].function(),
            private,
            known: HashMap::new(),
        };
        let mut accesses = Vec::new();
        for instruction in instructions {
            // An address must not be poison just because it is wrong.
            if instruction.is(Opcode::LLVMGetElementPtr) {
                instruction.without_assumptions();
            }
            for (operand, length, mut how) in ranges(module, instruction) {
                let address = instruction.operand(operand);
                let (root, offset) = provenance::root(module, address);
                let polls = polls.contains(&instruction);
                if polls {
                    how |= ATOMIC | ACQUIRES;
                } else if instruction.is(Opcode::LLVMLoad) && exchanged.contains(&address) {
                    // It is the first guess of a compare-and-swap.
                    how |= ATOMIC;
                }
                let fits = || {
                    let constant = || instruction.operand(LENGTH).as_int();
                    let length = length.map(|it| it as i64).or_else(constant)?;
                    let room = provenance::size(module, root)?.checked_sub(length)?;
                    Some(length >= 0 && (0..=room).contains(&offset?))
                };
                let (may_stray, space) = (fits() != Some(true), provenance::space(root));
                let is_harmless = !may_stray && space == Some(Space::Private);
                if !is_harmless && !root.is_global() {
                    accesses.push(Access {
                        instruction,
                        operand,
                        length,
                        how,
                        space,
                        bounds: tracer.bounds(hooks, address),
                        may_stray,
                        polls,
                    });
                }
            }
        }
        Self {
            accesses,
            has_local,
        }
    }

    /// The blocks that may write what other work-items can see.
    pub fn shared_writes(&self) -> HashSet<Block> {
        let is_shared = |it: &&Access| it.how & WRITES != 0 && it.space != Some(Space::Private);
        let writes = self.accesses.iter().filter(is_shared);
        writes.map(|it| it.instruction.block()).collect()
    }

    pub fn emit(self, hooks: &mut Hooks) {
        // From the end, each split of a block moves only a few instructions.
        for access in self.accesses.iter().rev() {
            let site = hooks.site(access.instruction);
            if access.may_stray {
                access.guard(hooks, site);
            }
            let may_be_local = access.space.is_none_or(|space| space == Space::Local);
            if self.has_local && (may_be_local || access.polls) {
                access.record(hooks, site);
            }
        }
    }
}

impl Access {
    /// Emits the address, the length and the kind.
    fn parts(&self, b: &Builder) -> [Value; 3] {
        let long = Type::int(64);
        let length = match self.length {
            Some(length) => long.constant(length as i64),
            None => b.resize(self.instruction.operand(LENGTH), long),
        };
        let address = b.pointer_cast(self.instruction.operand(self.operand), long);
        [address, length, Type::int(32).constant(self.how.into())]
    }

    fn guard(&self, hooks: &Hooks, site: Value) {
        let (instruction, [start, size, object]) = (self.instruction, self.bounds);
        let (b, pointer) = (
            Builder::before(instruction),
            instruction.operand(self.operand),
        );
        let [address, length, how] = self.parts(&b);
        let within = |value, limit| b.icmp(Predicate::LLVMIntULE, value, limit);
        let starts_within = within(b.sub(address, start), b.sub(size, length));
        let fits = b.and(within(length, size), starts_within);
        let (head, rest) = (instruction.block(), instruction.split_block());
        head.terminator().erase();
        b.move_to(head);
        let outside = b.new_block("stray");
        b.branch(fits, rest, outside).likely();
        b.move_to(outside);
        let args = [site, how, object, start, size, address, length];
        let instead = hooks.call(&b, Hook::Stray, &args);
        b.jump(rest);
        b.move_before(instruction);
        let chosen = b.phi(pointer.ty(), &[(pointer, head), (instead, outside)]);
        instruction.set_operand(self.operand, chosen);
        if self.length.is_none() {
            let length = instruction.operand(LENGTH);
            let is_good = b.icmp(Predicate::LLVMIntEQ, chosen, pointer);
            instruction.set_operand(LENGTH, b.select(is_good, length, length.ty().zero()));
        }
    }

    /// It comes after the access, and so after the meeting that precedes a volatile one.
    fn record(&self, hooks: &Hooks, site: Value) {
        let b = Builder::before(self.instruction.next());
        let ([address, length, how], [start, _, object]) = (self.parts(&b), self.bounds);
        hooks.call(
            &b,
            Hook::Touch,
            &[site, how, object, start, address, length],
        );
    }
}
