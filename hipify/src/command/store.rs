//! Writes files so that neither an interruption nor a second run loses anything.

use std::fs::{self, File, Permissions};
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

/// Starts the name of a file that is still being written.
pub const DRAFT_PREFIX: &str = ".hipify-draft-";

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}

fn draft(
    path: &Path,
    mut contents: impl Read,
    mode: Option<Permissions>,
) -> io::Result<NamedTempFile> {
    let mut builder = Builder::new();
    builder
        .prefix(DRAFT_PREFIX)
        .permissions(mode.clone().unwrap_or(Permissions::from_mode(0o666)));
    let mut draft = builder.tempfile_in(folder_of(path))?;
    io::copy(&mut contents, draft.as_file_mut())?;
    mode.map_or(Ok(()), |mode| draft.as_file().set_permissions(mode))?;
    Ok(draft)
}

/// Replaces `path` in one step. An equal file is left alone and keeps its modification time.
pub fn write(
    path: &Path,
    mut contents: impl Read,
    mode: Option<Permissions>,
    backup: bool,
) -> io::Result<()> {
    let present = path.metadata().ok();
    if present.as_ref().is_some_and(|it| !it.is_file()) {
        // Such as /dev/stdout, which must not be renamed over.
        return io::copy(&mut contents, &mut File::options().write(true).open(path)?).map(drop);
    }
    let draft = draft(path, contents, mode)?;
    if present.is_some() {
        if are_equal(path, draft.path())? {
            return Ok(());
        }
        if backup {
            back_up(path)?;
        }
        draft.as_file().sync_all()?;
    }
    Ok(draft.persist(path).map(drop)?)
}

pub fn link(path: &Path, target: &Path, backup: bool) -> io::Result<()> {
    if path.read_link().is_ok_and(|present| present == target) {
        return Ok(());
    }
    if backup && path.is_file() {
        back_up(path)?;
    }
    let draft = Builder::new()
        .prefix(DRAFT_PREFIX)
        .make_in(folder_of(path), |draft| symlink(target, draft))?;
    Ok(draft.persist(path)?)
}

/// Copies `path` to the first of `.prehip`, `.prehip.1` and so on that is free or already equal.
fn back_up(path: &Path) -> io::Result<()> {
    let mut copy = draft(
        path,
        File::open(path)?,
        Some(fs::metadata(path)?.permissions()),
    )?;
    copy.as_file().sync_all()?;
    let mut name = with_suffix(path, ".prehip");
    for number in 1.. {
        copy = match copy.persist_noclobber(&name) {
            Ok(_) => break,
            Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => taken.file,
            Err(failure) => return Err(failure.error),
        };
        if !name.is_symlink() && name.is_file() && are_equal(path, &name)? {
            break;
        }
        name = with_suffix(path, &format!(".prehip.{number}"));
    }
    Ok(())
}

fn are_equal(a: &Path, b: &Path) -> io::Result<bool> {
    let (mut a, mut b) = (
        BufReader::new(File::open(a)?),
        BufReader::new(File::open(b)?),
    );
    loop {
        let (left, right) = (a.fill_buf()?, b.fill_buf()?);
        let length = left.len().min(right.len());
        if length == 0 || left[..length] != right[..length] {
            return Ok(left == right);
        }
        a.consume(length);
        b.consume(length);
    }
}
