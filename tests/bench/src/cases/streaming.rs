//! Kernels that sweep over large arrays.

use super::grid;
use crate::workload::{Argument, Expected, Random, Workload};

pub fn triad(scale: usize, random: &mut Random) -> Workload {
    let (count, scalar) = (scale << 24, 0.4);
    let [b, c] = [(); 2].map(|()| random.floats(count, -1.0, 1.0));
    let a = b.iter().zip(&c).map(|(b, c)| b + scalar * c);
    Workload {
        expected: Expected::Close(a.collect(), 1e-6),
        arguments: vec![
            Argument::floats(&b),
            Argument::floats(&c),
            Argument::float(scalar),
        ],
        global: vec![count],
        local: vec![],
    }
}

pub fn grayscale(scale: usize, random: &mut Random) -> Workload {
    let pixels = random.words(scale * 16_000_100);
    let gray = pixels.iter().map(|pixel| {
        let [red, green, blue, alpha] = pixel.to_le_bytes().map(u32::from);
        ((77 * red + 150 * green + 29 * blue) >> 8) * 0x01_0101 + (alpha << 24)
    });
    let count = pixels.len();
    Workload {
        expected: Expected::Exact(gray.collect()),
        arguments: vec![Argument::Buffer(pixels), Argument::int(count)],
        global: vec![count.next_multiple_of(256)],
        local: vec![256],
    }
}

pub fn heat(scale: usize, random: &mut Random) -> Workload {
    let (width, height) = (4000, 4000 * scale);
    let old = random.floats(width * height, 0.0, 1.0);
    let new = grid(width, height, |x, y| {
        let i = y * width + x;
        if (1..width - 1).contains(&x) && (1..height - 1).contains(&y) {
            0.2 * (old[i] + old[i - 1] + old[i + 1] + old[i - width] + old[i + width])
        } else {
            old[i]
        }
    });
    Workload {
        expected: Expected::Close(new, 1e-6),
        arguments: vec![
            Argument::floats(&old),
            Argument::int(width),
            Argument::int(height),
        ],
        global: vec![width, height],
        local: vec![32, 8],
    }
}

pub fn convolution(scale: usize, random: &mut Random) -> Workload {
    let (width, height) = (1920, 1088 * scale);
    let image = random.floats(width * height, 0.0, 1.0);
    let filter = random.floats(25, -0.5, 0.5);
    let filtered = grid(width, height, |x, y| {
        let term = |(tap, weight): (usize, &f32)| {
            let row = (y + tap / 5).saturating_sub(2).min(height - 1);
            let column = (x + tap % 5).saturating_sub(2).min(width - 1);
            image[row * width + column] * weight
        };
        filter.iter().enumerate().map(term).sum()
    });
    Workload {
        expected: Expected::Close(filtered, 1e-5),
        arguments: vec![
            Argument::floats(&image),
            Argument::floats(&filter),
            Argument::int(width),
            Argument::int(height),
        ],
        global: vec![width, height],
        local: vec![16, 16],
    }
}

pub fn median(scale: usize, random: &mut Random) -> Workload {
    let (width, height) = (2560, 1440 * scale);
    let image = random.floats(width * height, 0.0, 1.0);
    let filtered = grid(width, height, |x, y| {
        let mut window: [u32; 9] = std::array::from_fn(|i| {
            let row = (y + i / 3).saturating_sub(1).min(height - 1);
            image[row * width + (x + i % 3).saturating_sub(1).min(width - 1)].to_bits()
        });
        // Positive floats are ordered as their bits are.
        window.sort_unstable();
        window[4]
    });
    Workload {
        expected: Expected::Exact(filtered),
        arguments: vec![
            Argument::floats(&image),
            Argument::int(width),
            Argument::int(height),
        ],
        global: vec![width, height],
        local: vec![32, 8],
    }
}
