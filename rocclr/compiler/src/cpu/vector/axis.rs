//! Lays lanes along y for a kernel whose neighbours in memory are neighbours in y.

use super::emit::may_be_adjacent;
use super::packing;
use super::source::Source;
use crate::cpu::primitives::Primitive;
use crate::cpu::x86;
use crate::llvm::{Module, Opcode, Value};

/// Shorter columns would leave too many lanes idle.
const SHORTEST: u32 = 8;

/// Exchanges x and y in `item` if that saves gathers and scatters, and says whether it did.
pub fn turn(survey: &Source, item: Value, group: [u32; 3]) -> bool {
    let module = survey.module;
    let numbers_lanes = !module.calls_to(Primitive::LaneId.name()).is_empty();
    if group[1] < SHORTEST || numbers_lanes || packing::needs_waves(item) {
        return false;
    }
    let straight = scatter(survey);
    if straight == 0 {
        return false;
    }
    exchange(module);
    let is_better =
        4 * scatter(&Source::analyse(module, item, x86::register_lanes())) < 3 * straight;
    if !is_better {
        exchange(module);
    }
    is_better
}

/// How much a kernel accesses memory with each lane in a cache line of its own.
fn scatter(source: &Source) -> u64 {
    let cost = |access: Value| {
        let address = access.address()?;
        let is_near = match source.shape(address).linear() {
            Some(linear) => linear.stride.abs() < x86::CACHE_LINE,
            None => may_be_adjacent(source, address),
        };
        (!is_near).then(|| 1 + u64::from(!access.is(Opcode::LLVMLoad)))
    };
    let blocks = source.cfg.blocks.iter().enumerate();
    let total = |instructions: Vec<Value>| instructions.into_iter().filter_map(cost).sum::<u64>();
    blocks
        .map(|(place, block)| source.frequency(place) * total(block.instructions()))
        .sum()
}

fn exchange(module: &Module) {
    for id in [Primitive::LocalId, Primitive::GroupId] {
        let functions = [0, 1].map(|d| module.function(id(d).name()));
        functions
            .iter()
            .flatten()
            .for_each(|function| function.set_name(""));
        for (function, d) in functions.into_iter().zip([1, 0]) {
            function.inspect(|function| function.set_name(id(d).name()));
        }
    }
}
