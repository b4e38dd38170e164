//! Sharing with OpenGL on Mesa's software renderer.

use clr_test_support::{Program, Run, XServer, device_kinds, scratch};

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
    let (_server, display) = XServer::start();
    run_cases(&["glx"], |run| run.env("DISPLAY", &display));
}
