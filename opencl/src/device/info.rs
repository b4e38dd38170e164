//! `clGetDeviceInfo`.

use super::{BASE_ALIGNMENT, Device, features};
use crate::boundary::{EMPTY, NULL, NameVersion, Query, Ref};
use crate::error::{INVALID_VALUE, Result};
use crate::platform::{self, PLATFORM};
use crate::queue;
use opencl_sys::*;
use rocclr::DeviceKind;
use rocclr_version::{OPENCL_BUILD, PROJECT};

const IEEE_754: cl_device_fp_config =
    CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;

/// The specification's minimum. The core's buffer is several times as large, but holds records.
const PRINTF_BYTES: usize = 1 << 20;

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
        CL_DEVICE_REFERENCE_COUNT => query.answer(1u32),
        CL_DEVICE_AVAILABLE
        | CL_DEVICE_COMPILER_AVAILABLE
        | CL_DEVICE_LINKER_AVAILABLE
        | CL_DEVICE_ENDIAN_LITTLE
        | CL_DEVICE_PREFERRED_INTEROP_USER_SYNC => query.answer(true),

        CL_DEVICE_EXTENSIONS => query.answer(features::extension_names()),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => query.answer(features::extensions()),
        CL_DEVICE_OPENCL_C_FEATURES => query.answer(features::language_features()),
        CL_DEVICE_OPENCL_C_VERSION => query.answer(format!("OpenCL C 1.2 {}", platform::NAME)),
        CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR => query.answer(make_version(1, 2, 0)),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => {
            query.answer(features::LANGUAGES.map(|version| NameVersion("OpenCL C", version)))
        }
        CL_DEVICE_SINGLE_FP_CONFIG => query.answer(IEEE_754 | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
        CL_DEVICE_DOUBLE_FP_CONFIG => query.answer(IEEE_754),
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => query.answer(features::atomic_capabilities()),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => {
            query.answer(features::atomic_capabilities() | CL_DEVICE_ATOMIC_ORDER_ACQ_REL)
        }
        CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT => {
            query.answer(features::has("generic_address_space"))
        }
        CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT => {
            query.answer(features::has("work_group_collective_functions"))
        }
        CL_DEVICE_IMAGE_SUPPORT => query.answer(features::has("images")),
        CL_DEVICE_PIPE_SUPPORT => query.answer(features::has("pipes")),

        CL_DEVICE_MAX_COMPUTE_UNITS => query.answer(info.compute_units),
        CL_DEVICE_MAX_CLOCK_FREQUENCY => query.answer(info.clock_khz / 1000),
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => query.answer(3u32),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => query.answer(info.max_group_size as usize),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => query.answer(
            info.max_group_dims
                .map(|size| size.min(info.max_group_size) as usize),
        ),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => query.answer(info.wave_size as usize),
        CL_DEVICE_MAX_NUM_SUB_GROUPS => query.answer(
            u32::from(features::has("subgroups")) * info.max_group_size.div_ceil(info.wave_size),
        ),
        CL_DEVICE_MAX_PARAMETER_SIZE => query.answer(info.max_args_size as usize),
        CL_DEVICE_EXECUTION_CAPABILITIES => query.answer(CL_EXEC_KERNEL),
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
        // A constant argument is an ordinary device address.
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => query.answer(info.max_allocation),
        CL_DEVICE_MAX_CONSTANT_ARGS => query.answer(info.max_args_size / 8),
        CL_DEVICE_LOCAL_MEM_SIZE => query.answer(u64::from(info.local_memory_size)),
        CL_DEVICE_LOCAL_MEM_TYPE if info.kind == DeviceKind::Cpu => query.answer(CL_GLOBAL),
        CL_DEVICE_LOCAL_MEM_TYPE => query.answer(CL_LOCAL),

        _ => absent_feature(name, query),
    }
}

/// The limits of what no device has: zero or empty, in the type of each query.
fn absent_feature(name: cl_device_info, query: Query) -> Result<()> {
    match name {
        CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT
        | CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => query.answer(false),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF
        | CL_DEVICE_MAX_READ_IMAGE_ARGS
        | CL_DEVICE_MAX_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_SAMPLERS
        | CL_DEVICE_IMAGE_PITCH_ALIGNMENT
        | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT
        | CL_DEVICE_MAX_PIPE_ARGS
        | CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS
        | CL_DEVICE_PIPE_MAX_PACKET_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        | CL_DEVICE_MAX_ON_DEVICE_QUEUES
        | CL_DEVICE_MAX_ON_DEVICE_EVENTS
        | CL_DEVICE_PARTITION_MAX_SUB_DEVICES
        | CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => query.answer(0u32),
        CL_DEVICE_IMAGE2D_MAX_WIDTH..=CL_DEVICE_IMAGE3D_MAX_DEPTH
        | CL_DEVICE_IMAGE_MAX_BUFFER_SIZE
        | CL_DEVICE_IMAGE_MAX_ARRAY_SIZE
        | CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE
        | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => query.answer(0usize),
        CL_DEVICE_HALF_FP_CONFIG
        | CL_DEVICE_SVM_CAPABILITIES
        | CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES
        | CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES
        | CL_DEVICE_PARTITION_AFFINITY_DOMAIN => query.answer(0u64),
        CL_DEVICE_PARENT_DEVICE | CL_DEVICE_PARTITION_PROPERTIES => query.answer(NULL),
        CL_DEVICE_IL_VERSION | CL_DEVICE_BUILT_IN_KERNELS => query.answer(""),
        CL_DEVICE_ILS_WITH_VERSION
        | CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION
        | CL_DEVICE_PARTITION_TYPE => query.answer(EMPTY),
        _ => Err(INVALID_VALUE),
    }
}
