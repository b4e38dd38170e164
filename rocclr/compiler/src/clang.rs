//! Runs clang in this process, and notes what each result depends on.

use crate::llvm::bridge::{self, Bytes, Job, MemoryFile};
use crate::llvm::{self, Module, ffi};
use anyhow::{Context, Result};
use rocclr_format::protocol::{Input, InputState, Output, Source};
use std::ffi::{CString, OsStr, OsString, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::LazyLock;

pub static RESOURCE_DIR: LazyLock<String> = LazyLock::new(|| {
    std::env::var("CLR_CLANG_RESOURCE_DIR").unwrap_or(env!("CLR_CLANG_RESOURCE_DIR").into())
});

/// Where the headers that come with a source exist in memory.
pub const HEADER_FOLDER: &str = "/embedded-headers";

/// A file in memory: its path and its content.
pub type File<'a> = (String, &'a [u8]);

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
pub fn address() -> *const () {
    ffi!(libc::dlsym(
        libc::RTLD_DEFAULT,
        c"_ZN5clang19getClangFullVersionB5cxx11Ev".as_ptr()
    ))
    .cast()
}

pub fn enter_directory(source: &Source) {
    // If the folder is gone, so are the headers in it, and clang says which one it misses.
    let _ =
        std::env::set_current_dir(&source.directory).or_else(|_| std::env::set_current_dir("/"));
}

pub fn embedded_headers(source: &Source) -> impl Iterator<Item = File<'_>> {
    let path = |name| Path::new(HEADER_FOLDER).join(name).display().to_string();
    let headers = source.headers.iter();
    headers.map(move |(name, text)| (path(name), &text[..]))
}

/// The arguments for `clang -cc1` that the driver makes of `args`, and its warnings.
pub fn ask_driver(args: &[OsString]) -> Result<(Vec<OsString>, String)> {
    extern "C" fn each(state: *mut c_void, arg: Bytes) {
        let arg = OsStr::from_bytes(view(arg).unwrap_or_default());
        ffi!(&mut *state.cast::<Vec<OsString>>()).push(arg.into());
    }

    let mut result: Vec<OsString> = Vec::new();
    let state = (&raw mut result).cast();
    let log = bridge::take_string(with_c_strings(args, |args| {
        ffi!(bridge::clrAskDriver(args.as_ptr(), args.len(), each, state))
    })?);
    match result.is_empty() {
        true => Err(Diagnostics(log).into()),
        false => Ok((result, log)),
    }
}

/// Runs `clang -cc1` to make a module.
pub fn compile(args: &[OsString], files: &[File], watched: &str) -> Result<(Module, Output)> {
    let (module, output) = run(args, files, watched)?;
    Ok((module.context("the options ask for no code")?, output))
}

/// Runs `clang -cc1`, and reports whether the macro `watched` was used.
pub fn run(args: &[OsString], files: &[File], watched: &str) -> Result<(Option<Module>, Output)> {
    let in_memory: Vec<_> = files
        .iter()
        .map(|(path, text)| MemoryFile {
            path: path.as_bytes().into(),
            text: (*text).into(),
        })
        .collect();
    let mut output = Output::default();
    let state = (&raw mut output).cast();
    let outcome = with_c_strings(args, |args| {
        let job = Job {
            args: args.as_ptr(),
            arg_count: args.len(),
            files: in_memory.as_ptr(),
            file_count: in_memory.len(),
            observer: observe,
            state,
            watched_macro: watched.as_bytes().into(),
        };
        ffi!(bridge::clrCompile(llvm::context(), &job))
    })?;
    output.log = bridge::take_string(outcome.log);
    if !outcome.succeeded {
        return Err(Diagnostics(output.log).into());
    }
    output.findings.used_watched = outcome.used_macro;
    let texts = files.iter().filter(|(path, _)| !path.ends_with(".pch"));
    output.transient |= texts
        .map(|(_, text)| *text)
        .chain(args.iter().map(|arg| arg.as_bytes()))
        .any(mentions_time);
    let module = (!outcome.module.is_null()).then(|| Module(outcome.module));
    Ok((module, output))
}

fn with_c_strings<T>(args: &[OsString], call: impl FnOnce(&[*const c_char]) -> T) -> Result<T> {
    let args = args.iter().map(|arg| CString::new(arg.as_bytes()));
    let args = args.collect::<Result<Vec<_>, _>>()?;
    Ok(call(&Vec::from_iter(args.iter().map(|arg| arg.as_ptr()))))
}

fn view<'a>(bytes: Bytes) -> Option<&'a [u8]> {
    (!bytes.data.is_null()).then(|| ffi!(std::slice::from_raw_parts(bytes.data, bytes.size)))
}

extern "C" fn observe(state: *mut c_void, path: Bytes, text: Bytes) {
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
