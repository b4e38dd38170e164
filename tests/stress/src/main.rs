//! The long forms of the stress tests.

use clr_stress::{Load, figures, is_flat};
use lexopt::prelude::*;
use std::process::ExitCode;
use std::time::Duration;

const USAGE: &str = "\
Usage: cargo xtask stress PART [OPTIONS] [CASE...]

Parts:
  mixed      32 threads mix queues, streams, events, graphs, builds and frees, and check the results
  launches   Whether memory stays flat over many launches
  scaling    How time and memory grow with ten times the usual number of objects

Options:
  --seconds N    Default: 600 (mixed)
  --seed N       Default: 1 (mixed)
  --launches N   In each case. Default: 10000000 (launches)
  --runs N       The least figure of these counts. Default: 3 (scaling)

A CASE selects those whose names contain it. CLR_DEVICES chooses the devices.
";

/// Ten times the objects no longer fit the processor's caches, and deepen each search tree. A cost
/// that grows with their square gives 100.
const MOST_GROWTH: f64 = 20.0;

/// A smaller gain in memory is lost in the pages that the allocator already has.
const LEAST_BYTES: f64 = 1e6;

const HANG_GUARD: Duration = Duration::from_secs(3600);

struct Options {
    words: Vec<String>,
    seconds: u64,
    seed: u64,
    launches: u64,
    runs: u64,
}

fn main() -> ExitCode {
    let misused = |problem: &str| {
        eprint!("error: {problem}\n\n{USAGE}");
        ExitCode::from(2)
    };
    let options = match parse() {
        Ok(options) => options,
        Err(error) => return misused(&error.to_string()),
    };
    let part = match options.words.first().map(String::as_str) {
        Some("mixed") => mixed,
        Some("launches") => launches,
        Some("scaling") => scaling,
        _ => return misused("name a part"),
    };
    let (load, patterns) = (Load::new(&options.words[0]), &options.words[1..]);
    let mut cases = load.cases();
    cases.retain(|case| patterns.is_empty() || patterns.iter().any(|it| case.contains(it)));
    match cases.is_empty() {
        true => misused("no case has such a name"),
        false => ExitCode::from(u8::from(!part(&load, &cases, &options))),
    }
}

fn parse() -> Result<Options, lexopt::Error> {
    let mut options = Options {
        words: Vec::new(),
        seconds: 600,
        seed: 1,
        launches: 10_000_000,
        runs: 3,
    };
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("seconds") => options.seconds = parser.value()?.parse()?,
            Long("seed") => options.seed = parser.value()?.parse()?,
            Long("launches") => options.launches = parser.value()?.parse()?,
            Long("runs") => options.runs = parser.value()?.parse::<std::num::NonZero<u64>>()?.get(),
            Long("help") => {
                print!("{USAGE}");
                std::process::exit(0)
            }
            Value(word) => options.words.push(word.string()?),
            other => return Err(other.unexpected()),
        }
    }
    Ok(options)
}

fn mixed(load: &Load, cases: &[String], options: &Options) -> bool {
    let settings = [("SEED", options.seed), ("SECONDS", options.seconds)];
    let limit = Duration::from_secs(options.seconds + 300);
    let output = load.run(&cases[0], &settings).timeout(limit).output();
    print!("{output}");
    output.status.success()
}

fn verdict(is_good: bool) -> &'static str {
    if is_good { "" } else { "  GROWS" }
}

fn launches(load: &Load, cases: &[String], options: &Options) -> bool {
    println!(
        "Bytes gained after the first tenth of {} launches",
        options.launches
    );
    println!("{:30} {:>10} {:>10}", "Case", "Heap", "Resident");
    let passes = |case: &&String| {
        let run = load.run(case, &[("LAUNCHES", options.launches)]);
        let gains @ [heap, resident] = figures(run.timeout(HANG_GUARD));
        println!(
            "{case:30} {heap:10} {resident:10}{}",
            verdict(is_flat(gains))
        );
        is_flat(gains)
    };
    cases.iter().filter(passes).count() == cases.len()
}

fn scaling(load: &Load, cases: &[String], options: &Options) -> bool {
    let heads = [
        "Objects", "ms", "x10: ms", "Ratio", "MB", "x10: MB", "Ratio",
    ];
    println!(
        "{:30}{}",
        "Case",
        heads.map(|it| format!("{it:>9}")).concat()
    );
    let passes = |case: &&String| {
        let [[count, time, bytes], [_, more_time, more_bytes]] = [100, 1000].map(|percent| {
            let run = |_| figures(load.run(case, &[("PERCENT", percent)]).timeout(HANG_GUARD));
            let least = |a: [f64; 3], b: [f64; 3]| [0, 1, 2].map(|it| a[it].min(b[it]));
            (0..options.runs).map(run).fold([f64::MAX; 3], least)
        });
        let ratios = [more_time / time, more_bytes / bytes.max(LEAST_BYTES)];
        let is_good = ratios.iter().all(|&ratio| ratio <= MOST_GROWTH);
        let times = [time * 1e3, more_time * 1e3, ratios[0]];
        let sizes = [bytes / 1e6, more_bytes / 1e6, ratios[1]];
        let [times, sizes] = [times, sizes].map(|it| it.map(|it| format!("{it:9.1}")).concat());
        println!("{case:30}{count:9}{times}{sizes}{}", verdict(is_good));
        is_good
    };
    cases.iter().filter(passes).count() == cases.len()
}
