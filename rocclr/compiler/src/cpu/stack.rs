//! Keeps a large frame from reaching past the guard page of a stack, into other memory.

use crate::llvm::{Module, Opcode, Value};

/// Makes functions touch each page of their frames in turn. That takes memory for all of an array,
/// so it is left out where the stack `has_room` for every frame of fixed size.
pub fn probe(module: &Module, has_room: bool) {
    for function in module.definitions() {
        let entry = function.blocks()[0];
        let grows = |value: &Value| value.is(Opcode::LLVMAlloca) && value.block() != entry;
        if !has_room || function.instructions().iter().any(grows) {
            function.add_string_attribute("probe-stack", "inline-asm");
        }
    }
}
