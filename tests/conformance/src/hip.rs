//! hip-tests: the cases that CTest lists, with a file `SUITE.json` for each folder.

use crate::execute::{Test, Verdict};
use anyhow::{Context, Result};
use serde::Deserialize;
use std::fs;
use std::path::Path;

const SKIPPED: &str = "HIP_SKIP_THIS_TEST";

#[derive(Deserialize)]
struct Listing {
    tests: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    name: String,
    #[serde(default)]
    command: Vec<String>,
    #[serde(default)]
    properties: Vec<Property>,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    value: serde_json::Value,
}

pub fn suites(lists: &Path) -> Result<Vec<String>> {
    let files = fs::read_dir(lists).with_context(|| format!("cannot read {}", lists.display()))?;
    let names = files.flatten().map(|file| file.file_name());
    let mut suites: Vec<_> = names
        .filter_map(|name| Some(name.to_str()?.strip_suffix(".json")?.to_owned()))
        .collect();
    suites.sort();
    Ok(suites)
}

pub fn tests(suite: &str, lists: &Path) -> Result<Vec<Test>> {
    let path = lists.join(format!("{suite}.json"));
    let listing = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let listing: Listing = serde_json::from_slice(&listing)
        .with_context(|| format!("{} is no list of CTest's", path.display()))?;
    let test = |case: Case| {
        let (program, args) = case
            .command
            .split_first()
            .with_context(|| format!("{} is not built", case.name))?;
        let directory = case
            .properties
            .iter()
            .find(|property| property.name == "WORKING_DIRECTORY");
        Ok(Test {
            suite: suite.into(),
            name: case.name.clone(),
            program: program.into(),
            args: args.into(),
            directory: directory
                .and_then(|property| property.value.as_str())
                .unwrap_or(".")
                .into(),
            judge: |log, _| judge(log),
        })
    };
    listing.tests.into_iter().map(test).collect()
}

/// A case that AMD has disabled prints only the mark of a skip, and one that skips itself says more.
fn judge(log: &str) -> Verdict {
    match log.trim() {
        SKIPPED => Verdict::Off,
        log if log.contains(SKIPPED) => Verdict::Skip,
        log if log.contains("No tests ran") || log.contains("No test cases matched") => {
            Verdict::Fail
        }
        log if log.contains("All tests passed") || log.contains("test cases:") => Verdict::Pass,
        // Some cases exit with status 0 where they miss a file.
        _ => Verdict::Fail,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_that_did_not_run_is_no_pass() {
        assert_eq!(judge("All tests passed\n"), Verdict::Pass);
        assert_eq!(judge("HIP_SKIP_THIS_TEST\n"), Verdict::Off);
        assert_eq!(
            judge("Reason: x\nHIP_SKIP_THIS_TEST\nAll tests passed"),
            Verdict::Skip
        );
        assert_eq!(judge("No tests ran\n"), Verdict::Fail);
        assert_eq!(judge("Error loading config\n"), Verdict::Fail);
    }
}
