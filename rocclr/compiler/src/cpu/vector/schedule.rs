//! The order in which a packet visits blocks once its lanes have parted.
//!
//! Lanes wait at blocks, and the earliest block that has any runs next. That keeps uniform branches
//! as branches, and joins lanes as soon as they can join. This module works out where lanes may be
//! waiting at each point, which is all that is needed to emit that order as straight branches. It is
//! the deferral relation of Moll and Hack's partial linearisation (PLDI 2018).

use fixedbitset::FixedBitSet;
use std::collections::{BTreeSet, HashMap};

/// A set of blocks. The number after the last block stands for having left.
pub type Waiting = FixedBitSet;

/// Control flow as lanes see it.
pub struct Flow<'a> {
    /// A block after which lanes leave has that as its one successor.
    pub successors: Vec<Vec<usize>>,
    pub divergent: &'a [bool],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    /// Runs a block if any lane waits there.
    Check(usize),
    /// Runs a block for the lanes that wait there, of which there are some.
    Run(usize),
    /// All lanes are at this block.
    Join(usize),
    /// All lanes have left.
    Leave,
}

impl Step {
    pub fn block(self) -> Option<usize> {
        match self {
            Self::Check(block) | Self::Run(block) | Self::Join(block) => Some(block),
            Self::Leave => None,
        }
    }
}

pub struct Schedule {
    /// For each `Check` and `Run`, the other blocks where lanes may be waiting.
    pub others: HashMap<Step, Waiting>,
    /// Loop headers that are always entered through their `Check`.
    checked: Waiting,
    /// The schedule goes on where the lanes join, instead of ending there.
    endless: bool,
}

impl Flow<'_> {
    pub fn outside(&self) -> usize {
        self.successors.len()
    }

    pub fn set(&self, blocks: impl IntoIterator<Item = usize>) -> Waiting {
        let mut set = Waiting::with_capacity(self.outside() + 1);
        set.extend(blocks);
        set
    }
}

impl Schedule {
    /// The schedule of a whole function.
    pub fn whole(flow: &Flow) -> Self {
        Self::onward(flow, 0)
    }

    /// The schedule of lanes that are all at `block`, until they have left.
    pub fn onward(flow: &Flow, block: usize) -> Self {
        Self::follow(flow, &flow.set([block]), flow.set([]), true)
    }

    /// The schedule from where lanes wait at `start` until they have all joined or left. `checked`
    /// are the headers of the loops that it starts in the middle of.
    pub fn part(flow: &Flow, start: &Waiting, checked: Waiting) -> Self {
        Self::follow(flow, start, checked, false)
    }

    fn follow(flow: &Flow, start: &Waiting, checked: Waiting, endless: bool) -> Self {
        let mut schedule = Self {
            others: HashMap::new(),
            checked,
            endless,
        };
        let mut changed = BTreeSet::new();
        let mut arrivals = vec![schedule.next(start.clone(), None)];
        loop {
            for (step, others) in arrivals.drain(..) {
                let is_news = schedule
                    .others
                    .get(&step)
                    .is_none_or(|known| !others.is_subset(known));
                if is_news && matches!(step, Step::Check(_) | Step::Run(_)) {
                    schedule.others.entry(step).or_default().union_with(&others);
                    changed.insert((step.block(), step));
                }
            }
            let Some((Some(block), step)) = changed.pop_first() else {
                return schedule;
            };
            let (others, targets) = (&schedule.others[&step], &flow.successors[block]);
            let with = |targets: &[usize]| &flow.set(targets.iter().copied()) | others;
            match step {
                Step::Check(_) => arrivals.extend([
                    (Step::Run(block), others.clone()),
                    schedule.next(others.clone(), None),
                ]),
                _ if flow.divergent[block] => arrivals.push(schedule.next(with(targets), None)),
                _ => arrivals.extend(
                    targets
                        .iter()
                        .map(|&target| schedule.next(with(&[target]), Some(target))),
                ),
            }
        }
    }

    /// The next step when lanes may be at `waiting` and some are at `surely`, and the blocks that
    /// are left for later.
    pub fn next(&self, mut waiting: Waiting, surely: Option<usize>) -> (Step, Waiting) {
        let outside = waiting.len() - 1;
        let block = waiting.minimum().unwrap_or(outside);
        waiting.remove(block);
        let step = match (waiting.is_clear(), self.endless) {
            _ if block == outside => Step::Leave,
            (true, false) => Step::Join(block),
            (true, true) => Step::Run(block),
            _ if surely == Some(block) && !self.checked.contains(block) => Step::Run(block),
            _ => Step::Check(block),
        };
        (step, waiting)
    }

    /// Where other lanes may be waiting while a block runs; `None` if it never does.
    pub fn during(&self, block: usize) -> Option<&Waiting> {
        self.others.get(&Step::Run(block))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waiting_during(successors: &[&[usize]], divergent: &[usize]) -> Vec<Vec<usize>> {
        let divergent: Vec<_> = (0..successors.len())
            .map(|block| divergent.contains(&block))
            .collect();
        let flow = Flow {
            successors: successors.iter().map(|targets| targets.to_vec()).collect(),
            divergent: &divergent,
        };
        let schedule = Schedule::whole(&flow);
        (0..successors.len())
            .map(|block| schedule.during(block).unwrap().ones().collect())
            .collect()
    }

    #[test]
    fn a_uniform_branch_inside_a_divergent_one_joins_alone() {
        let graph: &[&[usize]] = &[&[1, 5], &[2, 3], &[4], &[4], &[5], &[6]];
        assert_eq!(
            waiting_during(graph, &[0]),
            [vec![], vec![5], vec![5], vec![5], vec![5], vec![]]
        );
    }

    #[test]
    fn lanes_wait_at_the_exit_of_a_divergent_loop() {
        let graph: &[&[usize]] = &[&[1], &[2, 3], &[1], &[4]];
        assert_eq!(
            waiting_during(graph, &[1]),
            [vec![], vec![3], vec![3], vec![]]
        );
        assert!(waiting_during(graph, &[]).iter().all(Vec::is_empty));
    }
}
