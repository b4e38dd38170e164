//! OpenCL C to portable bitcode, with clang in this process.

use crate::llvm::bridge::{self, Bytes, MemoryFile};
use crate::llvm::{self, Module, ffi};
use crate::portable::blocks;
use anyhow::Result;
use rocclr_format::protocol::{Input, InputState, Output, Source};
use std::ffi::{CString, OsStr, OsString, c_void};
use std::os::unix::ffi::OsStrExt;

const RESOURCE_DIR: &str = env!("CLR_CLANG_RESOURCE_DIR");

/// The names under which the program's text and its embedded headers exist in memory. The program
/// has no folder, so that a quoted include is looked for in the application's.
const PROGRAM_FILE: &str = "program.cl";
const HEADER_FOLDER: &str = "/embedded-headers";

/// The name and the text of our additions to clang's header.
const PRELUDE: (&str, &[u8]) = ("/clr-rs/prelude.h", include_bytes!("frontend.h"));

/// Clang's log of a failed compile.
#[derive(Debug)]
pub struct Diagnostics(pub String);

impl std::fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Diagnostics {}

/// An address inside clang's library.
pub fn clang_address() -> *const () {
    ffi!(libc::dlsym(
        libc::RTLD_DEFAULT,
        c"_ZN5clang19getClangFullVersionB5cxx11Ev".as_ptr()
    ))
    .cast()
}

/// Compiles a user's program. It stays unoptimised, because which optimisations are sound depends
/// on the device.
pub fn compile_program(source: &Source) -> Result<(Module, Output)> {
    // If the folder is gone, so are the headers in it, and clang says which one it misses.
    let _ =
        std::env::set_current_dir(&source.directory).or_else(|_| std::env::set_current_dir("/"));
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
    let headers = source
        .headers
        .iter()
        .map(|(name, text)| (format!("{HEADER_FOLDER}/{name}"), &text[..]));
    let files: Vec<_> = headers
        .chain([(PRELUDE.0.into(), PRELUDE.1)])
        .chain([(PROGRAM_FILE.into(), &source.text[..])])
        .collect();
    let (module, mut output) = compile(fixed.chain(source.args.iter().cloned()), &files)?;
    blocks::mend_clang_output(&module)?;
    module.verify()?;
    let args = source.args.iter().map(|arg| arg.as_bytes());
    output.transient |= files
        .iter()
        .map(|(_, text)| *text)
        .chain(args)
        .any(mentions_time);
    Ok((module, output))
}

/// Runs clang with the arguments that select OpenCL C for the portable target, and then `args`.
pub fn compile(
    args: impl Iterator<Item = OsString>,
    files: &[(String, &[u8])],
) -> Result<(Module, Output)> {
    let include = format!("{RESOURCE_DIR}/include");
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
    let args = fixed.into_iter().map(OsString::from).chain(args);
    let args = args
        .map(|arg| CString::new(arg.as_bytes()))
        .collect::<Result<Vec<_>, _>>()?;
    let args: Vec<_> = args.iter().map(|arg| arg.as_ptr()).collect();
    let files: Vec<_> = files
        .iter()
        .map(|(path, text)| MemoryFile {
            path: path.as_bytes().into(),
            text: (*text).into(),
        })
        .collect();
    let (mut output, mut log) = (Output::default(), std::ptr::null_mut());
    let state = (&raw mut output).cast();
    let module = ffi!(bridge::clrCompile(
        llvm::context(),
        args.as_ptr(),
        args.len(),
        files.as_ptr(),
        files.len(),
        observe,
        state,
        &mut log
    ));
    output.log = bridge::take_string(log);
    if module.is_null() {
        return Err(Diagnostics(output.log).into());
    }
    Ok((Module(module), output))
}

extern "C" fn observe(state: *mut c_void, path: Bytes, text: Bytes) {
    let view = |bytes: Bytes| {
        (!bytes.data.is_null()).then(|| ffi!(std::slice::from_raw_parts(bytes.data, bytes.size)))
    };
    let output = ffi!(&mut *state.cast::<Output>());
    let path = OsStr::from_bytes(view(path).unwrap_or_default());
    output.transient |= view(text).is_some_and(mentions_time);
    let input = Input {
        path: path.into(),
        state: view(text).map_or(InputState::Missing, InputState::content),
    };
    if !output.inputs.contains(&input) {
        output.inputs.push(input);
    }
}

fn mentions_time(text: &[u8]) -> bool {
    text.windows(6)
        .any(|window| window == b"__DATE" || window == b"__TIME")
}
