//! Writes a changed copy of a module, and knows the types and constants of the original.

use anyhow::{Context, Result, bail, ensure};
use rocclr_format::spirv::{Builtin, HEADER_WORDS, Module, Op, opening, text};
use std::collections::HashMap;

/// The newest version that every translator reads: 1.4.
const VERSION: u32 = 0x1_0400;

const BUILTIN_SET: &str = "OpenCL.std";

/// Expansions may make the functions this many words longer than ten times the whole module.
const SPARE_WORDS: usize = 1 << 20;

pub type Id = u32;

pub struct Editor {
    /// The module up to its first function.
    head: Vec<u32>,
    functions: Vec<u32>,
    max_function_words: usize,
    bound: Id,
    /// The instruction of each type, without its id.
    types: HashMap<Id, (Op, Vec<u32>)>,
    /// The type of each value.
    values: HashMap<Id, Id>,
    /// The low word of each scalar constant.
    constants: HashMap<Id, u32>,
    builtin_set: Option<Id>,
}

impl Editor {
    pub fn new(module: &Module) -> Result<Self> {
        let mut head = module.words()[..HEADER_WORDS].to_vec();
        head[1] = VERSION;
        let mut editor = Self {
            bound: head[3],
            head,
            functions: Vec::new(),
            max_function_words: 10 * module.words().len() + SPARE_WORDS,
            types: HashMap::new(),
            values: HashMap::new(),
            constants: HashMap::new(),
            builtin_set: None,
        };
        for each in module.instructions() {
            let (id, is_new) = match (each.op, each.operands) {
                (Op::ExtInstImport, &[id, ref name @ ..]) if text(name) == BUILTIN_SET => {
                    editor.builtin_set = Some(id);
                    continue;
                }
                (Op::TypeForwardPointer, _) => continue,
                (op, &[id, ref rest @ ..]) if op.is_type() => {
                    (id, editor.types.insert(id, (op, rest.into())).is_none())
                }
                // From the first type on, a type as the first operand is that of a result.
                (op, &[ty, id, ref rest @ ..]) if editor.types.contains_key(&ty) => {
                    match (op, rest) {
                        (Op::Constant | Op::SpecConstant, &[low, ..]) => {
                            editor.constants.insert(id, low)
                        }
                        _ => None,
                    };
                    (id, editor.values.insert(id, ty).is_none())
                }
                _ => continue,
            };
            ensure!(is_new, "%{id} is defined twice");
            ensure!(id < editor.bound, "%{id} is beyond the module's bound");
        }
        Ok(editor)
    }

    pub fn finish(mut self) -> Vec<u32> {
        self.head[3] = self.bound;
        [self.head, self.functions].concat()
    }

    pub fn new_id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    /// Appends an instruction.
    pub fn put(&mut self, op: Op, operands: &[u32]) {
        match op == Op::Function || !self.functions.is_empty() {
            true => append(&mut self.functions, op, operands),
            false => append(&mut self.head, op, operands),
        }
    }

    /// Appends an instruction that has a result.
    pub fn compute(&mut self, op: Op, ty: Id, operands: &[u32]) -> Result<Id> {
        let room = self.functions.len() < self.max_function_words;
        ensure!(room, "its operands are too large");
        let id = self.new_id();
        self.put(op, &[&[ty, id], operands].concat());
        Ok(id)
    }

    /// Imports OpenCL's instructions, unless the module does.
    pub fn import_builtins(&mut self) {
        if self.builtin_set.is_none() {
            let id = self.new_id();
            let name = [BUILTIN_SET.as_bytes(), &[0; 4]].concat();
            let name = name.as_chunks().0.iter().copied().map(u32::from_le_bytes);
            self.put(
                Op::ExtInstImport,
                &[id].into_iter().chain(name).collect::<Vec<_>>(),
            );
            self.builtin_set = Some(id);
        }
    }

    pub fn builtin_set(&self) -> Option<Id> {
        self.builtin_set
    }

    pub fn builtin(&mut self, which: Builtin, ty: Id, operands: &[Id]) -> Result<Id> {
        let set = self.builtin_set.context("it precedes the memory model")?;
        self.compute(Op::ExtInst, ty, &[&[set, which as u32], operands].concat())
    }

