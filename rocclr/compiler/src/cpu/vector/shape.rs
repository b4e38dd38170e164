//! How a value varies across the lanes of a packet.

use crate::cpu::primitives::Primitive;
use crate::cpu::{gep, item};
use crate::llvm::{Module, Opcode, Predicate, Type, Value};

/// Larger strides are not followed, so that no arithmetic on them overflows.
const MAX_STRIDE: u64 = 1 << 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Linear(Linear),
    Varying,
}

/// Lane `l` holds `base + stride * l`, in the wrapping arithmetic of the value's type. Only the base
/// is computed. With a stride of zero and no wrap the value is uniform, and may be of any type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Linear {
    pub stride: i64,
    /// This many low bits of the base are known to be zero.
    pub zeros: u32,
    pub wrap: Option<Wrap>,
}

/// The value came from a narrower field, such as an `int` index, that may overflow between two lanes.
/// A second scalar holds the field in lane 0, counted from its least value, and lane `l` is further
/// off by `-jump * ((field + step * l) >> bits)`. That is nearly always zero, which one comparison shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wrap {
    pub bits: u32,
    pub step: i64,
    pub jump: i64,
}

impl Shape {
    pub const UNIFORM: Self = Self::uniform(0);

    const fn uniform(zeros: u32) -> Self {
        Self::Linear(Linear {
            stride: 0,
            zeros,
            wrap: None,
        })
    }

    /// The shape of anything that is not an instruction.
    pub fn of_constant(value: Value) -> Self {
        Self::uniform(value.as_int().map_or(0, i64::trailing_zeros))
    }

    pub fn linear(self) -> Option<Linear> {
        match self {
            Self::Linear(linear) => Some(linear),
            Self::Varying => None,
        }
    }

    pub fn is_uniform(self) -> bool {
        self.linear().is_some_and(Linear::is_uniform)
    }

    pub fn wrap(self) -> Option<Wrap> {
        self.linear()?.wrap
    }

    /// The shape of a value that is one or the other in all lanes alike.
    pub fn either(self, other: Self) -> Self {
        match self.linear().zip(other.linear()) {
            Some((a, b))
                if a.stride == b.stride && a.wrap.zip(b.wrap).is_none_or(|(a, b)| a == b) =>
            {
                Self::Linear(Linear {
                    stride: a.stride,
                    zeros: a.zeros.min(b.zeros),
                    wrap: a.wrap.or(b.wrap),
                })
            }
            _ => Self::Varying,
        }
    }
}

impl Linear {
    fn is_uniform(self) -> bool {
        self.stride == 0 && self.wrap.is_none()
    }

    fn plus(self, other: Self) -> Option<Self> {
        let sum = Self {
            stride: self.stride.wrapping_add(other.stride),
            zeros: self.zeros.min(other.zeros),
            wrap: self.wrap.or(other.wrap),
        };
        (self.wrap.is_none() || other.wrap.is_none()).then_some(sum)
    }

    fn times(self, factor: i64) -> Self {
        Self {
            stride: self.stride.wrapping_mul(factor),
            zeros: (self.zeros + factor.trailing_zeros()).min(64),
            wrap: self.wrap.map(|wrap| Wrap {
                jump: wrap.jump.wrapping_mul(factor),
                ..wrap
            }),
        }
    }

    /// The same in a type of `bits` bits.
    fn cut(self, bits: u32) -> Option<Self> {
        let signed = |number: i64| number << (64 - bits) >> (64 - bits);
        let wrap = self
            .wrap
            .map(|wrap| Wrap {
                jump: signed(wrap.jump),
                ..wrap
            })
            .filter(|wrap| wrap.jump != 0);
        let cut = Self {
            stride: signed(self.stride),
            zeros: self.zeros.min(bits),
            wrap,
        };
        (cut.stride.unsigned_abs() <= MAX_STRIDE && (bits > 1 || cut.is_uniform())).then_some(cut)
    }
}

/// Gives each instruction's shape from those of its operands.
pub struct Rules<'a> {
    pub module: &'a Module,
    pub width: u32,
    pub shape_of: &'a dyn Fn(Value) -> Shape,
}

