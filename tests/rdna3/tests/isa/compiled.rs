//! Compiles `cases.c` for the GPU and for the host, and compares the results bit for bit.

use std::collections::BTreeMap;
use std::fs;
use std::sync::LazyLock;

use crate::gpu::{Gpu, compile, llvm};

const SOURCE: &str = include_str!("cases.c");
const ITEMS: usize = 8192;

pub fn random() -> impl FnMut() -> u64 {
    let mut state = 0x9e37_79b9_7f4a_7c15u64;
    move || {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        state
    }
}

fn names() -> impl Iterator<Item = &'static str> {
    SOURCE
        .lines()
        .filter_map(|line| line.strip_prefix("CASE(")?.split(',').next())
}

/// Three operands for each work-item. As integers of any width and as floats of any precision, they
/// are often small, near a limit, or close to each other.
fn operands() -> Vec<u64> {
    let mut random = random();
    let mut last = 0u64;
    let mut next = |_| {
        let (bits, choice) = (random(), random());
        let (width, exponent) = [(16, 5), (32, 8), (64, 11)][(choice >> 8) as usize % 3];
        let fraction = width - 1 - exponent;
        let with_exponent = |value: u64| {
            let sparse = bits & !0 << ((choice >> 16) % 2 * ((choice >> 20) % (fraction + 1)));
            sparse & !(((1 << exponent) - 1) << fraction) | value << fraction
        };
        last = match choice % 10 {
            0 => bits % 70,
            1 => (bits % 70).wrapping_neg(),
            2 => (1u64 << (bits % 64)).wrapping_sub(bits >> 63),
            3 => last.wrapping_add(bits % 3).wrapping_sub(1),
            4 => with_exponent((choice >> 32) % 3),
            5 => with_exponent((1 << exponent) - 1 - (choice >> 32) % 3),
            6 | 7 => with_exponent((1 << (exponent - 1)) - 4 + (choice >> 32) % 16),
            _ => bits,
        };
        last
    };
    (0..ITEMS * 3).map(&mut next).collect()
}

static EXPECTED: LazyLock<BTreeMap<&str, Vec<u64>>> = LazyLock::new(|| {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("cases.c"), SOURCE).unwrap();
    let options = "-O1 -march=x86-64-v3 -ffp-contract=off -fwrapv -shared -fPIC";
    llvm(
        "clang",
        dir.path(),
        &format!("{options} cases.c -lm -o cases.so"),
    );
    // SAFETY: the library has no initialisers.
    let library = unsafe { libloading::Library::new(dir.path().join("cases.so")) }.unwrap();
    let operands = operands();
    let results = |name: &'static str| {
        // SAFETY: on the host, `CASE` defines a function of this type.
        let case =
            unsafe { library.get::<extern "C" fn(u64, u64, u64) -> u64>(name.as_bytes()) }.unwrap();
        (
            name,
            operands.chunks(3).map(|x| case(x[0], x[1], x[2])).collect(),
        )
    };
    names().map(results).collect()
});

fn compare(lanes: u32, options: &str) {
    let code = compile(
        "cases.c",
        SOURCE,
        lanes,
        &format!("-ffp-contract=off -fwrapv {options}"),
    );
    let (operands, mut wrong) = (operands(), Vec::new());
    // With one work-item to a wave, the operands are uniform and the scalar unit does the work.
    for (suffix, group, items) in [("vector", 128, ITEMS), ("scalar", 1, ITEMS / 8)] {
        for (name, expected) in &*EXPECTED {
            let gpu = Gpu::default();
            let (input, output) = (gpu.buffer(&operands), gpu.buffer(&vec![0; items]));
            let mut launch =
                gpu.launch(&code, &format!("{name}_{suffix}"), group, &[input, output]);
            launch.grid_size[0] = items as u32;
            launch.private_segment_size += 2048;
            gpu.run(launch)
                .unwrap_or_else(|fault| panic!("{name}_{suffix}: {fault}"));
            let results = gpu.read(output);
            if let Some(at) = (0..items).find(|&at| results[at] != expected[at]) {
                let (given, got, expected) = (&operands[at * 3..][..3], results[at], expected[at]);
                wrong.push(format!(
                    "{name}_{suffix}{given:x?} is {got:x}, not {expected:x}"
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn wave32() {
    compare(32, "-O2");
}

#[test]
fn wave64() {
    compare(64, "-O2");
}

/// With 16-bit registers, LLVM 22 copies only half of the operand of an unoptimised byte swap.
#[test]
fn unoptimised_without_half_registers() {
    compare(32, "-O0 -Xclang -target-feature -Xclang -real-true16");
}
