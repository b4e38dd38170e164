//! Launches whose groups wait for each other. A GPU runs one at a time, since two could each hold
//! room that the other needs.

use crate::launch;
use crate::queue::Queue;
use crate::signal::Signal;
use rocclr_core::backend::Tick;
use rocclr_core::{Address, Launch, Result, Tracking};

#[derive(Default)]
pub struct Cooperation {
    /// The word that groups wait on. Each launch leaves it fit for the next.
    barrier: Option<Address>,
    last: Option<Signal>,
}

pub fn submit(queue: &Queue, launch: &Launch, tracking: Tracking) -> Result<Tick> {
    let gpu = queue.ring.gpu;
    let state = &mut *gpu.cooperation.lock();
    let barrier = match state.barrier {
        Some(barrier) => barrier,
        None => *state.barrier.insert(gpu.allocate_zeroed(size_of::<u32>())?),
    };
    queue.tick(tracking, |writer| {
        if let Some(last) = state.last.clone().filter(|last| !last.is_done()) {
            writer.wait_for(last)?;
        }
        launch::write(writer, launch, barrier)?;
        state.last = writer.so_far()?;
        Ok(())
    })
}
