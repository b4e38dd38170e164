//! AMD's kernel driver (KFD) and its GPUs, emulated inside a process that preloads this library.
//!
//! `interpose` and `drm` take the calls that the HSA runtime would send to the kernel, and `ioctl`
//! answers them. One thread, the `engine`, then plays the GPUs. See `docs/emulator.md`.

mod abi;
mod aql;
mod buffer;
mod drm;
mod engine;
mod events;
mod gpu;
mod interpose;
mod ioctl;
mod memory;
mod sdma;
mod settings;
mod svm;
mod topology;

use std::fs::File;
use std::io::Write;
use std::os::fd::RawFd;
use std::os::unix::fs::MetadataExt;
use std::sync::atomic::{AtomicPtr, Ordering};

use settings::SETTINGS;

/// An `errno` value.
type Errno = i32;
type Result<T, E = Errno> = std::result::Result<T, E>;

const PAGE: u64 = 4096;

/// What the kernel keeps for one process.
struct Driver {
    process: u32,
    /// What stands for `/dev/kfd`, and then for each GPU's render node.
    nodes: Vec<File>,
    memory: memory::Memory,
    svm: svm::Ranges,
    events: events::Events,
    engine: engine::Engine,
}

static DRIVER: AtomicPtr<Driver> = AtomicPtr::new(std::ptr::null_mut());

impl Driver {
    /// The driver, if this process has opened it. The child of a fork does not inherit it.
    fn current() -> Option<&'static Self> {
        // SAFETY: the pointer is null, or a driver that is never freed.
        let driver = unsafe { DRIVER.load(Ordering::Acquire).as_ref() };
        driver.filter(|driver| driver.process == std::process::id())
    }

    fn open() -> Result<&'static Self> {
        static OPENING: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
        let _opening = OPENING.lock();
        if let Some(driver) = Self::current() {
            return Ok(driver);
        }
        let nodes = (0..=SETTINGS.gpus).map(|_| buffer::memory_file("clr-kfd"));
        let driver = Box::leak(Box::new(Self {
            process: std::process::id(),
            nodes: nodes.collect::<Result<_>>()?,
            memory: memory::Memory::new()?,
            svm: Default::default(),
            events: Default::default(),
            engine: Default::default(),
        }));
        DRIVER.store(driver, Ordering::Release);
        Ok(driver)
    }

    /// The driver that `fd` leads to, and the index of that node.
    fn behind(fd: RawFd) -> Option<(&'static Self, usize)> {
        let driver = Self::current()?;
        // SAFETY: `stat` is plain data, and `fstat` checks the descriptor.
        let status = unsafe {
            let mut status: libc::stat = std::mem::zeroed();
            (libc::fstat(fd, &mut status) == 0).then_some(status)?
        };
        let same = |node: &File| {
            let node = node.metadata();
            node.is_ok_and(|node| (node.dev(), node.ino()) == (status.st_dev, status.st_ino))
        };
        Some((driver, driver.nodes.iter().position(same)?))
    }
}

fn errno(error: std::io::Error) -> Errno {
    error.raw_os_error().unwrap_or(libc::EIO)
}

/// What the real driver would write to the kernel's log.
fn report(message: std::fmt::Arguments) {
    let _ = std::io::stderr().write_all(format!("emulator: {message}\n").as_bytes());
}

/// Reports, if `CLR_EMULATOR_LOG` is set.
macro_rules! log {
    ($($format:tt)*) => {
        if $crate::SETTINGS.log {
            $crate::report(format_args!($($format)*));
        }
    };
}
use log;
