//! Tells the device of each barrier, and of the end of a work-item.
//!
//! In OpenCL every work-item of a group must reach a barrier. In HIP one may return first, but it
//! may not go round the barrier and then write in the code that follows it.

use super::hooks::{Hook, Hooks};
use super::objects::at_start;
use crate::cfg::Cfg;
use crate::cpu::primitives::Primitive;
use crate::llvm::{Block, Builder, Opcode, Type};
use std::collections::HashSet;

/// `writes` is given if this is a work-item's outermost function. `count` numbers the barriers.
pub fn watch(
    hooks: &mut Hooks,
    cfg: &Cfg,
    writes: Option<HashSet<Block>>,
    is_opencl: bool,
    count: &mut i64,
) {
    let long = Type::int(64);
    // The set of each block's barriers. Those beyond the first 64 are in no set.
    let (mut own, mut next) = (vec![0; cfg.blocks.len()], i64::from(writes.is_some()));
    for (block, own) in cfg.blocks.iter().zip(&mut own) {
        let mut barriers = block.instructions();
        barriers.retain(|&it| Primitive::of(it) == Some(Primitive::Barrier));
        for barrier in barriers {
            let set = long.constant(if is_opencl { 1 } else { next });
            let args = [hooks.site(barrier), Type::int(32).constant(*count), set];
            hooks.call(&Builder::before(barrier), Hook::Arrive, &args);
            (*own, next, *count) = (*own | next, next << 1, *count + 1);
        }
    }
    let Some(writes) = writes else { return };
    let b = at_start(cfg.blocks[0].function());
    let required = b.alloca(long);
    b.store(long.constant(-i64::from(is_opencl)), required);
    let (behind, ahead) = (
        spread(&own, &cfg.successors),
        spread(&own, &cfg.predecessors()),
    );
    for (place, block) in cfg.blocks.iter().enumerate() {
        let (b, passed) = (
            Builder::before(block.terminator()),
            behind[place] & !ahead[place],
        );
        if passed != 0 && writes.contains(block) {
            let all = b.or(b.load(long, required), long.constant(passed));
            b.store(all, required);
        }
        if block.terminator().is(Opcode::LLVMRet) {
            hooks.call(&b, Hook::Leave, &[b.load(long, required)]);
        }
    }
}

/// Adds each block's set to those of all blocks that `edges` lead to.
fn spread(own: &[i64], edges: &[Vec<usize>]) -> Vec<i64> {
    let (mut sets, mut pending) = (own.to_vec(), Vec::from_iter(0..own.len()));
    while let Some(from) = pending.pop() {
        for &to in &edges[from] {
            if sets[from] & !sets[to] != 0 {
                sets[to] |= sets[from];
                pending.push(to);
            }
        }
    }
    sets
}
