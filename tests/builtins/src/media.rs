//! The functions on packed bytes: AMD's media operations and integer dot products.

use crate::kernels::{Checks, line_for};
use crate::samples::operands;
use crate::types::{FLOAT, INT, Type, UINT};

type Reference = fn([u32; 3]) -> u64;

fn byte_pairs(a: u32, b: u32) -> impl Iterator<Item = (u8, u8)> {
    a.to_le_bytes().into_iter().zip(b.to_le_bytes())
}

fn sad(a: u32, b: u32, masked: bool) -> u32 {
    let counted = byte_pairs(a, b).filter(|&(_, b)| !masked || b != 0);
    counted.map(|(a, b)| u32::from(a.abs_diff(b))).sum()
}

fn joined(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn quad_sad([a, b, c]: [u32; 3], masked: bool) -> u64 {
    let part = |i: u32| {
        let distance = sad((joined(a, c) >> (8 * i)) as u32, b, masked) as u16;
        u64::from(distance.wrapping_add((joined(c, b) >> (16 * i)) as u16)) << (16 * i)
    };
    (0..4).map(part).sum()
}

fn extract(of_type: Type, [a, offset, width]: [u32; 3]) -> u64 {
    let shifted = of_type.integer(of_type.wrap(a.into())) >> (offset % 32);
    match width % 32 {
        0 => 0,
        bits => Type { bits, ..of_type }.wrap(shifted),
    }
}

fn sorted<T: Ord>(mut values: [T; 3]) -> [T; 3] {
    values.sort();
    values
}

fn plus(c: u32, sum: u32) -> u64 {
    c.wrapping_add(sum).into()
}

const FUNCTIONS: [(&str, Reference); 18] = [
    ("amd_bitalign(a, b, c)", |[a, b, c]| {
        joined(a, b) >> (c % 32) & 0xffff_ffff
    }),
    ("amd_bytealign(a, b, c)", |[a, b, c]| {
        joined(a, b) >> (c % 4 * 8) & 0xffff_ffff
    }),
    ("amd_lerp(a, b, c)", |[a, b, c]| {
        let mean = |at: u32| ((a >> at & 255) + (b >> at & 255) + (c >> at & 1)) >> 1 << at;
        [0, 8, 16, 24].map(mean).iter().sum::<u32>().into()
    }),
    ("amd_sad(a, b, c)", |[a, b, c]| plus(c, sad(a, b, false))),
    ("amd_msad(a, b, c)", |[a, b, c]| plus(c, sad(a, b, true))),
    ("amd_sadhi(a, b, c)", |[a, b, c]| {
        plus(c, sad(a, b, false) << 16)
    }),
    ("amd_sadw(a, b, c)", |[a, b, c]| {
        plus(
            c,
            (a >> 16).abs_diff(b >> 16) + (a & 0xffff).abs_diff(b & 0xffff),
        )
    }),
    ("amd_sadd(a, b, c)", |[a, b, c]| plus(c, a.abs_diff(b))),
    ("amd_qsad(upsample(a, c), b, upsample(c, b))", |words| {
        quad_sad(words, false)
    }),
    ("amd_mqsad(upsample(a, c), b, upsample(c, b))", |words| {
        quad_sad(words, true)
    }),
    ("amd_bfm(a, b)", |[a, b, _]| {
        ((1 << (a % 32)) - 1) << (b % 32) & 0xffff_ffff
    }),
    ("amd_bfe(a, b, c)", |words| extract(UINT, words)),
    ("amd_bfe(SIGNED(a), b, c)", |words| extract(INT, words)),
    ("amd_min3(a, b, c)", |words| sorted(words)[0].into()),
    ("amd_median3(a, b, c)", |words| sorted(words)[1].into()),
    ("amd_max3(SIGNED(a), SIGNED(b), SIGNED(c))", |words| {
        sorted(words.map(u32::cast_signed))[2] as u64
    }),
    ("amd_unpack1(a)", |[a, ..]| {
        FLOAT.nearest((a >> 8 & 255).into())
    }),
    (
        "amd_median3(amd_unpack3(a), amd_unpack3(b), amd_unpack3(c))",
        |words| FLOAT.nearest((sorted(words)[1] >> 24).into()),
    ),
];

#[test]
fn media_operations() {
    let operands = operands(&["a", "b", "c"], UINT);
    let words = |item: usize| [0, 1, 2].map(|i| operands[i].values[item] as u32);
    let mut checks = Checks::default();
    for (call, reference) in FUNCTIONS {
        let expected = move |item| reference(words(item));
        checks.add(call.replace("SIGNED", "as_int"), expected);
        let call = call.replace("SIGNED", "as_int3");
        checks.add(
            format!("({{ uint3 a = va, b = vb, c = vc; {call}.z; }})"),
            expected,
        );
    }
    let unpacked = "(float4)(amd_unpack0(a), amd_unpack1(a), amd_unpack2(a), amd_unpack3(a))";
    checks.add(format!("amd_pack({unpacked} + 256.75f)"), |item| {
        words(item)[0].into()
    });
    checks.add(
        "amd_sad4((uint4)(a, b, c, 0), (uint4)(b, c, a, a), c)",
        |item| {
            let [a, b, c] = words(item);
            let sums = [(a, b), (b, c), (c, a), (0, a)].map(|(x, y)| sad(x, y, false));
            plus(c, sums.iter().sum())
        },
    );
    let setup = "uint3 va = {1, 0, a}, vb = {2, 0, b}, vc = {3, 0, c};\n";
    checks.verify(line_for(&operands), &operands, setup);
}

#[test]
fn dot_products() {
    let operands = operands(&["a", "b", "c"], UINT);
    let words = |item: usize| [0, 1, 2].map(|i| operands[i].values[item] as u32);
    let mut checks = Checks::default();
    for signs in [['u', 'u'], ['s', 's'], ['u', 's'], ['s', 'u']] {
        let result = if signs == ['u', 'u'] { UINT } else { INT };
        let value = |byte: u8, sign| match sign {
            's' => i128::from(byte.cast_signed()),
            _ => byte.into(),
        };
        let dot = move |item| {
            let pairs = byte_pairs(words(item)[0], words(item)[1]);
            pairs
                .map(|(a, b)| value(a, signs[0]) * value(b, signs[1]))
                .sum::<i128>()
        };
        let accumulated = move |item| {
            result.saturate(dot(item) + result.integer(result.wrap(words(item)[2].into())))
        };
        let [first, second] = signs.map(|sign| if sign == 's' { "char4" } else { "uchar4" });
        let vectors = format!("as_{first}(a), as_{second}(b)");
        let sum = format!("({})c", result.name);
        let packed = format!("4x8packed_{}_{}", String::from_iter(signs), result.name);
        for call in [format!("dot({vectors})"), format!("dot_{packed}(a, b)")] {
            checks.add(call, move |item| result.wrap(dot(item)));
        }
        checks.add(format!("dot_acc_sat({vectors}, {sum})"), accumulated);
        checks.add(format!("dot_acc_sat_{packed}(a, b, {sum})"), accumulated);
    }
    checks.verify(line_for(&operands), &operands, "");
}
