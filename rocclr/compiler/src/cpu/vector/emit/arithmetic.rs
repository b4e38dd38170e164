//! Instructions that compute without touching memory.

use super::Emitter;
use super::values::{Parts, leaves};
use crate::cpu::vector::shape::Shape;
use crate::llvm::{Opcode, Type, Value};

/// Which types are in an intrinsic's full name.
#[derive(Clone, Copy)]
enum Mangling {
    Result,
    First,
    ResultAndFirst,
    ResultAndSecond,
}

/// The intrinsics that work on each element by itself, and how many of their last arguments stay scalar.
const ELEMENTWISE: &[(&[&str], Mangling, usize)] = &[
    (
        &[
            "fabs",
            "fma",
            "fmuladd",
            "sqrt",
            "floor",
            "ceil",
            "trunc",
            "rint",
            "nearbyint",
            "round",
            "roundeven",
            "copysign",
            "canonicalize",
            "minnum",
            "maxnum",
            "minimum",
            "maximum",
            "minimumnum",
            "maximumnum",
            "smin",
            "smax",
            "umin",
            "umax",
            "ctpop",
            "bswap",
            "bitreverse",
            "fshl",
            "fshr",
            "sadd.sat",
            "uadd.sat",
            "ssub.sat",
            "usub.sat",
        ],
        Mangling::Result,
        0,
    ),
    (&["abs", "ctlz", "cttz"], Mangling::Result, 1),
    (&["is.fpclass"], Mangling::First, 1),
    (
        &[
            "sadd.with.overflow",
            "uadd.with.overflow",
            "ssub.with.overflow",
            "usub.with.overflow",
            "smul.with.overflow",
            "umul.with.overflow",
        ],
        Mangling::First,
        0,
    ),
    (
        &["fptosi.sat", "fptoui.sat", "scmp", "ucmp"],
        Mangling::ResultAndFirst,
        0,
    ),
    (&["ldexp"], Mangling::ResultAndSecond, 0),
];

const REDUCTIONS: &[(&str, Opcode)] = &[
    ("vector.reduce.add", Opcode::LLVMAdd),
    ("vector.reduce.and", Opcode::LLVMAnd),
    ("vector.reduce.or", Opcode::LLVMOr),
    ("vector.reduce.xor", Opcode::LLVMXor),
];

/// Whether `full` is the name of the intrinsic `name` for some types.
fn names(full: &str, name: &str) -> bool {
    full.strip_prefix("llvm.")
        .and_then(|rest| rest.strip_prefix(name))
        .is_some_and(|rest| rest.starts_with('.'))
}

/// The leaves of the member of `ty` that `path` leads to.
fn leaf_range(mut ty: Type, path: &[u32]) -> std::ops::Range<usize> {
    let mut start = 0;
    for &index in path {
        start += (0..index)
            .map(|earlier| leaves(ty.member(earlier)).len())
            .sum::<usize>();
        ty = ty.member(index);
    }
    start..start + leaves(ty).len()
}

