//! The HIP compiler driver.

fn main() {}
