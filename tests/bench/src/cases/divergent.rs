//! Kernels whose work-items leave a loop at different times.

use super::grid;
use crate::workload::{Argument, Expected, Random, Workload};

pub fn mandelbrot(scale: usize, _: &mut Random) -> Workload {
    let (width, height, limit) = (1024, 768 * scale, 256);
    let (left, top) = (-2.2, -1.2);
    let (step_x, step_y) = (3.2 / width as f32, 2.4 / height as f32);
    let counts = grid(width, height, |column, row| {
        let (cx, cy) = (left + column as f32 * step_x, top + row as f32 * step_y);
        let (mut x, mut y, mut count) = (0.0, 0.0, 0);
        while count < limit && x * x + y * y <= 4.0 {
            (x, y) = (x * x - y * y + cx, 2.0 * x * y + cy);
            count += 1;
        }
        count
    });
    let view = [left, top, step_x, step_y].map(Argument::float);
    Workload {
        expected: Expected::Exact(counts),
        arguments: view.into_iter().chain([Argument::Scalar(limit)]).collect(),
        global: vec![width, height],
        local: vec![16, 16],
    }
}

pub fn random_walk(scale: usize, random: &mut Random) -> Workload {
    const MOVES: [(i32, i32); 4] = [(1, 0), (-1, 0), (0, 1), (0, -1)];
    let (count, radius) = (scale << 16, 12);
    // Xorshift never leaves zero.
    let seeds: Vec<_> = (0..count).map(|_| random.word() | 1).collect();
    let walk = |mut state: u32| {
        let (mut x, mut y, mut steps) = (0, 0, 0);
        while x * x + y * y < radius * radius {
            state ^= state << 13;
            state ^= state >> 17;
            state ^= state << 5;
            let (dx, dy) = MOVES[(state >> 30) as usize];
            (x, y, steps) = (x + dx, y + dy, steps + 1);
        }
        steps
    };
    Workload {
        expected: Expected::Exact(seeds.iter().copied().map(walk).collect()),
        arguments: vec![Argument::Buffer(seeds), Argument::Scalar(radius as u32)],
        global: vec![count],
        local: vec![128],
    }
}

pub fn raycast(scale: usize, random: &mut Random) -> Workload {
    let (width, height, count) = (1280, 720 * scale, 128);
    let ranges = [(-8.0, 8.0), (-8.0, 8.0), (6.0, 12.0), (0.3, 1.5)];
    let sphere = |_| ranges.map(|(low, high)| random.floats(1, low, high)[0]);
    let spheres = Vec::from_iter((0..count).map(sphere));
    let [step_x, step_y] = [width, height].map(|size| 2.0 / size as f32);
    let inner = |a: [f32; 3], b: [f32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let depths = grid(width, height, |x, y| {
        let ray = [x as f32 * step_x - 1.0, y as f32 * step_y - 1.0, 1.0];
        let square = inner(ray, ray);
        let hits = spheres.iter().filter_map(|&[x, y, z, radius]| {
            let along = inner(ray, [x, y, z]);
            let gap = along * along - square * (inner([x, y, z], [x, y, z]) - radius * radius);
            (gap > 0.0).then(|| (along - gap.sqrt()) / square)
        });
        hits.fold(100.0, f32::min)
    });
    Workload {
        expected: Expected::Close(depths, 1e-5),
        arguments: vec![
            Argument::floats(spheres.as_flattened()),
            Argument::int(count),
            Argument::float(step_x),
            Argument::float(step_y),
        ],
        global: vec![width, height],
        local: vec![16, 16],
    }
}
