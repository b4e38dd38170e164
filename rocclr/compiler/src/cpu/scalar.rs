//! Optimises the functions for one work-item, and makes them safe to run in any lane.

use super::item::{FAIL, READ, WAIT};
use super::pointers::is_thread_owned;
use super::primitives::Primitive;
use crate::llvm::{Builder, Machine, Module, Opcode, Predicate, Slot, Type, Value};
use crate::portable::specialise::{self, Traits};
use crate::portable::{LOCAL_SECTION, Part, References};
use anyhow::Result;
use std::collections::{HashMap, HashSet};

/// Inlining everything may give this many instructions, counted before any optimisation.
pub const INLINE_LIMIT: u64 = 1_000_000;

/// The bytes of stack that a function which is not inlined may use.
const FRAME_LIMIT: u64 = 2048;

/// LLVM's usual pipeline less the passes that thread jumps, unswitch loops or widen counters. The
/// first two keep lanes from joining again, and the last doubles the size of a vector. A value that
/// is computed apart on both sides of a branch would seem to differ between lanes, hence `no-pre`.
const SIMPLIFY: &str = "function(early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,\
    simplifycfg,reassociate,loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm),\
    simplifycfg,instcombine<no-verify-fixpoint>,loop(loop-deletion,loop-unroll-full),sroa<modify-cfg>,gvn<no-pre>,sccp,\
    instcombine<no-verify-fixpoint>,memcpyopt,dse,sroa<modify-cfg>,loop-mssa(licm),adce,\
    simplifycfg<hoist-common-insts>,instcombine<no-verify-fixpoint>),globaldce";

/// Returns whether each of `items` now calls only primitives and functions that are the same for
/// every work-item and need little stack.
pub fn optimise(part: &Part, items: &[Value], machine: &Machine) -> Result<bool> {
    let module = &part.module;
    avoid_zero_divisors(module);
    let mut graph = CallGraph::default();
    let whole = items
        .iter()
        .all(|&item| graph.size(item).is_some_and(|size| size <= INLINE_LIMIT));
    let wait_free: HashSet<_> = (module.functions().into_iter().filter(is_wait_free))
        .flat_map(|function| graph.references.reachable(function))
        .collect();
    for function in module
        .definitions()
        .into_iter()
        .filter(|function| !items.contains(function))
    {
        super::x86::tune(function);
        let reach = graph.references.reachable(function);
        let needs_item = reach.iter().any(|&global| {
            let is_primitive =
                global.is_in_section(LOCAL_SECTION) || Primitive::named(&global.name()).is_some();
            is_primitive
                || global.is_function()
                    && !wait_free.contains(&global)
                    && must_be_seen(module, global)
        });
        if whole && (needs_item || !function.has_attribute(Slot::Function, "noinline")) {
            function.remove_attribute(Slot::Function, "noinline");
            function
                .calls()
                .into_iter()
                .for_each(|call| call.remove_attribute(Slot::Function, "noinline"));
            function.add_attribute(Slot::Function, "alwaysinline", 0);
        }
    }
    let inline = if whole {
        "always-inline"
    } else {
        "cgscc(inline)"
    };
    // Branches are left until calls are inlined, or `a && f(b)` would give a loop two exits.
    machine.run(module, &format!("function(lower-expect,sroa<modify-cfg>,early-cse,simplifycfg<no-simplify-cond-branch>),{inline},globaldce,function(sroa<modify-cfg>)"))?;
    let traits = Traits {
        has_fma: &super::x86::has_fma,
        has_read_only_cache: false,
    };
    specialise::settle(part, machine, traits)?;
    items
        .iter()
        .for_each(|&item| super::aliases::mark(module, item));
    machine.run(module, SIMPLIFY)?;
    // LLVM declines to inline a few kinds of function.
    Ok(whole
        && !module
            .definitions()
            .iter()
            .any(|function| function.has_attribute(Slot::Function, "alwaysinline")))
}

/// The atomics of printf and of the library's `WAIT_FREE` functions wait for nobody, and they are large.
pub fn is_wait_free(function: &Value) -> bool {
    let name = function.name();
    name.starts_with("__ockl_printf_") || name.starts_with("clr.wait_free.")
}

/// Whether a function cannot be left to be called for one lane after another: it may talk to other
/// work-items, or needs more stack than a thread of the application's may have.
fn must_be_seen(module: &Module, function: Value) -> bool {
    let instructions = function.instructions();
    let allocas = instructions
        .iter()
        .filter(|instruction| instruction.is(Opcode::LLVMAlloca));
    allocas
        .map(|alloca| module.size_of(alloca.allocated_type()))
        .sum::<u64>()
        > FRAME_LIMIT
        || instructions
            .iter()
            .any(|instruction| instruction.is_atomic() || instruction.is_volatile())
}

