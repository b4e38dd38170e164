//! Chooses the schedules that a scenario runs under.

use shuttle::scheduler::{PctScheduler, Schedule, Scheduler, Task, TaskId};
use shuttle::{Config, Runner};

/// `CLR_MODEL_DETOURS` overrides this. Each one more takes some thirty times as long.
const DETOURS: usize = 2;

/// Random schedules with up to `DEPTH` changes of priority, which reach what few detours cannot.
const RANDOM: usize = 3_000;
const DEPTH: usize = 6;

/// Fails if `scenario` panics, deadlocks or leaves a thread blocked under any schedule.
pub fn explore(scenario: impl Fn() + Clone + Send + Sync + 'static) {
    let setting = std::env::var("CLR_MODEL_DETOURS");
    let all = Exhaustive {
        most: setting.map_or(DETOURS, |text| text.parse().unwrap()),
        ..Exhaustive::default()
    };
    let mut config = Config::new();
    config.stack_size = 1 << 20;
    let count = Runner::new(all, config.clone()).run(scenario.clone());
    assert!(count > 1, "the scenario has no race");
    Runner::new(PctScheduler::new_from_seed(1, DEPTH, RANDOM), config).run(scenario);
    println!("{count} schedules and {RANDOM} random ones");
}

/// Goes through every schedule with at most `most` detours. Without one, a thread runs until it
/// blocks, and then the oldest that can run does. A detour is any other choice, at any step.
#[derive(Default)]
struct Exhaustive {
    most: usize,
    /// For each step, the choice made and how many there were.
    path: Vec<(usize, usize)>,
    step: usize,
}

impl Scheduler for Exhaustive {
    fn new_execution(&mut self) -> Option<Schedule> {
        let mut detours = self.path.iter().filter(|(choice, _)| *choice > 0).count();
        while self.step > 0 {
            let (choice, count) = self.path.pop()?;
            detours -= usize::from(choice > 0);
            if choice + 1 < count && detours < self.most {
                self.path.push((choice + 1, count));
                self.step = 0;
            }
        }
        Some(Schedule::new(0))
    }

    fn next_task(&mut self, ready: &[&Task], current: Option<TaskId>, _: bool) -> Option<TaskId> {
        if self.step == self.path.len() {
            self.path.push((0, ready.len()));
        }
        let (choice, count) = self.path[self.step];
        assert_eq!(count, ready.len(), "the scenario is not deterministic");
        self.step += 1;
        let usual = ready.iter().position(|task| Some(task.id()) == current);
        Some(ready[(usual.unwrap_or(0) + choice) % count].id())
    }

    fn next_u64(&mut self) -> u64 {
        unreachable!("no scenario draws random numbers")
    }
}
