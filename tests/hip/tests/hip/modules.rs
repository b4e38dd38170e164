//! Bundles loaded by a plain C program.

use clr_test_support::{Program, Run, device_kinds, scratch, source, staged};
use std::fs;
use std::path::Path;

const LOADER: &str = "tests/hip/programs/module.c";

fn loader() -> Program {
    let [include, lib] = [("-I", "include"), ("-L", "lib")]
        .map(|(flag, folder)| format!("{flag}{}", staged(folder).display()));
    Program::c(LOADER, &[&include, &lib, "-lamdhip64"])
}

fn runs_everywhere(bundle: &Path) {
    let loader = loader();
    for kind in device_kinds() {
        let output = loader.run().devices(kind).arg(bundle).succeeds();
        assert_eq!(
            output.stdout,
            "scale 3, 32 lanes\nscale 5, 32 lanes\nscale 7, 32 lanes\nscale 7, 32 lanes\ncorrect\n",
            "{output}"
        );
    }
}

#[test]
fn a_bundle_of_version_1_still_runs() {
    runs_everywhere(&source("tests/hip/fixtures/portable-v1.co"));
}

#[test]
fn genco_writes_a_module() {
    let folder = scratch();
    let hipcc = Run::new(staged("bin/hipcc")).current_dir(&folder);
    hipcc
        .arg("--genco")
        .arg(source("tests/hip/fixtures/module.hip"))
        .succeeds();
    runs_everywhere(&folder.path().join("module.co"));
}

#[test]
fn bad_images_give_errors_that_say_why() {
    let good = fs::read(source("tests/hip/fixtures/portable-v1.co")).unwrap();
    let replaced = |old: &[u8], new: &[u8]| {
        let mut bytes = good.clone();
        let at = bytes
            .windows(old.len())
            .position(|part| part == old)
            .unwrap();
        bytes[at..at + old.len()].copy_from_slice(new);
        bytes
    };
    let (loader, folder) = (loader(), scratch());
    let file = folder.path().join("image");
    assert_eq!(
        loader.run().arg(&file).succeeds().stdout,
        "hipErrorFileNotFound\n"
    );
    for (bytes, error, cause) in [
        (
            b"\x7fELF".to_vec(),
            "hipErrorInvalidImage",
            "not an offload bundle",
        ),
        (
            good[..good.len() / 2].to_vec(),
            "hipErrorInvalidImage",
            "damaged",
        ),
        (
            replaced(b"BC\xc0\xde", b"junk"),
            "hipErrorInvalidImage",
            "bitcode",
        ),
        (
            replaced(b"v1-wave32", b"v9-wave32"),
            "hipErrorNoBinaryForGpu",
            "v9-wave32",
        ),
    ] {
        fs::write(&file, bytes).unwrap();
        let output = loader.run().arg(&file).succeeds();
        assert_eq!(output.stdout.trim_end(), error, "{output}");
        assert!(output.stderr.contains(cause), "{output}");
    }
}

#[test]
fn the_headers_compile_with_the_systems_cxx() {
    let compiler = Run::new(std::env::var_os("CXX").unwrap_or("c++".into()));
    let flags = [
        "-std=c++11",
        "-Wall",
        "-Wextra",
        "-Wpedantic",
        "-Werror",
        "-fsyntax-only",
        "-xc++",
        "-I",
    ];
    compiler
        .args(flags)
        .arg(staged("include"))
        .arg(source(LOADER))
        .succeeds();
}
