//! The one map from addresses to the memory that HIP has handed out.

use crate::boundary::Pointer;
use crate::context::Context;
use crate::error::{Code, Result};
use crate::memory::mapping;
use crate::memory::pool::Pool;
use crate::process;
use parking_lot::RwLock;
use rocclr::{Address, Allocation, MemoryKind, Program, Protection, check};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry::Occupied;
use std::sync::Arc;

static MAP: RwLock<Map> = RwLock::new(Map {
    entries: BTreeMap::new(),
    count: 0,
});

/// A bit of [`Block::flags`] that no allocator takes: `HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS`.
const SYNCHRONOUS: u32 = 1 << 27;

struct Map {
    entries: BTreeMap<Address, Entry>,
    /// Of all entries that there have been.
    count: u64,
}

struct Entry {
    block: Block,
    /// No other block ever has it.
    id: u64,
    /// How often it has been handed out, and so must be given back.
    users: usize,
}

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
    /// Another object of the runtime, which takes it out of the map again.
    Lent(Arc<Allocation>),
    /// It is the application's own, from `hipHostRegister`.
    Registered(Arc<Allocation>),
    /// It is from `hipIpcOpenMemHandle`.
    Opened(Arc<Allocation>),
    /// It is part of this chunk of a pool, which may be another process's.
    Pool(Arc<Allocation>, Arc<Pool>),
    /// It is from `hipMemMap`.
    Mapping,
}

impl Block {
    pub fn allocation(&self) -> Option<&Arc<Allocation>> {
        match &self.owner {
            Owner::Application(allocation)
            | Owner::Managed(allocation)
            | Owner::Lent(allocation)
            | Owner::Registered(allocation)
            | Owner::Opened(allocation)
            | Owner::Pool(allocation, _) => Some(allocation),
            Owner::Program(_) | Owner::Mapping => None,
        }
    }

    /// Tells `clr check` of it.
    #[cold]
    fn announce(&self) {
        let origin = match (&self.owner, self.kind()) {
            (Owner::Application(_), MemoryKind::Device) => check::Origin::Allocation("device"),
            (Owner::Application(_), MemoryKind::Host) => check::Origin::Allocation("pinned"),
            (Owner::Application(_), MemoryKind::Managed) => check::Origin::Allocation("managed"),
            (Owner::Pool(..), _) => check::Origin::Pool,
            _ => return check::forget(self.address..self.end()),
        };
        check::allocated(self.address, self.size as u64, origin);
    }

    pub fn end(&self) -> Address {
        self.address + self.size as Address
    }

    pub fn allocation_flags(&self) -> u32 {
        self.flags & !SYNCHRONOUS
    }

    /// Whether a copy or fill of it that names no stream is always waited for.
    pub fn is_synchronous(&self) -> bool {
        self.flags & SYNCHRONOUS != 0
    }

    pub fn kind(&self) -> MemoryKind {
        self.allocation()
            .map_or(MemoryKind::Device, |allocation| allocation.kind())
    }

    /// The host holds the address of a managed variable for as long as its program is loaded.
    pub fn survives_reset(&self) -> bool {
        matches!(self.owner, Owner::Managed(_))
    }

    /// Fails unless the `size` bytes at `start`, which lies in the block, end in it too. Those of
    /// a mapping may go on into the next, and must be readable.
    pub fn check_holds(&self, start: Pointer, size: usize) -> Result<()> {
        self.check_access(start, size, Protection::Read)
    }

    /// Like [`Block::check_holds`], for bytes that are to be written.
    pub fn check_writable(&self, start: Pointer, size: usize) -> Result<()> {
        self.check_access(start, size, Protection::ReadWrite)
    }

