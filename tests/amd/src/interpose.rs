//! The C library's functions through which the runtime reaches the driver. All else passes through.
//!
//! Where the original is variadic, the optional argument is declared, since x86-64 passes it alike.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_ulong, c_void};
use std::fs::File;
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::fs::FileExt;
use std::sync::OnceLock;

use libc::{DIR, FILE, dirent};

use crate::{Driver, Errno, Result, SETTINGS, buffer, errno, memory, topology};

/// The definition of the function `$name` that this library hides.
macro_rules! next {
    ($name:literal, $type:ty) => {{
        static NEXT: OnceLock<$type> = OnceLock::new();
        // `dlsym` waits for the loader, so a library's constructor must not wait for this in turn.
        NEXT.get().copied().unwrap_or_else(|| {
            let address = libc::dlsym(libc::RTLD_NEXT, $name.as_ptr());
            *NEXT.get_or_init(|| std::mem::transmute::<*mut c_void, $type>(address))
        })
    }};
}

fn fail<T>(code: Errno, result: T) -> T {
    // SAFETY: each thread has its `errno`.
    unsafe { *libc::__errno_location() = code };
    result
}

/// # Safety
/// `path` is null or a C string that outlives the result.
unsafe fn text<'a>(path: *const c_char) -> Option<&'a str> {
    // SAFETY: as the caller promises.
    let path = (!path.is_null()).then(|| unsafe { CStr::from_ptr(path) });
    path?.to_str().ok()
}

/// Opens `path`, or returns `None` if it is none of the driver's.
pub fn open_emulated(path: &str) -> Option<Result<File>> {
    let node = |index: usize| {
        let node = Driver::open()?.nodes.get(index).ok_or(libc::ENOENT)?;
        node.try_clone().map_err(errno)
    };
    if path == "/dev/kfd" {
        return Some(if SETTINGS.deny {
            Err(libc::EACCES)
        } else {
            node(0)
        });
    }
    if let Some(minor) = path.strip_prefix("/dev/dri/renderD") {
        let minor: usize = minor.parse().ok()?;
        return Some(node(minor.checked_sub(topology::FIRST_RENDER_MINOR)? + 1));
    }
    let text = topology::file(path.strip_prefix(topology::ROOT)?);
    Some(text.ok_or(libc::ENOENT).and_then(|text| {
        let file = buffer::memory_file("topology")?;
        file.write_all_at(text.as_bytes(), 0).map_err(errno)?;
        Ok(file)
    }))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn open(path: *const c_char, flags: c_int, mode: libc::mode_t) -> c_int {
    // SAFETY: the caller keeps the contract of `open`.
    unsafe {
        match text(path).and_then(open_emulated) {
            Some(file) => file.map_or_else(|code| fail(code, -1), File::into_raw_fd),
            None => libc::openat(libc::AT_FDCWD, path, flags, mode),
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn open64(path: *const c_char, flags: c_int, mode: libc::mode_t) -> c_int {
    // SAFETY: the two are the same on a 64-bit system.
    unsafe { open(path, flags, mode) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn fopen(path: *const c_char, mode: *const c_char) -> *mut FILE {
    type Original = unsafe extern "C" fn(*const c_char, *const c_char) -> *mut FILE;
    // SAFETY: the caller keeps the contract of `fopen`.
    unsafe {
        match text(path).and_then(open_emulated) {
            Some(Ok(file)) => libc::fdopen(file.into_raw_fd(), mode),
            Some(Err(code)) => fail(code, std::ptr::null_mut()),
            None => next!(c"fopen", Original)(path, mode),
        }
    }
}

// SAFETY: `dirent` is plain data.
const BLANK: dirent = unsafe { std::mem::zeroed() };

thread_local! {
    /// The stream that stands for the folder of nodes, and how many of those have been read.
    static LISTING: Cell<(*mut DIR, usize)> = const { Cell::new((std::ptr::null_mut(), 0)) };
    static ENTRY: Cell<dirent> = const { Cell::new(BLANK) };
}

#[unsafe(no_mangle)]
unsafe extern "C" fn opendir(path: *const c_char) -> *mut DIR {
    type Original = unsafe extern "C" fn(*const c_char) -> *mut DIR;
    // SAFETY: the caller keeps the contract of `opendir`.
    unsafe {
        let below = text(path).and_then(|path| path.strip_prefix(topology::ROOT));
        let is_nodes = below == Some("/nodes");
        let folder = next!(c"opendir", Original)(if is_nodes { c"/".as_ptr() } else { path });
        if is_nodes {
            LISTING.set((folder, 0));
        } else if LISTING.get().0 == folder {
            LISTING.set((std::ptr::null_mut(), 0));
        }
        folder
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn readdir(folder: *mut DIR) -> *mut dirent {
    type Original = unsafe extern "C" fn(*mut DIR) -> *mut dirent;
    let (nodes, node) = LISTING.get();
    if folder != nodes {
        // SAFETY: the caller keeps the contract of `readdir`.
        return unsafe { next!(c"readdir", Original)(folder) };
    }
    if node > SETTINGS.gpus {
        LISTING.set((std::ptr::null_mut(), 0));
        return std::ptr::null_mut();
    }
    LISTING.set((nodes, node + 1));
    ENTRY.with(|cell| {
        let mut entry = cell.get();
        entry.d_type = libc::DT_DIR;
        entry.d_name[0] = (b'0' + node as u8) as c_char;
        cell.set(entry);
        cell.as_ptr()
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ioctl(fd: c_int, request: c_ulong, argument: *mut c_void) -> c_int {
    let family = (request >> 8) as u8;
    let ours = matches!(family, b'K' | b'd').then(|| Driver::behind(fd));
    // SAFETY: the caller passes what the request takes.
    unsafe {
        match ours.flatten() {
            Some((driver, _)) => {
                let answer = crate::ioctl::answer(driver, request, argument);
                answer.map_or_else(|code| fail(code, -1), |()| 0)
            }
            None => libc::syscall(libc::SYS_ioctl, fd, request, argument) as c_int,
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn mmap(
    address: *mut c_void,
    size: usize,
    protection: c_int,
    flags: c_int,
    fd: c_int,
    offset: i64,
) -> *mut c_void {
    let map = |fd: c_int, offset: i64| {
        let [protection, flags, fd] = [protection, flags, fd].map(i64::from);
        // SAFETY: the caller keeps the contract of `mmap`.
        unsafe { libc::syscall(libc::SYS_mmap, address, size, protection, flags, fd, offset) }
    };
    let handle = memory::handle_at(offset as u64);
    let Some((driver, _)) = (handle != 0).then(|| Driver::behind(fd)).flatten() else {
        return map(fd, offset) as *mut c_void;
    };
    let buffer = driver.memory.buffer(handle);
    let mapped = buffer.and_then(|buffer| Ok(map(buffer.file()?.as_raw_fd(), 0) as *mut c_void));
    mapped.unwrap_or_else(|code| fail(code, libc::MAP_FAILED))
}
