//! Command queues, and the commands that only order others.

use crate::boundary::{FromC, Out, Properties, Query, Ref, object};
use crate::context::Context;
use crate::device::{self, Device};
use crate::device_queue::{self, DeviceQueue, Workspaces};
use crate::enqueue::Events;
use crate::error::{Error, INVALID_VALUE, Result, ensure};
use crate::event::Event;
use crate::outstanding::Enrolment;
use opencl_sys::*;
use rocclr::{Command, Operation, Order, QueueOptions};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

const OUT_OF_ORDER: cl_command_queue_properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
pub const SUPPORTED_FLAGS: cl_command_queue_properties = OUT_OF_ORDER | CL_QUEUE_PROFILING_ENABLE;

pub struct Queue {
    _enrolment: Enrolment,
    pub core: Arc<rocclr::Queue>,
    pub workspaces: Workspaces,
    pub device: Ref<Device>,
    pub context: Ref<Context>,
    flags: AtomicU64,
    properties: Properties,
    _quota: Quota,
}
object!(Queue, CL_INVALID_COMMAND_QUEUE);

/// What a `cl_command_queue` is in the few calls that take queues on the device too.
pub enum AnyQueue {
    Host(Ref<Queue>),
    Device(Ref<DeviceQueue>),
}

impl FromC<cl_command_queue> for AnyQueue {
    unsafe fn from_c(handle: cl_command_queue) -> Result<Self> {
        let host = Ref::from_handle(handle).map(Self::Host);
        host.or_else(|_| Ref::from_handle(handle).map(Self::Device))
    }
}

pub fn retain(queue: AnyQueue) -> Result<()> {
    match queue {
        AnyQueue::Host(queue) => queue.retain(),
        AnyQueue::Device(queue) => queue.retain(),
    }
}

pub fn release(queue: AnyQueue) -> Result<()> {
    match queue {
        AnyQueue::Host(queue) => queue.release(),
        AnyQueue::Device(queue) => queue.release(),
    }
}

/// A queue's share of `GPU_MAX_COMMAND_QUEUES`.
struct Quota;

static QUEUES: AtomicUsize = AtomicUsize::new(0);

impl Quota {
    fn take() -> Result<Self> {
        static LIMIT: LazyLock<Option<usize>> = LazyLock::new(|| {
            let limit = std::env::var("GPU_MAX_COMMAND_QUEUES").ok()?.parse().ok();
            limit.filter(|&limit| limit > 0)
        });
        let (others, quota) = (QUEUES.fetch_add(1, Relaxed), Self);
        ensure(
            LIMIT.is_none_or(|limit| others < limit),
            CL_OUT_OF_HOST_MEMORY,
        )?;
        Ok(quota)
    }
}

impl Drop for Quota {
    fn drop(&mut self) {
        QUEUES.fetch_sub(1, Relaxed);
    }
}

impl Queue {
    pub fn is_profiling(&self) -> bool {
        self.flags.load(Relaxed) & CL_QUEUE_PROFILING_ENABLE != 0
    }

    pub fn is_in_order(&self) -> bool {
        self.flags.load(Relaxed) & OUT_OF_ORDER == 0
    }

    /// Reports, once, that a command has failed on the device.
    pub fn check_health(&self) -> Result<()> {
        let failure = self.core.take_error();
        failure.map_or(Ok(()), |error| Err(self.context.report(error)))
    }
}

fn check_flags(flags: cl_command_queue_properties) -> Result<()> {
    ensure(flags & !SUPPORTED_FLAGS == 0, CL_INVALID_VALUE)
}

fn new(
    context: Ref<Context>,
    device: Ref<Device>,
    flags: cl_command_queue_properties,
    properties: Properties,
) -> Result<Ref<Queue>> {
    device::position(&context.devices, &device)?;
    check_flags(flags)?;
    let options = QueueOptions {
        out_of_order: flags & OUT_OF_ORDER != 0,
        ..QueueOptions::default()
    };
    let _quota = Quota::take()?;
    let core = device.create_queue(options);
    let core = Arc::new(core.map_err(|error| context.report(error))?);
    Ok(Ref::new(Queue {
        _quota,
        _enrolment: Enrolment::new(&context, &core),
        core,
        workspaces: Workspaces::default(),
        device,
        context,
        flags: flags.into(),
        properties,
    }))
}

