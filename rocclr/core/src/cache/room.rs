//! Keeps the cache within its limit, by removing the entries that were used longest ago.
//!
//! Listing a large cache takes longer than a compile. So such a cache has a tally: a file that each
//! write makes one byte longer for each block, which needs no lock. It only says when to look.

use super::{Cache, DRAFT_PREFIX, NAME_LENGTH, privacy};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

/// An entry counts as a whole number of these.
const BLOCK: u64 = 4096;

/// This many entries are listed in no time, and need no tally.
const FEW: usize = 64;

/// Eviction frees this fraction of the limit, so that the next writes need none.
const SLACK_DIVISOR: u64 = 8;

/// How exactly an entry's date tells its last use, and the age at which a draft has been abandoned.
const GRAIN: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    pub entries: usize,
    pub bytes: u64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Stored {
    used: SystemTime,
    path: PathBuf,
    bytes: u64,
}

pub fn space_for(length: u64) -> u64 {
    length.max(1).next_multiple_of(BLOCK)
}

fn is_old(date: SystemTime) -> bool {
    date.elapsed().is_ok_and(|age| age > GRAIN)
}

/// Moves an entry to the back of the line for eviction.
pub fn note_use(entry: &File) -> io::Result<()> {
    match is_old(entry.metadata()?.modified()?) {
        true => entry.set_modified(SystemTime::now()),
        false => Ok(()),
    }
}

fn usage(entries: &[Stored]) -> Usage {
    Usage {
        entries: entries.len(),
        bytes: entries.iter().map(|entry| entry.bytes).sum(),
    }
}

/// Another process may have come first.
fn remove(path: &PathBuf) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

impl Cache {
    pub fn usage(&self) -> io::Result<Usage> {
        Ok(usage(&self.list()?))
    }

    /// Removes this user's entries and no other file, and says what they took.
    pub fn clear(&self) -> io::Result<Usage> {
        let entries = self.list()?;
        entries.iter().try_for_each(|entry| remove(&entry.path))?;
        remove(&self.tally())?;
        Ok(usage(&entries))
    }

    /// Accounts for an entry that has just been written.
    pub(super) fn make_room(&self, added: u64) -> io::Result<()> {
        let open =
            |create| privacy::open(&self.tally(), File::options().append(true).create(create));
        let tally = open(false).ok();
        if let Some(mut tally) = tally.as_ref()
            && (tally.metadata()?.len()).saturating_mul(BLOCK) <= self.limit.saturating_sub(added)
            && crate::process::may_write(self.limit / BLOCK)
            && tally.write_all(&vec![0; (added / BLOCK) as usize]).is_ok()
        {
            return Ok(());
        }
        let mut entries = self.list()?;
        let mut bytes = usage(&entries).bytes;
        if bytes > self.limit {
            entries.sort_unstable_by(|one, other| other.cmp(one));
            while bytes > self.limit - self.limit / SLACK_DIVISOR
                && let Some(oldest) = entries.pop()
            {
                remove(&oldest.path)?;
                bytes -= oldest.bytes;
            }
        }
        if (tally.is_some() || entries.len() > FEW) && crate::process::may_write(bytes / BLOCK) {
            open(true)?.set_len(bytes / BLOCK)?;
        }
        Ok(())
    }

    fn tally(&self) -> PathBuf {
        self.folder.join(format!(".clr-tally-{}", privacy::user()))
    }

    /// This user's entries, with the drafts that killed processes have left.
    fn list(&self) -> io::Result<Vec<Stored>> {
        let files = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            files => files?,
        };
        let stored = |file: fs::DirEntry| {
            let name = file.file_name().into_string().ok()?;
            let about = file.metadata().ok().filter(privacy::is_own_file)?;
            let used = about.modified().ok()?;
            let is_entry = name.len() == NAME_LENGTH && name.bytes().all(|b| b.is_ascii_hexdigit());
            (is_entry || name.starts_with(DRAFT_PREFIX) && is_old(used)).then(|| Stored {
                used,
                path: file.path(),
                bytes: space_for(about.len()),
            })
        };
        files
            .filter_map(|file| file.map(stored).transpose())
            .collect()
    }
}
