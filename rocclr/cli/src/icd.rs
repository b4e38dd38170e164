//! Checks that OpenCL programs will find the platform, by asking the loader as they do.

use crate::report::Finding;
use libloading::Library;
use std::ffi::{CStr, c_void};
use std::path::{Path, PathBuf};
use std::{fs, ptr};

const LOADER: &str = "libOpenCL.so.1";
const DRIVER: &str = "libamdocl64.so";
const PLATFORM: &CStr = c"clr-rs";
const SYSTEM_VENDORS: &str = "/etc/OpenCL/vendors";
const CL_PLATFORM_NAME: u32 = 0x0902;

type Platform = *mut c_void;
type GetPlatformIds = unsafe extern "C" fn(u32, *mut Platform, *mut u32) -> i32;
type GetPlatformInfo = unsafe extern "C" fn(Platform, u32, usize, *mut u8, *mut usize) -> i32;

fn vendors() -> PathBuf {
    let vendors = std::env::var_os("OCL_ICD_VENDORS").filter(|value| !value.is_empty());
    vendors.map_or(SYSTEM_VENDORS.into(), PathBuf::from)
}

/// The driver of this install tree, or else the one that is registered, or else just its name.
pub fn driver() -> PathBuf {
    let own = |prefix: PathBuf| {
        let paths = ["lib", "lib64", "lib/x86_64-linux-gnu"].map(|it| prefix.join(it).join(DRIVER));
        paths.iter().find_map(|path| path.canonicalize().ok())
    };
    let registered = || Some(registration(&vendors())?.1.into());
    let own = rocclr_format::layout::prefix().and_then(own);
    own.or_else(registered).unwrap_or(DRIVER.into())
}

pub fn examine(has_devices: bool) -> Finding {
    let vendors = vendors();
    let (problem, remedy) = match (loader_lists_platform(), registration(&vendors)) {
        (Ok(true), _) => return Finding::Fine(format!("{LOADER} lists the platform")),
        (Err(error), _) => (
            format!("the ICD loader did not load: {error}"),
            "install ocl-icd-libopencl1 (Debian) or ocl-icd (Fedora); HIP does not need it".into(),
        ),
        (Ok(false), None) => (
            format!("no .icd file in {} names {DRIVER}", vendors.display()),
            "install rocm-opencl, or set OCL_ICD_VENDORS to the install tree's \
             etc/OpenCL/vendors; HIP does not need it"
                .into(),
        ),
        (Ok(false), Some((file, library))) => (
            format!(
                "{} is registered, but {LOADER} does not list it",
                file.display()
            ),
            // SAFETY: OpenCL programs load this library too.
            match unsafe { Library::new(&library) } {
                Err(error) => format!("put its library on LD_LIBRARY_PATH ({error})"),
                Ok(_) if !has_devices => "offer a device".into(),
                Ok(_) => format!(
                    "check that {library} is that of clr-rs, and that {LOADER} is the \
                     distribution's: the CUDA toolkit's ignores OCL_ICD_VENDORS"
                ),
            },
        ),
    };
    Finding::Missing(problem, remedy)
}

fn loader_lists_platform() -> Result<bool, libloading::Error> {
    // SAFETY: the types are OpenCL's prototypes, each buffer is as large as its call is told, and
    // the loader stays loaded along with the drivers that it starts.
    unsafe {
        let loader = Box::leak(Box::new(Library::new(LOADER)?));
        let list = *loader.get::<GetPlatformIds>(b"clGetPlatformIDs")?;
        let query = *loader.get::<GetPlatformInfo>(b"clGetPlatformInfo")?;
        let (mut platforms, mut count) = ([ptr::null_mut(); 64], 0);
        if list(platforms.len() as u32, platforms.as_mut_ptr(), &mut count) != 0 {
            return Ok(false);
        }
        Ok(platforms.iter().take(count as usize).any(|&platform| {
            let mut name = [0; 256];
            let (size, text) = (name.len(), name.as_mut_ptr());
            query(platform, CL_PLATFORM_NAME, size, text, ptr::null_mut()) == 0
                && CStr::from_bytes_until_nul(&name) == Ok(PLATFORM)
        }))
    }
}

/// The .icd file, in a folder or named directly, that registers our driver, and its library.
fn registration(vendors: &Path) -> Option<(PathBuf, String)> {
    let files = match fs::read_dir(vendors) {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
        Err(_) => vec![vendors.to_owned()],
    };
    let is_icd = |file: &PathBuf| file.extension().is_some_and(|ending| ending == "icd");
    files.into_iter().filter(is_icd).find_map(|file| {
        let library = fs::read_to_string(&file).ok()?.trim().to_owned();
        library.contains(DRIVER).then_some((file, library))
    })
}
