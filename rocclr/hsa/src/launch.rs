//! Turns a launch into dispatch packets and their arguments.

use crate::metadata::Kernel;
use crate::module::Module;
use crate::queue::foreign;
use crate::ring::{Packet, Writer};
use hsa_sys::{amd_queue_t, hsa_kernel_dispatch_packet_t};
use rocclr_core::{Address, Error, Grid, KernelLimits, Launch, Result, backend};
use rocclr_format::amdgpu::{Hidden, MAX_GROUP_SIZE, TargetId, hidden_offset};
use std::any::Any;
use std::mem::offset_of;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// The hidden arguments of code objects before version 5, and where [`Hidden`] has them.
const OLD_HIDDEN: [(&str, usize); 8] = [
    ("global_offset_x", offset_of!(Hidden, global_offset)),
    ("global_offset_y", offset_of!(Hidden, global_offset) + 8),
    ("global_offset_z", offset_of!(Hidden, global_offset) + 16),
    ("printf_buffer", offset_of!(Hidden, printf_buffer)),
    ("hostcall_buffer", offset_of!(Hidden, hostcall_buffer)),
    ("default_queue", offset_of!(Hidden, enqueue_log)),
    ("completion_action", offset_of!(Hidden, completion_action)),
    ("multigrid_sync_arg", offset_of!(Hidden, team_member)),
];

/// What AMD's device library reads about a cooperative launch.
#[derive(Default)]
#[repr(C)]
struct ForeignGrid {
    team_barrier: u64,
    rank: u32,
    launches: u32,
    first_item: u64,
    items: u64,
    barrier: u64,
    groups: u32,
}

/// The most private memory that a work-item can have: its share of a wave's.
pub fn max_private_size(wave_size: u32) -> u32 {
    (8191 << 10) / wave_size
}

/// Whether the processor has twice the registers, for ordinary and matrix instructions alike.
pub fn has_unified_registers(id: &TargetId) -> bool {
    matches!(&*id.processor, "gfx90a" | "gfx942" | "gfx950")
}

/// The vector registers that stand for all that limits how many of a kernel's waves are resident.
fn register_demand(kernel: &Kernel, id: &TargetId) -> u32 {
    if id.generation() >= 10 {
        return kernel.vector_registers.next_multiple_of(16);
    }
    let (all, granule) = if has_unified_registers(id) {
        (512, 8)
    } else {
        (256, 4)
    };
    // A SIMD has 800 scalar registers, and the trap handler takes 16 from each wave.
    let waves = 800 / (kernel.scalar_registers.min(256).next_multiple_of(16) + 16);
    (kernel.vector_registers.max(all / (waves + 1) + 1)).next_multiple_of(granule)
}

/// A part of [`Hidden`], and its place among a kernel's arguments.
struct Part {
    from: usize,
    to: usize,
    size: usize,
}

pub struct Function {
    module: Arc<Module>,
    descriptor: Address,
    /// With the hidden ones.
    args_size: usize,
    hidden: Box<[Part]>,
    local_size: u32,
    has_dynamic_stack: bool,
    wave_size: u32,
    calls_host: bool,
    has_foreign_heap: bool,
    limits: KernelLimits,
}

impl backend::Function for Function {
    fn limits(&self) -> KernelLimits {
        self.limits
    }
}

/// One grid of one kernel.
pub struct Request<'a> {
    pub grid: &'a Grid,
    pub last_group: [u32; 3],
    pub args: &'a [u8],
    /// It has all but what follows from the rest.
    pub hidden: Hidden,
}

/// `barrier` is for a cooperative launch.
#[inline]
pub fn write(writer: &mut Writer, launch: &Launch, barrier: Address) -> Result<()> {
    let function: &Function = (&*launch.function as &dyn Any)
        .downcast_ref()
        .ok_or_else(foreign)?;
    let mut request = Request {
        grid: &launch.grid,
        last_group: launch.last_group(),
        args: &launch.args,
        hidden: Hidden {
            printf_buffer: launch.printf_address(),
            team_member: launch.team_address(),
            heap: launch.heap_address(),
            enqueue_log: launch.enqueue_log,
            dynamic_local_size: launch.dynamic_local_size,
            ..Hidden::default()
        },
    };
    if function.module.is_foreign {
        function.serve_foreign(writer, launch, &mut request.hidden)?;
    } else {
        let (gpu, hidden) = (writer.ring.gpu, &mut request.hidden);
        [hidden.clock_scale, hidden.wall_clock_scale] = gpu.clock_scales;
        hidden.grid_barrier = barrier;
        hidden.assertion = gpu.assertion()?;
    }
    function.write(writer, &mut request)
}

