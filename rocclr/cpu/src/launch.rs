//! Runs the work-groups of a launch on the calling thread.

use crate::module::CpuFunction;
use crate::stacks::Stacks;
use crate::tuning::{FEW_ITEMS, RESIDENT_GROUPS};
use crate::{check, fault, fibers, host, residents, topology};
use rocclr_core::{Address, Error, Grid, Launch, Result};
use rocclr_format::cpu::{
    Context, Descriptor, Failure, Granularity, SCRATCH_ALIGN, SCRATCH_MARGIN,
};
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char};
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, OnceLock};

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
    heap: Address,
    /// If the launch is cooperative.
    grid_barrier: Option<AtomicU32>,
    team_member: Address,
    grid: Grid,
    pub groups: u64,
    args: SmallVec<[u8; 128]>,
    dynamic_local_size: u32,
    pub may_flush: bool,
    /// Its groups may wait for any other, and are few enough to be all live at once.
    pub keeps_groups_resident: bool,
    checked: Option<Arc<rocclr_core::check::Scope>>,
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
pub struct Scratch {
    /// The argument block, local memory and frames, with a margin after each.
    lines: Vec<Line>,
    stacks: Stacks,
    homes: residents::Homes,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
    static FAILURE: Cell<Option<(Failure, String)>> = const { Cell::new(None) };
}

pub fn prepare_thread() {
    SCRATCH.with(|_| ());
    FAILURE.with(|_| ());
}

fn with_scratch(mut run: impl FnMut(&mut Scratch)) {
    // A thread that waits in an exit handler has lost its thread-local storage.
    SCRATCH
        .try_with(|scratch| run(&mut scratch.borrow_mut()))
        .unwrap_or_else(|_| run(&mut Scratch::default()))
}

/// Prints and keeps a launch's first error.
pub fn report(first: &OnceLock<Error>, error: Error) {
    first.get_or_init(|| {
        match &error {
            Error::Assertion(_) => eprintln!("{error}"),
            _ => eprintln!("clr-rs: {error}"),
        }
        error
    });
}

impl KernelRun {
    pub fn new(launch: &Launch) -> Self {
        let function = CpuFunction::of(&*launch.function);
        let edges = launch
            .edges
            .as_ref()
            .map_or(function, |edges| CpuFunction::of(&*edges.function));
        let groups = launch.grid.group_count.map(u64::from).iter().product();
        let may_wait = function.descriptor.granularity == Granularity::PollingItem
            && (2..=u64::from(RESIDENT_GROUPS) * host::threads() as u64).contains(&groups);
        Self {
            name: launch.kernel.info().name.as_str(),
            descriptors: [function.descriptor, edges.descriptor],
            last_group: launch.last_group(),
            variables: function.module.variables.as_ptr() as Address,
            printf: launch.printf_address(),
            enqueue_log: launch.enqueue_log,
            heap: launch.heap_address(),
            grid_barrier: launch.cooperative.then(AtomicU32::default),
            team_member: launch.team_address(),
            keeps_groups_resident: launch.cooperative || may_wait,
            groups,
            grid: launch.grid,
            may_flush: launch.kernel.info().may_flush,
            args: launch.args.clone(),
            dynamic_local_size: launch.dynamic_local_size,
            checked: launch.checked.clone(),
        }
    }

    pub fn is_cooperative(&self) -> bool {
        self.grid_barrier.is_some()
    }

    fn cache_per_item(&self) -> u32 {
        let items = (self.grid.group_size.iter()).fold(self.groups, |items, &size| {
            items.saturating_mul(size.into())
        });
        match items {
            ..FEW_ITEMS => u32::MAX,
            _ => (topology::last_level_caches() / items)
                .try_into()
                .unwrap_or(u32::MAX),
        }
    }

    fn frames_size(&self, descriptor: &Descriptor) -> u64 {
        let mut size = self.grid.group_size.map(u64::from);
        size.swap(0, descriptor.is_turned as usize);
        let [x, y, z] = size;
        match descriptor.granularity {
            Granularity::Groups => {
                descriptor.frame_size
                    + descriptor.packet_frame_size * x.div_ceil(descriptor.lanes) * y * z
            }
            _ => 0,
        }
    }

