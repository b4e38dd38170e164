//! Everything in the CPU back end that is particular to x86-64.

use crate::llvm::{Builder, Machine, Predicate, Type, Value};
use anyhow::Result;
use std::sync::LazyLock;

pub const CACHE_LINE: i64 = 64;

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

pub fn has_fma(ty: Type) -> bool {
    has("fma") && matches!(ty.real_bits(), Some(32 | 64))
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

pub fn fence_stores(b: &Builder) {
    b.intrinsic("llvm.x86.sse.sfence", &[], &[]);
}

/// Gives each lane the 32-bit value of the lane that it names, which is in range.
pub fn permute(b: &Builder, values: Value, lanes: Value) -> Value {
    let (ty, register) = (values.ty(), i64::from(register_lanes()));
    let instruction = match register {
        16 => "llvm.x86.avx512.permvar.si.512",
        8 => "llvm.x86.avx2.permd",
        _ => {
            return b.compose(
                ty,
                (0..ty.length()).map(|lane| b.extract_element(values, b.extract(lanes, lane))),
            );
        }
    };
    let registers = |vector| {
        (0..i64::from(ty.length()) / register)
            .map(move |part| b.shuffle(vector, part * register..(part + 1) * register))
    };
    let sources: Vec<_> = registers(values).collect();
    let gather = |lanes: Value| {
        let from = |source| b.intrinsic(instruction, &[], &[source, lanes]);
        (1..)
            .zip(&sources[1..])
            .fold(from(sources[0]), |earlier, (part, &source)| {
                b.select(
                    b.icmp(
                        Predicate::LLVMIntSGE,
                        lanes,
                        lanes.ty().constant(part * register),
                    ),
                    from(source),
                    earlier,
                )
            })
    };
    b.concatenate(registers(lanes).map(gather).collect())
}
