//! The rule for make that `-MD` asks for, over all the runs of clang that one source takes.

use crate::options::{Goal, Options, Source};
use anyhow::{Context, Result};
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Rule<'a> {
    options: &'a Options,
    /// None unless a rule is written beside the compile.
    target: Option<PathBuf>,
    file: Option<PathBuf>,
}

impl<'a> Rule<'a> {
    pub fn new(options: &'a Options, source: &Source, output: Option<&Path>) -> Self {
        let beside = options.dependencies.wanted && options.goal != Goal::Preprocess;
        let target = beside.then(|| {
            // An object that goes straight into a link has no lasting name.
            let lasting = output.filter(|_| options.goal != Goal::Link);
            let named = lasting.or(options.output.as_deref());
            named.map_or_else(|| source.namesake("o"), Path::to_owned)
        });
        let usual = target.as_ref().map(|target| target.with_extension("d"));
        let file = options.dependencies.file.clone().or(usual);
        Self {
            options,
            target,
            file,
        }
    }

    /// Makes `command` write the rule.
    pub fn ask(&self, command: &mut Command) {
        self.ask_for(command, self.file.as_deref());
    }

    /// Makes `command` write its share of the rule to `file`, for [`Self::gather`].
    pub fn ask_for(&self, command: &mut Command, file: Option<&Path>) {
        let asked = &self.options.dependencies;
        command.args(&asked.flags);
        if let Some(file) = file {
            command.arg("-MF").arg(file);
        }
        if let Some(target) = self.target.as_ref().filter(|_| !asked.names_target) {
            command.arg("-MQ").arg(target);
        }
    }

    /// Adds those of `shares` that name further headers to the rule, which is `begun` or not.
    pub fn gather(&self, begun: bool, shares: impl Iterator<Item = PathBuf>) -> Result<()> {
        let (Some(_), Some(file)) = (&self.target, &self.file) else {
            return Ok(());
        };
        let mut rule = match begun {
            true if file.is_file() => fs::read(file)?,
            true => return Ok(()),
            false => Vec::new(),
        };
        for share in shares.filter_map(|share| fs::read(share).ok()) {
            let known: HashSet<_> = rule.split(u8::is_ascii_whitespace).collect();
            if (share.split(u8::is_ascii_whitespace)).any(|word| !known.contains(word)) {
                rule.extend(share);
            }
        }
        fs::write(file, rule).with_context(|| format!("cannot write {}", file.display()))
    }
}
