//! Changing an executable graph. Launches that have been made keep what they had.

use super::executable::{ExecutableId, State};
use super::outline::{Entry, Outline, unfold};
use super::plan::Plan;
use super::structure::{GraphId, NodeId};
use super::task::{NodeType, Task};
use crate::boundary::Out;
use crate::error::{Code, Result};
use crate::thread;

entry_points! {
    hipGraphExecUpdate(executable: ExecutableId, graph: GraphId, culprit: Out<NodeId>, result: Out<Verdict>) =>
        update_all(executable, graph, culprit.required()?, result.required()?);
    hipGraphNodeSetEnabled(executable: ExecutableId, node: NodeId, enabled: u32) =>
        with_switch(executable, node, |state, index| {
            state.outline.entries[index].enabled = enabled != 0;
            state.refresh(index);
            Ok(())
        });
    hipGraphNodeGetEnabled(executable: ExecutableId, node: NodeId, enabled: Out<u32>) =>
        with_switch(executable, node, |state, index| enabled.set(state.outline.entries[index].enabled.into()));
}

/// `hipGraphExecUpdateResult`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
enum Verdict {
    Success = 0,
    Error = 1,
    TopologyChanged = 2,
    NodeTypeChanged = 3,
    ParametersChanged = 5,
    UnsupportedFunctionChange = 7,
}

/// Why, and because of which new node if that is known, entries cannot replace others. What the
/// first waits for is not compared: in a whole graph that is nothing, and a child does not know.
fn compare(old: &[Entry], new: &[Entry]) -> Result<(), (Verdict, NodeId)> {
    if old.len() != new.len() {
        return Err((Verdict::TopologyChanged, NodeId::default()));
    }
    for (index, (old, new)) in old.iter().zip(new).enumerate() {
        let verdict = match (&old.task, &new.task) {
            _ if old.kind != new.kind => Verdict::NodeTypeChanged,
            _ if old.span != new.span => Verdict::TopologyChanged,
            _ if index > 0 && old.distances != new.distances => Verdict::TopologyChanged,
            (old, new) if new.may_replace(old) => continue,
            (Task::Kernel(_), _) => Verdict::UnsupportedFunctionChange,
            _ => Verdict::ParametersChanged,
        };
        return Err((verdict, new.node));
    }
    Ok(())
}

impl State {
    fn find(&self, node: NodeId) -> Result<usize> {
        node.place()?;
        self.indices.get(&node.value()).copied().ok_or_else(|| {
            Code::InvalidValue.because("the node was not in the graph when that was instantiated")
        })
    }

    /// Trades tasks and user objects with `new`, which matches the entries from `start` on.
    fn exchange(&mut self, start: usize, new: &mut [Entry]) {
        for (index, new) in (start..).zip(new) {
            let old = &mut self.outline.entries[index];
            if !Plan::is_alike(&old.task, &new.task) {
                self.plan = None;
            }
            std::mem::swap(&mut old.task, &mut new.task);
            std::mem::swap(&mut old.keeps, &mut new.keeps);
            self.refresh(index);
        }
    }

    fn refresh(&mut self, index: usize) {
        if let Some(plan) = &mut self.plan {
            plan.refresh(index, &self.outline.entries[index]);
        }
    }
}

fn update_all(
    executable: ExecutableId,
    graph: GraphId,
    culprit: Out<NodeId>,
    result: Out<Verdict>,
) -> Result<()> {
    culprit.set(NodeId::default())?;
    result.set(Verdict::Error)?;
    let (executable, graph) = (executable.executable()?, graph.graph()?);
    // It ends up with the old user objects, and is dropped after the lock.
    let mut new = Outline::of(&graph)?;
    let mut state = executable.state.lock();
    if let Err((verdict, node)) = compare(&state.outline.entries, &new.entries) {
        culprit.set(node)?;
        result.set(verdict)?;
        return Err(Code::GraphExecUpdateFailure.because(format_args!("{verdict:?}")));
    }
    state.exchange(0, &mut new.entries);
    std::mem::swap(&mut state.outline.keeps, &mut new.keeps);
    result.set(Verdict::Success)
}

/// Gives a node of an executable graph another task.
pub fn update(executable: ExecutableId, node: NodeId, task: Result<Task>) -> Result<()> {
    let executable = executable.executable()?;
    let task = task.map_err(|code| match code {
        Code::InvalidPitchValue if thread::is_hip6() => Code::InvalidValue,
        other => other,
    })?;
    let mut new = unfold(node, &task)?;
    let mut state = executable.state.lock();
    let start = state.find(node)?;
    let old = &state.outline.entries[start..];
    new[0].task.inherit(&old[0].task)?;
    compare(&old[..=old[0].span], &new)
        .map_err(|(verdict, _)| Code::InvalidValue.because(format_args!("{verdict:?}")))?;
    state.exchange(start, &mut new);
    Ok(())
}

/// Calls `action` with the index of a node that can be disabled.
fn with_switch(
    executable: ExecutableId,
    node: NodeId,
    action: impl FnOnce(&mut State, usize) -> Result<()>,
) -> Result<()> {
    let executable = executable.executable()?;
    let mut state = executable.state.lock();
    let index = state.find(node)?;
    match state.outline.entries[index].kind {
        NodeType::KERNEL | NodeType::COPY | NodeType::FILL => action(&mut state, index),
        _ => Err(Code::InvalidValue.because("only kernels, copies and fills can be disabled")),
    }
}
