//! How work-items work together: atomics, sub-groups, collective functions and shared variables.

use crate::area::{Area, V1, V3, answer};
use crate::boundary::NameVersion;
use crate::dispatch::TABLE;
use opencl_sys::*;
use std::ffi::c_void;

pub const AREA: Area = Area {
    offers: &[
        NameVersion("cl_ext_float_atomics", V1),
        NameVersion("cl_khr_global_int32_base_atomics", V1),
        NameVersion("cl_khr_global_int32_extended_atomics", V1),
        NameVersion("cl_khr_int64_base_atomics", V1),
        NameVersion("cl_khr_int64_extended_atomics", V1),
        NameVersion("cl_khr_local_int32_base_atomics", V1),
        NameVersion("cl_khr_local_int32_extended_atomics", V1),
        NameVersion("cl_khr_subgroup_ballot", V1),
        NameVersion("cl_khr_subgroup_clustered_reduce", V1),
        NameVersion("cl_khr_subgroup_extended_types", V1),
        NameVersion("cl_khr_subgroup_non_uniform_arithmetic", V1),
        NameVersion("cl_khr_subgroup_non_uniform_vote", V1),
        NameVersion("cl_khr_subgroup_rotate", V1),
        NameVersion("cl_khr_subgroup_shuffle", V1),
        NameVersion("cl_khr_subgroup_shuffle_relative", V1),
        NameVersion("cl_khr_subgroups", V1),
        NameVersion("__opencl_c_atomic_order_acq_rel", V3),
        NameVersion("__opencl_c_atomic_order_seq_cst", V3),
        NameVersion("__opencl_c_atomic_scope_all_devices", V3),
        NameVersion("__opencl_c_atomic_scope_device", V3),
        NameVersion("__opencl_c_ext_fp32_global_atomic_add", V1),
        NameVersion("__opencl_c_ext_fp32_global_atomic_min_max", V1),
        NameVersion("__opencl_c_ext_fp32_local_atomic_add", V1),
        NameVersion("__opencl_c_ext_fp32_local_atomic_min_max", V1),
        NameVersion("__opencl_c_ext_fp64_global_atomic_add", V1),
        NameVersion("__opencl_c_ext_fp64_global_atomic_min_max", V1),
        NameVersion("__opencl_c_ext_fp64_local_atomic_add", V1),
        NameVersion("__opencl_c_ext_fp64_local_atomic_min_max", V1),
        NameVersion("__opencl_c_generic_address_space", V3),
        NameVersion("__opencl_c_program_scope_global_variables", V3),
        NameVersion("__opencl_c_subgroups", V3),
        NameVersion("__opencl_c_work_group_collective_functions", V3),
    ],
    device_info: |device, name| {
        let info = device.core.info();
        match name {
            CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => answer(ATOMICS),
            CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => {
                answer(ATOMICS | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM)
            }
            CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT
            | CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT => answer(REAL_ATOMICS),
            CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT => answer(0u64),
            CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT
            | CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT
            | CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => answer(true),
            CL_DEVICE_MAX_NUM_SUB_GROUPS => answer(info.max_group_size.div_ceil(info.wave_size)),
            CL_DEVICE_LOCAL_MEM_SIZE => answer(u64::from(info.local_memory_size - RESERVED_LOCAL)),
            CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => {
                answer(MAX_VARIABLE_SIZE)
            }
            _ => None,
        }
    },
    function: |name| {
        let query = TABLE.clGetKernelSubGroupInfoKHR?;
        (name == b"clGetKernelSubGroupInfoKHR").then_some(query as *mut c_void)
    },
    ..Area::EMPTY
};

/// Local memory that is not advertised. It holds the work-group functions' scratch memory and any
/// padding, even in a kernel that takes all the rest.
const RESERVED_LOCAL: u32 = 1024;

/// The same on all devices, because a program is compiled once for all.
const MAX_VARIABLE_SIZE: usize = 64 << 20;

const ATOMICS: cl_device_atomic_capabilities = CL_DEVICE_ATOMIC_ORDER_RELAXED
    | CL_DEVICE_ATOMIC_ORDER_ACQ_REL
    | CL_DEVICE_ATOMIC_ORDER_SEQ_CST
    | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
    | CL_DEVICE_ATOMIC_SCOPE_DEVICE
    | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;

const CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4231;
const CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4232;
const CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4233;

/// Loads and stores, sums, and minima and maxima: in global memory, and from bit 16 in local.
const REAL_ATOMICS: cl_bitfield = 0b111 << 16 | 0b111;

/// The macros of this area that do not follow from its offers.
pub fn macros(language: cl_version) -> Vec<String> {
    if version_major(language) < 2 {
        return Vec::new();
    }
    // Unlike the features of OpenCL C 3.0, an extension's also exist in 2.0.
    let features = AREA.offers.iter().map(|offer| offer.0);
    features
        .filter(|name| language < V3 && name.starts_with("__opencl_c_ext_"))
        .map(|name| format!("-D{name}"))
        .chain([format!(
            "-DCL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE={MAX_VARIABLE_SIZE}"
        )])
        .collect()
}
