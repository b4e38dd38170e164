//! OpenCL-CTS: the suites in `suites.toml`, and the tests that each holds.

use crate::execute::{Test, Verdict};
use crate::selection::matches;
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    /// Below the build's `test_conformance`.
    program: String,
    /// What comes before the name of a test.
    #[serde(default)]
    args: Vec<String>,
    /// The program lists one test, and passes without checking anything if it is given that name.
    #[serde(default)]
    unnamed: bool,
    /// Patterns for those of the program's tests that belong to the suite; by default all.
    only: Option<Vec<String>>,
}

pub fn all() -> Result<BTreeMap<String, Suite>> {
    toml::from_str(include_str!("../suites.toml")).context("suites.toml is malformed")
}

impl Suite {
    pub fn tests(&self, suite: &str, build: &Path) -> Result<Vec<Test>> {
        let program = build.join(&self.program);
        let listing = duct::cmd!(&program, "--list").read();
        let listing =
            listing.with_context(|| format!("cannot list the tests of {}", program.display()))?;
        let wanted = |name: &&str| {
            self.only
                .as_ref()
                .is_none_or(|only| only.iter().any(|pattern| matches(pattern, name)))
        };
        let test = |name: &str| Test {
            suite: suite.into(),
            name: name.into(),
            program: program.clone(),
            args: self
                .args
                .iter()
                .cloned()
                .chain((!self.unnamed).then(|| name.into()))
                .collect(),
            // Some suites look for their data in the working directory.
            directory: program.parent().unwrap_or(build).into(),
            judge: |_, results| judge(results),
        };
        let names = listing.lines().filter_map(|line| line.strip_prefix('\t'));
        let tests: Vec<_> = names.filter(wanted).map(test).collect();
        ensure!(!tests.is_empty(), "{} lists no test", program.display());
        Ok(tests)
    }
}

/// `results` is the JSON that the suite writes, with a line for each test that it ran.
fn judge(results: &str) -> Verdict {
    let has = |verdict: &Verdict| results.contains(&format!("\": \"{}\"", verdict.word()));
    [Verdict::Fail, Verdict::Pass, Verdict::Skip]
        .into_iter()
        .find(has)
        .unwrap_or(Verdict::Fail)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_recorded_pass_is_a_pass() {
        assert_eq!(judge(r#""a": "pass""#), Verdict::Pass);
        assert_eq!(judge(r#""a": "skip""#), Verdict::Skip);
        assert_eq!(judge(r#""a": "pass", "b": "fail""#), Verdict::Fail);
        assert_eq!(judge(""), Verdict::Fail);
    }
}
