//! Beginning, ending and inspecting captures.

use super::rules::{Mode, THREAD_MODE, this_thread};
use super::{Branch, Capture, find, with_all, with_open};
use crate::boundary::{Handle, Out, Pointer};
use crate::error::{Code, Result, check_flags};
use crate::graph::list::{InOut, NodeList};
use crate::graph::structure::{Graph, GraphId, NodeId};
use crate::stream::{Kind, Stream, StreamId};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

entry_points! {
    hipStreamBeginCapture | hipStreamBeginCapture_spt(stream: StreamId, mode: Mode) =>
        begin(&*stream.resolve()?, mode, None, Vec::new());
    hipStreamBeginCaptureToGraph(
        stream: StreamId, graph: GraphId, after: NodeList, _edges: Pointer, count: usize, mode: Mode,
    ) => begin(&*stream.resolve()?, mode, Some(graph), members(&*graph.graph()?, after, count)?);
    hipStreamEndCapture | hipStreamEndCapture_spt(stream: StreamId, graph: Out<GraphId>) =>
        end(&*stream.resolve()?, graph);
    hipStreamUpdateCaptureDependencies(stream: StreamId, after: NodeList, count: usize, flags: u32) =>
        update(&*stream.resolve()?, after, count, flags);
    hipThreadExchangeStreamCaptureMode(mode: InOut<Mode>) => mode.with(|mode| {
        *mode = THREAD_MODE.replace(mode.checked()?);
        Ok(())
    });

    hipStreamIsCapturing | hipStreamIsCapturing_spt(stream: StreamId, status: Out<u32>) =>
        inspect(stream, status, |_, _| {});
    hipStreamGetCaptureInfo | hipStreamGetCaptureInfo_spt(stream: StreamId, status: Out<u32>, number: Out<u64>) =>
        inspect(stream, status, |capture, _| number.set_if_wanted(capture.number));
    hipStreamGetCaptureInfo_v2 | hipStreamGetCaptureInfo_v2_spt(
        stream: StreamId, status: Out<u32>, number: Out<u64>, graph: Out<GraphId>, after: Out<*const NodeId>,
        count: Out<usize>,
    ) => inspect(stream, status, |capture, branch| {
        number.set_if_wanted(capture.number);
        graph.set_if_wanted(capture.id);
        after.set_if_wanted(branch.ends.first().map_or(std::ptr::null(), |_| branch.ends.as_ptr()));
        count.set_if_wanted(branch.ends.len());
    });
}

/// `hipStreamCaptureStatus`.
const NOT_CAPTURING: u32 = 0;
const ACTIVE: u32 = 1;
const INVALIDATED: u32 = 2;

const REPLACE_DEPENDENCIES: u32 = 1;

fn members(graph: &Graph, nodes: NodeList, count: usize) -> Result<Vec<NodeId>> {
    graph.keys(nodes.read(count)?)?;
    Ok(nodes.read(count)?.collect())
}

fn not_capturing() -> Code {
    Code::IllegalState.because("the stream is not being captured")
}

fn begin(stream: &Stream, mode: Mode, graph: Option<GraphId>, after: Vec<NodeId>) -> Result<()> {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    let mode = mode.checked()?;
    if stream.kind == Kind::Null {
        return Err(Code::StreamCaptureUnsupported.because("the null stream cannot be captured"));
    }
    let mut origin = Branch::new(stream, Vec::new());
    origin.also_wait_for(after);
    with_all(|captures| {
        if find(captures, stream).is_some() {
            return Err(Code::IllegalState.because("the stream is being captured already"));
        }
        let id = graph.map_or_else(|| Handle::new(Graph::new(false)), Ok)?;
        captures.push(Capture {
            number: NEXT.fetch_add(1, Relaxed),
            mode,
            thread: this_thread(),
            id,
            graph: id.graph()?,
            owns_graph: graph.is_none(),
            invalidated: false,
            branches: vec![origin],
            events: Default::default(),
            dropped: Default::default(),
        });
        Ok(())
    })
}

fn end(stream: &Stream, result: Out<GraphId>) -> Result<()> {
    let capture = with_all(|captures| {
        let (index, branch) = find(captures, stream).ok_or_else(not_capturing)?;
        let capture = &captures[index];
        if capture.owns_graph {
            result.required()?;
        }
        if branch != 0 {
            return Err(Code::StreamCaptureUnmatched);
        }
        if capture.mode != Mode::RELAXED && capture.thread != this_thread() {
            return Err(Code::StreamCaptureWrongThread);
        }
        Ok(captures.remove(index))
    })?;
    let outcome = capture.check_valid().and_then(|()| check_joined(&capture));
    result.set_if_wanted(outcome.map(|()| capture.id).unwrap_or_default());
    outcome.inspect_err(|_| capture.discard())
}

/// Fails if a fork ends in a node that nothing has waited for.
fn check_joined(capture: &Capture) -> Result<()> {
    let (origin, forks) = (&capture.branches[0], &capture.branches[1..]);
    let is_loose = |node: &NodeId| {
        origin.ends.iter().all(|end| end.value() != node.value())
            && !capture.dropped.contains(&node.value())
            && node.with(|node| Ok(node.dependents.is_empty())) == Ok(true)
    };
    match (forks.iter()).any(|fork| fork.has_nodes && fork.ends.iter().any(is_loose)) {
        true => Err(Code::StreamCaptureUnjoined),
        false => Ok(()),
    }
}

fn update(stream: &Stream, after: NodeList, count: usize, flags: u32) -> Result<()> {
    check_flags(flags, REPLACE_DEPENDENCIES)?;
    with_all(|captures| {
        let (index, branch) = find(captures, stream).ok_or_else(not_capturing)?;
        let capture = &mut captures[index];
        capture.check_valid()?;
        // The array may be the branch's own, so it is copied first.
        let nodes = members(&capture.graph, after, count)?;
        let branch = &mut capture.branches[branch];
        if flags == REPLACE_DEPENDENCIES {
            capture
                .dropped
                .extend(branch.ends.drain(..).map(NodeId::value));
        }
        branch.also_wait_for(nodes);
        Ok(())
    })
}

/// Gives a stream's status, and calls `describe` if its capture is active.
fn inspect(id: StreamId, status: Out<u32>, describe: impl FnOnce(&Capture, &Branch)) -> Result<()> {
    let stream = id.resolve()?;
    status.set(NOT_CAPTURING)?;
    with_open(|captures| match find(captures, &stream) {
        Some((index, _)) if captures[index].invalidated => status.set(INVALIDATED),
        Some((index, branch)) => {
            describe(&captures[index], &captures[index].branches[branch]);
            status.set(ACTIVE)
        }
        None if stream.kind == Kind::Null
            && captures.iter().any(|other| other.blocks(stream.context)) =>
        {
            Err(Code::StreamCaptureImplicit)
        }
        None => Ok(()),
    })
}
