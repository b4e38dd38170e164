//! Loaded PTX, and launching its kernels.

use crate::context::{Context, Current};
use crate::driver::{
    CuFunction, CuModule, CuStream, FunctionAttribute, JIT_ERROR_LOG, JIT_ERROR_LOG_SIZE,
    optional_functions,
};
use crate::exit;
use crate::queue::{Outlet, foreign};
use crate::solo::Solos;
use crate::status::Status;
use rocclr_core::{Address, Error, KernelInfo, KernelLimits, Launch, Result, backend};
use rocclr_format::nvptx::{self, Header, Hidden};
use smallvec::SmallVec;
use std::any::Any;
use std::ffi::{CStr, CString, c_char, c_uint, c_void};
use std::sync::Arc;

/// The most blocks that the hardware launches in y or z.
const MAX_GRID_HEIGHT: u32 = 65535;

const LIMIT_STACK_SIZE: c_uint = 0;

/// All the private memory that a thread can have.
const MAX_STACK_SIZE: usize = 512 << 10;

optional_functions! {
    set_limit = cuCtxSetLimit(c_uint, usize);
    launch_cooperative = cuLaunchCooperativeKernel(
        CuFunction, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, CuStream,
        *const *const c_void
    );
}

/// The driver sets this much aside for every thread that the GPU can hold.
pub fn set_stack_size(gpu: &Current, size: usize) -> Result<()> {
    if size > MAX_STACK_SIZE {
        return Err(Error::OutOfResources(format!(
            "a thread's stack has at most {MAX_STACK_SIZE} bytes"
        )));
    }
    // SAFETY: it has no preconditions.
    gpu.check(unsafe { set_limit(gpu)?(LIMIT_STACK_SIZE, size) })
}

/// Has the driver turn PTX into machine code, which it keeps in a cache of its own.
pub fn assemble(gpu: &Current, ptx: &[u8]) -> Result<CuModule> {
    let _visit = exit::ASSEMBLER.enter()?;
    let text = [ptx, b"\0"].concat();
    let mut log = vec![0u8; 8192];
    let options = [JIT_ERROR_LOG, JIT_ERROR_LOG_SIZE];
    let mut values = [log.as_mut_ptr() as usize, log.len() - 1];
    let mut module = CuModule::default();
    // SAFETY: the text ends in a NUL, and the two options describe `log`.
    let status = unsafe {
        let text = text.as_ptr().cast();
        (gpu.load_module)(&mut module, text, 2, options.as_ptr(), values.as_mut_ptr())
    };
    exit::guard_assembler();
    match status {
        Status::INVALID_PTX | Status::UNSUPPORTED_PTX_VERSION | Status::JIT_COMPILER_NOT_FOUND => {
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default();
            Err(Error::Build(format!(
                "error: the NVIDIA driver refused the program: {}\n{}",
                gpu.describe(status),
                log.to_string_lossy()
            )))
        }
        _ => gpu.check(status).map(|()| module),
    }
}

pub struct Module {
    context: &'static Context,
    handle: CuModule,
    header: Header,
}

impl Module {
    pub fn load(context: &'static Context, ptx: &[u8]) -> Result<Self> {
        Ok(Self {
            context,
            handle: assemble(&context.enter()?, ptx)?,
            header: Header::read(ptx),
        })
    }
}

/// Calls `lookup` with the C string that PTX has for `name`.
fn find(gpu: &Current, name: &str, lookup: impl FnOnce(*const c_char) -> Status) -> Result<()> {
    let symbol = CString::new(nvptx::symbol(name)).unwrap_or_default();
    match lookup(symbol.as_ptr()) {
        Status::NOT_FOUND => Err(Error::NoSuchSymbol(name.into())),
        status => gpu.check(status),
    }
}

impl backend::Module for Module {
    fn function(self: Arc<Self>, kernel: &KernelInfo) -> Result<Arc<dyn backend::Function>> {
        let gpu = self.context.enter()?;
        let mut handle = CuFunction::default();
        // SAFETY: the module is loaded, and the pointers are to live values.
        find(&gpu, &kernel.name, |symbol| unsafe {
            (gpu.function)(&mut handle, self.handle, symbol)
        })?;
        let attribute = |which| {
            // SAFETY: the function is loaded, and the pointer is to a live value.
            gpu.get(|out| unsafe { (gpu.function_attribute)(out, which, handle) })
                .map(|value| value as u32)
        };
        let declared = attribute(FunctionAttribute::SharedSize)?;
        let max_shared_size = self.context.shared_memory_size.saturating_sub(declared);
        // Without this a launch gets at most 48 KiB. It reserves nothing.
        let limit = FunctionAttribute::MaxDynamicSharedSize;
        // SAFETY: the function is loaded.
        gpu.check(unsafe { (gpu.set_function_attribute)(handle, limit, max_shared_size as i32) })?;
        let params = kernel.params.iter().filter(|param| param.size > 0);
        Ok(Arc::new(Function {
            handle,
            offsets: params.map(|param| param.offset as usize).collect(),
            max_shared_size,
            limits: KernelLimits {
                max_group_size: attribute(FunctionAttribute::MaxThreadsPerBlock)?,
                private_size: attribute(FunctionAttribute::LocalSize)?,
                registers: attribute(FunctionAttribute::Registers)?,
            },
            solos: Solos::default(),
            module: self,
        }))
    }

