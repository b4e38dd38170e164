//! Copies outside any queue. Pageable memory passes through a pinned buffer, one half of which the
//! host works on while the GPU has the other.

use crate::device::Gpu;
use crate::memory::{Block, is_on_gpu};
use crate::queue::Queue;
use rocclr_core::backend::Tick;
use rocclr_core::{Address, MemoryKind, Region, Result, Tracking, Transfer};

/// The bytes in a half. It grows with the copies.
const SMALLEST_HALF: usize = 64 << 10;
const LARGEST_HALF: usize = 4 << 20;

pub struct Copier {
    queue: Queue,
    buffer: Option<(Block, usize)>,
}

impl Gpu {
    /// # Safety
    /// Both regions are valid memory of this GPU or of the host.
    pub unsafe fn copy_now(&'static self, transfer: &Transfer) -> Result<()> {
        self.check()?;
        if transfer.extent.contains(&0) {
            return Ok(());
        }
        let transfer = transfer.merged();
        let is_direct = [transfer.source, transfer.target]
            .map(|side| !transfer.pageable || is_on_gpu(side.address));
        if is_direct == [false; 2] {
            // SAFETY: passed on from the caller.
            unsafe { copy_on_host(&transfer) };
            return Ok(());
        }
        let idle = self.transfers.copiers.lock().pop();
        let mut copier = match idle {
            Some(copier) => copier,
            None => Copier {
                queue: Queue::new(self.share_ring(None)?),
                buffer: None,
            },
        };
        // SAFETY: passed on from the caller, and each of these returns when the copy is complete.
        let outcome = unsafe {
            match is_direct {
                [false, _] => copier.upload(&transfer),
                [_, false] => copier.download(&transfer),
                _ => copier
                    .start(&transfer)
                    .and_then(|tick| copier.queue.finish(tick)),
            }
        };
        // After a failure, earlier pieces may still be under way.
        if outcome.is_err() {
            copier.queue.drain();
        }
        self.transfers.copiers.lock().push(copier);
        outcome
    }

    /// Device memory that is never freed.
    pub fn allocate_zeroed(&'static self, size: usize) -> Result<Address> {
        let (address, zeros) = (
            self.memory.allocate(size, MemoryKind::Device)?,
            vec![0u8; size],
        );
        // SAFETY: both sides have this size.
        unsafe {
            self.copy_now(&Transfer::linear(
                zeros.as_ptr() as Address,
                address,
                size,
                true,
            ))
        }?;
        Ok(address)
    }
}

impl Copier {
    unsafe fn start(&self, transfer: &Transfer) -> Result<Tick> {
        // SAFETY: passed on from the caller.
        unsafe { super::copy(&self.queue, transfer, Tracking::Event) }
    }

    /// Cuts a copy into pieces, each given as its way into a half of the buffer and its way out.
    fn legs(&mut self, whole: &Transfer) -> Result<impl Iterator<Item = [Transfer; 2]> + use<>> {
        let wanted = whole
            .extent
            .iter()
            .product::<usize>()
            .clamp(SMALLEST_HALF, LARGEST_HALF)
            .next_power_of_two();
        let (block, half) = match self.buffer.take().filter(|&(_, half)| half >= wanted) {
            Some(buffer) => self.buffer.insert(buffer),
            None => self
                .buffer
                .insert((self.queue.ring.gpu.memory.host_block(2 * wanted)?, wanted)),
        };
        let halves = [block.address(), block.address() + *half as Address];
        Ok(pieces(*whole, *half)
            .zip(halves.into_iter().cycle())
            .map(|(piece, address)| {
                let [width, rows, _] = piece.extent;
                let half = Region {
                    address,
                    row_pitch: width,
                    slice_pitch: width * rows,
                };
                [
                    Transfer {
                        target: half,
                        ..piece
                    },
                    Transfer {
                        source: half,
                        ..piece
                    },
                ]
            }))
    }

