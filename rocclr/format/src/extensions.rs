//! Extensions of the CPU that the compiler process may see and the application may not.
//!
//! Valgrind hides those that it cannot run, and does not follow the application into the compiler.

use std::arch::is_x86_feature_detected as has;

/// Gives the compiler process the result of [`absent`].
pub const VARIABLE: &str = "CLR_ABSENT_EXTENSIONS";

/// How LLVM's names start for those that this process lacks, with commas between.
pub fn absent() -> String {
    let families = [
        (has!("avx512f"), "avx512,avx10,amx"),
        (has!("avxifma"), "avxifma"),
        (has!("avxneconvert"), "avxneconvert"),
        (has!("avxvnni"), "avxvnni"),
        (has!("gfni"), "gfni"),
        (has!("sse4a"), "sse4a"),
    ];
    let absent = families.iter().filter(|(is_there, _)| !is_there);
    Vec::from_iter(absent.map(|family| family.1)).join(",")
}

/// LLVM's list of `features`, with the `absent` ones turned off.
pub fn without(features: &str, absent: &str) -> String {
    let is_absent = |name: &str| absent.split_terminator(',').any(|it| name.starts_with(it));
    let feature = |feature: &str| match feature.strip_prefix('+') {
        Some(name) if is_absent(name) => format!("-{name}"),
        _ => feature.into(),
    };
    Vec::from_iter(features.split(',').map(feature)).join(",")
}

#[cfg(test)]
mod tests {
    use super::without;

    #[test]
    fn a_whole_family_is_turned_off_and_nothing_else() {
        let features = "+avx2,+avx512f,-gfni,+avx512vl,+sse4.2,+sse4a";
        assert_eq!(without(features, ""), features);
        assert_eq!(
            without(features, "avx512,gfni,sse4a"),
            "+avx2,-avx512f,-gfni,-avx512vl,+sse4.2,-sse4a"
        );
    }
}
