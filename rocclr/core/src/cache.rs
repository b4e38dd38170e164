//! The compiler's results on disk.
//!
//! An entry is the code, then its description, the code's length, and a checksum over the key and
//! all of that. The code comes first so that an entry holding a shared object can be loaded as it is.
//! A cache that is missing, damaged or read-only only costs time.

use rocclr_format::protocol::{Input, Output};
use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

/// Code for a device.
pub struct Code {
    pub bytes: Vec<u8>,
    /// A file that starts with these bytes, if the cache could keep one.
    pub path: Option<PathBuf>,
}

/// The cache's folder: `CLR_CACHE_DIR`, or `clr-rs` in the user's cache folder.
pub fn directory() -> Option<PathBuf> {
    let variable = |name| {
        std::env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let directory = variable("CLR_CACHE_DIR").or_else(|| {
        let base = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
        Some(base?.join("clr-rs"))
    });
    std::path::absolute(directory?).ok()
}

/// The place of one result.
pub(crate) struct Slot {
    key: blake3::Hash,
    pub path: PathBuf,
}

impl Slot {
    pub fn new(directory: &Path, key: blake3::Hash) -> Self {
        Self {
            key,
            path: directory.join(&key.to_hex()[..40]),
        }
    }

    fn checksum(&self, body: &[u8]) -> blake3::Hash {
        blake3::keyed_hash(self.key.as_bytes(), body)
    }

    /// The result, if it is whole and none of the files that it came from has changed.
    pub fn read(&self) -> Option<Output> {
        let mut bytes = fs::read(&self.path).ok()?;
        let (body, checksum) = bytes.split_last_chunk::<32>()?;
        if self.checksum(body) != *checksum {
            return None;
        }
        let (body, code_length) = body.split_last_chunk::<8>()?;
        let code_length = u64::from_le_bytes(*code_length) as usize;
        let output: Output = postcard::from_bytes(body.get(code_length..)?).ok()?;
        bytes.truncate(code_length);
        output
            .inputs
            .iter()
            .all(Input::is_current)
            .then_some(Output {
                code: bytes,
                ..output
            })
    }

    /// Replaces the entry in one step, so that other processes see the old one or the new.
    pub fn write(&self, output: &mut Output) -> io::Result<()> {
        let code = std::mem::take(&mut output.code);
        let entry = postcard::to_extend(&*output, code.clone());
        output.code = code;
        let mut entry = entry.map_err(io::Error::other)?;
        entry.extend((output.code.len() as u64).to_le_bytes());
        entry.extend(*self.checksum(&entry).as_bytes());
        let directory = self.path.parent().ok_or(io::ErrorKind::NotFound)?;
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(directory)?;
        let mut file = tempfile::NamedTempFile::new_in(directory)?;
        file.write_all(&entry)?;
        file.persist(&self.path)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rocclr_format::protocol::InputState;

    fn stored(directory: &Path, inputs: Vec<Input>) -> Slot {
        let slot = Slot::new(&directory.join("cache"), blake3::hash(b"key"));
        let mut output = Output {
            code: b"code".into(),
            log: "log".into(),
            inputs,
            ..Output::default()
        };
        slot.write(&mut output).unwrap();
        assert_eq!(output.code, b"code");
        slot
    }

    #[test]
    fn any_damage_is_a_miss() {
        let directory = tempfile::tempdir().unwrap();
        let slot = stored(directory.path(), Vec::new());
        let output = slot.read().unwrap();
        assert_eq!((&output.code[..], &output.log[..]), (&b"code"[..], "log"));
        let whole = fs::read(&slot.path).unwrap();
        for at in 0..whole.len() {
            fs::write(&slot.path, &whole[..at]).unwrap();
            assert!(slot.read().is_none(), "cut at {at}");
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            fs::write(&slot.path, flipped).unwrap();
            assert!(slot.read().is_none(), "flipped at {at}");
        }
    }

    #[test]
    fn a_changed_or_new_header_is_a_miss() {
        let directory = tempfile::tempdir().unwrap();
        let (header, shadow) = (directory.path().join("a.h"), directory.path().join("b.h"));
        fs::write(&header, "one").unwrap();
        let inputs = vec![
            Input {
                path: header.clone().into(),
                state: InputState::content(b"one"),
            },
            Input {
                path: shadow.clone().into(),
                state: InputState::Missing,
            },
        ];
        let slot = stored(directory.path(), inputs);
        fs::write(&header, "two").unwrap();
        assert!(slot.read().is_none());
        fs::write(&header, "one").unwrap();
        assert!(slot.read().is_some());
        fs::write(&shadow, "").unwrap();
        assert!(slot.read().is_none());
    }
}
