//! The tables of time per kernel, copy and call.

use rocclr::trace::{Record, Subject};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

const TITLES: [&str; 4] = ["Kernel", "Copy", "Host work", "API call"];
const COPIES: usize = 1;

#[derive(Default)]
pub struct Summary([BTreeMap<String, Row>; TITLES.len()]);

/// Times are in nanoseconds.
#[derive(Default)]
struct Row {
    count: u64,
    failed: u64,
    total: u64,
    least: u64,
    most: u64,
    bytes: u64,
}

impl Summary {
    pub fn add(&mut self, record: &Record) {
        let (table, bytes) = match record.subject {
            Subject::Process | Subject::Queue(_) => return,
            Subject::Kernel { .. } => (0, 0),
            Subject::Copy(bytes) => (COPIES, bytes),
            Subject::Host => (2, 0),
            Subject::Call => (3, 0),
        };
        let time = record.span[1].saturating_sub(record.span[0]);
        let row = self.0[table].entry(record.name.into()).or_default();
        row.least = if row.count == 0 {
            time
        } else {
            time.min(row.least)
        };
        row.most = time.max(row.most);
        row.count += 1;
        row.failed += u64::from(record.failed);
        row.total += time;
        row.bytes += if record.failed { 0 } else { bytes };
    }
}

/// An amount in the largest of `units`, each a thousand of the last, that leaves it at least one.
fn scaled(mut amount: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while amount >= 999.5 && unit + 1 < units.len() {
        (amount, unit) = (amount / 1000.0, unit + 1);
    }
    let decimals = match amount {
        _ if unit == 0 => 0,
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{amount:.decimals$} {}", units[unit])
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let size = |bytes: f64| scaled(bytes, &["B", "kB", "MB", "GB", "TB"]);
        for (index, table) in self.0.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
            let mut line = |cells: &[&str], name: &str| {
                let shown = if index == COPIES { cells.len() } else { 6 };
                (cells[..shown].iter()).try_for_each(|cell| write!(f, "{cell:>9} "))?;
                writeln!(f, " {name}")
            };
            let heads = [
                "Share", "Total", "Count", "Mean", "Least", "Most", "Size", "Rate",
            ];
            line(&heads, TITLES[index])?;
            let mut rows = Vec::from_iter(table);
            rows.sort_by_key(|(_, row)| Reverse(row.total));
            let whole: u64 = table.values().map(|row| row.total).sum();
            for (name, row) in rows {
                let times = [row.total, row.total / row.count, row.least, row.most];
                let [total, mean, least, most] =
                    times.map(|time| scaled(time as f64, &["ns", "us", "ms", "s"]));
                let share = format!("{:.1}%", 100.0 * row.total as f64 / whole.max(1) as f64);
                let rate = size(row.bytes as f64 * 1e9 / row.total.max(1) as f64) + "/s";
                let (count, bytes) = (row.count.to_string(), size(row.bytes as f64));
                let cells = [share, total, count, mean, least, most, bytes, rate];
                let name = match row.failed {
                    0 => name,
                    failed => &format!("{name} ({failed} failed)"),
                };
                line(&cells.each_ref().map(String::as_str), name)?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_summed_and_the_longest_comes_first() {
        let mut summary = Summary::default();
        for (name, time) in [("fill", 999), ("copy", 1_000), ("copy", 1_998_000)] {
            summary.add(&Record {
                process: 1,
                thread: 1,
                name,
                subject: Subject::Copy(50_000),
                span: [7, 7 + time],
                failed: name == "fill",
                submission: None,
            });
        }
        let words = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
        assert_eq!(
            Vec::from_iter(summary.to_string().lines().map(words)),
            [
                "Share Total Count Mean Least Most Size Rate Copy",
                "100.0% 2.00 ms 2 1.00 ms 1.00 us 2.00 ms 100 kB 50.0 MB/s copy",
                "0.0% 999 ns 1 999 ns 999 ns 999 ns 0 B 0 B/s fill (1 failed)",
                "",
            ]
        );
    }
}
