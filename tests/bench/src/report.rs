//! Prints the tables.

use crate::cases::Case;
use crate::measure::{KernelTimes, Overheads};
use crate::runtime::{LOOPS, OURS};
use crate::statistics::{geometric_mean, median};

/// One kernel's times on each runtime; `None` where it failed.
pub struct Row {
    pub case: &'static Case,
    pub times: Vec<Option<KernelTimes>>,
}

/// A column that divides one runtime's time by another's.
#[derive(Clone, Copy)]
struct Ratio(usize, usize);

impl Ratio {
    fn of(self, row: &Row) -> Option<f64> {
        Some(row.times[self.0].as_ref()?.launch / row.times[self.1].as_ref()?.launch)
    }
}

type Summary = fn(&[f64]) -> f64;

pub struct Report {
    runtimes: Vec<&'static str>,
    ratios: Vec<Ratio>,
    rows: Vec<Row>,
}

impl Report {
    /// Prints the head of the table of kernels.
    pub fn begin(runtimes: Vec<&'static str>) -> Self {
        let mut ratios = Vec::new();
        if let Some(ours) = runtimes.iter().position(|&name| name == OURS) {
            let others = (0..runtimes.len()).filter(|&other| other != ours);
            ratios.extend(others.map(|other| match runtimes[other] {
                LOOPS => Ratio(other, ours),
                _ => Ratio(ours, other),
            }));
        }
        println!("\nMedian time of a launch in ms, and ratios of times");
        let names = runtimes.iter().map(|name| name.to_string());
        let ratio_names = ratios
            .iter()
            .map(|ratio| format!("{}/{}", runtimes[ratio.0], runtimes[ratio.1]));
        line("kernel", "classes", names.chain(ratio_names));
        Self {
            runtimes,
            ratios,
            rows: Vec::new(),
        }
    }

    pub fn add(&mut self, row: Row) {
        let times = row.times.iter().map(|times| match times {
            Some(times) => format!("{:.3}", times.launch * 1e3),
            None => "FAILED".into(),
        });
        let ratios = self.ratios.iter().map(|ratio| number(ratio.of(&row)));
        line(
            row.case.name,
            &row.case.classes.join(" "),
            times.chain(ratios),
        );
        self.rows.push(row);
    }

    /// Prints the summaries, then the costs that do not depend on the amount of work.
    pub fn end(&self, overheads: &[Overheads]) {
        if !self.ratios.is_empty() {
            println!();
            self.summarise("median", median, None);
            self.summarise("geometric mean", geometric_mean, None);
            let classes = self.rows.iter().flat_map(|row| row.case.classes);
            for class in classes.collect::<std::collections::BTreeSet<_>>() {
                self.summarise("geometric mean", geometric_mean, Some(class));
            }
        }
        println!();
        line(
            "Overheads",
            "",
            self.runtimes.iter().map(|name| name.to_string()),
        );
        let builds = (0..self.runtimes.len()).map(|runtime| {
            let times = self
                .rows
                .iter()
                .filter_map(|row| row.times[runtime].as_ref());
            summary(median, times.map(|times| times.build * 1e3))
        });
        line("cold build", "ms, median kernel", builds);
        let micros = |time: fn(&Overheads) -> f64| {
            overheads.iter().map(move |it| number(Some(time(it) * 1e6)))
        };
        line(
            "empty launch",
            "us, with a wait",
            micros(|it| it.launch_and_wait),
        );
        line(
            "empty launch",
            "us, back to back",
            micros(|it| it.back_to_back),
        );
    }

    fn summarise(&self, label: &str, how: Summary, class: Option<&str>) {
        let in_class = |row: &&Row| class.is_none_or(|class| row.case.classes.contains(&class));
        let cells = self.ratios.iter().map(|ratio| {
            let rows = self.rows.iter().filter(in_class);
            summary(how, rows.filter_map(|row| ratio.of(row)))
        });
        let blanks = self.runtimes.iter().map(|_| String::new());
        line(label, class.unwrap_or("all"), blanks.chain(cells));
    }
}

fn summary(how: Summary, samples: impl Iterator<Item = f64>) -> String {
    let samples: Vec<_> = samples.collect();
    number((!samples.is_empty()).then(|| how(&samples)))
}

fn number(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| format!("{value:.2}"))
}

fn line(name: &str, note: &str, cells: impl Iterator<Item = String>) {
    let cells: String = cells.map(|cell| format!("{cell:>14}")).collect();
    println!("{name:<18}{note:<18}{cells}");
}
