//! Queues that kernels enqueue on.
//!
//! Such a queue holds no commands itself. Kernels write what they enqueue to a [`log`], and the
//! driver runs it as part of the host's launch that it descends from: its [`family`].

mod family;
mod graph;
mod log;

pub use family::{Workspaces, enqueue};

use crate::area::{Area, V3, answer};
use crate::boundary::{Bytes, NameVersion, Properties, Query, Ref, Weak, object};
use crate::context::Context;
use crate::device::{self, Device};
use crate::error::{Error, INVALID_VALUE, Result, ensure};
use crate::kernel::arguments::{Argument, handle_in};
use crate::queue::SUPPORTED_FLAGS;
use opencl_sys::*;
use parking_lot::Mutex;
use rocclr::Param;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Room for about 8,000 children of one launch.
const PREFERRED_SIZE: u32 = 1 << 20;
const MAX_SIZE: u32 = 64 << 20;

/// Neither is enforced. Only so many events are sure to have their times where kernels can read them.
const MAX_QUEUES: u32 = 16;
const MAX_EVENTS: u32 = 16 << 10;

pub const AREA: Area = Area {
    offers: &[NameVersion("__opencl_c_device_enqueue", V3)],
    device_info: |_, name| match name {
        CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES => {
            answer(CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT)
        }
        CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES => answer(SUPPORTED_FLAGS),
        CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE => answer(PREFERRED_SIZE),
        CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE => answer(MAX_SIZE),
        CL_DEVICE_MAX_ON_DEVICE_QUEUES => answer(MAX_QUEUES),
        CL_DEVICE_MAX_ON_DEVICE_EVENTS => answer(MAX_EVENTS),
        _ => None,
    },
    ..Area::EMPTY
};

crate::dispatch::entry_points! {
    clSetDefaultDeviceCommandQueue(context, device, queue) => set_default;
}

/// It is not a [`crate::queue::Queue`], so the host cannot enqueue on it.
pub struct DeviceQueue {
    context: Ref<Context>,
    device: Ref<Device>,
    flags: cl_command_queue_properties,
    properties: Properties,
    token: Token,
}
object!(DeviceQueue, CL_INVALID_COMMAND_QUEUE);

/// A `queue_t`, which says all that a launch needs: from the top, a serial number, the size, and
/// one bit for profiling. It is zero for no queue.
#[derive(Clone, Copy, Default)]
struct Token(u64);

impl Token {
    fn new(size: u32, profiling: bool) -> Self {
        static SERIAL: AtomicU32 = AtomicU32::new(0);
        let serial = u64::from(SERIAL.fetch_add(1, Relaxed));
        Self(serial << 32 | u64::from(size) << 1 | u64::from(profiling))
    }

    fn size(self) -> u32 {
        self.0 as u32 >> 1
    }
}

/// The default queues, at most one for each device of a context.
static DEFAULTS: Mutex<Vec<DefaultQueue>> = Mutex::new(Vec::new());

struct DefaultQueue {
    /// The handles of the context and the device, which live as long as the queue.
    place: [usize; 2],
    queue: Weak<DeviceQueue>,
    token: Token,
}

fn place(context: &Ref<Context>, device: &Ref<Device>) -> [usize; 2] {
    [context.handle().addr(), device.handle().addr()]
}

fn default_among(all: &[DefaultQueue], place: [usize; 2]) -> Option<Ref<DeviceQueue>> {
    let found = all.iter().find(|default| default.place == place);
    found?.queue.upgrade()
}

pub fn default_queue(context: &Ref<Context>, device: &Ref<Device>) -> Option<Ref<DeviceQueue>> {
    default_among(&DEFAULTS.lock(), place(context, device))
}

fn make_default(all: &mut Vec<DefaultQueue>, queue: &Ref<DeviceQueue>) {
    let place = place(&queue.context, &queue.device);
    all.retain(|default| default.place != place);
    all.push(DefaultQueue {
        place,
        queue: queue.downgrade(),
        token: queue.token,
    });
}

impl Drop for DeviceQueue {
    fn drop(&mut self) {
        let mut defaults = DEFAULTS.lock();
        defaults.retain(|default| default.token.0 != self.token.0);
    }
}

/// `clCreateCommandQueueWithProperties` with `CL_QUEUE_ON_DEVICE`.
pub fn create(
    context: Ref<Context>,
    device: Ref<Device>,
    flags: cl_command_queue_properties,
    size: Option<u64>,
    properties: Properties,
) -> Result<Ref<DeviceQueue>> {
    device::position(&context.devices, &device)?;
    let required = flags & !(CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE_DEFAULT);
    let size = size.unwrap_or(PREFERRED_SIZE.into());
    ensure(
        required == CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
            && (1..=MAX_SIZE.into()).contains(&size),
        CL_INVALID_VALUE,
    )?;
    let queue = Ref::new(DeviceQueue {
        token: Token::new(size as u32, flags & CL_QUEUE_PROFILING_ENABLE != 0),
        context,
        device,
        flags,
        properties,
    });
    if flags & CL_QUEUE_ON_DEVICE_DEFAULT == 0 {
        return Ok(queue);
    }
    let mut defaults = DEFAULTS.lock();
    let existing = default_among(&defaults, place(&queue.context, &queue.device));
    if existing.is_none() {
        make_default(&mut defaults, &queue);
    }
    drop(defaults);
    Ok(existing.unwrap_or(queue))
}

fn set_default(context: Ref<Context>, device: Ref<Device>, queue: Ref<DeviceQueue>) -> Result<()> {
    device::position(&context.devices, &device)?;
    ensure(
        queue.context == context && queue.device == device,
        CL_INVALID_COMMAND_QUEUE,
    )?;
    make_default(&mut DEFAULTS.lock(), &queue);
    Ok(())
}

pub fn info(queue: Ref<DeviceQueue>, name: cl_command_queue_info, query: Query) -> Result<()> {
    match name {
        CL_QUEUE_CONTEXT => query.answer(&queue.context),
        CL_QUEUE_DEVICE => query.answer(&queue.device),
        CL_QUEUE_REFERENCE_COUNT => query.answer(queue.retain_count()),
        CL_QUEUE_PROPERTIES => query.answer(queue.flags),
        CL_QUEUE_PROPERTIES_ARRAY => query.answer(&queue.properties.0),
        CL_QUEUE_DEVICE_DEFAULT => query.answer(default_queue(&queue.context, &queue.device)),
        CL_QUEUE_SIZE => query.answer(queue.token.size()),
        _ => Err(INVALID_VALUE),
    }
}

/// `clSetKernelArg` for a queue.
pub fn argument(context: &Ref<Context>, _: &Param, value: Bytes) -> Result<Argument> {
    let handle = handle_in(&value)?.ok_or(Error(CL_INVALID_ARG_VALUE))?;
    let queue = Ref::<DeviceQueue>::from_handle(handle).ok();
    let queue = queue.filter(|queue| queue.context == *context);
    let token = queue.ok_or(Error(CL_INVALID_DEVICE_QUEUE))?.token;
    Ok(Argument::Bits(token.0))
}
