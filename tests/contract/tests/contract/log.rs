//! Shows in which order commands ran.

use clr_test_contract::{Arg, Array, Rig, compile, line};
use rocclr::{Device, Kernel, MemoryKind, Operation, Result};
use std::sync::LazyLock;

/// Enough rounds of delay that a command which failed to wait would overtake.
pub const SLOW: u32 = 2_000_000;

const CAPACITY: usize = 20_000;

static APPEND: LazyLock<Kernel> = LazyLock::new(|| {
    let text = "kernel void append(global uint *log, uint entry, uint rounds) {
        uint x = entry;
        for (uint i = 0; i < rounds; i++) x = x * x + 12345;
        log[1] = x;
        log[2 + log[0]++] = entry;
    }";
    compile(text).kernel("append").unwrap()
});

/// A count, a scratch word and the entries, in host memory.
pub struct Log(Array<u32>);

impl Log {
    pub fn new(device: &'static Device) -> Self {
        Self(Array::new(device, MemoryKind::Host, &vec![0; CAPACITY]))
    }

    /// A launch that appends `entry` after `rounds` of delay.
    pub fn append(&self, rig: &Rig, entry: u32, rounds: u32) -> Operation {
        let args = [self.0.arg(), Arg::value(entry), Arg::value(rounds)];
        rig.launch(&APPEND, line(1, 1), &args)
    }

    /// A host task that appends `entry`.
    pub fn append_on_host(&self, entry: u32) -> Operation {
        Operation::Host(Box::new(self.appender(entry)))
    }

    /// A function that appends `entry`.
    pub fn appender(&self, entry: u32) -> impl Fn() -> Result<()> + Send + Sync + use<> {
        let memory = self.0.memory.clone();
        move || {
            // SAFETY: it is host memory of this size, and the commands that use it are ordered.
            let log = unsafe { &mut *(memory.address() as *mut [u32; CAPACITY]) };
            log[2 + log[0] as usize] = entry;
            log[0] += 1;
            Ok(())
        }
    }

    pub fn entries(&self) -> Vec<u32> {
        let log = self.0.read();
        log[2..][..log[0] as usize].into()
    }
}
