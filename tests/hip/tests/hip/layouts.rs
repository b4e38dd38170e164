//! Our headers against the numbers in those of AMD's HIP 7.2.4.
//!
//! `layouts.tsv` has the value of each constant, the size and alignment of each type, and the
//! offset and size of each member.

use clr_test_support::{Program, scratch, skip, source, staged};
use std::path::Path;
use std::{env, fs};

const START: &str = r#"
#include <hip/hip_runtime_api.h>
#include <hip/hip_deprecated.h>
#include <hip/hip_gl_interop.h>
#include <hip/hiprtc.h>
#include <hip/library_types.h>
#include <stddef.h>
#include <stdio.h>
#define CONSTANT(name) printf(#name "\t%lld\n", (long long)(name));
#define TYPE(name) printf(#name "\t%zu %zu\n", sizeof(name), _Alignof(name));
#define MEMBER(type, name) printf(#type "." #name "\t%zu %zu\n", offsetof(type, name), sizeof(((type*)0)->name));
int main(void) {
"#;

/// Builds and runs a C program that prints the table from the headers in `include`.
fn agrees_with_the_table(include: &Path) {
    let table = fs::read_to_string(source("tests/hip/fixtures/layouts.tsv")).unwrap();
    let statement = |line: &str| {
        let (name, numbers) = line.split_once('\t').unwrap();
        match name.split_once('.') {
            Some((holder, member)) => format!("MEMBER({holder}, {member})\n"),
            None if numbers.contains(' ') => format!("TYPE({name})\n"),
            None => format!("CONSTANT({name})\n"),
        }
    };
    let folder = scratch();
    let file = folder.path().join("layouts.c");
    fs::write(
        &file,
        format!(
            "{START}{}}}\n",
            table.lines().map(statement).collect::<String>()
        ),
    )
    .unwrap();
    let flags = [
        "-w",
        "-D__HIP_PLATFORM_AMD__",
        "-I",
        include.to_str().unwrap(),
    ];
    let printed = Program::c(file, &flags).run().succeeds().stdout;
    let pairs = printed.lines().zip(table.lines());
    let differing: Vec<_> = pairs.filter(|(got, wanted)| got != wanted).collect();
    assert_eq!(differing, []);
    assert_eq!(printed.lines().count(), table.lines().count());
}

#[test]
fn our_headers_have_amds_numbers() {
    agrees_with_the_table(&staged("include"));
}

#[test]
fn the_table_is_true_of_amds_headers() {
    match env::var_os("AMD_HIP_INCLUDE") {
        Some(folder) => agrees_with_the_table(folder.as_ref()),
        None => skip("AMD's own headers: AMD_HIP_INCLUDE names no folder"),
    }
}
