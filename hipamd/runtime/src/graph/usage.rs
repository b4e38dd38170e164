//! The memory behind allocation nodes, and how much of it each device has.
//!
//! A block is allocated and freed as the calls are made. It is in use until the stream has passed
//! the free, and then stays backed for the next launch until it is trimmed.

use crate::boundary::{Out, Pointer};
use crate::context::Context;
use crate::error::{Code, Result};
use crate::memory::reserved::Reserved;
use crate::settings::Waits;
use crate::stream::Stream;
use crate::{process, thread};
use parking_lot::Mutex;
use rocclr::{Address, Command, Operation, Tracking};
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

entry_points! {
    hipDeviceGetGraphMemAttribute(device: i32, attribute: u32, value: Out<u64>) => {
        let context = Context::get(device)?;
        value.set(with_gauge(context, Measure::of(attribute)?, |gauge| match is_peak(attribute) {
            true => gauge.peak,
            false => gauge.present,
        }))
    };
    hipDeviceSetGraphMemAttribute(device: i32, attribute: u32, value: Pointer) =>
        reset_peak(Context::get(device)?, attribute, value);
    hipDeviceGraphMemTrim(device: i32) => Context::get(device).map(trim);
}

static BLOCKS: Mutex<BTreeMap<Address, Weak<Block>>> = Mutex::new(BTreeMap::new());
/// By the device's ordinal.
static GAUGES: Mutex<BTreeMap<(i32, Measure), Gauge>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Measure {
    Used,
    Reserved,
}

impl Measure {
    /// From a `hipGraphMemAttributeType`.
    fn of(attribute: u32) -> Result<Self> {
        match attribute {
            0 | 1 => Ok(Self::Used),
            2 | 3 => Ok(Self::Reserved),
            _ => Err(Code::InvalidValue.because(format_args!("{attribute} is no attribute"))),
        }
    }
}

fn is_peak(attribute: u32) -> bool {
    attribute % 2 == 1
}

#[derive(Default)]
struct Gauge {
    present: u64,
    peak: u64,
}

fn with_gauge<T>(context: &Context, measure: Measure, action: impl FnOnce(&mut Gauge) -> T) -> T {
    action(GAUGES.lock().entry((context.ordinal, measure)).or_default())
}

fn reset_peak(context: &Context, attribute: u32, value: Pointer) -> Result<()> {
    let measure = Measure::of(attribute)?;
    // SAFETY: the application passed a pointer to the value.
    let read = || unsafe { value.cast::<u64>().read_unaligned() };
    if !is_peak(attribute) || value.is_null() || read() != 0 {
        return Err(Code::InvalidValue.because("only the peaks can be set, and only to zero"));
    }
    with_gauge(context, measure, |gauge| gauge.peak = 0);
    Ok(())
}

pub struct Block {
    pub context: &'static Context,
    pub size: usize,
    memory: Reserved,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// While it is allocated. This keeps the block, even after its graphs are gone.
    lease: Option<Arc<Lease>>,
    /// That one, and those whose frees are pending.
    leases: usize,
    is_backed: bool,
    /// The newest free, which the next allocation follows.
    freed: Option<rocclr::Event>,
}

/// One use of a block, from its allocation until its free has run.
struct Lease {
    block: Arc<Block>,
    /// HIP 6 keeps no memory for later launches.
    trims: bool,
}

impl Drop for Lease {
    fn drop(&mut self) {
        let block = &self.block;
        let mut state = block.state.lock();
        state.leases -= 1;
        if state.leases == 0 {
            block.discount(Measure::Used);
        }
        if self.trims {
            block.trim(&mut state);
        }
    }
}

impl Block {
    pub fn new(context: &'static Context, size: usize) -> Result<Arc<Self>> {
        let block = Arc::new(Self {
            context,
            size,
            memory: Reserved::new(context, size)?,
            state: Mutex::default(),
        });
        BLOCKS
            .lock()
            .insert(block.address().0, Arc::downgrade(&block));
        Ok(block)
    }

    pub fn at(address: Pointer) -> Option<Arc<Self>> {
        process::check_fork().ok()?;
        BLOCKS.lock().get(&address.0)?.upgrade()
    }

    pub fn address(&self) -> Pointer {
        self.memory.address()
    }

    pub fn is_allocated(&self) -> bool {
        self.state.lock().lease.is_some()
    }

    /// Allocates it for the later work of `stream`, unless it is allocated.
    pub fn allocate(self: &Arc<Self>, stream: &Stream) -> Result<()> {
        let freed = self.lease().or_else(|_| {
            trim(self.context);
            self.lease()
        })?;
        if freed.is_some() {
            stream.enqueue_marker(freed, Tracking::None)?;
        }
        Ok(())
    }

    fn lease(self: &Arc<Self>) -> Result<Option<rocclr::Event>> {
        let mut state = self.state.lock();
        if !state.is_backed {
            self.memory.commit()?;
            state.is_backed = true;
            self.count(Measure::Reserved);
        }
        if state.lease.is_none() {
            if state.leases == 0 {
                self.count(Measure::Used);
            }
            state.leases += 1;
            let (block, trims) = (self.clone(), thread::is_hip6());
            state.lease = Some(Arc::new(Lease { block, trims }));
        }
        Ok(state.freed.take())
    }

    /// Frees it after the work of `stream` so far, or at once.
    pub fn free(&self, stream: Option<&Stream>) -> Result<()> {
        let lease = self.state.lock().lease.take();
        let lease =
            lease.ok_or_else(|| Code::InvalidValue.because("the memory is not allocated"))?;
        if let Some(stream) = stream {
            let mut marker = Command::new(Operation::Marker);
            marker.keeps.push(lease.clone());
            marker.tracking = Tracking::Event;
            // SAFETY: a marker names no memory.
            match unsafe { stream.enqueue(marker, Waits::default()) } {
                Ok(freed) => self.state.lock().freed = freed,
                Err(code) => {
                    self.state.lock().lease.get_or_insert_with(|| lease.clone());
                    return Err(code);
                }
            }
        }
        Ok(())
    }

    fn trim(&self, state: &mut State) {
        if state.leases == 0 && std::mem::take(&mut state.is_backed) {
            self.memory.release();
            self.discount(Measure::Reserved);
        }
    }

    fn count(&self, measure: Measure) {
        with_gauge(self.context, measure, |gauge| {
            gauge.present += self.size as u64;
            gauge.peak = gauge.peak.max(gauge.present);
        });
    }

    fn discount(&self, measure: Measure) {
        with_gauge(self.context, measure, |gauge| {
            gauge.present -= self.size as u64
        });
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        BLOCKS.lock().remove(&self.address().0);
        self.trim(&mut self.state.lock());
    }
}

fn blocks_of(context: &Context) -> impl Iterator<Item = Arc<Block>> {
    let all: Vec<_> = BLOCKS.lock().values().filter_map(Weak::upgrade).collect();
    all.into_iter()
        .filter(move |block| block.context == context)
}

/// Takes the backing from the blocks that are not in use.
pub fn trim(context: &Context) {
    blocks_of(context).for_each(|block| block.trim(&mut block.state.lock()));
}

pub fn reset(context: &Context) {
    for block in blocks_of(context) {
        let lease = {
            let mut state = block.state.lock();
            state.freed = None;
            state.lease.take()
        };
        drop(lease);
    }
    trim(context);
    for measure in [Measure::Used, Measure::Reserved] {
        with_gauge(context, measure, |gauge| gauge.peak = 0);
    }
}
