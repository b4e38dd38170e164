//! The table of verdicts, and what differs from the expectations.

use crate::execute::{Record, Test, Verdict};
use crate::expected::Expected;

type Row<'a> = (&'a Test, Option<Record>);

fn print_row(name: &str, rows: &[Row]) {
    let count = |verdict| {
        rows.iter()
            .filter(|(_, record)| record.map(|record| record.verdict) == verdict)
            .count()
    };
    let counts = Verdict::ALL.map(Some).into_iter().chain([None]);
    let cells: Vec<_> = counts
        .map(|verdict| format!("{:7}", count(verdict)))
        .collect();
    let seconds: f64 = rows
        .iter()
        .filter_map(|(_, record)| Some(record.as_ref()?.seconds))
        .sum();
    println!("{name:32}{}{:9.0}", cells.concat(), seconds.abs());
}

/// Whether every test has run and got the expected verdict.
pub fn print(rows: &[Row], expected: &Expected) -> bool {
    let heads = Verdict::ALL.map(|verdict| format!("{:>7}", verdict.word()));
    println!("{:32}{}  unrun  seconds", "suite", heads.concat());
    for suite in rows.chunk_by(|one, other| one.0.suite == other.0.suite) {
        print_row(&suite[0].0.suite, suite);
    }
    print_row("all", rows);
    let mut as_expected = true;
    for (test, record) in rows {
        let path = test.path();
        let (wanted, cause) = expected.of(&path);
        let got = record.map(|record| record.verdict);
        if got == Some(Verdict::Off) {
            continue;
        }
        match got {
            Some(got) if got != wanted => println!("unexpected {}: {path}", got.word()),
            Some(Verdict::Fail | Verdict::Crash | Verdict::Hang) => {
                println!("known failure: {path}: {cause}")
            }
            _ => {}
        }
        as_expected &= got == Some(wanted);
    }
    as_expected
}
