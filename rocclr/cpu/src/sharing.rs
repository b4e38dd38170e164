//! Sharing the device's memory.
//!
//! Shared pages are slower to obtain than private ones, and seldom huge. So a block is private
//! until it is exported, when shared pages with the same contents take its place.

use crate::Cpu;
use crate::freeze::Freeze;
use rocclr_core::backend::{Keeper, Pinning, Sharing, Token};
use rocclr_core::shared::{self, Name, Piece, View};
use rocclr_core::{Address, Error, PAGE, Protection, Result};
use std::fs::File;
use std::os::fd::{AsFd, OwnedFd};

/// An export copies this much at a time, unless it is all zeros and so may never have been touched.
const STRIDE: usize = 16 * PAGE;
static ZEROS: [u8; STRIDE] = [0; STRIDE];

impl Sharing for Cpu {
    unsafe fn pin(&self, _: Address, _: usize, _: Pinning) -> Result<Keeper> {
        Ok(Box::new(()))
    }

    unsafe fn export(&self, address: Address, size: usize) -> Result<(Token, Keeper)> {
        let lead = address as usize % PAGE;
        let length = (lead + size).next_multiple_of(PAGE);
        let (piece, start) = (Piece::new(length)?, address - lead as Address);
        // Another thread of the application may not know of the export, and its write would be lost.
        let _freeze = Freeze::new(start, length);
        // SAFETY: the block is mapped, and nothing writes to it.
        let contents = unsafe { std::slice::from_raw_parts(address as *const u8, size) };
        for (index, part) in contents.chunks(STRIDE).enumerate() {
            if part != &ZEROS[..part.len()] {
                piece.write(lead + index * STRIDE, part)?;
            }
        }
        let (file, offset) = piece.place();
        // SAFETY: the block has these pages to itself, and outlives the keeper.
        let view = unsafe { View::over(file, offset, length, start, Protection::ReadWrite) }?;
        let [a, b, c, d] = piece.name().words();
        Ok(([a, b, c, d, lead as u64, 0, 0, 0], Box::new((view, piece))))
    }

    fn open(&self, &[a, b, c, d, lead, ..]: &Token) -> Result<(Address, Keeper)> {
        let ended = || Error::System("the process that shared the memory has ended".into());
        let view = Name::from_words([a, b, c, d]).open()?.ok_or_else(ended)?;
        Ok((view.address() + lead, Box::new(view)))
    }

    fn import(&self, file: OwnedFd, size: usize, _: bool) -> Result<(Address, Keeper)> {
        let file = File::from(file);
        let metadata = file.metadata().map_err(shared::failure)?;
        if metadata.is_file() && metadata.len() < size as u64 {
            return Err(Error::System(format!(
                "the file holds less than {size} bytes"
            )));
        }
        let view = View::new(file.as_fd(), 0, size)?;
        Ok((view.address(), Box::new(view)))
    }

    fn dma_buf(&self, _: Address, _: usize, _: bool) -> Result<OwnedFd> {
        Err(Error::Unsupported(
            "other hardware reaches the CPU's memory without a dma-buf".into(),
        ))
    }
}
