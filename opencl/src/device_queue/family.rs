//! Runs a launch from the host together with all that it and its descendants enqueue.
//!
//! To the host's queue the family is one command, which holds the buffers. It works in rounds on a
//! queue of its own: start what is ready, wait, and read what those kernels have logged.

use super::graph::{Graph, TaskId};
use super::log::{self, Block, Log, Record};
use super::{MAX_SIZE, Token, default_queue};
use crate::boundary::{Out, Ref};
use crate::context::Context;
use crate::device::Device;
use crate::enqueue::Events;
use crate::event::Event;
use crate::kernel::arguments::{local_offset, store};
use crate::kernel::launch::{NdRange, cover};
use crate::queue::Queue;
use opencl_sys::*;
use parking_lot::Mutex;
use rocclr::{
    Allocation, Command, Error, Fill, Kernel, Launch, Operation, ParamKind, QueueOptions, Result,
    Tracking,
};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The least room for commands. Applications size their queues by what other drivers need.
const LEAST_CAPACITY: usize = 256 << 10;

/// What a host queue's families have finished with, for the next ones.
#[derive(Clone, Default)]
pub struct Workspaces(Arc<Mutex<Vec<Workspace>>>);

/// A queue for the launches and memory for the log.
type Workspace = (rocclr::Queue, Arc<Allocation>);

/// A task with the event of its launch, if it has one.
type Started = (TaskId, Option<rocclr::Event>);

/// Enqueues a launch of a kernel that may have children.
///
/// # Safety
/// That of [`rocclr::Queue::enqueue`].
pub unsafe fn enqueue(
    queue: &Ref<Queue>,
    kind: cl_command_type,
    mut command: Command,
    mut events: Events,
) -> crate::error::Result<()> {
    let own_end = Arc::new(AtomicU64::new(0));
    command.operation = match command.operation {
        Operation::Launch(root) => {
            let plan = Plan::new(queue, root).map_err(|error| queue.context.report(error))?;
            let own_end = queue.is_profiling().then(|| own_end.clone());
            Operation::Host(Box::new(move || plan.run(own_end.as_deref())))
        }
        other => other,
    };
    let (wanted, mut handle) = (events.out.take(), std::ptr::null_mut());
    // SAFETY: the handle outlives the call that takes `events`; the rest is passed on from the caller.
    unsafe {
        events.out = wanted.is_some().then(|| Out::new(&raw mut handle));
        queue.enqueue(kind, command, events)?;
    }
    if let Some(wanted) = wanted {
        Ref::<Event>::from_handle(handle)?
            .own_end
            .get_or_init(|| own_end);
        wanted.set(handle);
    }
    Ok(())
}

/// What is fixed when the host enqueues.
struct Plan {
    context: Ref<Context>,
    device: Ref<Device>,
    workspaces: Workspaces,
    root: Launch,
    default_queue: Token,
    capacity: usize,
    blocks: Vec<Kernel>,
    limits: Vec<Block>,
}

impl Plan {
    fn new(queue: &Queue, root: Launch) -> Result<Self> {
        let default = default_queue(&queue.context, &queue.device);
        let default_queue = default.map_or(Token::default(), |default| default.token);
        let params = root.kernel.info().params.iter();
        let arguments = params
            .filter(|param| param.kind == ParamKind::Queue)
            .filter_map(|param| root.args[param.offset as usize..].first_chunk())
            .map(|&bits| Token(u64::from_ne_bytes(bits)));
        let sizes = arguments.chain([default_queue]).map(Token::size);
        let capacity = sizes.fold(0, u32::saturating_add).min(MAX_SIZE) as usize;

        let device = queue.device.core;
        let blocks: Vec<_> = root.kernel.program().blocks().collect();
        let limits = blocks.iter().map(|block| {
            let local_size = device.info().local_memory_size;
            Ok(Block {
                max_group_size: block.limits(device)?.max_group_size,
                local_size: local_size.saturating_sub(block.info().static_local_size),
                literal_size: block.info().params[0].size,
            })
        });
        Ok(Self {
            context: queue.context.clone(),
            device: queue.device.clone(),
            workspaces: queue.workspaces.clone(),
            limits: limits.collect::<Result<_>>()?,
            blocks,
            root,
            default_queue,
            capacity: capacity.max(LEAST_CAPACITY),
        })
    }

