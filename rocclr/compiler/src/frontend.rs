//! OpenCL C to portable bitcode, with clang in this process.

use crate::clang::{self, HEADER_FOLDER, RESOURCE_DIR};
use crate::llvm::Module;
use crate::portable::blocks;
use anyhow::Result;
use rocclr_format::protocol::{Output, Source};
use std::ffi::OsString;

/// The name under which the program's text exists in memory. It has no folder, so that a quoted
/// include is looked for in the application's.
const PROGRAM_FILE: &str = "program.cl";

/// The name and the text of our additions to clang's header.
const PRELUDE: (&str, &[u8]) = ("/clr-rs/prelude.h", include_bytes!("frontend.h"));

/// Compiles a user's program. It stays unoptimised, because which optimisations are sound depends
/// on the device.
pub fn compile_program(source: &Source) -> Result<(Module, Output)> {
    clang::enter_directory(source);
    let mut fixed = vec![
        "-disable-llvm-passes",
        "-disable-llvm-verifier",
        "-cl-kernel-arg-info",
        "-include",
        PRELUDE.0,
        PROGRAM_FILE,
    ];
    if !source.headers.is_empty() {
        fixed.extend(["-I", HEADER_FOLDER]);
    }
    let fixed = fixed.into_iter().map(OsString::from);
    let files: Vec<_> = clang::embedded_headers(source)
        .chain([(PRELUDE.0.into(), PRELUDE.1)])
        .chain([(PROGRAM_FILE.into(), &source.text[..])])
        .collect();
    let (module, output) = compile(fixed.chain(source.args.iter().cloned()), &files)?;
    blocks::mend_clang_output(&module)?;
    module.verify()?;
    Ok((module, output))
}

/// Runs clang with the arguments that select OpenCL C for the portable target, and then `args`.
pub fn compile(
    args: impl Iterator<Item = OsString>,
    files: &[(String, &[u8])],
) -> Result<(Module, Output)> {
    let include = format!("{}/include", *RESOURCE_DIR);
    let fixed = [
        "-x",
        "cl",
        "-triple",
        "spir64",
        "-O2",
        "-finclude-default-header",
        "-fdeclare-opencl-builtins",
        "-discard-value-names",
        "-ferror-limit",
        "20",
        "-fgnuc-version=0",
        "-internal-isystem",
        &include,
    ];
    let args: Vec<_> = fixed.into_iter().map(OsString::from).chain(args).collect();
    clang::compile(&args, files, "")
}
