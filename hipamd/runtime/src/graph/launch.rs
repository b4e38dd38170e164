//! Launching an executable graph. A plan of one stage is one command.

use super::executable::{Executable, ExecutableId, State};
use super::outline::Entry;
use super::plan::{Plan, Stage, Work};
use super::{allocation, capture};
use crate::context::Context;
use crate::error::Result;
use crate::settings::{SETTINGS, Waits};
use crate::stream::{Kind, Stream, StreamId};
use crate::thread;
use parking_lot::Mutex;
use rocclr::{Command, Event, Operation, Priority, Tracking};
use smallvec::SmallVec;
use std::sync::{Arc, OnceLock};

entry_points! {
    hipGraphLaunch | hipGraphLaunch_spt(executable: ExecutableId, stream: StreamId) =>
        launch(&*executable.executable()?, &stream.resolve()?);
}

type Events = SmallVec<[Event; 2]>;

/// The further streams on which a stream's graphs run their branches. Every launch ends by joining
/// them, so all graphs can share them.
#[derive(Default)]
pub struct Lanes(OnceLock<Mutex<Vec<Arc<Stream>>>>);

impl Lanes {
    fn all(&self) -> Vec<Arc<Stream>> {
        self.0
            .get()
            .map(|all| all.lock().clone())
            .unwrap_or_default()
    }

    /// Passes the failures of their commands on to their devices.
    #[inline]
    pub fn collect_failures(&self) {
        if self.0.get().is_some() {
            self.all().iter().for_each(|lane| _ = lane.check());
        }
    }

    pub(super) fn destroy(&self) {
        self.all().iter().for_each(|lane| lane.destroy());
    }

    /// A stream for each of a plan's lanes. `owner` takes the first that is on its device.
    fn lend(owner: &Arc<Stream>, contexts: &[&'static Context]) -> Result<Vec<Arc<Stream>>> {
        let mut all = owner.lanes.0.get_or_init(Mutex::default).lock();
        all.retain(|lane| !lane.is_destroyed());
        let mut spare: Vec<_> = [owner].into_iter().chain(&*all).cloned().collect();
        let lend = |&context: &&'static Context| {
            if let Some(index) = spare.iter().position(|lane| lane.context == context) {
                return Ok(spare.remove(index));
            }
            let lane = Stream::new(context, Kind::NonBlocking, Priority::Normal)?;
            context.add_stream(lane.clone());
            all.push(lane.clone());
            Ok(lane)
        };
        contexts.iter().map(lend).collect()
    }
}

fn launch(executable: &Executable, stream: &Arc<Stream>) -> Result<()> {
    capture::check_uncaptured(stream)?;
    if SETTINGS.kernels.before {
        stream.finish()?;
    }
    let mut state = executable.state.lock();
    enqueue_all(executable, &mut state, stream)?;
    let is_synchronous = |plan: &Plan| {
        plan.is_synchronous_in_hip6 && thread::is_hip6() && thread::check_may_wait().is_ok()
    };
    let waits = SETTINGS.kernels.after || state.plan.as_ref().is_some_and(is_synchronous);
    drop(state);
    match waits {
        true => stream.finish().and_then(|()| stream.check()),
        false => Ok(()),
    }
}

fn enqueue_all(executable: &Executable, state: &mut State, stream: &Arc<Stream>) -> Result<()> {
    let State {
        outline,
        plan,
        newest_launch,
        ..
    } = state;
    let plan = plan.get_or_insert_with(|| Plan::new(&outline.entries, executable.home));
    let previous: Events = newest_launch.iter().cloned().collect();
    let (last, waits, outcome) = match &plan.stages[..] {
        [
            Stage {
                lane,
                work: Work::Replay(graph),
                ..
            },
        ] if plan.lanes[*lane] == stream.context => (graph.replay(), previous, Ok(())),
        stages => {
            let tasks = stages.iter().filter_map(|stage| match stage.work {
                Work::Single(index) => Some(&outline.entries[index].task),
                Work::Replay(_) => None,
            });
            allocation::check_launch(tasks, executable.frees_on_launch())?;
            let lanes = Lanes::lend(stream, &plan.lanes)?;
            let forks = || lanes.iter().filter(|lane| !Arc::ptr_eq(lane, stream));
            let start = enqueue(stream, marker(), previous, forks().next().is_some())?;
            let outcome = forks()
                .try_for_each(|lane| {
                    enqueue(lane, marker(), start.iter().cloned().collect(), false).map(drop)
                })
                .and_then(|()| enqueue_stages(stages, &outline.entries, &lanes));
            // What has been enqueued is joined even after a refusal.
            let ends =
                forks().filter_map(|lane| enqueue(lane, marker(), Events::new(), true).transpose());
            (marker(), ends.collect::<Result<_>>()?, outcome)
        }
    };
    let last = Command {
        keeps: outline.keeps.clone(),
        ..last
    };
    *newest_launch = enqueue(stream, last, waits, true)?;
    outcome
}

fn enqueue_stages(stages: &[Stage], entries: &[Entry], lanes: &[Arc<Stream>]) -> Result<()> {
    let mut ends: Vec<Option<Event>> = Vec::with_capacity(stages.len());
    for stage in stages {
        let lane = &lanes[stage.lane];
        let waits: Events = stage
            .waits
            .iter()
            .filter_map(|&other| ends[other].clone())
            .collect();
        ends.push(match &stage.work {
            Work::Replay(graph) => enqueue(lane, graph.replay(), waits, stage.is_awaited)?,
            &Work::Single(index) => {
                enqueue(lane, marker(), waits, false)?;
                entries[index].task.enqueue(lane)?;
                enqueue(lane, marker(), Events::new(), stage.is_awaited)?
            }
        });
    }
    Ok(())
}

fn marker() -> Command {
    Command::new(Operation::Marker)
}

/// Enqueues a replay, or a marker that has any effect. Returns its event if that is wanted.
#[inline]
fn enqueue(
    stream: &Stream,
    mut command: Command,
    waits: Events,
    wanted: bool,
) -> Result<Option<Event>> {
    if matches!(command.operation, Operation::Marker) && waits.is_empty() && !wanted {
        return Ok(None);
    }
    command.waits = waits;
    command.tracking = if wanted {
        Tracking::Event
    } else {
        Tracking::None
    };
    // SAFETY: the memory that nodes name was checked when they were made. The application keeps it
    // until its last launch, and frees wait for the streams.
    unsafe { stream.enqueue(command, Waits::default()) }
}
