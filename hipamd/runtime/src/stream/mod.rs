//! Streams: their order with the null stream, waiting for them, and host work on them.

mod attributes;
pub mod event;
pub mod words;

use crate::boundary::{Handle, Out, Pointer};
use crate::context::Context;
use crate::error::{Code, Result, check_flags};
use crate::memory::{self, Frees};
use crate::settings::Waits;
use crate::{graph, interop, process, thread};
use attributes::Mask;
use rocclr::{Command, Operation, Priority, Queue, QueueOptions, Tracking};
use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

entry_points! {
    hipStreamCreate(stream: Out<StreamId>) => stream.set_with(|| create(0, 0, None));
    hipStreamCreateWithFlags(stream: Out<StreamId>, flags: u32) => stream.set_with(|| create(flags, 0, None));
    hipStreamCreateWithPriority(stream: Out<StreamId>, flags: u32, priority: i32) =>
        stream.set_with(|| create(flags, priority, None));
    hipDeviceGetStreamPriorityRange(least: Out<i32>, greatest: Out<i32>) => priority_range(least, greatest);
    hipStreamDestroy(stream: StreamId) => destroy(stream);
    hipStreamGetDevice(stream: StreamId, device: Out<i32>) => device.set(stream.resolve()?.context.ordinal);
    hipGetStreamDeviceId(stream: StreamId) -> i32 => Ok(stream.resolve().map_or(-1, |stream| stream.context.ordinal));
    hipStreamGetId(stream: StreamId, id: Out<u64>) => id.set(stream.resolve()?.id);
    hipStreamGetFlags | hipStreamGetFlags_spt(stream: StreamId, flags: Out<u32>) =>
        flags.set(if stream.resolve()?.kind == Kind::NonBlocking { NON_BLOCKING } else { 0 });
    hipStreamGetPriority | hipStreamGetPriority_spt(stream: StreamId, priority: Out<i32>) =>
        priority.set(number_of(stream.resolve()?.priority));
    hipStreamQuery | hipStreamQuery_spt(stream: StreamId) =>
        stream.resolve()?.query().map(|()| interop::after_wait());
    hipStreamSynchronize | hipStreamSynchronize_spt(stream: StreamId) => {
        let stream = stream.resolve()?;
        graph::check_wait(&stream).and_then(|()| stream.synchronize()).map(|()| interop::after_wait())
    };
    hipStreamAddCallback | hipStreamAddCallback_spt(
        stream: StreamId, callback: Option<Callback>, data: Pointer, flags: u32,
    ) => add_callback(stream, callback.ok_or(Code::InvalidValue)?, data, flags);
    hipLaunchHostFunc | hipLaunchHostFunc_spt(stream: StreamId, function: Option<HostFunction>, data: Pointer) =>
        add_host_function(stream, function.ok_or(Code::InvalidValue)?, data);
}

/// A `hipStream_t`. The default is the null stream.
pub type StreamId = Handle<Stream>;

type Callback = extern "C" fn(StreamId, Code, Pointer);
type HostFunction = extern "C" fn(Pointer);

const NULL: u64 = 0;
const LEGACY: u64 = 1;
const PER_THREAD: u64 = 2;
const NON_BLOCKING: u32 = 1;

/// How a stream is ordered with the others of its device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Its commands come after the earlier ones of all blocking streams.
    Null,
    /// Its commands come after the earlier ones of the null stream.
    Blocking,
    NonBlocking,
}

pub struct Stream {
    pub context: &'static Context,
    pub frees: Frees,
    pub lanes: graph::Lanes,
    pub kind: Kind,
    /// No other stream of the process ever has it.
    id: u64,
    queue: Queue,
    hints: attributes::Hints,
    /// The compute units that it was asked to keep to.
    mask: Option<Mask>,
    priority: Priority,
    /// Counts the application's commands.
    commands: AtomicU64,
    /// What this stream is already ordered after: the count of the null stream's commands or, in
    /// the null stream, [`Context::blocking_commands`].
    followed: AtomicU64,
    /// The count of this stream's commands that the null stream is ordered after.
    joined: AtomicU64,
    destroyed: AtomicBool,
}

object!(Stream, b'S', "stream");

impl StreamId {
    /// The stream that a handle or a reserved value stands for.
    pub fn resolve(self) -> Result<Arc<Stream>> {
        match self.value() {
            NULL | LEGACY | PER_THREAD => self.resolve_on(Context::current()?),
            _ => self.created(),
        }
    }

    fn created(self) -> Result<Arc<Stream>> {
        self.get().map_err(as_destroyed)
    }

    /// Like `resolve`, with `context` in place of the current device.
    pub fn resolve_on(self, context: &'static Context) -> Result<Arc<Stream>> {
        match self.value() {
            NULL if thread::uses_own_stream() => own_stream(context),
            PER_THREAD => own_stream(context),
            NULL | LEGACY => context.null_stream().cloned(),
            _ => self.created(),
        }
    }
}

