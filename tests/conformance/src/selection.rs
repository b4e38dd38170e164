//! Chooses tests by the patterns on the command line.

use crate::execute::Test;
use crate::options::Options;
use anyhow::{Result, ensure};
use std::collections::BTreeSet;

/// Compares a name with a pattern that may end in `*`.
pub fn matches(pattern: &str, name: &str) -> bool {
    pattern
        .strip_suffix('*')
        .map_or(pattern == name, |start| name.starts_with(start))
}

/// The tests that the command line asks for, in its order. `list` gives those of one suite.
pub fn select(
    suites: &[String],
    list: impl Fn(&str) -> Result<Vec<Test>>,
    options: &Options,
) -> Result<Vec<Test>> {
    let everything = ["*".into()];
    let selection = if options.selection.is_empty() {
        &everything
    } else {
        &options.selection[..]
    };
    let (mut tests, mut seen) = (Vec::new(), BTreeSet::new());
    for pattern in selection {
        let (suite_pattern, test_pattern) = pattern.split_once('/').unwrap_or((pattern, "*"));
        let mut found = false;
        for suite in suites.iter().filter(|suite| matches(suite_pattern, suite)) {
            for test in list(suite)?
                .into_iter()
                .filter(|test| matches(test_pattern, &test.name))
            {
                found = true;
                if seen.insert(test.path()) {
                    tests.push(test);
                }
            }
        }
        ensure!(
            found,
            "no test matches `{pattern}`; the suites are {}",
            suites.join(", ")
        );
    }
    let suites = tests.chunk_by(|one, other| one.suite == other.suite);
    Ok(suites
        .flat_map(|suite| suite.iter().step_by(options.every).cloned())
        .collect())
}
