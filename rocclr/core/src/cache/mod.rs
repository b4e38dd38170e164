//! The compiler's results on disk. A cache that is missing, full, damaged or read-only only costs time.

pub mod entry;
mod privacy;
mod room;
#[cfg(test)]
mod tests;

pub use room::Usage;

use crate::{amount, process};
use rocclr_format::protocol::{Input, Output};
use std::fs::{DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::LazyLock;
use tempfile::NamedTempFile;

/// Some tens of thousands of kernels.
const DEFAULT_LIMIT: u64 = 1 << 30;

/// An entry's name is this many hexadecimal digits.
const NAME_LENGTH: usize = 40;
const DRAFT_PREFIX: &str = ".clr-draft-";

/// Code for a device.
pub struct Code {
    pub bytes: Vec<u8>,
    /// A file that starts with these bytes, if the cache has one that no other user can replace.
    pub path: Option<PathBuf>,
}

pub struct Cache {
    pub folder: PathBuf,
    /// The most bytes that this user's entries may take.
    pub limit: u64,
}

impl Cache {
    /// The one in `CLR_CACHE_DIR`, or else in the user's cache folder.
    pub fn from_environment() -> Option<Self> {
        static LIMIT: LazyLock<u64> =
            LazyLock::new(|| amount::BYTES.setting("CLR_CACHE_SIZE", DEFAULT_LIMIT));
        let variable = |name| {
            std::env::var_os(name)
                .filter(|value| !value.is_empty())
                .map(PathBuf::from)
        };
        let folder = variable("CLR_CACHE_DIR").or_else(|| {
            let base =
                variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
            Some(base?.join("clr-rs"))
        });
        Some(Self {
            folder: std::path::absolute(folder?).ok()?,
            limit: *LIMIT,
        })
    }

    /// A new file in the folder, which is made if need be. Both are for this user alone.
    pub fn draft(&self) -> io::Result<NamedTempFile> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&self.folder)?;
        NamedTempFile::with_prefix_in(DRAFT_PREFIX, &self.folder)
    }

    /// Users who share a folder have different slots for one key.
    pub(crate) fn slot(self, key: &[u8]) -> Slot {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&privacy::user().to_le_bytes()).update(key);
        Slot {
            cache: self,
            key: hasher.finalize(),
        }
    }
}

/// The place of one result.
pub(crate) struct Slot {
    cache: Cache,
    key: blake3::Hash,
}

impl Slot {
    fn name(&self) -> String {
        self.key.to_hex()[..NAME_LENGTH].into()
    }

    fn path(&self) -> PathBuf {
        self.cache.folder.join(self.name())
    }

    /// For [`Code::path`].
    pub fn guarded_path(&self) -> Option<PathBuf> {
        Some(privacy::guarded(&self.cache.folder)?.join(self.name()))
    }

    /// The result, if it is whole and none of the files that it came from has changed.
    pub fn read(&self) -> Option<Output> {
        let mut file = privacy::open(&self.path(), File::options().read(true)).ok()?;
        if file.metadata().ok()?.len() > self.cache.limit {
            return None;
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let _ = room::note_use(&file);
        drop(file);
        let output = entry::decode(self.key.as_bytes(), bytes)?;
        output
            .inputs
            .iter()
            .all(Input::is_current)
            .then_some(output)
    }

    /// Replaces the entry in one step, so that other processes see the old one or the new.
    pub fn write(&self, output: &mut Output) -> io::Result<()> {
        let entry = entry::encode(self.key.as_bytes(), output)?;
        let space = room::space_for(entry.len() as u64);
        if space > self.cache.limit || !process::may_write(entry.len() as u64) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut draft = self.cache.draft()?;
        draft.write_all(&entry)?;
        draft.persist(self.path())?;
        self.cache.make_room(space)
    }
}
