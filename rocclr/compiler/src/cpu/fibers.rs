//! The per-work-item path. It runs anything, and is the oracle for the vector path.
//!
//! Where work-items must meet, the code calls the device, which switches stacks. Lanes at different
//! sites go on in lock-step order, so a wave operation sees the same lanes as in vector code.

use super::item::{WAIT, context_field, expand_lane_id};
use super::primitives::{Primitive, awaits_members, needs_lock_step};
use super::scalar::is_wait_free;
use super::{Compiled, declare_entry, polling};
use crate::cfg::{Cfg, NORMALISE};
use crate::llvm::{Builder, Linkage, Machine, Module, Opcode, Type, Value};
use crate::portable::References;
use anyhow::Result;
use rocclr_format::cpu::{Context, Granularity, Meeting};
use rocclr_format::kernel::KernelInfo;
use std::collections::HashSet;
use std::mem::offset_of;

pub fn compile(
    module: &Module,
    items: &[Value],
    kernels: &[KernelInfo],
    machine: &Machine,
) -> Result<Vec<Compiled>> {
    machine.run(module, &format!("function({NORMALISE})"))?;
    let wave_users = functions_with_wave_operations(module);
    let mut sites = Sites {
        module,
        count: 0,
        polls: !module.calls_to(WAIT).is_empty(),
    };
    for function in module.definitions() {
        // The device tells how deep a call is by the stack pointer.
        function.add_string_attribute("disable-tail-calls", "true");
        if !is_wait_free(&function) {
            sites.mark(function, &wave_users);
        }
    }
    expand_lane_id(module, None);
    let field = |primitive: Primitive, offset| {
        primitive.replace(module, |b, call| {
            context_field(module, b, call.ty(), offset)
        })
    };
    for d in 0..3 {
        field(Primitive::GroupId(d), offset_of!(Context, group_id) + 4 * d);
        field(Primitive::LocalId(d), offset_of!(Context, local_id) + 4 * d);
    }
    field(Primitive::Args, offset_of!(Context, args));
    field(Primitive::Local, offset_of!(Context, local));
    let current = module.add_variable(
        "clr.context",
        Type::ptr().zero(),
        Linkage::LLVMInternalLinkage,
    );
    current.set_thread_local();
    Primitive::Context.replace(module, |b, _| b.load_field(Type::ptr(), current, 0));

    let allocas = module
        .instructions()
        .into_iter()
        .filter(|instruction| instruction.is(Opcode::LLVMAlloca));
    let frame_size = allocas
        .map(|alloca| {
            module.size_of(alloca.allocated_type()) * alloca.operand(0).as_int().unwrap_or(0) as u64
        })
        .sum();
    let granularity = if sites.polls {
        Granularity::PollingItem
    } else if sites.count == 0 {
        Granularity::LoneItem
    } else {
        Granularity::MeetingItem
    };
    let finish = |(&item, kernel)| {
        let entry = declare_entry(module, kernel);
        let b = Builder::at_end(entry.append_block(""));
        b.store(entry.params()[0], current);
        b.store(
            current,
            b.at(entry.params()[0], offset_of!(Context, holder) as i64),
        );
        b.call(item, &[]);
        b.ret(None);
        Compiled {
            entry,
            granularity,
            lanes: 1,
            frame_size,
            packet_frame_size: 0,
            is_turned: false,
        }
    };
    let compiled = items.iter().zip(kernels).map(finish).collect();
    machine.run(module, "function(early-cse)")?;
    Ok(compiled)
}

fn functions_with_wave_operations(module: &Module) -> HashSet<Value> {
    let is_operation =
        |global: &Value| Primitive::named(&global.name()).is_some_and(Primitive::is_wave_operation);
    let anywhere = module.functions().iter().any(is_operation);
    let mut references = References::default();
    let leads_to_one = |&function: &Value| {
        let reach = references.reachable(function);
        reach.iter().any(is_operation)
            || anywhere
                && reach
                    .iter()
                    .any(|&other| references.direct(other).uses_code_address)
    };
    module
        .functions()
        .into_iter()
        .filter(leads_to_one)
        .collect()
}

struct Sites<'a> {
    module: &'a Module,
    count: i64,
    polls: bool,
}

impl Sites<'_> {
    fn mark(&mut self, function: Value, wave_users: &HashSet<Value>) {
        let cfg = Cfg::new(function);
        let involves_wave = |instruction: Value| {
            instruction.callee().is_some_and(|callee| {
                wave_users.contains(if callee.is_function() {
                    &callee
                } else {
                    &function
                })
            })
        };
        let polls = polling::polls(&cfg);
        self.polls |= !polls.is_empty();
        let mut at_end = vec![Vec::new(); cfg.blocks.len()];
        for range in &cfg.loops {
            let instructions = cfg.instructions(range);
            let meetings = &mut at_end[*range.end()];
            // No lane starts the next round before the others have finished this one.
            if instructions.iter().copied().any(involves_wave) {
                meetings.push(Meeting::Join);
            } else if instructions.into_iter().any(needs_lock_step) {
                meetings.push(Meeting::Step);
            }
        }
        for (block, meetings) in cfg.blocks.iter().zip(at_end) {
            for instruction in block.instructions() {
                // Before the read, a work-item has undone whatever its last attempt did.
                if polls.contains(&instruction) {
                    self.meet(instruction, Meeting::Poll, &[]);
                }
                match Primitive::of(instruction).filter(|primitive| !primitive.is_constant()) {
                    Some(primitive) => self.replace(instruction, primitive),
                    None if involves_wave(instruction) => {
                        self.meet(instruction, Meeting::Join, &[]);
                    }
                    None if needs_lock_step(instruction) => {
                        self.meet(instruction, Meeting::Step, &[]);
                    }
                    None => {}
                }
            }
            for meeting in meetings {
                self.meet(block.terminator(), meeting, &[]);
            }
        }
    }

    fn replace(&mut self, call: Value, primitive: Primitive) {
        let meeting = match (primitive, awaits_members(call)) {
            (Primitive::Barrier, _) => Meeting::Barrier,
            (Primitive::WaveBarrier, false) => Meeting::Join,
            (Primitive::WaveBarrier, true) => Meeting::SyncJoin,
            (Primitive::Shuffle, false) => Meeting::Shuffle,
            (Primitive::Shuffle, true) => Meeting::SyncShuffle,
            (_, false) => Meeting::Ballot,
            (_, true) => Meeting::SyncBallot,
        };
        let given = match primitive {
            Primitive::ActiveMask => vec![Type::int(64).constant(-1), Type::int(32).constant(1)],
            _ => call.arguments(),
        };
        let result = self.meet(call, meeting, &given);
        if !call.ty().is_void() {
            call.replace_uses(Builder::before(call).resize(result, call.ty()));
        }
        call.erase();
    }

    /// Emits a call to `Context::meet`. By default all lanes are members.
    fn meet(&mut self, before: Value, meeting: Meeting, given: &[Value]) -> Value {
        let (b, int, long) = (Builder::before(before), Type::int(32), Type::int(64));
        let mut args = [
            int.constant(meeting as i64),
            int.constant(self.count),
            long.constant(-1),
            int.zero(),
            int.zero(),
        ];
        args[2..2 + given.len()].copy_from_slice(given);
        self.count += 1;
        let pointer = context_field(self.module, &b, Type::ptr(), offset_of!(Context, meet));
        b.call_pointer(long.function(&args.map(Value::ty)), pointer, &args)
    }
}
