//! Pages that other processes of this user can map.
//!
//! They are all pieces of one anonymous file, which another process opens through `/proc`. So the
//! kernel decides who may, nothing is left behind by a crash, and there is only one descriptor.

use crate::backend::Protection;
use crate::{Address, Error, PAGE, Result};
use parking_lot::Mutex;
use std::ffi::CStr;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};

const LABEL: &CStr = c"clr-rs-shared";
const LINK: &str = "/memfd:clr-rs-shared (deleted)";

/// The failure of a call to the operating system.
pub fn failure(error: io::Error) -> Error {
    match error.raw_os_error() {
        Some(libc::ENOMEM | libc::ENOSPC | libc::EFBIG) => Error::OutOfMemory,
        _ => Error::System(format!("sharing or mapping memory failed: {error}")),
    }
}

/// A file in memory that only this user can open, and that cannot shrink under a mapping.
pub fn anonymous_file(label: &CStr) -> Result<File> {
    let flags = libc::MFD_CLOEXEC | libc::MFD_ALLOW_SEALING;
    // SAFETY: the label is terminated, and the descriptor is new.
    let file = unsafe {
        let descriptor = libc::memfd_create(label.as_ptr(), flags);
        if descriptor < 0 {
            return Err(failure(io::Error::last_os_error()));
        }
        libc::fcntl(descriptor, libc::F_ADD_SEALS, libc::F_SEAL_SHRINK);
        File::from_raw_fd(descriptor)
    };
    file.set_permissions(Permissions::from_mode(0o600))
        .map_err(failure)?;
    Ok(file)
}

/// Lengthens a file, without the signal that passing the process's limit would bring.
pub fn grow(file: &File, size: u64) -> Result<()> {
    let mut limit = libc::rlimit {
        rlim_cur: libc::RLIM_INFINITY,
        rlim_max: 0,
    };
    // SAFETY: the pointer is to a live value.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    match size <= limit.rlim_cur.min(i64::MAX as u64) {
        true => file.set_len(size).map_err(failure),
        false => Err(Error::OutOfMemory),
    }
}

pub fn page_access(protection: Protection) -> libc::c_int {
    match protection {
        Protection::None => libc::PROT_NONE,
        Protection::Read => libc::PROT_READ,
        Protection::ReadWrite => libc::PROT_READ | libc::PROT_WRITE,
    }
}

/// Mapped pages of a file.
pub struct View {
    address: Address,
    size: usize,
    /// The access of the private pages that take their place at the end, if any do.
    leaves: Option<Protection>,
}

impl View {
    pub fn new(file: BorrowedFd, offset: u64, size: usize) -> Result<Self> {
        // SAFETY: the kernel chooses vacant addresses.
        unsafe { Self::map(file, offset, size, None) }
    }

    /// Takes the place of private pages with this protection, and leaves fresh ones behind.
    ///
    /// # Safety
    /// The pages belong to the caller for as long as the view lives.
    pub unsafe fn over(
        file: BorrowedFd,
        offset: u64,
        size: usize,
        address: Address,
        protection: Protection,
    ) -> Result<Self> {
        // SAFETY: passed on from the caller.
        unsafe { Self::map(file, offset, size, Some((address, protection))) }
    }

    unsafe fn map(
        file: BorrowedFd,
        offset: u64,
        size: usize,
        over: Option<(Address, Protection)>,
    ) -> Result<Self> {
        let (wanted, protection) = over.unwrap_or((0, Protection::ReadWrite));
        let flags = libc::MAP_SHARED | over.map_or(0, |_| libc::MAP_FIXED);
        let (access, descriptor) = (page_access(protection), file.as_raw_fd());
        // SAFETY: the callers vouch for what a fixed mapping replaces.
        unsafe {
            let start = libc::mmap(
                wanted as *mut _,
                size,
                access,
                flags,
                descriptor,
                offset as i64,
            );
            if start == libc::MAP_FAILED {
                return Err(failure(io::Error::last_os_error()));
            }
            libc::madvise(start, size, libc::MADV_HUGEPAGE);
            Ok(Self {
                address: start as Address,
                size,
                leaves: over.map(|_| protection),
            })
        }
    }

    pub fn address(&self) -> Address {
        self.address
    }

    /// Frees the pages, which then read as zeros in every process.
    pub fn erase(&self) {
        // SAFETY: the range is this view, which stays mapped.
        unsafe { libc::madvise(self.address as *mut _, self.size, libc::MADV_REMOVE) };
    }
}

