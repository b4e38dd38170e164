//! The library defines what clang declares, and needs nothing that a device lacks.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;

use clr_test_support::{Run, scratch, staged};
use rocclr_format::layout::{BUILTINS_AMDGPU, BUILTINS_CPU, BUILTINS_NVPTX, LIBEXEC};
use rocclr_version::LLVM;

/// What docs/builtins.md lists as complete. clang's header does not parse without images.
const FEATURES: &str = "-all,+cl_khr_fp16,+cl_khr_fp64,+__opencl_c_fp64,+__opencl_c_int64,+__opencl_c_images,\
    +cl_amd_media_ops,+cl_amd_media_ops2,+cl_khr_extended_bit_ops,+cl_khr_integer_dot_product,\
    +__opencl_c_integer_dot_product_input_4x8bit,+__opencl_c_integer_dot_product_input_4x8bit_packed,\
    +cl_khr_global_int32_base_atomics,+cl_khr_global_int32_extended_atomics,\
    +cl_khr_local_int32_base_atomics,+cl_khr_local_int32_extended_atomics,\
    +cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics,\
    +__opencl_c_atomic_order_acq_rel,+__opencl_c_atomic_order_seq_cst,\
    +__opencl_c_atomic_scope_device,+__opencl_c_atomic_scope_all_devices,\
    +cl_khr_subgroups,+__opencl_c_subgroups,+cl_khr_subgroup_shuffle,\
    +cl_khr_subgroup_shuffle_relative,+cl_khr_subgroup_ballot,+cl_khr_subgroup_non_uniform_vote,\
    +cl_khr_subgroup_extended_types,+cl_khr_subgroup_non_uniform_arithmetic,\
    +cl_khr_subgroup_clustered_reduce,+cl_khr_subgroup_rotate,\
    +__opencl_c_work_group_collective_functions,+cl_ext_float_atomics,\
    +__opencl_c_ext_fp32_global_atomic_add,+__opencl_c_ext_fp32_local_atomic_add,\
    +__opencl_c_ext_fp64_global_atomic_add,+__opencl_c_ext_fp64_local_atomic_add";

/// Without generic pointers, the header declares the atomic minima of reals for private memory.
const WITH_GENERIC: &str = ",+__opencl_c_generic_address_space,\
    +__opencl_c_ext_fp32_global_atomic_min_max,+__opencl_c_ext_fp32_local_atomic_min_max,\
    +__opencl_c_ext_fp64_global_atomic_min_max,+__opencl_c_ext_fp64_local_atomic_min_max";

/// The symbols that the lines of LLVM assembly starting with `keyword` introduce.
fn symbols<'a>(assembly: &'a str, keyword: &str) -> BTreeSet<&'a str> {
    let lines = assembly.lines().filter(|line| line.starts_with(keyword));
    let name = |line: &'a str| line.split_once('@')?.1.split(['(', ' ']).next();
    lines.filter_map(name).collect()
}

/// The assembly of one of the library's files, without the functions that later members replace.
fn library(file: &str) -> String {
    let script = format!(
        "(echo '!<arch>' && tail -c +9 \"$0\") >all.a && llvm-ar-{LLVM} x all.a && \
         llvm-dis-{LLVM} *.bc && cat $(ls -v *.ll)"
    );
    let folder = scratch();
    let run = Run::new("sh").args(["-c", &script]);
    let run = run.arg(staged(LIBEXEC).join(file));
    let assembly = run.current_dir(folder.path()).succeeds().stdout;
    let mut defined = BTreeSet::new();
    let functions = assembly.rsplit("\ndefine ").filter_map(|text| {
        let text = format!("define {text}");
        let name = symbols(&text, "define").pop_first().map(str::to_owned);
        let is_live = text.starts_with("define internal ") || defined.insert(name);
        // Declarations and variables follow a body.
        let rest = text.split_once("\n}\n").map(|(_, rest)| rest.to_owned());
        if is_live { Some(text) } else { rest }
    });
    functions.collect::<Vec<_>>().join("\n")
}

