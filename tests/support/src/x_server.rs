//! An X server without a screen.

use crate::Run;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

/// An X server of the test's own.
pub struct XServer(Child);

impl XServer {
    /// Also gives the name of the display, which the server chooses among the free ones.
    pub fn start() -> (Self, String) {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"]);
        command.args(["-screen", "0", "64x64x24"]);
        let mut server = Self(command.stdout(Stdio::piped()).spawn().expect("Xvfb starts"));
        let lines = BufReader::new(server.0.stdout.take().unwrap()).lines();
        let number = lines.map_while(Result::ok).next();
        (
            server,
            format!(":{}", number.expect("Xvfb finds a display")),
        )
    }
}

impl Drop for XServer {
    /// It is asked to stop, so that it removes its socket.
    fn drop(&mut self) {
        let _ = Run::new("sh")
            .arg("-c")
            .arg(format!("kill {}", self.0.id()))
            .output();
        let _ = self.0.wait();
    }
}