pub fn with_flags(
    context: Ref<Context>,
    device: Ref<Device>,
    flags: cl_command_queue_properties,
) -> Result<Ref<Queue>> {
    new(context, device, flags, Properties::default())
}

pub fn create(
    context: Ref<Context>,
    device: Ref<Device>,
    properties: Properties,
) -> Result<cl_command_queue> {
    let names = [CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE].map(u64::from);
    let [flags, size] = properties.values(names, CL_INVALID_VALUE)?;
    let flags = flags.unwrap_or(0);
    if flags & CL_QUEUE_ON_DEVICE != 0 {
        let queue = device_queue::create(context, device, flags, size, properties);
        return queue.map(Ref::into_handle);
    }
    ensure(size.is_none(), CL_INVALID_VALUE)?;
    new(context, device, flags, properties).map(Ref::into_handle)
}

pub fn info(queue: AnyQueue, name: cl_command_queue_info, query: Query) -> Result<()> {
    let queue = match queue {
        AnyQueue::Host(queue) => queue,
        AnyQueue::Device(queue) => return device_queue::info(queue, name, query),
    };
    match name {
        CL_QUEUE_CONTEXT => query.answer(&queue.context),
        CL_QUEUE_DEVICE => query.answer(&queue.device),
        CL_QUEUE_REFERENCE_COUNT => query.answer(queue.retain_count()),
        CL_QUEUE_PROPERTIES => query.answer(queue.flags.load(Relaxed)),
        CL_QUEUE_PROPERTIES_ARRAY => query.answer(&queue.properties.0),
        CL_QUEUE_DEVICE_DEFAULT => {
            query.answer(device_queue::default_queue(&queue.context, &queue.device))
        }
        CL_QUEUE_SIZE => Err(Error(CL_INVALID_COMMAND_QUEUE)),
        _ => Err(INVALID_VALUE),
    }
}

/// A queue that was created in order keeps running so, which every program must allow for.
pub fn set_flags(
    queue: Ref<Queue>,
    flags: cl_command_queue_properties,
    enable: bool,
    old: Out<cl_command_queue_properties>,
) -> Result<()> {
    check_flags(flags)?;
    old.set(match enable {
        true => queue.flags.fetch_or(flags, Relaxed),
        false => queue.flags.fetch_and(!flags, Relaxed),
    });
    Ok(())
}

/// Commands go to the device as soon as they may, so there is never anything to flush.
pub fn flush(_: Ref<Queue>) -> Result<()> {
    Ok(())
}

pub fn finish(queue: Ref<Queue>) -> Result<()> {
    queue.core.finish();
    queue.check_health()
}

/// Without a wait list, a marker or a barrier waits for all earlier commands.
fn synchronize(queue: Ref<Queue>, kind: cl_command_type, events: Events) -> Result<()> {
    let mut command = Command::new(Operation::Marker);
    command.order = match (kind == CL_COMMAND_BARRIER, events.waits.is_empty()) {
        (false, false) => Order::Free,
        (false, true) => Order::AfterAll,
        (true, false) => Order::BeforeAll,
        (true, true) => Order::Barrier,
    };
    // SAFETY: the command names no memory.
    unsafe { queue.enqueue(kind, command, events) }
}

pub fn marker(queue: Ref<Queue>, events: Events) -> Result<()> {
    synchronize(queue, CL_COMMAND_MARKER, events)
}

pub fn barrier(queue: Ref<Queue>, events: Events) -> Result<()> {
    synchronize(queue, CL_COMMAND_BARRIER, events)
}

pub fn plain_marker(queue: Ref<Queue>, event: Out<cl_event>) -> Result<()> {
    marker(
        queue,
        Events {
            out: Some(event.required()?),
            ..Events::default()
        },
    )
}

pub fn plain_barrier(queue: Ref<Queue>) -> Result<()> {
    barrier(queue, Events::default())
}

pub fn wait_for(queue: Ref<Queue>, waits: Vec<Ref<Event>>) -> Result<()> {
    ensure(!waits.is_empty(), CL_INVALID_VALUE)?;
    barrier(
        queue,
        Events {
            waits: waits.into(),
            ..Events::default()
        },
    )
}
