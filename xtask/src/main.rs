//! Builds, tests and packages clr-rs.

fn main() {}
