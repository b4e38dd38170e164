//! `cl_khr_extended_bit_ops`, on scalars and vectors, for empty and full fields too.

use crate::kernels::{Checks, line_for};
use crate::samples::operands;
use crate::types::INTEGERS;

#[test]
fn fields_are_extracted_inserted_and_reversed() {
    for of_type in INTEGERS {
        let operands = operands(&["a", "b"], of_type);
        let (name, bits) = (of_type.name, of_type.bits as usize);
        let setup = format!(
            "uint count = item % ({bits} + 1), offset = item / ({bits} + 1) % ({bits} + 1 - count);
            {name}2 va = {{0, a}}, vb = {{0, b}};\n"
        );
        let [a, b] = [0, 1].map(|operand| &operands[operand].values);
        let count = move |item: usize| item % (bits + 1);
        let offset = move |item: usize| item / (bits + 1) % (bits + 1 - count(item));
        let ones = move |item| (1i128 << count(item)) - 1;
        let field = move |item: usize| i128::from(a[item]) >> offset(item) & ones(item);
        let mut checks = Checks::default();
        for (x, y, end) in [("a", "b", ""), ("va", "vb", ".y")] {
            checks.add(
                format!("bitfield_extract_unsigned({x}, offset, count){end}"),
                move |item| field(item) as u64,
            );
            checks.add(
                format!("bitfield_extract_signed({x}, offset, count){end}"),
                move |item| (field(item) - (field(item) << 1 & 1 << count(item))) as u64,
            );
            checks.add(
                format!("bitfield_insert({x}, {y}, offset, count){end}"),
                move |item| {
                    let change = (field(item) ^ i128::from(b[item]) & ones(item)) << offset(item);
                    of_type.wrap(i128::from(a[item]) ^ change)
                },
            );
            checks.add(format!("bit_reverse({x}){end}"), move |item| {
                of_type.wrap((a[item].reverse_bits() >> (64 - bits)).into())
            });
        }
        checks.verify(line_for(&operands), &operands, &setup);
    }
}
