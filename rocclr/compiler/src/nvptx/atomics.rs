//! Gives atomic instructions their scopes and orderings.
//!
//! LLVM emits each update that the hardware has as relaxed and device-wide, whatever was asked for.
//! Those that must be stronger become inline PTX.

use super::{GLOBAL, SHARED};
use crate::llvm::{Builder, Module, Opcode, Type, Value, ffi};
use anyhow::{Result, ensure};
use llvm_sys::LLVMAtomicOrdering::*;
use llvm_sys::LLVMAtomicRMWBinOp::*;
use llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
use llvm_sys::LLVMTypeKind::*;
use llvm_sys::core::*;

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Block,
    Device,
    System,
}

impl Scope {
    /// The narrowest that covers the instruction's own.
    fn of(instruction: Value) -> Self {
        let in_shared = instruction
            .address()
            .is_some_and(|address| address.ty().address_space() == Some(SHARED));
        let narrow = instruction.has_scope(&["singlethread", "subgroup", "wavefront", "workgroup"]);
        // Only the block can see shared memory, but a fence reaches further.
        if narrow || in_shared && is_relaxed(instruction) {
            Self::Block
        } else if instruction.has_scope(&["device", "agent"]) {
            Self::Device
        } else {
            Self::System
        }
    }

    /// In LLVM and in PTX.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Block => ("block", "cta"),
            Self::Device => ("device", "gpu"),
            Self::System => ("", "sys"),
        }
    }
}

fn is_relaxed(instruction: Value) -> bool {
    !instruction.is(Opcode::LLVMAtomicCmpXchg)
        && ffi!(LLVMGetOrdering(instruction.0)) == LLVMAtomicOrderingMonotonic
}

pub fn lower(module: &Module) -> Result<()> {
    for instruction in module
        .instructions()
        .into_iter()
        .filter(|instruction| instruction.is_atomic())
    {
        let scope = Scope::of(instruction);
        instruction.set_scope(scope.names().0);
        if instruction.is(Opcode::LLVMAtomicRMW) {
            subtract_by_adding(instruction);
            if scope == Scope::System || !is_relaxed(instruction) {
                spell_out(module, instruction, scope)?;
            }
        }
    }
    Ok(())
}

fn subtract_by_adding(update: Value) {
    let (builder, amount) = (Builder::before(update), update.operand(1));
    let (operation, negated) = match update.atomic_operation() {
        LLVMAtomicRMWBinOpSub => (
            LLVMAtomicRMWBinOpAdd,
            builder.sub(amount.ty().zero(), amount),
        ),
        LLVMAtomicRMWBinOpFSub => (LLVMAtomicRMWBinOpFAdd, builder.fneg(amount)),
        _ => return,
    };
    ffi!(LLVMSetAtomicRMWBinOp(update.0, operation));
    update.set_operand(1, negated);
}

/// The operation and the letter of its type in PTX. LLVM turns the others into loops of
/// compare-and-swap, with the right scope and ordering.
fn hardware_operation(update: Value, bits: u64) -> Option<&'static str> {
    Some(match (update.atomic_operation(), bits) {
        _ if update.ty().is_vector() => return None,
        (LLVMAtomicRMWBinOpXchg, 32 | 64) => "exch.b",
        (LLVMAtomicRMWBinOpAdd, 32 | 64) => "add.u",
        (LLVMAtomicRMWBinOpAnd, 32 | 64) => "and.b",
        (LLVMAtomicRMWBinOpOr, 32 | 64) => "or.b",
        (LLVMAtomicRMWBinOpXor, 32 | 64) => "xor.b",
        (LLVMAtomicRMWBinOpMax, 32 | 64) => "max.s",
        (LLVMAtomicRMWBinOpMin, 32 | 64) => "min.s",
        (LLVMAtomicRMWBinOpUMax, 32 | 64) => "max.u",
        (LLVMAtomicRMWBinOpUMin, 32 | 64) => "min.u",
        (LLVMAtomicRMWBinOpUIncWrap, 32) => "inc.u",
        (LLVMAtomicRMWBinOpUDecWrap, 32) => "dec.u",
        (LLVMAtomicRMWBinOpFAdd, 32 | 64) => "add.f",
        (LLVMAtomicRMWBinOpFAdd, 16) => "add.noftz.f",
        _ => return None,
    })
}

fn spell_out(module: &Module, update: Value, scope: Scope) -> Result<()> {
    let (address, ty) = (update.operand(0), update.ty());
    let bits = 8 * module.size_of(ty);
    let Some(operation) = hardware_operation(update, bits) else {
        return Ok(());
    };
    ensure!(
        ffi!(LLVMGetTypeKind(ty.0)) != LLVMBFloatTypeKind,
        "on NVIDIA GPUs an atomic addition of bfloat16 must be relaxed and within the device"
    );
    let scope = scope.names().1;
    let prefix = match ffi!(LLVMGetOrdering(update.0)) {
        LLVMAtomicOrderingAcquire => "atom.acquire".into(),
        LLVMAtomicOrderingRelease => "atom.release".into(),
        LLVMAtomicOrderingAcquireRelease => "atom.acq_rel".into(),
        LLVMAtomicOrderingSequentiallyConsistent => format!("fence.sc.{scope};\n\tatom.acquire"),
        _ => "atom.relaxed".into(),
    };
    let space = match address.ty().address_space() {
        Some(GLOBAL) => ".global",
        Some(SHARED) => ".shared",
        _ => "",
    };
    let text = format!("{prefix}.{scope}{space}.{operation}{bits} $0, [$1], $2;");
    let register = match bits {
        16 => 'h',
        32 => 'r',
        _ => 'l',
    };
    let constraints = format!("={register},l,{register},~{{memory}}");

    let (builder, integer) = (Builder::before(update), Type::int(bits as u32));
    let carried = if ty.is_ptr() { ty } else { integer };
    let signature = carried.function(&[address.ty(), carried]);
    let assembly = Value(ffi!(LLVMGetInlineAsm(
        signature.0,
        text.as_ptr().cast(),
        text.len(),
        constraints.as_ptr().cast(),
        constraints.len(),
        1,
        0,
        LLVMInlineAsmDialectATT,
        0
    )));
    let operand = builder.bitcast(update.operand(1), carried);
    let old = builder.call_pointer(signature, assembly, &[address, operand]);
    update.replace(builder.bitcast(old, ty));
    Ok(())
}
