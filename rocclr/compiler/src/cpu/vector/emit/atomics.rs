//! Atomic updates by all the lanes of a packet.

use super::Emitter;
use super::values::Parts;
use crate::llvm::{Type, Value};
use llvm_sys::LLVMAtomicRMWBinOp::*;

impl Emitter<'_> {
    /// One atomic update for a packet whose lanes all have the same address.
    pub(super) fn combined_atomic(&mut self, atomic: Value) -> Option<Parts> {
        let (address, operand, ty) = (atomic.operand(0), atomic.operand(1), atomic.ty());
        let top = 1i64 << (ty.bits().filter(|&bits| bits <= 64)? - 1);
        let (reduction, neutral) = match atomic.atomic_operation() {
            LLVMAtomicRMWBinOpAdd | LLVMAtomicRMWBinOpSub => ("add", 0),
            LLVMAtomicRMWBinOpOr => ("or", 0),
            LLVMAtomicRMWBinOpXor => ("xor", 0),
            LLVMAtomicRMWBinOpAnd => ("and", -1),
            LLVMAtomicRMWBinOpMax => ("smax", top),
            LLVMAtomicRMWBinOpMin => ("smin", !top),
            LLVMAtomicRMWBinOpUMax => ("umax", 0),
            LLVMAtomicRMWBinOpUMin => ("umin", -1),
            _ => return None,
        };
        let is_uniform = |value| self.source.shape(value).is_uniform();
        let hands_out = atomic.atomic_operation() == LLVMAtomicRMWBinOpAdd && is_uniform(operand);
        if !is_uniform(address) || atomic.is_used() && !hands_out {
            return None;
        }
        let (address, operands) = (self.base(address), self.vector(operand));
        let (b, wide) = (&self.b, operands.ty());
        let contributions = b.select(self.active(), operands, wide.constant(neutral));
        let total = b.intrinsic(
            &format!("llvm.vector.reduce.{reduction}"),
            &[wide],
            &[contributions],
        );
        let old = self.scalar_copy(atomic, &[address, total]);
        // Each lane sees the additions of the active lanes before it.
        let int = Type::int(32);
        let lanes = b.splat(b.resize(self.bits(self.active()), int), self.width);
        let earlier = b.and(
            lanes,
            int.constants((0..self.width).map(|lane| (1 << lane) - 1)),
        );
        let rank = b.resize(b.intrinsic("llvm.ctpop", &[earlier.ty()], &[earlier]), wide);
        Some(vec![b.add(b.splat(old, self.width), b.mul(rank, operands))])
    }
}
