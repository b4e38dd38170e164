//! The compiler driver.

use clr_test_support::{Run, device_kinds, scratch, source, staged};
use std::fs;
use std::path::Path;

pub fn hipcc(folder: &Path, arguments: &str) -> Run {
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
                .without_staged_libraries()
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
fn what_rocm_6_let_pass_compiles() {
    let folder = scratch();
    let text = "#include <hip/hip_runtime.h>\nstd::chrono::seconds wait;\n\
                #ifndef HIP_INCLUDE_HIP_AMD_DETAIL_HOST_DEFINES_H\n#error no guard\n#endif\n\
                template <typename T> void call(T t) { t.template run(1); }\n";
    fs::write(folder.path().join("old.hip"), text).unwrap();
    hipcc(folder.path(), "-fsyntax-only old.hip").succeeds();
}

#[test]
fn the_second_wave_size_is_compiled_only_where_it_can_matter() {
    let folder = scratch();
    let folder = folder.path();
    let kernel = "#ifdef HEADER\n#include HEADER\n#endif\n__device__ int size = SIZE;\n";
    fs::write(folder.join("kernel.hip"), kernel).unwrap();
    fs::write(
        folder.join("size.h"),
        "#define SIZE __AMDGCN_WAVEFRONT_SIZE__\n",
    )
    .unwrap();
    fs::write(
        folder.join("family.h"),
        "#if __GFX9__\n__device__ int wide;\n#endif\n",
    )
    .unwrap();
    for (flags, runs) in [
        ("-DSIZE=1 -include hip/hip_runtime.h", 1),
        ("-DSIZE=__AMDGCN_WAVEFRONT_SIZE", 2),
        ("-DSIZE=1 -DHEADER=\"family.h\"", 2),
        ("-isystem . -DHEADER=<size.h>", 2),
    ] {
        let run = hipcc(folder, &format!("--genco --save-temps kernel.hip {flags}"));
        let log = run.env("HIPCC_VERBOSE", "1").succeeds().stderr;
        assert_eq!(log.matches("hipcc-cmd: ").count(), runs, "{log}");
        let code = |size| fs::read(folder.join(format!("kernel-hip-amdgcnspirv-wave{size}.bc")));
        assert_eq!(code(32).unwrap() != code(64).unwrap(), runs == 2, "{flags}");
    }
}

#[test]
fn side_outputs_cover_the_device() {
    let folder = scratch();
    let folder = folder.path();
    let text = "#ifdef __HIP_DEVICE_COMPILE__\n#include \"device.h\"\n#endif\n\
                __global__ void kernel() {}\nint main() { return STATUS; }\n";
    fs::write(
        folder.join("a.hip"),
        format!("#include <hip/hip_runtime.h>\n{text}"),
    )
    .unwrap();
    fs::write(folder.join("device.h"), "__device__ int only_there;\n").unwrap();
    let made = |arguments: &str, file: &str| {
        let run = hipcc(folder, arguments).env("HIPCC_COMPILE_FLAGS_APPEND", "-D 'STATUS=3 + 4'");
        run.env("HIPCC_LINK_FLAGS_APPEND", "-Wl,-Map=link.map")
            .succeeds();
        String::from_utf8_lossy(&fs::read(folder.join(file)).unwrap()).into_owned()
    };
    for (arguments, file, target) in [
        (
            "-MMD --save-temps a.hip -o program",
            "program.d",
            "program: ",
        ),
        ("--genco -MD -MF rule -MT goal a.hip", "rule", "goal: "),
    ] {
        let rule = made(arguments, file);
        assert!(
            rule.starts_with(target) && rule.contains("device.h"),
            "{rule}"
        );
    }
    assert_eq!(
        Run::new(folder.join("program")).output().status.code(),
        Some(7)
    );
    for file in ["link.map", "a.co", "a-hip-amdgcnspirv-wave32.bc"] {
        assert!(folder.join(file).is_file(), "{file}");
    }
    assert!(made("--cuda-device-only -S a.hip", "a.ll").contains("spir_kernel void @_Z6kernelv"));
    assert!(made("--cuda-device-only -E a.hip -o a.i", "a.i").contains("only_there"));
    assert!(made("--cuda-device-only -emit-llvm -c a.hip", "a.bc").starts_with("BC"));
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
