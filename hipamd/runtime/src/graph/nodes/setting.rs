//! Giving a node another task, in its graph or in an executable graph.

use crate::boundary::Pointer;
use crate::copy::{BoxCopy, Direction, DriverBoxCopy};
use crate::error::{Code, Result};
use crate::graph::executable::ExecutableId;
use crate::graph::kernel_node::KernelParameters;
use crate::graph::parameters::{
    AnyParameters, BatchParameters, Description, DriverFill, FillParameters, HostParameters, Row,
    mismatch, new_row, semaphores,
};
use crate::graph::structure::{GraphId, NodeId};
use crate::graph::task::Task;
use crate::graph::update::update;
use crate::stream::event::EventId;

/// Declares pairs of functions, for a graph and for an executable one, as
/// `NAME | NAME(PARAMETERS AFTER THE NODE) => TASK;`.
macro_rules! settings {
    ($($set:ident | $update:ident($($argument:ident: $type:ty),*) => $task:expr;)*) => {
        entry_points! {$(
            $set(node: NodeId, $($argument: $type),*) => set(node, $task);
            $update(executable: ExecutableId, node: NodeId, $($argument: $type),*) => update(executable, node, $task);
        )*}
    };
}

settings! {
    hipGraphNodeSetParams | hipGraphExecNodeSetParams(any: Option<&AnyParameters>) => changeable(any.task());
    hipGraphKernelNodeSetParams | hipGraphExecKernelNodeSetParams(launch: Option<&KernelParameters>) => launch.task();
    hipGraphMemcpyNodeSetParams | hipGraphExecMemcpyNodeSetParams(copy: Option<&BoxCopy>) => copy.task();
    hipGraphMemcpyNodeSetParams1D | hipGraphExecMemcpyNodeSetParams1D(
        to: Pointer, from: Pointer, size: usize, kind: Direction
    ) => new_row(Row { to, from, size, kind }.linear());
    hipGraphMemcpyNodeSetParamsFromSymbol | hipGraphExecMemcpyNodeSetParamsFromSymbol(
        to: Pointer, from: Pointer, size: usize, offset: usize, kind: Direction
    ) => new_row(Row { to, from, size, kind }.out_of_symbol(offset));
    hipGraphMemcpyNodeSetParamsToSymbol | hipGraphExecMemcpyNodeSetParamsToSymbol(
        to: Pointer, from: Pointer, size: usize, offset: usize, kind: Direction
    ) => new_row(Row { to, from, size, kind }.into_symbol(offset));
    hipGraphMemsetNodeSetParams | hipGraphExecMemsetNodeSetParams(fill: Option<&FillParameters>) => fill.task();
    hipGraphHostNodeSetParams | hipGraphExecHostNodeSetParams(call: Option<&HostParameters>) => call.task();
    hipGraphEventRecordNodeSetEvent | hipGraphExecEventRecordNodeSetEvent(event: EventId) => Task::record(event);
    hipGraphEventWaitNodeSetEvent | hipGraphExecEventWaitNodeSetEvent(event: EventId) => Task::wait(event);
    hipGraphBatchMemOpNodeSetParams | hipGraphExecBatchMemOpNodeSetParams(batch: Option<&BatchParameters>) =>
        batch.task();
    hipGraphExternalSemaphoresSignalNodeSetParams | hipGraphExecExternalSemaphoresSignalNodeSetParams(
        _signals: Pointer
    ) => semaphores();
    hipGraphExternalSemaphoresWaitNodeSetParams | hipGraphExecExternalSemaphoresWaitNodeSetParams(_waits: Pointer) =>
        semaphores();
}

entry_points! {
    hipGraphExecChildGraphNodeSetParams(executable: ExecutableId, node: NodeId, child: GraphId) =>
        update(executable, node, child.task());
    hipDrvGraphMemcpyNodeSetParams(node: NodeId, copy: Option<&DriverBoxCopy>) => set(node, copy.task());
    hipDrvGraphExecMemcpyNodeSetParams(
        executable: ExecutableId, node: NodeId, copy: Option<&DriverBoxCopy>, _context: Pointer,
    ) => update(executable, node, copy.task());
    hipDrvGraphExecMemsetNodeSetParams(executable: ExecutableId, node: NodeId, fill: DriverFill, _context: Pointer) =>
        update(executable, node, fill.task());
}

fn changeable(task: Result<Task>) -> Result<Task> {
    match task? {
        Task::Free(_) => Err(Code::NotSupported.because("a node that frees cannot be changed")),
        task => Ok(task),
    }
}

fn set(node: NodeId, task: Result<Task>) -> Result<()> {
    let (graph, key) = node.place()?;
    // It ends up as the old task, and is dropped after the lock.
    let mut task = task?;
    let mut contents = graph.contents.lock();
    let node = contents.node(key)?;
    if node.task.kind() != task.kind() {
        return Err(mismatch(&node.task));
    }
    task.inherit(&node.task)?;
    std::mem::swap(&mut node.task, &mut task);
    node.shown = None;
    Ok(())
}