#[derive(Default)]
pub struct CallGraph {
    references: References,
    sizes: HashMap<Value, Option<u64>>,
}

impl CallGraph {
    /// The size of a function with all calls inlined; `None` if it recurses, calls through a pointer
    /// or has a frame of unknown size.
    pub fn size(&mut self, function: Value) -> Option<u64> {
        if function.is_declaration() || [FAIL, READ, WAIT].contains(&&*function.name()) {
            return Some(0);
        }
        if let Some(&known) = self.sizes.get(&function) {
            return known;
        }
        self.sizes.insert(function, None);
        let mut size = 0u64;
        for instruction in function.instructions() {
            let inner = match instruction.callee() {
                Some(callee) => self.size(callee.is_function().then_some(callee)?)?,
                None if instruction.is(Opcode::LLVMAlloca) => {
                    instruction.operand(0).as_int().map(|_| 0)?
                }
                None => 0,
            };
            size = size.saturating_add(inner).saturating_add(1);
        }
        self.sizes.insert(function, Some(size));
        Some(size)
    }
}

/// Prepares optimised code for running many work-items on one thread.
pub fn harden(module: &Module) {
    for instruction in module.instructions() {
        // These say what one work-item does not do, and would now be read as covering them all.
        for kind in ["tbaa", "tbaa.struct", "alias.scope", "noalias"] {
            instruction.remove_metadata(kind);
        }
        let hints = [
            "llvm.lifetime.",
            "llvm.assume",
            "llvm.experimental.noalias",
            "llvm.prefetch",
        ];
        match instruction.opcode() {
            Some(Opcode::LLVMCall)
                if hints
                    .iter()
                    .any(|hint| instruction.callee_name().starts_with(hint)) =>
            {
                instruction.erase()
            }
            Some(Opcode::LLVMSDiv | Opcode::LLVMUDiv | Opcode::LLVMSRem | Opcode::LLVMURem) => {
                guard_division(instruction)
            }
            // A group never leaves its thread.
            Some(Opcode::LLVMFence)
                if instruction.has_scope(&[
                    "singlethread",
                    "subgroup",
                    "wavefront",
                    "workgroup",
                ]) =>
            {
                instruction.set_scope("singlethread");
            }
            // GPUs copy an application's array to aligned memory, and here it is used where it lies.
            Some(Opcode::LLVMLoad | Opcode::LLVMStore)
                if instruction.accessed_type().is_vector() =>
            {
                let natural = module.align_of(instruction.accessed_type().scalar());
                instruction.aligned(instruction.alignment().min(natural));
            }
            _ if instruction.is_atomic() => {
                let owned = instruction.address().is_some_and(is_thread_owned);
                instruction.set_scope(if owned { "singlethread" } else { "" });
            }
            _ => {}
        }
    }
}

/// Division by zero gives some value, where LLVM would take it that the code is never reached.
fn avoid_zero_divisors(module: &Module) {
    use Opcode::{LLVMSDiv, LLVMSRem, LLVMUDiv, LLVMURem};
    for division in module.instructions() {
        if matches!(
            division.opcode(),
            Some(LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem)
        ) {
            let (b, divisor) = (Builder::before(division), division.operand(1));
            division.set_operand(
                1,
                b.select(b.is_zero(divisor), divisor.ty().constant(1), divisor),
            );
        }
    }
}

/// Keeps a division from trapping. On a GPU it cannot, and inactive lanes hold any divisor at all.
fn guard_division(division: Value) {
    let (dividend, divisor) = (division.operand(0), division.operand(1));
    if divisor
        .as_int()
        .is_some_and(|divisor| divisor != 0 && divisor != -1)
    {
        return;
    }
    let (b, ty) = (Builder::before(division), division.ty());
    let (divisor, one) = (b.freeze(divisor), Type::constant(ty, 1));
    let is_unsafe = match division.is(Opcode::LLVMSDiv) || division.is(Opcode::LLVMSRem) {
        true => b.icmp(Predicate::LLVMIntULE, b.add(divisor, one), one),
        false => b.is_zero(divisor),
    };
    let mut result = b
        .copy(division, &[dividend, b.select(is_unsafe, one, divisor)])
        .without_assumptions();
    if division.is(Opcode::LLVMSDiv) {
        result = b.select(is_unsafe, b.sub(ty.zero(), dividend), result);
    }
    division.replace(result);
}
