//! Sharing memory with the host, other processes and other APIs.

use crate::device::Gpu;
use crate::driver::{DeviceAttribute, HOST_PORTABLE_AND_MAPPED, optional_functions};
use rocclr_core::backend::{Keeper, Pinning, Sharing, Token};
use rocclr_core::{Address, Error, Result};
use std::ffi::{c_int, c_uint};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

const REGISTER_IO_MEMORY: c_uint = 4;
const REGISTER_READ_ONLY: c_uint = 8;
const LAZY_PEER_ACCESS: c_uint = 1;
const OPAQUE_DESCRIPTOR: c_uint = 1;
const DMA_BUF: c_uint = 1;

/// `CUipcMemHandle`.
#[derive(Default)]
#[repr(C)]
struct IpcHandle(Token);

/// `CUDA_EXTERNAL_MEMORY_HANDLE_DESC`.
#[derive(Default)]
#[repr(C)]
struct External {
    kind: c_uint,
    /// A union, which starts with the descriptor.
    handle: [u64; 2],
    size: u64,
    dedicated: c_uint,
    reserved: [c_uint; 16],
}

/// `CUDA_EXTERNAL_MEMORY_BUFFER_DESC`.
#[derive(Default)]
#[repr(C)]
struct ExternalRange {
    offset: u64,
    size: u64,
    flags: c_uint,
    reserved: [c_uint; 16],
}

const _: () = assert!(size_of::<External>() == 104 && size_of::<ExternalRange>() == 88);

optional_functions! {
    register = cuMemHostRegister_v2(u64, usize, c_uint);
    unregister = cuMemHostUnregister(u64);
    device_address = cuMemHostGetDevicePointer_v2(*mut u64, u64, c_uint);
    get_handle = cuIpcGetMemHandle(*mut IpcHandle, u64);
    open_handle = cuIpcOpenMemHandle_v2(*mut u64, IpcHandle, c_uint);
    close_handle = cuIpcCloseMemHandle(u64);
    import_external = cuImportExternalMemory(*mut usize, *const External);
    map_external = cuExternalMemoryGetMappedBuffer(*mut u64, usize, *const ExternalRange);
    destroy_external = cuDestroyExternalMemory(usize);
    range_handle = cuMemGetHandleForAddressRange(*mut c_int, u64, usize, c_uint, u64);
}

impl Sharing for Gpu {
    unsafe fn pin(&self, address: Address, size: usize, pinning: Pinning) -> Result<Keeper> {
        let gpu = self.enter()?;
        let (register, unregister) = (register(&gpu)?, unregister(&gpu)?);
        let device_address = device_address(&gpu)?;
        let mut flags = HOST_PORTABLE_AND_MAPPED;
        if pinning.memory_mapped_io {
            flags |= REGISTER_IO_MEMORY;
        }
        // SAFETY: the caller keeps the range mapped, and the keeper undoes the registration once.
        let (keeper, seen) = unsafe {
            // Not every GPU takes the flag, and pages that can be written do not need it.
            gpu.check(register(address, size, flags))
                .or_else(|error| match pinning.read_only {
                    true => gpu.check(register(address, size, flags | REGISTER_READ_ONLY)),
                    false => Err(error),
                })?;
            let keeper = gpu.on_drop(move || unregister(address));
            (keeper, gpu.get(|out| device_address(out, address, 0))?)
        };
        match seen == address {
            true => Ok(keeper),
            false => Err(Error::Unsupported(
                "the GPU cannot map host memory at its own address".into(),
            )),
        }
    }

    unsafe fn export(&self, address: Address, _: usize) -> Result<(Token, Keeper)> {
        let gpu = self.enter()?;
        let get_handle = get_handle(&gpu)?;
        // SAFETY: the pointer is to a live handle.
        let handle = gpu.get(|out| unsafe { get_handle(out, address) })?;
        Ok((handle.0, Box::new(())))
    }

    fn open(&self, token: &Token) -> Result<(Address, Keeper)> {
        let gpu = self.enter()?;
        let (open, close) = (open_handle(&gpu)?, close_handle(&gpu)?);
        // SAFETY: the driver checks the handle, and the keeper closes it once.
        unsafe {
            let address = gpu.get(|out| open(out, IpcHandle(*token), LAZY_PEER_ACCESS))?;
            Ok((address, gpu.on_drop(move || close(address))))
        }
    }

    fn import(&self, file: OwnedFd, size: usize, dedicated: bool) -> Result<(Address, Keeper)> {
        let gpu = self.enter()?;
        let (import, map) = (import_external(&gpu)?, map_external(&gpu)?);
        let (destroy, free) = (destroy_external(&gpu)?, gpu.free);
        let size = size as u64;
        let external = External {
            kind: OPAQUE_DESCRIPTOR,
            handle: [file.as_raw_fd() as u64, 0],
            size,
            dedicated: dedicated.into(),
            ..External::default()
        };
        let whole = ExternalRange {
            size,
            ..ExternalRange::default()
        };
        // SAFETY: the pointers are to live values, and the keepers undo each step once.
        unsafe {
            let memory = gpu.get(|out| import(out, &external))?;
            // The driver owns the descriptor now.
            std::mem::forget(file);
            let imported = gpu.on_drop(move || destroy(memory));
            let address = gpu.get(|out| map(out, memory, &whole))?;
            Ok((
                address,
                Box::new((gpu.on_drop(move || free(address)), imported)),
            ))
        }
    }

    fn dma_buf(&self, address: Address, size: usize, through_pcie: bool) -> Result<OwnedFd> {
        if !self.has(DeviceAttribute::DmaBuf) {
            return Err(Error::Unsupported(
                "this GPU or its driver has no dma-buf".into(),
            ));
        }
        let gpu = self.enter()?;
        let range_handle = range_handle(&gpu)?;
        // SAFETY: the driver checks the range, and gives a new descriptor.
        unsafe {
            let descriptor =
                gpu.get(|out| range_handle(out, address, size, DMA_BUF, through_pcie.into()))?;
            Ok(OwnedFd::from_raw_fd(descriptor))
        }
    }
}