impl Function {
    /// `own_size` is that of the arguments that are not hidden.
    pub fn new(
        module: Arc<Module>,
        kernel: &Kernel,
        descriptor: Address,
        own_size: u32,
    ) -> Result<Self> {
        let has = |kind| module.is_foreign && kernel.hidden(kind).is_some();
        if module.has_buffered_printf && has("printf_buffer") {
            return Err(Error::Unsupported(format!(
                "{} prints to a buffer; build it with -mprintf-kind=hostcall",
                kernel.name
            )));
        }
        let args_size = kernel.args_size.max(own_size) as usize;
        let start = match module.is_foreign {
            true => kernel.hidden("block_count_x"),
            false => Some(hidden_offset(own_size) as usize).filter(|&start| start < args_size),
        };
        let parts = match start {
            Some(start) => vec![(0, start, size_of::<Hidden>())],
            None => (OLD_HIDDEN.iter())
                .filter_map(|&(kind, from)| Some((from, kernel.hidden(kind)?, 8)))
                .collect(),
        };
        let part = |(from, to, size): (usize, usize, usize)| Part {
            from,
            to,
            size: size.min(args_size - to),
        };
        Ok(Self {
            descriptor,
            args_size,
            hidden: parts.into_iter().map(part).collect(),
            local_size: kernel.local_size,
            has_dynamic_stack: kernel.has_dynamic_stack,
            wave_size: kernel.wave_size,
            calls_host: has("hostcall_buffer"),
            has_foreign_heap: has("heap_v1"),
            limits: KernelLimits {
                max_group_size: kernel.max_group_size.min(MAX_GROUP_SIZE),
                private_size: kernel.private_size,
                registers: register_demand(kernel, &module.gpu.id),
            },
            module,
        })
    }

    /// Provides what AMD's device library expects.
    fn serve_foreign(
        &self,
        writer: &mut Writer,
        launch: &Launch,
        hidden: &mut Hidden,
    ) -> Result<()> {
        let (ring, grid) = (writer.ring, &launch.grid);
        if self.calls_host {
            hidden.hostcall_buffer = ring.hostcall_buffer()?;
        }
        if self.has_foreign_heap {
            hidden.heap = ring.gpu.foreign_heap()?;
        }
        if !launch.cooperative {
            return Ok(());
        }
        let id = &ring.gpu.id;
        // On the others that library uses a hardware barrier, which only one special queue has.
        if hidden.team_member != 0
            || !(id.generation() >= 11
                || id.processor.starts_with("gfx94")
                || id.processor == "gfx950")
        {
            return Err(Error::Unsupported(
                "AMD's machine code runs cooperatively only on one GPU of gfx942, gfx950 or gfx11 and later".into(),
            ));
        }
        let groups = grid.group_count.iter().product();
        hidden.team_member = writer.arguments(size_of::<ForeignGrid>())?;
        // SAFETY: the place is aligned host memory of this size.
        unsafe {
            (hidden.team_member as *mut ForeignGrid).write(ForeignGrid {
                groups,
                ..Default::default()
            })
        };
        Ok(())
    }

