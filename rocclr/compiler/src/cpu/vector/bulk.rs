//! Turns short copies and fills, such as those of structs, into loads and stores, which widen.

use crate::llvm::{Builder, Type, Value};

/// A copy must be transposed, which takes code that grows faster than its length.
const LONGEST_COPY: i64 = 64;
const LONGEST_FILL: i64 = 256;

pub fn expand(item: Value) {
    for call in item.instructions() {
        let name = call.callee_name();
        let is_fill = name.starts_with("llvm.memset.");
        if !is_fill && !name.starts_with("llvm.memcpy.") && !name.starts_with("llvm.memmove.") {
            continue;
        }
        let longest = if is_fill { LONGEST_FILL } else { LONGEST_COPY };
        let Some(length) = call
            .operand(2)
            .as_int()
            .filter(|length| (1..=longest).contains(length))
        else {
            continue;
        };
        let align_of = |index| {
            call.argument_alignment(index)
                .min(1 << length.trailing_zeros())
        };
        let unit = align_of(0)
            .min(if is_fill { 4 } else { align_of(1) })
            .min(4);
        let (b, element, count) = (
            Builder::before(call),
            Type::int(8 * unit),
            length as u32 / unit,
        );
        let value = match is_fill {
            true => b.splat(
                b.mul(
                    b.resize(call.operand(1), element),
                    element.constant(0x0101_0101),
                ),
                count,
            ),
            false => b.load(element.vector(count), call.operand(1)).aligned(unit),
        };
        b.store(value, call.operand(0)).aligned(unit);
        call.erase();
    }
}
