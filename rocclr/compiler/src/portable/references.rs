//! Which functions and variables each one refers to.

use super::{LOCAL, foreign};
use crate::llvm::{Opcode, Value};
use std::collections::{HashMap, HashSet};

/// What a function's body or a variable's initializer names.
#[derive(Default)]
pub struct Direct {
    /// Each once, in order of appearance.
    pub globals: Vec<Value>,
    /// It takes the address of a function or calls through a pointer.
    pub uses_code_address: bool,
    pub loops: bool,
    /// It reads memory in a way meant to see what others write meanwhile.
    pub watches: bool,
    pub has_fast_maths: bool,
    pub foreign_code: Option<String>,
}

/// Every cycle has an edge that goes no further in the order of the blocks.
fn loops(function: Value) -> bool {
    let mut seen = HashSet::new();
    function.blocks().into_iter().any(|block| {
        seen.insert(block);
        block.successors().iter().any(|next| seen.contains(next))
    })
}

fn watches(instruction: Value) -> bool {
    let is_shared = |address: Value| address.ty().address_space() != Some(LOCAL);
    let reads = || instruction.is_used() && instruction.address().is_some_and(is_shared);
    instruction.is(Opcode::LLVMFence)
        || (instruction.is_atomic() || instruction.is_volatile()) && reads()
}

/// Whether nothing reads through `pointer`, which is a private variable or a cast of one.
fn is_unread(pointer: Value) -> bool {
    pointer.users().into_iter().all(|user| {
        (user.is(Opcode::LLVMStore) && user.operand(0) != pointer)
            || (user.is(Opcode::LLVMAddrSpaceCast) && is_unread(user))
            || (user.callee().is_some() && user.callee_name().starts_with("llvm.lifetime."))
    })
}

/// Whether it is `auto unused = function;`, by which rocThrust makes clang instantiate templates.
fn only_names_function(instruction: Value) -> bool {
    if !instruction.is(Opcode::LLVMStore) || !instruction.operand(0).is_function() {
        return false;
    }
    let mut variable = instruction.operand(1);
    if variable.is(Opcode::LLVMAddrSpaceCast) {
        variable = variable.operand(0);
    }
    variable.is(Opcode::LLVMAlloca) && !instruction.is_volatile() && is_unread(variable)
}

/// Works out references as they are asked for.
#[derive(Default)]
pub struct References(HashMap<Value, Direct>);

impl References {
    pub fn direct(&mut self, global: Value) -> &Direct {
        self.0.entry(global).or_insert_with(|| {
            let (mut direct, mut seen) = (Direct::default(), HashSet::new());
            // Each constant, and whether it is used only by being called.
            let mut pending: Vec<(Value, bool)> = Vec::new();
            if global.is_function() {
                direct.loops = loops(global);
                // OpenCL's atomics are functions of the library.
                direct.watches = global.is_declaration() && global.name().contains("atom");
                for instruction in global.instructions() {
                    direct.watches = direct.watches || watches(instruction);
                    direct.has_fast_maths |= super::fusion::is_relaxed(instruction);
                    let mut operands = instruction.operands();
                    if let Some(callee) = instruction.callee() {
                        operands.pop();
                        if direct.foreign_code.is_none() {
                            direct.foreign_code = foreign::describe(instruction);
                        }
                        direct.uses_code_address |= !callee.is_global() && !callee.is_inline_asm();
                        pending.push((callee, true));
                    }
                    let is_harmless = only_names_function(instruction);
                    pending.extend(operands.into_iter().map(|operand| (operand, is_harmless)));
                }
            } else {
                // The operand of an alias is called if the alias is.
                pending.extend(
                    global
                        .operands()
                        .into_iter()
                        .map(|operand| (operand, global.initializer().is_none())),
                );
            }
            pending.reverse();
            while let Some((value, called)) = pending.pop() {
                direct.uses_code_address |= value.is_function() && !called;
                if !value.is_constant() || !seen.insert(value) {
                    continue;
                }
                match value.is_global() {
                    true => direct.globals.push(value),
                    false => {
                        pending.extend(value.operands().into_iter().map(|operand| (operand, false)))
                    }
                }
            }
            direct
        })
    }

    /// `root` and everything that it leads to.
    pub fn reachable(&mut self, root: Value) -> Vec<Value> {
        let (mut found, mut seen) = (vec![root], HashSet::from([root]));
        let mut next = 0;
        while let Some(&global) = found.get(next) {
            found.extend(
                self.direct(global)
                    .globals
                    .iter()
                    .filter(|&&other| seen.insert(other)),
            );
            next += 1;
        }
        found
    }
}
