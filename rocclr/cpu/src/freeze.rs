//! Holding up the threads that write to some pages, without a signal handler.

use rocclr_core::Address;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

/// From `linux/userfaultfd.h`, whose structs are all arrays of words.
const USER_MODE_ONLY: libc::c_int = 1;
const VERSION: u64 = 0xaa;
const HANDSHAKE: libc::Ioctl = libc::_IOWR::<[u64; 3]>(0xaa, 0x3f);
const REGISTER: libc::Ioctl = libc::_IOWR::<[u64; 4]>(0xaa, 0);
const WAKE: libc::Ioctl = libc::_IOR::<[u64; 2]>(0xaa, 2);
const WRITE_PROTECT: libc::Ioctl = libc::_IOWR::<[u64; 3]>(0xaa, 6);
const FOR_WRITES: u64 = 2;

/// While it lives, a thread that writes to the pages sleeps. It then writes to whatever is there.
pub struct Freeze {
    faults: OwnedFd,
    range: [u64; 2],
}

impl Freeze {
    /// Gives nothing on an older kernel, or where a sandbox forbids it.
    pub fn new(start: Address, length: usize) -> Option<Self> {
        // SAFETY: neither call changes any memory's contents, and the descriptor is new.
        let faults = unsafe {
            let descriptor = libc::syscall(libc::SYS_userfaultfd, libc::O_CLOEXEC | USER_MODE_ONLY);
            let faults = (descriptor >= 0).then(|| OwnedFd::from_raw_fd(descriptor as i32))?;
            // Only pages that are present can be protected.
            (libc::madvise(start as *mut _, length, libc::MADV_POPULATE_READ) == 0)
                .then_some(faults)?
        };
        let range @ [start, length] = [start, length as u64];
        let freeze = Self { faults, range };
        let frozen = freeze.ask(HANDSHAKE, [VERSION, 0, 0, 0])
            && freeze.ask(REGISTER, [start, length, FOR_WRITES, 0])
            && freeze.ask(WRITE_PROTECT, [start, length, 1, 0]);
        frozen.then_some(freeze)
    }

    fn ask(&self, request: libc::Ioctl, mut words: [u64; 4]) -> bool {
        // SAFETY: no request has a larger argument.
        unsafe { libc::ioctl(self.faults.as_raw_fd(), request, &mut words) == 0 }
    }
}

impl Drop for Freeze {
    /// Closing would do the same, unless a forked child has the descriptor too.
    fn drop(&mut self) {
        let [start, length] = self.range;
        for request in [WRITE_PROTECT, WAKE] {
            self.ask(request, [start, length, 0, 0]);
        }
    }
}
