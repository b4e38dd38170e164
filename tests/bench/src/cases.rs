//! The kernels, with the inputs and host references that go with them.
//!
//! A case's function takes a factor for the amount of work, which is 1 on a CPU.

mod arithmetic;
mod barriers;
mod divergent;
mod irregular;
mod streaming;

use crate::workload::{Random, Workload};

pub struct Case {
    /// The name of the kernel, and of its file in `kernels`.
    pub name: &'static str,
    /// What the kernel spends its time on.
    pub classes: &'static [&'static str],
    pub source: &'static str,
    pub workload: fn(usize, &mut Random) -> Workload,
}

macro_rules! cases {
    ($($name:ident: $workload:path, $classes:expr;)*) => {
        &[$(Case {
            name: stringify!($name),
            classes: &$classes,
            source: include_str!(concat!("../kernels/", stringify!($name), ".cl")),
            workload: $workload,
        }),*]
    };
}

pub const CASES: &[Case] = cases! {
    triad: streaming::triad, ["streaming"];
    grayscale: streaming::grayscale, ["streaming"];
    heat: streaming::heat, ["streaming", "stencil"];
    convolution: streaming::convolution, ["stencil"];
    matmul_naive: arithmetic::matmul, ["dense"];
    matmul_tiled: arithmetic::matmul, ["dense", "barrier"];
    transpose: barriers::transpose, ["streaming", "barrier"];
    reduction: barriers::reduction, ["barrier"];
    scan: barriers::scan, ["barrier"];
    bitonic: barriers::bitonic, ["barrier", "divergent"];
    mandelbrot: divergent::mandelbrot, ["divergent"];
    random_walk: divergent::random_walk, ["divergent"];
    nbody: arithmetic::nbody, ["maths"];
    black_scholes: arithmetic::black_scholes, ["maths"];
    transcendental: arithmetic::transcendental, ["maths"];
    histogram_local: irregular::histogram_local, ["atomics"];
    histogram_global: irregular::histogram_global, ["atomics"];
    spmv: irregular::spmv, ["gather"];
    binary_search: irregular::binary_search, ["gather"];
};

/// The function's value at each point of a grid, row by row.
fn grid<T>(width: usize, height: usize, value: impl Fn(usize, usize) -> T) -> Vec<T> {
    let points = 0..width * height;
    points.map(|i| value(i % width, i / width)).collect()
}
