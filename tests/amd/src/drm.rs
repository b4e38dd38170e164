//! The functions of libdrm that the runtime calls. They return 0, or an `errno` value negated.
//!
//! A device's handle is the index of its node, and a buffer's is its handle in the driver.

use std::ffi::{c_char, c_int, c_void};
use std::os::fd::{AsRawFd, IntoRawFd};

use crate::buffer::Buffer;
use crate::{Driver, Result, gpu, interpose, topology};

const FAMILY: u32 = 145;
const DMABUF: u32 = 2;

/// The start of `amdgpu_gpu_info`.
#[derive(Default)]
#[repr(C)]
struct GpuInfo {
    device_id: u32,
    revisions: [u32; 2],
    family: u32,
    unused: [u32; 14],
    counter_kilohertz: u32,
}

fn call(body: impl FnOnce(&'static Driver) -> Result<()>) -> c_int {
    let result = Driver::current().ok_or(libc::ENODEV).and_then(body);
    result.map_or_else(|code| -code, |()| 0)
}

#[unsafe(export_name = "drmOpenRender")]
extern "C" fn open_render(minor: c_int) -> c_int {
    let file = interpose::open_emulated(&format!("/dev/dri/renderD{minor}"));
    let file = file.unwrap_or(Err(libc::ENOENT));
    file.map_or_else(|code| -code, IntoRawFd::into_raw_fd)
}

#[unsafe(no_mangle)]
extern "C" fn amdgpu_device_initialize(
    fd: c_int,
    major: &mut u32,
    minor: &mut u32,
    device: &mut usize,
) -> c_int {
    call(|_| {
        let (_, node) = Driver::behind(fd).ok_or(libc::ENODEV)?;
        (*major, *minor, *device) = (3, 59, node);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn amdgpu_device_deinitialize(_device: usize) -> c_int {
    0
}

#[unsafe(no_mangle)]
extern "C" fn amdgpu_device_get_fd(device: usize) -> c_int {
    let node = Driver::current().and_then(|driver| driver.nodes.get(device));
    node.map_or(-libc::ENODEV, AsRawFd::as_raw_fd)
}

#[unsafe(no_mangle)]
extern "C" fn amdgpu_get_marketing_name(_device: usize) -> *const c_char {
    c"Emulated gfx1100".as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn amdgpu_query_gpu_info(_device: usize, info: &mut GpuInfo) -> c_int {
    *info = GpuInfo {
        device_id: topology::DEVICE_ID,
        family: FAMILY,
        counter_kilohertz: (gpu::TICKS_PER_SECOND / 1000) as u32,
        ..Default::default()
    };
    0
}

/// `result` takes the buffer's handle and its size.
#[unsafe(no_mangle)]
extern "C" fn amdgpu_bo_import(
    device: usize,
    kind: u32,
    fd: c_int,
    result: &mut [u64; 2],
) -> c_int {
    call(|driver| {
        if kind != DMABUF {
            return Err(libc::EINVAL);
        }
        let buffer = Buffer::import(std::process::id(), fd)?;
        let size = buffer.size;
        *result = [driver.memory.adopt(buffer, device - 1, 0), size];
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn amdgpu_bo_export(buffer: u64, _kind: u32, handle: &mut u32) -> c_int {
    *handle = buffer as u32;
    0
}

#[unsafe(no_mangle)]
extern "C" fn amdgpu_bo_cpu_map(buffer: u64, address: &mut *mut c_void) -> c_int {
    call(|driver| {
        *address = driver.memory.buffer(buffer)?.host as *mut c_void;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn amdgpu_bo_free(buffer: u64) -> c_int {
    call(|driver| driver.memory.free(buffer))
}

/// libdrm ignores the permissions, and maps for reading and writing.
#[unsafe(no_mangle)]
extern "C" fn amdgpu_bo_va_op(
    buffer: u64,
    offset: u64,
    size: u64,
    address: u64,
    _permissions: u64,
    operation: u32,
) -> c_int {
    call(|driver| match operation {
        1 => driver.memory.map_part(buffer, offset, size, address),
        2 => driver.memory.unmap_part(buffer, address),
        _ => Err(libc::EINVAL),
    })
}
