//! Decodes a kernel as far as waves reach, and runs them through it.

use rustc_hash::FxHashMap;

use crate::decode::{Decoder, Shape};
use crate::memory::Mappings;
use crate::op::{Context, Flow, Op};
use crate::wave::{Mode, Wave};
use crate::{Access, Cause, control};

/// A trace ends where it crosses a multiple of this, so that traces which overlap soon merge.
const LINE: u64 = 256;
/// The longest instruction, in bytes.
const LONGEST: u64 = 12;

/// Traces: the ops of instructions that follow each other. They depend on the floating-point mode,
/// so an instruction that changes the mode ends its trace.
pub struct Program {
    shape: Shape,
    ops: Vec<Op>,
    /// The instruction that each op came from.
    addresses: Vec<u64>,
    traces: FxHashMap<(u64, Mode), usize>,
    /// What is wrong with the instructions that did not decode. It matters once a wave gets there.
    errors: Vec<Cause>,
}

impl Program {
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            ops: Vec::with_capacity(256),
            addresses: Vec::with_capacity(256),
            traces: FxHashMap::default(),
            errors: Vec::new(),
        }
    }

    /// The first op of the trace at `address`.
    pub fn enter(&mut self, address: u64, mode: Mode, mappings: &mut Mappings) -> usize {
        let first = self.ops.len();
        let found = *self.traces.entry((address, mode)).or_insert(first);
        if found == first {
            self.decode(address & !3, mode, mappings);
        }
        found
    }

    fn decode(&mut self, start: u64, mode: Mode, mappings: &mut Mappings) {
        let size = LINE - start % LINE;
        let mut words = Vec::with_capacity((size + LONGEST) as usize / 4);
        let fetched = (0..size + LONGEST).step_by(4).try_for_each(|offset| {
            words.push(mappings.word(0, start.wrapping_add(offset), Access::Execute)?);
            Ok::<_, Cause>(())
        });
        let mut offset = 0;
        loop {
            let (address, first) = (start.wrapping_add(offset), self.ops.len());
            let mut ends = true;
            if offset >= size {
                self.ops.push(control::branch(address));
            } else {
                let rest = &words[offset as usize / 4..];
                let mut decoder = Decoder::new(rest, address, self.shape, mode, &mut self.ops);
                let result = decoder.decode();
                let length = decoder.length;
                offset += length as u64 * 4;
                let error = match (&fetched, result) {
                    (Err(cause), _) if length > rest.len() => Some(cause.clone()),
                    (_, result) => result.err().map(Cause::Instruction),
                };
                ends = decoder.ends_trace || error.is_some();
                if let Some(error) = error {
                    self.ops.truncate(first);
                    self.ops.push(Op {
                        aux: self.errors.len() as u32,
                        ..Op::new(|_, _, _| Flow::Invalid)
                    });
                    self.errors.push(error);
                }
            }
            self.addresses.resize(self.ops.len(), address);
            if ends {
                return;
            }
        }
    }

    /// Runs a wave until it stops, or until `limit` has been spent and it gives `Flow::Next`.
    /// An error comes with the instruction's address.
    pub fn run(
        &mut self,
        wave: &mut Wave,
        context: &mut Context,
        limit: usize,
    ) -> Result<Flow, (Cause, u64)> {
        while context.spent < limit {
            let mut last = wave.next;
            let mut flow = Flow::Next;
            for op in &self.ops[wave.next..] {
                // SAFETY: the ops run in order, and `Execution::new` has checked the CPU.
                flow = unsafe { (op.run)(wave, op, context) };
                if flow != Flow::Next {
                    break;
                }
                last += 1;
            }
            context.spent += last + 1 - wave.next;
            let Op { aux, constants, .. } = self.ops[last];
            wave.next = match flow {
                Flow::Branch if aux != control::UNLINKED => aux as usize,
                Flow::Branch => {
                    let target = self.enter(constants[0], wave.mode, &mut context.mappings);
                    self.ops[last].aux = target as u32;
                    target
                }
                Flow::Jump => self.enter(wave.target, wave.mode, &mut context.mappings),
                Flow::Invalid => {
                    return Err((self.errors[aux as usize].clone(), self.addresses[last]));
                }
                _ => {
                    wave.next = last + 1;
                    let fault = |cause| Err((cause, self.addresses[last]));
                    return context.cause.take().map_or(Ok(flow), fault);
                }
            };
        }
        Ok(Flow::Next)
    }
}
