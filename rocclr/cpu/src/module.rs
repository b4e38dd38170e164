//! Loads the shared objects that the compiler makes.

use crate::{LIMITS, fault};
use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use rocclr_core::backend::{Function, Module, Role};
use rocclr_core::cache::Code;
use rocclr_core::{Address, Error, KernelInfo, KernelLimits, Result};
use rocclr_format::cpu::{DESCRIPTOR_PREFIX, Descriptor, VARIABLE_TABLE};
use std::any::Any;
use std::fs::File;
use std::io::Write;
use std::os::fd::{AsRawFd, FromRawFd};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub struct SharedObject {
    library: Library,
    pub variables: Box<[Address]>,
}

pub struct CpuFunction {
    pub descriptor: Descriptor,
    pub module: Arc<SharedObject>,
}

fn open(path: &Path) -> Result<Library> {
    // SAFETY: the compiler's output has no initialisers.
    unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }
        .map_err(|error| Error::System(format!("cannot load a kernel: {error}")))
}

/// Loads a copy that shares nothing with any other.
fn open_copy(bytes: &[u8]) -> Result<Library> {
    let failed = |error| Error::System(format!("cannot hold a kernel in memory: {error}"));
    // SAFETY: the name is a C string.
    let mut file = match unsafe { libc::memfd_create(c"clr-kernel".as_ptr(), libc::MFD_CLOEXEC) } {
        -1 => return Err(failed(std::io::Error::last_os_error())),
        // SAFETY: the descriptor is new and belongs to nobody else.
        descriptor => unsafe { File::from_raw_fd(descriptor) },
    };
    if !rocclr_core::process::may_write(bytes.len() as u64) {
        return Err(failed(std::io::ErrorKind::FileTooLarge.into()));
    }
    file.write_all(bytes).map_err(failed)?;
    // The loader takes a path that it has seen for the same library, and descriptors are reused.
    // So each load spells its number, in binary, with path components that change nothing.
    static LOADS: AtomicU64 = AtomicU64::new(0);
    let spelling = format!("{:b}", LOADS.fetch_add(1, Ordering::Relaxed))
        .replace('0', "/")
        .replace('1', "./");
    // A debugger opens this path too, and would take `self` for its own process.
    let process = std::fs::canonicalize("/proc/self").map_err(failed)?;
    open(&process.join(format!("fd/./{spelling}{}", file.as_raw_fd())))
}

impl SharedObject {
    pub fn load(code: &Code, role: Role) -> Result<Self> {
        fault::install();
        let Role::Kernel { variables } = role else {
            return Ok(Self {
                library: open_copy(&code.bytes)?,
                variables: Box::default(),
            });
        };
        // From its file, debuggers and profilers can read its symbols. The cache may forbid execution.
        let from_file = code.path.as_deref().and_then(|path| open(path).ok());
        let library = from_file.map_or_else(|| open_copy(&code.bytes), Ok)?;
        Ok(Self {
            library,
            variables: variables.into(),
        })
    }

    fn symbol<T>(&self, name: &str) -> Result<*const T> {
        // SAFETY: the symbol is only taken as an address.
        let symbol = unsafe { self.library.get::<*const T>(name.as_bytes()) };
        symbol
            .map(|symbol| *symbol)
            .map_err(|_| Error::NoSuchSymbol(name.into()))
    }
}

impl Module for SharedObject {
    fn function(self: Arc<Self>, kernel: &KernelInfo) -> Result<Arc<dyn Function>> {
        // SAFETY: the compiler puts a descriptor under this name.
        let descriptor = unsafe { *self.symbol(&format!("{DESCRIPTOR_PREFIX}{}", kernel.name))? };
        Ok(Arc::new(CpuFunction {
            descriptor,
            module: self,
        }))
    }

    fn variable(&self, index: usize, _: &str) -> Result<Address> {
        // SAFETY: the table has an entry for each of the program's variables.
        Ok(unsafe { *self.symbol::<Address>(VARIABLE_TABLE)?.add(index) })
    }
}

impl CpuFunction {
    pub fn of(function: &dyn Function) -> &Self {
        let function: &dyn Any = function;
        function
            .downcast_ref()
            .expect("the launch was prepared for the CPU")
    }
}

impl Function for CpuFunction {
    fn limits(&self) -> KernelLimits {
        LIMITS
    }
}
