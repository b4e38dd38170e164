//! `__managed__` variables.
//!
//! For a variable `x`, device code has a pointer named `x`, which the runtime sets, and the initial
//! value under the name `x.managed`.

use crate::boundary::Pointer;
use crate::context::Context;
use crate::error::Result;
use crate::memory::allocation::{self, ATTACH_GLOBAL};
use crate::memory::ranges::{self, Block, Owner};
use rocclr::{Address, MemoryKind, Program, Transfer};
use std::sync::Arc;

const INITIAL_SUFFIX: &str = ".managed";

/// The memory of one variable. It is known to pointer queries and copies while this lives.
pub struct Variable {
    pub name: String,
    pub address: Address,
    pub size: usize,
}

impl Variable {
    /// Its content is undefined.
    pub fn new(context: &'static Context, name: String, size: usize) -> Result<Arc<Self>> {
        let allocation = allocation::obtain(context, size.max(1), MemoryKind::Managed)?;
        let address = allocation.address();
        ranges::insert(Block {
            address,
            size,
            context,
            flags: ATTACH_GLOBAL,
            owner: Owner::Managed(allocation),
        });
        Ok(Arc::new(Self {
            name,
            address,
            size,
        }))
    }

    /// Makes the program's kernels on a device use this memory.
    pub fn bind(&self, context: &Context, program: &Program) -> Result<()> {
        let (slot, _) = program.variable(context.device, &self.name)?;
        let value = &raw const self.address as Address;
        let transfer = Transfer::linear(value, slot, size_of::<Address>(), true);
        // SAFETY: both sides hold one address.
        Ok(unsafe { context.device.copy(&transfer) }?)
    }
}

impl Drop for Variable {
    fn drop(&mut self) {
        ranges::remove(Pointer(self.address));
    }
}

/// Makes and binds the variables of a program that has no host code to register them.
pub fn create_all(context: &'static Context, program: &Program) -> Result<Vec<Arc<Variable>>> {
    let mut made = Vec::new();
    for initial in &program.info().variables {
        let Some(name) = initial.name.strip_suffix(INITIAL_SUFFIX) else {
            continue;
        };
        let (value, size) = program.variable(context.device, &initial.name)?;
        let variable = Variable::new(context, name.into(), size)?;
        let transfer = Transfer::linear(value, variable.address, size, true);
        // SAFETY: both sides have this size, and nothing uses them yet.
        unsafe { context.device.copy(&transfer) }?;
        variable.bind(context, program)?;
        made.push(variable);
    }
    Ok(made)
}
