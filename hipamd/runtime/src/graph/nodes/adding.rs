//! Adding nodes to a graph.

use crate::boundary::{Out, Pointer};
use crate::copy::{BoxCopy, Direction, DriverBoxCopy};
use crate::error::Result;
use crate::graph::allocation::{Allocate, AllocationParameters, free_task};
use crate::graph::kernel_node::KernelParameters;
use crate::graph::list::{InOut, NodeList};
use crate::graph::parameters::{
    AnyParameters, BatchParameters, Description, DriverFill, FillParameters, HostParameters, Row,
    semaphores,
};
use crate::graph::structure::{GraphId, NodeId};
use crate::graph::task::Task;
use crate::stream::event::EventId;

/// Declares functions that begin with the four parameters of every new node, as
/// `NAME(FURTHER PARAMETERS) => TASK;`.
macro_rules! additions {
    ($($name:ident($($argument:ident: $type:ty),*) => $task:expr;)*) => {
        entry_points! {$(
            $name(node: Out<NodeId>, graph: GraphId, after: NodeList, count: usize $(, $argument: $type)*) =>
                node.set_with(|| add(graph, after, count, || $task));
        )*}
    };
}

additions! {
    hipGraphAddEmptyNode() => Ok(Task::Empty);
    hipGraphAddKernelNode(launch: Option<&KernelParameters>) => launch.task();
    hipGraphAddMemcpyNode(copy: Option<&BoxCopy>) => copy.task();
    hipGraphAddMemcpyNode1D(to: Pointer, from: Pointer, size: usize, kind: Direction) =>
        Row { to, from, size, kind }.linear().map(Task::from);
    hipGraphAddMemcpyNodeFromSymbol(to: Pointer, from: Pointer, size: usize, offset: usize, kind: Direction) =>
        Row { to, from, size, kind }.out_of_symbol(offset).map(Task::from);
    hipGraphAddMemcpyNodeToSymbol(to: Pointer, from: Pointer, size: usize, offset: usize, kind: Direction) =>
        Row { to, from, size, kind }.into_symbol(offset).map(Task::from);
    hipGraphAddMemsetNode(fill: Option<&FillParameters>) => fill.task();
    hipGraphAddHostNode(call: Option<&HostParameters>) => call.task();
    hipGraphAddChildGraphNode(child: GraphId) => child.task();
    hipGraphAddEventRecordNode(event: EventId) => Task::record(event);
    hipGraphAddEventWaitNode(event: EventId) => Task::wait(event);
    hipGraphAddExternalSemaphoresSignalNode(_signals: Pointer) => semaphores();
    hipGraphAddExternalSemaphoresWaitNode(_waits: Pointer) => semaphores();
    hipGraphAddMemFreeNode(pointer: Pointer) => free_task(pointer);
    hipGraphAddBatchMemOpNode(batch: Option<&BatchParameters>) => batch.task();
    // The memory decides which device runs these.
    hipDrvGraphAddMemcpyNode(copy: Option<&DriverBoxCopy>, _context: Pointer) => copy.task();
    hipDrvGraphAddMemsetNode(fill: DriverFill, _context: Pointer) => fill.task();
    hipDrvGraphAddMemFreeNode(pointer: Pointer) => free_task(pointer);
}

entry_points! {
    hipGraphAddMemAllocNode(
        node: Out<NodeId>, graph: GraphId, after: NodeList, count: usize, allocation: InOut<AllocationParameters>,
    ) => node.set_with(|| allocation.with(|allocation| add_allocation(graph, after, count, allocation)));
    hipGraphAddNode(node: Out<NodeId>, graph: GraphId, after: NodeList, count: usize, any: InOut<AnyParameters>) =>
        node.set_with(|| any.with(|any| match any.allocation() {
            Some(allocation) => add_allocation(graph, after, count, allocation),
            None => add(graph, after, count, || any.task()),
        }));
}

fn add(
    graph: GraphId,
    after: NodeList,
    count: usize,
    task: impl FnOnce() -> Result<Task>,
) -> Result<NodeId> {
    let (graph, after, task) = (graph.graph()?, after.read(count)?, task()?);
    graph.add(after, |_, _| Ok(task))
}

fn add_allocation(
    graph: GraphId,
    after: NodeList,
    count: usize,
    parameters: &mut AllocationParameters,
) -> Result<NodeId> {
    graph.graph()?.add(after.read(count)?, |contents, after| {
        let task = Allocate::task(*parameters, contents, after)?;
        parameters.address = task.allocated_address().unwrap_or_default();
        Ok(task)
    })
}
