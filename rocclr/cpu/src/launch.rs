//! Runs the work-groups of a launch on the calling thread.

use crate::fibers;
use crate::module::CpuFunction;
use crate::stacks::Stacks;
use rocclr_core::{Address, Error, Grid, Launch, Result};
use rocclr_format::cpu::{
    Context, Descriptor, Failure, Granularity, SCRATCH_ALIGN, SCRATCH_MARGIN,
};
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char};
use std::ops::Range;

/// A launch, with all that is needed to run it.
pub struct KernelRun {
    /// Like the code and the table of variables, it is the core's to keep alive. Were the last
    /// reference here, a library could be unloaded under the pool's lock.
    name: *const str,
    /// For whole groups and for partial ones.
    descriptors: [Descriptor; 2],
    last_group: [u32; 3],
    variables: Address,
    printf: Address,
    enqueue_log: u64,
    grid: Grid,
    args: SmallVec<[u8; 128]>,
    dynamic_local_size: u32,
    pub may_flush: bool,
}

// SAFETY: the name is only read.
unsafe impl Send for KernelRun {}
// SAFETY: as above.
unsafe impl Sync for KernelRun {}

#[repr(C, align(256))]
#[derive(Clone)]
struct Line([u8; SCRATCH_ALIGN]);

/// The memory that a thread runs groups in.
#[derive(Default)]
struct Scratch {
    /// The argument block, local memory and frames, with a margin after each.
    lines: Vec<Line>,
    stacks: Stacks,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
    static FAILURE: Cell<Option<(Failure, String)>> = const { Cell::new(None) };
}

pub fn prepare_thread() {
    SCRATCH.with(|_| ());
    FAILURE.with(|_| ());
}

impl KernelRun {
    pub fn new(launch: &Launch) -> Self {
        let function = CpuFunction::of(&*launch.function);
        let edges = launch
            .edges
            .as_ref()
            .map_or(function, |edges| CpuFunction::of(&*edges.function));
        Self {
            name: launch.kernel.info().name.as_str(),
            descriptors: [function.descriptor, edges.descriptor],
            last_group: launch.last_group(),
            variables: function.module.variables.as_ptr() as Address,
            printf: launch.printf_address(),
            enqueue_log: launch.enqueue_log,
            grid: launch.grid,
            may_flush: launch.kernel.info().may_flush,
            args: launch.args.clone(),
            dynamic_local_size: launch.dynamic_local_size,
        }
    }

    fn frames_size(&self, descriptor: &Descriptor) -> u64 {
        let [x, y, z] = self.grid.group_size.map(u64::from);
        match descriptor.granularity {
            Granularity::Groups => {
                descriptor.frame_size
                    + descriptor.packet_frame_size * x.div_ceil(descriptor.lanes) * y * z
            }
            _ => 0,
        }
    }

    /// Runs the groups with these linear indices, in order.
    pub fn run(&self, groups: Range<u64>, has_failed: &dyn Fn() -> bool) -> Result<()> {
        let run = |Scratch { lines, stacks }: &mut Scratch| {
            let [whole, edge] = &self.descriptors;
            let local_size = whole.static_local_size.max(edge.static_local_size)
                + u64::from(self.dynamic_local_size);
            let [args, local, frames] = [
                self.args.len(),
                local_size as usize,
                self.frames_size(whole).max(self.frames_size(edge)) as usize,
            ]
            .map(|size| (size + SCRATCH_MARGIN).div_ceil(SCRATCH_ALIGN));
            // The contents are never read as Rust values, so the spare capacity serves.
            lines
                .try_reserve_exact(args + local + frames)
                .map_err(|_| Error::OutOfMemory)?;
            let start = lines.as_mut_ptr();
            // SAFETY: the three parts lie in what was just reserved, and are what the code expects.
            unsafe {
                start
                    .cast::<u8>()
                    .copy_from_nonoverlapping(self.args.as_ptr(), self.args.len());
                self.run_in(
                    groups.clone(),
                    start.cast(),
                    start.add(args).cast(),
                    start.add(args + local).cast(),
                    stacks,
                    has_failed,
                )
            }
        };
        // A thread that waits in an exit handler has lost its thread-local storage.
        SCRATCH
            .try_with(|scratch| run(&mut scratch.borrow_mut()))
            .unwrap_or_else(|_| run(&mut Scratch::default()))
    }

