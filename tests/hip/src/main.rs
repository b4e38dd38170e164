//! Prints docs/hip-functions.md from the logs that the tests leave in the folder `CLR_TEST_CALLS`.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

const EXPORTS: [&str; 3] = [
    include_str!("../../../hipamd/exports/hip6.txt"),
    include_str!("../../../hipamd/exports/hip7.txt"),
    include_str!("../../../hipamd/exports/hiprtc.txt"),
];

/// Each kind of device, which names its log, and the heading of its column.
const DEVICES: [(&str, &str); 2] = [("cpu", "CPU"), ("cuda", "NVIDIA")];

/// The functions that have no effect for a test to see.
const HINTS: [&str; 8] = [
    "hipCtxSetCacheConfig",
    "hipCtxSetSharedMemConfig",
    "hipDeviceSetCacheConfig",
    "hipDeviceSetSharedMemConfig",
    "hipFuncSetCacheConfig",
    "hipFuncSetSharedMemConfig",
    "hipGraphUpload",
    "hipStreamAttachMemAsync",
];

const INTRODUCTION: &str = "\
# HIP's functions

This page is generated from the calls that the tests make; [HIP conformance](hip-conformance.md) has the command.

| State | Meaning |
|---|---|
| yes | A test calls it successfully |
| hint | The same, but it only checks its arguments, since no device has more to do |
| no | It gives `hipErrorNotSupported` |
| untested | No test calls it successfully |
";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    Untested,
    No,
    Hint,
    Yes,
}

/// Reads a line such as `clr-rs: hipFree(0x0) = hipSuccess`.
fn parse(line: &str) -> Option<(&str, State)> {
    let (name, rest) = line.strip_prefix("clr-rs: ")?.split_once('(')?;
    let state = match rest.rsplit_once(") = ")?.1 {
        "hipErrorNotSupported" => State::No,
        result if result.starts_with("hipError") || result.starts_with("HIPRTC_ERROR") => {
            State::Untested
        }
        _ if HINTS.contains(&name) => State::Hint,
        _ => State::Yes,
    };
    Some((name, state))
}

fn read(log: &Path) -> Result<BTreeMap<String, State>, Box<dyn Error>> {
    let file =
        File::open(log).map_err(|error| format!("cannot open {}: {error}", log.display()))?;
    let mut states = BTreeMap::new();
    for line in BufReader::new(file).split(b'\n') {
        if let Some((name, state)) = parse(&String::from_utf8_lossy(&line?)) {
            let best = states.entry(name.to_owned()).or_insert(state);
            *best = state.max(*best);
        }
    }
    Ok(states)
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os()
        .nth(1)
        .ok_or("name the folder of logs")?;
    let logs = DEVICES
        .iter()
        .map(|(kind, _)| read(&Path::new(&folder).join(kind)));
    let logs = logs.collect::<Result<Vec<_>, _>>()?;
    let lines = EXPORTS.iter().flat_map(|list| list.lines());
    let mut names: Vec<_> = lines
        .filter_map(|line| Some(line.split_once("@@")?.0))
        .collect();
    names.sort();
    let states = |name: &str| -> Vec<_> {
        logs.iter()
            .map(|log| *log.get(name).unwrap_or(&State::Untested))
            .collect()
    };
    let working = names
        .iter()
        .filter(|name| states(name).contains(&State::Yes))
        .count();
    println!(
        "{INTRODUCTION}\nOf {} functions, {working} work on at least one device, not counting the hints.\n",
        names.len()
    );
    println!(
        "| Function | {} |",
        DEVICES.map(|(_, heading)| heading).join(" | ")
    );
    println!("|---|{}", "---|".repeat(DEVICES.len()));
    for name in names {
        let words: Vec<_> = states(name)
            .iter()
            .map(|&state| ["untested", "no", "hint", "yes"][state as usize])
            .collect();
        println!("| `{name}` | {} |", words.join(" | "));
    }
    Ok(())
}
