//! C++ to portable bitcode, after a precompiled prelude.

use crate::clang::{self, Diagnostics, HEADER_FOLDER, RESOURCE_DIR};
use crate::llvm::{Linkage, Module, Value, ffi};
use crate::portable::References;
use anyhow::{Result, ensure};
use llvm_sys::transforms::pass_builder::*;
use rocclr_format::protocol::{CxxSource, Output, Prelude};
use std::ffi::OsString;

const PRELUDE_FILE: &str = "/clr-rs/prelude.h";
const PRECOMPILED_FILE: &str = "/clr-rs/prelude.pch";

/// Starts the name of the function that evaluates an expression. The expression's index follows.
const PROBE: &str = "__clr_expression_";

/// Keeps the code as clang wrote it, since which optimisations are sound depends on the device.
const NO_PASSES: &str = "-disable-llvm-passes";

pub fn precompile(prelude: &Prelude) -> Result<Output> {
    let file = tempfile::NamedTempFile::new()?;
    let (mut args, _) = translate(PRELUDE_FILE, b"", prelude.args.iter().cloned())?;
    // Without dates, it holds for as long as the headers have the same content.
    args.extend(["-emit-pch", "-fno-pch-timestamp", "-o"].map(OsString::from));
    args.push(file.path().into());
    let files = [(PRELUDE_FILE.into(), prelude.text.as_bytes())];
    let (_, output) = clang::run(&args, &files, &prelude.watched)?;
    Ok(Output {
        code: std::fs::read(file.path())?,
        ..output
    })
}

pub fn compile(cxx: &CxxSource, precompiled: &[u8]) -> Result<(Module, Output)> {
    clang::enter_directory(&cxx.source);
    // Beside the embedded headers, so that a quoted include finds those first.
    let path = format!("{HEADER_FOLDER}/<source>");
    let args = ["-I".into(), HEADER_FOLDER.into()].into_iter();
    let args = args.chain(cxx.prelude.args.iter().chain(&cxx.source.args).cloned());
    let text = full_text(cxx);
    let identity = [&text, format!("{:?}", cxx.source.args).as_bytes()].concat();
    let (mut args, warnings) = translate(&path, &identity, args)?;
    // The cache has checked the prelude's files, and its arguments are among these.
    args.extend(["-fno-validate-pch", "-include-pch", PRECOMPILED_FILE].map(OsString::from));

    let mut files = vec![
        (path, &text[..]),
        (PRELUDE_FILE.into(), cxx.prelude.text.as_bytes()),
        (PRECOMPILED_FILE.into(), precompiled),
    ];
    files.extend(clang::embedded_headers(&cxx.source));
    let run = |args: &[OsString]| clang::compile(args, &files, &cxx.prelude.watched);
    let (module, mut output) = run(&[&args[..], &[NO_PASSES.into()]].concat())?;
    if cxx.reports {
        let (optimised, report) = run(&args)?;
        output.log = report.log;
        output.findings.listing = optimised.text();
    }
    output.log.insert_str(0, &warnings);

    for (index, expression) in cxx.expressions.iter().enumerate() {
        let named = take_probe(&module, index).ok_or_else(|| {
            let log = &output.log;
            Diagnostics(format!(
                "{log}error: '{expression}' names no function or variable\n"
            ))
        })?;
        output.findings.symbols.push(named.name());
    }
    // One source may be linked to itself, as compiled with other macros.
    let is_unit_mark = |variable: &Value| variable.name().starts_with("__hip_cuid_");
    for mark in module.variables().into_iter().filter(is_unit_mark) {
        mark.set_linkage(Linkage::LLVMInternalLinkage);
    }
    if !cxx.relocatable {
        drop_unused_functions(&module, &output.findings.symbols)?;
    }
    module.verify()?;
    Ok((module, output))
}

/// The arguments for `clang -cc1`, without an action, and the driver's warnings.
fn translate(
    file: &str,
    identity: &[u8],
    args: impl Iterator<Item = OsString>,
) -> Result<(Vec<OsString>, String)> {
    // It sets static symbols apart from those of other sources, and would otherwise be random.
    let unit = format!("-cuid={}", &blake3::hash(identity).to_hex()[..16]);
    let fixed = [
        "/usr/bin/clang++",
        "--no-default-config",
        "-Qunused-arguments",
        "-resource-dir",
        &RESOURCE_DIR,
        &unit,
    ];
    let args = fixed.into_iter().map(OsString::from).chain(args);
    let (mut args, log) = clang::ask_driver(&Vec::from_iter(args.chain([file.into()])))?;
    // This process lives on, so it must free what clang allocates.
    let unwanted = ["-cc1", "-fsyntax-only", "-disable-free", NO_PASSES];
    args.retain(|arg| unwanted.iter().all(|other| arg != other));
    Ok((args, log))
}

/// The source under its name, and a function for each expression.
fn full_text(cxx: &CxxSource) -> Vec<u8> {
    let name = cxx.name.replace('\\', "\\\\").replace('"', "\\\"");
    let name = name.replace(char::is_control, " ");
    let text = &cxx.source.text;
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut ending = String::new();
    for (index, expression) in cxx.expressions.iter().enumerate() {
        ending += &format!(
            "\n\n#pragma clang diagnostic ignored \"-Weverything\"\n\
             extern \"C\" __attribute__((device)) void {PROBE}{index}() {{ auto __named =\n\
             #line 1 \"name expression\"\n{expression}\n; }}\n"
        );
    }
    [
        format!("#line 1 \"{name}\"\n").as_bytes(),
        text,
        ending.as_bytes(),
    ]
    .concat()
}

/// Removes the function for an expression, and makes sure that the program keeps what it named.
fn take_probe(module: &Module, index: usize) -> Option<Value> {
    let probe = module.function(&format!("{PROBE}{index}"))?;
    let globals = References::default().direct(probe).globals.clone();
    let is_symbol = |global: &Value| {
        global.linkage() != Linkage::LLVMPrivateLinkage && !global.name().starts_with("llvm.")
    };
    let named = globals.into_iter().find(is_symbol)?;
    probe.erase_function();
    match named.linkage() {
        Linkage::LLVMInternalLinkage => named.set_linkage(Linkage::LLVMExternalLinkage),
        Linkage::LLVMLinkOnceODRLinkage => named.set_linkage(Linkage::LLVMWeakODRLinkage),
        _ => {}
    }
    expose(named);
    Some(named)
}

/// Gives a constant one address on the device, where each kernel would otherwise have a copy.
pub fn expose(global: Value) {
    if global.initializer().is_some() && global.is_immutable() {
        ffi!(llvm_sys::core::LLVMSetExternallyInitialized(global.0, 1));
    }
}

/// What only these functions refer to then need not be defined.
fn drop_unused_functions(module: &Module, kept: &[String]) -> Result<()> {
    let kernel = llvm_sys::LLVMCallConv::LLVMSPIRKERNELCallConv as u32;
    for function in module.definitions() {
        if function.calling_convention() != kernel && !kept.contains(&function.name()) {
            function.set_linkage(Linkage::LLVMInternalLinkage);
        }
    }
    let options = ffi!(LLVMCreatePassBuilderOptions());
    let (passes, no_machine) = (c"globaldce".as_ptr(), std::ptr::null_mut());
    let error = ffi!(LLVMRunPasses(module.0, passes, no_machine, options));
    ffi!(LLVMDisposePassBuilderOptions(options));
    ensure!(error.is_null(), "LLVM cannot remove unused functions");
    Ok(())
}
