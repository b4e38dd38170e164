//! `clGetDeviceInfo`.

use super::{BASE_ALIGNMENT, Device, features, hardware};
use crate::area::AREAS;
use crate::boundary::{NameVersion, Query, Ref};
use crate::error::{INVALID_VALUE, Result};
use crate::platform::{self, PLATFORM};
use crate::queue;
use opencl_sys::*;
use rocclr::DeviceKind;
use rocclr_version::{OPENCL_BUILD, PROJECT};

/// The specification's minimum. The core's buffer is several times as large, but holds records.
const PRINTF_BYTES: usize = 1 << 20;

/// A constant argument is an ordinary device address, and larger ones work too. But some programs
/// allocate as much as this limit says, several times over.
const CONSTANT_BYTES: u64 = 256 << 20;

/// More work too, but a kernel that reads through thousands of pointers takes minutes to compile.
const CONSTANT_ARGS: u32 = 128;

/// A date on which no test suite existed: the platform is not certified.
const NO_CONFORMANCE: &str = "v0000-01-01-00";

pub fn info(device: Ref<Device>, name: cl_device_info, query: Query) -> Result<()> {
    let info = device.core.info();
    let native_width = |bytes: u32| (info.vector_bytes / bytes).clamp(1, 16);
    match name {
        CL_DEVICE_TYPE => query.answer(device.kind()),
        CL_DEVICE_NAME => query.answer(&info.name),
        CL_DEVICE_VENDOR => query.answer(&info.vendor),
        CL_DEVICE_VENDOR_ID => query.answer(info.vendor_id),
        CL_DEVICE_PLATFORM => query.answer(&*PLATFORM),
        CL_DEVICE_PROFILE => query.answer(platform::PROFILE),
        CL_DEVICE_VERSION => query.answer(platform::version_text()),
        CL_DEVICE_NUMERIC_VERSION => query.answer(platform::VERSION),
        CL_DRIVER_VERSION => query.answer(format!("{PROJECT} (build {OPENCL_BUILD})")),
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => query.answer(NO_CONFORMANCE),
        CL_DEVICE_REFERENCE_COUNT => query.answer(device.reference_count()),
        CL_DEVICE_AVAILABLE
        | CL_DEVICE_COMPILER_AVAILABLE
        | CL_DEVICE_LINKER_AVAILABLE
        | CL_DEVICE_ENDIAN_LITTLE
        | CL_DEVICE_PREFERRED_INTEROP_USER_SYNC => query.answer(true),

        CL_DEVICE_EXTENSIONS => query.answer(features::names(&features::extensions(&device))),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => query.answer(features::extensions(&device)),
        CL_DEVICE_OPENCL_C_FEATURES => query.answer(features::language_features()),
        CL_DEVICE_OPENCL_C_VERSION => query.answer(format!("OpenCL C 1.2 {}", platform::NAME)),
        CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR => query.answer(make_version(1, 2, 0)),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => {
            query.answer(features::LANGUAGES.map(|version| NameVersion("OpenCL C", version)))
        }
        CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT => query.answer(true),

        CL_DEVICE_MAX_COMPUTE_UNITS => query.answer(device.compute_units()),
        CL_DEVICE_MAX_CLOCK_FREQUENCY => query.answer(info.clock_khz / 1000),
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => query.answer(3u32),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => query.answer(info.max_group_size as usize),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => query.answer(
            info.max_group_dims
                .map(|size| size.min(info.max_group_size) as usize),
        ),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => query.answer(info.wave_size as usize),
        CL_DEVICE_MAX_PARAMETER_SIZE => query.answer(info.max_args_size as usize),
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => query.answer(queue::SUPPORTED_FLAGS),
        CL_DEVICE_PROFILING_TIMER_RESOLUTION => query.answer(1usize),
        CL_DEVICE_PRINTF_BUFFER_SIZE => query.answer(PRINTF_BYTES),

        // Every device fills its SIMD lanes with work-items, so scalar code suits it best.
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR..=CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE => {
            query.answer(1u32)
        }
        CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR => query.answer(native_width(1)),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT => query.answer(native_width(2)),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_INT | CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT => {
            query.answer(native_width(4))
        }
        CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG | CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE => {
            query.answer(native_width(8))
        }

        CL_DEVICE_ADDRESS_BITS => query.answer(rocclr::Address::BITS),
        CL_DEVICE_GLOBAL_MEM_SIZE => query.answer(info.memory_size),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE => query.answer(info.max_allocation),
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => query.answer(8 * BASE_ALIGNMENT as u32),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => query.answer(BASE_ALIGNMENT as u32),
        CL_DEVICE_HOST_UNIFIED_MEMORY => query.answer(info.shares_host_memory),
        CL_DEVICE_ERROR_CORRECTION_SUPPORT => query.answer(info.error_correction),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => query.answer(CL_READ_WRITE_CACHE),
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => query.answer(info.cache_size),
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => query.answer(info.cache_line),
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => query.answer(info.max_allocation.min(CONSTANT_BYTES)),
        CL_DEVICE_MAX_CONSTANT_ARGS => query.answer(CONSTANT_ARGS),
        CL_DEVICE_LOCAL_MEM_TYPE if info.kind == DeviceKind::Cpu => query.answer(CL_GLOBAL),
        CL_DEVICE_LOCAL_MEM_TYPE => query.answer(CL_LOCAL),

        _ => {
            let answer = AREAS
                .iter()
                .find_map(|area| (area.device_info)(&device, name))
                .or_else(|| hardware::describe(device.core, name));
            query.answer(answer.ok_or(INVALID_VALUE)?)
        }
    }
}
