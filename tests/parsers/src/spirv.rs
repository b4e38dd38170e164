//! The runtime's reader of SPIR-V modules.

use rocclr_format::spirv::{Decoration, Module, Op, opening};

const SPEC_ID: u32 = 10;

pub fn seeds() -> Vec<Vec<u8>> {
    let mut words = vec![0x0723_0203, 0x1_0200, 0, 9, 0];
    for (op, operands) in [
        (Op::MemoryModel, &[2, 2][..]),
        (Op::EntryPoint, &[6, 7, b'k'.into()]),
        (Op::Decorate, &[3, Decoration::SpecId as u32, SPEC_ID]),
        (Op::TypeInt, &[1, 64, 0]),
        (Op::SpecConstant, &[1, 3, 5, 6]),
        (Op::SpecConstantTrue, &[2, 4]),
        (Op::Function, &[5, 7, 0, 6]),
        (Op::FunctionCall, &[5, 8, 7]),
        (Op::FunctionEnd, &[]),
    ] {
        words.push(opening(op, operands.len()));
        words.extend(operands);
    }
    vec![words.into_iter().flat_map(u32::to_le_bytes).collect()]
}

/// A module stays valid whichever constant is set, and is unchanged if that is refused.
pub fn check(bytes: &[u8]) -> bool {
    let Ok(module) = Module::parse(bytes) else {
        return false;
    };
    for size in [0, 1, 4, 8] {
        let mut changed = module.clone();
        match changed.specialize(SPEC_ID, &[0xff; 8][..size]) {
            Ok(()) => drop(Module::parse(&changed.bytes()).unwrap()),
            Err(_) => assert_eq!(changed.bytes(), bytes),
        }
    }
    true
}