impl Emitter<'_> {
    /// Runs an instruction once, on the bases of its operands.
    pub(super) fn linear(&mut self, instruction: Value, shape: Shape) -> Parts {
        let operands = instruction.operands();
        if instruction.is(Opcode::LLVMSelect) && !shape.is_uniform() {
            let condition = self.base(operands[0]);
            let (yes, no) = (
                self.as_shape(operands[1], shape),
                self.as_shape(operands[2], shape),
            );
            return yes
                .into_iter()
                .zip(no)
                .map(|(yes, no)| self.b.select(condition, yes, no))
                .collect();
        }
        let parts: Vec<_> = operands
            .iter()
            .map(|&operand| self.parts(operand))
            .collect();
        let bases: Vec<_> = parts.iter().map(|parts| parts[0]).collect();
        if operands
            .iter()
            .all(|&operand| self.source.shape(operand).is_uniform())
        {
            return vec![self.scalar_copy(instruction, &bases)];
        }
        // Lane 0 may be idle, so what the source promised about overflow does not hold for it.
        let base = match instruction.is_disjoint_or() {
            true => self.b.add(bases[0], bases[1]),
            false => self.b.copy(instruction, &bases).without_assumptions(),
        };
        let field = shape.wrap().map(|wrap| {
            let (b, long) = (&self.b, Type::int(64));
            match parts.iter().find_map(|parts| parts.get(1)) {
                Some(&inherited) => inherited,
                None if instruction.is(Opcode::LLVMSExt) || instruction.is(Opcode::LLVMAShr) => b
                    .add(
                        b.resize_signed(base, long),
                        long.constant(1 << (wrap.bits - 1)),
                    ),
                None => b.resize(base, long),
            }
        });
        [base].into_iter().chain(field).collect()
    }

    /// Emits an instruction for one work-item.
    pub(super) fn scalar_copy(&self, instruction: Value, operands: &[Value]) -> Value {
        let copy = self.b.copy(instruction, operands);
        let is_unshared =
            copy.address().is_some() && copy.is_atomic() && copy.has_scope(&["singlethread"]);
        if is_unshared { copy.make_plain() } else { copy }
    }

    /// Widens an instruction; `None` if it must run lane by lane.
    pub(super) fn elementwise(&mut self, instruction: Value) -> Option<Parts> {
        use Opcode::*;
        let (opcode, ty, operands) = (
            instruction.opcode()?,
            instruction.ty(),
            instruction.operands(),
        );
        let wide = ty.scalar();
        let parts: Parts = match opcode {
            LLVMCall => return self.intrinsic(instruction),
            LLVMBitCast => {
                let parts = self.vectors(operands[0]);
                return self.repack(parts, ty);
            }
            LLVMGetElementPtr if !ty.is_vector() => {
                let mut narrow_if_uniform =
                    |&operand: &Value| match self.source.shape(operand).is_uniform() {
                        true => self.base(operand),
                        false => self.vector(operand),
                    };
                let operands: Vec<_> = operands.iter().map(&mut narrow_if_uniform).collect();
                vec![
                    self.b
                        .gep(instruction.indexed_type(), operands[0], &operands[1..]),
                ]
            }
            LLVMSelect => {
                let conditions = match self.source.shape(operands[0]).is_uniform()
                    && !operands[0].ty().is_vector()
                {
                    true => vec![self.base(operands[0])],
                    false => self.vectors(operands[0]),
                };
                let sides = self
                    .vectors(operands[1])
                    .into_iter()
                    .zip(self.vectors(operands[2]));
                sides
                    .zip(conditions.iter().cycle())
                    .map(|((yes, no), &condition)| self.b.select(condition, yes, no))
                    .collect()
            }
            LLVMExtractValue => {
                return Some(
                    self.vectors(operands[0])[leaf_range(operands[0].ty(), &instruction.indices())]
                        .to_vec(),
                );
            }
            LLVMInsertValue => {
                let mut parts = self.vectors(operands[0]);
                parts.splice(
                    leaf_range(ty, &instruction.indices()),
                    self.vectors(operands[1]),
                );
                return Some(parts);
            }
            LLVMExtractElement => {
                return Some(vec![
                    *self
                        .vectors(operands[0])
                        .get(usize::try_from(operands[1].as_int()?).ok()?)?,
                ]);
            }
            LLVMInsertElement => {
                let mut parts = self.vectors(operands[0]);
                *parts.get_mut(usize::try_from(operands[2].as_int()?).ok()?)? =
                    self.vector(operands[1]);
                return Some(parts);
            }
            LLVMShuffleVector => {
                let both = [self.vectors(operands[0]), self.vectors(operands[1])].concat();
                let pick = |element| {
                    instruction
                        .shuffle_source(element)
                        .map_or(both[0].ty().undef(), |source| both[source])
                };
                return Some((0..ty.length()).map(pick).collect());
            }
            LLVMFreeze => self
                .vectors(operands[0])
                .into_iter()
                .map(|part| self.b.freeze(part))
                .collect(),
            LLVMFNeg => self
                .vectors(operands[0])
                .into_iter()
                .map(|part| self.b.fneg(part))
                .collect(),
            _ if instruction.is_cast() => self
                .vectors(operands[0])
                .into_iter()
                .map(|part| self.b.cast(opcode, part, wide.vector(self.width)))
                .collect(),
            _ if instruction.is_binary() || matches!(opcode, LLVMICmp | LLVMFCmp) => {
                let pairs = self
                    .vectors(operands[0])
                    .into_iter()
                    .zip(self.vectors(operands[1]));
                let combine = |(left, right)| match opcode {
                    LLVMICmp => self.b.icmp(instruction.predicate(), left, right),
                    LLVMFCmp => self.b.fcmp_like(instruction, left, right),
                    LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem if !operands[1].is_constant() => {
                        self.divide(opcode, left, right)
                    }
                    _ => self.b.binary(opcode, left, right),
                };
                pairs.map(combine).collect()
            }
            _ => return None,
        };
        Some(
            parts
                .into_iter()
                .map(|part| part.with_math_flags_of(instruction))
                .collect(),
        )
    }

    fn divide(&self, opcode: Opcode, dividend: Value, divisor: Value) -> Value {
        use Opcode::*;
        let (b, ty) = (&self.b, divisor.ty());
        if ty.scalar().bits() > Some(32) {
            return b.binary(
                opcode,
                dividend,
                self.mask
                    .map_or(divisor, |mask| b.select(mask, divisor, ty.constant(1))),
            );
        }
        // SIMD units do not divide integers. A double holds both exactly, and the quotient's rounding
        // error is too small to reach the next integer.
        let (to_real, to_integer) = if matches!(opcode, LLVMSDiv | LLVMSRem) {
            (LLVMSIToFP, LLVMFPToSI)
        } else {
            (LLVMUIToFP, LLVMFPToUI)
        };
        let real = |integer| b.cast(to_real, integer, Type::double().vector(self.width));
        let quotient = b.cast(
            to_integer,
            b.binary(LLVMFDiv, real(dividend), real(divisor)),
            ty,
        );
        if matches!(opcode, LLVMSDiv | LLVMUDiv) {
            quotient
        } else {
            b.sub(dividend, b.mul(quotient, divisor))
        }
    }

    fn intrinsic(&mut self, call: Value) -> Option<Parts> {
        let (full, arguments) = (call.callee_name(), call.arguments());
        if let Some(&(_, opcode)) = REDUCTIONS.iter().find(|(name, _)| names(&full, name)) {
            return self
                .vectors(arguments[0])
                .into_iter()
                .reduce(|left, right| self.b.binary(opcode, left, right))
                .map(|part| vec![part]);
        }
        let (name, mangling, scalars) =
            ELEMENTWISE.iter().find_map(|&(list, mangling, scalars)| {
                list.iter()
                    .find(|name| names(&full, name))
                    .map(|name| (format!("llvm.{name}"), mangling, scalars))
            })?;
        let (widened, scalars) = arguments.split_at(arguments.len() - scalars);
        let widened: Vec<_> = widened
            .iter()
            .map(|&argument| self.vectors(argument))
            .collect();
        let result = leaves(call.ty())[0].vector(self.width);
        let one = |leaf: usize| {
            let args: Vec<_> = widened
                .iter()
                .map(|parts| parts[leaf])
                .chain(scalars.iter().copied())
                .collect();
            let overloads = match mangling {
                Mangling::Result => vec![result],
                Mangling::First => vec![args[0].ty()],
                Mangling::ResultAndFirst => vec![result, args[0].ty()],
                Mangling::ResultAndSecond => vec![result, args[1].ty()],
            };
            self.b
                .intrinsic(&name, &overloads, &args)
                .with_math_flags_of(call)
        };
        let results: Parts = (0..widened[0].len()).map(one).collect();
        if !call.ty().is_struct() {
            return Some(results);
        }
        let members = (0..call.ty().length())
            .flat_map(|member| results.iter().map(move |&result| (result, member)));
        Some(
            members
                .map(|(result, member)| self.b.extract(result, member))
                .collect(),
        )
    }

    /// Reads the bits of some leaves, all of one type, as a value of type `to`.
    pub(super) fn repack(&self, parts: Parts, to: Type) -> Option<Parts> {
        let b = &self.b;
        let bits_of = |leaf: Type| {
            leaf.bits()
                .unwrap_or(8 * self.source.module.access_size(leaf) as u32)
        };
        let (from_bits, to_bits) = (bits_of(parts[0].ty().scalar()), bits_of(to.scalar()));
        let [from_int, to_int] =
            [from_bits, to_bits].map(|bits| Type::int(bits).vector(self.width));
        let integers = || parts.iter().map(|&part| b.bitcast(part, from_int));
        let repacked: Parts = if from_bits == to_bits {
            parts.clone()
        } else if from_bits % to_bits == 0 {
            let piece = |whole, index: u32| {
                b.resize(
                    b.binary(
                        Opcode::LLVMLShr,
                        whole,
                        from_int.constant((index * to_bits).into()),
                    ),
                    to_int,
                )
            };
            integers()
                .flat_map(|whole| (0..from_bits / to_bits).map(move |index| piece(whole, index)))
                .collect()
        } else if to_bits % from_bits == 0 {
            let place = |(&piece, index): (&Value, u32)| {
                b.binary(
                    Opcode::LLVMShl,
                    b.resize(b.freeze(piece), to_int),
                    to_int.constant((index * from_bits).into()),
                )
            };
            let whole = |pieces: &[Value]| {
                pieces
                    .iter()
                    .zip(0..)
                    .map(place)
                    .reduce(|left, right| b.or(left, right))
            };
            integers()
                .collect::<Vec<_>>()
                .chunks((to_bits / from_bits) as usize)
                .filter_map(whole)
                .collect()
        } else {
            return None;
        };
        Some(
            repacked
                .into_iter()
                .map(|part| b.bitcast(part, to.scalar().vector(self.width)))
                .collect(),
        )
    }
}