    /// `own_end` receives the time at which the root's own work ended.
    fn run(self, own_end: Option<&AtomicU64>) -> Result<()> {
        let spare = self.workspaces.0.lock().pop();
        let (queue, spare) = match spare {
            Some((queue, memory)) => (queue, Some(memory)),
            None => (self.device.create_queue(QueueOptions::default())?, None),
        };
        let default_queue = self.default_queue.0;
        let mut family = Family {
            log: Log::new(
                self.device.core,
                spare,
                self.capacity,
                default_queue,
                &self.limits,
            )?,
            graph: Graph::new(self.root.clone()),
            queue: &queue,
            plan: &self,
            timed: own_end.is_some(),
            refusal: 0,
        };
        let outcome = family.run(own_end);
        // After a failure, kernels may still be using the log and the buffers.
        queue.finish();
        let (failure, memory) = (queue.take_error(), family.log.memory().clone());
        if family.refusal != 0 {
            self.context.explain(format_args!(
                "{} or a descendant could not enqueue: {}",
                self.root.kernel.info().name,
                cause(family.refusal)
            ));
        }
        self.workspaces.0.lock().push((queue, memory));
        failure.map_or(outcome, Err)
    }

    /// The launch that a record asks for; none for a marker or an empty range.
    fn child(&self, record: &Record) -> Result<Option<Launch>> {
        let head = &record.head;
        if head.block == log::MARKER || head.range.contains(&0) {
            return Ok(None);
        }
        let block = self.blocks.get(head.block as usize);
        let block = block.ok_or_else(log::damaged)?;
        let (literal, locals) = block.info().params.split_at(1);
        let mut args = vec![0; block.info().args_size as usize];
        let bytes = record.literal.iter().flat_map(|word| word.to_ne_bytes());
        for (place, byte) in args[..literal[0].size as usize].iter_mut().zip(bytes) {
            *place = byte;
        }
        let mut local_size = 0;
        for (param, &size) in locals.iter().zip(record.local_sizes) {
            let offset = local_offset(local_size);
            store(&mut args, param, &offset.to_ne_bytes());
            local_size = offset.saturating_add(size as usize);
        }
        let range = NdRange {
            dimensions: head.dimensions,
            offset: head.offset.map(|offset| offset as usize),
            global: head.range.map(|size| size as usize),
            local: None,
        };
        let (grid, last_group) = cover(&range, head.group).map_err(|_| log::damaged())?;
        let launch = block.launch_partial(self.device.core, grid, last_group, &args, local_size);
        launch.map(Some)
    }
}

/// Explains one of the `CLK_` codes that `enqueue_kernel` has for failures.
fn cause(code: i64) -> &'static str {
    match code {
        -102 => "the queue is null; create one with CL_QUEUE_ON_DEVICE_DEFAULT",
        -160 => "the range or its group size is invalid",
        -161 => "the device queue is full; give it a larger CL_QUEUE_SIZE",
        -57 => "the wait list is invalid",
        -51 => "a local argument has the size zero",
        _ => "the local arguments are too large",
    }
}

struct Family<'a> {
    plan: &'a Plan,
    queue: &'a rocclr::Queue,
    log: Log,
    graph: Graph<Launch>,
    /// Some times are wanted. They may depend on any later launch, so all are timed from then on.
    timed: bool,
    refusal: i64,
}