impl Stream {
    pub fn new(context: &'static Context, kind: Kind, priority: Priority) -> Result<Arc<Self>> {
        Self::within(context, kind, priority, None)
    }

    fn within(
        context: &'static Context,
        kind: Kind,
        priority: Priority,
        mask: Option<Mask>,
    ) -> Result<Arc<Self>> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let options = QueueOptions {
            priority,
            ..QueueOptions::default()
        };
        let queue = match &mask {
            Some(mask) => Queue::masked(context.device, &mask.words, options),
            None => Queue::new(context.device, options),
        };
        Ok(Arc::new(Self {
            context,
            frees: Frees::default(),
            lanes: graph::Lanes::default(),
            id: COUNT.fetch_add(1, AcqRel) + 1,
            queue: queue?,
            hints: attributes::Hints::default(),
            mask,
            kind,
            priority,
            commands: AtomicU64::new(0),
            followed: AtomicU64::new(0),
            joined: AtomicU64::new(0),
            destroyed: AtomicBool::new(false),
        }))
    }

    /// Adds one of the application's commands, and returns its event if it is tracked.
    ///
    /// # Safety
    /// The memory that the command names stays valid until it has ended.
    pub unsafe fn enqueue(
        &self,
        mut command: Command,
        waits: Waits,
    ) -> Result<Option<rocclr::Event>> {
        graph::check_enqueue(self, &command)?;
        self.context.check()?;
        command.blocking |= waits.after;
        let blocking = command.blocking;
        if blocking {
            thread::check_may_wait()?;
        }
        self.follow_others()?;
        if waits.before {
            self.finish()?;
        }
        // SAFETY: passed on from the caller.
        let event = unsafe { self.queue.enqueue(command) };
        interop::after_enqueue();
        if blocking {
            self.check()?;
            interop::after_wait();
        } else if self.kind != Kind::NonBlocking {
            self.commands.fetch_add(1, Release);
            if self.kind == Kind::Blocking {
                self.context.blocking_commands.fetch_add(1, Release);
            }
        }
        Ok(event?)
    }

    /// Adds a command that names no memory.
    pub fn enqueue_marker(
        &self,
        waits: Option<rocclr::Event>,
        tracking: Tracking,
    ) -> Result<Option<rocclr::Event>> {
        // SAFETY: a marker names no memory.
        unsafe { self.enqueue(marker(waits, tracking), Waits::default()) }
    }

    /// Orders what is enqueued next after the streams that this one implicitly follows. A count is
    /// raised only once its wait is in the queue, so racing threads at worst add a wait twice.
    fn follow_others(&self) -> Result<()> {
        match (self.kind, self.context.started_null_stream()) {
            (Kind::Null, _) => {
                let total = self.context.blocking_commands.load(Acquire);
                if total != self.followed.load(Acquire) {
                    for other in self.implied() {
                        self.follow(&other, &other.joined)?;
                    }
                    self.followed.fetch_max(total, AcqRel);
                }
                Ok(())
            }
            (Kind::Blocking, Some(null)) => self.follow(null, &self.followed),
            _ => Ok(()),
        }
    }

    /// Waits on the device for the commands of `other` beyond the count in `seen`.
    fn follow(&self, other: &Self, seen: &AtomicU64) -> Result<()> {
        let commands = other.commands.load(Acquire);
        if commands == seen.load(Acquire) {
            return Ok(());
        }
        if !other.is_idle() {
            // SAFETY: markers name no memory.
            unsafe {
                let end = other.queue.enqueue(marker(None, Tracking::Event))?;
                self.queue.enqueue(marker(end, Tracking::None))?;
            }
        }
        seen.fetch_max(commands, AcqRel);
        Ok(())
    }

    /// The other streams whose work counts as this one's: for the null stream, the blocking ones.
    fn implied(&self) -> impl Iterator<Item = Arc<Self>> {
        let any = self.kind == Kind::Null && self.context.blocking_commands.load(Acquire) > 0;
        let streams = if any {
            self.context.streams()
        } else {
            Vec::new()
        };
        streams
            .into_iter()
            .filter(|stream| stream.kind == Kind::Blocking)
    }

    /// Waits for this stream's own commands, whether or not they succeed.
    pub fn finish(&self) -> Result<()> {
        thread::check_may_wait()?;
        self.queue.finish();
        self.collect_failure();
        Ok(())
    }

    pub fn is_idle(&self) -> bool {
        let idle = self.queue.is_idle();
        self.collect_failure();
        idle
    }

    /// The device's failure, if any of the commands that have ended here or elsewhere caused one.
    pub fn check(&self) -> Result<()> {
        self.collect_failure();
        self.implied().for_each(|other| other.collect_failure());
        self.context.check()
    }

    fn collect_failure(&self) {
        self.lanes.collect_failures();
        if let Some(error) = self.queue.take_error() {
            self.context.fail(error);
        }
    }

    pub fn synchronize(&self) -> Result<()> {
        self.implied().try_for_each(|other| other.finish())?;
        self.finish()?;
        memory::after_wait();
        self.context.check()
    }

    fn query(&self) -> Result<()> {
        graph::check_wait(self)?;
        let idle = self.is_idle() && self.implied().all(|other| other.is_idle());
        self.context.check()?;
        if idle { Ok(()) } else { Err(Code::NotReady) }
    }

    /// Lets the stream go once its work has ended, without waiting for that.
    pub fn destroy(&self) {
        graph::abandon(self);
        self.destroyed.store(true, Release);
        self.context.count_destroyed_stream();
    }

    pub fn is_destroyed(&self) -> bool {
        self.destroyed.load(Acquire)
    }

    /// Runs `task` on the host after the earlier commands, and gives it their outcome.
    fn enqueue_host(self: Arc<Self>, task: impl FnOnce(Result<()>) + Send + 'static) -> Result<()> {
        let stream = self.clone();
        let command = Command::new(Operation::Host(Box::new(move || {
            thread::as_callback(|| task(stream.check()));
            Ok(())
        })));
        // SAFETY: the command names no memory.
        unsafe { self.enqueue(command, Waits::default()) }.map(drop)
    }
}

