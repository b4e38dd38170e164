//! Tells the optimiser which accesses go to different allocations.
//!
//! Unlike `noalias` on a parameter, this says nothing about barriers, calls, or accesses through
//! pointers from memory.

use crate::llvm::{Opcode, Value};
use std::collections::HashSet;

/// Where a pointer leads.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// Into the allocation of the parameter with this place.
    Param(usize),
    /// Into a variable, or into local memory.
    Elsewhere,
    Unknown,
}

/// Calls whose only effect is on other work-items or on the optimiser.
const HARMLESS: [&str; 10] = [
    "llvm.nvvm.tex.",
    "llvm.lifetime.",
    "llvm.nvvm.barrier",
    "llvm.nvvm.bar.",
    "llvm.nvvm.shfl.",
    "llvm.nvvm.vote.",
    "llvm.nvvm.match.",
    "llvm.nvvm.activemask",
    "llvm.amdgcn.s.barrier",
    "llvm.amdgcn.wave.barrier",
];

struct Roots<'a> {
    /// The value and the place of each parameter that is apart.
    roots: &'a [(Value, usize)],
    /// Those that are apart only at offsets which are not negative.
    ends: u64,
}

impl Roots<'_> {
    fn origin(&self, pointer: Value) -> Origin {
        let (mut pending, mut seen) = (vec![pointer], HashSet::new());
        let (mut found, mut only_forwards) = (None, true);
        while let Some(value) = pending.pop() {
            if !seen.insert(value) {
                continue;
            }
            let is_local = value.ty().address_space() == Some(super::LOCAL);
            let origin = match value.opcode() {
                _ if is_local || value.is_global() => Origin::Elsewhere,
                Some(Opcode::LLVMAlloca) => Origin::Elsewhere,
                Some(Opcode::LLVMGetElementPtr | Opcode::LLVMAddrSpaceCast) => {
                    only_forwards &= value.is_cast() || value.steps_forwards();
                    pending.push(value.operand(0));
                    continue;
                }
                None if value.is_constant_expression() && value.operand(0).ty().is_ptr() => {
                    pending.push(value.operand(0));
                    continue;
                }
                Some(Opcode::LLVMPHI | Opcode::LLVMSelect) => {
                    pending.extend(value.operands().iter().filter(|it| it.ty().is_ptr()));
                    continue;
                }
                _ => match self.roots.iter().find(|root| root.0 == value) {
                    Some(&(_, place)) => Origin::Param(place),
                    None => return Origin::Unknown,
                },
            };
            if *found.get_or_insert(origin) != origin {
                return Origin::Unknown;
            }
        }
        match found {
            Some(Origin::Param(place)) if self.ends >> place & 1 != 0 && !only_forwards => {
                Origin::Unknown
            }
            found => found.unwrap_or(Origin::Unknown),
        }
    }

    /// What an instruction may change, or may let a work-item see changed.
    fn written_by(&self, instruction: Value) -> Option<Origin> {
        if instruction.is_volatile() || instruction.is_ordered() {
            let is_inner = |address| self.origin(address) == Origin::Elsewhere;
            let stays_inside =
                instruction.address().is_some_and(is_inner) && !instruction.is_ordered();
            let own_group = instruction.is_atomic()
                && instruction.has_scope(&["singlethread", "subgroup", "wavefront", "workgroup"]);
            if !stays_inside && !own_group {
                return Some(Origin::Unknown);
            }
        }
        if let Some(address) = instruction.address() {
            let only_reads = instruction.is(Opcode::LLVMLoad) && !instruction.is_atomic();
            return (!only_reads).then(|| self.origin(address));
        }
        let (callee, name) = (instruction.callee()?, instruction.callee_name());
        if name.starts_with("llvm.mem") {
            return Some(self.origin(instruction.operand(0)));
        }
        let is_harmless = HARMLESS.iter().any(|start| name.starts_with(start));
        (!is_harmless && callee.may_write()).then_some(Origin::Unknown)
    }
}

/// `roots` are in one function, which is a whole kernel. With `may_cache`, loads from an
/// allocation that it does not write become invariant.
pub fn mark(roots: &[(Value, usize)], ends: u64, may_cache: bool) {
    let Some((first, _)) = roots.first() else {
        return;
    };
    let (instructions, this) = (
        first.block().function().instructions(),
        Roots { roots, ends },
    );
    let written = instructions.iter().filter_map(|&it| this.written_by(it));
    let written: Vec<_> = written.collect();
    let may_cache = may_cache && !written.contains(&Origin::Unknown);
    let is_written = |place| written.contains(&Origin::Param(place));
    for access in instructions {
        let Some(Origin::Param(place)) = access.address().map(|address| this.origin(address))
        else {
            continue;
        };
        let others = roots.iter().map(|root| root.1).filter(|&it| it != place);
        access
            .with_scopes("alias.scope", "arguments", [place])
            .with_scopes("noalias", "arguments", others);
        if may_cache && !is_written(place) {
            access.with_metadata("invariant.load", &[]);
        }
    }
}
