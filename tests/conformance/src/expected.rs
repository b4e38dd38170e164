//! The tests in `expected-*.toml`, which do not pass for a known reason.

use crate::execute::{Record, Verdict};
use crate::selection::matches;
use anyhow::{Context, Result};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    fail: Vec<Entry>,
    #[serde(default)]
    skip: Vec<Entry>,
    #[serde(default)]
    crash: Vec<Entry>,
    #[serde(default)]
    hang: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    cause: String,
    tests: Vec<String>,
    /// The suite reports a pass, although the test returns before it checks anything.
    #[serde(default)]
    idle: bool,
    /// The one kind of device that it holds for; by default all.
    device: Option<String>,
}

pub struct Expected(Vec<(Verdict, Entry)>);

pub fn for_device(is_hip: bool, kind: &str) -> Result<Expected> {
    let text = if is_hip {
        include_str!("../expected-hip.toml")
    } else {
        include_str!("../expected-opencl.toml")
    };
    let file: File = toml::from_str(text).context("the list of expectations is malformed")?;
    let lists = [
        (Verdict::Fail, file.fail),
        (Verdict::Skip, file.skip),
        (Verdict::Crash, file.crash),
        (Verdict::Hang, file.hang),
    ];
    let entries = lists
        .into_iter()
        .flat_map(|(verdict, list)| list.into_iter().map(move |entry| (verdict, entry)));
    let applies =
        |(_, entry): &(_, Entry)| entry.device.as_deref().is_none_or(|device| device == kind);
    Ok(Expected(entries.filter(applies).collect()))
}

impl Expected {
    fn entry(&self, path: &str) -> Option<&(Verdict, Entry)> {
        self.0
            .iter()
            .find(|(_, entry)| entry.tests.iter().any(|pattern| matches(pattern, path)))
    }

    /// The verdict that a test should get, and why if that is not a pass.
    pub fn of(&self, path: &str) -> (Verdict, &str) {
        self.entry(path)
            .map_or((Verdict::Pass, ""), |(verdict, entry)| {
                (*verdict, &entry.cause)
            })
    }

    /// Counts the pass of an idle test as a skip.
    pub fn correct(&self, path: &str, mut record: Record) -> Record {
        if record.verdict == Verdict::Pass && self.entry(path).is_some_and(|(_, entry)| entry.idle)
        {
            record.verdict = Verdict::Skip;
        }
        record
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_expectation_names_a_suite() {
        let suites = crate::khronos::all().unwrap();
        for kind in ["cpu", "cuda"] {
            super::for_device(true, kind).unwrap();
            for pattern in super::for_device(false, kind)
                .unwrap()
                .0
                .iter()
                .flat_map(|(_, entry)| &entry.tests)
            {
                let (suite, _) = pattern.split_once('/').unwrap();
                assert!(suites.contains_key(suite), "{pattern}");
            }
        }
    }
}
