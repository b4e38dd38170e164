//! Each shape of overload gives what the scalar function gives.

use crate::kernels::{Checks, line_for};
use crate::samples::operands;
use crate::types::REALS;

#[test]
fn overloads_agree_with_scalars() {
    for of_type in REALS {
        let operands = operands(&["x", "y"], of_type);
        let (real, items) = (of_type.name, operands[0].values.len());
        let setup = format!(
            "#define SAME(a, b) (bits(a) == bits(b) || isnan(({real})(a)) && isnan(({real})(b)))
            typedef {real}3 vector;
            vector u = (vector)(y, 1, x), v = (vector)(x, 2, y), whole;
            int n = item % 50 - 25, i;
            {real} r;
            local int3 groups[64];
            local int3 *mine = groups + item % 64;
            global {real} *slot = (global {real} *)(data + {items} + item);\n"
        );
        let mut checks = Checks::default();
        for expression in [
            "SAME(exp2(u).z, exp2(x))",
            "SAME(logb(({real}16)(({real}8)y, u, v, y, x)).sf, logb(x))",
            "SAME(ilogb(u).x, ilogb(y))",
            "SAME(nextafter(u, v).z, nextafter(x, y))",
            "SAME(ldexp(u, (int3)(0, 1, n)).z, ldexp(x, n))",
            "SAME(ldexp(u, n).x, ldexp(y, n))",
            "SAME(native_recip(convert_float3(u)).z, native_recip((float)x))",
            "SAME(modf(u, &whole).z, modf(x, &r)) && SAME(whole.z, r)",
            "SAME(frexp(u, mine).z, frexp(x, &i)) && mine->z == i",
            "SAME(remquo(u, v, mine).x, remquo(y, x, &i)) && mine->x == i",
            "SAME(fract(x, slot), fract(x, &r)) && SAME(*slot, r)",
        ] {
            checks.add(expression.replace("{real}", real), |_| 1);
        }
        checks.verify(line_for(&operands), &operands, &setup);
    }
}
