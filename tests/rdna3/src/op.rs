//! The decoded form of instructions.

use crate::memory::{Mappings, Request};
use crate::wave::{LANES, Wave, sgpr};
use crate::{Cause, Dispatch};

/// Unsafe to call without the CPU features that `Execution::new` checks for, and out of the order
/// that the decoder gave.
pub type Handler = unsafe fn(&mut Wave, &Op, &mut Context) -> Flow;

/// One step of an instruction. A handler that gives a field another meaning says so.
#[derive(Clone, Copy)]
pub struct Op {
    pub run: Handler,
    /// The first two scalar sources are a register ORed with one of these, and either part is 0.
    pub constants: [u64; 2],
    /// Rows, or scalar registers.
    pub src: [u16; 4],
    /// An immediate.
    pub aux: u32,
    /// The row that is written.
    pub dst: u16,
    /// The scalar register that is written.
    pub sdst: u8,
    /// The scalar register that holds the lanes to write.
    pub mask: u8,
    /// 1 for the upper lanes of a wave64.
    pub half: u8,
    pub request: Request,
}

impl Op {
    pub fn new(run: Handler) -> Self {
        Self {
            run,
            constants: [0; 2],
            src: [sgpr::ZERO.into(); 4],
            aux: 0,
            dst: 0,
            sdst: sgpr::SINK,
            mask: sgpr::ALL,
            half: 0,
            request: Request::default(),
        }
    }

    /// The op with `source` in `slot`.
    pub fn reading(mut self, slot: usize, source: Scalar) -> Self {
        self.src[slot] = source.register.into();
        self.constants[slot] = source.constant;
        self
    }

    /// The op for the active lanes of one half.
    pub fn active(self, half: u8) -> Self {
        let mask = sgpr::EXEC + half;
        Self { mask, half, ..self }
    }

    #[inline(always)]
    pub fn word(&self, wave: &Wave, slot: usize) -> u32 {
        wave.get(self.src[slot] as u8) | self.constants[slot] as u32
    }

    #[inline(always)]
    pub fn pair(&self, wave: &Wave, slot: usize) -> u64 {
        wave.pair(self.src[slot] as u8) | self.constants[slot]
    }
}

/// A source that is the same for all lanes.
#[derive(Clone, Copy)]
pub struct Scalar {
    pub register: u8,
    pub constant: u64,
}

impl Scalar {
    pub fn register(register: u8) -> Self {
        Self {
            register,
            constant: 0,
        }
    }

    pub fn constant(constant: u64) -> Self {
        Self {
            register: sgpr::ZERO,
            constant,
        }
    }
}

/// The type of an operand, which decides its width and what constants and modes mean for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Nothing that the instruction names.
    None,
    B16,
    B32,
    B64,
    I64,
    /// Converted to and from single precision around the operation.
    F16,
    F32,
    F64,
    /// The bits of a half.
    H16,
    F16x2,
    Bf16x2,
    /// A bit for each lane, in scalar registers.
    Mask,
}

impl Kind {
    #[inline(always)]
    pub const fn words(self) -> u8 {
        match self {
            Self::None => 0,
            Self::B64 | Self::I64 | Self::F64 => 2,
            _ => 1,
        }
    }

    pub fn is_short(self) -> bool {
        matches!(self, Self::B16 | Self::F16 | Self::H16)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }
}

/// What a wave does after an op.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Next,
    /// Go to the address in the op's first constant. `aux` remembers which op that is.
    Branch,
    /// Go to [`Wave::target`].
    Jump,
    Barrier,
    Sleep,
    End,
    /// [`Context::cause`] says why.
    Fault,
    /// The instruction could not be decoded, for the reason that `aux` numbers.
    Invalid,
}

/// What ops share during one slice.
pub struct Context<'a> {
    pub dispatch: &'a Dispatch,
    pub mappings: Mappings<'a>,
    /// The running group's local memory.
    pub lds: *mut [u8],
    /// The private memory of each work-item.
    pub private_bytes: u64,
    /// The host address that each lane is about to access.
    pub pointers: [usize; LANES],
    /// Where buffer accesses that are out of range go.
    pub void: u64,
    /// The work done so far, in ops.
    pub spent: usize,
    pub cause: Option<Cause>,
}

impl Context<'_> {
    #[inline(always)]
    pub fn flow(&mut self, result: Result<(), Cause>) -> Flow {
        match result {
            Ok(()) => Flow::Next,
            Err(cause) => {
                self.cause = Some(cause);
                Flow::Fault
            }
        }
    }
}
