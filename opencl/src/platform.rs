//! The one platform.

use crate::boundary::{Listing, Query, Ref, object};
use crate::device::features;
use crate::error::{INVALID_VALUE, Result};
use opencl_sys::*;
use rocclr_version::{OPENCL_API, PROJECT};
use std::sync::LazyLock;

pub const NAME: &str = "clr-rs";
pub const PROFILE: &str = "FULL_PROFILE";
pub const VERSION: cl_version = make_version(OPENCL_API[0], OPENCL_API[1], 0);

pub struct Platform;
object!(Platform, CL_INVALID_PLATFORM);

pub static PLATFORM: LazyLock<Ref<Platform>> = LazyLock::new(|| Ref::new(Platform));

/// The version of the platform and of each device.
pub fn version_text() -> String {
    format!(
        "OpenCL {}.{} {NAME} {PROJECT}",
        OPENCL_API[0], OPENCL_API[1]
    )
}

pub fn list(platforms: Listing<cl_platform_id>) -> Result<()> {
    platforms.check_wanted()?;
    platforms.fill([PLATFORM.handle()].into_iter());
    Ok(())
}

pub fn info(_: Option<Ref<Platform>>, name: cl_platform_info, query: Query) -> Result<()> {
    match name {
        CL_PLATFORM_NAME | CL_PLATFORM_VENDOR => query.answer(NAME),
        CL_PLATFORM_PROFILE => query.answer(PROFILE),
        CL_PLATFORM_VERSION => query.answer(version_text()),
        CL_PLATFORM_NUMERIC_VERSION => query.answer(VERSION),
        CL_PLATFORM_EXTENSIONS => query.answer(features::names(&features::platform_extensions())),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => query.answer(features::platform_extensions()),
        CL_PLATFORM_HOST_TIMER_RESOLUTION => query.answer(1u64),
        CL_PLATFORM_ICD_SUFFIX_KHR => query.answer("CLR"),
        _ => Err(INVALID_VALUE),
    }
}

/// A hint that has nothing to act on: the compiler is never in this process.
pub fn unload_any_compiler() -> Result<()> {
    Ok(())
}

pub fn unload_compiler(_: Ref<Platform>) -> Result<()> {
    unload_any_compiler()
}
