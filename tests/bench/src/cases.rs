//! The kernels, with the inputs and host references that go with them.
//!
//! A case's function takes a factor for the amount of work, which is 1 on a CPU.

mod arithmetic;
mod barriers;
mod divergent;
mod integer;
mod irregular;
mod streaming;

use crate::ceilings::Demand;
use crate::workload::{Argument, Random, Workload};

pub struct Case {
    /// The name of the kernel, and of its file in `kernels`.
    pub name: &'static str,
    /// What the kernel spends its time on.
    pub classes: &'static [&'static str],
    pub source: &'static str,
    pub workload: fn(usize, &mut Random) -> Workload,
}

impl Case {
    /// None unless it is bound by memory or by multiplying and adding.
    pub fn demand(&self, workload: &Workload) -> Option<Demand> {
        if self.classes.contains(&"streaming") {
            let inputs: usize = workload.inputs().map(size_of_val).sum();
            return Some(Demand::Bytes(
                (inputs + size_of_val(&*workload.expected.initial())) as f64,
            ));
        }
        let scalar = |place: usize| match workload.arguments[place] {
            Argument::Scalar(word) => word as usize,
            _ => 0,
        };
        let each = match self.name {
            "convolution" => 2 * 25,
            "kmeans" => 3 * scalar(3) * scalar(4),
            "matmul_naive" | "matmul_tiled" => 2 * scalar(2),
            "nbody" => 20 * scalar(1),
            _ => return None,
        };
        let items: usize = workload.global.iter().product();
        Some(Demand::Operations((items * each) as f64))
    }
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
    median: streaming::median, ["stencil", "private"];
    kmeans: arithmetic::kmeans, ["dense"];
    matmul_naive: arithmetic::matmul, ["dense"];
    matmul_tiled: arithmetic::matmul, ["dense", "barrier"];
    transpose: barriers::transpose, ["streaming", "barrier"];
    reduction: barriers::reduction, ["barrier"];
    gemv: barriers::gemv, ["streaming", "barrier"];
    fft: barriers::fft, ["barrier", "maths"];
    scan: barriers::scan, ["barrier"];
    bitonic: barriers::bitonic, ["barrier", "divergent"];
    mandelbrot: divergent::mandelbrot, ["divergent"];
    random_walk: divergent::random_walk, ["divergent"];
    raycast: divergent::raycast, ["divergent"];
    chacha: integer::chacha, ["private"];
    edit_distance: integer::edit_distance, ["private", "divergent"];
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
