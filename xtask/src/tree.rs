//! A tree of files held in memory, and the way to make a folder equal to it.

use std::collections::{BTreeMap, btree_map};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

#[derive(Clone, Debug, Hash, PartialEq)]
pub enum Entry {
    Data(Vec<u8>),
    Program(Vec<u8>),
    Link(PathBuf),
}

impl Entry {
    pub fn text(text: &str) -> Self {
        Self::Data(text.into())
    }

    /// A file's contents. A link has none.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Data(bytes) | Self::Program(bytes) => bytes,
            Self::Link(_) => &[],
        }
    }

    pub fn is_elf(&self) -> bool {
        self.bytes().starts_with(b"\x7fELF")
    }

    pub fn read(path: &Path) -> io::Result<Self> {
        let metadata = path.symlink_metadata()?;
        Ok(if metadata.is_symlink() {
            Self::Link(path.read_link()?)
        } else if metadata.permissions().mode() & 0o100 != 0 {
            Self::Program(fs::read(path)?)
        } else {
            Self::Data(fs::read(path)?)
        })
    }

    /// Replaces `path` by renaming, so a process that has the old file mapped keeps running. An
    /// equal file is left alone and keeps its modification time.
    fn write(&self, path: &Path) -> io::Result<()> {
        if Self::read(path).is_ok_and(|present| present == *self) {
            return Ok(());
        }
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let draft = folder.join(format!(".draft-{}", std::process::id()));
        let file = |bytes, mode| {
            fs::write(&draft, bytes)?;
            fs::set_permissions(&draft, fs::Permissions::from_mode(mode))
        };
        let written = match self {
            Self::Data(bytes) => file(bytes, 0o644),
            Self::Program(bytes) => file(bytes, 0o755),
            Self::Link(target) => symlink(target, &draft),
        };
        written
            .and_then(|()| fs::rename(&draft, path))
            .inspect_err(|_| drop(fs::remove_file(&draft)))
    }
}

/// Entries by their path below the tree's root.
#[derive(Clone, Default, Hash)]
pub struct Tree(BTreeMap<PathBuf, Entry>);

impl Tree {
    pub fn read(folder: &Path) -> Result<Self> {
        let entry = |name: PathBuf| {
            let path = folder.join(&name);
            Ok((name, Entry::read(&path).with_context(|| unreadable(&path))?))
        };
        let entries = list(folder)?.into_iter().map(entry);
        Ok(Self(entries.collect::<Result<_>>()?))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&PathBuf, &Entry)> {
        self.0.iter()
    }

    pub fn get(&self, path: &Path) -> Option<&Entry> {
        self.0.get(path)
    }

    pub fn add(&mut self, path: impl Into<PathBuf>, entry: Entry) {
        self.0.insert(path.into(), entry);
    }

    /// Adds all of `other` below `folder`.
    pub fn graft(&mut self, folder: impl AsRef<Path>, other: Self) {
        for (path, entry) in other {
            self.add(folder.as_ref().join(path), entry);
        }
    }

    /// Writes the entries below `folder`, beside whatever else is there.
    pub fn write(&self, folder: &Path) -> Result<()> {
        self.0.iter().try_for_each(|(name, entry)| {
            let path = folder.join(name);
            let written = entry.write(&path);
            written.with_context(|| format!("could not write {}", path.display()))
        })
    }

    /// Writes the entries below `folder` and removes every other file from it.
    pub fn mirror(&self, folder: &Path) -> Result<()> {
        self.write(folder)?;
        for name in list(folder)? {
            if !self.0.contains_key(&name) {
                fs::remove_file(folder.join(name))?;
            }
        }
        Ok(())
    }
}

impl IntoIterator for Tree {
    type Item = (PathBuf, Entry);
    type IntoIter = btree_map::IntoIter<PathBuf, Entry>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

pub fn contents(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| unreadable(path))
}

pub fn text(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| unreadable(path))
}

/// Makes `folder` exist and be empty.
pub fn clear(folder: &Path) -> Result<()> {
    let removed = match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    };
    let made = removed.and_then(|()| fs::create_dir_all(folder));
    made.with_context(|| format!("could not empty {}", folder.display()))
}

pub fn unreadable(path: &Path) -> String {
    format!("could not read {}", path.display())
}

/// The files and links below `root`, relative to it and in order.
pub fn list(root: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut folders = vec![PathBuf::new()];
    while let Some(folder) = folders.pop() {
        let path = root.join(&folder);
        for entry in path.read_dir().with_context(|| unreadable(&path))? {
            let entry = entry?;
            let is_folder = entry.file_type()?.is_dir();
            let list = if is_folder { &mut folders } else { &mut files };
            list.push(folder.join(entry.file_name()));
        }
    }
    files.sort();
    Ok(files)
}
