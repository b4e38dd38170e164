//! Code for all devices, which each one loads when it first needs something in it.

use super::{image, managed};
use crate::boundary::{Pointer, Text};
use crate::context::Context;
use crate::error::{Code, Result};
use crate::memory::ranges;
use crate::process;
use clr_hip_bundle::{Bundle, Error as BundleError};
use parking_lot::Mutex;
use rocclr::{Program, compiler};
use std::sync::Arc;

/// The device code of an object file or of a library.
pub struct Binary {
    bytes: Bytes,
    /// The names of the variables that the host refers to.
    variables: Mutex<Vec<Text>>,
    managed: Mutex<Vec<Arc<managed::Variable>>>,
}

/// Where a binary's bundle is.
pub enum Bytes {
    /// In a loaded executable or shared library.
    Registered(Pointer),
    Owned(Vec<u8>),
    /// Another toolchain registered its code in a form of its own.
    Foreign,
}

impl Binary {
    pub fn new(bytes: Bytes) -> Arc<Self> {
        Arc::new(Self {
            bytes,
            variables: Mutex::default(),
            managed: Mutex::default(),
        })
    }

    /// Names it among the programs of a device.
    fn key(&self) -> Pointer {
        Pointer(std::ptr::from_ref(self) as u64)
    }

    pub fn add_variable(&self, name: Text) {
        self.variables.lock().push(name);
    }

    pub fn add_managed(&self, variable: Arc<managed::Variable>) -> Result<()> {
        self.managed.lock().push(variable.clone());
        // An earlier constructor may have run a kernel already.
        for context in process::started_contexts() {
            if let Some(program) = self.loaded(context) {
                variable.bind(context, &program)?;
            }
        }
        Ok(())
    }

    fn loaded(&self, context: &Context) -> Option<Arc<Program>> {
        context.loaded.read().programs.get(&self.key()).cloned()
    }

    pub fn program(&self, context: &Context) -> Result<Arc<Program>> {
        if let Some(program) = self.loaded(context) {
            return Ok(program);
        }
        let image = match &self.bytes {
            // SAFETY: the bundle is part of a program that is still registered.
            Bytes::Registered(start) => unsafe { image::at(*start) },
            Bytes::Owned(bytes) => Bundle::parse(bytes),
            Bytes::Foreign => Err(BundleError::NotABundle),
        };
        // What is registered is code, only not ours.
        let is_foreign = matches!(image, Err(BundleError::NotABundle));
        let program = image::open(context, image).map_err(|mut failure| {
            if is_foreign {
                failure.code = Code::NoBinaryForGpu;
            }
            failure
        })?;
        let program = self.with_constants(program)?;
        for variable in self.managed.lock().clone() {
            variable.bind(context, &program)?;
        }
        Ok(self.adopt(context, program))
    }

    /// Makes `program` the device's instance. Of threads that load at once, all use the first one's.
    pub fn adopt(&self, context: &Context, program: Arc<Program>) -> Arc<Program> {
        let mut loaded = context.loaded.write();
        loaded.programs.entry(self.key()).or_insert(program).clone()
    }

    /// Clang leaves a `const __device__` variable without an address that the host could use.
    fn with_constants(&self, program: Arc<Program>) -> Result<Arc<Program>> {
        let mut missing = Vec::new();
        for name in &*self.variables.lock() {
            missing.push(name.get()?.to_string_lossy().into_owned());
        }
        let known = &program.info().variables;
        missing.retain(|name| known.iter().all(|variable| variable.name != *name));
        match missing.is_empty() || program.is_foreign() {
            true => Ok(program),
            false => Ok(Program::from_bitcode(compiler::expose(
                program.bitcode(),
                missing,
            )?)?),
        }
    }

    /// Waits for the work that may use it, and frees it on all devices.
    pub fn unload(&self) -> Result<()> {
        let managed = std::mem::take(&mut *self.managed.lock());
        let mut programs = Vec::new();
        let mut outcome = Ok(());
        for context in process::started_contexts() {
            let program = context.loaded.write().programs.remove(&self.key());
            if program.is_some() || !managed.is_empty() {
                outcome = outcome.and(context.finish());
            }
            programs.extend(program);
        }
        match outcome {
            Ok(()) => programs.iter().for_each(ranges::remove_variables),
            // Work that could not be waited for may still use the memory.
            Err(_) => std::mem::forget((programs, managed)),
        }
        outcome
    }
}
