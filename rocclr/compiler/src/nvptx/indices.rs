//! Widens an index that a loop steps through apart from its fixed part.
//!
//! Otherwise the rounds of an unrolled loop cannot be told to be constant distances apart, and each
//! gets its own address register.

use crate::cfg::Cfg;
use crate::llvm::{Builder, Opcode, Value};

pub fn split(function: Value) {
    let cfg = Cfg::new(function);
    for range in &cfg.loops {
        for wide in cfg.instructions(range) {
            if !wide.is(Opcode::LLVMZExt) || !wide.operand(0).is_sum_without_carry() {
                continue;
            }
            let terms = wide.operand(0).operands();
            let is_fixed = |term: Value| !term.is_constant() && !cfg.is_defined_in(term, range);
            if is_fixed(terms[0]) != is_fixed(terms[1]) {
                let b = Builder::before(wide);
                let widen = |term| b.resize(term, wide.ty());
                wide.replace(b.add(widen(terms[0]), widen(terms[1])));
            }
        }
    }
}
