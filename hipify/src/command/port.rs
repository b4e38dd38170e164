//! Carries out one job.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::inputs::{Action, Job};
use super::options::{Options, Output};
use super::statistics::Statistics;
use super::store;
use crate::translation::Lines;
use crate::{Concern, Translation, cmake, cpp, diff, encoding};

/// The largest file that is translated.
const LIMIT_MIB: u64 = 32;

#[derive(Default)]
pub struct Outcome {
    pub printed: Vec<u8>,
    /// Why the file was not translated.
    pub skipped: Option<&'static str>,
    /// Each with its line and subject.
    pub concerns: Vec<(usize, Concern, String)>,
    pub statistics: Option<Statistics>,
}

pub fn run(job: &Job, options: &Options) -> Result<Outcome> {
    let skipped = match &job.action {
        Action::Source | Action::Cmake => return port(job, options),
        Action::Skip(reason) => Some(*reason),
        Action::Link(target) if target.is_absolute() => Some("it links to outside the tree"),
        _ => None,
    };
    store(job, options, |destination, backup| match &job.action {
        Action::Copy => {
            let file = File::open(&job.path)?;
            store::write(
                destination,
                &file,
                Some(file.metadata()?.permissions()),
                backup,
            )
        }
        Action::Link(target) => store::link(destination, target, backup),
        Action::Folder => fs::create_dir_all(destination),
        _ => Ok(()),
    })?;
    Ok(Outcome {
        skipped,
        ..Outcome::default()
    })
}

fn store(
    job: &Job,
    options: &Options,
    write: impl FnOnce(&Path, bool) -> io::Result<()>,
) -> Result<()> {
    let Some(destination) = &job.destination else {
        return Ok(());
    };
    let folder = destination.parent().map_or(Ok(()), fs::create_dir_all);
    let written = folder.and_then(|()| write(destination, job.backup && !options.no_backup));
    written.with_context(|| format!("could not write {}", destination.display()))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let limit = LIMIT_MIB << 20;
    let too_large = || format!("it is larger than the limit of {LIMIT_MIB} MiB");
    let input: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        ensure!(path.metadata()?.len() <= limit, too_large());
        Box::new(File::open(path)?)
    };
    let mut bytes = Vec::new();
    input.take(limit + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= limit, too_large());
    Ok(bytes)
}

fn translate(job: &Job, text: &[u8], options: &Options) -> Translation {
    if job.action == Action::Cmake {
        return cmake::translate(text, options.settings.libraries);
    }
    let extension = job.path.extension().unwrap_or_default();
    let file = cpp::File {
        is_cu: extension.eq_ignore_ascii_case("cu"),
        is_c: extension == "c",
        folder: job.path.parent(),
    };
    cpp::translate(text, file, options.settings)
}

fn port(job: &Job, options: &Options) -> Result<Outcome> {
    let start = Instant::now();
    let original = read(&job.path)?;
    let mut outcome = Outcome::default();
    let mut changed = None;
    if let Some((encoding, text)) = encoding::decode(&original)? {
        let translation = translate(job, &text, options);
        let lines = Lines::new(&text);
        if options.output == Output::Diff {
            let name = job.path.as_os_str().as_encoded_bytes();
            outcome.printed = diff::unified(name, encoding.mark(), &text, &translation.edits);
        } else if !translation.edits.is_empty() {
            changed = Some(encoding.encode(translation.apply(&text)));
        }
        let mut statistics = Statistics::new(&text, &lines, &translation);
        statistics.elapsed = start.elapsed();
        outcome.statistics = Some(statistics);
        let notes = translation
            .notes
            .into_iter()
            .filter(|note| !options.whitelist.contains(&note.subject));
        outcome
            .concerns
            .extend(notes.map(|note| (lines.index_of(note.at) + 1, note.concern, note.subject)));
        outcome.concerns.dedup();
    } else {
        outcome.skipped = Some("it is binary, or UTF-16 without a byte-order mark");
    }

    match options.output {
        Output::InPlace if changed.is_none() => {}
        Output::Print if outcome.skipped.is_none() => outcome.printed = changed.unwrap_or(original),
        _ => store(job, options, |destination, backup| {
            let mode = job
                .path
                .metadata()
                .ok()
                .filter(|it| it.is_file())
                .map(|it| it.permissions());
            store::write(destination, &changed.unwrap_or(original)[..], mode, backup)
        })?,
    }
    Ok(outcome)
}
