//! Fills. The driver does runs of one byte; a kernel does the rest.

use crate::context::Current;
use crate::driver::{CuFunction, CuStream};
use crate::module::{self, Dispatch};
use parking_lot::Mutex;
use rocclr_core::{Fill, Result};
use std::ffi::c_void;

const THREADS: u32 = 256;

/// Enough to occupy any GPU. Beyond it each thread stores several times.
const MAX_BLOCKS: u64 = 1 << 14;

/// The kernel in `fill.ptx`, loaded at its first use.
#[derive(Default)]
pub struct FillKernel(Mutex<Option<CuFunction>>);

impl FillKernel {
    fn get(&self, gpu: &Current) -> Result<CuFunction> {
        let mut loaded = self.0.lock();
        if let Some(function) = *loaded {
            return Ok(function);
        }
        let module = module::assemble(gpu, include_bytes!("fill.ptx"))?;
        // SAFETY: the module is never unloaded, and the name is a C string.
        let function = gpu.get(|out| unsafe { (gpu.function)(out, module, c"fill".as_ptr()) })?;
        Ok(*loaded.insert(function))
    }
}

/// # Safety
/// The region stays valid until the stream has passed the fill.
pub unsafe fn start(gpu: &Current, stream: CuStream, fill: &Fill) -> Result<()> {
    let (target, pattern) = (&fill.target, &fill.pattern);
    let [width, rows, slices] = match target.is_contiguous(fill.extent) {
        true => [fill.extent.iter().product(), 1, 1],
        false => fill.extent,
    };
    if rows * slices == 1 && pattern.iter().all(|&byte| byte == pattern[0]) {
        // SAFETY: passed on from the caller.
        return gpu.check(unsafe { (gpu.fill_8)(target.address, pattern[0], width, stream) });
    }
    let [width, rows, all_rows] = [width, rows, rows * slices].map(|value| value as u64);
    let [row_pitch, slice_pitch] = [target.row_pitch, target.slice_pitch].map(|pitch| pitch as u64);
    let pitches = if all_rows > 1 {
        row_pitch | slice_pitch
    } else {
        0
    };
    let unit = match (target.address | width | pitches).trailing_zeros() {
        4.. => 16,
        2 | 3 => 4,
        _ => 1,
    };
    let across = (width / unit).div_ceil(THREADS.into()).min(MAX_BLOCKS);
    let down = all_rows.min(MAX_BLOCKS / across);

    let repeated: [u8; 128] = std::array::from_fn(|index| pattern[index % pattern.len()]);
    let numbers = [
        target.address,
        row_pitch,
        slice_pitch,
        width,
        rows,
        all_rows,
        unit,
    ];
    let mut params = [repeated.as_ptr().cast::<c_void>(); 8];
    for (param, number) in params[1..].iter_mut().zip(&numbers) {
        *param = std::ptr::from_ref(number).cast();
    }
    let dispatch = Dispatch {
        function: gpu.context.fill.get(gpu)?,
        blocks: [across as u32, down as u32, 1],
        threads: [THREADS, 1, 1],
        shared_size: 0,
    };
    // SAFETY: the parameters are those of `fill.ptx`, which writes only the region.
    unsafe { dispatch.start(gpu, stream, &params) }
}
