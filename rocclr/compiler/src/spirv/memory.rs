//! Expands the instructions on pointers and composite values that some translators lack.

use super::editor::{Editor, Id};
use anyhow::{Result, bail};
use rocclr_format::spirv::{MemoryAccess, Op};

/// The value of an instruction whose result has type `ty`, if it is one to expand.
pub fn expand(e: &mut Editor, op: Op, ty: Id, operands: &[u32]) -> Result<Option<Id>> {
    let value = match (op, operands) {
        (Op::CompositeConstruct, parts) => construct(e, ty, parts),
        (Op::CopyLogical, &[value]) => convert(e, ty, e.type_of(value)?, value),
        (Op::VectorShuffle, &[a, b, ref picks @ ..]) if e.type_of(a)? != e.type_of(b)? => {
            shuffle(e, ty, [a, b], picks)
        }
        (Op::Bitcast, &[value]) => return bitcast(e, ty, value),
        (Op::PtrEqual | Op::PtrNotEqual, &[a, b]) => {
            let addresses = [address(e, a)?, address(e, b)?];
            let compare = match op {
                Op::PtrEqual => Op::IEqual,
                _ => Op::INotEqual,
            };
            e.compute(compare, ty, &addresses)
        }
        (Op::PtrDiff, &[a, b]) => {
            let (bytes, stride, word) = (distance(e, a, b)?, stride(e, b)?, e.int(64));
            let count = e.compute(Op::SDiv, word, &[bytes, stride])?;
            narrow(e, ty, count)
        }
        (Op::SizeOf, &[pointer]) => stride(e, pointer).and_then(|size| narrow(e, ty, size)),
        _ => return Ok(None),
    };
    value.map(Some)
}

fn construct(e: &mut Editor, ty: Id, parts: &[Id]) -> Result<Id> {
    if e.components(ty)?.1.is_none() {
        return e.compose(ty, parts);
    }
    let components = components(e, parts)?;
    e.compose(ty, &components)
}

/// Those of several vectors or scalars, in order.
fn components(e: &mut Editor, parts: &[Id]) -> Result<Vec<Id>> {
    let mut components = Vec::new();
    for &part in parts {
        components.extend(e.split(e.type_of(part)?, part)?);
    }
    Ok(components)
}

/// LLVM shuffles only vectors of one length. A pick beyond both may give anything.
fn shuffle(e: &mut Editor, ty: Id, vectors: [Id; 2], picks: &[u32]) -> Result<Id> {
    let all = components(e, &vectors)?;
    let picked = picks.iter().map(|&pick| all[pick as usize % all.len()]);
    e.compose(ty, &picked.collect::<Vec<_>>())
}

/// Copies between types that have the same members.
fn convert(e: &mut Editor, to: Id, from: Id, value: Id) -> Result<Id> {
    if to == from {
        return Ok(value);
    }
    let member = |e: &Editor, ty, index: u32| match e.definition(ty)? {
        (Op::TypeStruct, members) => Ok(members.get(index as usize).copied()),
        (Op::TypeArray, &[element, length]) => Ok((index < e.value_of(length)?).then_some(element)),
        _ => bail!("the types %{to} and %{from} do not match"),
    };
    let mut members = Vec::new();
    for index in 0.. {
        let (Some(to), Some(from)) = (member(e, to, index)?, member(e, from, index)?) else {
            break;
        };
        let part = e.compute(Op::CompositeExtract, from, &[value, index])?;
        members.push(convert(e, to, from, part)?);
    }
    e.compose(to, &members)
}

/// LLVM's `bitcast` does not go between pointers and numbers.
fn bitcast(e: &mut Editor, to: Id, value: Id) -> Result<Option<Id>> {
    let from = e.type_of(value)?;
    let is_pointer = |ty| anyhow::Ok(e.definition(ty)?.0 == Op::TypePointer);
    let result = match (is_pointer(from)?, is_pointer(to)?) {
        (true, false) => address(e, value).and_then(|bits| e.compute(Op::Bitcast, to, &[bits])),
        (false, true) => {
            let word = e.int(64);
            let bits = e.compute(Op::Bitcast, word, &[value])?;
            e.compute(Op::ConvertUToPtr, to, &[bits])
        }
        _ => return Ok(None),
    };
    result.map(Some)
}

fn address(e: &mut Editor, pointer: Id) -> Result<Id> {
    let word = e.int(64);
    e.compute(Op::ConvertPtrToU, word, &[pointer])
}

fn distance(e: &mut Editor, to: Id, from: Id) -> Result<Id> {
    let (word, addresses) = (e.int(64), [address(e, to)?, address(e, from)?]);
    e.compute(Op::ISub, word, &addresses)
}

/// The size of what `pointer` points to.
fn stride(e: &mut Editor, pointer: Id) -> Result<Id> {
    let word = e.int(64);
    let one = e.constant(word, 1)?;
    let next = e.compute(Op::PtrAccessChain, e.type_of(pointer)?, &[pointer, one])?;
    distance(e, next, pointer)
}

fn narrow(e: &mut Editor, ty: Id, word: Id) -> Result<Id> {
    match e.definition(ty)? {
        (_, [64, ..]) => Ok(word),
        _ => e.compute(Op::SConvert, ty, &[word]),
    }
}

/// Clang gives some operands 32 bits that should be a `size_t`.
pub fn as_size(e: &mut Editor, value: Id) -> Result<Id> {
    let word = e.int(64);
    match e.type_of(value)? == word {
        true => Ok(value),
        false => e.compute(Op::UConvert, word, &[value]),
    }
}

/// Clang points to a whole array where a pointer to its first character is due.
pub fn as_text(e: &mut Editor, pointer: Id) -> Result<Id> {
    let byte = e.int(8);
    match e.definition(e.type_of(pointer)?)? {
        (Op::TypePointer, &[storage, pointee]) if pointee != byte => {
            let ty = e.declare(Op::TypePointer, &[storage, byte]);
            e.compute(Op::Bitcast, ty, &[pointer])
        }
        _ => Ok(pointer),
    }
}

/// Divides the memory operands of a copy into those for the target and those for the source.
fn accesses(operands: &[u32]) -> [&[u32]; 2] {
    let aligned = |mask| mask & MemoryAccess::ALIGNED.bits() != 0;
    let length = operands.first().map_or(0, |&m| 1 + usize::from(aligned(m)));
    match operands.split_at_checked(length) {
        Some((target, source @ [_, ..])) => [target, source],
        _ => [operands; 2],
    }
}

pub fn copy(e: &mut Editor, target: Id, source: Id, operands: &[u32]) -> Result<()> {
    let [store, load] = accesses(operands);
    let value = e.compute(Op::Load, e.pointee(source)?, &[&[source], load].concat())?;
    e.put(Op::Store, &[&[target, value], store].concat());
    Ok(())
}

/// One set of memory operands that holds for both sides of a copy.
pub fn common_access(operands: &[u32]) -> [u32; 2] {
    let sides = accesses(operands);
    let [a, b] = sides.map(|side| side.first().map_or(0, |&mask| mask));
    let [first, second] = sides.map(|side| side.get(1).map_or(1, |&alignment| alignment));
    let volatile = (a | b) & MemoryAccess::VOLATILE.bits();
    [volatile | MemoryAccess::ALIGNED.bits(), first.min(second)]
}
