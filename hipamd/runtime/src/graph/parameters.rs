//! The structs that describe nodes, and the tasks that they stand for.

use super::allocation::{AllocationParameters, free_task};
use super::kernel_node::KernelParameters;
use super::structure::{Child, GraphId};
use super::task::{HostFunction, NodeType, Task};
use crate::boundary::Pointer;
use crate::context::Context;
use crate::copy::{BoxCopy, Copy, Direction, DriverBoxCopy, Fill};
use crate::device::contexts::ContextId;
use crate::error::{Code, Result, check_flags};
use crate::stream::event::EventId;
use crate::stream::words::Batch;
use crate::thread;
use std::fmt;

/// A struct that the application describes a node with.
pub trait Description {
    fn task(&self) -> Result<Task>;
}

impl<T: Description> Description for Option<&T> {
    fn task(&self) -> Result<Task> {
        required(*self)?.task()
    }
}

fn required<T>(parameters: Option<T>) -> Result<T> {
    parameters.ok_or_else(|| Code::InvalidValue.because("the parameters are null"))
}

pub fn mismatch(task: &Task) -> Code {
    Code::InvalidValue.because(format_args!("the node is of {:?}", task.kind()))
}

impl Description for BoxCopy {
    fn task(&self) -> Result<Task> {
        not_empty(self.checked()?)
    }
}

impl Description for DriverBoxCopy {
    fn task(&self) -> Result<Task> {
        not_empty(self.checked()?)
    }
}

fn not_empty(copy: Copy) -> Result<Task> {
    match copy.is_empty() {
        true => Err(Code::InvalidValue.because("the copy has no bytes")),
        false => Ok(copy.into()),
    }
}

/// A copy of one row, to a symbol, from one, or between pointers.
pub struct Row {
    pub to: Pointer,
    pub from: Pointer,
    pub size: usize,
    pub kind: Direction,
}

impl Row {
    pub fn linear(self) -> Result<Copy> {
        Copy::linear(self.to, self.from, self.size, self.kind)
    }

    pub fn into_symbol(self, offset: usize) -> Result<Copy> {
        Copy::to_symbol(
            Context::current()?,
            self.to,
            self.from,
            self.size,
            offset,
            self.kind,
        )
    }

    pub fn out_of_symbol(self, offset: usize) -> Result<Copy> {
        Copy::from_symbol(
            Context::current()?,
            self.to,
            self.from,
            self.size,
            offset,
            self.kind,
        )
    }
}

/// A row that is set in place of another must have bytes, and not overlap its source.
pub fn new_row(copy: Result<Copy>) -> Result<Task> {
    let copy = copy?;
    let [from, to] = copy.ends().map(|end| end.region.address);
    match from.abs_diff(to) < copy.extent[0] as u64 {
        true => Err(Code::InvalidValue.because("the source and the target overlap")),
        false => not_empty(copy),
    }
}

/// `hipMemsetParams`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct FillParameters {
    to: Pointer,
    element_size: u32,
    height: usize,
    pitch: usize,
    value: u32,
    width: usize,
}

impl Description for FillParameters {
    fn task(&self) -> Result<Task> {
        let (size, extent) = (self.element_size as usize, [self.width, self.height]);
        match Fill::rows(self.to, self.pitch, self.value, size, extent)? {
            fill if fill.is_empty() => Err(Code::InvalidValue.because("the fill has no bytes")),
            fill => Ok(fill.into()),
        }
    }
}

impl From<&Fill> for FillParameters {
    fn from(fill: &Fill) -> Self {
        let [width, height, depth] = fill.extent;
        Self {
            to: fill.to.pointer,
            element_size: fill.element_size as u32,
            height: height * depth,
            pitch: fill.to.pitch,
            value: fill.value,
            width,
        }
    }
}

/// What the driver-style functions take: `hipMemsetParams`, or in HIP 6 `HIP_MEMSET_NODE_PARAMS`.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct DriverFill(Pointer);

