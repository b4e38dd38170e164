//! Portable programs, lowered and loaded for a device when first needed.

mod foreign;
mod native;

use crate::backend::{Function, Module, Role, Variant};
use crate::kernel::{Lowered, Specialise};
use crate::once_list::OnceList;
use crate::{Address, Device, Error, Kernel, KernelInfo, ProgramInfo, Result, Source, compiler};
use rocclr_format::facts::Facts;
use rocclr_format::kernel::Sharing;
use rocclr_format::protocol::{Output, Request};
use rocclr_format::target::Unit;
use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

/// A kernel gets at most this many specialised variants on a device, since each costs a compile.
const MAX_VARIANTS: usize = 8;

/// Portable bitcode with its own set of variables on each device.
pub struct Program {
    bitcode: Vec<u8>,
    digest: blake3::Hash,
    info: ProgramInfo,
    log: String,
    kernel_indices: HashMap<String, usize>,
    /// By device id.
    shared_units: OnceList<usize, Arc<dyn Module>>,
    /// For each kernel and then each block, by device id and variant.
    functions: Vec<Functions>,
    native: Option<native::Native>,
    /// Takes the place of the bitcode.
    foreign: Option<crate::cache::Code>,
    specialise: OnceLock<Specialise>,
}

type Functions = OnceList<(usize, Variant), Lowered>;

impl Program {
    /// Compiles OpenCL C. The program may still have undefined symbols.
    pub fn compile(source: &Source) -> Result<Arc<Self>> {
        compiler::build(&Request::Compile(Cow::Borrowed(source))).map(Self::new)
    }

    /// Joins programs into one, which may still have undefined symbols.
    pub fn link(parts: &[&Program]) -> Result<Arc<Self>> {
        let modules = parts
            .iter()
            .map(|part| Cow::Borrowed(part.bitcode()))
            .collect();
        compiler::build(&Request::Link(modules)).map(Self::new)
    }

    /// Opens portable bitcode. Anything else gives [`Error::Build`].
    pub fn from_bitcode(bitcode: Vec<u8>) -> Result<Arc<Self>> {
        let output = compiler::build(&Request::Describe(Cow::Borrowed(&bitcode)))?;
        Ok(Self::new(Output {
            code: bitcode,
            ..output
        }))
    }

    pub(crate) fn new(
        Output {
            code, info, log, ..
        }: Output,
    ) -> Arc<Self> {
        Arc::new(Self {
            digest: blake3::hash(&code),
            bitcode: code,
            kernel_indices: info
                .kernels
                .iter()
                .map(|kernel| kernel.name.clone())
                .zip(0..)
                .collect(),
            shared_units: OnceList::new(),
            functions: (0..info.kernels.len() + info.blocks.len())
                .map(|_| OnceList::new())
                .collect(),
            info,
            log,
            native: None,
            foreign: None,
            specialise: OnceLock::new(),
        })
    }

    /// Overrides `CLR_SPECIALISE`, if no kernel has been launched yet.
    pub fn set_specialise(&self, when: Specialise) {
        self.specialise.get_or_init(|| when);
    }

    pub(crate) fn specialise(&self) -> Specialise {
        *self.specialise.get_or_init(Specialise::from_environment)
    }

    pub fn bitcode(&self) -> &[u8] {
        &self.bitcode
    }

    pub fn info(&self) -> &ProgramInfo {
        &self.info
    }

    /// The warnings from building it.
    pub fn log(&self) -> &str {
        &self.log
    }

    pub fn kernel(self: &Arc<Self>, name: &str) -> Result<Kernel> {
        let index = self
            .kernel_indices
            .get(name)
            .ok_or_else(|| Error::NoSuchSymbol(name.into()))?;
        Ok(Kernel {
            program: self.clone(),
            index: *index,
        })
    }

