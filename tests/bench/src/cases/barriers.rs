//! Kernels whose work-items cooperate through local memory.

use super::grid;
use crate::workload::{Argument, Expected, Random, Workload};

const GROUP: usize = 256;

/// One work-item, and one word of local memory, for each element of `input`.
fn in_groups(input: Vec<u32>, expected: Expected) -> Workload {
    Workload {
        expected,
        global: vec![input.len()],
        local: vec![GROUP],
        arguments: vec![Argument::Buffer(input), Argument::Local(GROUP)],
    }
}

pub fn transpose(scale: usize, random: &mut Random) -> Workload {
    let (width, height) = (4000, 2000 * scale);
    let matrix = random.floats(width * height, 0.0, 1.0);
    let transposed = grid(height, width, |x, y| matrix[x * width + y]);
    Workload {
        expected: Expected::Close(transposed, 0.0),
        arguments: vec![
            Argument::floats(&matrix),
            Argument::int(width),
            Argument::int(height),
        ],
        global: vec![width, height],
        local: vec![16, 16],
    }
}

pub fn reduction(scale: usize, random: &mut Random) -> Workload {
    let values = random.floats(scale << 23, 0.0, 1.0);
    let sums = values.chunks(GROUP).map(|group| group.iter().sum());
    let words = values.iter().map(|value| value.to_bits());
    in_groups(words.collect(), Expected::Close(sums.collect(), 1e-5))
}

pub fn scan(scale: usize, random: &mut Random) -> Workload {
    let values = random.words(scale << 22);
    let mut sums = values.clone();
    for i in (0..sums.len()).filter(|i| i % GROUP != 0) {
        sums[i] = sums[i].wrapping_add(sums[i - 1]);
    }
    in_groups(values, Expected::Exact(sums))
}

pub fn bitonic(scale: usize, random: &mut Random) -> Workload {
    let keys = random.words(scale << 20);
    let mut sorted = keys.clone();
    sorted.chunks_mut(GROUP).for_each(<[u32]>::sort_unstable);
    in_groups(keys, Expected::Exact(sorted))
}
