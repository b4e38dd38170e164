//! SPIR-V modules as a sequence of instructions, and their specialization constants.

pub use ::spirv::{
    Capability, Decoration, ExecutionMode, ImageOperands, LinkageType, MemoryAccess, Op,
    OpenclStd100Op as Builtin,
};

use ::spirv::{AddressingModel, MAGIC_NUMBER, MemoryModel};
use std::collections::{HashMap, HashSet};

/// Versions from 1.0 to this one are accepted.
pub const NEWEST_MINOR: u32 = 6;

/// The magic number, the version, the generator, the bound of all ids, and a zero.
pub const HEADER_WORDS: usize = 5;

/// The specification's limit on the bound.
const MAX_BOUND: u32 = 0x3F_FFFF;

/// A module for a 64-bit OpenCL device that divides into known instructions. Their operands are
/// not checked.
#[derive(Clone, Debug)]
pub struct Module {
    words: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    pub op: Op,
    pub operands: &'a [u32],
    /// The index of its first word in the module.
    pub position: usize,
}

/// Why a specialization constant was not set.
#[derive(Debug, PartialEq, Eq)]
pub enum Mismatch {
    Id,
    /// The constant has this many bytes.
    Size(usize),
}

/// The word that starts an instruction.
pub fn opening(op: Op, operand_count: usize) -> u32 {
    (operand_count as u32 + 1) << 16 | op as u32
}

/// The literal string that `words` start with.
pub fn text(words: &[u32]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    String::from_utf8_lossy(&bytes.take_while(|&byte| byte != 0).collect::<Vec<_>>()).into()
}

fn instruction(words: &[u32], position: usize) -> Result<Instruction<'_>, String> {
    let (length, code) = (words[position] as usize >> 16, words[position] & 0xFFFF);
    let op = Op::from_u32(code).ok_or_else(|| format!("has the unknown opcode {code}"))?;
    let operands = match length {
        0 => return Err("has no length".into()),
        _ => words.get(position + 1..position + length),
    };
    Ok(Instruction {
        op,
        operands: operands.ok_or("is cut off")?,
        position,
    })
}

