//! Keeps masks in the form that the instruction set uses.
//!
//! Without mask registers, LLVM packs a vector of `i1` into bytes whenever it crosses a block
//! boundary, and unpacks it for each use. This carries such values as 32-bit lanes instead.

use crate::cpu::x86;
use crate::llvm::{Builder, Opcode, Predicate, Type, Value};
use std::collections::HashMap;

pub fn widen(function: Value, width: u32) {
    if x86::has_mask_registers() {
        return;
    }
    let (narrow, wide) = (Type::int(1).vector(width), Type::int(32).vector(width));
    let mut masks = function.instructions();
    masks.retain(|instruction| instruction.ty() == narrow);
    let is_phi = |value: Value| value.is(Opcode::LLVMPHI);
    let mut widened = HashMap::new();
    for &mask in &masks {
        let mut users = mask.users();
        users.retain(|&user| is_phi(mask) || is_phi(user) || user.block() != mask.block());
        if users.is_empty() && !is_phi(mask) {
            continue;
        }
        let b = Builder::before(mask.next());
        let carried = if is_phi(mask) {
            b.phi(wide, &[])
        } else {
            b.cast(Opcode::LLVMSExt, mask, wide)
        };
        widened.insert(mask, carried);
        for user in users.into_iter().filter(|&user| !is_phi(user)) {
            for (index, _) in user
                .operands()
                .into_iter()
                .enumerate()
                .filter(|&(_, operand)| operand == mask)
            {
                user.set_operand(
                    index,
                    Builder::before(user).icmp(Predicate::LLVMIntSLT, carried, wide.zero()),
                );
            }
        }
    }
    masks.retain(|&mask| is_phi(mask));
    for &phi in &masks {
        for (value, from) in phi.incoming() {
            let constant = || {
                if value.is_undef() {
                    wide.undef()
                } else {
                    Builder::before(from.terminator()).cast(Opcode::LLVMSExt, value, wide)
                }
            };
            widened[&phi].add_incoming(widened.get(&value).copied().unwrap_or_else(constant), from);
        }
    }
    masks
        .into_iter()
        .for_each(|phi| phi.replace(narrow.undef()));
}