#[repr(C)]
struct OldFill {
    to: Pointer,
    pitch: usize,
    value: u32,
    element_size: u32,
    width: usize,
    height: usize,
}

impl Description for DriverFill {
    fn task(&self) -> Result<Task> {
        if !thread::is_hip6() {
            // SAFETY: the application passed null or that struct.
            return unsafe { self.0.cast::<FillParameters>().as_ref() }.task();
        }
        // SAFETY: as above.
        let old = required(unsafe { self.0.cast::<OldFill>().as_ref() })?;
        let parameters = FillParameters {
            to: old.to,
            element_size: old.element_size,
            height: old.height,
            pitch: old.pitch,
            value: old.value,
            width: old.width,
        };
        parameters.task()
    }
}

/// `hipHostNodeParams`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct HostParameters(pub Option<HostFunction>, pub Pointer);

impl Description for HostParameters {
    fn task(&self) -> Result<Task> {
        let function = self
            .0
            .ok_or_else(|| Code::InvalidValue.because("the function is null"))?;
        Ok(Task::Host(function, self.1))
    }
}

/// `hipBatchMemOpNodeParams`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BatchParameters {
    context: ContextId,
    count: u32,
    operations: Pointer,
    flags: u32,
}

impl BatchParameters {
    pub fn of(batch: &Batch, context: &Context) -> Self {
        Self {
            context: context.into(),
            count: batch.parameters.len() as u32,
            operations: Pointer(batch.parameters.as_ptr() as u64),
            flags: 0,
        }
    }
}

impl Description for BatchParameters {
    fn task(&self) -> Result<Task> {
        check_flags(self.flags, 0)?;
        let batch = Batch::read(self.operations, self.count)?;
        Ok(Task::MemoryOperations(batch, self.context.or_current()?))
    }
}

impl Description for GraphId {
    fn task(&self) -> Result<Task> {
        Child::of(&*self.graph()?).map(Task::Child)
    }
}

pub fn semaphores() -> Result<Task> {
    Err(Code::NotSupported.because("no device can import a semaphore"))
}

/// `hipGraphNodeParams`.
#[repr(C)]
pub struct AnyParameters {
    kind: NodeType,
    reserved: [i32; 3],
    payload: Payload,
}

#[repr(C)]
union Payload {
    kernel: KernelParameters,
    /// After flags and reserved words.
    copy: Prefixed,
    fill: FillParameters,
    host: HostParameters,
    child: GraphId,
    event: EventId,
    allocation: AllocationParameters,
    freed: Pointer,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Prefixed([i32; 4], BoxCopy);

impl AnyParameters {
    pub fn allocation(&mut self) -> Option<&mut AllocationParameters> {
        match self.kind {
            // SAFETY: the type says that this member is set.
            NodeType::ALLOCATE => Some(unsafe { &mut self.payload.allocation }),
            _ => None,
        }
    }
}

impl Description for AnyParameters {
    fn task(&self) -> Result<Task> {
        let payload = &self.payload;
        // SAFETY: the type says which member is set.
        unsafe {
            match self.kind {
                NodeType::KERNEL => payload.kernel.task(),
                NodeType::COPY => payload.copy.1.task(),
                NodeType::FILL => payload.fill.task(),
                NodeType::HOST => payload.host.task(),
                NodeType::CHILD => payload.child.task(),
                NodeType::EMPTY => Ok(Task::Empty),
                NodeType::WAIT => Task::wait(payload.event),
                NodeType::RECORD => Task::record(payload.event),
                NodeType::SEMAPHORE_SIGNAL | NodeType::SEMAPHORE_WAIT => semaphores(),
                NodeType::FREE => free_task(payload.freed),
                kind => Err(Code::InvalidValue.because(format_args!("{kind:?} cannot be set so"))),
            }
        }
    }
}

impl fmt::Debug for AnyParameters {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.kind.fmt(f)
    }
}
