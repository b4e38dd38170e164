//! Compiles C++ after a precompiled prelude.

use super::{ask, build, cached_or, prefix};
use crate::Result;
use parking_lot::Mutex;
use rocclr_format::protocol::{Bytes, CxxSource, Input, Output, Prelude, Request};
use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

/// The folder of the headers that are installed for compiling at run time.
pub fn header_folder() -> Result<PathBuf> {
    Ok(prefix()?.join("share/clr-rs/include"))
}

/// The prelude as clang has precompiled it. Threads that need it at once wait for the first.
pub fn precompile(prelude: &Prelude) -> Result<Arc<Output>> {
    static LAST: Mutex<Option<(Prelude, Arc<Output>)>> = Mutex::new(None);
    let mut last = LAST.lock();
    if let Some((known, output)) = &*last
        && known == prelude
        && output.inputs.iter().all(Input::is_current)
    {
        return Ok(output.clone());
    }
    let output = Arc::new(build(&Request::Precompile(Cow::Borrowed(prelude)))?);
    *last = Some((prelude.clone(), output.clone()));
    Ok(output)
}

/// Compiles to portable bitcode, which may have undefined symbols.
pub fn compile_cxx(source: &CxxSource) -> Result<Output> {
    // The directory matters only through the headers found in it, which the entry lists.
    let mut key = source.clone();
    key.source.directory.clear();
    let compile = || {
        let prelude = precompile(&source.prelude)?;
        let mut output = ask(&Request::CompileCxx {
            source: Cow::Borrowed(source),
            precompiled: Cow::Borrowed(Bytes::new(&prelude.code)),
        })?;
        output
            .inputs
            .retain(|input| !prelude.inputs.contains(input));
        output.inputs.extend_from_slice(&prelude.inputs);
        output.findings.used_watched |= prelude.findings.used_watched;
        Ok(output)
    };
    cached_or(&("c++", key), compile).map(|(output, _)| output)
}
