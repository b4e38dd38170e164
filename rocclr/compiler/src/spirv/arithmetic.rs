//! Expands the arithmetic that some translators lack, or turn into LLVM's `frem`, which is not
//! exact on every device.

use super::editor::{Editor, Id};
use anyhow::{Result, bail};
use rocclr_format::spirv::{Builtin, Op};

/// The value of an instruction whose result has type `ty`, if it is one to expand.
pub fn expand(e: &mut Editor, op: Op, ty: Id, operands: &[u32]) -> Result<Option<Id>> {
    let value = match (op, operands) {
        (Op::FRem, &[a, b]) => e.builtin(Builtin::fmod, ty, &[a, b]),
        (Op::FMod, &[a, b]) => modulo(e, ty, a, b),
        (Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended, &[a, b]) => {
            two_halves(e, op, ty, a, b)
        }
        (Op::SDot | Op::UDot | Op::SUDot, &[a, b, ..]) => dot(e, op, ty, a, b),
        (Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat, &[a, b, sum, ..]) => {
            let product = dot(e, op, ty, a, b)?;
            let add = match op {
                Op::UDotAccSat => Builtin::u_add_sat,
                _ => Builtin::s_add_sat,
            };
            e.builtin(add, ty, &[product, sum])
        }
        _ => return Ok(None),
    };
    value.map(Some)
}

/// The remainder with the sign of the divisor.
fn modulo(e: &mut Editor, ty: Id, a: Id, b: Id) -> Result<Id> {
    let remainder = e.builtin(Builtin::fmod, ty, &[a, b])?;
    let signed = e.builtin(Builtin::copysign, ty, &[remainder, b])?;
    let boolean = e.boolean_for(ty)?;
    let differs = e.compute(Op::FOrdNotEqual, boolean, &[remainder, signed])?;
    let wrapped = e.compute(Op::FAdd, ty, &[remainder, b])?;
    e.compute(Op::Select, ty, &[differs, wrapped, signed])
}

/// A pair of the wrapped result and what did not fit.
fn two_halves(e: &mut Editor, op: Op, pair: Id, a: Id, b: Id) -> Result<Id> {
    let ty = e.type_of(a)?;
    let plain = match op {
        Op::IAddCarry => Op::IAdd,
        Op::ISubBorrow => Op::ISub,
        _ => Op::IMul,
    };
    let low = e.compute(plain, ty, &[a, b])?;
    let mut is_less = |left, right| {
        let (boolean, one, zero) = (e.boolean_for(ty)?, e.constant(ty, 1)?, e.constant(ty, 0)?);
        let less = e.compute(Op::ULessThan, boolean, &[left, right])?;
        e.compute(Op::Select, ty, &[less, one, zero])
    };
    let high = match op {
        Op::IAddCarry => is_less(low, a),
        Op::ISubBorrow => is_less(a, b),
        Op::UMulExtended => e.builtin(Builtin::u_mul_hi, ty, &[a, b]),
        _ => e.builtin(Builtin::s_mul_hi, ty, &[a, b]),
    }?;
    e.compose(pair, &[low, high])
}

/// The dot product of two vectors of integers, or of the four bytes in each of two words.
fn dot(e: &mut Editor, op: Op, ty: Id, a: Id, b: Id) -> Result<Id> {
    let [widen_a, widen_b] = match op {
        Op::SDot | Op::SDotAccSat => [Op::SConvert; 2],
        Op::UDot | Op::UDotAccSat => [Op::UConvert; 2],
        _ => [Op::SConvert, Op::UConvert],
    };
    let (a, b) = (factors(e, widen_a, ty, a)?, factors(e, widen_b, ty, b)?);
    if a.len() != b.len() {
        bail!("its operands differ in length");
    }
    let mut sum = e.constant(ty, 0)?;
    for (a, b) in a.into_iter().zip(b) {
        let product = e.compute(Op::IMul, ty, &[a, b])?;
        sum = e.compute(Op::IAdd, ty, &[sum, product])?;
    }
    Ok(sum)
}

fn factors(e: &mut Editor, widen: Op, ty: Id, mut value: Id) -> Result<Vec<Id>> {
    let mut vector = e.type_of(value)?;
    if e.components(vector)?.1.is_none() {
        let byte = e.int(8);
        vector = e.declare(Op::TypeVector, &[byte, 4]);
        value = e.compute(Op::Bitcast, vector, &[value])?;
    }
    let parts = e.split(vector, value)?;
    if e.components(vector)?.0 == ty {
        return Ok(parts);
    }
    let widened = parts.into_iter().map(|part| e.compute(widen, ty, &[part]));
    widened.collect()
}
