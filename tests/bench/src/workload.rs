//! One launch of a kernel: its arguments, its sizes and the result it must give.

use anyhow::{Result, bail};

/// An argument after the first, which is always the output buffer.
pub enum Argument {
    Buffer(Vec<u32>),
    Scalar(u32),
    /// Local memory of this many words.
    Local(usize),
}

impl Argument {
    pub fn floats(values: &[f32]) -> Self {
        Self::Buffer(values.iter().map(|value| value.to_bits()).collect())
    }

    pub fn float(value: f32) -> Self {
        Self::Scalar(value.to_bits())
    }

    pub fn int(value: usize) -> Self {
        Self::Scalar(value.try_into().expect("sizes fit in 32 bits"))
    }
}

/// What the output buffer must hold.
pub enum Expected {
    Exact(Vec<u32>),
    /// Exact counts, which the kernel adds to a buffer of zeros.
    Counts(Vec<u32>),
    /// Values, and the error allowed: relative above 1 and absolute below.
    Close(Vec<f32>, f32),
}

impl Expected {
    /// The output before a launch. All ones is a NaN, so what a kernel leaves out is noticed.
    pub fn initial(&self) -> Vec<u32> {
        match self {
            Self::Exact(words) => vec![!0; words.len()],
            Self::Counts(words) => vec![0; words.len()],
            Self::Close(values, _) => vec![!0; values.len()],
        }
    }

    pub fn check(&self, output: &[u32]) -> Result<()> {
        for (index, &word) in output.iter().enumerate() {
            match self {
                Self::Exact(words) | Self::Counts(words) if words[index] != word => {
                    bail!("element {index} is {word}, not {}", words[index]);
                }
                Self::Close(values, tolerance) => {
                    let (found, value) = (f32::from_bits(word), values[index]);
                    if found.is_nan() || (found - value).abs() > tolerance * value.abs().max(1.0) {
                        bail!("element {index} is {found}, not {value}");
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

pub struct Workload {
    pub arguments: Vec<Argument>,
    pub global: Vec<usize>,
    /// Empty leaves the work-group size to the runtime.
    pub local: Vec<usize>,
    pub expected: Expected,
}

impl Workload {
    /// The contents of the arguments that are buffers.
    pub fn inputs(&self) -> impl Iterator<Item = &[u32]> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Buffer(words) => Some(&words[..]),
            _ => None,
        })
    }
}

/// Input that is the same in every process (SplitMix64).
#[derive(Default)]
pub struct Random(u64);

impl Random {
    pub fn word(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb) >> 32) as u32
    }

    pub fn words(&mut self, count: usize) -> Vec<u32> {
        (0..count).map(|_| self.word()).collect()
    }

    pub fn floats(&mut self, count: usize, low: f32, high: f32) -> Vec<f32> {
        let step = (high - low) / (1 << 24) as f32;
        let values = (0..count).map(|_| low + (self.word() >> 8) as f32 * step);
        values.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrong_and_unwritten_results_fail() {
        let close = Expected::Close(vec![0.0, 100.0], 1e-3);
        let check = |values: [f32; 2]| close.check(&values.map(f32::to_bits)).is_ok();
        assert!(check([0.0005, 100.05]));
        assert!(!check([0.002, 100.0]) && !check([0.0, 100.2]) && !check([0.0, f32::INFINITY]));
        for expected in [close, Expected::Exact(vec![0]), Expected::Counts(vec![1])] {
            assert!(expected.check(&expected.initial()).is_err());
        }
    }
}
