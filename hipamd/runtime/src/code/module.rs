//! Modules: bundles that the application loads itself, and searches by name.

use crate::boundary::{Handle, Object, Out, Pointer, Text};
use crate::context::Context;
use crate::error::{Code, Result};
use crate::memory::ranges;
use crate::thread;
use clr_hip_bundle::{Bundle, Error as BundleError};
use parking_lot::Mutex;
use rocclr::{Kernel, Program};
use rustc_hash::FxHashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

entry_points! {
    hipModuleLoad(module: Out<ModuleId>, path: Text) => module.set_with(|| load_file(path));
    hipModuleLoadData(module: Out<ModuleId>, image: Pointer) => module.set_with(|| load_data(image));
    hipModuleUnload(module: ModuleId) => unload(module);
    hipModuleGetFunction(function: Out<FunctionId>, module: ModuleId, name: Text) =>
        function.set_with(|| module.get()?.function(&name.get()?.to_string_lossy()));
    hipModuleGetGlobal(pointer: Out<Pointer>, size: Out<usize>, module: ModuleId, name: Text) =>
        module.get()?.global(&name.get()?.to_string_lossy(), pointer, size);
}

type ModuleId = Handle<Module>;
pub type FunctionId = Handle<Function>;

struct Module {
    context: &'static Context,
    program: Arc<Program>,
    functions: Mutex<FxHashMap<String, FunctionId>>,
}

pub struct Function {
    pub context: &'static Context,
    pub kernel: Kernel,
}

object!(Module, b'M', "module");
object!(Function, b'F', "function");

/// Reads a bundle whose length only its own table tells.
///
/// # Safety
/// `start` points to a bundle, or at least to enough bytes to tell that it is none, for `'a`.
pub unsafe fn bundle_at<'a>(start: Pointer) -> Result<Bundle<'a>, BundleError> {
    Bundle::read(|offset, size| {
        // SAFETY: the reader asks only for what the bundle has announced.
        Some(unsafe { std::slice::from_raw_parts(start.cast::<u8>().add(offset), size) })
    })
}

/// A new instance, with its own variables, of the code in `bundle` that suits the device.
pub fn open(context: &Context, bundle: Result<Bundle, BundleError>) -> Result<Arc<Program>> {
    let device = context.device.info();
    let bitcode = bundle
        .and_then(|bundle| bundle.portable(device.wave_size))
        .map_err(|error| {
            let code = match error {
                BundleError::NoCode(_) | BundleError::Compressed => Code::NoBinaryForGpu,
                BundleError::NotABundle | BundleError::Damaged => Code::InvalidImage,
            };
            code.explained(format_args!(
                "there is no code for {}: {error}",
                device.name
            ))
        })?;
    Program::from_bitcode(bitcode.to_vec()).map_err(|error| match error {
        rocclr::Error::Build(log) => Code::InvalidImage.explained(log),
        error => error.into(),
    })
}

fn load(bundle: Result<Bundle, BundleError>) -> Result<ModuleId> {
    let context = Context::current()?;
    Handle::new(Arc::new(Module {
        context,
        program: open(context, bundle)?,
        functions: Mutex::default(),
    }))
}

fn load_file(path: Text) -> Result<ModuleId> {
    let bytes = std::fs::read(OsStr::from_bytes(path.get()?.to_bytes()));
    let bytes =
        bytes.map_err(|error| Code::FileNotFound.because(format_args!("{path:?}: {error}")))?;
    load(Bundle::parse(&bytes))
}

fn load_data(image: Pointer) -> Result<ModuleId> {
    if image.is_null() {
        return Err(Code::InvalidValue.because("the image is null"));
    }
    // SAFETY: the application passed an image, which is read before this call returns.
    load(unsafe { bundle_at(image) })
}

fn unload(id: ModuleId) -> Result<()> {
    thread::check_may_wait()?;
    let module = id.remove()?;
    module
        .functions
        .lock()
        .values()
        .for_each(|function| drop(function.remove()));
    // Pending copies may name its variables.
    module.context.finish()?;
    ranges::remove_variables(&module.program);
    Ok(())
}

/// Ends the handles of a device's modules and functions.
pub fn remove_all(context: &Context) {
    Function::table().remove_where(|function| function.context == context);
    Module::table().remove_where(|module| module.context == context);
}

impl Module {
    fn function(&self, name: &str) -> Result<FunctionId> {
        let mut functions = self.functions.lock();
        if let Some(&known) = functions.get(name) {
            return Ok(known);
        }
        let function = Function {
            context: self.context,
            kernel: self.program.kernel(name)?,
        };
        let handle = Handle::new(Arc::new(function))?;
        functions.insert(name.into(), handle);
        Ok(handle)
    }

    fn global(&self, name: &str, pointer: Out<Pointer>, size: Out<usize>) -> Result<()> {
        let block = ranges::add_variable(self.context, &self.program, name)?;
        pointer.set_if_wanted(Pointer(block.address));
        size.set_if_wanted(block.size);
        Ok(())
    }
}
