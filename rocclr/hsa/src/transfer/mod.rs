//! Copies and fills. Kernels do most, in the ring. A copy engine does large copies across the bus.

mod staging;

use crate::agent::Agent;
use crate::device::{Gpu, lazily};
use crate::launch::{Function, Request};
use crate::memory::origin;
use crate::module::Module;
use crate::queue::Queue;
use crate::ring::Writer;
use crate::runtime::{check, hsa};
use crate::signal::Signal;
use hsa_sys::*;
use parking_lot::Mutex;
use rocclr_core::backend::{Backend, Role, Tick};
use rocclr_core::{Address, Fill, Grid, Region, Result, Tracking, Transfer, compiler};
use std::sync::OnceLock;

/// From this size on, leaving the compute units free is worth the hand-over to a copy engine.
const ENGINE_SIZE: usize = 256 << 10;

/// The bytes that a work-item moves at a time, and the work-items in a group.
const PIECE: usize = 16;
const GROUP: usize = 256;

/// Enough groups along a row to occupy any GPU. Beyond it each work-item takes several pieces.
const MOST_GROUPS: usize = 1 << 14;

/// The most rows or slices in one dispatch.
const MOST_ROWS: usize = 1 << 30;

/// The arguments of either kernel.
type Arguments = [u64; 8];

#[derive(Default)]
pub struct Transfers {
    copy: OnceLock<Function>,
    fill: OnceLock<Function>,
    /// Those that are idle.
    copiers: Mutex<Vec<staging::Copier>>,
}

fn kernel(
    gpu: &'static Gpu,
    cell: &'static OnceLock<Function>,
    name: &str,
) -> Result<&'static Function> {
    lazily(cell, || {
        let code = compiler::lower_source(include_str!("kernels.cl"), name, &gpu.target())?;
        let module = Module::load(gpu, code.bytes, Role::Kernel { variables: &[] })?;
        module.kernel(name, size_of::<Arguments>() as u32)
    })
}

/// Runs `kernel` over a box, with a work-item for every `step` bytes. `rest` gives its last three
/// arguments for the part that starts at some row and slice.
#[inline]
fn cover(
    writer: &mut Writer,
    kernel: &Function,
    target: Region,
    [width, rows, slices]: [usize; 3],
    step: usize,
    rest: impl Fn(usize, usize) -> [u64; 3],
) -> Result<()> {
    let pieces = width.div_ceil(step);
    let across = pieces.next_power_of_two().min(GROUP);
    let down = rows.next_power_of_two().min(GROUP / across);
    for slice in (0..slices).step_by(MOST_ROWS) {
        for row in (0..rows).step_by(MOST_ROWS) {
            let (rows, slices) = (MOST_ROWS.min(rows - row), MOST_ROWS.min(slices - slice));
            let counts = [
                pieces.div_ceil(across).min(MOST_GROUPS),
                rows.div_ceil(down),
                slices,
            ];
            let grid = Grid::new(
                counts.map(|count| count as u32),
                [across as u32, down as u32, 1],
            );
            let ([a, b, c], start) = (rest(row, slice), target.row(row, slice));
            let args: Arguments = [
                start,
                target.row_pitch as u64,
                target.slice_pitch as u64,
                width as u64,
                rows as u64,
                a,
                b,
                c,
            ];
            let args = args.map(u64::to_le_bytes);
            let mut request = Request {
                grid: &grid,
                last_group: grid.group_size,
                args: args.as_flattened(),
                hidden: Default::default(),
            };
            kernel.write(writer, &mut request)?;
        }
    }
    Ok(())
}

pub fn fill(queue: &Queue, fill: &Fill, tracking: Tracking) -> Result<Tick> {
    let gpu = queue.ring.gpu;
    let kernel = kernel(gpu, &gpu.transfers.fill, "fill")?;
    let Fill {
        target,
        extent: [width, rows, slices],
        pattern,
    } = fill.clone().merged();
    let step = pattern.len().max(PIECE);
    queue.tick(tracking, |writer| {
        // A longer pattern takes a dispatch for each of its pieces.
        (0..step).step_by(PIECE).try_for_each(|start| {
            let piece = u128::from_le_bytes(std::array::from_fn(|at| {
                pattern[(start + at) & (pattern.len() - 1)]
            }));
            let target = Region {
                address: target.address + start as Address,
                ..target
            };
            let rest = |_, _| [step as u64, piece as u64, (piece >> 64) as u64];
            cover(
                writer,
                kernel,
                target,
                [width - start, rows, slices],
                step,
                rest,
            )
        })
    })
}

/// # Safety
/// The GPU can reach both regions until the tick is complete.
pub unsafe fn copy(queue: &Queue, transfer: &Transfer, tracking: Tracking) -> Result<Tick> {
    let (gpu, transfer) = (queue.ring.gpu, transfer.merged());
    let Transfer {
        source,
        target,
        extent,
        ..
    } = transfer;
    if let [size @ (ENGINE_SIZE..), 1, 1] = extent
        && let Some([from, to]) = ends_across_bus(gpu, &transfer)
    {
        let done = Signal::new()?;
        return queue.tick(tracking, |writer| {
            let earlier = writer.so_far()?.map(|signal| signal.handle());
            let (count, earlier) = (
                earlier.iter().len() as u32,
                earlier
                    .as_ref()
                    .map_or(std::ptr::null(), std::ptr::from_ref),
            );
            // SAFETY: the caller vouches for the memory, and the ring keeps both signals.
            check(unsafe {
                hsa().hsa_amd_memory_async_copy(
                    target.address as _,
                    to.0,
                    source.address as _,
                    from.0,
                    size,
                    count,
                    earlier,
                    done.handle(),
                )
            })?;
            writer.begin();
            writer.wait_for(done)
        });
    }
    let kernel = kernel(gpu, &gpu.transfers.copy, "copy")?;
    let rest = |row, slice| {
        [
            source.row(row, slice),
            source.row_pitch as u64,
            source.slice_pitch as u64,
        ]
    };
    queue.tick(tracking, |writer| {
        cover(writer, kernel, target, extent, PIECE, rest)
    })
}

/// The owners of the source and the target, if one is the GPU and the other the host.
fn ends_across_bus(gpu: &Gpu, transfer: &Transfer) -> Option<[Agent; 2]> {
    let owner = |region: Region| match origin(region.address) {
        (HSA_EXT_POINTER_TYPE_HSA, owner) if owner == gpu.agent => Some(owner),
        _ => (!crate::memory::is_on_gpu(region.address)).then_some(gpu.memory.cpu),
    };
    let ends = [owner(transfer.source)?, owner(transfer.target)?];
    (ends[0] != ends[1]).then_some(ends)
}
