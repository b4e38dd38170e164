//! The device library.

use crate::{build, run_cases};
use clr_test_support::{Run, scratch, source, staged};

#[test]
fn arithmetic_and_conversions_round_in_each_direction() {
    run_cases(&build("rounding", &[]), &["vector"]);
}

#[test]
fn floats_of_eight_bits_and_fewer() {
    run_cases(&build("tiny", &[]), &["vector"]);
}

#[test]
fn the_types_need_only_a_plain_cxx11_compiler() {
    let include = format!("-I{}", staged("include").display());
    let folder = scratch();
    let program = folder.path().join("host_only");
    Run::new(std::env::var_os("CXX").unwrap_or("c++".into()))
        .args(["-std=c++11", "-Wall", "-Wextra", "-Werror", &include, "-o"])
        .arg(&program)
        .arg(source("tests/hip/programs/host_only.cpp"))
        .succeeds();
    Run::new(program).succeeds();
}

#[test]
fn every_internal_name_of_rocm_can_be_included() {
    let folder = scratch();
    let file = folder.path().join("all.hip");
    let headers = std::fs::read_dir(staged("include/hip/amd_detail")).unwrap();
    let includes: String = headers
        .map(|header| format!("#include {:?}\n", header.unwrap().path()))
        .collect();
    let uses = "__global__ void halve(__half2* x) { *x /= __float2half2_rn(HIP_SQRT_TWO_F); }\n";
    std::fs::write(&file, includes + uses).unwrap();
    Run::new(staged("bin/hipcc"))
        .args(["-fsyntax-only", "-std=c++11", "-Wall", "-Wextra", "-Werror"])
        .arg(file)
        .succeeds();
}
