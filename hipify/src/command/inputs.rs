//! Turns the paths on the command line into jobs, before anything is written.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::options::{Options, Output};
use super::store::{DRAFT_PREFIX, with_suffix};

const SOURCES: [&str; 6] = ["cu", "c", "cc", "cpp", "cxx", "hip"];
const HEADERS: [&str; 11] = [
    "cuh", "h", "hh", "hpp", "hxx", "inc", "inl", "hdl", "ipp", "tpp", "tcc",
];
/// Folders of version control, whose files only look like sources.
const REPOSITORIES: [&str; 3] = [".git", ".hg", ".svn"];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Filter {
    #[default]
    All,
    Headers,
    Sources,
    Cu,
}

impl Filter {
    pub fn named(name: &OsStr) -> Result<Self> {
        Ok(match name.to_str() {
            Some("all") => Self::All,
            Some("headers") => Self::Headers,
            Some("sources") => Self::Sources,
            Some("custom") => Self::Cu,
            _ => bail!("-filter takes all, headers, sources or custom"),
        })
    }

    /// What to do with a file found in a folder. A template such as `config.h.in` counts as its result.
    fn action(self, path: &Path) -> Action {
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_ascii_lowercase();
        let name = name.strip_suffix(".in").unwrap_or(&name);
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        match self {
            Self::All if name == "cmakelists.txt" || extension == "cmake" => Action::Cmake,
            Self::All | Self::Sources if SOURCES.contains(&extension) => Action::Source,
            Self::All | Self::Headers if HEADERS.contains(&extension) => Action::Source,
            Self::Cu if extension == "cu" => Action::Source,
            _ => Action::Copy,
        }
    }
}

#[derive(PartialEq)]
pub enum Action {
    Source,
    Cmake,
    Copy,
    Folder,
    Link(PathBuf),
    Skip(&'static str),
}

pub struct Job {
    pub path: PathBuf,
    pub action: Action,
    pub destination: Option<PathBuf>,
    /// Whether what the destination holds may be someone's work, and so is kept.
    pub backup: bool,
}

struct Planner<'a> {
    options: &'a Options,
    /// These three hold canonical paths.
    excluded: Vec<PathBuf>,
    output: Option<PathBuf>,
    seen: HashSet<PathBuf>,
    jobs: Vec<Job>,
}

pub fn jobs(options: &Options) -> Result<Vec<Job>> {
    let mut planner = Planner {
        options,
        excluded: options
            .excluded
            .iter()
            .filter_map(|it| it.canonicalize().ok())
            .collect(),
        output: match &options.output {
            Output::Path(path) | Output::Folder(path) => path.canonicalize().ok(),
            _ => None,
        },
        seen: HashSet::new(),
        jobs: Vec::new(),
    };
    for input in &options.inputs {
        match input.is_dir() {
            true => planner.tree(input)?,
            false => planner.file(input),
        }
    }
    let mut taken = HashSet::new();
    for job in planner
        .jobs
        .iter()
        .filter(|job| job.action != Action::Folder)
    {
        if let Some(twice) = job.destination.as_ref().filter(|it| !taken.insert(*it)) {
            bail!("two inputs would both be written to {}", twice.display());
        }
    }
    Ok(planner.jobs)
}

impl Planner<'_> {
    fn is_excluded(&self, real: &Path) -> bool {
        self.excluded
            .iter()
            .any(|excluded| real.starts_with(excluded))
    }

    fn file(&mut self, path: &Path) {
        let options = self.options;
        let real = path.canonicalize().unwrap_or(path.into());
        let action = match Filter::All.action(path) {
            _ if self.is_excluded(&real) => Action::Skip("it is excluded"),
            found if options.all_cmake || found == Action::Cmake => Action::Cmake,
            _ => Action::Source,
        };
        let destination = match &options.output {
            Output::InPlace => Some(real.clone()),
            Output::Beside => Some(with_suffix(path, options.suffix)),
            Output::Path(file) => Some(file.canonicalize().unwrap_or(file.clone())),
            Output::Folder(folder) => Some(with_suffix(
                &folder.join(path.file_name().unwrap_or_default()),
                options.suffix,
            )),
            _ => None,
        };
        // A build that regenerates one file would pile up backups.
        let backup = destination
            .as_ref()
            .is_some_and(|it| it.canonicalize().is_ok_and(|it| it == real));
        if self.seen.insert(real) {
            self.jobs.push(Job {
                path: path.into(),
                action,
                destination,
                backup,
            });
        }
    }

    fn tree(&mut self, input: &Path) -> Result<()> {
        let unreadable = |path: &Path| format!("could not read {}", path.display());
        let root = input.canonicalize().with_context(|| unreadable(input))?;
        let overlaps = self
            .output
            .as_ref()
            .is_some_and(|output| root.starts_with(output));
        ensure!(
            !overlaps,
            "the output folder holds {}; use -inplace or another folder",
            input.display()
        );

        let mut pending = vec![PathBuf::new()];
        while let Some(relative) = pending.pop() {
            let (path, real) = (input.join(&relative), root.join(&relative));
            let is_draft = relative
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes()));
            if is_draft || self.output.as_ref() == Some(&real) || !self.seen.insert(real.clone()) {
                continue;
            }
            let kind = real
                .symlink_metadata()
                .with_context(|| unreadable(&path))?
                .file_type();
            let in_repository = relative
                .iter()
                .any(|part| REPOSITORIES.iter().any(|it| part == *it));
            let action = if kind.is_dir() {
                let names = fs::read_dir(&real).and_then(|it| {
                    it.map(|entry| Ok(relative.join(entry?.file_name())))
                        .collect()
                });
                let mut names: Vec<_> = names.with_context(|| unreadable(&path))?;
                names.sort_by(|a, b| b.cmp(a));
                pending.extend(names);
                Action::Folder
            } else if kind.is_symlink() {
                link(&root, &relative).with_context(|| unreadable(&path))?
            } else if !kind.is_file() {
                Action::Skip("it is not a regular file")
            } else if in_repository || self.is_excluded(&real) {
                Action::Copy
            } else {
                self.options.filter.action(&path)
            };
            let is_translated = matches!(action, Action::Source | Action::Cmake);
            let destination = match &self.options.output {
                Output::Path(output) | Output::Folder(output) => Some(output.join(&relative)),
                Output::InPlace if is_translated => Some(real),
                _ => None,
            };
            self.jobs.push(Job {
                path,
                action,
                destination,
                backup: true,
            });
        }
        Ok(())
    }
}

/// Links are never followed. In a copy, one points to the copy of its target, or else to the target.
fn link(root: &Path, relative: &Path) -> Result<Action> {
    let path = root.join(relative);
    Ok(match path.canonicalize() {
        Ok(target) if path.starts_with(&target) => Action::Skip("it is a symbolic link loop"),
        Ok(target) => Action::Link(match target.strip_prefix(root) {
            Ok(inside) => {
                let shared = inside
                    .iter()
                    .zip(relative)
                    .take_while(|(a, b)| a == b)
                    .count();
                let up = relative.iter().skip(shared + 1).map(|_| OsStr::new(".."));
                up.chain(inside.iter().skip(shared)).collect()
            }
            Err(_) => target,
        }),
        Err(error) if error.raw_os_error() == Some(libc::ELOOP) => {
            Action::Skip("it is a symbolic link loop")
        }
        Err(_) => Action::Link(path.read_link()?),
    })
}