    #[inline]
    pub fn write(&self, writer: &mut Writer, request: &mut Request) -> Result<()> {
        let (grid, last, hidden) = (request.grid, request.last_group, &mut request.hidden);
        let is_partial = |d: usize| last[d] != grid.group_size[d];
        hidden.block_count = [0, 1, 2].map(|d| grid.group_count[d] - u32::from(is_partial(d)));
        hidden.group_size = grid.group_size.map(|size| size as u16);
        hidden.remainder = [0, 1, 2].map(|d| if is_partial(d) { last[d] as u16 } else { 0 });
        hidden.global_offset = grid.offset;
        hidden.work_dim = grid.dimensions as u16;
        hidden.queue = writer.ring.queue as u64;
        // SAFETY: the queue is never destroyed, and these never change.
        unsafe {
            let queue = writer.ring.queue as *const amd_queue_t;
            hidden.private_base = (*queue).private_segment_aperture_base_hi;
            hidden.shared_base = (*queue).group_segment_aperture_base_hi;
        }
        let items = [0, 1, 2].map(|d| {
            u64::from(grid.group_count[d] - 1) * u64::from(grid.group_size[d]) + u64::from(last[d])
        });
        match items.iter().all(|&items| items <= u32::MAX.into()) {
            true => self.dispatch(writer, request, items.map(|items| items as u32)),
            false => self.split(writer, request, items),
        }
    }

    /// Runs a grid that has more work-items in some dimension than a packet can count.
    #[cold]
    fn split(&self, writer: &mut Writer, request: &mut Request, items: [u64; 3]) -> Result<()> {
        if self.module.is_foreign {
            let rule = "AMD's machine code runs fewer than 2^32 work-items in a dimension";
            return Err(Error::InvalidGrid(rule.into()));
        }
        let sizes = request.grid.group_size;
        let [xs, ys, zs] = [0, 1, 2].map(|d| spans(items[d], sizes[d]));
        for z in zs {
            for y in ys.clone() {
                for x in xs.clone() {
                    request.hidden.first_group = [x.0, y.0, z.0];
                    self.dispatch(writer, request, [x.1, y.1, z.1])?;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn dispatch(&self, writer: &mut Writer, request: &Request, items: [u32; 3]) -> Result<()> {
        let gpu = writer.ring.gpu;
        let stack = if self.has_dynamic_stack {
            gpu.stack_size.load(Relaxed)
        } else {
            0
        };
        let private_size = self.limits.private_size.saturating_add(stack);
        let local_size = self
            .local_size
            .saturating_add(request.hidden.dynamic_local_size);
        if private_size > max_private_size(self.wave_size)
            || local_size > gpu.info.local_memory_size
        {
            return Err(self.too_hungry(private_size, local_size));
        }
        let place = writer.arguments(self.args_size)? as *mut u8;
        let (args, hidden) = (request.args, (&raw const request.hidden).cast::<u8>());
        // SAFETY: the place has `args_size` bytes, within which each part lies as it does in `Hidden`.
        unsafe {
            place.copy_from_nonoverlapping(args.as_ptr(), args.len().min(self.args_size));
            for &Part { from, to, size } in &self.hidden {
                place
                    .add(to)
                    .copy_from_nonoverlapping(hidden.add(from), size);
            }
        }
        let [x, y, z] = request.hidden.group_size;
        writer.add(Packet::Dispatch(hsa_kernel_dispatch_packet_t {
            setup: request.hidden.work_dim,
            workgroup_size_x: x,
            workgroup_size_y: y,
            workgroup_size_z: z,
            grid_size_x: items[0],
            grid_size_y: items[1],
            grid_size_z: items[2],
            private_segment_size: private_size,
            group_segment_size: local_size,
            kernel_object: self.descriptor,
            kernarg_address: place.cast(),
            ..Default::default()
        }))
    }

    #[cold]
    fn too_hungry(&self, private_size: u32, local_size: u32) -> Error {
        Error::OutOfResources(format!(
            "the kernel needs {private_size} bytes of private and {local_size} of local memory, \
             and the GPU has {} and {}",
            max_private_size(self.wave_size),
            self.module.gpu.info.local_memory_size
        ))
    }
}

/// The first group and the work-items of each dispatch in one dimension.
fn spans(items: u64, group_size: u32) -> impl Iterator<Item = (u32, u32)> + Clone {
    let most = u64::from(u32::MAX / group_size * group_size);
    let span = move |first: u64| {
        (
            (first / u64::from(group_size)) as u32,
            most.min(items - first) as u32,
        )
    };
    (0..items).step_by(most as usize).map(span)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_dimension_is_cut_between_groups() {
        let all = Vec::from_iter(spans((1 << 33) + 5, 256));
        let most = u32::MAX - 255;
        assert_eq!(
            all,
            [(0, most), ((1 << 24) - 1, most), ((1 << 25) - 2, 517)]
        );
    }
}
