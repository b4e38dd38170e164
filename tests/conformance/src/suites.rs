//! The suites in `suites.toml`, and the tests that each holds.

use crate::execute::Test;
use crate::options::Options;
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    /// Below the build's `test_conformance`.
    pub program: String,
    /// What comes before the name of a test.
    #[serde(default)]
    pub args: Vec<String>,
    /// The program lists one test, and passes without checking anything if it is given that name.
    #[serde(default)]
    pub unnamed: bool,
    /// Patterns for those of the program's tests that belong to the suite; by default all.
    only: Option<Vec<String>>,
}

pub fn all() -> Result<BTreeMap<String, Suite>> {
    toml::from_str(include_str!("../suites.toml")).context("suites.toml is malformed")
}

/// Compares a name with a pattern that may end in `*`.
pub fn matches(pattern: &str, name: &str) -> bool {
    pattern
        .strip_suffix('*')
        .map_or(pattern == name, |start| name.starts_with(start))
}

impl Suite {
    fn names(&self, options: &Options) -> Result<Vec<String>> {
        let program = options.cts.join(&self.program);
        let listing = duct::cmd!(&program, "--list").read();
        let listing =
            listing.with_context(|| format!("cannot list the tests of {}", program.display()))?;
        let wanted = |name: &&str| {
            self.only
                .as_ref()
                .is_none_or(|only| only.iter().any(|pattern| matches(pattern, name)))
        };
        let names = listing.lines().filter_map(|line| line.strip_prefix('\t'));
        let names: Vec<_> = names.filter(wanted).map(String::from).collect();
        ensure!(!names.is_empty(), "{} lists no test", program.display());
        Ok(names)
    }
}

/// The tests that the command line asks for, in its order.
pub fn select<'a>(suites: &'a BTreeMap<String, Suite>, options: &Options) -> Result<Vec<Test<'a>>> {
    let everything = ["*".into()];
    let selection = if options.selection.is_empty() {
        &everything
    } else {
        &options.selection[..]
    };
    let mut tests: Vec<Test> = Vec::new();
    for pattern in selection {
        let (suite_pattern, test_pattern) = pattern.split_once('/').unwrap_or((pattern, "*"));
        let mut found = false;
        for (suite_name, suite) in suites
            .iter()
            .filter(|(name, _)| matches(suite_pattern, name))
        {
            for name in suite
                .names(options)?
                .into_iter()
                .filter(|name| matches(test_pattern, name))
            {
                found = true;
                if !tests
                    .iter()
                    .any(|test| test.suite_name == suite_name && test.name == name)
                {
                    tests.push(Test {
                        suite_name,
                        suite,
                        name,
                    });
                }
            }
        }
        ensure!(
            found,
            "no test matches `{pattern}`; suites.toml lists the suites"
        );
    }
    Ok(tests)
}
