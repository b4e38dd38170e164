//! Makes lanes join again before a warp function that has no mask.
//!
//! HIP's `__shfl` and its kin involve the lanes that lock step would bring there. The hardware's
//! active mask only says which happen to be together, and after a loop that retries an atomic they
//! are not. So the mask is worked out from the branches on the way, by voting at each, and a vote
//! among those lanes waits for them all.

use crate::cfg::{Cfg, NORMALISE};
use crate::llvm::{Builder, Machine, Module, Slot, Type, Value};
use anyhow::Result;
use llvm_sys::LLVMCallConv::LLVMPTXKernelCallConv;

const ACTIVE_MASK: &str = "llvm.nvvm.activemask";

pub fn restore(module: &Module, machine: &Machine) -> Result<()> {
    if module.calls_to(ACTIVE_MASK).is_empty() {
        return Ok(());
    }
    machine.run(module, &format!("function({NORMALISE})"))?;
    for function in module.definitions() {
        let cfg = Cfg::new(function);
        let mut calls = function.instructions();
        calls.retain(|call| call.callee_name() == ACTIVE_MASK);
        let mut masks = Masks::new(
            &cfg,
            function.calling_convention() == LLVMPTXKernelCallConv as u32,
        );
        for call in calls {
            if let Some(block) = cfg.place(call.block()) {
                let expected = masks.at(block);
                call.replace(vote(
                    &Builder::before(call),
                    expected,
                    Type::int(1).constant(1),
                ));
            }
        }
    }
    Ok(())
}

fn vote(b: &Builder, lanes: Value, condition: Value) -> Value {
    b.intrinsic("llvm.nvvm.vote.ballot.sync", &[], &[lanes, condition])
}

struct Masks<'a> {
    cfg: &'a Cfg,
    is_kernel: bool,
    predecessors: Vec<Vec<usize>>,
    dominators: Vec<usize>,
    /// For each block, whether a lane there will end without waiting for any other.
    ends_alone: Vec<bool>,
    known: Vec<Option<Value>>,
}

impl<'a> Masks<'a> {
    fn new(cfg: &'a Cfg, is_kernel: bool) -> Self {
        let (predecessors, count) = (cfg.predecessors(), cfg.blocks.len());
        let mut dominators = vec![0; count];
        for block in 1..count {
            let common = |mut a: usize, mut b: usize| {
                while a != b {
                    (a, b) = (dominators[a.max(b)], a.min(b));
                }
                a
            };
            dominators[block] = predecessors[block]
                .iter()
                .copied()
                .filter(|&from| from < block)
                .reduce(common)
                .unwrap_or(0);
        }
        let mut ends_alone = vec![false; count];
        for block in (0..count).rev() {
            let may_wait = |callee: Value| {
                !callee.is_function()
                    || !callee.is_declaration()
                    || callee.has_attribute(Slot::Function, "convergent")
            };
            let waits = cfg.blocks[block]
                .instructions()
                .into_iter()
                .filter_map(Value::callee)
                .any(may_wait);
            ends_alone[block] = is_kernel
                && !waits
                && cfg.successors[block]
                    .iter()
                    .all(|&next| next > block && ends_alone[next]);
        }
        Self {
            cfg,
            is_kernel,
            predecessors,
            dominators,
            ends_alone,
            known: vec![None; count],
        }
    }

    /// The lanes that run a block together, and perhaps some that have ended, which votes ignore.
    fn at(&mut self, block: usize) -> Value {
        if let Some(mask) = self.known[block] {
            return mask;
        }
        let (int, start) = (Type::int(32), self.cfg.blocks[block]);
        let b = Builder::before(start.instructions()[start.phis().len()]);
        let predecessors = self.predecessors[block].clone();
        let mask = if block == 0 && self.is_kernel {
            int.constant(-1)
        } else if predecessors.iter().any(|&from| from >= block) {
            let phi = b.phi(int, &[]);
            self.known[block] = Some(phi);
            for from in predecessors {
                phi.add_incoming(self.along(from, block), self.cfg.blocks[from]);
            }
            phi
        } else if matches!(predecessors[..], [from] if self.is_outside_other_loops(from, block)) {
            self.along(predecessors[0], block)
        } else if let Some(fork) = self.fork_of(block) {
            self.at(fork)
        } else {
            b.intrinsic(ACTIVE_MASK, &[], &[])
        };
        // Working out a loop's header may have come round to this block already.
        *self.known[block].get_or_insert(mask)
    }

    /// The lanes that take an edge together.
    fn along(&mut self, from: usize, to: usize) -> Value {
        let (lanes, branch, targets) = (
            self.at(from),
            self.cfg.blocks[from].terminator(),
            &self.cfg.successors[from],
        );
        let b = Builder::before(branch);
        match branch.condition().filter(|_| targets[0] != targets[1]) {
            Some(condition) => vote(
                &b,
                lanes,
                if targets[0] == to {
                    condition
                } else {
                    b.not(condition)
                },
            ),
            None => lanes,
        }
    }

    /// Whether every loop around `earlier` is also around `block`.
    fn is_outside_other_loops(&self, earlier: usize, block: usize) -> bool {
        self.cfg
            .loops
            .iter()
            .all(|range| !range.contains(&earlier) || range.contains(&block))
    }

    /// The block from which all lanes come to this one, unless they end.
    fn fork_of(&self, block: usize) -> Option<usize> {
        let mut earlier = std::iter::successors(Some(block), |&later| {
            (later > 0).then(|| self.dominators[later])
        })
        .skip(1);
        let fork = earlier.find(|&fork| self.is_outside_other_loops(fork, block))?;
        let mut reached = vec![false; block - fork];
        reached[0] = true;
        for from in fork..block {
            if !reached[from - fork] {
                continue;
            }
            let targets = &self.cfg.successors[from];
            if targets.is_empty() {
                return None;
            }
            for &to in targets
                .iter()
                .filter(|&&to| to != block && !self.ends_alone[to])
            {
                *reached.get_mut(to.checked_sub(fork + 1)? + 1)? = true;
            }
        }
        Some(fork)
    }
}
