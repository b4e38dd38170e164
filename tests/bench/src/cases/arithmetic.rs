//! Kernels bound by floating-point work.

use crate::workload::{Argument, Expected, Random, Workload};

pub fn matmul(scale: usize, random: &mut Random) -> Workload {
    let n = 640;
    let a = random.floats(scale * n * n, -1.0, 1.0);
    let b = random.floats(n * n, -1.0, 1.0);
    let mut c = vec![0.0; a.len()];
    for (c_row, a_row) in c.chunks_mut(n).zip(a.chunks(n)) {
        for (factor, b_row) in a_row.iter().zip(b.chunks(n)) {
            for (sum, value) in c_row.iter_mut().zip(b_row) {
                *sum += factor * value;
            }
        }
    }
    Workload {
        expected: Expected::Close(c, 1e-4),
        arguments: vec![Argument::floats(&a), Argument::floats(&b), Argument::int(n)],
        global: vec![n, scale * n],
        local: vec![16, 16],
    }
}

pub fn nbody(scale: usize, random: &mut Random) -> Workload {
    let (count, softening) = (4096, 0.01);
    let bodies = random.floats(4 * scale * count, 0.0, 10.0);
    let acceleration = |body: &[f32]| {
        let mut sum = [0.0; 4];
        for other in bodies.chunks(4).take(count) {
            let offset = [0, 1, 2].map(|axis| other[axis] - body[axis]);
            let square = offset.iter().map(|part| part * part).sum::<f32>() + softening;
            let pull = other[3] / (square * square.sqrt());
            for (sum, part) in sum.iter_mut().zip(offset) {
                *sum += part * pull;
            }
        }
        sum
    };
    Workload {
        // Terms of up to a few hundred cancel, so the error is large beside a small sum.
        expected: Expected::Close(bodies.chunks(4).flat_map(acceleration).collect(), 2e-3),
        arguments: vec![
            Argument::floats(&bodies),
            Argument::int(count),
            Argument::float(softening),
        ],
        global: vec![scale * count],
        local: vec![64],
    }
}

pub fn black_scholes(scale: usize, random: &mut Random) -> Workload {
    let (count, rate, volatility) = (scale << 22, 0.02, 0.3);
    let inputs = [(5.0, 30.0), (1.0, 100.0), (0.25, 10.0)];
    let inputs = inputs.map(|(low, high)| random.floats(count, low, high));
    let normal = |d: f64| {
        let t = 1.0 / (1.0 + 0.2316419 * d.abs());
        let terms = [
            1.330274429,
            -1.821255978,
            1.781477937,
            -0.356563782,
            0.31938153,
        ];
        let series = terms.iter().fold(0.0, |sum, term| (sum + term) * t);
        let tail = (-0.5 * d * d).exp() / std::f64::consts::TAU.sqrt() * series;
        if d > 0.0 { 1.0 - tail } else { tail }
    };
    let prices = (0..count).flat_map(|i| {
        let [spot, strike, time] = inputs.each_ref().map(|input| f64::from(input[i]));
        let spread = volatility * time.sqrt();
        let d1 = ((spot / strike).ln() + rate * time) / spread + 0.5 * spread;
        let discounted = strike * (-rate * time).exp();
        let call = spot * normal(d1) - discounted * normal(d1 - spread);
        [call as f32, (call - spot + discounted) as f32]
    });
    let buffers = inputs.iter().map(|input| Argument::floats(input));
    let scalars = [rate, volatility].map(|value| Argument::float(value as f32));
    Workload {
        expected: Expected::Close(prices.collect(), 1e-4),
        arguments: buffers.chain(scalars).collect(),
        global: vec![count],
        local: vec![128],
    }
}

pub fn transcendental(scale: usize, random: &mut Random) -> Workload {
    let count = scale << 22;
    let xs = random.floats(count, 0.5, 50.0);
    let ys = random.floats(count, 0.0, 2.0);
    let value = |(x, y): (&f32, &f32)| (-y).exp() * x.sin() + x.ln() + x.powf(*y);
    Workload {
        expected: Expected::Close(xs.iter().zip(&ys).map(value).collect(), 1e-5),
        arguments: vec![Argument::floats(&xs), Argument::floats(&ys)],
        global: vec![count],
        local: vec![],
    }
}

/// Whole coordinates make every distance exact.
pub fn kmeans(scale: usize, random: &mut Random) -> Workload {
    let (count, clusters, features) = (scale * 250_000, 32, 16);
    let mut whole = |count| Vec::from_iter((0..count).map(|_| (random.word() % 256) as f32));
    let (points, centres) = (whole(count * features), whole(clusters * features));
    let nearest = |point: usize| {
        let own = Vec::from_iter(points[point..].iter().step_by(count));
        let square = |centre: &[f32]| -> f32 {
            let offsets = own.iter().zip(centre).map(|(&own, centre)| own - centre);
            offsets.map(|offset| offset * offset).sum()
        };
        let squares = centres.chunks(features).map(|centre| square(centre) as u32);
        squares.zip(0..).min().map_or(0, |(_, cluster)| cluster)
    };
    let buffers = [&points, &centres].map(|values| Argument::floats(values));
    let sizes = [count, clusters, features].map(Argument::int);
    Workload {
        expected: Expected::Exact((0..count).map(nearest).collect()),
        arguments: buffers.into_iter().chain(sizes).collect(),
        global: vec![count.next_multiple_of(256)],
        local: vec![256],
    }
}
