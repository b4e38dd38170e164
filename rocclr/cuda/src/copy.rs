//! Copies. With unified addresses the driver knows by itself where each side lies.

use crate::context::Current;
use crate::driver::{Copy3d, CopySide, CuStream, MEMORY_TYPE_UNIFIED};
use crate::status::Status;
use rocclr_core::{Region, Result, Transfer};

/// # Safety
/// Both regions stay valid until the stream has passed the copy.
pub unsafe fn start(gpu: &Current, stream: CuStream, transfer: &Transfer) -> Result<()> {
    let Transfer { source, target, .. } = transfer;
    let extent @ [width, rows, slices] = transfer.extent;
    if source.is_contiguous(extent) && target.is_contiguous(extent) {
        let size = width * rows * slices;
        // SAFETY: passed on from the caller.
        return gpu.check(unsafe { (gpu.copy)(target.address, source.address, size, stream) });
    }
    if let (Some(from), Some(to)) = (side(source, extent), side(target, extent)) {
        // SAFETY: passed on from the caller.
        match unsafe { (gpu.copy_3d)(&Copy3d { from, to, extent }, stream) } {
            // The driver has limits on pitches that the APIs lack.
            Status::INVALID_VALUE => {}
            status => return gpu.check(status),
        }
    }
    // SAFETY: each part lies within the whole.
    parts(transfer).try_for_each(|part| unsafe { start(gpu, stream, &part) })
}

/// The region as the driver describes it, where slices are a whole number of rows apart.
fn side(region: &Region, [width, rows, slices]: [usize; 3]) -> Option<CopySide> {
    let pitch = match rows {
        1 => region.slice_pitch,
        _ => region.row_pitch,
    };
    let slice_pitch = match slices {
        1 => pitch.checked_mul(rows)?,
        _ => region.slice_pitch,
    };
    (pitch >= width && slice_pitch % pitch == 0).then(|| CopySide {
        memory_type: MEMORY_TYPE_UNIFIED,
        address: region.address,
        pitch,
        rows: slice_pitch / pitch,
        ..CopySide::default()
    })
}

/// The slices of a box, or the rows of a single slice.
fn parts(whole: &Transfer) -> impl Iterator<Item = Transfer> {
    let (count, extent, [row, slice]) = match whole.extent {
        [width, rows, 1] => (rows, [width, 1, 1], [1, 0]),
        [width, rows, slices] => (slices, [width, rows, 1], [0, 1]),
    };
    (0..count).map(move |index| {
        let part = |region: Region| Region {
            address: region.row(row * index, slice * index),
            ..region
        };
        Transfer {
            source: part(whole.source),
            target: part(whole.target),
            extent,
            ..*whole
        }
    })
}