    fn check_access(&self, start: Pointer, size: usize, needed: Protection) -> Result<()> {
        if matches!(self.owner, Owner::Mapping) {
            return mapping::check_access(start, size, needed);
        }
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

impl Map {
    /// The last entry that has any of the addresses from `start` to `last`.
    fn overlapping(&self, start: Address, last: Address) -> Option<&Entry> {
        let (_, nearest) = self.entries.range(..=last).next_back()?;
        (nearest.block.end() > start).then_some(nearest)
    }

    /// Returns the entries that it displaces, whose memory is freed after the lock is released.
    fn insert(&mut self, block: Block) -> Vec<Entry> {
        let mut displaced = Vec::new();
        // The application may have freed registered memory without saying so.
        while let Some(stale) = self.overlapping(block.address, block.end().saturating_sub(1))
            && matches!(stale.block.owner, Owner::Registered(_))
        {
            let address = stale.block.address;
            displaced.extend(self.entries.remove(&address));
        }
        self.count += 1;
        let entry = Entry {
            block,
            id: self.count,
            users: 1,
        };
        displaced.extend(self.entries.insert(entry.block.address, entry));
        displaced
    }
}

pub fn insert(block: Block) {
    if check::is_on() {
        block.announce();
    }
    let _displaced = MAP.write().insert(block);
}

/// Enters a block or, if one is there already, gives that another user.
pub fn share(block: Block) {
    let mut map = MAP.write();
    let entry = map.entries.get_mut(&block.address);
    match entry.filter(|entry| !matches!(entry.block.owner, Owner::Registered(_))) {
        Some(entry) => entry.users += 1,
        None => {
            let _displaced = map.insert(block);
            drop(map);
        }
    }
}

/// Ends one use of the block that starts at `pointer`, which `is_right` must accept. Also says
/// whether that was the last, and so has taken it out of the map.
pub fn give_back(pointer: Pointer, is_right: impl FnOnce(&Block) -> bool) -> Result<(Block, bool)> {
    process::check_fork()?;
    let given = match MAP.write().entries.entry(pointer.0) {
        Occupied(mut entry) if is_right(&entry.get().block) => {
            entry.get_mut().users -= 1;
            Some(match entry.get().users {
                0 => (entry.remove().block, true),
                _ => (entry.get().block.clone(), false),
            })
        }
        _ => None,
    };
    if let Some((block, last)) = given {
        if last && check::is_on() {
            check::freed(block.address);
        }
        return Ok((block, last));
    }
    get(pointer)?;
    Err(Code::InvalidValue.because(format_args!(
        "{pointer:?} is not from the matching allocator"
    )))
}

/// The last block that has any of the `size` bytes at `start`, which are not zero.
pub fn find_overlap(start: Pointer, size: usize) -> Result<Option<Block>> {
    process::check_fork()?;
    let (map, last) = (MAP.read(), start.0.saturating_add(size as Address - 1));
    Ok(map
        .overlapping(start.0, last)
        .map(|entry| entry.block.clone()))
}

pub fn find_where(matches: impl Fn(&Block) -> bool) -> Option<Block> {
    MAP.read()
        .entries
        .values()
        .map(|entry| &entry.block)
        .find(|block| matches(block))
        .cloned()
}

/// A number that no other block has had.
pub fn id(block: &Block) -> u64 {
    MAP.read()
        .entries
        .get(&block.address)
        .map_or(0, |entry| entry.id)
}

pub fn set_synchronous(block: &Block, synchronous: bool) {
    if let Some(Entry { block, .. }) = MAP.write().entries.get_mut(&block.address) {
        block.flags = block.allocation_flags() | if synchronous { SYNCHRONOUS } else { 0 };
    }
}

/// The block that `pointer` lies in.
pub fn find(pointer: Pointer) -> Result<Option<Block>> {
    find_overlap(pointer, 1)
}

/// Like [`find`], where other memory is a mistake.
pub fn get(pointer: Pointer) -> Result<Block> {
    find(pointer)?.ok_or_else(|| unknown(pointer))
}

/// Tells `clr check` that a call is about to use memory which is in no block.
pub fn suspect(pointer: Pointer) {
    if check::is_on() {
        check::named(pointer.0);
    }
}

pub fn unknown(pointer: Pointer) -> Code {
    suspect(pointer);
    Code::InvalidValue.because(format_args!("{pointer:?} is not in a live allocation"))
}

/// Takes the block that starts at `pointer` out of the map.
pub fn remove(pointer: Pointer) -> Option<Block> {
    MAP.write()
        .entries
        .remove(&pointer.0)
        .map(|entry| entry.block)
}

pub fn remove_where(matches: impl Fn(&Block) -> bool) {
    // Memory is freed after the lock is released.
    let goes = |_: &Address, entry: &mut Entry| matches(&entry.block);
    let removed: Vec<_> = MAP.write().entries.extract_if(.., goes).collect();
    if check::is_on() {
        removed.iter().for_each(|entry| check::freed(entry.0));
    }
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