/// Whether running it once serves all lanes that give it the same operands.
fn is_idempotent(instruction: Value) -> bool {
    match instruction.opcode() {
        Some(Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg | Opcode::LLVMAlloca) => false,
        _ => instruction
            .callee()
            .is_none_or(|callee| callee.is_pure() || callee.name() == item::READ),
    }
}

/// The width of a type that can be linear.
fn bits_of(ty: Type) -> Option<u32> {
    if ty.is_ptr() {
        Some(64)
    } else {
        ty.bits().filter(|&bits| bits <= 64)
    }
}

impl Rules<'_> {
    /// For anything but a phi or a terminator. An instruction without a result is uniform if it
    /// runs once for the packet.
    pub fn apply(&self, instruction: Value) -> Shape {
        let shape = |index| (self.shape_of)(instruction.operand(index));
        let uniform_if = |condition| {
            if condition {
                Shape::UNIFORM
            } else {
                Shape::Varying
            }
        };
        let counting = |zeros| {
            Shape::Linear(Linear {
                stride: 1,
                zeros,
                wrap: None,
            })
        };
        match Primitive::of(instruction) {
            _ if self.width == 1 => return Shape::UNIFORM,
            Some(Primitive::Column | Primitive::LocalId(0) | Primitive::LaneId) => {
                return counting(self.width.trailing_zeros());
            }
            Some(Primitive::Slot) => return counting(32),
            Some(Primitive::Ballot) => return uniform_if(shape(0).is_uniform()),
            Some(Primitive::Shuffle) => return uniform_if(shape(2).is_uniform()),
            Some(_) => return Shape::UNIFORM,
            None => {}
        }
        if instruction.is(Opcode::LLVMSelect) && shape(0).is_uniform() {
            return shape(1).either(shape(2));
        }
        let bits = bits_of(instruction.ty());
        match bits.and_then(|bits| self.arithmetic(instruction, bits)?.cut(bits)) {
            Some(linear) => Shape::Linear(linear),
            None => uniform_if(
                is_idempotent(instruction)
                    && instruction
                        .operands()
                        .into_iter()
                        .all(|operand| (self.shape_of)(operand).is_uniform()),
            ),
        }
    }

    fn arithmetic(&self, instruction: Value, bits: u32) -> Option<Linear> {
        use Opcode::*;
        let operand = |index| (self.shape_of)(instruction.operand(index)).linear();
        let constant = || instruction.operand(1).as_int();
        let shift = || {
            constant()
                .and_then(|count| u32::try_from(count).ok())
                .filter(|&count| count < bits)
        };
        let source_bits = || bits_of(instruction.operand(0).ty());
        match instruction.opcode()? {
            LLVMAdd => operand(0)?.plus(operand(1)?),
            LLVMOr if instruction.is_disjoint_or() => operand(0)?.plus(operand(1)?),
            LLVMSub => operand(0)?.plus(operand(1)?.times(-1)),
            LLVMXor if constant() == Some(-1) => Some(Linear {
                zeros: 0,
                ..operand(0)?.times(-1)
            }),
            LLVMXor | LLVMOr => {
                let (value, other) = (operand(0)?, operand(1)?);
                let untouched = other.is_uniform() && self.low_bits(value)? <= other.zeros;
                untouched.then_some(Linear {
                    zeros: value.zeros.min(other.zeros),
                    ..value
                })
            }
            LLVMShl => Some(operand(0)?.times(1 << shift()?)),
            LLVMMul => match (operand(0)?, operand(1)?, constant()) {
                (left, _, Some(factor)) => Some(left.times(factor)),
                (left, right, None) => {
                    (left.is_uniform() && right.is_uniform()).then_some(Linear {
                        zeros: left.zeros + right.zeros,
                        ..left
                    })
                }
            },
            LLVMTrunc | LLVMPtrToInt => source_bits().and(operand(0)),
            LLVMIntToPtr if source_bits() == Some(64) => operand(0),
            // A frozen poison has no known bits.
            LLVMFreeze => operand(0)
                .filter(|linear| linear.wrap.is_none())
                .map(|linear| Linear { zeros: 0, ..linear }),
            LLVMGetElementPtr => {
                let (constant, terms) = gep::terms(self.module, instruction);
                let base = operand(0)?;
                let start = Linear {
                    zeros: base.zeros.min(constant.trailing_zeros()),
                    ..base
                };
                terms.into_iter().try_fold(start, |sum, (index, scale)| {
                    let term = (self.shape_of)(index)
                        .linear()
                        .filter(|term| term.is_uniform() || index.ty().bits() == Some(64))?;
                    sum.plus(term.times(scale))
                })
            }
            LLVMZExt | LLVMSExt => self.field(operand(0)?, source_bits()?, 0),
            LLVMLShr | LLVMAShr => self.field(operand(0)?, bits, shift()?),
            LLVMAnd => self.masked(operand(0)?, constant()?, bits),
            // A bound such as that in `id < 32` cannot fall between two lanes.
            LLVMICmp => {
                let first_above = match instruction.predicate() {
                    Predicate::LLVMIntULT | Predicate::LLVMIntSLT => constant()?,
                    Predicate::LLVMIntUGT | Predicate::LLVMIntSGT => constant()?.wrapping_add(1),
                    _ => return None,
                };
                let low = self.low_bits(operand(0)?)?;
                Shape::UNIFORM
                    .linear()
                    .filter(|_| low <= first_above.trailing_zeros() && Some(low) < source_bits())
            }
            LLVMUDiv | LLVMURem => {
                let (dividend, aligned) = (operand(0)?, constant()?.trailing_zeros());
                self.low_bits(dividend).filter(|&low| low <= aligned)?;
                Some(match instruction.is(LLVMURem) {
                    true => Linear {
                        zeros: dividend.zeros.min(aligned),
                        ..dividend
                    },
                    false => Linear {
                        stride: 0,
                        zeros: 0,
                        wrap: None,
                    },
                })
            }
            _ => None,
        }
    }

    /// If the lanes differ only in some low bits that are zero in the base, how many those are.
    fn low_bits(&self, value: Linear) -> Option<u32> {
        let span = u64::try_from(value.stride).ok()? * u64::from(self.width - 1);
        Some(u64::BITS - span.leading_zeros())
            .filter(|&low| low <= value.zeros && value.wrap.is_none())
    }

    /// Bits `from..end` of a value, extended with zeros or the sign.
    fn field(&self, value: Linear, end: u32, from: u32) -> Option<Linear> {
        let zeros = value.zeros.saturating_sub(from);
        let low = self.low_bits(value).filter(|&low| low < end);
        if low.is_some_and(|low| low <= from) {
            return Some(Linear {
                stride: 0,
                zeros,
                wrap: None,
            });
        }
        if value.wrap.is_some() || value.stride.trailing_zeros() < from {
            return None;
        }
        let (stride, bits) = (value.stride >> from, end - from);
        if low.is_some() {
            return Some(Linear {
                stride,
                zeros,
                wrap: None,
            });
        }
        // Where most packets would wrap, vectors are the better form.
        let rarely = bits <= 62 && stride.unsigned_abs() * u64::from(self.width) * 4 <= 1 << bits;
        rarely.then(|| Linear {
            stride,
            zeros,
            wrap: Some(Wrap {
                bits,
                step: stride,
                jump: 1 << bits,
            }),
        })
    }

    fn masked(&self, value: Linear, mask: i64, bits: u32) -> Option<Linear> {
        if let Some(low) = self.low_bits(value) {
            if mask.trailing_zeros() >= low {
                return Some(Linear {
                    stride: 0,
                    zeros: value.zeros.max(mask.trailing_zeros()),
                    wrap: None,
                });
            }
            if mask.trailing_ones() >= low {
                return Some(value);
            }
        }
        // Bits that are zero in every lane might as well be kept.
        let always_zero = value.zeros.min(value.stride.trailing_zeros()).min(62);
        let mask = (mask | ((1 << always_zero) - 1)) as u64;
        let kept = mask.trailing_ones();
        (kept < bits && mask >> kept == 0).then(|| self.field(value, kept, 0))?
    }
}
