//! Reading a node's type and parameters.

use crate::boundary::{Out, Pointer};
use crate::copy::{BoxCopy, DriverBoxCopy};
use crate::graph::allocation::AllocationParameters;
use crate::graph::parameters::{BatchParameters, FillParameters, HostParameters, mismatch};
use crate::graph::structure::{GraphId, NodeId};
use crate::graph::task::{NodeType, Task};
use crate::stream::event::EventId;

/// Declares functions that read one type of node, as `NAME -> TYPE: TASK => RESULT;`.
macro_rules! readings {
    ($($name:ident -> $type:ty: $task:pat => $value:expr;)*) => {
        entry_points! {$(
            $name(node: NodeId, result: Out<$type>) => result.set_with(|| node.with(|node| match &node.task {
                $task => Ok($value),
                other => Err(mismatch(other)),
            }));
        )*}
    };
}

readings! {
    hipGraphMemcpyNodeGetParams -> BoxCopy: Task::Copy(copy) => BoxCopy::from(&**copy);
    hipDrvGraphMemcpyNodeGetParams -> DriverBoxCopy: Task::Copy(copy) => DriverBoxCopy::from(&**copy);
    hipGraphMemsetNodeGetParams -> FillParameters: Task::Fill(fill) => FillParameters::from(&**fill);
    hipGraphHostNodeGetParams -> HostParameters: &Task::Host(function, data) => HostParameters(Some(function), data);
    hipGraphChildGraphNodeGetGraph -> GraphId: Task::Child(child) => child.id;
    hipGraphEventRecordNodeGetEvent -> EventId: &Task::Record(event, _) => event;
    hipGraphEventWaitNodeGetEvent -> EventId: &Task::Wait(event, _) => event;
    hipGraphMemAllocNodeGetParams -> AllocationParameters: Task::Allocate(allocate) => allocate.parameters();
    hipGraphMemFreeNodeGetParams -> Pointer: Task::Free(block) => block.address();
    hipGraphBatchMemOpNodeGetParams -> BatchParameters: Task::MemoryOperations(batch, context) =>
        BatchParameters::of(batch, context);
}

entry_points! {
    hipGraphNodeGetType(node: NodeId, kind: Out<NodeType>) => kind.set(node.with(|node| Ok(node.task.kind()))?);
    hipGraphExternalSemaphoresSignalNodeGetParams(node: NodeId, _signals: Pointer) =>
        node.with(|node| Err(mismatch(&node.task)));
    hipGraphExternalSemaphoresWaitNodeGetParams(node: NodeId, _waits: Pointer) =>
        node.with(|node| Err(mismatch(&node.task)));
}
