//! SPIR-V to portable bitcode.
//!
//! The Khronos translator does the bulk, as a process of its own. Its releases differ in what they
//! read, so the module is first [`simplify`]d to what all of them get right. Afterwards the bitcode
//! is [`repair`]ed to look as if it came from our clang.

mod arithmetic;
mod editor;
mod memory;
mod overloads;
mod repair;
mod simplify;
mod translator;

pub use translator::release;

use crate::llvm::Module;
use anyhow::{Context, Result, anyhow};
use rocclr_format::protocol::Spirv;
use rocclr_format::spirv;

pub fn translate(request: &Spirv) -> Result<Module> {
    let given = spirv::Module::parse(&request.bytes).map_err(|fault| anyhow!(fault))?;
    let simple = simplify::simplify(&given)?;
    let bitcode = translator::run(request.translator.as_ref(), &simple)?;
    let module = Module::from_bitcode(&bitcode)
        .and_then(|module| module.verify().map(|()| module))
        .context("the SPIR-V module is invalid")?;
    overloads::resolve(&module)?;
    repair::repair(&module, request.uniform_groups);
    module.verify()?;
    Ok(module)
}