impl Module {
    /// An error says what is wrong with the bytes.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let (words, rest) = bytes.as_chunks();
        let words: Vec<_> = words.iter().copied().map(u32::from_le_bytes).collect();
        if words.first() == Some(&MAGIC_NUMBER.swap_bytes()) {
            return Err("the SPIR-V module is big-endian, and the device is not".into());
        } else if words.first() != Some(&MAGIC_NUMBER) {
            return Err("the IL is not a binary SPIR-V module".into());
        }
        let (&[_, version, _, bound, ..], []) = (words.get(..HEADER_WORDS).unwrap_or(&[]), rest)
        else {
            return Err("the SPIR-V module is truncated".into());
        };
        let (major, minor) = (version >> 16, version >> 8 & 0xFF);
        if major != 1 || minor > NEWEST_MINOR {
            return Err(format!(
                "SPIR-V {major}.{minor} is not supported, only 1.0 to 1.{NEWEST_MINOR}"
            ));
        } else if bound > MAX_BOUND {
            return Err(format!("the SPIR-V module claims {bound} ids"));
        }
        let mut position = HEADER_WORDS;
        while position < words.len() {
            let found = instruction(&words, position).map_err(|fault| {
                format!("the SPIR-V instruction at byte {} {fault}", 4 * position)
            })?;
            position += 1 + found.operands.len();
        }
        let module = Self { words };
        module.check_model()?;
        module.check_complete()?;
        Ok(module)
    }

    fn check_model(&self) -> Result<(), String> {
        let mut instructions = self.instructions();
        let found = instructions.find(|each| each.op == Op::MemoryModel);
        let Some(&[addressing, memory]) = found.map(|found| found.operands) else {
            return Err("the SPIR-V module has no memory model".into());
        };
        if memory != MemoryModel::OpenCL as u32 {
            Err("the SPIR-V module is for Vulkan or OpenGL, and not for OpenCL".into())
        } else if addressing != AddressingModel::Physical64 as u32 {
            Err("the SPIR-V module does not have 64-bit addresses, as the device does".into())
        } else {
            Ok(())
        }
    }

    /// Finds a module that was cut between two instructions.
    fn check_complete(&self) -> Result<(), String> {
        let (mut named, mut defined, mut open) = (Vec::new(), HashSet::new(), 0);
        for each in self.instructions() {
            match (each.op, each.operands) {
                (Op::EntryPoint, &[_, id, ..]) | (Op::FunctionCall, &[_, _, id, ..]) => {
                    named.push(id)
                }
                (Op::Decorate, &[id, kind, ..]) if kind == Decoration::LinkageAttributes as u32 => {
                    named.push(id)
                }
                (Op::Function | Op::Variable, &[_, id, ..]) => {
                    defined.insert(id);
                    open += i32::from(each.op == Op::Function);
                }
                (Op::FunctionEnd, _) => open -= 1,
                _ => {}
            }
        }
        match named.iter().find(|id| !defined.contains(id)) {
            Some(id) => Err(format!("the SPIR-V module is incomplete: it lacks %{id}")),
            None if open != 0 => Err("the SPIR-V module ends inside a function".into()),
            None => Ok(()),
        }
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }

    pub fn bytes(&self) -> Vec<u8> {
        let words = self.words.iter();
        words.flat_map(|word| word.to_le_bytes()).collect()
    }

    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        let at = |position| {
            let found = (position < self.words.len()).then(|| instruction(&self.words, position));
            found?.ok()
        };
        std::iter::successors(at(HEADER_WORDS), move |last| {
            at(last.position + 1 + last.operands.len())
        })
    }

    /// Makes `value` the default of the specialization constants numbered `number`.
    pub fn specialize(&mut self, number: u32, value: &[u8]) -> Result<(), Mismatch> {
        let (mut chosen, mut sizes, mut changes) = (HashSet::new(), HashMap::new(), Vec::new());
        for each in self.instructions().take_while(|it| it.op != Op::Function) {
            let size = match (each.op, each.operands) {
                (Op::Decorate, &[id, kind, given]) if kind == Decoration::SpecId as u32 => {
                    chosen.extend((given == number).then_some(id));
                    continue;
                }
                (Op::TypeInt | Op::TypeFloat, &[id, bits, ..]) => {
                    sizes.insert(id, (bits as usize).div_ceil(8));
                    continue;
                }
                (Op::SpecConstantTrue | Op::SpecConstantFalse, [_, id]) if chosen.contains(id) => {
                    let op = match value {
                        [0] => Op::SpecConstantFalse,
                        _ => Op::SpecConstantTrue,
                    };
                    changes.push((each.position, opening(op, 2)));
                    1
                }
                (Op::SpecConstant, [ty, id, default @ ..]) if chosen.contains(id) => {
                    let parts = value.chunks(4).take(default.len());
                    let word = |part: &[u8]| part.iter().rfold(0, |all, &b| all << 8 | b as u32);
                    changes.extend((each.position + 3..).zip(parts.map(word)));
                    *sizes.get(ty).ok_or(Mismatch::Id)?
                }
                _ => continue,
            };
            if size != value.len() {
                return Err(Mismatch::Size(size));
            }
        }
        if changes.is_empty() {
            return Err(Mismatch::Id);
        }
        for (position, word) in changes {
            self.words[position] = word;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Vec<u8> {
        let mut words = vec![MAGIC_NUMBER, 0x1_0200, 0, 9, 0];
        for (op, operands) in [
            (Op::MemoryModel, &[2, 2][..]),
            (Op::EntryPoint, &[6, 7, b'k'.into()]),
            (Op::Decorate, &[3, Decoration::SpecId as u32, 10]),
            (Op::Decorate, &[4, Decoration::SpecId as u32, 11]),
            (Op::TypeInt, &[1, 64, 0]),
            (Op::TypeBool, &[2]),
            (Op::SpecConstant, &[1, 3, 5, 6]),
            (Op::SpecConstantTrue, &[2, 4]),
            (Op::Function, &[5, 7, 0, 6]),
            (Op::FunctionEnd, &[]),
        ] {
            words.push(opening(op, operands.len()));
            words.extend(operands);
        }
        Module { words }.bytes()
    }

    #[test]
    fn a_cut_is_found_wherever_it_loses_something_named() {
        let bytes = sample();
        let without_entry_point = 4 * (HEADER_WORDS + 3);
        for length in 0..=bytes.len() {
            let whole = [without_entry_point, bytes.len()].contains(&length);
            assert_eq!(Module::parse(&bytes[..length]).is_ok(), whole, "{length}");
        }
    }

    #[test]
    fn specializing_replaces_defaults() {
        let mut module = Module::parse(&sample()).unwrap();
        assert_eq!(module.specialize(12, &[0]), Err(Mismatch::Id));
        assert_eq!(module.specialize(10, &[0; 4]), Err(Mismatch::Size(8)));
        assert_eq!(module.specialize(11, &[]), Err(Mismatch::Size(1)));
        assert_eq!(module.bytes(), sample());
        module.specialize(10, &[1, 2, 0, 0, 3, 0, 0, 0]).unwrap();
        module.specialize(11, &[0]).unwrap();
        let constants: Vec<_> = module.instructions().skip(6).take(2).collect();
        assert_eq!(constants[0].operands, [1, 3, 0x201, 3]);
        assert_eq!(constants[1].op, Op::SpecConstantFalse);
    }
}
