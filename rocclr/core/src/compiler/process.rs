//! Compiler processes. Each serves one request at a time, so threads that build at once get one each.

use parking_lot::Mutex;
use rocclr_format::protocol::{self, Request, Response};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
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

pub fn ask(executable: &Path, request: &Request) -> Response {
    loop {
        let idle = IDLE
            .lock()
            .pop()
            .filter(|process| process.owner == std::process::id());
        let reused = idle.is_some();
        let mut process = match idle {
            Some(process) => process,
            None => Process::start(executable).map_err(|error| {
                format!(
                    "cannot start the compiler {}: {error}",
                    executable.display()
                )
            })?,
        };
        match process.ask(request) {
            Ok(response) => {
                IDLE.lock().push(process);
                return response;
            }
            Err(_) => {
                let report = process.bury();
                if !reused {
                    return Err(report);
                }
            }
        }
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
            // Clang's driver would search these, unknown to the cache.
            .env_remove("CPATH")
            .env_remove("CPLUS_INCLUDE_PATH")
            // An interrupt from the terminal is the application's to handle.
            .process_group(0)
            .spawn()?;
        Ok(Self {
            child,
            socket,
            stderr,
            owner: std::process::id(),
        })
    }

    fn ask(&mut self, request: &Request) -> io::Result<Response> {
        protocol::send(QuietWriter(&self.socket), request)?;
        protocol::receive(&self.socket)
    }

    /// Collects a process that stopped answering, and says what happened to it.
    fn bury(mut self) -> String {
        drop(self.socket);
        let status = self
            .child
            .wait()
            .map_or("status unknown".into(), |status| status.to_string());
        let mut log = Vec::new();
        let _ = self
            .stderr
            .rewind()
            .and_then(|()| self.stderr.read_to_end(&mut log));
        format!(
            "{}error: the compiler process ended ({status})\n",
            String::from_utf8_lossy(&log)
        )
    }
}

/// Writes without raising SIGPIPE in the application.
struct QuietWriter<'a>(&'a UnixStream);

impl Write for QuietWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: the pointer and the length describe `bytes`.
        let sent = unsafe {
            libc::send(
                self.0.as_raw_fd(),
                bytes.as_ptr().cast(),
                bytes.len(),
                libc::MSG_NOSIGNAL,
            )
        };
        usize::try_from(sent).map_err(|_| io::Error::last_os_error())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
