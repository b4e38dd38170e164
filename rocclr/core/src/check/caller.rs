//! Finds where the application has called the runtime.

use rocclr_format::check::Stack;
use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Enough to get out of the wrappers in an API's headers.
const KEPT: usize = 4;

/// The starts of the names of the files that a call passes through.
const OURS: [&str; 4] = ["librocclr", "libamdhip64", "libamdocl64", "libOpenCL"];

pub fn stack() -> Stack {
    let mut returns = [std::ptr::null_mut(); 64];
    // SAFETY: the array has that many places.
    let count = unsafe { libc::backtrace(returns.as_mut_ptr(), returns.len() as c_int) };
    let is_ours = |file: &Path| {
        let name = file.file_name().unwrap_or_default().as_bytes();
        OURS.iter().any(|start| name.starts_with(start.as_bytes()))
    };
    // The byte before a return address belongs to the call.
    (returns.iter().take(count as usize))
        .filter_map(|&address| place((address as u64).wrapping_sub(1)))
        .skip_while(|(file, _)| is_ours(file))
        .take(KEPT)
        .map(|(file, address)| (file.into(), address))
        .collect()
}

/// The file that an address was loaded from, and what it is in that file.
fn place(address: u64) -> Option<(PathBuf, u64)> {
    type Search = (u64, Option<(PathBuf, u64)>);
    unsafe extern "C" fn visit(file: *mut libc::dl_phdr_info, _: usize, to: *mut c_void) -> c_int {
        // SAFETY: the loader describes a file, and passes on the search below.
        let (file, (address, found)) = unsafe { (&*file, &mut *to.cast::<Search>()) };
        // SAFETY: as above.
        let (name, segments) = unsafe {
            let segments = std::slice::from_raw_parts(file.dlpi_phdr, file.dlpi_phnum.into());
            (CStr::from_ptr(file.dlpi_name), segments)
        };
        let own = address.wrapping_sub(file.dlpi_addr);
        let holds = |it: &libc::Elf64_Phdr| {
            it.p_type == libc::PT_LOAD && own.wrapping_sub(it.p_vaddr) < it.p_memsz
        };
        if segments.iter().any(holds) {
            *found = Some((OsStr::from_bytes(name.to_bytes()).into(), own));
        }
        found.is_some().into()
    }

    let mut search: Search = (address, None);
    // SAFETY: the search outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
    let (file, address) = search.1?;
    let file = match file.as_os_str().is_empty() {
        true => std::env::current_exe(),
        false => std::path::absolute(file),
    };
    Some((file.ok()?, address))
}
