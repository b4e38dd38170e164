//! How many blocks of a kernel a multiprocessor runs at once. Programs let that many wait for each
//! other, so where the device does not tell a limit, the estimate is the lower one.

use super::launch::Callee;
use crate::boundary::{Out, Pointer};
use crate::code::module::FunctionId;
use crate::context::Context;
use crate::error::{Code, Result, check_flags};
use rocclr::{DeviceInfo, Kernel, KernelLimits, Launch};

entry_points! {
    hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks: Out<u32>, kernel: Pointer, block: i32, shared: usize) =>
        Demand::of_registered(kernel, shared, 0)?.count(blocks, block);
    hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks: Out<u32>, kernel: Pointer, block: i32, shared: usize, flags: u32,
    ) => Demand::of_registered(kernel, shared, flags)?.count(blocks, block);
    hipOccupancyMaxPotentialBlockSize(grid: Out<u32>, block: Out<u32>, kernel: Pointer, shared: usize, limit: i32) =>
        Demand::of_registered(kernel, shared, 0)?.suggest(grid, block, limit);
    hipOccupancyAvailableDynamicSMemPerBlock(shared: Out<usize>, kernel: Pointer, blocks: i32, block: i32) =>
        shared.set_with(|| Demand::of_registered(kernel, 0, 0)?.spare_shared(blocks, block));

    hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(blocks: Out<u32>, function: FunctionId, block: i32, shared: usize) =>
        Demand::of_function(function, shared, 0)?.count(blocks, block);
    hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks: Out<u32>, function: FunctionId, block: i32, shared: usize, flags: u32,
    ) => Demand::of_function(function, shared, flags)?.count(blocks, block);
    hipModuleOccupancyMaxPotentialBlockSize(
        grid: Out<u32>, block: Out<u32>, function: FunctionId, shared: usize, limit: i32,
    ) => Demand::of_function(function, shared, 0)?.suggest(grid, block, limit);
    hipModuleOccupancyMaxPotentialBlockSizeWithFlags(
        grid: Out<u32>, block: Out<u32>, function: FunctionId, shared: usize, limit: i32, flags: u32,
    ) => Demand::of_function(function, shared, flags)?.suggest(grid, block, limit);
}

const DISABLE_CACHING_OVERRIDE: u32 = 1;

/// A GPU gives out registers and bytes of shared memory in multiples of this.
const GRANULE: u32 = 256;
/// Its registers are split among this many schedulers, and each warp lives in one.
const SCHEDULERS: u32 = 4;
/// It keeps this much shared memory for each block, beyond what a block may use.
const RESERVED_SHARED: u32 = 1024;

/// Whether all blocks of a launch can run at once.
pub fn is_resident(context: &Context, launch: &Launch) -> Result<bool> {
    let demand = Demand::new(
        context,
        &launch.kernel,
        launch.dynamic_local_size as usize,
        0,
    )?;
    let room = demand.blocks(launch.grid.group_size.iter().product()) * demand.device.compute_units;
    Ok(launch
        .grid
        .group_count
        .map(u64::from)
        .iter()
        .product::<u64>()
        <= room.into())
}

/// What each block of a kernel needs.
#[derive(Clone, Copy)]
struct Demand {
    device: &'static DeviceInfo,
    limits: KernelLimits,
    shared: usize,
}

impl Demand {
    fn of_registered(host: Pointer, shared: usize, flags: u32) -> Result<Self> {
        let context = Context::current()?;
        Self::new(
            context,
            &Callee::Registered(host).kernel(context)?,
            shared,
            flags,
        )
    }

    fn of_function(function: FunctionId, shared: usize, flags: u32) -> Result<Self> {
        let function = function.get()?;
        Self::new(function.context, &function.kernel, shared, flags)
    }

    fn new(context: &Context, kernel: &Kernel, shared: usize, flags: u32) -> Result<Self> {
        check_flags(flags, DISABLE_CACHING_OVERRIDE)?;
        Ok(Self {
            device: context.device.info(),
            limits: kernel.limits(context.device)?,
            shared: shared.saturating_add(kernel.info().static_local_size as usize),
        })
    }

    fn blocks(&self, size: u32) -> u32 {
        let device = self.device;
        if size > self.limits.max_group_size || self.shared > device.local_memory_size as usize {
            return 0;
        }
        let registers = (self.limits.registers * device.wave_size).next_multiple_of(GRANULE);
        let by_registers = (device.registers_per_group / SCHEDULERS).checked_div(registers);
        let by_registers = by_registers.map_or(u32::MAX, |warps| warps * SCHEDULERS);
        let warps = by_registers.min(device.max_resident_items / device.wave_size);
        let shared = (self.shared as u32).next_multiple_of(GRANULE) + RESERVED_SHARED;
        (warps / size.div_ceil(device.wave_size))
            .min((device.local_memory_size + RESERVED_SHARED) / shared)
            .min(device.max_resident_groups)
    }

    fn count(&self, blocks: Out<u32>, size: i32) -> Result<()> {
        match size {
            1.. => blocks.set(self.blocks(size as u32)),
            _ => Err(Code::InvalidValue.because("a block has at least one thread")),
        }
    }

    /// The most further shared memory with which that many blocks run at once, or all that ever can.
    fn spare_shared(&self, blocks: i32, size: i32) -> Result<usize> {
        if blocks < 1 || size < 1 {
            return Err(Code::InvalidValue.because("there must be a block, with a thread"));
        }
        let wanted = self.blocks(size as u32).clamp(1, blocks as u32);
        let fits = |&shared: &usize| Self { shared, ..*self }.blocks(size as u32) >= wanted;
        let totals = (self.shared..=self.device.local_memory_size as usize).rev();
        Ok(totals
            .step_by(GRANULE as usize)
            .find(fits)
            .map_or(0, |total| total - self.shared))
    }

    /// The largest block that lets the most threads run, and the grid that fills the device with it.
    fn suggest(&self, grid: Out<u32>, block: Out<u32>, limit: i32) -> Result<()> {
        let largest = match limit {
            ..0 => {
                return Err(Code::InvalidValue.because("the limit on the block size is negative"));
            }
            0 => self.limits.max_group_size,
            1.. => self.limits.max_group_size.min(limit as u32),
        };
        let warp = self.device.wave_size;
        let sizes = (warp..largest).step_by(warp as usize).chain([largest]);
        let best = sizes
            .max_by_key(|&size| size * self.blocks(size))
            .unwrap_or(largest);
        let blocks = self.blocks(best);
        grid.set(blocks * self.device.compute_units)?;
        block.set(if blocks > 0 { best } else { 0 })
    }
}