    /// Runs the groups with these linear indices, in order, until there is an `error`.
    pub fn run(&self, groups: Range<u64>, error: &OnceLock<Error>) {
        with_scratch(|scratch| self.run_with(scratch, groups.clone(), error));
    }

    /// Runs the groups that `claim` gives, several at a time if they wait.
    pub fn run_resident(&self, claim: &mut dyn FnMut() -> Option<u64>, error: &OnceLock<Error>) {
        with_scratch(|scratch| residents::run(self, claim, error, &mut scratch.homes));
    }

    pub fn run_with(&self, scratch: &mut Scratch, groups: Range<u64>, error: &OnceLock<Error>) {
        if let Err(cause) = self.try_run(scratch, groups, &|| error.get().is_some()) {
            report(error, cause);
        }
    }

    fn try_run(
        &self,
        Scratch { lines, stacks, .. }: &mut Scratch,
        groups: Range<u64>,
        has_failed: &dyn Fn() -> bool,
    ) -> Result<()> {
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
                groups,
                start.cast(),
                start.add(args).cast(),
                start.add(args + local).cast(),
                stacks,
                has_failed,
            )
        }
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
            heap: self.heap,
            grid_barrier: self
                .grid_barrier
                .as_ref()
                .map_or(0, |word| word.as_ptr() as u64),
            team_member: self.team_member,
            global_offset: grid.offset,
            group_count: grid.group_count,
            group_size: grid.group_size,
            whole_group: grid.group_size,
            last_group: self.last_group,
            work_dim: grid.dimensions,
            cache_per_item: self.cache_per_item(),
            group_id: [0; 3],
            run: 0,
            local_id: [0; 3],
            holder: std::ptr::null_mut(),
            fail,
            meet: fibers::meet,
            read: host::read,
            wait: residents::wait,
            checker: std::ptr::null_mut(),
        };
        let local_sizes = [whole.static_local_size, self.dynamic_local_size.into()];
        let _checker =
            (self.checked.as_ref()).map(|it| check::attach(&mut context, it, local_sizes));
        // The dimension that runs of groups lie along, and the other of x and y.
        let (along, across) = (whole.is_turned as usize, 1 - whole.is_turned as usize);
        let [width, height] = [along, across].map(|d| u64::from(grid.group_count[d]));
        while !groups.is_empty() {
            let (row, x) = (groups.start / width, groups.start % width);
            let mut run = (width - x).min(groups.end - groups.start);
            let mut id = [(row / height) as u32; 3];
            (id[along], id[across]) = (x as u32, (row % height) as u32);
            context.group_size = std::array::from_fn(|d| match id[d] == grid.group_count[d] - 1 {
                true => self.last_group[d],
                false => grid.group_size[d],
            });
            if run > 1 && x + run == width && self.last_group[along] != grid.group_size[along] {
                run -= 1;
            }
            let descriptor = &self.descriptors[usize::from(context.group_size != grid.group_size)];
            if descriptor.is_turned != whole.is_turned {
                run = 1;
            }
            id.swap(0, descriptor.is_turned as usize);
            (context.group_id, context.run) = (id, run as u32);
            // SAFETY: the context describes groups of the launch, and the submitter vouches for the
            // memory that they use.
            let outcome = unsafe {
                let name = &*self.name;
                match descriptor.granularity {
                    Granularity::Groups => {
                        fault::catch(name, || (descriptor.entry)(&context, args, local, frames))
                    }
                    _ => fibers::run_groups(name, descriptor, &mut context, stacks, has_failed),
                }
            };
            self.check().and(outcome)?;
            groups.start += run;
        }
        Ok(())
    }

    /// Gives the failure of a group that this thread has just run.
    pub fn check(&self) -> Result<()> {
        match FAILURE.try_with(Cell::take) {
            Ok(Some((failure, details))) => Err(self.explain(failure, &details)),
            _ => Ok(()),
        }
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
    // A stack that is about to overflow must do so here, and not under a lock of the heap.
    fault::need_stack();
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
