//! Modules: code that the application loads for one device, and searches by name.

use super::function::{Function, Handles, Origin};
use super::image::{self, Image};
use super::{jit, managed};
use crate::boundary::{Handle, Object, Out, Pointer, Text};
use crate::context::Context;
use crate::error::{Code, Result};
use crate::memory::ranges;
use crate::thread;
use clr_hip_bundle::Bundle;
use rocclr::Program;
use std::sync::Arc;

pub use super::function::FunctionId;

entry_points! {
    hipModuleLoad(module: Out<ModuleId>, path: Text) =>
        module.set_with(|| load(Bundle::parse(&image::read_file(path)?), None));
    hipModuleLoadData(module: Out<ModuleId>, image: Pointer) => module.set_with(|| load_data(image, None));
    hipModuleLoadFatBinary(module: Out<ModuleId>, image: Pointer) => module.set_with(|| load_data(image, None));
    hipModuleLoadDataEx(module: Out<ModuleId>, image: Pointer, count: u32, keys: Pointer, values: Pointer) =>
        // SAFETY: the application passed a list of options.
        module.set_with(|| load_data(image, Some(unsafe { jit::Options::read(count, keys, values) }?)));
    hipModuleUnload(module: ModuleId) => unload(module);
    hipModuleGetFunction(function: Out<FunctionId>, module: ModuleId, name: Text) =>
        function.set_with(|| module.get()?.function(&symbol_name(name)?));
    hipModuleGetFunctionCount(count: Out<u32>, module: ModuleId) =>
        count.set_with(|| Ok(module.get()?.program.info().kernels.len() as u32));
    hipModuleGetGlobal(pointer: Out<Pointer>, size: Out<usize>, module: ModuleId, name: Text) =>
        module.get()?.global(&symbol_name(name)?, pointer, size);
}

pub type ModuleId = Handle<Module>;

pub struct Module {
    pub context: &'static Context,
    pub program: Arc<Program>,
    managed: Vec<Arc<managed::Variable>>,
    functions: Handles<String>,
}

object!(Module, b'M', "module");

/// The name of a kernel or a variable, as an argument.
pub fn symbol_name(name: Text) -> Result<String> {
    match name.get()?.to_string_lossy() {
        name if name.is_empty() => Err(Code::InvalidValue.because("the name is empty")),
        name => Ok(name.into_owned()),
    }
}

fn load(image: Image, options: Option<jit::Options>) -> Result<ModuleId> {
    let context = Context::current()?;
    let program = match (image::open(context, image), options) {
        (opened, Some(options)) => options.answer(opened)?,
        (opened, None) => opened?,
    };
    Handle::new(Arc::new(Module {
        context,
        managed: managed::create_all(context, &program)?,
        program,
        functions: Handles::new(),
    }))
}

fn load_data(start: Pointer, options: Option<jit::Options>) -> Result<ModuleId> {
    // SAFETY: the application passed an image, which is read before this call returns.
    load(unsafe { image::given(start) }?, options)
}

fn unload(id: ModuleId) -> Result<()> {
    thread::check_may_wait()?;
    let module = id.remove().map_err(|code| match code {
        Code::InvalidHandle if thread::is_hip6() && id.value() != 0 => Code::NotFound,
        code => code,
    })?;
    module.functions.end_all();
    // Pending work may use its variables.
    module.context.finish()?;
    ranges::remove_variables(&module.program);
    Ok(())
}

/// Ends the handles of a device's modules and their functions.
pub fn remove_all(context: &Context) {
    for module in Module::table().remove_where(|module| module.context == context) {
        module.functions.end_all();
    }
}

impl Module {
    fn function(&self, name: &str) -> Result<FunctionId> {
        self.functions.get(name.into(), || {
            let kernel = self.program.kernel(name)?;
            Ok(Function::new(self.context, kernel, Origin::Module))
        })
    }

    fn global(&self, name: &str, pointer: Out<Pointer>, size: Out<usize>) -> Result<()> {
        if thread::is_hip6() && pointer.required().is_err() && size.required().is_err() {
            return Err(Code::InvalidValue.because("both pointers for results are null"));
        }
        let (address, bytes) = match self.managed.iter().find(|variable| variable.name == name) {
            Some(variable) => (variable.address, variable.size),
            None => {
                let block = ranges::add_variable(self.context, &self.program, name)?;
                (block.address, block.size)
            }
        };
        pointer.set_if_wanted(Pointer(address));
        size.set_if_wanted(bytes);
        Ok(())
    }
}
