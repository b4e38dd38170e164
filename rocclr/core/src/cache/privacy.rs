//! Entries are code that the application will run, so no other user may have had a hand in them.

use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

pub fn user() -> u32 {
    // SAFETY: it has no preconditions.
    unsafe { libc::geteuid() }
}

pub fn is_own_file(file: &Metadata) -> bool {
    file.is_file() && file.uid() == user()
}

/// Opens a plain file that only this user can write.
pub fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    // Opening a pipe would wait.
    let options = options.custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
    let file = options.mode(0o600).open(path)?;
    let about = file.metadata()?;
    match is_own_file(&about) && about.mode() & 0o022 == 0 {
        true => Ok(file),
        false => Err(io::ErrorKind::PermissionDenied.into()),
    }
}

/// The folder's real path, if no other user can change what a path into it leads to.
pub fn guarded(folder: &Path) -> Option<PathBuf> {
    let (real, user) = (folder.canonicalize().ok()?, user());
    let is_safe = |(height, folder): (usize, &Path)| {
        folder.metadata().is_ok_and(|about| {
            // Many systems give each user a group with the same number, and let that write.
            let others = if about.gid() == user { 0o002 } else { 0o022 };
            let is_sticky = height > 0 && about.mode() & libc::S_ISVTX != 0;
            [0, user].contains(&about.uid()) && (about.mode() & others == 0 || is_sticky)
        })
    };
    real.ancestors().enumerate().all(is_safe).then_some(real)
}
