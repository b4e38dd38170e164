//! How work-items work together: atomics, sub-groups, collective functions and shared variables.

use crate::area::{Area, V1, V3, answer};
use crate::boundary::NameVersion;
use crate::device::features::has;
use opencl_sys::*;

pub const AREA: Area = Area {
    offers: &[
        NameVersion("cl_khr_global_int32_base_atomics", V1),
        NameVersion("cl_khr_global_int32_extended_atomics", V1),
        NameVersion("cl_khr_int64_base_atomics", V1),
        NameVersion("cl_khr_int64_extended_atomics", V1),
        NameVersion("cl_khr_local_int32_base_atomics", V1),
        NameVersion("cl_khr_local_int32_extended_atomics", V1),
        NameVersion("cl_khr_subgroup_ballot", V1),
        NameVersion("cl_khr_subgroup_non_uniform_vote", V1),
        NameVersion("cl_khr_subgroup_shuffle", V1),
        NameVersion("cl_khr_subgroup_shuffle_relative", V1),
        NameVersion("__opencl_c_atomic_order_acq_rel", V3),
        NameVersion("__opencl_c_atomic_order_seq_cst", V3),
        NameVersion("__opencl_c_atomic_scope_all_devices", V3),
        NameVersion("__opencl_c_atomic_scope_device", V3),
        NameVersion("__opencl_c_subgroups", V3),
    ],
    device_info: |device, name| match name {
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => answer(atomic_capabilities()),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => {
            answer(atomic_capabilities() | CL_DEVICE_ATOMIC_ORDER_ACQ_REL)
        }
        CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT => answer(has("generic_address_space")),
        CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT => {
            answer(has("work_group_collective_functions"))
        }
        CL_DEVICE_MAX_NUM_SUB_GROUPS => {
            let info = device.core.info();
            answer(info.max_group_size.div_ceil(info.wave_size))
        }
        CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => answer(false),
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => {
            answer(0usize)
        }
        _ => None,
    },
    ..Area::EMPTY
};

/// The memory orders and scopes of atomic operations.
fn atomic_capabilities() -> cl_device_atomic_capabilities {
    let optional = [
        ("atomic_order_acq_rel", CL_DEVICE_ATOMIC_ORDER_ACQ_REL),
        ("atomic_order_seq_cst", CL_DEVICE_ATOMIC_ORDER_SEQ_CST),
        ("atomic_scope_device", CL_DEVICE_ATOMIC_SCOPE_DEVICE),
        (
            "atomic_scope_all_devices",
            CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES,
        ),
    ];
    let mandatory = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
    let offered = optional.into_iter().filter(|(name, _)| has(name));
    offered.fold(mandatory, |all, (_, bit)| all | bit)
}