fn marker(waits: Option<rocclr::Event>, tracking: Tracking) -> Command {
    Command {
        waits: waits.into_iter().collect(),
        tracking,
        ..Command::new(Operation::Marker)
    }
}

/// Makes the later work of each stream wait for the earlier work of all.
pub fn align(streams: &[Arc<Stream>]) -> Result<()> {
    let end = |stream: &Arc<Stream>| stream.enqueue_marker(None, Tracking::Event);
    for end in streams.iter().map(end).collect::<Result<Vec<_>>>()? {
        for stream in streams {
            stream.enqueue_marker(end.clone(), Tracking::None)?;
        }
    }
    Ok(())
}

/// HIP 6 has its own code for a stream or an event that is gone.
fn as_destroyed(code: Code) -> Code {
    match code {
        Code::InvalidHandle if thread::is_hip6() => Code::ContextIsDestroyed,
        other => other,
    }
}

fn destroy(id: StreamId) -> Result<()> {
    match id.value() {
        NULL | LEGACY | PER_THREAD => {
            Err(Code::InvalidHandle.because("a default stream cannot be destroyed"))
        }
        _ => id
            .remove()
            .map(|stream| stream.destroy())
            .map_err(as_destroyed),
    }
}

fn number_of(priority: Priority) -> i32 {
    match priority {
        Priority::High => -1,
        Priority::Normal => 0,
        Priority::Low => 1,
    }
}

fn priority_range(least: Out<i32>, greatest: Out<i32>) -> Result<()> {
    least.set_if_wanted(number_of(Priority::Low));
    greatest.set_if_wanted(number_of(Priority::High));
    Ok(())
}

fn create(flags: u32, priority: i32, mask: Option<Mask>) -> Result<StreamId> {
    check_flags(flags, NON_BLOCKING)?;
    let kind = if flags == NON_BLOCKING {
        Kind::NonBlocking
    } else {
        Kind::Blocking
    };
    let priority = match priority {
        ..0 => Priority::High,
        0 => Priority::Normal,
        1.. => Priority::Low,
    };
    open(Stream::within(Context::current()?, kind, priority, mask)?)
}

fn open(stream: Arc<Stream>) -> Result<StreamId> {
    let handle = Handle::new(stream.clone())?;
    stream.context.add_stream(stream);
    Ok(handle)
}

/// The calling thread's own stream on a device. It ends with the thread, or at a reset.
fn own_stream(context: &'static Context) -> Result<Arc<Stream>> {
    struct Own(StreamId);

    impl Drop for Own {
        fn drop(&mut self) {
            if let Ok(stream) = self.0.remove() {
                stream.destroy();
            }
        }
    }

    thread_local!(static OWN: RefCell<Vec<Option<Own>>> = const { RefCell::new(Vec::new()) });

    let found = OWN.try_with(|streams| {
        let mut streams = streams.borrow_mut();
        streams.resize_with(process::started_contexts().len(), || None);
        let own = &mut streams[context.ordinal as usize];
        if let Some(stream) = own.as_ref().and_then(|own| own.0.get().ok()) {
            return Ok(stream);
        }
        own.insert(Own(open(Stream::new(
            context,
            Kind::Blocking,
            Priority::Normal,
        )?)?))
        .0
        .get()
    });
    // In the destructors of a thread that is ending, the null stream keeps the same order.
    found.unwrap_or_else(|_| context.null_stream().cloned())
}

fn add_callback(id: StreamId, callback: Callback, data: Pointer, flags: u32) -> Result<()> {
    check_flags(flags, 0)?;
    id.resolve()?
        .enqueue_host(move |outcome| callback(id, outcome.into(), data))
}

fn add_host_function(id: StreamId, function: HostFunction, data: Pointer) -> Result<()> {
    let stream = id.resolve()?;
    if graph::capture(&stream, || Ok(graph::Task::Host(function, data)))? {
        return Ok(());
    }
    stream.enqueue_host(move |outcome| {
        if outcome.is_ok() {
            function(data);
        }
    })
}
