//! `hipFunction_t` and `hipKernel_t`, which are one kind of handle.

use super::binary::Binary;
use super::library::LibraryId;
use super::registry;
use crate::boundary::{Handle, Out, Pointer};
use crate::context::Context;
use crate::error::{Code, Result};
use parking_lot::Mutex;
use rocclr::Kernel;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::ffi::CString;
use std::hash::Hash;
use std::sync::Arc;

entry_points! {
    hipKernelNameRef(function: FunctionId) -> Pointer => Ok(function.get()?.name());
    hipKernelGetName(name: Out<Pointer>, kernel: FunctionId) => name.set_with(|| Ok(kernel.get()?.name()));
    hipKernelGetLibrary(library: Out<LibraryId>, kernel: FunctionId) => library.set_with(|| kernel.get()?.library());
}

pub type FunctionId = Handle<Function>;

pub struct Function {
    /// The device that was current when the handle was made.
    pub context: &'static Context,
    pub kernel: Kernel,
    name: CString,
    origin: Origin,
}

object!(Function, b'F', "function");

/// Where a function comes from. Only a module's is tied to one device.
pub enum Origin {
    Module,
    /// The program registered it at this address.
    Registered(Pointer),
    Library(LibraryId, Arc<Binary>),
}

impl Function {
    pub fn new(context: &'static Context, kernel: Kernel, origin: Origin) -> Self {
        Self {
            context,
            name: CString::new(&*kernel.info().name).unwrap_or_default(),
            kernel,
            origin,
        }
    }

    /// The kernel to launch on a device.
    pub fn kernel_on(&self, context: &Context) -> Result<Kernel> {
        match &self.origin {
            Origin::Module if self.context == context => Ok(self.kernel.clone()),
            Origin::Module => {
                Err(Code::InvalidHandle.because("the function's module is on another device"))
            }
            Origin::Registered(host) => registry::kernel(context, *host),
            Origin::Library(_, binary) => {
                Ok(binary.program(context)?.kernel(&self.kernel.info().name)?)
            }
        }
    }

    /// A C string that lasts as long as the handle.
    fn name(&self) -> Pointer {
        Pointer(self.name.as_ptr() as u64)
    }

    fn library(&self) -> Result<LibraryId> {
        match self.origin {
            Origin::Library(library, _) => Ok(library),
            _ => Err(Code::InvalidValue.because("the kernel is from no library")),
        }
    }
}

/// The handles that something has given out, so that each kernel has only one.
pub struct Handles<K>(Mutex<FxHashMap<K, FunctionId>>);

impl<K: Eq + Hash> Handles<K> {
    pub const fn new() -> Self {
        Self(Mutex::new(FxHashMap::with_hasher(FxBuildHasher)))
    }

    pub fn get(&self, key: K, make: impl FnOnce() -> Result<Function>) -> Result<FunctionId> {
        let mut known = self.0.lock();
        if let Some(&handle) = known.get(&key) {
            return Ok(handle);
        }
        let handle = Handle::new(Arc::new(make()?))?;
        known.insert(key, handle);
        Ok(handle)
    }

    pub fn end(&self, key: &K) {
        if let Some(handle) = self.0.lock().remove(key) {
            drop(handle.remove());
        }
    }

    pub fn end_all(&self) {
        for (_, handle) in self.0.lock().drain() {
            drop(handle.remove());
        }
    }
}
