//! Turns one instruction into ops.

mod accesses;
mod lanes;
mod local;
mod memory;
mod operands;
mod scalar;
mod steps;
mod vector;

use std::ops::Range;

use crate::op::{Handler, Op};
use crate::wave::{Mode, TEMPORARIES};

/// An error says what is wrong with the instruction.
type Result<T = ()> = std::result::Result<T, String>;

#[inline(always)]
pub fn field(word: u32, at: u32, width: u32) -> u32 {
    word >> at & ((1 << width) - 1)
}

#[inline(always)]
pub fn bit(word: u32, at: u32) -> bool {
    word >> at & 1 != 0
}

fn signed_field(word: u32, width: u32) -> i32 {
    (word as i32) << (32 - width) >> (32 - width)
}

/// The vector registers of a kernel's waves.
#[derive(Clone, Copy)]
pub struct Shape {
    /// 1 for wave32, and 2 for wave64.
    pub halves: u8,
    pub vgprs: u16,
}

impl Shape {
    pub fn row(self, vgpr: u8, half: u8) -> u16 {
        TEMPORARIES + u16::from(half) * self.vgprs + u16::from(vgpr)
    }
}

pub struct Decoder<'a> {
    words: &'a [u32],
    address: u64,
    shape: Shape,
    mode: Mode,
    ops: &'a mut Vec<Op>,
    /// The instruction's words so far. It may exceed those given.
    pub length: usize,
    /// Where a literal would be.
    literal: usize,
    /// Whether the next instruction cannot simply follow.
    pub ends_trace: bool,
    /// The temporary rows in use.
    temporaries: u16,
    /// The mnemonic, in pieces.
    name: [&'static str; 4],
    /// The operands' registers, if they are asked for.
    registers: Option<Vec<(char, u16)>>,
}

impl<'a> Decoder<'a> {
    pub fn new(
        words: &'a [u32],
        address: u64,
        shape: Shape,
        mode: Mode,
        ops: &'a mut Vec<Op>,
    ) -> Self {
        Self {
            words,
            address,
            shape,
            mode,
            ops,
            length: 0,
            literal: 0,
            ends_trace: false,
            temporaries: 0,
            name: [""; 4],
            registers: None,
        }
    }

    pub fn decode(&mut self) -> Result {
        self.by_encoding().map_err(|reason| {
            let words = self.words.iter().take(self.length);
            let words: Vec<_> = words.map(|word| format!("{word:08x}")).collect();
            let name = self.name.concat();
            let colon = if name.is_empty() { "" } else { ": " };
            format!(
                "unknown instruction {} ({name}{colon}{reason})",
                words.join(" ")
            )
        })
    }

    fn by_encoding(&mut self) -> Result {
        let word = self.next_word()?;
        match word >> 23 {
            0x000..0x100 => self.short_vector(word),
            0x17d => self.sop1(word),
            0x17e => self.sopc(word),
            0x17f => self.sopp(word),
            0x160..0x17d => self.sopk(word),
            0x100..0x160 => self.sop2(word),
            _ => {
                let decode = match word >> 24 {
                    0xc8..0xcc => Self::vopd,
                    0xcc => Self::vop3p,
                    0xd4..0xd8 => Self::vop3,
                    0xd8..0xdc => Self::ds,
                    0xdc..0xe0 => Self::flat,
                    0xe0..0xe4 => Self::mubuf,
                    0xf4..0xf8 => Self::smem,
                    0xe8..0xec | 0xf0..0xf4 => return Err("images are not emulated".into()),
                    _ => return Err("no compute encoding".into()),
                };
                let second = self.next_word()?;
                decode(self, word, second)
            }
        }
    }

    fn word(&mut self, index: usize) -> Result<u32> {
        self.length = self.length.max(index + 1);
        let word = self.words.get(index).copied();
        word.ok_or_else(|| "it is cut short".into())
    }

    fn next_word(&mut self) -> Result<u32> {
        self.literal += 1;
        self.word(self.literal - 1)
    }

    /// The address after the words read so far.
    fn end(&self) -> u64 {
        self.address.wrapping_add(self.length as u64 * 4)
    }

    fn named(&mut self, name: &'static str) {
        self.name = [name, "", "", ""];
    }

    fn halves(&self) -> Range<u8> {
        0..self.shape.halves
    }

    fn emit(&mut self, op: Op) {
        self.ops.push(op);
    }

    fn emit_last(&mut self, op: Op) {
        self.emit(op);
        self.ends_trace = true;
    }

    fn temporary(&mut self, words: u8) -> u16 {
        self.temporaries += u16::from(words);
        assert!(self.temporaries <= TEMPORARIES);
        self.temporaries - u16::from(words)
    }

    /// Has `run` make row `dst` from `src`, in all lanes, and returns `dst`.
    fn step(&mut self, run: Handler, dst: u16, src: u16, aux: u32) -> u16 {
        self.emit(rows(run, dst, [src], aux));
        dst
    }
}

/// An op on rows that writes all lanes.
fn rows<const N: usize>(run: Handler, dst: u16, src: [u16; N], aux: u32) -> Op {
    let mut op = Op::new(run);
    op.src[..N].copy_from_slice(&src);
    Op { dst, aux, ..op }
}

fn unknown(encoding: &str, code: u32) -> String {
    format!("{encoding} opcode {code}")
}

/// What the decoder makes of an instruction.
#[derive(Debug, PartialEq, Eq)]
pub struct Description {
    /// As LLVM spells it, without the suffix for the encoding. A dual one has ` :: ` between its two.
    pub mnemonic: String,
    pub words: usize,
    /// Each numbered register among the operands, such as `('v', 3)`, in order.
    pub registers: Vec<(char, u16)>,
}

/// Decodes the instruction that `words` start with, for waves of `lanes` lanes.
pub fn describe(words: &[u32], lanes: u32) -> Result<Description> {
    let shape = Shape {
        halves: if lanes == 64 { 2 } else { 1 },
        vgprs: 256,
    };
    let mut ops = Vec::new();
    // The mode that needs the most steps.
    let mut decoder = Decoder::new(words, 0, shape, Mode(0xf), &mut ops);
    decoder.registers = Some(Vec::new());
    decoder.decode()?;
    let mut registers = decoder.registers.unwrap_or_default();
    registers.sort_unstable();
    registers.dedup();
    Ok(Description {
        mnemonic: decoder.name.concat(),
        words: decoder.length,
        registers,
    })
}
