//! Programs from SPIR-V, and the choice of the translator.

use clr_test_support::{Program, Run, device_kinds, scratch, source, staged};
use rocclr_version::{LLVM, OLDEST_TRANSLATOR};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

fn make_modules(folder: &Path) {
    let fixture = |name| source("tests/opencl/fixtures/spirv").join(name);
    let assembler = Run::new("spirv-as").args(["--target-env", "spv1.6"]);
    let assembler = assembler.arg(fixture("instructions.spvasm")).arg("-o");
    assembler.arg(folder.join("instructions.spv")).succeeds();
    for (input, target, output) in [
        ("builtins.cl", "--target=spirv64", "builtins.spv"),
        ("part.cl", "--target=spirv64", "part.spv"),
        ("part.cl", "--target=spirv32", "narrow.spv"),
    ] {
        let clang = Run::new(format!("clang-{LLVM}")).args([target, "-cl-std=CL2.0", "-c", "-o"]);
        let clang = clang.arg(folder.join(output)).arg(fixture(input));
        clang.succeeds();
    }
    fs::copy(fixture("builtins.cl"), folder.join("builtins.cl")).unwrap();
}

/// A program that answers to `--version` like a translator, and otherwise runs `script`.
fn stand_in(folder: &Path, name: &str, release: u32, script: &str) -> PathBuf {
    let path = folder.join(name);
    let version = format!("[ \"$1\" = --version ] && echo 'LLVM version {release}.1.0' && exit");
    fs::write(&path, format!("#!/bin/sh\n{version}\n{script}\n")).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

fn doctor() -> Run {
    let doctor = Run::new(staged("bin/clr")).arg("doctor");
    doctor.devices("cpu").env_remove("CLR_LLVM_SPIRV")
}

#[test]
fn programs() {
    let (folder, cache) = (scratch(), scratch());
    make_modules(folder.path());
    let program = Program::opencl("tests/opencl/programs/spirv.c", &[]);
    for kind in device_kinds() {
        let run = program.run().current_dir(&folder).cache(&cache);
        let output = run.devices(kind).succeeds();
        assert_eq!(output.stdout, "5 is five\n6\n".repeat(2));
    }

    let crashing = stand_in(folder.path(), "crashing", LLVM, "kill -SEGV $$");
    let run = program.run().current_dir(&folder).cache(&cache);
    let run = run.env("CLR_LLVM_SPIRV", crashing);
    let output = run.arg("instructions_of_every_version_run").output();
    assert!(output.stderr.contains("cannot translate"), "{output}");
}

#[test]
fn the_newest_translator_that_llvm_can_follow_is_chosen() {
    let folder = scratch();
    let folder = folder.path();
    let check = |expected: &Path| {
        let output = doctor().env("PATH", folder).succeeds();
        let line = format!("spir-v    ok        {} (", expected.display());
        assert!(output.stdout.contains(&line), "{output}");
    };
    let numbered = |release| stand_in(folder, &format!("llvm-spirv-{release}"), release, "");
    let [_, _, _] = [OLDEST_TRANSLATOR, LLVM - 1, LLVM + 1].map(numbered);
    if !Path::new(&format!("/usr/bin/llvm-spirv-{LLVM}")).exists() {
        stand_in(folder, "llvm-spirv", LLVM + 1, "");
        check(&numbered(LLVM - 1));
        check(&stand_in(folder, "llvm-spirv", LLVM, ""));
    }
    check(&numbered(LLVM));
}

#[test]
fn without_a_usable_translator_spirv_is_absent_and_the_doctor_says_why() {
    let folder = scratch();
    let program = Program::opencl("tests/opencl/programs/no_spirv.c", &[]);
    let too_new = stand_in(folder.path(), "too-new", LLVM + 1, "");
    for (path, reason) in [
        (too_new, format!("is for LLVM {}", LLVM + 1)),
        (folder.path().join("absent"), "cannot run".into()),
    ] {
        program.run().env("CLR_LLVM_SPIRV", &path).succeeds();
        let output = doctor().env("CLR_LLVM_SPIRV", &path).succeeds();
        for phrase in ["spir-v    missing", &reason, "unset CLR_LLVM_SPIRV"] {
            assert!(output.stdout.contains(phrase), "{output}");
        }
    }
}
