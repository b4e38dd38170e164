//! How other projects find the installation: CMake, pkg-config and hipconfig.

use clr_test_support::{Program, Run, device_kinds, prefix, scratch, source, staged};
use std::path::Path;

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

#[test]
fn cmake_builds_host_and_device_targets() {
    let folder = scratch();
    let cmake = || Run::new("cmake").current_dir(&folder);
    cmake()
        .arg(source(PROJECT))
        .env("CMAKE_PREFIX_PATH", prefix())
        .env("CXX", staged("bin/hipcc"))
        .succeeds();
    cmake().args(["--build", "."]).succeeds();
    let run = |name| Run::new(folder.path().join(name)).env_remove("LD_LIBRARY_PATH");
    let version = run("query").succeeds().stdout;
    assert!(hipconfig("--version").starts_with(&format!("{version}-")));
    for kind in device_kinds() {
        run("saxpy").devices(kind).succeeds();
    }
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
    assert!(Path::new(&hipconfig("--hipclangpath")).is_dir());
    let output = Run::new(staged("bin/hipconfig")).arg("--colour").output();
    assert!(
        !output.status.success() && output.stderr.contains("--colour"),
        "{output}"
    );
}
