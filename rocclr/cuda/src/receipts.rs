//! Words in host memory that a stream writes when it has come so far.
//!
//! After a small copy, such a word changes half a microsecond before the driver says that it is done.

use crate::context::Current;
use crate::driver::{CuStream, HOST_PORTABLE_AND_MAPPED, optional_functions};
use rocclr_core::Result;
use std::ffi::c_uint;
use std::sync::atomic::{AtomicU64, Ordering};

const WORDS: usize = 512;

optional_functions! {
    write = cuStreamWriteValue64_v2(CuStream, u64, u64, c_uint);
}

pub struct Receipts {
    words: &'static [AtomicU64; WORDS],
    issued: AtomicU64,
}

/// No two have the same number. They share words, so one can be overwritten and never be seen.
pub struct Receipt(&'static AtomicU64, u64);

impl Receipts {
    /// Waits for the GPU, as any allocation of pinned memory may.
    pub fn new(gpu: &Current) -> Result<Self> {
        let size = size_of::<[AtomicU64; WORDS]>();
        // SAFETY: the memory has that size, is cleared before it is read, and is never freed.
        let words = unsafe {
            let start = gpu.get(|out| (gpu.allocate_host)(out, size, HOST_PORTABLE_AND_MAPPED))?;
            (start as *mut u8).write_bytes(0, size);
            &*(start as *const [AtomicU64; WORDS])
        };
        let issued = AtomicU64::new(0);
        Ok(Self { words, issued })
    }

    /// A receipt for all that `stream` has been given. It does not arrive if any of that fails.
    pub fn request(&self, gpu: &Current, stream: CuStream) -> Result<Receipt> {
        let number = self.issued.fetch_add(1, Ordering::Relaxed) + 1;
        let word = &self.words[number as usize % WORDS];
        // SAFETY: the word is pinned for good. Without flags, the write comes after earlier ones.
        gpu.check(unsafe { write(gpu)?(stream, word.as_ptr() as u64, number, 0) })?;
        Ok(Receipt(word, number))
    }
}

impl Receipt {
    /// The memory is gone once the driver has shut down, which `_gpu` holds off.
    pub fn has_arrived(&self, _gpu: &Current) -> bool {
        self.0.load(Ordering::Acquire) == self.1
    }
}
