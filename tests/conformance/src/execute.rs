//! Runs one test, and keeps its verdict and its log.

use crate::options::Options;
use crate::suites::Suite;
use anyhow::{Context, Result};
use std::fs;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Instant;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Pass,
    Skip,
    Fail,
    Crash,
    Hang,
}

impl Verdict {
    pub const ALL: [Self; 5] = [Self::Pass, Self::Skip, Self::Fail, Self::Crash, Self::Hang];

    pub fn word(self) -> &'static str {
        ["pass", "skip", "fail", "crash", "hang"][self as usize]
    }

    /// `results` is the JSON that the suite writes, with a line for each test that it ran.
    fn of(status: ExitStatus, results: &str) -> Self {
        let has = |word: &str| results.contains(&format!("\": \"{word}\""));
        match status.code() {
            None => Self::Crash,
            Some(0) if has("fail") => Self::Fail,
            Some(0) if has("pass") => Self::Pass,
            Some(0) if has("skip") => Self::Skip,
            Some(_) => Self::Fail,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Record {
    pub verdict: Verdict,
    pub seconds: f64,
}

pub struct Test<'a> {
    pub suite_name: &'a str,
    pub suite: &'a Suite,
    pub name: String,
}

impl Test<'_> {
    pub fn path(&self) -> String {
        format!("{}/{}", self.suite_name, self.name)
    }

    fn folder(&self, options: &Options) -> PathBuf {
        options.results.join(&options.device).join(self.suite_name)
    }

    fn file(&self, options: &Options, extension: &str) -> PathBuf {
        self.folder(options)
            .join(format!("{}.{extension}", self.name))
    }

    /// The verdict of its last run.
    pub fn record(&self, options: &Options) -> Option<Record> {
        let text = fs::read_to_string(self.file(options, "verdict")).ok()?;
        let (word, seconds) = text.trim().split_once(' ')?;
        Some(Record {
            verdict: Verdict::ALL
                .into_iter()
                .find(|verdict| verdict.word() == word)?,
            seconds: seconds.parse().ok()?,
        })
    }

    pub fn run(&self, options: &Options) -> Result<Record> {
        let folder = self.folder(options);
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        let [json, log, stored] =
            ["json", "log", "verdict"].map(|extension| self.file(options, extension));
        for stale in [&json, &stored] {
            // There is none before the first run.
            let _ = fs::remove_file(stale);
        }
        let program = options.cts.join(&self.suite.program);
        let name = (!self.suite.unnamed).then_some(&self.name);
        let start = Instant::now();
        let child = duct::cmd(&program, self.suite.args.iter().chain(name))
            // Some suites look for their data in the working directory.
            .dir(program.parent().unwrap_or(&options.cts))
            .env("CLR_DEVICES", &options.device)
            .env("CL_CONFORMANCE_RESULTS_FILENAME", &json)
            .stdin_null()
            .stderr_to_stdout()
            .stdout_path(log)
            .unchecked()
            .start()
            .with_context(|| format!("cannot start {}", program.display()))?;
        let verdict = match child.wait_timeout(options.timeout)? {
            Some(output) => {
                Verdict::of(output.status, &fs::read_to_string(json).unwrap_or_default())
            }
            None => child
                .kill()
                .and_then(|()| child.wait())
                .map(|_| Verdict::Hang)?,
        };
        let seconds = start.elapsed().as_secs_f64();
        fs::write(stored, format!("{} {seconds:.1}\n", verdict.word()))?;
        Ok(Record { verdict, seconds })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::unix::process::ExitStatusExt;

    #[test]
    fn only_a_recorded_pass_with_a_clean_exit_is_a_pass() {
        let of = |status, results| Verdict::of(ExitStatus::from_raw(status), results);
        assert_eq!(of(0, r#""a": "pass""#), Verdict::Pass);
        assert_eq!(of(0, r#""a": "skip""#), Verdict::Skip);
        assert_eq!(of(0, r#""a": "pass", "b": "fail""#), Verdict::Fail);
        assert_eq!(of(0, ""), Verdict::Fail);
        assert_eq!(of(1 << 8, r#""a": "pass""#), Verdict::Fail);
        assert_eq!(of(11, r#""a": "pass""#), Verdict::Crash);
    }
}
