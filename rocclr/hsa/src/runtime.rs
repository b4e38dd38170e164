//! The HSA runtime's library and its results. It is never shut down, so it works throughout `exit`.

use hsa_sys::*;
use rocclr_core::backend::Keeper;
use rocclr_core::{Error, Result};
use std::ffi::{CStr, c_void};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub const LIBRARY: &str = "libhsa-runtime64.so.1";

/// Where NixOS keeps drivers, outside the linker's path.
const NIXOS_FOLDER: &str = "/run/opengl-driver/lib";

static LOADED: OnceLock<(Hsa, Option<Newer>)> = OnceLock::new();

/// Loads the library from the linker's path, NixOS's folder or ROCm's prefix. An error is the linker's.
pub fn load() -> Result<(), String> {
    let prefix = std::env::var_os("ROCM_PATH").unwrap_or("/opt/rocm".into());
    let folders = [NIXOS_FOLDER.into(), Path::new(&prefix).join("lib")];
    let mut paths = folders.iter().map(|folder| folder.join(LIBRARY));
    // SAFETY: the library's initialisers have no preconditions, and it is never unloaded.
    let open = |path: PathBuf| unsafe { Hsa::new(&path).map(|hsa| (hsa, Newer::new(&path).ok())) };
    let loaded = open(LIBRARY.into())
        .or_else(|error| paths.find(|path| path.exists()).map_or(Err(error), open));
    let loaded = loaded.map_err(|error| error.to_string())?;
    LOADED.get_or_init(|| loaded);
    Ok(())
}

#[inline]
pub fn hsa() -> &'static Hsa {
    &LOADED.get().expect("discovery has loaded the runtime").0
}

pub fn newer() -> Result<&'static Newer> {
    let newer = LOADED.get().and_then(|(_, newer)| newer.as_ref());
    newer.ok_or_else(|| Error::Unsupported("this needs the HSA runtime of ROCm 6.2".into()))
}

/// The runtime's own words for `status`.
pub fn describe(status: hsa_status_t) -> String {
    let mut text = std::ptr::null();
    // SAFETY: on success the runtime has stored a static C string.
    unsafe {
        match hsa().hsa_status_string(status, &mut text) == HSA_STATUS_SUCCESS && !text.is_null() {
            true => CStr::from_ptr(text).to_string_lossy().into(),
            false => format!("HSA status {status:#x}"),
        }
    }
}

pub fn check(status: hsa_status_t) -> Result<()> {
    match status {
        HSA_STATUS_SUCCESS => Ok(()),
        HSA_STATUS_ERROR_OUT_OF_RESOURCES => Err(Error::OutOfMemory),
        _ => Err(Error::System(format!(
            "the HSA runtime failed: {}",
            describe(status)
        ))),
    }
}

/// The value that `call` writes if it succeeds.
pub fn get<T: Default>(call: impl FnOnce(*mut T) -> hsa_status_t) -> Result<T> {
    let mut value = T::default();
    check(call(&mut value)).map(|()| value)
}

/// The answer to a query for an integer or a handle of any width. `call` gets room for 8 bytes.
pub fn number(call: impl FnOnce(*mut c_void) -> hsa_status_t) -> Result<u64> {
    get(|out: *mut u64| call(out.cast()))
}

/// The answer to a query for a name. `call` gets room for 255 bytes.
pub fn text(call: impl FnOnce(*mut c_void) -> hsa_status_t) -> Result<String> {
    let mut bytes = [0u8; 256];
    check(call(bytes.as_mut_ptr().cast()))?;
    let text = CStr::from_bytes_until_nul(&bytes).unwrap_or_default();
    Ok(text.to_string_lossy().trim().into())
}

type Visitor<T> = Option<unsafe extern "C" fn(T, *mut c_void) -> hsa_status_t>;

/// What one of the runtime's iterators visits.
pub fn list<T>(iterate: impl FnOnce(Visitor<T>, *mut c_void) -> hsa_status_t) -> Result<Vec<T>> {
    unsafe extern "C" fn add<T>(item: T, items: *mut c_void) -> hsa_status_t {
        // SAFETY: this is the pointer from below.
        unsafe { &mut *items.cast::<Vec<T>>() }.push(item);
        HSA_STATUS_SUCCESS
    }
    get(|items: *mut Vec<T>| iterate(Some(add::<T>), items.cast()))
}

/// Has `undo` called when the result is dropped, except in a forked process.
pub fn on_drop(undo: impl Fn() -> hsa_status_t + Send + Sync + 'static) -> Keeper {
    struct Undo<F: Fn() -> hsa_status_t>(F);

    impl<F: Fn() -> hsa_status_t> Drop for Undo<F> {
        fn drop(&mut self) {
            if !crate::fault::is_forked() {
                self.0();
            }
        }
    }

    Box::new(Undo(undo))
}
