//! Prints the tables.

use std::collections::BTreeSet;

use crate::cases::CASES;
use crate::ceilings::{Ceilings, Demand};
use crate::chart;
use crate::measure::{KernelTimes, Overheads};
use crate::runtime::RATIOS;
use crate::statistics::{geometric_mean, median};

/// One kernel's times on each runtime; `None` where it failed or has no version.
pub struct Row {
    pub name: String,
    pub classes: Vec<String>,
    pub times: Vec<Option<KernelTimes>>,
}

impl Row {
    /// Another project's kernel has its program's name first.
    fn label(&self) -> String {
        match CASES
            .iter()
            .any(|case| case.name == self.name && case.classes == self.classes)
        {
            true => self.name.clone(),
            false => format!("{}: {}", self.classes.join(" "), self.name),
        }
    }

    fn seconds(&self) -> Vec<Option<f64>> {
        self.times
            .iter()
            .map(|it| Some(it.as_ref()?.launch))
            .collect()
    }
}

/// A column that divides one runtime's time by the least of some others'.
struct Ratio {
    name: String,
    above: usize,
    below: Vec<usize>,
}

impl Ratio {
    fn of(&self, times: &[Option<f64>]) -> Option<f64> {
        let below = self.below.iter().filter_map(|&column| times[column]);
        Some(times[self.above]? / below.reduce(f64::min)?)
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
        let column = |name: &str| runtimes.iter().position(|&it| it == name);
        let ratio = |[above, below]: [&str; 2]| {
            let name = format!("{above}/{below}");
            Some(Ratio {
                name,
                above: column(above)?,
                below: vec![column(below)?],
            })
        };
        let mut ratios: Vec<_> = RATIOS.into_iter().filter_map(ratio).collect();
        let ours = ratios
            .iter()
            .filter(|it| Some(it.above) == column("clr-rs"));
        let peers: Vec<_> = ours.map(|it| it.below[0]).collect();
        if let (Some(above), 2..) = (column("clr-rs"), peers.len()) {
            ratios.push(Ratio {
                name: "clr-rs/best".into(),
                above,
                below: peers,
            });
        }
        let report = Self {
            runtimes,
            ratios,
            rows: Vec::new(),
        };
        report.head("Kernel, in ms");
        report
    }

    fn head(&self, title: &str) {
        let names = self.runtimes.iter().map(|name| name.to_string());
        println!();
        line(
            title,
            "",
            names.chain(self.ratios.iter().map(|it| it.name.clone())),
        );
    }

    fn print(&self, name: &str, note: &str, seconds: &[Option<f64>], unit: f64) {
        let times = seconds
            .iter()
            .map(|time| number(time.map(|time| time / unit)));
        line(
            name,
            note,
            times.chain(self.ratios.iter().map(|it| number(it.of(seconds)))),
        );
    }

    pub fn add(&mut self, row: Row) {
        self.print(&row.name, &row.classes.join(" "), &row.seconds(), 1e-3);
        self.rows.push(row);
    }

    /// Prints the summaries, then the costs that do not depend on the amount of work.
    pub fn end(&self, overheads: &[Overheads]) {
        if !self.ratios.is_empty() {
            println!();
            self.summarise("median", median, None);
            self.summarise("worst", |all| all.iter().copied().fold(0.0, f64::max), None);
            self.summarise("geometric mean", geometric_mean, None);
            for class in BTreeSet::from_iter(self.rows.iter().flat_map(|row| &row.classes)) {
                self.summarise("geometric mean", geometric_mean, Some(class));
            }
        }
        let mut seen = BTreeSet::new();
        let costs = overheads.iter().flat_map(|all| &all.costs);
        let labels = Vec::from_iter(
            costs
                .map(|it| &*it.label)
                .filter(|&label| seen.insert(label)),
        );
        if labels.is_empty() {
            return;
        }
        self.head("Overhead, in us");
        let builds = (0..self.runtimes.len()).map(|runtime| {
            summary(
                median,
                self.rows
                    .iter()
                    .filter_map(|row| row.times[runtime].as_ref()?.build),
            )
        });
        self.print(
            "cold build, median kernel",
            "",
            &Vec::from_iter(builds),
            1e-6,
        );
        for label in labels {
            let cost =
                |all: &Overheads| Some(all.costs.iter().find(|it| it.label == label)?.amount);
            self.print(label, "", &Vec::from_iter(overheads.iter().map(cost)), 1.0);
        }
    }

    /// Prints how near each kernel that has a demand comes to its ceiling.
    pub fn compare_with(&self, ceilings: &Ceilings) {
        let giga = |rate: Option<f64>| number(rate.map(|rate| rate / 1e9));
        let (bytes, operations) = (giga(Some(ceilings.bytes)), giga(ceilings.operations));
        println!("\nCeilings: {bytes} GB/s and {operations} GFLOP/s");
        line(
            "Share of the ceiling",
            "",
            self.runtimes.iter().map(|name| name.to_string()),
        );
        for row in &self.rows {
            let Some(demand) = row.times.iter().flatten().find_map(|it| it.demand) else {
                continue;
            };
            let kind = match demand {
                Demand::Bytes(_) => "bandwidth",
                Demand::Operations(_) => "FMA",
            };
            let share = |time: Option<f64>| Some(ceilings.time(demand)? / time?);
            line(
                &row.name,
                kind,
                row.seconds().into_iter().map(share).map(number),
            );
        }
    }

    /// Gives SVG of clr-rs against the faster peer; none if there is no peer.
    pub fn chart(&self) -> Option<String> {
        let ratio = self
            .ratios
            .iter()
            .rfind(|it| self.runtimes[it.above] == "clr-rs")?;
        let bar = |row: &Row| Some((row.label(), ratio.of(&row.seconds())?));
        let peers = Vec::from_iter(ratio.below.iter().map(|&column| self.runtimes[column]));
        let title = format!(
            "Time on clr-rs over the least time on {}",
            peers.join(" and ")
        );
        Some(chart::draw(
            &title,
            &Vec::from_iter(self.rows.iter().filter_map(bar)),
        ))
    }

    fn summarise(&self, label: &str, how: Summary, class: Option<&String>) {
        let in_class = |row: &&Row| class.is_none_or(|class| row.classes.contains(class));
        let cells = self.ratios.iter().map(|ratio| {
            let rows = self.rows.iter().filter(in_class);
            number(summary(
                how,
                rows.filter_map(|row| ratio.of(&row.seconds())),
            ))
        });
        let blanks = self.runtimes.iter().map(|_| String::new());
        line(label, class.map_or("all", |it| it), blanks.chain(cells));
    }
}

fn summary(how: Summary, samples: impl Iterator<Item = f64>) -> Option<f64> {
    let samples: Vec<_> = samples.collect();
    (!samples.is_empty()).then(|| how(&samples))
}

fn number(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| {
        format!("{value:.*}", if value < 100.0 { 3 } else { 0 })
    })
}

fn line(name: &str, note: &str, cells: impl Iterator<Item = String>) {
    let cells: String = cells.map(|cell| format!("{cell:>14}")).collect();
    println!("{name:<31}{note:<18}{cells}");
}
