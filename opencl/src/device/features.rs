//! What every device offers. The queries and the compiler's arguments all derive from here.

use crate::boundary::NameVersion;
use opencl_sys::*;
use rocclr_version::OPENCL_API;
use std::ffi::OsString;

const V1: cl_version = make_version(1, 0, 0);
const V3: cl_version = make_version(3, 0, 0);

/// The versions of OpenCL C.
pub const LANGUAGES: [cl_version; 4] = [V1, make_version(1, 1, 0), make_version(1, 2, 0), V3];

/// Marks the optional features of OpenCL C 3.0 among the extensions in [`OFFERED`].
const FEATURE_PREFIX: &str = "__opencl_c_";

const OFFERED: &[NameVersion] = &[
    NameVersion("cl_khr_byte_addressable_store", V1),
    NameVersion("cl_khr_create_command_queue", V1),
    NameVersion("cl_khr_extended_versioning", V1),
    NameVersion("cl_khr_fp64", V1),
    NameVersion("cl_khr_global_int32_base_atomics", V1),
    NameVersion("cl_khr_global_int32_extended_atomics", V1),
    NameVersion("cl_khr_icd", V1),
    NameVersion("cl_khr_int64_base_atomics", V1),
    NameVersion("cl_khr_int64_extended_atomics", V1),
    NameVersion("cl_khr_local_int32_base_atomics", V1),
    NameVersion("cl_khr_local_int32_extended_atomics", V1),
    NameVersion("cl_khr_subgroup_ballot", V1),
    NameVersion("cl_khr_subgroup_non_uniform_vote", V1),
    NameVersion("cl_khr_subgroup_shuffle", V1),
    NameVersion("cl_khr_subgroup_shuffle_relative", V1),
    NameVersion("cl_khr_suggested_local_work_size", V1),
    NameVersion("__opencl_c_atomic_order_acq_rel", V3),
    NameVersion("__opencl_c_atomic_order_seq_cst", V3),
    NameVersion("__opencl_c_atomic_scope_all_devices", V3),
    NameVersion("__opencl_c_atomic_scope_device", V3),
    NameVersion("__opencl_c_fp64", V3),
    NameVersion("__opencl_c_int64", V3),
    // Not `cl_khr_subgroups`, which promises that sub-groups make progress independently.
    NameVersion("__opencl_c_subgroups", V3),
];

fn is_feature(offer: &NameVersion) -> bool {
    offer.0.starts_with(FEATURE_PREFIX)
}

pub fn extensions() -> Vec<&'static NameVersion> {
    OFFERED.iter().filter(|offer| !is_feature(offer)).collect()
}

pub fn extension_names() -> String {
    let names: Vec<_> = extensions().iter().map(|offer| offer.0).collect();
    names.join(" ")
}

pub fn language_features() -> Vec<&'static NameVersion> {
    OFFERED.iter().filter(|offer| is_feature(offer)).collect()
}

/// Whether the feature `__opencl_c_NAME` is offered.
pub fn has(name: &str) -> bool {
    OFFERED
        .iter()
        .any(|offer| offer.0.strip_prefix(FEATURE_PREFIX) == Some(name))
}

/// The memory orders and scopes of atomic operations.
pub fn atomic_capabilities() -> cl_device_atomic_capabilities {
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

/// The arguments that make clang compile `language` with exactly what is offered.
pub fn clang_args(language: cl_version) -> Vec<OsString> {
    let offered = OFFERED
        .iter()
        .filter(|offer| language >= V3 || !is_feature(offer));
    let switches: String = offered
        .clone()
        .map(|offer| format!(",+{}", offer.0))
        .collect();
    let mut args = vec![
        format!(
            "-cl-std=CL{}.{}",
            version_major(language),
            version_minor(language)
        ),
        format!("-cl-ext=-all{switches}"),
        format!("-D__OPENCL_VERSION__={}{}0", OPENCL_API[0], OPENCL_API[1]),
        "-cl-uniform-work-group-size".into(),
    ];
    // clang defines macros only for the names that it knows, and always the one for images.
    args.extend(offered.map(|offer| format!("-D{}", offer.0)));
    if !has("images") {
        args.push("-U__IMAGE_SUPPORT__".into());
    }
    args.into_iter().map(OsString::from).collect()
}
