//! What tools and language bindings use: functions by name, and the names of calls and builds.

use super::VERSION;
use crate::boundary::{Out, Pointer, Text};
use crate::error::{Code, Result};
use crate::thread;
use std::ffi::{CStr, CString};
use std::mem::MaybeUninit;
use std::sync::LazyLock;

entry_points! {
    hipGetProcAddress(name: Text, function: Out<Pointer>, version: i32, flags: u64, status: Out<u32>) =>
        report(name, version, flags, function, status)?.then_some(()).ok_or(Code::InvalidValue);
    hipGetDriverEntryPoint | hipGetDriverEntryPoint_spt(name: Text, function: Out<Pointer>, flags: u64, status: Out<u32>) =>
        report(name, i32::MAX, flags, function, status).map(drop);
    hipApiName(id: u32) -> Text => Ok(CALL_NAMES.get(id as usize).unwrap_or(&CALL_NAMES[0]).as_c_str().into());
    hipGetCmdName(kind: u32) -> Text => Ok(command_name(kind).into());
    hipRegisterTracerCallback(_callback: Pointer) =>
        Err::<(), _>(Code::NotSupported.explained("AMD's tracers get no callbacks; set HIP_TRACE_API instead"));
    amd_dbgapi_get_build_name() -> Text => Ok(BUILD_NAME.as_c_str().into());
    amd_dbgapi_get_git_hash() -> Text => Ok(c"".into());
    amd_dbgapi_get_build_id() -> usize => Ok(VERSION as usize);
}

const LEGACY_STREAM: u64 = 1;
const OWN_STREAM: u64 = 2;

/// From this version, as 100 times the major plus the minor, two functions have a newer struct.
const NEWER_PROPERTIES: i32 = 600;

/// Each call's name, at the number that AMD's tools know it by.
static CALL_NAMES: LazyLock<Vec<CString>> = LazyLock::new(|| {
    include_str!("call_numbers.txt")
        .lines()
        .flat_map(CString::new)
        .collect()
});

static BUILD_NAME: LazyLock<CString> = LazyLock::new(|| {
    let [major, minor, patch] = rocclr_version::HIP_API;
    CString::new(format!("HIP {major}.{minor}.{patch} clr-rs")).unwrap_or_default()
});

/// The kinds are OpenCL's numbers for commands.
fn command_name(kind: u32) -> &'static CStr {
    match kind {
        0 => c"InternalMarker",
        0x11f0 | 0x11f1 => c"KernelExecution",
        0x11f3 => c"CopyDeviceToHost",
        0x11f4 => c"CopyHostToDevice",
        0x11f5 => c"CopyDeviceToDevice",
        0x11fe => c"Marker",
        0x1201 => c"CopyDeviceToHost2D",
        0x1202 => c"CopyHostToDevice2D",
        0x1203 => c"CopyDeviceToDevice2D",
        0x1207 => c"FillBuffer",
        _ => c"unknown",
    }
}

/// Gives the application the function or null, and returns whether there is one.
fn report(
    name: Text,
    version: i32,
    flags: u64,
    function: Out<Pointer>,
    status: Out<u32>,
) -> Result<bool> {
    let own_stream = match flags {
        0 => thread::uses_own_stream(),
        LEGACY_STREAM => false,
        OWN_STREAM => true,
        _ => return Err(Code::InvalidValue.because(format_args!("unknown flags {flags:#x}"))),
    };
    let name = name.get()?.to_string_lossy();
    let suffix = match &*name {
        "" => return Err(Code::InvalidValue.because("the name is empty")),
        "hipGetDeviceProperties" | "hipChooseDevice" if version >= NEWER_PROPERTIES => "R0600",
        _ if own_stream => "_spt",
        _ => "",
    };
    let found = find(&format!("{name}{suffix}")).or_else(|| find(&name));
    function.set(found.unwrap_or_default())?;
    status.set_if_wanted(found.is_none().into());
    Ok(found.is_some())
}

/// The function that the caller's library exports under `name`.
fn find(name: &str) -> Option<Pointer> {
    let prefix = if thread::is_hip6() {
        "clr_hip6_"
    } else {
        "clr_hip_"
    };
    let symbol = CString::new(format!("{prefix}{name}")).ok()?;
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `info` is read only once filled, and names this library, which is loaded and stays so.
    let address = unsafe {
        if libc::dladdr(find as *const _, info.as_mut_ptr()) == 0 {
            return None;
        }
        let library = libc::dlopen(
            info.assume_init().dli_fname,
            libc::RTLD_LAZY | libc::RTLD_NOLOAD,
        );
        if library.is_null() {
            return None;
        }
        let address = libc::dlsym(library, symbol.as_ptr());
        libc::dlclose(library);
        address
    };
    (!address.is_null()).then_some(Pointer(address as u64))
}