    /// The kernels of [`ProgramInfo::blocks`].
    pub fn blocks(self: &Arc<Self>) -> impl Iterator<Item = Kernel> {
        (self.info.kernels.len()..self.functions.len()).map(|index| Kernel {
            program: self.clone(),
            index,
        })
    }

    pub(crate) fn kernel_info(&self, index: usize) -> &KernelInfo {
        let ProgramInfo {
            kernels, blocks, ..
        } = &self.info;
        let kernel = kernels.get(index);
        kernel.unwrap_or_else(|| &blocks[index - kernels.len()])
    }

    /// The address and size of a variable on `device`, valid while the program lives.
    pub fn variable(&self, device: &Device, name: &str) -> Result<(Address, usize)> {
        let mut variables = self.info.variables.iter().enumerate();
        let (index, variable) = variables
            .find(|(_, variable)| variable.name == name)
            .ok_or_else(|| Error::NoSuchSymbol(name.into()))?;
        Ok((
            self.shared_unit(device)?.variable(index, name)?,
            variable.size as usize,
        ))
    }

    fn shared_unit(&self, device: &Device) -> Result<&Arc<dyn Module>> {
        self.shared_units
            .get_or_try_add(device.id(), || match &self.foreign {
                Some(code) => device.backend.load(code, Role::Foreign),
                None => self.load(device, Unit::Shared, Role::Shared),
            })
    }

    /// A kernel's code for `device`, assuming no more than `variant`.
    pub(crate) fn function(
        &self,
        index: usize,
        device: &Device,
        mut variant: Variant,
    ) -> Result<&Lowered> {
        let (kernel, functions) = (self.kernel_info(index), &self.functions[index]);
        if let Some(function) = functions.get(&(device.id(), variant)) {
            return Ok(function);
        }
        if let Some(function) = self.native_function(index, device, variant) {
            return functions
                .get_or_try_add((device.id(), variant), || Ok(Lowered::fixed(function)));
        }
        let shared = self.is_foreign() || device.target().shares(kernel);
        // The other kernels of the shared unit are lowered without it.
        if let Some(code) = kernel.foreign_code.as_ref().filter(|_| shared) {
            return Err(Error::Build(format!(
                "error: {code}, which {device:?} cannot run\n"
            )));
        }
        let made = functions
            .keys()
            .filter(|(id, _)| *id == device.id())
            .count();
        if shared || made >= MAX_VARIANTS {
            variant.group = None;
        }
        // Code for any format is much larger and slower than code for any size.
        if shared || made >= 4 * MAX_VARIANTS {
            variant.images = Default::default();
        }
        functions.get_or_try_add((device.id(), variant), || {
            if shared {
                let module = self.shared_unit(device)?.clone();
                return module.function(kernel).map(Lowered::fixed);
            }
            let plain = self.lower(index, device, variant, None, false)?;
            Ok(match self.native.is_some() {
                // Such a program is to run without the compiler.
                true => Lowered::fixed(plain),
                false => Lowered::new(plain, kernel, variant),
            })
        })
    }

    /// Lowers and loads a kernel that is not in the shared unit.
    pub(crate) fn lower(
        &self,
        index: usize,
        device: &Device,
        variant: Variant,
        facts: Option<Facts>,
        in_background: bool,
    ) -> Result<Arc<dyn Function>> {
        let (kernel, mut variables) = (self.kernel_info(index), Vec::new());
        if kernel.sharing == Sharing::Variables {
            let unit = self.shared_unit(device)?;
            for (index, variable) in self.info.variables.iter().enumerate() {
                variables.push(unit.variable(index, &variable.name)?);
            }
        }
        let name = kernel.name.clone();
        let unit = Unit::Kernel {
            name,
            variant,
            facts,
        };
        let role = Role::Kernel {
            variables: &variables,
        };
        if !in_background {
            return self.load(device, unit, role)?.function(kernel);
        }
        let code = compiler::lower(&self.bitcode, &self.digest, unit, device.target())?;
        device.without_polling(|| device.backend.load(&code, role)?.function(kernel))
    }
}
