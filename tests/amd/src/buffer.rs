//! The memory behind an allocation: pages of the application, or a file that others can map too.

use std::ffi::{CString, c_void};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::abi::flags;
use crate::settings::{MOST_GPUS, SETTINGS};
use crate::{PAGE, Result, errno, topology};

/// A file's name is this, the GPU, a colon and the flags, so an importer needs only the file.
const NAME: &str = "clr-kfd:";

static VIDEO_MEMORY_USED: [AtomicU64; MOST_GPUS] = [const { AtomicU64::new(0) }; MOST_GPUS];

pub struct Buffer {
    /// Where the emulator reaches the memory, whatever the application may do with it.
    pub host: u64,
    pub size: u64,
    /// The GPU that it was allocated for.
    pub gpu: usize,
    pub flags: u32,
    file: Option<File>,
    /// Whether it counts against the GPU's memory.
    charged: bool,
}

impl Buffer {
    pub fn allocate(size: u64, gpu: usize, flags: u32) -> Result<Self> {
        let charged = flags & flags::VRAM != 0;
        let limit = if charged {
            available(gpu)
        } else {
            topology::SYSTEM_MEMORY
        };
        if size > limit {
            return Err(libc::ENOMEM);
        }
        let file = memory_file(&format!("{NAME}{gpu}:{flags}"))?;
        file.set_len(size).map_err(errno)?;
        let mut buffer = Self::view(file, size, gpu, flags)?;
        if charged {
            VIDEO_MEMORY_USED[gpu].fetch_add(size, Relaxed);
            buffer.charged = true;
        }
        Ok(buffer)
    }

    /// The application's pages, which must exist and be writable.
    pub fn pin(host: u64, size: u64, gpu: usize, flags: u32) -> Result<Self> {
        // SAFETY: this only faults pages in.
        let populate = |page: u64, size: u64| unsafe {
            libc::madvise(
                page as *mut c_void,
                size as usize,
                libc::MADV_POPULATE_WRITE,
            ) == 0
        };
        // Only the ends are tried, to leave large allocations sparse. Linux before 5.14 cannot tell.
        let writable = || populate(host, PAGE) && populate(host + size - PAGE, PAGE);
        if !exists(host, size) || populate(host, 0) && !writable() {
            return Err(libc::EFAULT);
        }
        Ok(Self {
            host,
            size,
            gpu,
            flags,
            file: None,
            charged: false,
        })
    }

    /// The buffer whose file `process` has open as `fd`.
    pub fn import(process: u32, fd: RawFd) -> Result<Self> {
        let path = format!("/proc/{process}/fd/{fd}");
        let link = fs::read_link(&path).map_err(|_| libc::EBADF)?;
        let described = || {
            let name = link.to_str()?.strip_prefix("/memfd:")?.strip_prefix(NAME)?;
            let (gpu, flags) = name.split(' ').next()?.split_once(':')?;
            Some((gpu.parse().ok()?, flags.parse().ok()?))
        };
        let (gpu, flags) = described().ok_or(libc::EINVAL)?;
        let file = File::options().read(true).write(true).open(path);
        let file = file.map_err(errno)?;
        let size = file.metadata().map_err(errno)?.len();
        Self::view(file, size, gpu, flags)
    }

    fn view(file: File, size: u64, gpu: usize, flags: u32) -> Result<Self> {
        let (protection, fd) = (libc::PROT_READ | libc::PROT_WRITE, file.as_raw_fd());
        let (anywhere, length) = (std::ptr::null_mut(), size as usize);
        // SAFETY: a new mapping disturbs nothing.
        let host = unsafe { libc::mmap(anywhere, length, protection, libc::MAP_SHARED, fd, 0) };
        if host == libc::MAP_FAILED {
            return Err(libc::ENOMEM);
        }
        Ok(Self {
            host: host as u64,
            size,
            gpu,
            flags,
            file: Some(file),
            charged: false,
        })
    }

    /// Pinned pages have none, and so cannot be shared.
    pub fn file(&self) -> Result<&File> {
        self.file.as_ref().ok_or(libc::EPERM)
    }

    /// Tells the buffer from a later one whose file has the same descriptor.
    pub fn serial(&self) -> Result<u32> {
        Ok(self.file()?.metadata().map_err(errno)?.ino() as u32)
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.file.is_some() {
            // SAFETY: the view is this buffer's own, and each GPU mapping keeps the buffer alive.
            unsafe { libc::munmap(self.host as *mut c_void, self.size as usize) };
        }
        if self.charged {
            VIDEO_MEMORY_USED[self.gpu].fetch_sub(self.size, Relaxed);
        }
    }
}

pub fn available(gpu: usize) -> u64 {
    SETTINGS
        .memory
        .saturating_sub(VIDEO_MEMORY_USED[gpu].load(Relaxed))
}

/// Whether the process has all these pages in its address space.
pub fn exists(start: u64, size: u64) -> bool {
    // SAFETY: with `MS_ASYNC`, Linux only checks the range.
    unsafe { libc::msync(start as *mut c_void, size as usize, libc::MS_ASYNC) == 0 }
}

pub fn memory_file(name: &str) -> Result<File> {
    let name = CString::new(name).map_err(|_| libc::EINVAL)?;
    let create = || {
        // SAFETY: the name is a C string.
        match unsafe { libc::memfd_create(name.as_ptr(), libc::MFD_CLOEXEC) } {
            -1 => Err(errno(io::Error::last_os_error())),
            // SAFETY: nothing else owns the new descriptor.
            fd => Ok(unsafe { File::from_raw_fd(fd) }),
        }
    };
    create().or_else(|_| {
        allow_most_files();
        create()
    })
}

/// Real allocations use up no descriptors, so these should not count against the usual limit.
fn allow_most_files() {
    // SAFETY: `rlimit` is plain data, which the first call fills.
    unsafe {
        let mut limit: libc::rlimit = std::mem::zeroed();
        libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit);
        limit.rlim_cur = limit.rlim_max;
        libc::setrlimit(libc::RLIMIT_NOFILE, &limit);
    }
}