    /// Finds or adds a type.
    pub fn declare(&mut self, op: Op, operands: &[u32]) -> Id {
        let same = |(_, found): &(&Id, &(Op, Vec<u32>))| found.0 == op && found.1 == operands;
        if let Some(id) = self.types.iter().filter(same).map(|(&id, _)| id).min() {
            return id;
        }
        let id = self.new_id();
        append(&mut self.head, op, &[&[id], operands].concat());
        self.types.insert(id, (op, operands.into()));
        id
    }

    pub fn int(&mut self, bits: u32) -> Id {
        self.declare(Op::TypeInt, &[bits, 0])
    }

    /// Adds an instruction with a result outside all functions.
    pub fn global(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        append(&mut self.head, op, &[&[ty, id], operands].concat());
        id
    }

    /// Adds a small integer, or a vector that repeats it.
    pub fn constant(&mut self, ty: Id, value: u32) -> Result<Id> {
        let (scalar, length) = self.components(ty)?;
        let literal = self.literal(scalar, value)?;
        let one = self.global(Op::Constant, scalar, &literal);
        Ok(length.map_or(one, |length| {
            self.global(Op::ConstantComposite, ty, &vec![one; length as usize])
        }))
    }

    /// The words for a value of a scalar type.
    pub fn literal(&self, ty: Id, low: u32) -> Result<Vec<u32>> {
        match self.definition(ty)? {
            (Op::TypeInt | Op::TypeFloat, &[..=32, ..]) => Ok(vec![low]),
            (Op::TypeInt | Op::TypeFloat, &[..=64, ..]) => Ok(vec![low, 0]),
            _ => bail!("%{ty} is not a type of number"),
        }
    }

    pub fn definition(&self, ty: Id) -> Result<(Op, &[u32])> {
        let found = self.types.get(&ty);
        let (op, operands) = found.with_context(|| format!("%{ty} is not a type"))?;
        Ok((*op, operands))
    }

    /// The component type and length of a vector type, and any other type itself.
    pub fn components(&self, ty: Id) -> Result<(Id, Option<u32>)> {
        match self.definition(ty)? {
            (Op::TypeVector, &[scalar, length @ 2..=16]) => Ok((scalar, Some(length))),
            (Op::TypeVector, _) => bail!("%{ty} has a length that vectors cannot have"),
            _ => Ok((ty, None)),
        }
    }

    /// The type of a comparison between values of `ty`.
    pub fn boolean_for(&mut self, ty: Id) -> Result<Id> {
        let boolean = self.declare(Op::TypeBool, &[]);
        let (_, length) = self.components(ty)?;
        Ok(length.map_or(boolean, |length| {
            self.declare(Op::TypeVector, &[boolean, length])
        }))
    }

    pub fn type_of(&self, value: Id) -> Result<Id> {
        let found = self.values.get(&value).copied();
        found.with_context(|| format!("%{value} is not a value"))
    }

    /// The type that a pointer points to.
    pub fn pointee(&self, pointer: Id) -> Result<Id> {
        match self.definition(self.type_of(pointer)?)? {
            (Op::TypePointer, &[_, pointee]) => Ok(pointee),
            _ => bail!("%{pointer} is not a pointer"),
        }
    }

    pub fn value_of(&self, constant: Id) -> Result<u32> {
        let found = self.constants.get(&constant).copied();
        found.with_context(|| format!("%{constant} is not a plain constant"))
    }

    /// A composite value from one value for each of its members.
    pub fn compose(&mut self, ty: Id, members: &[Id]) -> Result<Id> {
        let mut whole = self.global(Op::Undef, ty, &[]);
        for (index, &member) in (0..).zip(members) {
            whole = self.compute(Op::CompositeInsert, ty, &[member, whole, index])?;
        }
        Ok(whole)
    }

    /// The components of a vector of type `ty`, and any other value itself.
    pub fn split(&mut self, ty: Id, value: Id) -> Result<Vec<Id>> {
        match self.components(ty)? {
            (scalar, Some(length)) => (0..length)
                .map(|index| self.compute(Op::CompositeExtract, scalar, &[value, index]))
                .collect(),
            _ => Ok(vec![value]),
        }
    }
}

fn append(words: &mut Vec<u32>, op: Op, operands: &[u32]) {
    words.push(opening(op, operands.len()));
    words.extend(operands);
}
