//! Memory and semaphores that another API exports as file descriptors.

use crate::boundary::{Handle, Out, Pointer};
use crate::context::Context;
use crate::error::{Code, Result, check_flags};
use crate::memory::allocation;
use crate::stream::StreamId;
use rocclr::{Address, Allocation, MemoryKind};
use std::fs::{self, File};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

entry_points! {
    hipImportExternalMemory(memory: Out<MemoryId>, source: Option<&Source>) =>
        memory.set_with(|| import(source.ok_or(Code::InvalidValue)?));
    hipExternalMemoryGetMappedBuffer(pointer: Out<Pointer>, memory: MemoryId, part: Option<&Part>) =>
        pointer.set_with(|| memory.get()?.buffer(part.ok_or(Code::InvalidValue)?));
    hipDestroyExternalMemory(memory: MemoryId) => match memory.value() {
        0 => Err(Code::InvalidValue.because("the memory is null")),
        _ => memory.remove().map(drop),
    };

    hipImportExternalSemaphore(semaphore: Out<Pointer>, source: Pointer) =>
        semaphore.set_with(|| Err(no_semaphores(source)));
    hipSignalExternalSemaphoresAsync(semaphores: Pointer, _values: Pointer, _count: u32, _stream: StreamId) =>
        Err(no_semaphores(semaphores));
    hipWaitExternalSemaphoresAsync(semaphores: Pointer, _values: Pointer, _count: u32, _stream: StreamId) =>
        Err(no_semaphores(semaphores));
    hipDestroyExternalSemaphore(semaphore: Pointer) => Err(no_semaphores(semaphore));
}

const OPAQUE_FD: u32 = 1;
const DEDICATED: u32 = 0x1;

/// The start of `hipExternalMemoryHandleDesc`.
#[derive(Debug)]
#[repr(C)]
struct Source {
    kind: u32,
    handle: SourceHandle,
    size: usize,
    flags: u32,
}

#[derive(Debug)]
#[repr(C, align(8))]
struct SourceHandle {
    fd: i32,
    _others: [u32; 3],
}

/// The start of `hipExternalMemoryBufferDesc`.
#[derive(Debug)]
#[repr(C)]
struct Part {
    offset: usize,
    size: usize,
    flags: u32,
}

type MemoryId = Handle<Memory>;

pub struct Memory {
    pub context: &'static Context,
    file: File,
    /// Where in the file the memory starts.
    start: usize,
    size: usize,
    is_dedicated: bool,
}

object!(Memory, b'Y', "external memory");

fn no_semaphores(argument: Pointer) -> Code {
    match argument.is_null() {
        true => Code::InvalidValue.because("an argument is null"),
        false => Code::NotSupported.because("no device can import a semaphore"),
    }
}

fn import(source: &Source) -> Result<MemoryId> {
    match source.kind {
        OPAQUE_FD => check_flags(source.flags, DEDICATED)?,
        2..=8 => return Err(Code::NotSupported.because("only file descriptors can be imported")),
        _ => return Err(Code::InvalidValue.because("the kind of handle is unknown")),
    }
    let context = Context::current()?;
    // SAFETY: the call checks the descriptor, and a new one is nobody else's.
    let file = unsafe {
        let own = libc::fcntl(source.handle.fd, libc::F_DUPFD_CLOEXEC, 0);
        (own >= 0).then(|| File::from_raw_fd(own))
    };
    let file = file.filter(|_| source.size > 0);
    let file = file
        .ok_or_else(|| Code::InvalidValue.because("the file is not open, or the size is zero"))?;
    let (start, is_dedicated) = (lavapipe_start(&file).unwrap_or(0), source.flags != 0);
    let memory = Memory {
        context,
        file,
        start,
        size: source.size,
        is_dedicated,
    };
    memory.map()?;
    let id = Handle::new(Arc::new(memory))?;
    // SAFETY: on success, the application's descriptor is ours.
    unsafe { libc::close(source.handle.fd) };
    Ok(id)
}

/// The files of Mesa's Vulkan driver for the CPU start with their size and the memory's offset.
fn lavapipe_start(file: &File) -> Option<usize> {
    let name = fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd())).ok()?;
    name.to_str()?.strip_prefix("/memfd:llvmpipe")?;
    let word = |at| {
        let mut bytes = [0; 8];
        file.read_exact_at(&mut bytes, at).ok()?;
        Some(u64::from_ne_bytes(bytes))
    };
    (word(0)? == file.metadata().ok()?.len()).then_some(word(8)? as usize)
}

impl Memory {
    /// Each buffer has a mapping of its own, so that no two overlap and each is freed by itself.
    fn map(&self) -> Result<Arc<Allocation>> {
        let file = self
            .file
            .try_clone()
            .map_err(|error| Code::OperatingSystem.explained(error))?;
        let end = self.start.saturating_add(self.size);
        let mapping = Allocation::import(self.context.device, file.into(), end, self.is_dedicated);
        mapping.map_err(|error| Code::InvalidValue.explained(error))
    }

    fn buffer(
        &self,
        &Part {
            offset,
            size,
            flags,
        }: &Part,
    ) -> Result<Pointer> {
        check_flags(flags, 0)?;
        if size == 0 || offset.checked_add(size).is_none_or(|end| end > self.size) {
            return Err(Code::InvalidValue.because(format_args!(
                "{size} bytes at {offset} are no part of {}",
                self.size
            )));
        }
        let mapping = self.map()?;
        let (device, address) = (
            self.context.device,
            mapping.address() + (self.start + offset) as Address,
        );
        // SAFETY: the range lies in the mapping, which the result keeps.
        let part = unsafe {
            Allocation::adopt(device, address, size, MemoryKind::Device, Box::new(mapping))
        };
        Ok(allocation::hand_out(self.context, part, size, 0))
    }
}