impl Drop for View {
    fn drop(&mut self) {
        let start = self.address as *mut _;
        let private = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
        // SAFETY: the range is this view.
        unsafe {
            match self.leaves {
                Some(left) => _ = libc::mmap(start, self.size, page_access(left), private, -1, 0),
                None => _ = libc::munmap(start, self.size),
            }
        }
    }
}

/// Pages of this process's file. They read as zeros once this is dropped, and are never reused.
pub struct Piece {
    file: &'static File,
    name: Name,
}

impl Piece {
    pub fn new(size: usize) -> Result<Self> {
        static FILE: Mutex<Option<&'static File>> = Mutex::new(None);
        let mut slot = FILE.lock();
        let file = match *slot {
            Some(file) => file,
            None => *slot.insert(Box::leak(Box::new(anonymous_file(LABEL)?))),
        };
        let metadata = file.metadata().map_err(failure)?;
        let name = Name {
            descriptor: u64::from(std::process::id()) << 32 | file.as_raw_fd() as u64,
            inode: metadata.ino(),
            offset: metadata.len(),
            size: size.next_multiple_of(PAGE) as u64,
        };
        grow(file, name.offset.saturating_add(name.size))?;
        Ok(Self { file, name })
    }

    pub fn name(&self) -> Name {
        self.name
    }

    /// The file, and where the piece starts in it.
    pub fn place(&self) -> (BorrowedFd<'static>, u64) {
        (self.file.as_fd(), self.name.offset)
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        assert!((offset + bytes.len()) as u64 <= self.name.size);
        let offset = self.name.offset + offset as u64;
        self.file.write_all_at(bytes, offset).map_err(failure)
    }

    /// Maps the piece, which from now on lasts until some process [erases](View::erase) it.
    pub fn into_view(self) -> Result<View> {
        let view = View::new(self.file.as_fd(), self.name.offset, self.name.size as usize)?;
        std::mem::forget(self);
        Ok(view)
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        let Name { offset, size, .. } = self.name;
        let mode = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
        // SAFETY: the call touches no memory of the process but this piece.
        unsafe { libc::fallocate(self.file.as_raw_fd(), mode, offset as i64, size as i64) };
    }
}

/// How any process on this machine finds a [`Piece`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Name {
    /// The process in the upper half, and its descriptor of the file in the lower.
    descriptor: u64,
    inode: u64,
    offset: u64,
    size: u64,
}

impl Name {
    pub fn from_words([descriptor, inode, offset, size]: [u64; 4]) -> Self {
        Self {
            descriptor,
            inode,
            offset,
            size,
        }
    }

    pub fn words(self) -> [u64; 4] {
        [self.descriptor, self.inode, self.offset, self.size]
    }

    /// Whether this process made the piece.
    pub fn is_own(self) -> bool {
        self.descriptor >> 32 == u64::from(std::process::id())
    }

    /// Maps the piece. Gives nothing if the name is damaged, or its process has ended or is out
    /// of reach.
    pub fn open(self) -> Result<Option<View>> {
        let map = |file: File| View::new(file.as_fd(), self.offset, self.size as usize);
        self.file().map(map).transpose()
    }

    /// The first bytes of the piece, if it could be opened.
    pub fn read<const N: usize>(self) -> Option<[u8; N]> {
        let mut bytes = [0; N];
        self.file()?.read_exact_at(&mut bytes, self.offset).ok()?;
        Some(bytes)
    }

    fn file(self) -> Option<File> {
        let path = format!(
            "/proc/{}/fd/{}",
            self.descriptor >> 32,
            self.descriptor as u32
        );
        // Merely opening a file of another kind could block, or disturb a device.
        fs::read_link(&path)
            .ok()
            .filter(|link| link == std::path::Path::new(LINK))?;
        let file = File::options().read(true).write(true).open(path).ok()?;
        let metadata = file.metadata().ok()?;
        let whole_pages = self.size > 0 && (self.offset | self.size).is_multiple_of(PAGE as u64);
        let inside = self.offset.checked_add(self.size)? <= metadata.len();
        (metadata.ino() == self.inode && whole_pages && inside).then_some(file)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_piece_is_found_by_its_name_until_it_is_dropped() {
        let piece = Piece::new(10).unwrap();
        piece.write(0, b"here").unwrap();
        let name = piece.name();
        assert_eq!(name.read(), Some(*b"here"));
        for word in 0..4 {
            let mut words = name.words();
            words[word] += 1 << 20 | 1;
            assert!(Name::from_words(words).open().unwrap().is_none(), "{word}");
        }
        assert_eq!(piece.file.metadata().unwrap().mode() & 0o777, 0o600);
        drop(piece);
        assert_eq!(name.read(), Some([0; 4]));
        assert_ne!(Piece::new(10).unwrap().name(), name);
    }
}
