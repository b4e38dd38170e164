//! Executable graphs, and instantiating them.

use super::list::InOut;
use super::outline::Outline;
use super::plan::Plan;
use super::structure::{Graph, GraphId, NodeId};
use super::{capture, live};
use crate::boundary::{Handle, Out};
use crate::context::Context;
use crate::error::{Code, Result};
use crate::stream::StreamId;
use crate::thread;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::ffi::c_char;
use std::sync::Arc;

entry_points! {
    hipGraphInstantiate(
        executable: Out<ExecutableId>, graph: GraphId, culprit: Out<NodeId>, log: Out<c_char>, log_size: usize,
    ) => {
        culprit.set_if_wanted(NodeId::default());
        if log_size > 0 {
            log.set_if_wanted(0);
        }
        executable.set_with(|| instantiate(&*graph.graph()?, 0))
    };
    hipGraphInstantiateWithFlags(executable: Out<ExecutableId>, graph: GraphId, flags: u64) =>
        executable.set_with(|| instantiate(&*graph.graph()?, checked(flags, 0)?));
    hipGraphInstantiateWithParams(executable: Out<ExecutableId>, graph: GraphId, request: InOut<Request>) =>
        executable.set_with(|| request.with(|request| request.serve(graph)));
    hipGraphExecGetFlags(executable: ExecutableId, flags: Out<u64>) =>
        flags.set(executable.executable()?.flags & !UPLOAD);
    hipGraphExecDestroy(executable: ExecutableId) => live(executable.remove()).map(drop);
    hipGraphUpload(executable: ExecutableId, stream: StreamId) =>
        executable.executable().and_then(|_| check_upload(stream));
}

pub type ExecutableId = Handle<Executable>;

const AUTO_FREE: u64 = 1;
const UPLOAD: u64 = 2;
const DEVICE_LAUNCH: u64 = 4;
const NODE_PRIORITY: u64 = 8;

pub struct Executable {
    flags: u64,
    /// The device of the nodes that need no particular one.
    pub home: &'static Context,
    pub state: Mutex<State>,
}

object!(Executable, b'X', "executable graph");

pub struct State {
    pub outline: Outline,
    /// The entry of each node of the instantiated graph, by its handle.
    pub indices: FxHashMap<u64, usize>,
    /// Made again at the next launch if an update has outdated it.
    pub plan: Option<Plan>,
    /// Launches run one after another, on whatever streams.
    pub newest_launch: Option<rocclr::Event>,
}

impl ExecutableId {
    pub fn executable(self) -> Result<Arc<Executable>> {
        live(self.get())
    }
}

impl Executable {
    pub fn frees_on_launch(&self) -> bool {
        self.flags & AUTO_FREE != 0
    }

    pub fn uses(&self, context: &'static Context) -> bool {
        let state = self.state.lock();
        let mut entries = state.outline.entries.iter();
        self.home == context || entries.any(|entry| entry.task.context() == Some(context))
    }
}

/// `hipGraphInstantiateParams`.
#[derive(Debug)]
#[repr(C)]
struct Request {
    culprit: NodeId,
    flags: u64,
    result: u32,
    upload_stream: StreamId,
}

/// `hipGraphInstantiateResult`.
const SUCCEEDED: u32 = 0;
const FAILED: u32 = 1;
const BAD_STRUCTURE: u32 = 2;

impl Request {
    fn serve(&mut self, graph: GraphId) -> Result<ExecutableId> {
        (self.culprit, self.result) = (NodeId::default(), FAILED);
        // HIP 6 takes one flag at a time.
        let also = if thread::is_hip6() && self.flags != UPLOAD {
            0
        } else {
            UPLOAD
        };
        let (graph, flags) = (graph.graph()?, checked(self.flags, also)?);
        if flags & UPLOAD != 0 {
            check_upload(self.upload_stream)?;
        }
        let outcome = instantiate(&graph, flags);
        self.result = match outcome {
            Ok(_) => SUCCEEDED,
            Err(Code::InvalidValue) => BAD_STRUCTURE,
            Err(_) => FAILED,
        };
        outcome
    }
}

fn checked(flags: u64, also: u64) -> Result<u64> {
    match flags & !(AUTO_FREE | NODE_PRIORITY | also) {
        0 => Ok(flags),
        DEVICE_LAUNCH => Err(Code::NotSupported.because("kernels cannot launch graphs")),
        other => Err(Code::InvalidValue.because(format_args!("flags {other:#x} do not apply"))),
    }
}

/// Instantiating has loaded all that a launch needs, so uploading has no more to do than this.
fn check_upload(stream: StreamId) -> Result<()> {
    capture::check_uncaptured(&*stream.resolve()?)
}

fn instantiate(graph: &Graph, flags: u64) -> Result<ExecutableId> {
    let outline = Outline::of(graph)?;
    let entries = &outline.entries;
    let needed = entries.iter().find_map(|entry| entry.task.context());
    let home = needed.map_or_else(Context::current, Ok)?;
    let nodes = entries.iter().map(|entry| entry.node.value()).zip(0..);
    let state = State {
        indices: nodes.filter(|&(node, _)| node != 0).collect(),
        plan: Some(Plan::new(entries, home)),
        newest_launch: None,
        outline,
    };
    let executable = Arc::new(Executable {
        flags,
        home,
        state: Mutex::new(state),
    });
    let mut contents = graph.contents.lock();
    if !contents.blocks.is_empty() && contents.instance.strong_count() > 0 {
        return Err(Code::NotSupported
            .because("a graph that allocates or frees has one instantiation at a time"));
    }
    contents.instance = Arc::downgrade(&executable);
    drop(contents);
    Handle::new(executable)
}