/// LLVM assembly that calls every overload in clang's header, as a kernel would name it.
fn call_everything(standard: &str, more_features: &str) -> String {
    let folder = scratch();
    let clang = |source: &str, arguments: &[&str]| {
        let file = folder.path().join("calls.cl");
        fs::write(&file, source).unwrap();
        let run = Run::new(format!("clang-{LLVM}"))
            .args(["-cc1", "-triple", "spir64", "-finclude-default-header"])
            .arg(format!("-cl-std={standard}"))
            .arg(format!("-cl-ext={FEATURES}{more_features}"));
        run.args(arguments).arg(file).succeeds().stdout
    };
    let mut calls = String::from("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n");
    let dump = clang("", &["-ast-dump"]);
    let declarations = dump.lines().filter(|line| line.contains("-FunctionDecl"));
    for (index, line) in declarations.enumerate() {
        // A line ends with: name 'result (type, type)'
        let (head, signature) = line.split_once(" '").unwrap();
        let name = head.rsplit(' ').next().unwrap();
        if name.contains("image") || name == "printf" || name.starts_with("__") {
            continue;
        }
        let types = signature.split(['(', ')']).nth(1).unwrap().split(", ");
        let (mut variables, mut arguments) = (String::new(), Vec::new());
        for (position, of_type) in types.filter(|&of_type| of_type != "void").enumerate() {
            write!(variables, "{of_type} a{position}; ").unwrap();
            arguments.push(format!("a{position}"));
        }
        let arguments = arguments.join(", ");
        writeln!(
            calls,
            "void f{index}(void) {{ {variables}{name}({arguments}); }}"
        )
        .unwrap();
    }
    let arguments = ["-fdeclare-opencl-builtins", "-O0", "-emit-llvm", "-o", "-"];
    clang(&calls, &arguments)
}

#[test]
fn every_declared_builtin_is_defined() {
    let callers = [
        call_everything("CL1.2", ""),
        call_everything("CL3.0", ""),
        call_everything("CL3.0", WITH_GENERIC),
    ];
    let mut needed: BTreeSet<_> = callers
        .iter()
        .flat_map(|ir| symbols(ir, "declare"))
        .collect();
    needed.retain(|name| !name.starts_with("llvm."));
    assert!(
        needed.len() > 9000,
        "only {} builtins were found",
        needed.len()
    );
    for file in [BUILTINS_CPU, BUILTINS_NVPTX, BUILTINS_AMDGPU] {
        let assembly = library(file);
        let defined = &symbols(&assembly, "define") | &symbols(&assembly, "@");
        // The compiler serves a call with generic pointers from the overload with private ones.
        let served = |name: &str| defined.contains(&*name.replace("PU3AS4", "P"));
        let missing = needed.difference(&defined).filter(|name| !served(name));
        let missing: Vec<_> = missing.collect();
        assert!(missing.is_empty(), "{file} lacks {missing:?}");
    }
}

/// GPUs cannot lower these, and on the CPU each would be a call to libm for every lane.
#[test]
fn nothing_needs_a_maths_library() {
    let banned = [
        "sin", "cos", "tan", "sincos", "exp", "exp2", "exp10", "log", "log2", "log10", "pow",
        "ldexp", "frexp",
    ];
    for file in [BUILTINS_CPU, BUILTINS_NVPTX, BUILTINS_AMDGPU] {
        let assembly = library(file);
        assert!(!assembly.contains("= frem "), "{file} uses frem");
        assert!(!assembly.contains(", !tbaa"), "{file} has alias types");
        let defined = symbols(&assembly, "define");
        for name in &symbols(&assembly, "declare") - &defined {
            let intrinsic = name
                .strip_prefix("llvm.")
                .and_then(|rest| rest.split('.').next());
            let from_device = name.starts_with("__clr_") || name == "__assertfail";
            let supplied = intrinsic.map_or(from_device, |stem| !banned.contains(&stem));
            let used = || assembly.matches(&format!("@{name}(")).count() > 1;
            assert!(supplied || !used(), "{file} needs {name}");
        }
    }
}
