//! Sharing with OpenGL on Mesa's software renderer.

use clr_test_support::{Program, Run, device_kinds, scratch};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

/// An X server of the test's own.
struct Server(Child);

impl Server {
    /// Also gives the name of the display, which the server chooses among the free ones.
    fn start() -> (Self, String) {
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

impl Drop for Server {
    /// It is asked to stop, so that it removes its socket.
    fn drop(&mut self) {
        let _ = Run::new("sh")
            .arg("-c")
            .arg(format!("kill {}", self.0.id()))
            .output();
        let _ = self.0.wait();
    }
}

fn run_cases(bindings: &[&str], prepare: impl Fn(Run) -> Run) {
    let program = Program::opencl(
        "tests/opencl/programs/opengl.c",
        &["-lGL", "-lEGL", "-lX11"],
    );
    let cache = scratch();
    for kind in device_kinds() {
        for binding in bindings {
            let run = program.run().devices(kind).cache(&cache);
            let run = run
                .env("LIBGL_ALWAYS_SOFTWARE", "1")
                .env("BINDING", binding);
            prepare(run.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY")).succeeds();
        }
    }
}

#[test]
fn over_egl() {
    run_cases(&["egl", "gles"], |run| run);
}

#[test]
fn over_glx() {
    let (_server, display) = Server::start();
    run_cases(&["glx"], |run| run.env("DISPLAY", &display));
}