    fn variable(&self, _index: usize, name: &str) -> Result<Address> {
        let gpu = self.context.enter()?;
        let (mut address, mut size) = (0, 0);
        // SAFETY: the module is loaded, and the pointers are to live values.
        find(&gpu, name, |symbol| unsafe {
            (gpu.variable)(&mut address, &mut size, self.handle, symbol)
        })?;
        Ok(address)
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        if let Ok(gpu) = self.context.enter() {
            // SAFETY: launches hold their function, which holds the module.
            unsafe { (gpu.unload_module)(self.handle) };
        }
    }
}

pub struct Function {
    solos: Solos,
    module: Arc<Module>,
    handle: CuFunction,
    /// Where the PTX parameters lie in the argument block.
    offsets: Box<[usize]>,
    max_shared_size: u32,
    limits: KernelLimits,
}

impl backend::Function for Function {
    fn limits(&self) -> KernelLimits {
        self.limits
    }
}

impl Function {
    pub fn of(launch: &Launch) -> Result<&Self> {
        let function: &dyn Any = &*launch.function;
        function.downcast_ref().ok_or_else(foreign)
    }

    /// `grid_barrier` is for a cooperative launch.
    ///
    /// # Safety
    /// The memory that the arguments name stays valid until the stream has passed the launch.
    pub unsafe fn launch(
        &self,
        gpu: &Current,
        outlet: Outlet,
        launch: &Launch,
        grid_barrier: Address,
    ) -> Result<()> {
        let shared_size = self.module.header.reserved_local_size + launch.dynamic_local_size;
        if shared_size > self.max_shared_size {
            return Err(Error::OutOfResources(format!(
                "{} needs {shared_size} bytes of dynamic local memory, and {} are left",
                launch.kernel.info().name,
                self.max_shared_size
            )));
        }
        let grid = &launch.grid;
        let last_group = launch.last_group();
        let mut params = SmallVec::<[*const c_void; 128]>::new();
        let args = self.offsets.iter().map(|&at| launch.args[at..].as_ptr());
        params.extend(args.map(<*const u8>::cast));
        let spans =
            |d: usize, most| spans(grid.group_count[d], grid.group_size[d], last_group[d], most);
        for z in spans(2, MAX_GRID_HEIGHT) {
            for y in spans(1, MAX_GRID_HEIGHT) {
                for x in spans(0, u32::MAX) {
                    let hidden = Hidden {
                        global_offset: grid.offset,
                        printf_buffer: launch.printf_address(),
                        enqueue_log: launch.enqueue_log,
                        heap: launch.heap_address(),
                        grid_barrier,
                        team_member: launch.team_address(),
                        group_count: grid.group_count,
                        first_group: [x, y, z].map(|span| span.first),
                        whole_group: grid.group_size.map(|size| size as u16),
                        last_group: last_group.map(|size| size as u16),
                        work_dim: grid.dimensions as u16,
                        zero: 0,
                    };
                    let dispatch = Dispatch {
                        function: self.handle,
                        blocks: [
                            x.count.div_ceil(self.module.header.groups_per_block),
                            y.count,
                            z.count,
                        ],
                        threads: [x, y, z].map(|span| span.size),
                        shared_size,
                    };
                    params.push((&raw const hidden).cast());
                    // SAFETY: these are the kernel's parameters; the rest is passed on from the caller.
                    unsafe {
                        match launch.cooperative {
                            true => dispatch.start_together(gpu, outlet.open(gpu)?, &params),
                            false => (self.solos.start(gpu, outlet, &dispatch, &params))
                                .unwrap_or_else(|| dispatch.start(gpu, outlet.open(gpu)?, &params)),
                        }
                    }?;
                    params.pop();
                }
            }
        }
        Ok(())
    }
}

/// The groups of one hardware launch in one dimension.
#[derive(Clone, Copy)]
struct Span {
    first: u32,
    count: u32,
    size: u32,
}

/// Cuts `count` groups into runs of one size and at most `most` groups.
fn spans(count: u32, size: u32, last_size: u32, most: u32) -> impl Iterator<Item = Span> {
    let whole = count - u32::from(last_size != size);
    let runs = (0..whole).step_by(most as usize).map(move |first| Span {
        first,
        count: most.min(whole - first),
        size,
    });
    runs.chain((whole < count).then_some(Span {
        first: whole,
        count: 1,
        size: last_size,
    }))
}

/// One launch of the hardware.
pub struct Dispatch {
    pub function: CuFunction,
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
    pub shared_size: u32,
}

impl Dispatch {
    /// # Safety
    /// `params` points to a value for each parameter, and the kernel is safe to run with them.
    pub unsafe fn start(
        &self,
        gpu: &Current,
        stream: CuStream,
        params: &[*const c_void],
    ) -> Result<()> {
        let ([bx, by, bz], [tx, ty, tz]) = (self.blocks, self.threads);
        let (function, shared) = (self.function, self.shared_size);
        let (params, extra) = (params.as_ptr(), std::ptr::null());
        // SAFETY: passed on from the caller. The driver copies the values before it returns.
        gpu.check(unsafe {
            (gpu.launch)(
                function, bx, by, bz, tx, ty, tz, shared, stream, params, extra,
            )
        })
    }

    /// Starts all blocks at once, or fails.
    ///
    /// # Safety
    /// That of `start`.
    unsafe fn start_together(
        &self,
        gpu: &Current,
        stream: CuStream,
        params: &[*const c_void],
    ) -> Result<()> {
        let ([bx, by, bz], [tx, ty, tz]) = (self.blocks, self.threads);
        let (launch, shared) = (launch_cooperative(gpu)?, self.shared_size);
        // SAFETY: as in `start`.
        gpu.check(unsafe {
            launch(
                self.function,
                bx,
                by,
                bz,
                tx,
                ty,
                tz,
                shared,
                stream,
                params.as_ptr(),
            )
        })
    }
}
