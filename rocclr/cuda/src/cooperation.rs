//! The word that the blocks of a cooperative launch wait on.

use crate::context::{Context, Current};
use crate::driver::CuStream;
use parking_lot::Mutex;
use rocclr_core::{Address, Result};

const SIZE: usize = size_of::<u32>();

/// Words that no queue has. Freeing one would wait for the whole GPU.
static SPARE: Mutex<Vec<(&Context, Address)>> = Mutex::new(Vec::new());

/// One queue's word. Its launches take turns, and each leaves the word fit for the next.
#[derive(Default)]
pub struct Barrier(Mutex<Option<(&'static Context, Address)>>);

impl Barrier {
    pub fn address(&self, gpu: &Current, stream: CuStream) -> Result<Address> {
        let mut own = self.0.lock();
        if let Some((_, address)) = *own {
            return Ok(address);
        }
        let is_here = |&mut (context, _): &mut (&Context, _)| std::ptr::eq(context, gpu.context);
        let spare = SPARE.lock().extract_if(.., is_here).next();
        let address = match spare {
            Some((_, address)) => address,
            // SAFETY: the pointer is to a live address.
            None => gpu.get(|out| unsafe { (gpu.allocate)(out, SIZE) })?,
        };
        // SAFETY: the word is ours, and is never freed.
        gpu.check(unsafe { (gpu.fill_8)(address, 0, SIZE, stream) })?;
        Ok(own.insert((gpu.context, address)).1)
    }
}

impl Drop for Barrier {
    /// The core keeps a queue until its launches have ended.
    fn drop(&mut self) {
        SPARE.lock().extend(self.0.get_mut().take());
    }
}
