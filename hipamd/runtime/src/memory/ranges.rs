//! The one map from addresses to the memory that HIP has handed out.

use crate::boundary::Pointer;
use crate::context::Context;
use crate::error::{Code, Result};
use crate::process;
use parking_lot::RwLock;
use rocclr::{Address, Allocation, MemoryKind, Program};
use std::collections::BTreeMap;
use std::sync::Arc;

static BLOCKS: RwLock<BTreeMap<Address, Block>> = RwLock::new(BTreeMap::new());

/// A range of memory.
#[derive(Clone)]
pub struct Block {
    pub address: Address,
    pub size: usize,
    /// The device that was current when it was made.
    pub context: &'static Context,
    /// The flags that it was allocated with.
    pub flags: u32,
    pub owner: Owner,
}

/// What keeps a block's memory alive.
#[derive(Clone)]
pub enum Owner {
    /// The application, which frees it.
    Application(Arc<Allocation>),
    /// It is a `__managed__` variable.
    Managed(Arc<Allocation>),
    /// It is a variable of this program.
    Program(Arc<Program>),
}

impl Block {
    pub fn allocation(&self) -> Option<&Arc<Allocation>> {
        match &self.owner {
            Owner::Application(allocation) | Owner::Managed(allocation) => Some(allocation),
            Owner::Program(_) => None,
        }
    }

    pub fn kind(&self) -> MemoryKind {
        self.allocation()
            .map_or(MemoryKind::Device, |allocation| allocation.kind())
    }

    /// The host holds the address of a managed variable for as long as its program is loaded.
    pub fn survives_reset(&self) -> bool {
        matches!(self.owner, Owner::Managed(_))
    }

    /// Fails unless the `size` bytes at `start`, which lies in the block, end in it too.
    pub fn check_holds(&self, start: Pointer, size: usize) -> Result<()> {
        let room = self.size - (start.0 - self.address) as usize;
        match size <= room {
            true => Ok(()),
            false => Err(Code::InvalidValue.because(format_args!(
                "{size} bytes at {start:?} pass the end of their allocation by {}",
                size - room
            ))),
        }
    }
}

pub fn insert(block: Block) {
    BLOCKS.write().insert(block.address, block);
}

/// The block that `pointer` lies in.
pub fn find(pointer: Pointer) -> Result<Option<Block>> {
    process::check_fork()?;
    let blocks = BLOCKS.read();
    let nearest = blocks
        .range(..=pointer.0)
        .next_back()
        .map(|(_, block)| block);
    Ok(nearest
        .filter(|block| pointer.0 - block.address < block.size as u64)
        .cloned())
}

/// Like [`find`], where other memory is a mistake.
pub fn get(pointer: Pointer) -> Result<Block> {
    find(pointer)?.ok_or_else(|| unknown(pointer))
}

pub fn unknown(pointer: Pointer) -> Code {
    Code::InvalidValue.because(format_args!("{pointer:?} is not in a live allocation"))
}

/// Takes the block that starts at `pointer` out of the map.
pub fn remove(pointer: Pointer) -> Option<Block> {
    BLOCKS.write().remove(&pointer.0)
}

pub fn remove_where(matches: impl Fn(&Block) -> bool) {
    // Memory is freed after the lock is released.
    let mut removed = Vec::new();
    BLOCKS.write().retain(|_, block| {
        let goes = matches(block);
        removed.extend(goes.then(|| block.clone()));
        !goes
    });
}

/// Enters a variable of `program`, so that its address works wherever a pointer does.
pub fn add_variable(
    context: &'static Context,
    program: &Arc<Program>,
    name: &str,
) -> Result<Block> {
    let (address, size) = program.variable(context.device, name)?;
    let block = Block {
        address,
        size,
        context,
        flags: 0,
        owner: Owner::Program(program.clone()),
    };
    if size > 0 {
        insert(block.clone());
    }
    Ok(block)
}

pub fn remove_variables(program: &Arc<Program>) {
    remove_where(
        |block| matches!(&block.owner, Owner::Program(owner) if Arc::ptr_eq(owner, program)),
    );
}
