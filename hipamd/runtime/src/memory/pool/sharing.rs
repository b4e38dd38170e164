//! Sharing a pool's blocks with other processes.
//!
//! Each chunk of an exportable pool is exported like any allocation. The pool's descriptor is a
//! small file that says which pool it is, and on which device.

use super::{Pool, PoolId, Role};
use crate::boundary::{Out, Pointer};
use crate::error::{Code, Result};
use crate::memory::as_value;
use crate::memory::ipc::{self, Ticket};
use crate::memory::ranges::{self, Block, Owner};
use crate::memory::untyped::{Untyped, check_descriptor_type, duplicate};
use crate::process;
use rocclr::shared;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

entry_points! {
    hipMemPoolExportToShareableHandle(descriptor: Untyped, pool: PoolId, handle_type: u32, flags: u32) =>
        check_descriptor_type(handle_type, flags.into()).and_then(|()| descriptor.set_descriptor(|| export(pool)));
    hipMemPoolImportFromShareableHandle(pool: Out<PoolId>, descriptor: Untyped, handle_type: u32, flags: u32) =>
        check_descriptor_type(handle_type, flags.into()).and_then(|()| pool.set_with(|| import(descriptor)));
    hipMemPoolExportPointer(ticket: Out<Ticket>, pointer: Pointer) => ticket.set_with(|| export_block(pointer));
    hipMemPoolImportPointer(pointer: Out<Pointer>, pool: PoolId, ticket: Untyped) =>
        pointer.set_with(|| import_block(as_value(pool.get())?, &ticket.get()?));
}

/// Starts the pool's file, where its key and its device's UUID follow.
const POOL_TAG: [u8; 8] = *b"clr-pol1";
/// A block's [`Ticket`] has its offset in the chunk, its size and its pool's key.
const BLOCK_TAG: [u8; 8] = *b"clr-blk1";

pub fn new_key() -> u64 {
    RandomState::new().hash_one(std::process::id())
}

fn export(id: PoolId) -> Result<OwnedFd> {
    let pool = as_value(id.get())?;
    let Role::Exportable(key) = pool.role else {
        return Err(Code::InvalidValue.because("the pool was not created for that type of handle"));
    };
    let contents = [
        &POOL_TAG[..],
        &key.to_ne_bytes(),
        &pool.context.device.info().uuid,
    ]
    .concat();
    let mut file = shared::anonymous_file(c"clr-rs-pool")?;
    file.write_all(&contents).map_err(shared::failure)?;
    Ok(file.into())
}

fn import(descriptor: Untyped) -> Result<PoolId> {
    let contexts = process::contexts()?;
    let mut words = [[0; 8]; 4];
    let read = duplicate(descriptor.number() as i32)?.read_exact_at(words.as_flattened_mut(), 0);
    let (Ok(()), [POOL_TAG, key, uuid @ ..]) = (read, words) else {
        return Err(Code::InvalidValue.because("the descriptor is not that of a pool"));
    };
    let context = contexts
        .iter()
        .find(|context| context.device.info().uuid == uuid.as_flattened());
    let context =
        context.ok_or_else(|| Code::InvalidDevice.because("the pool's device is not visible"))?;
    Ok(Pool::open(context, Role::Imported(u64::from_ne_bytes(key)), 0)?.id())
}

fn export_block(pointer: Pointer) -> Result<Ticket> {
    let block = ranges::get(pointer)?;
    if let Owner::Pool(chunk, pool) = &block.owner
        && let (Role::Exportable(key), Some(name)) = (pool.role, chunk.name())
        && block.address == pointer.0
    {
        return Ok(Ticket::new(
            BLOCK_TAG,
            name,
            [block.address - chunk.address(), block.size as u64, key],
        ));
    }
    Err(Code::InvalidValue.because(format_args!("{pointer:?} is not from an exportable pool")))
}

fn import_block(pool: Arc<Pool>, ticket: &Ticket) -> Result<Pointer> {
    let (name, [offset, size, key]) = ticket.read(BLOCK_TAG)?;
    if pool.role != Role::Imported(key) {
        return Err(
            Code::InvalidValue.because("the pointer was not exported from what this pool imports")
        );
    }
    let block = if name.is_own() {
        // A process has one address for its own memory.
        ranges::find_where(
            |block| matches!(&block.owner, Owner::Pool(chunk, _) if block.address - chunk.address() == offset && chunk.name() == Some(name)),
        )
    } else {
        let (context, chunk) = (pool.context, ipc::open(pool.context, name)?);
        let inside = size > 0 && offset.saturating_add(size) <= chunk.size() as u64;
        inside.then(|| Block {
            address: chunk.address() + offset,
            size: size as usize,
            context,
            flags: 0,
            owner: Owner::Pool(chunk, pool),
        })
    };
    let block =
        block.ok_or_else(|| Code::InvalidValue.because("the exported memory has been freed"))?;
    let pointer = Pointer(block.address);
    ranges::share(block);
    Ok(pointer)
}
