//! Gets the compiler's results: from the cache if it has them, and otherwise from a compiler process.

mod cxx;
mod limits;
mod process;
mod translator;

pub use cxx::{compile_cxx, header_folder, precompile};
pub use rocclr_format::protocol::{CxxSource, Output, Prelude};
pub use rocclr_format::spirv;
pub use translator::Translator;

use crate::cache::{Cache, Code, Slot};
use crate::{Error, Result, trace};
use rocclr_format::layout;
use rocclr_format::protocol::{InputState, Request};
use rocclr_format::target::{Target, Unit};
use serde::Serialize;
use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::OnceLock;

/// The compiler process's executable.
pub fn executable() -> Result<PathBuf> {
    Ok(prefix()?.join(layout::LIBEXEC).join(layout::COMPILER))
}

fn prefix() -> Result<&'static PathBuf> {
    static PREFIX: OnceLock<Option<PathBuf>> = OnceLock::new();
    match PREFIX.get_or_init(layout::prefix) {
        Some(prefix) => Ok(prefix),
        None => Err(Error::Build(format!(
            "cannot find {} beside librocclr.so; reinstall rocclr, or set CLR_PREFIX to the install tree",
            layout::LIBEXEC
        ))),
    }
}

/// Answers a request that is not [`Request::Lower`].
pub(crate) fn build(request: &Request) -> Result<Output> {
    let answer = match request {
        // The directory matters only through the headers found in it, which the entry lists.
        Request::Compile(source) => cached(
            &("compile", &source.text, &source.args, &source.headers),
            request,
        ),
        _ => cached(&("request", request), request),
    };
    answer.map(|(output, _)| output)
}

/// Joins portable modules, as bitcode or text, into one. It may still have undefined symbols.
pub fn link(parts: &[&[u8]]) -> Result<Output> {
    build(&Request::Link(
        parts.iter().copied().map(Cow::Borrowed).collect(),
    ))
}

/// The same bitcode, in which those of the named constants that exist have one address on a device,
/// as variables do.
pub fn expose(bitcode: &[u8], names: Vec<String>) -> Result<Vec<u8>> {
    let bitcode = Cow::Borrowed(bitcode);
    build(&Request::Expose { bitcode, names }).map(|output| output.code)
}

/// Lowers a kernel in OpenCL C that a device needs for its own work.
pub fn lower_source(text: &str, kernel: &str, target: &Target) -> Result<Code> {
    let source = crate::Source {
        text: text.into(),
        args: vec!["-cl-std=CL3.0".into()],
        directory: "/".into(),
        ..Default::default()
    };
    let bitcode = build(&Request::Compile(Cow::Owned(source)))?.code;
    let unit = Unit::Kernel {
        facts: None,
        name: kernel.into(),
        variant: Default::default(),
    };
    lower(&bitcode, &blake3::hash(&bitcode), unit, target)
}

pub(crate) fn lower(
    bitcode: &[u8],
    digest: &blake3::Hash,
    unit: Unit,
    target: &Target,
) -> Result<Code> {
    let key = ("lower", digest.as_bytes(), unit.clone(), target);
    let request = Request::Lower {
        bitcode: Cow::Borrowed(bitcode),
        unit,
        target: target.clone(),
    };
    cached(&key, &request).map(|(output, slot)| Code {
        bytes: output.code,
        path: slot.and_then(|slot| slot.guarded_path()),
    })
}

fn cached(key: &impl Serialize, request: &Request) -> Result<(Output, Option<Slot>)> {
    cached_or(key, || ask(request))
}

fn ask(request: &Request) -> Result<Output> {
    let executable = executable()?;
    trace::time(trace::COMPILER, || process::ask(&executable, request)).map_err(Error::Build)
}

fn cached_or(
    key: &impl Serialize,
    make: impl FnOnce() -> Result<Output>,
) -> Result<(Output, Option<Slot>)> {
    let executable = executable()?;
    // The builtin library and LLVM's own files are among each entry's inputs.
    // The path tells two compilers apart where all files have one date, as in the Nix store.
    let compiler = (executable.as_os_str(), InputState::stamp(&executable));
    let key =
        postcard::to_stdvec(&(compiler, key)).map_err(|error| Error::System(error.to_string()))?;
    let slot = Cache::from_environment().map(|cache| cache.slot(&key));
    if let Some(output) = slot.as_ref().and_then(Slot::read) {
        return Ok((output, slot));
    }
    let mut output = make()?;
    let slot = slot.filter(|slot| !output.transient && slot.write(&mut output).is_ok());
    Ok((output, slot))
}
