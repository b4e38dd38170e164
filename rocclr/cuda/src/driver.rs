//! The part of the CUDA driver API that the device uses, bound when the library is loaded.

use crate::status::Status;
use libloading::Library;
use std::ffi::{c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

/// The driver's soname.
pub const LIBRARY: &str = "libcuda.so.1";

/// Where NixOS keeps it, outside the loader's search path.
const NIXOS_LIBRARY: &str = "/run/opengl-driver/lib/libcuda.so.1";

macro_rules! handles {
    ($($name:ident),*) => {$(
        /// An opaque handle of the driver, which any thread may use.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name(usize);
    )*};
}

handles!(CuContext, CuStream, CuEvent, CuModule, CuFunction);

/// One side of a [`Copy3d`].
#[repr(C)]
#[derive(Default)]
pub struct CopySide {
    pub origin: [usize; 3],
    pub mip_level: usize,
    pub memory_type: c_uint,
    pub host: usize,
    pub address: u64,
    pub array: usize,
    pub reserved: usize,
    pub pitch: usize,
    pub rows: usize,
}

/// `CUDA_MEMCPY3D`.
#[repr(C)]
pub struct Copy3d {
    pub from: CopySide,
    pub to: CopySide,
    pub extent: [usize; 3],
}

const _: () = assert!(size_of::<Copy3d>() == 200);

pub const MEMORY_TYPE_UNIFIED: c_uint = 4;
pub const HOST_PORTABLE_AND_MAPPED: c_uint = 1 | 2;
pub const ATTACH_GLOBAL: c_uint = 1;
pub const STREAM_NON_BLOCKING: c_uint = 1;
pub const EVENT_BLOCKING_SYNC: c_uint = 1;
pub const EVENT_DISABLE_TIMING: c_uint = 2;
pub const CAPTURE_MODE_RELAXED: c_uint = 2;
pub const JIT_ERROR_LOG: c_uint = 5;
pub const JIT_ERROR_LOG_SIZE: c_uint = 6;

/// `CUdevice_attribute`.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum DeviceAttribute {
    MaxThreadsPerBlock = 1,
    MaxBlockX = 2,
    MaxBlockY = 3,
    MaxBlockZ = 4,
    MaxGridX = 5,
    ConstantMemory = 9,
    MaxRegistersPerBlock = 12,
    ClockKhz = 13,
    Multiprocessors = 16,
    Ecc = 32,
    PciBus = 33,
    PciDevice = 34,
    MemoryClockKhz = 36,
    MemoryBusWidth = 37,
    L2Size = 38,
    MaxThreadsPerMultiprocessor = 39,
    PciDomain = 50,
    Major = 75,
    Minor = 76,
    PageableMemoryAccess = 88,
    ConcurrentManagedAccess = 89,
    CooperativeLaunch = 95,
    MaxSharedPerBlock = 97,
    VirtualMemory = 102,
    MaxBlocksPerMultiprocessor = 106,
    DmaBuf = 124,
}

/// `CUfunction_attribute`.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum FunctionAttribute {
    MaxThreadsPerBlock = 0,
    SharedSize = 1,
    LocalSize = 3,
    Registers = 4,
    MaxDynamicSharedSize = 8,
}

