//! What every device offers. The queries and the compiler's arguments all derive from here.

use super::Device;
use crate::area::{AREAS, V1, V3};
use crate::boundary::NameVersion;
use crate::language::cooperation;
use opencl_sys::*;
use rocclr_version::OPENCL_API;
use std::ffi::OsString;

/// The versions of OpenCL C.
pub const LANGUAGES: [cl_version; 5] = [
    V1,
    make_version(1, 1, 0),
    make_version(1, 2, 0),
    make_version(2, 0, 0),
    V3,
];

/// Marks the optional features of OpenCL C 3.0 among the extensions in [`offered`].
const FEATURE_PREFIX: &str = "__opencl_c_";

/// The extensions that belong to no area.
const GENERAL: &[NameVersion] = &[
    NameVersion("cl_khr_byte_addressable_store", V1),
    NameVersion("cl_khr_create_command_queue", V1),
    NameVersion("cl_khr_extended_versioning", V1),
    NameVersion("cl_khr_icd", V1),
    NameVersion("cl_khr_suggested_local_work_size", V1),
];

fn is_feature(offer: &NameVersion) -> bool {
    offer.0.starts_with(FEATURE_PREFIX)
}

/// What all devices have.
fn offered() -> impl Iterator<Item = NameVersion> + Clone {
    let areas: &[_] = &AREAS;
    GENERAL
        .iter()
        .chain(areas.iter().flat_map(|area| area.offers))
        .copied()
}

/// The extensions of `device` in alphabetical order.
pub fn extensions(device: &Device) -> Vec<NameVersion> {
    let own = AREAS.iter().flat_map(|area| (area.extensions_of)(device));
    let mut all: Vec<_> = offered()
        .filter(|offer| !is_feature(offer))
        .chain(own)
        .chain(super::hardware::extensions(device.core.info()))
        .collect();
    all.sort();
    all
}

/// The extensions that all devices have.
pub fn platform_extensions() -> Vec<NameVersion> {
    let lists = super::DEVICES.iter().map(|device| extensions(device));
    let common = lists.reduce(|mut common, list| {
        common.retain(|offer| list.contains(offer));
        common
    });
    common.unwrap_or_else(|| GENERAL.into())
}

pub fn names(offers: &[NameVersion]) -> String {
    offers
        .iter()
        .map(|offer| offer.0)
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn language_features() -> Vec<NameVersion> {
    offered().filter(is_feature).collect()
}

/// Whether the feature `__opencl_c_NAME` is offered.
pub fn has(name: &str) -> bool {
    offered().any(|offer| offer.0.strip_prefix(FEATURE_PREFIX) == Some(name))
}

/// The arguments that make clang compile `language` with exactly what is offered.
pub fn clang_args(language: cl_version) -> Vec<OsString> {
    // The features of integer dot products belong to an extension, and so to every version.
    let offered = offered().filter(|offer| {
        version_major(language) >= 2
            || !is_feature(offer)
            || offer.0.contains("integer_dot_product")
    });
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
    ];
    // Newer releases of clang refuse these, and existing kernels are full of them.
    let tolerated = [
        "incompatible-pointer-types",
        "int-conversion",
        "implicit-int",
    ];
    args.extend(tolerated.map(|warning| format!("-Wno-error={warning}")));
    // clang defines macros only for the names that it knows.
    args.extend(offered.map(|offer| format!("-D{}", offer.0)));
    args.extend(cooperation::macros(language));
    args.into_iter().map(OsString::from).collect()
}
