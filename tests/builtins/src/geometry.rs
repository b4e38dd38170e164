//! The geometric and interpolating functions, on operands whose results are known.

use crate::kernels::{devices, evaluate_in, line};
use crate::types::REALS;

#[test]
fn geometric_and_common_functions() {
    // Each uses `v` = (2, 3, 6), `w` = (1, 0, -1), and scales `huge` and `tiny` whose squares do not fit.
    let cases = [
        ("dot(v, w)", -4.0),
        ("cross(v, w).x", -3.0),
        ("cross(v.xyzx, w.xyzx).y", 8.0),
        ("cross(v.xyzx, w.xyzx).w", 0.0),
        ("length(v)", 7.0),
        ("length(v * huge) / huge", 7.0),
        ("length(v * tiny) / tiny", 7.0),
        ("length(w.z)", 1.0),
        ("distance(v + w, w)", 7.0),
        ("normalize(v).z", 6.0 / 7.0),
        ("normalize(v * huge).y", 3.0 / 7.0),
        ("normalize(v * tiny).x", 2.0 / 7.0),
        ("normalize(w.yy).x", 0.0),
        ("normalize(v.xy / w.xy).y", 1.0),
        ("rint(fast_length(convert_float3(v)) * 64)", 448.0),
        (
            "rint(fast_distance(convert_float3(v + w), convert_float3(w)) * 64)",
            448.0,
        ),
        ("rint(fast_normalize(convert_float3(v)).z * 448)", 384.0),
        ("mad(v.x, v.y, v.z)", 12.0),
        ("mix(v, w, v.x / 8).z", 4.25),
        ("clamp(v, v.y, v.y + 1).z", 4.0),
        ("max(v, v.y).x + min(v, v.y).z", 6.0),
        ("step(v.y, v).y + step(v.y, v).x", 1.0),
        ("smoothstep(v.x, v.z, v).y", 0.15625),
    ];
    for (device, of_type) in devices().flat_map(|device| REALS.map(|of_type| (device, of_type))) {
        let (real, (digits, greatest)) = (of_type.name, of_type.precision());
        let setup = format!(
            "{real} one = item + 1, huge = ldexp(one, {greatest} - 4), tiny = ldexp(one, 4 - {greatest});
            {real}3 v = one * ({real}3)(2, 3, 6), w = one * ({real}3)(1, 0, -1);\n"
        );
        let expressions = cases.map(|(expression, _)| format!("({real})({expression})"));
        let results = evaluate_in(device, line(1, 1), &[], &setup, &expressions);
        for ((expression, wanted), result) in cases.into_iter().zip(results) {
            let got = of_type.real(result[0]);
            assert!(
                (got - wanted).abs() <= f64::abs(wanted) * 2f64.powi(3 - digits),
                "{device:?}: {expression} is {got} in {real}, not {wanted}"
            );
        }
    }
}
