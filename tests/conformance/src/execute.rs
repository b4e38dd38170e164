//! Runs one test, and keeps its verdict and its log.

use crate::options::Options;
use anyhow::{Context, Result};
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::time::Instant;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Pass,
    Skip,
    Fail,
    Crash,
    Hang,
    /// The suite's own authors have disabled it.
    Off,
}

impl Verdict {
    pub const ALL: [Self; 6] = [
        Self::Pass,
        Self::Skip,
        Self::Fail,
        Self::Crash,
        Self::Hang,
        Self::Off,
    ];

    pub fn word(self) -> &'static str {
        ["pass", "skip", "fail", "crash", "hang", "off"][self as usize]
    }
}

#[derive(Clone, Copy)]
pub struct Record {
    pub verdict: Verdict,
    pub seconds: f64,
}

#[derive(Clone)]
pub struct Test {
    pub suite: String,
    pub name: String,
    pub program: PathBuf,
    pub args: Vec<String>,
    pub directory: PathBuf,
    /// The verdict after a clean exit, from the log and the file of results.
    pub judge: fn(&str, &str) -> Verdict,
}

impl Test {
    pub fn path(&self) -> String {
        format!("{}/{}", self.suite, self.name)
    }

    fn folder(&self, options: &Options) -> PathBuf {
        options.results.join(&options.device).join(&self.suite)
    }

    fn file(&self, options: &Options, extension: &str) -> PathBuf {
        self.folder(options)
            .join(format!("{}.{extension}", self.name.replace('/', "_")))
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
        let start = Instant::now();
        let child = duct::cmd(&self.program, &self.args)
            .dir(&self.directory)
            .env("CLR_DEVICES", &options.device)
            .env("CL_CONFORMANCE_RESULTS_FILENAME", &json)
            .before_spawn(|command| {
                command.process_group(0);
                Ok(())
            })
            .stdin_null()
            .stderr_to_stdout()
            .stdout_path(&log)
            .unchecked()
            .start()
            .with_context(|| format!("cannot start {}", self.program.display()))?;
        let text = |path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
        let verdict = match child
            .wait_timeout(options.timeout)?
            .map(|output| output.status.code())
        {
            Some(Some(0)) => (self.judge)(&text(&log), &text(&json)),
            Some(Some(_)) => Verdict::Fail,
            Some(None) => Verdict::Crash,
            None => {
                // SAFETY: the group is the test's own, with the processes that it has forked.
                unsafe { libc::killpg(child.pids()[0] as i32, libc::SIGKILL) };
                child.wait().map(|_| Verdict::Hang)?
            }
        };
        let seconds = start.elapsed().as_secs_f64();
        fs::write(stored, format!("{} {seconds:.1}\n", verdict.word()))?;
        Ok(Record { verdict, seconds })
    }
}