    unsafe fn upload(&mut self, transfer: &Transfer) -> Result<()> {
        let mut ticks = [0; 2];
        for [inwards, outwards] in self.legs(transfer)? {
            self.queue.finish(ticks[0])?;
            // SAFETY: the caller vouches for its sides, and the GPU has finished with this half.
            unsafe {
                copy_on_host(&inwards);
                ticks = [ticks[1], self.start(&outwards)?];
            }
        }
        self.queue.finish(ticks[1])
    }

    unsafe fn download(&mut self, transfer: &Transfer) -> Result<()> {
        let mut arriving = None;
        for leg in self.legs(transfer)?.map(Some).chain([None]) {
            // SAFETY: the caller vouches for its sides, and each half is emptied before its reuse.
            unsafe {
                let next = leg
                    .map(|[inwards, outwards]| self.start(&inwards).map(|tick| (tick, outwards)));
                if let Some((tick, outwards)) = std::mem::replace(&mut arriving, next.transpose()?)
                {
                    self.queue.finish(tick)?;
                    copy_on_host(&outwards);
                }
            }
        }
        Ok(())
    }
}

/// Boxes of at most `most` bytes that make up `whole`.
fn pieces(whole: Transfer, most: usize) -> impl Iterator<Item = Transfer> {
    let [width, rows, slices] = whole.extent;
    let step = [
        width.min(most),
        (most / width).clamp(1, rows),
        (most / (width * rows)).clamp(1, slices),
    ];
    let [across, down, deep] = [0, 1, 2].map(|d| whole.extent[d].div_ceil(step[d]));
    (0..across * down * deep).map(move |index| {
        let place = [index % across, index / across % down, index / across / down];
        let start @ [x, y, z] = [0, 1, 2].map(|d| place[d] * step[d]);
        let part = |region: Region| Region {
            address: region.row(y, z) + x as Address,
            ..region
        };
        Transfer {
            source: part(whole.source),
            target: part(whole.target),
            extent: [0, 1, 2].map(|d| step[d].min(whole.extent[d] - start[d])),
            ..whole
        }
    })
}

/// # Safety
/// Both regions are valid host memory.
unsafe fn copy_on_host(transfer: &Transfer) {
    let Transfer {
        source,
        target,
        extent: [width, rows, slices],
        ..
    } = transfer.merged();
    for (row, slice) in (0..slices).flat_map(|slice| (0..rows).map(move |row| (row, slice))) {
        // SAFETY: passed on from the caller.
        unsafe {
            std::ptr::copy(
                source.row(row, slice) as *const u8,
                target.row(row, slice) as *mut u8,
                width,
            )
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_fit_and_cover_a_box_once() {
        let (source, extent) = (Vec::from_iter(0..=255u8), [7, 5, 3]);
        for most in [1, 6, 7, 20, 35, 80, 1000] {
            let mut target = vec![0u8; 105];
            let whole = Transfer {
                source: Region {
                    address: source.as_ptr() as Address,
                    row_pitch: 10,
                    slice_pitch: 60,
                },
                target: Region {
                    address: target.as_mut_ptr() as Address,
                    row_pitch: 7,
                    slice_pitch: 35,
                },
                extent,
                pageable: true,
                heading: rocclr_core::Heading::Unstated,
            };
            let size = |piece: Transfer| piece.extent.iter().product::<usize>();
            assert!(pieces(whole, most).all(|piece| size(piece) <= most));
            assert_eq!(pieces(whole, most).map(size).sum::<usize>(), 105);
            // SAFETY: each piece lies within both vectors.
            pieces(whole, most).for_each(|piece| unsafe { copy_on_host(&piece) });
            let expected = (0..105).map(|at| at / 35 * 60 + at / 7 % 5 * 10 + at % 7);
            assert!(target.into_iter().eq(expected), "{most}");
        }
    }
}
