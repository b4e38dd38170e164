//! Code objects for AMD's processors. What they do is checked on the emulated gfx1100 alone.

use clr_hip_bundle::Bundle;
use clr_test_contract::compile;
use clr_test_support::{Run, scratch, source, staged};
use object::{Object, ObjectSection, ObjectSymbol};
use rocclr::Program;
use rocclr_format::amdgpu::{Hidden, TargetId, hidden_offset, kernel_symbol};
use rocclr_format::target::Target;
use std::fs;

/// Each with its wave size, and the flags of its ELF header as LLVM's guide gives them.
const TARGETS: [(&str, u32, u32); 10] = [
    ("gfx803", 64, 0x02a),
    ("gfx900:xnack-", 64, 0x22c),
    ("gfx90a:sramecc+:xnack+", 64, 0xf3f),
    ("gfx942", 64, 0x54c),
    ("gfx1030", 32, 0x036),
    ("gfx1030", 64, 0x036),
    ("gfx1100", 32, 0x041),
    ("gfx1100", 64, 0x041),
    ("gfx1201", 32, 0x04e),
    ("gfx11-generic", 32, 0x0100_0054),
];

fn target(name: &str, wave_size: u32) -> Target {
    let id = TargetId::parse(name).unwrap();
    Target::Amdgpu { id, wave_size }
}

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap())
}

fn descriptor<'a>(code: &'a [u8], kernel: &str) -> Option<&'a [u8]> {
    let (file, name) = (object::File::parse(code).unwrap(), kernel_symbol(kernel));
    let symbol = file.dynamic_symbols().find(|it| it.name() == Ok(&name))?;
    let section = file.section_by_index(symbol.section_index()?).unwrap();
    section.data_range(symbol.address(), 64).unwrap()
}

fn check(program: &Program, (name, wave_size, flags): (&str, u32, u32)) {
    let target = target(name, wave_size);
    let units = program.lower_all(&target);
    let objects =
        Vec::from_iter(units.map(|unit| unit.unwrap_or_else(|e| panic!("{name}: {e}")).1));
    for code in &objects {
        // The ABI's version is two less than the code object's.
        let version = if name.ends_with("generic") { 6 } else { 5 };
        assert_eq!((code[8] + 2, word(code, 48)), (version, flags), "{name}");
    }
    assert!(!program.info().kernels.is_empty());
    for kernel in &program.info().kernels {
        let what = format!("{} for {name} in waves of {wave_size}", kernel.name);
        let found = objects
            .iter()
            .find_map(|code| descriptor(code, &kernel.name));
        let descriptor = found.unwrap_or_else(|| panic!("there is no {what}"));
        assert_eq!(
            word(descriptor, 56) & 1 << 10 != 0,
            wave_size == 32,
            "{what}"
        );
        let with_hidden = hidden_offset(kernel.args_size) + size_of::<Hidden>() as u32;
        let sizes = [
            kernel.args_size.next_multiple_of(4),
            kernel.args_size,
            with_hidden,
        ];
        assert!(sizes.contains(&word(descriptor, 8)), "{what}");
    }
}

fn hipcc(flags: &[&str]) -> Vec<u8> {
    let folder = scratch();
    let bundle = folder.path().join("features.co");
    let run = Run::new(staged("bin/hipcc")).args(flags).arg("--genco");
    let run = run.arg(source("tests/kernels/cases/features.hip"));
    assert_eq!(run.arg("-o").arg(&bundle).succeeds().stderr, "");
    fs::read(bundle).unwrap()
}

#[test]
fn the_opencl_cases_compile_for_each_generation() {
    let prelude = fs::read_to_string(source("tests/kernels/cases/prelude.h")).unwrap();
    for entry in fs::read_dir(source("tests/kernels/cases")).unwrap() {
        let file = entry.unwrap().path();
        let text = fs::read_to_string(&file).unwrap();
        if file.extension().is_some_and(|it| it == "cl") && !text.contains("cpu only") {
            let program = compile(&(prelude.clone() + &text));
            TARGETS
                .into_iter()
                .for_each(|target| check(&program, target));
        }
    }
}

#[test]
fn hips_features_compile_for_each_generation() {
    clr_test_contract::devices();
    let bytes = hipcc(&[]);
    for target in TARGETS {
        let bitcode = Bundle::parse(&bytes)
            .unwrap()
            .portable(target.1)
            .unwrap()
            .to_vec();
        check(&Program::from_bitcode(bitcode).unwrap(), target);
    }
}

#[test]
fn hipcc_adds_code_of_the_processors_wave_size() {
    clr_test_contract::devices();
    let bytes = hipcc(&["--offload-arch=gfx90a:xnack-,gfx11-generic"]);
    let bundle = Bundle::parse(&bytes).unwrap();
    for (gpu, wave_size) in [("gfx90a:sramecc+:xnack-", 64), ("gfx1102", 32)] {
        let (bitcode, entry) = (
            bundle.portable(wave_size).unwrap(),
            bundle.native(gpu).unwrap(),
        );
        assert_eq!(
            Program::from_native(bitcode, entry)
                .unwrap()
                .info()
                .kernels
                .len(),
            3
        );
    }
    assert_eq!(bundle.native("gfx90a:sramecc+:xnack+"), None);
}

#[test]
fn what_a_processor_lacks_is_named() {
    let program = compile(
        r#"float4 product(float, float, float4, int, int, int) __asm__("llvm.amdgcn.mfma.f32.4x4x1f32");
        kernel void test(global float4 *p) { *p = product(p->x, p->y, *p, 0, 0, 0); }"#,
    );
    check(&program, TARGETS[2]);
    for (name, wave_size, cause) in [
        (
            "gfx1100",
            32,
            "mfma.f32.4x4x1f32 is not supported on gfx1100",
        ),
        ("gfx90a", 32, "gfx90a has no waves of 32"),
        ("gfx700", 64, "no back end for gfx700"),
    ] {
        let error = program
            .lower_all(&target(name, wave_size))
            .find_map(Result::err);
        assert!(error.unwrap().to_string().contains(cause), "{cause}");
    }
}
