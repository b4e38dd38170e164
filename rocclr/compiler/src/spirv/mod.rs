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
use crate::portable::REQUIRED_WAVE_SIZE;
use anyhow::{Context, Result, anyhow};
use rocclr_format::protocol::Spirv;
use rocclr_format::spirv::{self, ExecutionMode, Op};

pub fn translate(request: &Spirv) -> Result<Module> {
    let given = spirv::Module::parse(&request.bytes).map_err(|fault| anyhow!(fault))?;
    let simple = simplify::simplify(&given)?;
    let bitcode = translator::run(request.translator.as_ref(), &simple)?;
    let module = Module::from_bitcode(&bitcode)
        .and_then(|module| module.verify().map(|()| module))
        .context("the SPIR-V module is invalid")?;
    overloads::resolve(&module)?;
    repair::repair(&module, request.uniform_groups);
    note_wave_sizes(&given, &module);
    module.verify()?;
    Ok(module)
}

/// Which device will run a kernel is known only when it is lowered.
fn note_wave_sizes(given: &spirv::Module, module: &Module) {
    let with = |op| {
        given
            .instructions()
            .filter(move |it| it.op == op)
            .map(|it| it.operands)
    };
    for operands in with(Op::ExecutionMode) {
        if let &[entry, mode, size] = operands
            && mode == ExecutionMode::SubgroupSize as u32
        {
            let entries = with(Op::EntryPoint).filter(|it| it.len() > 2 && it[1] == entry);
            for kernel in entries.filter_map(|it| module.function(&spirv::text(&it[2..]))) {
                kernel.add_string_attribute(REQUIRED_WAVE_SIZE, &size.to_string());
            }
        }
    }
}
