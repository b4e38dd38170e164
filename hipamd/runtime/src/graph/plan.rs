//! Spreads an outline over lanes, which are streams, and cuts each lane into stages.
//!
//! One lane is cheapest, and most graphs get only that. But a node may stall until the host or an
//! independent node has done something. So no node is put behind a stalling one that it does not
//! depend on.

use super::outline::Entry;
use super::task::Task;
use crate::context::Context;
use rocclr::{Node, Step};
use smallvec::SmallVec;
use std::sync::Arc;

/// Beyond this many on a device, independent stalling nodes share lanes.
const MAX_LANES: usize = 16;

pub struct Plan {
    /// The device of each lane. There is at least one.
    pub lanes: Vec<&'static Context>,
    /// In the order in which they are enqueued.
    pub stages: Vec<Stage>,
    /// It writes pageable memory, and waiting for it cannot hold up anything that it waits for.
    pub is_synchronous_in_hip6: bool,
    /// For each entry, its stage and its index there.
    places: Vec<(usize, usize)>,
}

/// Consecutive entries of a lane.
pub struct Stage {
    pub lane: usize,
    /// Earlier stages on other lanes.
    pub waits: SmallVec<[usize; 2]>,
    pub is_awaited: bool,
    pub work: Work,
}

pub enum Work {
    Replay(Arc<rocclr::Graph>),
    /// The entry with this index, which the core has no step for.
    Single(usize),
}

/// For each lane, how many of its stalling entries something comes after.
#[derive(Clone, Default)]
struct Stalls(SmallVec<[u32; 4]>);

impl Stalls {
    fn get(&self, lane: usize) -> u32 {
        self.0.get(lane).copied().unwrap_or(0)
    }

    fn raise(&mut self, lane: usize, count: u32) {
        self.0.resize(self.0.len().max(lane + 1), 0);
        self.0[lane] = self.0[lane].max(count);
    }

    fn include(&mut self, other: &Self) {
        for (lane, &count) in other.0.iter().enumerate() {
            self.raise(lane, count);
        }
    }

    fn includes(&self, other: &Self) -> bool {
        (0..other.0.len()).all(|lane| self.get(lane) >= other.get(lane))
    }
}

fn predecessors(entries: &[Entry], index: usize) -> impl Iterator<Item = usize> {
    (entries[index].distances.iter()).map(move |distance| index - distance)
}

/// The device of each lane, and the lane of each entry.
fn assign(entries: &[Entry], home: &'static Context) -> (Vec<&'static Context>, Vec<usize>) {
    let mut contexts = vec![home];
    let mut newest: Vec<Option<usize>> = vec![None];
    let mut behind: Vec<Stalls> = Vec::with_capacity(entries.len());
    let mut lanes = Vec::with_capacity(entries.len());
    for (index, entry) in entries.iter().enumerate() {
        let mut stalls = Stalls::default();
        predecessors(entries, index).for_each(|other| stalls.include(&behind[other]));
        let needed = entry.task.context();
        let usable = || {
            (0..contexts.len()).filter(|&lane| needed.is_none_or(|needed| needed == contexts[lane]))
        };
        let is_clear =
            |&lane: &usize| newest[lane].is_none_or(|last| stalls.includes(&behind[last]));
        let continues =
            |lane: usize| predecessors(entries, index).any(|other| newest[lane] == Some(other));
        let lane = match usable()
            .filter(is_clear)
            .min_by_key(|&lane| !continues(lane))
        {
            Some(lane) => lane,
            None if usable().count() < MAX_LANES => contexts.len(),
            None => usable().min_by_key(|&lane| newest[lane]).unwrap_or(0),
        };
        if lane == contexts.len() {
            contexts.push(needed.unwrap_or(home));
            newest.push(None);
        }
        if let Some(last) = newest[lane].replace(index) {
            stalls.include(&behind[last]);
        }
        if entry.task.may_stall() {
            stalls.raise(lane, stalls.get(lane) + 1);
        }
        behind.push(stalls);
        lanes.push(lane);
    }
    (contexts, lanes)
}

/// What the core does for an entry that it can replay.
fn node(entry: &Entry, context: &'static Context) -> Node {
    let node = entry.enabled.then(|| entry.task.node(context)).flatten();
    node.unwrap_or_else(|| Node {
        keeps: entry.keeps.clone(),
        ..Node::new(Step::Marker)
    })
}

impl Plan {
    /// `home` runs the entries that any device can.
    pub fn new(entries: &[Entry], home: &'static Context) -> Self {
        let (contexts, lanes) = assign(entries, home);
        let foreign = |index| {
            let lanes = &lanes;
            predecessors(entries, index).filter(move |&other| lanes[other] != lanes[index])
        };
        let mut is_awaited = vec![false; entries.len()];
        for other in (0..entries.len()).flat_map(foreign) {
            is_awaited[other] = true;
        }

        // A stage waits only at its start, and is awaited only at its end.
        let mut members: Vec<Vec<usize>> = Vec::new();
        let mut open = vec![None; contexts.len()];
        let mut places = Vec::with_capacity(entries.len());
        for (index, entry) in entries.iter().enumerate() {
            let replays = entry.task.is_replayable();
            let joins = replays && foreign(index).next().is_none();
            let stage = open[lanes[index]].filter(|_| joins).unwrap_or_else(|| {
                members.push(Vec::new());
                members.len() - 1
            });
            places.push((stage, members[stage].len()));
            members[stage].push(index);
            open[lanes[index]] = (replays && !is_awaited[index]).then_some(stage);
        }

        let replay = |members: &[usize], context: &'static Context| {
            let mut edges = Vec::new();
            for &index in members {
                let (stage, to) = places[index];
                let inside = predecessors(entries, index).filter(|&other| places[other].0 == stage);
                edges.extend(inside.map(|other| [places[other].1, to]));
            }
            let nodes = members.iter().map(|&index| node(&entries[index], context));
            let graph = rocclr::Graph::new(context.device, nodes.collect(), &edges);
            Work::Replay(graph.expect("the edges lead forwards"))
        };
        let stage = |members: &Vec<usize>| {
            let (first, last) = (members[0], members[members.len() - 1]);
            Stage {
                lane: lanes[first],
                waits: foreign(first).map(|other| places[other].0).collect(),
                is_awaited: is_awaited[last],
                work: match entries[first].task.is_replayable() {
                    true => replay(members, contexts[lanes[first]]),
                    false => Work::Single(first),
                },
            }
        };
        let any = |test: fn(&Task) -> bool| entries.iter().any(|entry| test(&entry.task));
        Self {
            stages: members.iter().map(stage).collect(),
            lanes: contexts,
            is_synchronous_in_hip6: any(Task::writes_pageable_memory) && !any(Task::may_stall),
            places,
        }
    }

    /// Whether a plan made for one task serves for the other too.
    pub fn is_alike(a: &Task, b: &Task) -> bool {
        let traits = |task: &Task| {
            (
                task.context(),
                task.may_stall(),
                task.writes_pageable_memory(),
            )
        };
        traits(a) == traits(b)
    }

    /// Takes up a change to the entry with this index, which has stayed alike.
    pub fn refresh(&mut self, index: usize, entry: &Entry) {
        let (stage, position) = self.places[index];
        let stage = &mut self.stages[stage];
        if let Work::Replay(graph) = &mut stage.work {
            graph.update(position, node(entry, self.lanes[stage.lane]));
        }
    }
}
