//! The rule for make that `-MD` asks for. Clang writes it only for the host's side of a source.

use crate::options::{Goal, Options, Source};
use crate::toolchain;
use anyhow::{Context, Result};
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// `-MMD` leaves out the headers in these, and HIP's.
const SYSTEM_FOLDERS: [&str; 3] = ["/usr/include", "/usr/lib", "/nix/store"];

/// What `-MD` and its companions ask for.
#[derive(Debug, Default)]
pub struct Request {
    /// `-MD` or `-MMD`.
    pub flag: Option<String>,
    pub file: Option<PathBuf>,
    /// As make spells them.
    pub targets: Vec<String>,
    /// Each header gets an empty rule, so that it may be deleted.
    pub phony: bool,
}

pub struct Rule<'a> {
    request: &'a Request,
    targets: String,
    file: Option<PathBuf>,
}

impl<'a> Rule<'a> {
    pub fn new(options: &'a Options, source: &Source, output: Option<&Path>) -> Self {
        let request = &options.dependencies;
        let (mut targets, mut file) = (request.targets.join(" "), request.file.clone());
        if request.flag.is_some() && options.goal != Goal::Preprocess {
            // An object that goes straight into a link has no lasting name.
            let lasting = output.filter(|_| options.goal != Goal::Link);
            let named = lasting.or(options.output.as_deref());
            let product = named.map_or_else(|| source.namesake("o"), Path::to_owned);
            file.get_or_insert_with(|| product.with_extension("d"));
            if targets.is_empty() {
                targets = escape(&product);
            }
        }
        Self {
            request,
            targets,
            file,
        }
    }

    /// Makes `command` write the rule.
    pub fn ask(&self, command: &mut Command) {
        command
            .args(&self.request.flag)
            .args(self.request.phony.then_some("-MP"));
        if let Some(file) = &self.file {
            command.arg("-MF").arg(file);
        }
        if !self.targets.is_empty() {
            command.arg("-MT").arg(&self.targets);
        }
    }

    /// Adds the files that only the device's side read to the rule, which the host's has `begun` or not.
    pub fn complete(&self, begun: bool, read: &[PathBuf]) -> Result<()> {
        let (Some(flag), Some(file)) = (&self.request.flag, &self.file) else {
            return Ok(());
        };
        let mut rule = match begun {
            true if file.is_file() => fs::read(file)?,
            true => return Ok(()),
            false => Vec::new(),
        };
        let ours = toolchain::prefix()?.join("include");
        let is_system = |path: &Path| {
            path.starts_with(&ours) || SYSTEM_FOLDERS.iter().any(|it| path.starts_with(it))
        };
        let text = String::from_utf8_lossy(&rule).into_owned();
        let mut known: HashSet<_> = text.split_whitespace().map(String::from).collect();
        let further: Vec<_> = (read.iter())
            .filter(|path| path.is_file() && (flag == "-MD" || !is_system(path)))
            .map(|path| escape(path.strip_prefix(".").unwrap_or(path)))
            .filter(|name| known.insert(name.clone()))
            .collect();
        if further.is_empty() {
            return Ok(());
        }
        rule.extend(format!("{}: {}\n", self.targets, further.join(" \\\n  ")).bytes());
        for name in further.iter().filter(|_| self.request.phony) {
            rule.extend(format!("{name}:\n").bytes());
        }
        fs::write(file, rule).with_context(|| format!("cannot write {}", file.display()))
    }
}

/// A file's name as make spells it.
pub fn escape(path: &Path) -> String {
    let name = path.to_string_lossy();
    name.replace('$', "$$")
        .replace('#', "\\#")
        .replace(' ', "\\ ")
}
