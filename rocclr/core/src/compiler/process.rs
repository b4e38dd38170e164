//! Compiler processes. Each serves one request at a time, so threads that build at once get one each.

use super::limits::{self, Deadline};
use parking_lot::Mutex;
use rocclr_format::extensions;
use rocclr_format::protocol::{self, Request, Response};
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::net::Shutdown;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// It exits by itself when its socket closes or it has been idle for a while.
struct Process {
    child: Child,
    socket: UnixStream,
    stderr: File,
    /// A forked copy of the application must leave its parent's processes alone.
    owner: u32,
}

static IDLE: Mutex<Vec<Process>> = Mutex::new(Vec::new());

/// What a process that has ended may add to a log.
const LOG_LIMIT: u64 = 1 << 20;

pub fn ask(executable: &Path, request: &Request) -> Response {
    let deadline = Deadline::start();
    let mut idle = IDLE
        .lock()
        .pop()
        .filter(|process| process.owner == std::process::id());
    loop {
        // One that has been idle may have ended since, which is no fault of the request's.
        let reused = idle.is_some();
        let mut process = match idle.take() {
            Some(process) => process,
            None => Process::start(executable).map_err(|error| {
                format!(
                    "cannot start the compiler {}: {error}",
                    executable.display()
                )
            })?,
        };
        let error = match process.ask(request, deadline) {
            Ok(response) => {
                IDLE.lock().push(process);
                return response;
            }
            Err(error) => error,
        };
        match error.kind() {
            ErrorKind::TimedOut => return Err(process.stop(limits::out_of_time())),
            ErrorKind::OutOfMemory => {
                return Err(process.stop("error: no memory for the compiler's answer\n".into()));
            }
            _ if reused => drop(process.bury()),
            _ => return Err(process.bury()),
        }
        // Those that were idle for longer have ended too, and wait to be collected.
        IDLE.lock()
            .retain_mut(|process| matches!(process.child.try_wait(), Ok(None)));
    }
}

impl Process {
    fn start(executable: &Path) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        // SAFETY: the name is a C string, and a descriptor that is returned belongs to nobody else.
        let stderr =
            match unsafe { libc::memfd_create(c"clr-compiler-log".as_ptr(), libc::MFD_CLOEXEC) } {
                -1 => return Err(io::Error::last_os_error()),
                // SAFETY: as above.
                descriptor => unsafe { File::from_raw_fd(descriptor) },
            };
        let child = Command::new(executable)
            .arg("serve")
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(stderr.try_clone()?)
            .env_remove("LD_PRELOAD")
            .env(extensions::VARIABLE, extensions::absent())
            // Clang's driver would search these, unknown to the cache.
            .env_remove("CPATH")
            .env_remove("CPLUS_INCLUDE_PATH")
            // An interrupt from the terminal is the application's to handle.
            .process_group(0)
            .spawn()?;
        limits::confine(child.id());
        Ok(Self {
            child,
            socket,
            stderr,
            owner: std::process::id(),
        })
    }

    fn ask(&mut self, request: &Request, deadline: Deadline) -> io::Result<Response> {
        protocol::send(Line(&self.socket, deadline), request)?;
        protocol::receive(Line(&self.socket, deadline))
    }

    /// Ends a process that is still at work, and passes on the reason.
    fn stop(mut self, reason: String) -> String {
        let _ = self.child.kill().and_then(|()| self.child.wait());
        reason
    }

    /// Collects a process that stopped answering, and says what happened to it.
    fn bury(mut self) -> String {
        // Closing would not do if a forked child has the socket too.
        let _ = self.socket.shutdown(Shutdown::Both);
        let status = self
            .child
            .wait()
            .map_or("status unknown".into(), |status| status.to_string());
        let mut log = Vec::new();
        let _ = self
            .stderr
            .rewind()
            .and_then(|()| self.stderr.take(LOG_LIMIT).read_to_end(&mut log));
        let log = String::from_utf8_lossy(&log);
        let note = limits::memory_note(&log).unwrap_or_default();
        format!("{log}error: the compiler process ended ({status})\n{note}")
    }
}

/// The socket until a deadline. It raises no SIGPIPE in the application.
struct Line<'a>(&'a UnixStream, Deadline);

/// The caller tries again, and so learns from the deadline whether it has passed.
fn timeout_as_interrupt(error: io::Error) -> io::Error {
    match error.kind() {
        ErrorKind::WouldBlock => ErrorKind::Interrupted.into(),
        _ => error,
    }
}

impl Read for Line<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.0.set_read_timeout(Some(self.1.time_left()?))?;
        self.0.read(bytes).map_err(timeout_as_interrupt)
    }
}

impl Write for Line<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.set_write_timeout(Some(self.1.time_left()?))?;
        // SAFETY: the pointer and the length describe `bytes`.
        let sent = unsafe {
            libc::send(
                self.0.as_raw_fd(),
                bytes.as_ptr().cast(),
                bytes.len(),
                libc::MSG_NOSIGNAL,
            )
        };
        usize::try_from(sent).map_err(|_| timeout_as_interrupt(io::Error::last_os_error()))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
