//! Decodes the requests to `/dev/kfd` and to the render nodes.

use std::ffi::{c_ulong, c_void};
use std::os::fd::{AsRawFd, IntoRawFd};
use std::slice;

use clr_rdna3::{LDS_APERTURE, SCRATCH_APERTURE};
use libc::EINVAL;

use crate::abi::*;
use crate::buffer::{self, Buffer};
use crate::memory::{self, Memory};
use crate::topology::{gpu_id, gpu_index};
use crate::{Driver, Result, SETTINGS, errno, gpu, log};

/// # Safety
/// `argument` points to what `request` takes, and so do the pointers in it.
pub unsafe fn answer(
    driver: &'static Driver,
    request: c_ulong,
    argument: *mut c_void,
) -> Result<()> {
    let [number, family, ..] = request.to_le_bytes();
    let size = (request >> 16 & 0x3fff) as usize;
    macro_rules! argument {
        ($type:ty) => {{
            let fits = size >= size_of::<$type>();
            // SAFETY: the caller promises `size` bytes, and each of the types is plain data.
            let argument = unsafe { argument.cast::<$type>().as_mut() };
            argument.filter(|_| fits).ok_or(libc::EFAULT)?
        }};
    }
    let Driver {
        memory,
        events,
        engine,
        svm,
        ..
    } = driver;
    match (family, number) {
        (b'K', 0x01) => *argument!([u32; 2]) = VERSION,
        (b'K', 0x02) => engine.create(driver, argument!(CreateQueue))?,
        (b'K', 0x03) => engine.destroy(*argument!(u32))?,
        (b'K', 0x05) => {
            let now = gpu::nanoseconds();
            *argument!(Clocks) = Clocks {
                gpu: gpu::ticks_at(now),
                cpu: now,
                system: now,
                system_frequency: 1_000_000_000,
            }
        }
        (b'K', 0x07) => engine.update(argument!(UpdateQueue))?,
        (b'K', 0x08) => events.create(argument!(CreateEvent))?,
        (b'K', 0x09) => events.destroy(*argument!(u32))?,
        (b'K', 0x0a) => {
            events.set(*argument!(u32))?;
            engine.wake();
        }
        (b'K', 0x0b) => events.reset(*argument!(u32))?,
        (b'K', 0x0c) => {
            let wait = argument!(WaitEvents);
            // SAFETY: as the caller promises.
            let list = unsafe { slice::from_raw_parts_mut(wait.list, wait.count as usize) };
            engine.wake();
            wait.timed_out = u32::from(!events.wait(list, wait.all != 0, wait.milliseconds)?);
        }
        (b'K', 0x14) => {
            let get = argument!(GetApertures);
            let room = std::mem::replace(&mut get.count, SETTINGS.gpus as u32);
            for gpu in 0..SETTINGS.gpus.min(room as usize) {
                // SAFETY: the list has that much room.
                unsafe { get.list.add(gpu).write(apertures(gpu)) };
            }
        }
        (b'K', 0x16) => memory.allocate(argument!(Allocate))?,
        (b'K', 0x17) => memory.free(*argument!(u64))?,
        (b'K', 0x18 | 0x19) => {
            let map = argument!(Map);
            let change = if number == 0x18 {
                Memory::map
            } else {
                Memory::unmap
            };
            // SAFETY: as the caller promises.
            let ids = unsafe { slice::from_raw_parts(map.gpu_ids, map.count as usize) };
            while let Some(&id) = ids.get(map.done as usize) {
                change(memory, map.handle, gpu_index(id)?)?;
                map.done += 1;
            }
        }
        (b'K', 0x1c) => {
            let info = argument!(DmabufInfo);
            let buffer = Buffer::import(driver.process, info.fd)?;
            (info.size, info.metadata_size) = (buffer.size, 0);
            (info.gpu_id, info.flags) = (gpu_id(buffer.gpu), buffer.flags);
        }
        (b'K', 0x1d) => {
            let import = argument!(ImportDmabuf);
            let buffer = Buffer::import(driver.process, import.fd)?;
            import.handle = memory.adopt(buffer, gpu_index(import.gpu_id)?, import.address);
        }
        (b'K', 0x20) if SETTINGS.svm => {
            let &mut Svm {
                start,
                size,
                get,
                count,
            } = argument!(Svm);
            // SAFETY: the attributes follow the request.
            let attributes = unsafe {
                slice::from_raw_parts_mut(argument.cast::<Svm>().add(1).cast(), count as usize)
            };
            match get {
                0 => svm.set(start, size, attributes)?,
                _ => svm.get(start, size, attributes)?,
            }
        }
        // XNACK, which gfx1100 lacks. A negative mode asks for the current one.
        (b'K', 0x21) => match argument!(i32) {
            1.. => return Err(libc::EPERM),
            mode => *mode = 0,
        },
        (b'K', 0x23) => {
            let query = argument!(AvailableMemory);
            query.bytes = buffer::available(gpu_index(query.gpu_id)?);
        }
        (b'K', 0x24) => {
            let export = argument!(ExportDmabuf);
            let file = memory.buffer(export.handle)?.file()?.try_clone();
            export.fd = file.map_err(errno)?.into_raw_fd();
        }
        // Exceptions go to the runtime from now on. It asks what else there is, and there is nothing.
        (b'K', 0x25) => argument!([u32; 4])[3] = 0,
        (b'K', 0x80) => import_ipc(memory, argument!(ImportIpc))?,
        (b'K', 0x81) => {
            let export = argument!(ExportIpc);
            let buffer = memory.buffer(export.handle)?;
            let fd = buffer.file()?.as_raw_fd() as u32;
            export.name = [driver.process, fd, buffer.serial()?, export.flags];
        }
        // Cache policy, scratch base, tiling, trap handler, address space, CU mask and wave sync:
        // the emulated GPU has no use for them.
        (b'K', 0x04 | 0x11 | 0x12 | 0x13 | 0x15 | 0x1a | 0x1e) => {}
        // The offset at which to map a buffer of libdrm's.
        (b'd', 0x41) => {
            let slot = argument!(u64);
            *slot = memory::offset_of(*slot & u64::from(u32::MAX));
        }
        _ => {
            log!("refusing the unknown ioctl {request:#x}");
            return Err(libc::ENOTTY);
        }
    }
    Ok(())
}

fn apertures(gpu: usize) -> Apertures {
    let span = |base: u64| [base, base + u64::from(u32::MAX)];
    Apertures {
        lds: span(LDS_APERTURE),
        scratch: span(SCRATCH_APERTURE),
        memory: [0x10000, (1 << 47) - 1],
        gpu_id: gpu_id(gpu),
    }
}

fn import_ipc(memory: &Memory, import: &mut ImportIpc) -> Result<()> {
    let [process, fd, serial, flags] = import.name;
    let buffer = Buffer::import(process, fd as i32)?;
    if buffer.serial()? != serial {
        return Err(EINVAL);
    }
    import.handle = memory.adopt(buffer, gpu_index(import.gpu_id)?, import.address);
    (import.offset, import.flags) = (memory::offset_of(import.handle), flags);
    Ok(())
}