/// Why there is no [`Driver`].
pub enum LoadError {
    /// The dynamic loader's message.
    Library(String),
    /// The library lacks this function.
    Symbol(&'static str),
}

macro_rules! functions {
    ($($field:ident = $symbol:ident($($parameter:ty),*);)*) => {
        /// The driver's functions. The library stays loaded until the process ends.
        pub struct Driver {
            library: &'static Library,
            $(pub $field: unsafe extern "C" fn($($parameter),*) -> Status,)*
        }

        impl Driver {
            fn bind(library: &'static Library) -> Result<Self, LoadError> {
                Ok(Self {library, $(
                    // SAFETY: the field's type is the function's documented prototype.
                    $field: *unsafe { library.get(stringify!($symbol).as_bytes()) }
                        .map_err(|_| LoadError::Symbol(stringify!($symbol)))?,
                )*})
            }
        }
    };
}

/// Declares functions that a driver may lack, each bound at its first use. In any file,
/// `optional_functions! { name = cuSymbol(TYPES); }` lets one call `name(&driver)?(ARGUMENTS)`.
macro_rules! optional_functions {
    ($($name:ident = $symbol:ident($($parameter:ty),*);)*) => {$(
        fn $name(
            driver: &$crate::driver::Driver,
        ) -> rocclr_core::Result<unsafe extern "C" fn($($parameter),*) -> $crate::status::Status> {
            type Function = unsafe extern "C" fn($($parameter),*) -> $crate::status::Status;
            static BOUND: std::sync::OnceLock<Option<Function>> = std::sync::OnceLock::new();
            // SAFETY: the type is the function's documented prototype.
            unsafe { driver.bind_late(&BOUND, stringify!($symbol)) }
        }
    )*};
}

pub(crate) use optional_functions;

functions! {
    init = cuInit(c_uint);
    version = cuDriverGetVersion(*mut c_int);
    error_name = cuGetErrorName(Status, *mut *const c_char);
    error_text = cuGetErrorString(Status, *mut *const c_char);

    device_count = cuDeviceGetCount(*mut c_int);
    device = cuDeviceGet(*mut c_int, c_int);
    device_name = cuDeviceGetName(*mut c_char, c_int, c_int);
    device_uuid = cuDeviceGetUuid(*mut [u8; 16], c_int);
    device_memory = cuDeviceTotalMem_v2(*mut usize, c_int);
    device_attribute = cuDeviceGetAttribute(*mut c_int, DeviceAttribute, c_int);

    retain_primary = cuDevicePrimaryCtxRetain(*mut CuContext, c_int);
    current_context = cuCtxGetCurrent(*mut CuContext);
    push_context = cuCtxPushCurrent_v2(CuContext);
    pop_context = cuCtxPopCurrent_v2(*mut CuContext);
    priority_range = cuCtxGetStreamPriorityRange(*mut c_int, *mut c_int);
    exchange_capture_mode = cuThreadExchangeStreamCaptureMode(*mut c_uint);

    memory_info = cuMemGetInfo_v2(*mut usize, *mut usize);
    allocate = cuMemAlloc_v2(*mut u64, usize);
    allocate_managed = cuMemAllocManaged(*mut u64, usize, c_uint);
    allocate_host = cuMemHostAlloc(*mut u64, usize, c_uint);
    free = cuMemFree_v2(u64);
    free_host = cuMemFreeHost(u64);
    copy = cuMemcpyAsync(u64, u64, usize, CuStream);
    copy_3d = cuMemcpy3DAsync_v2(*const Copy3d, CuStream);
    fill_8 = cuMemsetD8Async(u64, u8, usize, CuStream);

    create_stream = cuStreamCreateWithPriority(*mut CuStream, c_uint, c_int);
    destroy_stream = cuStreamDestroy_v2(CuStream);
    query_stream = cuStreamQuery(CuStream);
    wait_event = cuStreamWaitEvent(CuStream, CuEvent, c_uint);

    create_event = cuEventCreate(*mut CuEvent, c_uint);
    destroy_event = cuEventDestroy_v2(CuEvent);
    record_event = cuEventRecord(CuEvent, CuStream);
    query_event = cuEventQuery(CuEvent);
    synchronize_event = cuEventSynchronize(CuEvent);
    elapsed = cuEventElapsedTime(*mut f32, CuEvent, CuEvent);

    load_module = cuModuleLoadDataEx(*mut CuModule, *const c_char, c_uint, *const c_uint, *mut usize);
    unload_module = cuModuleUnload(CuModule);
    function = cuModuleGetFunction(*mut CuFunction, CuModule, *const c_char);
    variable = cuModuleGetGlobal_v2(*mut u64, *mut usize, CuModule, *const c_char);
    function_attribute = cuFuncGetAttribute(*mut c_int, FunctionAttribute, CuFunction);
    set_function_attribute = cuFuncSetAttribute(CuFunction, FunctionAttribute, c_int);
    launch = cuLaunchKernel(
        CuFunction, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, CuStream,
        *const *const c_void, *const *const c_void
    );
}

impl Driver {
    /// Loads the library, without initialising it.
    pub fn load() -> Result<Self, LoadError> {
        // SAFETY: the driver's initialisers make no demands on the process.
        let library = unsafe {
            Library::new(LIBRARY).or_else(|error| Library::new(NIXOS_LIBRARY).map_err(|_| error))
        };
        let library = library.map_err(|error| LoadError::Library(error.to_string()))?;
        Self::bind(Box::leak(Box::new(library)))
    }

    /// The function `symbol`, which is looked up only if `bound` is not set yet.
    ///
    /// # Safety
    /// `F` is its prototype.
    pub unsafe fn bind_late<F: Copy>(
        &self,
        bound: &OnceLock<Option<F>>,
        symbol: &str,
    ) -> rocclr_core::Result<F> {
        // SAFETY: passed on from the caller.
        let find = || Some(*unsafe { self.library.get::<F>(symbol.as_bytes()) }.ok()?);
        let lacks = || {
            rocclr_core::Error::Unsupported(format!(
                "the NVIDIA driver is too old: it lacks {symbol}"
            ))
        };
        bound.get_or_init(find).ok_or_else(lacks)
    }
}
