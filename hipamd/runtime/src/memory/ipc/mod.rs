//! Handing allocations to other processes.

mod event;

pub use event::{SharedEvent, announce_records};

use crate::boundary::{Out, Pointer};
use crate::context::Context;
use crate::error::{Code, Result, check_flags};
use crate::memory::allocation::wait_for_users;
use crate::memory::ranges::{self, Block, Owner};
use crate::memory::untyped::Untyped;
use crate::thread;
use parking_lot::Mutex;
use rocclr::shared::Name;
use rocclr::{Allocation, MemoryKind, PAGE};
use std::os::fd::OwnedFd;
use std::sync::{Arc, Weak};

entry_points! {
    hipIpcGetMemHandle(ticket: Out<Ticket>, pointer: Pointer) => ticket.set_with(|| export(pointer));
    hipIpcOpenMemHandle(pointer: Out<Pointer>, ticket: Ticket, flags: u32) =>
        check_flags(flags, LAZY_PEER_ACCESS).and_then(|()| pointer.set_with(|| import(&ticket)));
    hipIpcCloseMemHandle(pointer: Pointer) => close(pointer);
    hipMemGetHandleForAddressRange(descriptor: Untyped, pointer: Pointer, size: usize, handle_type: u32, flags: u64) =>
        descriptor.set_descriptor(|| dma_buf(pointer, size, handle_type, flags));
}

const LAZY_PEER_ACCESS: u32 = 0x1;
const DMA_BUF: u32 = 1;
const THROUGH_PCIE: u64 = 0x1;

/// An allocation's [`Ticket`] has the offset of the pointer in it.
const MEMORY_TAG: [u8; 8] = *b"clr-ipc1";

/// What this process has open of others', and for which device.
static OPENED: Mutex<Vec<(Name, i32, Weak<Allocation>)>> = Mutex::new(Vec::new());

/// The 64 bytes that the application carries to another process.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Ticket {
    /// What it is for, and the version of its details.
    tag: [u8; 8],
    name: Name,
    details: [u64; 3],
}

const _: () = assert!(size_of::<Ticket>() == 64);

impl Ticket {
    pub fn new(tag: [u8; 8], name: Name, details: [u64; 3]) -> Self {
        Self { tag, name, details }
    }

    pub fn read(&self, tag: [u8; 8]) -> Result<(Name, [u64; 3])> {
        match self.tag == tag {
            true => Ok((self.name, self.details)),
            false => Err(Code::InvalidValue.because("the handle is not from the matching export")),
        }
    }

    /// Like `read`, for what only another process may open.
    fn read_foreign(&self, tag: [u8; 8]) -> Result<(Name, [u64; 3])> {
        match self.read(tag)? {
            (name, _) if name.is_own() => {
                Err(Code::InvalidContext.because("the handle is this process's own"))
            }
            contents => Ok(contents),
        }
    }
}

fn stale() -> Code {
    Code::InvalidHandle
        .because("what the handle names is gone, or its process is another user's or out of sight")
}

fn export(pointer: Pointer) -> Result<Ticket> {
    let block = ranges::get(pointer)?;
    let allocation = match &block.owner {
        Owner::Application(allocation) if allocation.is_exportable() => allocation,
        _ => {
            return Err(
                Code::InvalidValue.because(format_args!("{pointer:?} is not from hipMalloc"))
            );
        }
    };
    if allocation.name().is_none() && allocation.device().info().shares_host_memory {
        wait_for_users(&block)?;
    }
    // SAFETY: earlier work has ended, and the application starts no more on it during this call.
    let name = unsafe { allocation.export() }?;
    Ok(Ticket::new(
        MEMORY_TAG,
        name,
        [pointer.0 - allocation.address(), 0, 0],
    ))
}

/// An allocation of another process, which has one address here for as long as it is open.
pub fn open(context: &'static Context, name: Name) -> Result<Arc<Allocation>> {
    let mut opened = OPENED.lock();
    opened.retain(|(.., allocation)| allocation.strong_count() > 0);
    let mut same = opened
        .iter()
        .filter(|entry| (entry.0, entry.1) == (name, context.ordinal));
    if let Some(allocation) = same.find_map(|(.., allocation)| allocation.upgrade()) {
        return Ok(allocation);
    }
    let allocation = Allocation::open(context.device, name)?.ok_or_else(stale)?;
    opened.push((name, context.ordinal, Arc::downgrade(&allocation)));
    Ok(allocation)
}

fn import(ticket: &Ticket) -> Result<Pointer> {
    let context = Context::current()?;
    let (name, [offset, ..]) = ticket.read_foreign(MEMORY_TAG)?;
    let allocation = open(context, name)?;
    let (address, size) = (allocation.address(), allocation.size());
    if offset >= size as u64 {
        return Err(Code::InvalidValue.because("the handle is damaged"));
    }
    ranges::share(Block {
        address,
        size,
        context,
        flags: 0,
        owner: Owner::Opened(allocation),
    });
    Ok(Pointer(address + offset))
}

fn close(pointer: Pointer) -> Result<()> {
    thread::check_may_wait()?;
    let start = Pointer(ranges::get(pointer)?.address);
    match ranges::give_back(start, |block| matches!(block.owner, Owner::Opened(_)))? {
        (block, true) => wait_for_users(&block),
        (_, false) => Ok(()),
    }
}

fn dma_buf(pointer: Pointer, size: usize, handle_type: u32, flags: u64) -> Result<OwnedFd> {
    let block = ranges::get(pointer)?;
    block.check_holds(pointer, size)?;
    let whole_pages = size > 0 && (pointer.0 as usize | size).is_multiple_of(PAGE);
    if handle_type != DMA_BUF || flags & !THROUGH_PCIE != 0 || block.kind() != MemoryKind::Device {
        return Err(
            Code::InvalidValue.because("only device memory can be exported, and only as a dma-buf")
        );
    }
    if !whole_pages && !block.context.device.info().shares_host_memory {
        return Err(Code::InvalidValue.because("a dma-buf has whole pages"));
    }
    Ok(block
        .context
        .device
        .dma_buf(pointer.0, size, flags == THROUGH_PCIE)?)
}