    /// # Safety
    /// The pointers are to an argument block, local memory and frames for this launch.
    unsafe fn run_in(
        &self,
        mut groups: Range<u64>,
        args: *const u8,
        local: *mut u8,
        frames: *mut u8,
        stacks: &mut Stacks,
        has_failed: &dyn Fn() -> bool,
    ) -> Result<()> {
        let (grid, [whole, edge]) = (&self.grid, &self.descriptors);
        let mut context = Context {
            args,
            local,
            local_size: frames as u64 - local as u64,
            private_start: frames as u64,
            private_size: self.frames_size(whole).max(self.frames_size(edge))
                + SCRATCH_MARGIN as u64,
            variables: self.variables as *const u64,
            printf: self.printf,
            enqueue_log: self.enqueue_log,
            global_offset: grid.offset,
            group_count: grid.group_count,
            group_size: grid.group_size,
            whole_group: grid.group_size,
            last_group: self.last_group,
            work_dim: grid.dimensions,
            group_id: [0; 3],
            run: 0,
            local_id: [0; 3],
            fail,
            meet: fibers::meet,
        };
        let [width, height, _] = grid.group_count.map(u64::from);
        while !groups.is_empty() {
            let (row, x) = (groups.start / width, groups.start % width);
            let mut run = (width - x).min(groups.end - groups.start);
            context.group_id = [x, row % height, row / height].map(|id| id as u32);
            let is_last = |d: usize| context.group_id[d] == grid.group_count[d] - 1;
            context.group_size = std::array::from_fn(|d| {
                if is_last(d) {
                    self.last_group[d]
                } else {
                    grid.group_size[d]
                }
            });
            if run > 1 && x + run == width && self.last_group[0] != grid.group_size[0] {
                run -= 1;
            }
            let descriptor = &self.descriptors[usize::from(context.group_size != grid.group_size)];
            context.run = run as u32;
            // SAFETY: the context describes groups of the launch, and the submitter vouches for the
            // memory that they use.
            unsafe {
                match descriptor.granularity {
                    Granularity::Groups => (descriptor.entry)(&context, args, local, frames),
                    _ => fibers::run_groups(descriptor, &mut context, stacks, has_failed)?,
                }
            }
            if let Ok(Some((failure, details))) = FAILURE.try_with(Cell::take) {
                return Err(self.explain(failure, &details));
            }
            groups.start += run;
        }
        Ok(())
    }

    fn explain(&self, failure: Failure, details: &str) -> Error {
        // SAFETY: the launch is still running.
        let name = unsafe { &*self.name };
        match failure {
            Failure::Assertion => Error::Assertion(format!("{details} (in kernel {name})")),
            Failure::Trap => Error::Fault(format!("kernel {name} trapped")),
            Failure::DivergentBarrier => Error::Fault(format!(
                "in kernel {name}, neighbouring work-items wait at different barriers"
            )),
        }
    }
}

/// `Context::fail`. The first failure on a thread is kept.
unsafe extern "C" fn fail(
    failure: Failure,
    expression: *const c_char,
    file: *const c_char,
    line: u32,
    function: *const c_char,
) {
    let _ = FAILURE.try_with(|first| {
        let text = |text: *const c_char| match text.is_null() {
            true => "?".into(),
            // SAFETY: the kernel passes string literals.
            false => unsafe { CStr::from_ptr(text) }.to_string_lossy(),
        };
        let details = || {
            format!(
                "{}:{line}: {}: Assertion `{}' failed.",
                text(file),
                text(function),
                text(expression)
            )
        };
        first.set(first.take().or_else(|| Some((failure, details()))));
    });
    fibers::abandon();
}
