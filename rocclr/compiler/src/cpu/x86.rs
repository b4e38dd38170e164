//! Everything in the CPU back end that is particular to x86-64.

use crate::llvm::{Machine, Value};
use anyhow::Result;
use std::sync::LazyLock;

static HOST: LazyLock<(String, String)> = LazyLock::new(Machine::host_cpu);

fn has(feature: &str) -> bool {
    HOST.1
        .split(',')
        .any(|listed| listed.strip_prefix('+') == Some(feature))
}

pub fn machine() -> Result<Machine> {
    // Even a slow gather instruction beats LLVM's alternative, which branches for each lane.
    Machine::new(
        "x86_64-unknown-linux-gnu",
        &HOST.0,
        &format!("{},+fast-gather", HOST.1),
    )
}

/// The 32-bit lanes in a vector register.
pub fn register_lanes() -> u32 {
    match (has("avx512f"), has("avx2")) {
        (true, _) => 16,
        (_, true) => 8,
        _ => 4,
    }
}

/// Whether masks have registers of their own, and every size of element can be masked.
pub fn has_mask_registers() -> bool {
    has("avx512bw")
}

/// Lets a function use the widest registers.
pub fn tune(function: Value) {
    function.add_string_attribute("prefer-vector-width", "512");
    function.add_string_attribute("min-legal-vector-width", "512");
}
