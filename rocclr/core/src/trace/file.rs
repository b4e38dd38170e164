//! The file that all traced processes add to.
//!
//! A process appends a chunk of zeros and maps it, so its records outlive a crash and it keeps no
//! descriptor. A chunk starts with a count of the bytes taken, which a forked child shares. Records
//! hold no zero and end with one, so the reader finds its way past one that was never finished.

use super::{OFF, Record, STATE};
use crate::{PAGE, process};
use std::fs::File;
use std::io::{self, IoSlice, Read, Seek, Write};
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::ptr::null_mut;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicPtr, AtomicUsize};

/// Names the file, which must exist.
pub const VARIABLE: &str = "CLR_TRACE_RECORDS";

const CHUNK: usize = 1 << 20;
const HEADER: usize = size_of::<AtomicUsize>();

static PATH: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let path = std::env::var_os(VARIABLE).filter(|path| !path.is_empty());
    path.map(PathBuf::from)
});

/// The header of the newest chunk. Chunks stay mapped, since a thread may still write to an old one.
static CURRENT: AtomicPtr<AtomicUsize> = AtomicPtr::new(null_mut());

pub(super) fn is_wanted() -> bool {
    PATH.is_some()
}

/// Ends the trace, and says so, if the file takes no more.
pub(super) fn append(record: &Record) {
    let name = &record.name[..record.name.floor_char_boundary(CHUNK / 4)];
    let frame = postcard::to_stdvec_cobs(&Record { name, ..*record }).map_err(io::Error::other);
    if let Err(error) = frame.and_then(|frame| write(&frame))
        && STATE.swap(OFF, Relaxed) != OFF
    {
        let problem = "the trace ends here, since its temporary file cannot be written";
        let _ = writeln!(io::stderr(), "clr-rs: {problem}: {error}");
    }
}

fn write(frame: &[u8]) -> io::Result<()> {
    loop {
        let chunk = CURRENT.load(Acquire);
        // SAFETY: it is null or mapped.
        if let Some(taken) = unsafe { chunk.as_ref() }
            && let at = HEADER + taken.fetch_add(frame.len(), Relaxed)
            && at + frame.len() <= CHUNK
        {
            // SAFETY: these bytes lie in the chunk, and the count gave them to no other thread.
            unsafe { (chunk.cast::<u8>().add(at)).copy_from(frame.as_ptr(), frame.len()) };
            return Ok(());
        }
        let new = add_chunk()?;
        let unused = match CURRENT.compare_exchange(chunk, new, AcqRel, Acquire) {
            Ok(_) => chunk,
            Err(_) => new,
        };
        if !unused.is_null() {
            // SAFETY: the pages of a shared mapping keep their contents; they only leave the process.
            unsafe { libc::madvise(unused.cast(), CHUNK, libc::MADV_DONTNEED) };
        }
    }
}

fn add_chunk() -> io::Result<*mut AtomicUsize> {
    let path = PATH.as_ref().ok_or(io::ErrorKind::NotFound)?;
    let mut file = File::options().read(true).append(true).open(path)?;
    if !process::may_write(file.metadata()?.len() + CHUNK as u64) {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    // One call, so that no other process comes between. It also takes the space on the disk.
    let written = file.write_vectored(&[IoSlice::new(&[0; PAGE]); CHUNK / PAGE])?;
    let end = file.stream_position()?;
    if written < CHUNK || !end.is_multiple_of(CHUNK as u64) {
        return Err(io::ErrorKind::StorageFull.into());
    }
    let (access, start) = (
        libc::PROT_READ | libc::PROT_WRITE,
        end as i64 - CHUNK as i64,
    );
    let descriptor = file.as_raw_fd();
    // SAFETY: the system chooses the address.
    match unsafe {
        libc::mmap(
            null_mut(),
            CHUNK,
            access,
            libc::MAP_SHARED,
            descriptor,
            start,
        )
    } {
        libc::MAP_FAILED => Err(io::Error::last_os_error()),
        chunk => Ok(chunk.cast()),
    }
}

/// Calls `each` with every whole record, in no particular order.
pub fn read(mut file: impl Read, mut each: impl FnMut(&Record)) -> io::Result<()> {
    let mut chunk = vec![0; CHUNK];
    loop {
        match file.read_exact(&mut chunk) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(()),
            outcome => outcome?,
        }
        let frames = chunk[HEADER..].split_mut(|&byte| byte == 0);
        let frames = frames.filter(|frame| !frame.is_empty());
        let records = frames.filter_map(|frame| postcard::from_bytes_cobs(frame).ok());
        records.for_each(|record| each(&record));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::Subject;

    #[test]
    fn an_unfinished_record_loses_no_other() {
        let record = |name| Record::new(name, Subject::Call, [1, 2]);
        let frame = |name| postcard::to_stdvec_cobs(&record(name)).unwrap();
        for written in 0..frame("lost").len() - 1 {
            let mut lost = frame("lost");
            lost[written..].fill(0);
            let mut chunk = [vec![9; HEADER], frame("a"), lost, frame("b")].concat();
            chunk.resize(CHUNK + 1, 0);
            let mut names = String::new();
            read(&chunk[..], |record| names += record.name).unwrap();
            assert_eq!(names, "ab", "after {written} bytes");
        }
    }
}
