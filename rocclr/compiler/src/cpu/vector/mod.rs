//! The vector path: runs a work-group as packets of work-items, one to each SIMD lane.
//!
//! The steps, in order:
//! 1. `axis`, `width` and `packing` choose the direction and the width of a packet, and how a group is cut up.
//!    `polling` and `stragglers` rule out kernels whose lanes may have to wait for each other.
//! 2. `bulk` and `private` put a work-item's own memory in a frame, interleaved by lane.
//! 3. `flatten` turns short divergent branches into selects, `fields` merges adjacent accesses, and
//!    `addresses` moves pointer arithmetic to where it is used. `prefetch` adds hints.
//! 4. `source` analyses what is left: how values vary across lanes (`shape`), in which order blocks
//!    run when lanes part (`schedule`), and which values are live (`liveness`).
//! 5. `emit` writes the function for whole groups, and `masks` tunes it for the instruction set.

mod addresses;
mod axis;
mod bulk;
mod emit;
mod fields;
mod flatten;
mod liveness;
mod masks;
mod packing;
mod prefetch;
mod private;
mod schedule;
mod shape;
mod source;
mod stragglers;
mod width;

use super::primitives::Primitive;
use super::{Compiled, declare_entry, polling, x86};
use crate::cfg::NORMALISE;
use crate::dump;
use crate::llvm::{Block, Builder, Machine, Module, Opcode, Type, Value};
use anyhow::Result;
use packing::Packing;
use rocclr_format::kernel::KernelInfo;
use rocclr_format::target::CpuPath;
use source::Source;

/// Each round flattens one level of nested branches.
const FLATTEN_ROUNDS: usize = 4;

const TIDY: &str = "early-cse,instcombine<no-verify-fixpoint>,simplifycfg";

const POLISH: &str = "function(mem2reg,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg,\
    loop-mssa(licm),gvn<no-pre>,instcombine<no-verify-fixpoint>,adce,simplifycfg,sink)";

/// Gives `None`, with `item` still fit for fibers, if the kernel cannot run this way.
pub fn compile(
    module: &Module,
    item: Value,
    kernel: &KernelInfo,
    mut group: Option<[u32; 3]>,
    path: CpuPath,
    machine: &Machine,
) -> Result<Option<Compiled>> {
    let run = |passes: &str| machine.run(module, &format!("function({passes})"));
    run(&format!("{NORMALISE},lcssa"))?;
    let mut survey = Source::analyse(module, item, x86::register_lanes());
    let cfg = &survey.cfg;
    let fits = |instruction| fits_in_lanes(module, instruction, cfg.blocks[0]);
    if !item.instructions().into_iter().all(fits) || !polling::polls(cfg).is_empty() {
        return Ok(None);
    }
    let is_turned =
        path == CpuPath::Vector && group.is_some_and(|group| axis::turn(&survey, item, group));
    if is_turned {
        group = group.map(|[x, y, z]| [y, x, z]);
        survey = Source::analyse(module, item, x86::register_lanes());
    }
    let Some(packing) = Packing::choose(&survey, item, group, path) else {
        return Ok(None);
    };
    packing.express_ids(module);
    if stragglers::are_possible(module, item) {
        packing.restore_ids(module);
        return Ok(None);
    }
    bulk::expand(item);
    let private_size = private::place(module, item, packing.width);
    if packing.width > 1 {
        run(&format!("scalarizer,{TIDY}"))?;
        for _ in 0..FLATTEN_ROUNDS {
            run(&format!("{NORMALISE},lcssa"))?;
            if !flatten::flatten(&Source::analyse(module, item, packing.width)) {
                break;
            }
            run("simplifycfg")?;
        }
        run(&format!("{NORMALISE},lcssa"))?;
        fields::merge(&Source::analyse(module, item, packing.width));
        addresses::sink(&Source::analyse(module, item, packing.width));

        prefetch::insert(&Source::analyse(module, item, packing.width));

        run("dce")?;
    }
    end_every_path(item);
    run(&format!("{NORMALISE},lcssa"))?;
    if packing.has_one_packet() {
        drop_barriers(&Source::analyse(module, item, packing.width));
    }
    for barrier in module.calls_to(Primitive::Barrier.name()) {
        barrier.next().split_block();
    }
    let source = Source::analyse(module, item, packing.width);
    dump::write(&kernel.name, "shapes.ll", || source.to_string());

    let entry = declare_entry(module, kernel);
    let compiled = emit::groups(&source, &packing, entry, private_size);
    item.erase_function();
    module.verify()?;
    machine.run(module, POLISH)?;
    if packing.width == 1 && path != CpuPath::Loops {
        run("slp-vectorizer,instcombine<no-verify-fixpoint>")?;
    }
    masks::widen(entry, packing.width);
    run("dce")?;
    Ok(Some(Compiled {
        is_turned,
        ..compiled
    }))
}

/// The only packet of a group has nobody to wait for where its lanes are together.
fn drop_barriers(source: &Source) {
    for barrier in source.module.calls_to(Primitive::Barrier.name()) {
        if (source.cfg.place(barrier.block())).is_some_and(|block| !source.partial[block]) {
            barrier.erase();
        }
    }
}

/// Rules out private memory of changing size, and scalars such as `long double` that have no vector form.
fn fits_in_lanes(module: &Module, instruction: Value, entry: Block) -> bool {
    let is_plain = |leaf: Type| {
        module.size_of(leaf) <= 16 && (leaf.bits().is_some() || module.size_of(leaf) <= 8)
    };
    emit::leaves(instruction.ty()).into_iter().all(is_plain)
        && (!instruction.is(Opcode::LLVMAlloca) || instruction.block() == entry)
}

/// A lane that has failed leaves like any other, and the rest of its packet goes on.
fn end_every_path(item: Value) {
    for terminator in item.blocks().into_iter().map(|block| block.terminator()) {
        if terminator.is(Opcode::LLVMUnreachable) {
            Builder::before(terminator).ret(None);
            terminator.erase();
        }
    }
}