impl Family<'_> {
    fn run(&mut self, mut own_end: Option<&AtomicU64>) -> Result<()> {
        loop {
            let (started, writers) = self.start_ready()?;
            if started.is_empty() {
                break;
            }
            self.queue.finish();
            self.queue.take_error().map_or(Ok(()), Err)?;
            let root_is_timed = own_end.take();
            self.timed &= root_is_timed.is_none();
            if !writers.is_empty() {
                self.read_log(&writers)?;
            }
            for (task, event) in started {
                let times = event.and_then(|event| event.times());
                if let Some((end, times)) = root_is_timed.zip(times) {
                    end.store(times.ended, Relaxed);
                }
                let span = times.map(|times| [times.started, times.ended]);
                self.graph.finish(task, span);
            }
        }
        let fault = match self.graph.outcome {
            Some(true) => return Ok(()),
            Some(false) => "did not run, because a kernel set a user event to an error",
            None => "waits for an event that nothing will complete",
        };
        let name = &self.plan.root.kernel.info().name;
        Err(Error::Fault(format!("a descendant of {name} {fault}")))
    }

    /// Starts all that can be started without waiting. Gives the tasks that have to be waited for,
    /// and those among them that write to the log, by their numbers there.
    fn start_ready(&mut self) -> Result<(Vec<Started>, Vec<TaskId>)> {
        let (mut started, mut writers) = (Vec::new(), Vec::new());
        while writers.len() < log::WRITERS {
            let next = self.graph.start();
            for (address, durations) in std::mem::take(&mut self.graph.captured) {
                for (address, duration) in (address..).step_by(8).zip(durations) {
                    let fill = Fill::linear(address, 8, &duration.to_ne_bytes());
                    self.submit(Operation::Fill(fill), Tracking::None)?;
                }
            }
            let Some((task, mut launch)) = next else {
                break;
            };
            let writes = launch.kernel.info().enqueues;
            if writes {
                if writers.is_empty() {
                    if let Some(timings) = self.graph.new_timings() {
                        self.log.publish(&timings)?;
                    }
                    self.log.open()?;
                }
                launch.enqueue_log = self.log.memory().address() + writers.len() as u64;
                writers.push(task);
            }
            let tracking = match self.timed {
                true => Tracking::Timed,
                false => Tracking::None,
            };
            let event = self.submit(Operation::Launch(launch), tracking)?;
            match writes || self.timed {
                true => started.push((task, event)),
                // The queue is in order, so what waits for this one can follow at once.
                false => self.graph.finish(task, None),
            }
        }
        Ok((started, writers))
    }

    fn submit(&self, operation: Operation, tracking: Tracking) -> Result<Option<rocclr::Event>> {
        let command = Command {
            tracking,
            ..Command::new(operation)
        };
        // SAFETY: the host's command holds the buffers and the plan the log until this queue has
        // finished. For any other pointer that kernels pass on, the application vouches.
        unsafe { self.queue.enqueue(command) }
    }

    fn read_log(&mut self, writers: &[TaskId]) -> Result<()> {
        let entries = self.log.drain()?;
        if self.refusal == 0 {
            self.refusal = entries.refusal;
        }
        // Commands come first, because a notice may release an event that they wait for.
        for record in entries.records() {
            let record = record?;
            let parent = writers.get(record.head.parent as usize);
            let parent = *parent.ok_or_else(log::damaged)?;
            let event = Some(record.head.event).filter(|&event| event != log::NO_EVENT);
            self.timed |= event.is_some() && record.head.timed != 0;
            let launch = self.plan.child(&record)?;
            self.graph.add(Some(parent), launch, record.waits, event);
        }
        for notice in entries.notices {
            let (event, status) = (notice.event, notice.operand as cl_int);
            match notice.verb {
                log::RETAIN => self.graph.add_references(event, 1),
                log::RELEASE => self.graph.add_references(event, -1),
                log::SET_STATUS => self.graph.end(event, status >= CL_COMPLETE),
                log::CAPTURE => self.graph.capture(event, notice.operand),
                _ => return Err(log::damaged()),
            }
        }
        Ok(())
    }
}
