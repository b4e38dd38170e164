//! Loaded code objects.

use crate::device::Gpu;
use crate::launch::Function;
use crate::metadata;
use crate::runtime::{describe, get, hsa, number, on_drop};
use hsa_sys::*;
use rocclr_core::backend::{self, Keeper, Role};
use rocclr_core::{Address, Error, KernelInfo, Result};
use rocclr_format::amdgpu::{kernel_symbol, variable_symbol};
use std::collections::HashMap;
use std::ffi::CString;
use std::sync::Arc;

pub struct Module {
    pub gpu: &'static Gpu,
    /// AMD's toolchain has made it.
    pub is_foreign: bool,
    pub has_buffered_printf: bool,
    executable: hsa_executable_t,
    /// By the symbols of their descriptors, or in foreign code by their names.
    kernels: HashMap<String, metadata::Kernel>,
    /// The executable, its reader and the bytes that this points to, which end in that order.
    _keepers: (Keeper, Keeper, Vec<u8>),
}

fn accepted(status: hsa_status_t) -> Result<()> {
    match status {
        HSA_STATUS_SUCCESS => Ok(()),
        HSA_STATUS_ERROR_OUT_OF_RESOURCES => Err(Error::OutOfMemory),
        _ => Err(Error::Build(format!(
            "error: the HSA runtime refused the program: {}\n",
            describe(status)
        ))),
    }
}

impl Module {
    pub fn load(gpu: &'static Gpu, code: Vec<u8>, role: Role<'_>) -> Result<Arc<Self>> {
        gpu.check()?;
        let (metadata, agent, none) = (metadata::read(&code)?, gpu.agent.0, std::ptr::null());
        let variables = if let Role::Kernel { variables } = role {
            variables
        } else {
            &[]
        };
        // SAFETY: the pointers are to live values. The keepers destroy each handle once, when no
        // launch holds a function of the module.
        let (executable, _keepers) = unsafe {
            let start = code.as_ptr().cast();
            let reader =
                get(|out| hsa().hsa_code_object_reader_create_from_memory(start, code.len(), out))?;
            let reading = on_drop(move || hsa().hsa_code_object_reader_destroy(reader));
            let rounding = HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT;
            let executable =
                get(|out| hsa().hsa_executable_create_alt(HSA_PROFILE_FULL, rounding, none, out))?;
            let loaded = on_drop(move || hsa().hsa_executable_destroy(executable));
            for (index, &address) in variables.iter().enumerate() {
                let name = CString::new(variable_symbol(index)).unwrap_or_default();
                accepted(hsa().hsa_executable_agent_global_variable_define(
                    executable,
                    agent,
                    name.as_ptr(),
                    address as _,
                ))?;
            }
            accepted(hsa().hsa_executable_load_agent_code_object(
                executable,
                agent,
                reader,
                none,
                std::ptr::null_mut(),
            ))?;
            accepted(hsa().hsa_executable_freeze(executable, none))?;
            (executable, (loaded, reading, code))
        };
        let is_foreign = matches!(role, Role::Foreign);
        let key = |kernel: &metadata::Kernel| {
            if is_foreign {
                kernel.name.clone()
            } else {
                kernel.symbol.clone()
            }
        };
        Ok(Arc::new(Self {
            gpu,
            is_foreign,
            has_buffered_printf: !metadata.formats.is_empty(),
            executable,
            kernels: metadata
                .kernels
                .into_iter()
                .map(|it| (key(&it), it))
                .collect(),
            _keepers,
        }))
    }

    /// One fact about `symbol`, which the application knows as `name`.
    fn look_up(
        &self,
        symbol: &str,
        name: &str,
        which: hsa_executable_symbol_info_t,
    ) -> Result<u64> {
        let (symbol, agent) = (CString::new(symbol).unwrap_or_default(), self.gpu.agent.0);
        // SAFETY: the executable is loaded, and the pointers are to live values.
        unsafe {
            let symbol = get(|out| {
                hsa().hsa_executable_get_symbol_by_name(
                    self.executable,
                    symbol.as_ptr(),
                    &agent,
                    out,
                )
            });
            let symbol = symbol.map_err(|_| Error::NoSuchSymbol(name.into()))?;
            number(|out| hsa().hsa_executable_symbol_get_info(symbol, which, out))
        }
    }

    /// The kernel whose own arguments have `args_size` bytes.
    pub fn kernel(self: &Arc<Self>, name: &str, args_size: u32) -> Result<Function> {
        let key = if self.is_foreign {
            name.into()
        } else {
            kernel_symbol(name)
        };
        let kernel = self
            .kernels
            .get(&key)
            .ok_or_else(|| Error::NoSuchSymbol(name.into()))?;
        let descriptor = self.look_up(
            &kernel.symbol,
            name,
            HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
        )?;
        Function::new(self.clone(), kernel, descriptor, args_size)
    }
}

impl backend::Module for Module {
    fn function(self: Arc<Self>, kernel: &KernelInfo) -> Result<Arc<dyn backend::Function>> {
        Ok(Arc::new(self.kernel(&kernel.name, kernel.args_size)?))
    }

    fn variable(&self, index: usize, name: &str) -> Result<Address> {
        let symbol = if self.is_foreign {
            name.into()
        } else {
            variable_symbol(index)
        };
        self.look_up(&symbol, name, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS)
    }
}
