//! Advice about managed memory, and moving it.

use crate::device::Gpu;
use crate::driver::{CuStream, optional_functions};
use crate::event::{Event, Purpose};
use rocclr_core::backend::{Advice, Migration};
use rocclr_core::{Address, Priority, Result};
use std::ffi::{c_int, c_uint};

const HOST: c_int = -1;

optional_functions! {
    advise = cuMemAdvise(u64, usize, c_uint, c_int);
    prefetch = cuMemPrefetchAsync(u64, usize, c_int, CuStream);
}

impl Gpu {
    fn itself_or_host(&self, host: bool) -> c_int {
        if host { HOST } else { self.handle }
    }
}

impl Migration for Gpu {
    fn advise(
        &self,
        address: Address,
        size: usize,
        advice: Advice,
        holds: bool,
        host: bool,
    ) -> Result<()> {
        let gpu = self.enter()?;
        // The number after each one withdraws it.
        let number = match advice {
            Advice::ReadMostly => 1,
            Advice::Preferred => 3,
            Advice::AccessedBy => 5,
        } + c_uint::from(!holds);
        // SAFETY: the driver checks the range, and leaves its contents alone.
        gpu.check(unsafe { advise(&gpu)?(address, size, number, self.itself_or_host(host)) })
    }

    fn fetch(&self, address: Address, size: usize, host: bool) -> Result<()> {
        let gpu = self.enter()?;
        let prefetch = prefetch(&gpu)?;
        let stream = gpu.new_stream(Priority::Normal)?;
        let destroy = gpu.destroy_stream;
        // SAFETY: as above, and the stream is destroyed after its last use.
        let _stream = unsafe {
            let keeper = gpu.on_drop(move || destroy(stream));
            gpu.check(prefetch(address, size, self.itself_or_host(host), stream))?;
            keeper
        };
        Event::record(&gpu, stream, Purpose::Sleeping)?.sleep(&gpu)
    }
}
