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

pub fn gemv(scale: usize, random: &mut Random) -> Workload {
    let (rows, columns) = (4096 * scale, 4000);
    let a = random.floats(rows * columns, 0.0, 1.0);
    let x = random.floats(columns, 0.0, 1.0);
    let y = a
        .chunks(columns)
        .map(|row| row.iter().zip(&x).map(|(a, x)| a * x).sum());
    Workload {
        expected: Expected::Close(y.collect(), 1e-4),
        arguments: vec![
            Argument::floats(&a),
            Argument::floats(&x),
            Argument::int(columns),
            Argument::Local(GROUP),
        ],
        global: vec![rows * GROUP],
        local: vec![GROUP],
    }
}

pub fn fft(scale: usize, random: &mut Random) -> Workload {
    let points = 2 * GROUP;
    let signals = random.floats(scale << 21, -1.0, 1.0);
    let angles = (0..points).map(|k| -std::f64::consts::TAU * k as f64 / points as f64);
    let turns = Vec::from_iter(angles.map(f64::sin_cos));
    let spectra = signals.chunks(2 * points).flat_map(|signal| {
        // Cooley and Tukey's order, which is not the kernel's.
        let reversed = (0..points).map(|i| i.reverse_bits() >> (usize::BITS - points.ilog2()));
        let mut data =
            Vec::from_iter(reversed.map(|i| [signal[2 * i], signal[2 * i + 1]].map(f64::from)));
        for span in (0..points.ilog2()).map(|stage| 1 << stage) {
            for i in (0..points).filter(|i| i & span == 0) {
                let (sine, cosine) = turns[i % span * (points / 2 / span)];
                let ([a, b], [x, y]) = (data[i], data[i + span]);
                let (x, y) = (x * cosine - y * sine, x * sine + y * cosine);
                (data[i], data[i + span]) = ([a + x, b + y], [a - x, b - y]);
            }
        }
        data.into_iter().flatten().map(|part| part as f32)
    });
    Workload {
        expected: Expected::Close(spectra.collect(), 1e-4),
        arguments: vec![Argument::floats(&signals)],
        global: vec![signals.len() / 4],
        local: vec![GROUP],
    }
}
