//! Cuts a graph where the host must step in, and sums up what each part does with buffers.

use super::{Memo, Node, Step};
use crate::{Access, BufferUse, Device, Place};
use rangemap::RangeSet;
use smallvec::SmallVec;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// Nodes that the scheduler treats like one command.
pub struct Section {
    pub nodes: Range<usize>,
    /// Then it is a single node.
    pub on_host: bool,
    pub prints: bool,
    pub buffers: SmallVec<[BufferUse; 4]>,
    pub memo: Memo,
}

fn runs_on_host(node: &Node, device: &Device) -> bool {
    match &node.step {
        Step::Host(_) => true,
        Step::Copy(transfer) => device.copies_on_host(transfer),
        _ => false,
    }
}

fn prints(node: &Node) -> bool {
    matches!(&node.step, Step::Launch(launch) if launch.prints())
}

/// Whether one node can stand in for another without changing the sections.
pub fn is_alike(a: &Node, b: &Node, device: &Device) -> bool {
    fn uses(node: &Node) -> impl Iterator<Item = impl PartialEq> {
        node.buffers.iter().map(|used| {
            let buffer = Arc::as_ptr(&used.buffer);
            (buffer, &used.range, used.place, used.access)
        })
    }
    runs_on_host(a, device) == runs_on_host(b, device)
        && prints(a) == prints(b)
        && uses(a).eq(uses(b))
}

pub fn divide(nodes: &[Arc<Node>], device: &'static Device) -> Vec<Section> {
    let place = Place::Device(device);
    let stays_on_device = |node: &Node| {
        !runs_on_host(node, device) && node.buffers.iter().all(|used| used.place == place)
    };
    let mut runs: Vec<_> = nodes
        .chunk_by(|a, b| stays_on_device(a) && stays_on_device(b))
        .collect();
    if runs.is_empty() {
        runs.push(&[]);
    }
    let mut end = 0;
    let section = |run: &[Arc<Node>]| {
        end += run.len();
        Section {
            nodes: end - run.len()..end,
            on_host: run.iter().any(|node| runs_on_host(node, device)),
            prints: run.iter().any(|node| prints(node)),
            memo: Memo::default(),
            buffers: match run {
                [node] => node.buffers.clone(),
                _ => merge(run.iter().flat_map(|node| &node.buffers)),
            },
        }
    };
    runs.into_iter().map(section).collect()
}

/// As few uses as have the effect of `uses` in turn, which are all at one place.
fn merge<'a>(uses: impl Iterator<Item = &'a BufferUse>) -> SmallVec<[BufferUse; 4]> {
    let mut buffers = HashMap::new();
    for used in uses.filter(|used| !used.range.is_empty()) {
        let (_, needed, written) = buffers
            .entry(Arc::as_ptr(&used.buffer))
            .or_insert_with(|| (used, RangeSet::new(), RangeSet::new()));
        if used.access != Access::Overwrite {
            needed.extend(written.gaps(&used.range));
        }
        if used.access != Access::Read {
            written.insert(used.range.clone());
        }
    }
    let mut merged = SmallVec::new();
    for (first, needed, written) in buffers.into_values() {
        let parts = match needed == written {
            true => vec![(needed, Access::ReadWrite)],
            false => vec![(needed, Access::Read), (written, Access::Overwrite)],
        };
        for (ranges, access) in parts {
            merged.extend(ranges.into_iter().map(|range| BufferUse {
                range,
                access,
                ..first.clone()
            }));
        }
    }
    merged
}
