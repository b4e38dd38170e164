//! Reads a `getelementptr` as a sum.

use crate::llvm::{Module, Value};

/// The bytes that it adds to its base: a constant, and each other index with its scale.
pub fn terms(module: &Module, gep: Value) -> (i64, Vec<(Value, i64)>) {
    let (mut constant, mut terms) = (0i64, Vec::new());
    let mut ty = gep.indexed_type().array(0);
    for &index in &gep.operands()[1..] {
        if let (true, Some(field)) = (ty.is_struct(), index.as_int()) {
            constant = constant.wrapping_add(module.offset_of(ty, field as u32) as i64);
            ty = ty.member(field as u32);
            continue;
        }
        ty = ty.member(0);
        let scale = module.size_of(ty) as i64;
        match index.as_int() {
            Some(index) => constant = constant.wrapping_add(index.wrapping_mul(scale)),
            None => terms.push((index, scale)),
        }
    }
    (constant, terms)
}
