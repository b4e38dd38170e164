//! Seeded operands: special values first, then random ones.

use std::f64::consts::{FRAC_PI_2, PI};

use crate::kernels::Operand;
use crate::types::{Class, Type};

/// The SplitMix64 generator.
pub struct Random(pub u64);

impl Random {
    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    pub fn between(&mut self, [low, high]: [f64; 2]) -> f64 {
        low + (high - low) * (self.word() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Any value of the type. Small ones and those with few bits set are common.
    pub fn any(&mut self, of_type: Type) -> u64 {
        let (word, choice) = (self.word(), self.word());
        let [first, second] = [choice >> 8, choice >> 16].map(|byte| byte as u32 % of_type.bits);
        if of_type.class != Class::Real {
            let signed = (word as i64) >> (64 - of_type.bits);
            return of_type.wrap(match choice % 3 {
                0 => signed.into(),
                1 => (signed >> first).into(),
                _ => i128::from(signed >> first << second) + i128::from(word % 3) - 1,
            });
        }
        let greatest = f64::from(of_type.precision().1.min(65) + 1);
        let moderate = self.between([-1.0, 1.0]) * self.between([-30.0, greatest]).exp2();
        let word = match choice % 3 {
            0 => of_type.wrap(word.into()),
            1 => of_type.nearest(moderate),
            _ => of_type.nearest(moderate) >> (first * 2 / 3) << (first * 2 / 3),
        };
        // OpenCL does not ask for signalling NaNs.
        match of_type.real(word).is_nan() {
            true => of_type.nearest(f64::NAN),
            false => word,
        }
    }
}

pub fn special_values(of_type: Type) -> Vec<u64> {
    if of_type.class != Class::Real {
        let top = 1 << (of_type.bits - 1);
        let values = [0, 1, -1, 2, -2, 3, -3, 127, top - 1, top, top + 1];
        return values.map(|value| of_type.wrap(value)).into();
    }
    let (digits, greatest) = of_type.precision();
    let power = |exponent| 2f64.powi(exponent);
    let (one, infinity) = (of_type.nearest(1.0), of_type.nearest(f64::INFINITY));
    let overflow = f64::from(greatest + 1) * 2f64.ln();
    let by_value = [
        [0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 27.0],
        [
            PI,
            FRAC_PI_2,
            overflow - 0.01,
            overflow + 0.6,
            f64::INFINITY,
            f64::NAN,
            // The double nearest to a multiple of pi/2.
            6_381_956_970_095_103.0 * power(797),
            power(1 - greatest),
        ],
        [31, 32, 63, 64, digits, 8, 15, 16].map(power),
    ];
    let by_word = [1, one - 1, one + 1, infinity - 1];
    let odd = power(digits - 1) + 1.0;
    let values = by_value.into_iter().flatten().chain([odd]);
    let words = values.map(|value| of_type.nearest(value)).chain(by_word);
    words
        .flat_map(|word| [word, word | 1 << (of_type.bits - 1)])
        .collect()
}

/// Operands whose first values are every pair of special values of the first two. At least `random`
/// more follow, from `draw`, up to a multiple of 64 in all.
pub fn operands_from(
    declared: &[(&'static str, Type)],
    random: usize,
    mut draw: impl FnMut(&mut Random, Type) -> u64,
) -> Vec<Operand> {
    let specials: Vec<_> = declared.iter().map(|&(_, of)| special_values(of)).collect();
    let pairs: usize = specials.iter().take(2).map(Vec::len).product();
    let mut generator = Random(0x5eed);
    let mut operands = Vec::new();
    for (position, (&(name, of_type), special)) in declared.iter().zip(&specials).enumerate() {
        let values = (0..(pairs + random).next_multiple_of(64)).map(|item| match position {
            _ if item >= pairs => draw(&mut generator, of_type),
            0 => special[item % special.len()],
            1 => special[item / specials[0].len()],
            _ => special[generator.word() as usize % special.len()],
        });
        operands.push(Operand {
            name,
            of_type,
            values: values.collect(),
        });
    }
    operands
}

/// Operands of one type, over all its values.
pub fn operands(names: &[&'static str], of_type: Type) -> Vec<Operand> {
    let declared: Vec<_> = names.iter().map(|&name| (name, of_type)).collect();
    operands_from(&declared, 2000, Random::any)
}
