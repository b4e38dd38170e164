//! Everything in the CPU device that is particular to x86-64.

pub mod landing;

use std::arch::x86_64::{__cpuid, __cpuid_count};
use std::arch::{asm, is_x86_feature_detected};

fn text(words: impl IntoIterator<Item = u32>) -> String {
    let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    String::from_utf8_lossy(&bytes)
        .trim_matches(['\0', ' '])
        .to_owned()
}

pub fn name() -> String {
    let leaves = (0x8000_0002..=0x8000_0004).map(__cpuid);
    text(leaves.flat_map(|leaf| [leaf.eax, leaf.ebx, leaf.ecx, leaf.edx]))
}

/// The vendor's name and PCI id.
pub fn vendor() -> (String, u32) {
    let leaf = __cpuid(0);
    match &*text([leaf.ebx, leaf.edx, leaf.ecx]) {
        "AuthenticAMD" => ("Advanced Micro Devices, Inc.".into(), 0x1022),
        "GenuineIntel" => ("Intel Corporation".into(), 0x8086),
        other => (other.into(), 0),
    }
}

/// The level of the instruction set, and the bytes in a vector register.
pub fn architecture() -> (&'static str, u32) {
    match (
        is_x86_feature_detected!("avx512f"),
        is_x86_feature_detected!("avx2"),
    ) {
        (true, _) => ("x86-64-v4", 64),
        (_, true) => ("x86-64-v3", 32),
        _ => ("x86-64", 16),
    }
}

/// The model and the features, so that machines sharing a cache do not run each other's code.
pub fn fingerprint() -> String {
    let (basic, extended) = (__cpuid(1), __cpuid(0x8000_0001));
    let (more, newer) = (__cpuid_count(7, 0), __cpuid_count(7, 1));
    let words = [
        basic.eax,
        basic.ecx,
        basic.edx,
        extended.ecx,
        more.ebx,
        more.ecx,
        more.edx,
        newer.eax,
    ];
    format!("{} {words:x?}", architecture().0)
}

/// Runs `work` with IEEE rounding and no traps, whatever the application has set. With `flush`,
/// subnormal numbers are zero, which spares the CPU its slow path for them.
pub fn with_float_mode<T>(flush: bool, work: impl FnOnce() -> T) -> T {
    const DEFAULT: u32 = 0x1f80;
    const FLUSH_OPERANDS_AND_RESULTS: u32 = 0x8040;
    const FLAGS: u32 = 0x3f;
    // SAFETY: both instructions touch only the word that they are given, and the mode is put back.
    let set = |mode: u32| unsafe { asm!("ldmxcsr [{}]", in(reg) &mode, options(nostack)) };
    let mut saved = 0u32;
    // SAFETY: as above.
    unsafe { asm!("stmxcsr [{}]", in(reg) &mut saved, options(nostack)) };
    let mode = DEFAULT | if flush { FLUSH_OPERANDS_AND_RESULTS } else { 0 };
    if saved & !FLAGS != mode {
        set(mode);
    }
    let result = work();
    set(saved);
    result
}

/// Asks for a value's cache lines, and the one before them, which another core may have.
pub fn prefetch_to_write<T>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>().wrapping_sub(64);
    for offset in (0..size_of::<T>() + 128).step_by(64) {
        // SAFETY: it only hints, and is no operation on processors that lack it.
        unsafe {
            std::arch::asm!("prefetchw [{}]", in(reg) start.wrapping_add(offset), options(nostack, preserves_flags))
        };
    }
}
