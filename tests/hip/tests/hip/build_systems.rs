//! How other projects find the installation: CMake, pkg-config and hipconfig.

use crate::toolchain::check_relocatable;
use clr_test_support::{Program, Run, device_kinds, prefix, scratch, source, staged};
use std::ffi::OsStr;
use std::path::Path;
use tempfile::TempDir;

const PROJECT: &str = "tests/hip/programs/cmake";

fn hipconfig(option: &str) -> String {
    Run::new(staged("bin/hipconfig"))
        .arg(option)
        .succeeds()
        .stdout
}

fn query_built_with(flags: &str) -> String {
    let flags: Vec<_> = flags.split_whitespace().collect();
    Program::c(format!("{PROJECT}/query.c"), &flags)
        .run()
        .succeeds()
        .stdout
}

/// Configures and builds the project in a folder, which is relative to [`PROJECT`].
fn cmake(project: &str, cxx: impl AsRef<OsStr>) -> TempDir {
    let folder = scratch();
    let cmake = || Run::new("cmake").current_dir(&folder);
    cmake()
        .arg(source(PROJECT).join(project))
        .env("CMAKE_PREFIX_PATH", prefix())
        .env("CXX", cxx)
        .succeeds();
    cmake().args(["--build", "."]).succeeds();
    folder
}

#[test]
fn cmake_builds_host_and_device_targets() {
    let clang = Path::new(&hipconfig("--hipclangpath")).join("clang++");
    for compiler in [staged("bin/hipcc"), clang] {
        let folder = cmake(".", compiler);
        let run = |name| Run::new(folder.path().join(name)).without_staged_libraries();
        let version = run("query").succeeds().stdout;
        assert!(hipconfig("--version").starts_with(&format!("{version}-")));
        assert_eq!(
            run("rtc_query").succeeds().stdout,
            "HIPRTC_ERROR_COMPILATION"
        );
        for kind in device_kinds() {
            run("saxpy").devices(kind).succeeds();
        }
    }
}

#[test]
fn cmake_enables_the_language() {
    check_relocatable(&cmake("language", "c++").path().join("program"));
}

#[test]
fn cmake_has_the_commands_of_the_find_module() {
    check_relocatable(&cmake("commands", "c++").path().join("program"));
}

#[test]
fn a_ported_cuda_project_builds_and_runs() {
    let ported = scratch();
    Run::new(staged("bin/hipify"))
        .arg(source(PROJECT).join("cuda"))
        .arg("-o")
        .arg(ported.path())
        .succeeds();
    let folder = cmake(ported.path().to_str().unwrap(), "c++");
    for kind in device_kinds() {
        let run = Run::new(folder.path().join("program")).current_dir(&folder);
        assert_eq!(run.devices(kind).succeeds().stdout, "1 5 9 13\n");
    }
}

#[test]
fn perl_can_start_hipify() {
    let folder = scratch();
    std::fs::write(folder.path().join("a.cu"), "cudaFree(0);\n").unwrap();
    let run = Run::new("perl").arg(staged("bin/hipify-perl")).arg("a.cu");
    assert!(
        run.current_dir(&folder)
            .succeeds()
            .stdout
            .contains("hipFree(0);")
    );
}

#[test]
fn pkg_config_gives_flags_that_build() {
    let ask = |options: &[&str]| {
        let run = Run::new("pkg-config").env("PKG_CONFIG_PATH", staged("lib/pkgconfig"));
        run.args(options).arg("hip").succeeds().stdout
    };
    assert_eq!(
        query_built_with(&ask(&["--cflags", "--libs"])),
        ask(&["--modversion"]).trim_end()
    );
    let flags = ask(&["--cflags", "--libs", "hiprtc"]);
    Program::c(
        format!("{PROJECT}/rtc_query.c"),
        &flags.split_whitespace().collect::<Vec<_>>(),
    )
    .run()
    .succeeds();
}

#[test]
fn hipconfig_describes_the_installation() {
    let flags = format!(
        "{} -L{}/lib -lamdhip64",
        hipconfig("-C"),
        hipconfig("--path")
    );
    assert!(hipconfig("--full").contains(&query_built_with(&flags)));
    assert_eq!(hipconfig("--platform"), "amd");
    // Scripts hand this folder back to hipcc, which must still find the real clang.
    Run::new(staged("bin/hipcc"))
        .arg("--version")
        .env("HIP_CLANG_PATH", hipconfig("--hipclangpath"))
        .succeeds();
    let output = Run::new(staged("bin/hipconfig")).arg("--colour").output();
    assert!(
        !output.status.success() && output.stderr.contains("--colour"),
        "{output}"
    );
}
