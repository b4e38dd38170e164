//! Textures, surfaces and sharing with other APIs.

use crate::{build, run_cases, run_cases_with};
use clr_test_support::{Run, XServer, source};

#[test]
fn sampling_and_surfaces() {
    run_cases(&build("sampling", &[]), &["vector"]);
}

#[test]
fn objects_and_references() {
    let module = source("tests/hip/fixtures/textures-v1.co");
    run_cases_with(&build("textures", &[]), &["vector"], |run| {
        run.env("MODULE", &module)
    });
}

#[test]
fn external_memory() {
    run_cases(&build("external", &[]), &["vector"]);
}

#[test]
fn opengl_over_egl_and_glx() {
    // A checkout's set-up installs them, and a bundle's host may lack them.
    let is_bundled = std::env::var_os("CLR_SOURCE_DIR").is_some();
    if is_bundled && !std::path::Path::new("/usr/include/EGL/egl.h").exists() {
        return clr_test_support::skip("OpenGL: this host has no headers for EGL");
    }
    let program = build("opengl", &["-lGL", "-lEGL", "-lX11"]);
    let software = |run: Run| {
        run.env("LIBGL_ALWAYS_SOFTWARE", "1")
            .env_remove("WAYLAND_DISPLAY")
    };
    run_cases_with(&program, &["vector"], |run| {
        software(run).env_remove("DISPLAY")
    });
    let (_server, display) = XServer::start();
    run_cases_with(&program, &["vector"], |run| {
        software(run).env("DISPLAY", &display)
    });
}
