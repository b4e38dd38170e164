//! `cl_khr_command_buffer`: commands that are recorded once and enqueued as one graph of the core.

mod dispatch;
mod functions;
mod properties;
mod record;
mod update;

pub use record::Slot;

use crate::area::{Area, answer};
use crate::boundary::{FromC, NameVersion, Query, Ref, object};
use crate::enqueue::Events;
use crate::error::{Error, INVALID_VALUE, Result, ensure};
use crate::queue::{self, Queue};
use dispatch::Dispatch;
use opencl_sys::*;
use parking_lot::Mutex;
use properties::BufferProperties;
use record::Draft;
use rocclr::Graph;
use std::sync::Arc;

pub const AREA: Area = Area {
    extensions_of: |_| {
        vec![
            NameVersion("cl_khr_command_buffer", make_version(0, 9, 8)),
            NameVersion(
                "cl_khr_command_buffer_mutable_dispatch",
                make_version(0, 9, 5),
            ),
        ]
    },
    device_info: |_, name| match name {
        CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR => answer(
            CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR
                | CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR,
        ),
        CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR => answer(queue::SUPPORTED_FLAGS),
        CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR => answer(0u64),
        CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR => answer(properties::ALL_FIELDS),
        _ => None,
    },
    function: functions::find,
    ..Area::EMPTY
};

pub struct CommandBuffer {
    queue: Ref<Queue>,
    properties: BufferProperties,
    state: Mutex<State>,
}
object!(CommandBuffer, CL_INVALID_COMMAND_BUFFER_KHR);

struct State {
    contents: Contents,
    /// The launches to which the application has handles.
    dispatches: Vec<Ref<Dispatch>>,
    /// How many of them still lack an argument.
    incomplete: usize,
}

enum Contents {
    Recording(Draft),
    Final(Arc<Graph>),
}

impl Contents {
    fn draft(&mut self) -> Result<&mut Draft> {
        match self {
            Self::Recording(draft) => Ok(draft),
            Self::Final(_) => Err(Error(CL_INVALID_OPERATION)),
        }
    }

    fn graph(&mut self) -> Result<&mut Arc<Graph>> {
        match self {
            Self::Final(graph) => Ok(graph),
            Self::Recording(_) => Err(Error(CL_INVALID_OPERATION)),
        }
    }
}

fn create(queues: Vec<Ref<Queue>>, properties: BufferProperties) -> Result<Ref<CommandBuffer>> {
    let [queue] = <[_; 1]>::try_from(queues).map_err(|_| INVALID_VALUE)?;
    Ok(Ref::new(CommandBuffer {
        state: Mutex::new(State {
            contents: Contents::Recording(Draft::new(queue.is_in_order())),
            dispatches: Vec::new(),
            incomplete: 0,
        }),
        queue,
        properties,
    }))
}

fn finalize(buffer: Ref<CommandBuffer>) -> Result<()> {
    let contents = &mut buffer.state.lock().contents;
    *contents = Contents::Final(contents.draft()?.finish(buffer.queue.device.core));
    Ok(())
}

/// The queue that takes the place of a command buffer's own, if any.
struct Substitute(Option<Ref<Queue>>);

impl FromC<(cl_uint, *mut cl_command_queue)> for Substitute {
    unsafe fn from_c((count, queues): (cl_uint, *mut cl_command_queue)) -> Result<Self> {
        ensure(count <= 1, CL_INVALID_VALUE)?;
        // SAFETY: passed on from the caller.
        let mut queues: Vec<_> = unsafe { FromC::from_c((count, queues.cast_const())) }?;
        Ok(Self(queues.pop()))
    }
}

fn enqueue(substitute: Substitute, buffer: Ref<CommandBuffer>, events: Events) -> Result<()> {
    let queue = substitute.0.as_ref().unwrap_or(&buffer.queue);
    queue.context.check_same(&buffer.queue.context)?;
    ensure(
        queue.device == buffer.queue.device,
        CL_INCOMPATIBLE_COMMAND_QUEUE_KHR,
    )?;
    let command = {
        let mut state = buffer.state.lock();
        ensure(state.incomplete == 0, CL_INVALID_OPERATION)?;
        state.contents.graph()?.replay()
    };
    // SAFETY: each node holds what its command did, and the application vouches for the rest.
    unsafe { queue.enqueue(CL_COMMAND_COMMAND_BUFFER_KHR, command, events) }
}

fn info(buffer: Ref<CommandBuffer>, name: cl_command_buffer_info_khr, query: Query) -> Result<()> {
    match name {
        CL_COMMAND_BUFFER_QUEUES_KHR => query.answer(&buffer.queue),
        CL_COMMAND_BUFFER_NUM_QUEUES_KHR => query.answer(1u32),
        CL_COMMAND_BUFFER_CONTEXT_KHR => query.answer(&buffer.queue.context),
        CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR => query.answer(buffer.retain_count()),
        CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR => query.answer(&buffer.properties.list),
        CL_COMMAND_BUFFER_STATE_KHR => {
            let state = buffer.state.lock();
            query.answer(match (&state.contents, state.incomplete) {
                (Contents::Recording(_), _) => CL_COMMAND_BUFFER_STATE_RECORDING_KHR,
                (Contents::Final(_), 0) => CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR,
                (Contents::Final(_), _) => CL_COMMAND_BUFFER_STATE_FINALIZED_KHR,
            })
        }
        _ => Err(INVALID_VALUE),
    }
}
