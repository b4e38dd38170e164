//! The compiler driver.

use clr_test_support::{Run, device_kinds, scratch, source, staged};
use std::fs;
use std::path::Path;

fn hipcc(folder: &Path, arguments: &str) -> Run {
    Run::new(staged("bin/hipcc"))
        .current_dir(folder)
        .args(arguments.split(' '))
}

#[test]
fn objects_c_sources_and_shared_libraries_link_and_unload() {
    let folder = scratch();
    let folder = folder.path();
    for name in ["part.cpp", "loader.c"] {
        fs::copy(
            source("tests/hip/programs/library").join(name),
            folder.join(name),
        )
        .unwrap();
    }
    for arguments in [
        "-c part.cpp -DPART=linked -DADDEND=5 -O0 -MD --offload-arch=gfx90a -fgpu-default-stream=per-thread",
        "-shared -fPIC part.cpp -D PART=loaded -DADDEND=1 -std=c++11 -O2 -D_FORTIFY_SOURCE=2 -o part.so",
        "loader.c part.o -rdynamic -ldl -o loader",
        "--cuda-host-only part.cpp loader.c -DPART=linked -DADDEND=5 -ldl -o bare",
    ] {
        assert_eq!(hipcc(folder, arguments).succeeds().stderr, "");
    }
    assert!(
        fs::read_to_string(folder.join("part.d"))
            .unwrap()
            .starts_with("part.o: part.cpp")
    );
    let object = String::from_utf8_lossy(&fs::read(folder.join("part.o")).unwrap()).into_owned();
    assert!(object.contains("hipLaunchKernel_spt"));
    assert!(
        !object.contains(folder.to_str().unwrap()),
        "the object holds the build's path"
    );

    for kind in device_kinds() {
        // The run path alone must lead to the runtime.
        let run = |name| {
            Run::new(folder.join(name))
                .env_remove("LD_LIBRARY_PATH")
                .devices(kind)
        };
        assert_eq!(
            run("loader").arg(folder.join("part.so")).succeeds().stdout,
            "hipSuccess 15160\n"
        );
        let output = run("bare").arg(folder.join("part.so")).succeeds();
        assert_eq!(output.stdout, "hipErrorNoBinaryForGpu 110\n");
        assert!(output.stderr.contains("holds no device code"), "{output}");
    }
}

#[test]
fn a_device_error_is_reported_once_and_leaves_no_object() {
    let folder = scratch();
    let text = "#ifdef __HIP_DEVICE_COMPILE__\nint broken = undeclared;\n#endif\n";
    fs::write(folder.path().join("bad.cu"), text).unwrap();
    let output = hipcc(folder.path(), "-c bad.cu").output();
    assert!(!output.status.success());
    assert_eq!(
        output.stderr.matches("bad.cu:2:14: error").count(),
        1,
        "{output}"
    );
    assert!(!folder.path().join("bad.o").exists());
}

#[test]
fn waiting_for_a_grid_does_not_compile() {
    let folder = scratch();
    let text = "#include <hip/hip_cooperative_groups.h>\n\
                __global__ void wait() { cooperative_groups::this_grid().sync(); }\n";
    fs::write(folder.path().join("grid.hip"), text).unwrap();
    let output = hipcc(folder.path(), "--cuda-host-only -c grid.hip").output();
    assert!(
        !output.status.success() && output.stderr.contains("needs a cooperative launch"),
        "{output}"
    );
}

#[test]
fn what_is_missing_is_named() {
    let folder = scratch();
    let folder = folder.path();
    let version = hipcc(folder, "--version").succeeds().stdout;
    assert!(version.starts_with("HIP version: ") && version.contains("clang version"));
    for (run, cause) in [
        (hipcc(folder, "absent.hip"), "cannot read absent.hip"),
        (hipcc(folder, "-c"), "no input files"),
        (
            hipcc(folder, "--version").env("HIP_CLANG_PATH", folder),
            "HIP_CLANG_PATH",
        ),
    ] {
        let output = run.output();
        assert!(
            !output.status.success() && output.stderr.contains(cause),
            "{output}"
        );
    }
}
