//! Separate compilation and examples.

use crate::hipcc::hipcc;
use clr_test_support::{Program, Run, device_kinds, scratch, source, staged};
use std::fs;
use std::path::Path;

/// Runs a program made of the sources in `programs/relocatable`.
#[track_caller]
pub fn check_relocatable(program: &Path) {
    for kind in device_kinds() {
        let run = Run::new(program).devices(kind).without_staged_libraries();
        assert_eq!(run.succeeds().stdout, "1122 1002");
    }
}

#[test]
fn device_code_is_joined_from_objects_and_libraries() {
    let folder = scratch();
    let folder = folder.path();
    let sources = ["main.hip", "library.hip"];
    let sources = sources.map(|name| source("tests/hip/programs/relocatable").join(name));
    hipcc(folder, "-fgpu-rdc -fPIC -c").args(sources).succeeds();
    let tool = |line: &str| {
        let (program, arguments) = line.split_once(' ').unwrap();
        let run = Run::new(program).current_dir(folder);
        run.args(arguments.split(' ')).succeeds();
    };
    tool("ar rcs libparts.a library.o");
    tool("ar rcsT libthin.a library.o");
    tool("ld -r main.o library.o -o both.o");
    for arguments in [
        "-fgpu-rdc --emit-static-lib main.o library.o -o libwhole.a",
        "-fgpu-rdc -shared main.o library.o -o libshared.so",
        "-fgpu-rdc -r main.o library.o -o joined.o",
    ] {
        hipcc(folder, arguments).succeeds();
    }
    for inputs in [
        "-fgpu-rdc --hip-link main.o library.o",
        "-fgpu-rdc main.o -L. -lparts libparts.a",
        "-fgpu-rdc main.o libthin.a",
        "-fgpu-rdc both.o",
        "-fgpu-rdc joined.o",
        // These hold their joined code, so any linker will do.
        "libwhole.a",
        "-L. -lshared -Wl,-rpath,$ORIGIN",
    ] {
        let output = hipcc(folder, &format!("{inputs} -o program")).succeeds();
        assert_eq!(output.stderr, "", "{inputs}");
        check_relocatable(&folder.join("program"));
    }

    fs::write(
        folder.join("again.hip"),
        "__device__ int scaled(int) { return 0; }",
    )
    .unwrap();
    let output = hipcc(folder, "-fgpu-rdc main.o library.o again.hip").output();
    assert!(
        !output.status.success() && output.stderr.contains("scaled"),
        "{output}"
    );
}

#[test]
fn native_code_runs_without_the_compiler() {
    let library = source("tests/hip/programs/relocatable/library.hip");
    let flags = [
        "-fgpu-rdc",
        "--offload-arch=native",
        "--offload-arch=sm_70",
        library.to_str().unwrap(),
    ];
    let program = Program::hip("tests/hip/programs/relocatable/main.hip", &flags);
    let bytes = fs::read(program.path()).unwrap();
    assert!(String::from_utf8_lossy(&bytes).contains(".target sm_70"));
    for kind in device_kinds() {
        let cache = scratch();
        let output = program.run().devices(kind).cache(&cache).succeeds();
        assert_eq!(output.stdout, "1122 1002");
        assert_eq!(fs::read_dir(&cache).unwrap().count() == 0, kind == "cuda");
    }
}

#[test]
fn four_mpi_ranks_share_a_cache_and_match_one() {
    let flags = |step| Run::new("mpicc").arg(step).succeeds().stdout;
    if Run::new("sh")
        .args(["-c", "command -v mpirun"])
        .output()
        .stdout
        .is_empty()
    {
        return clr_test_support::skip("the MPI example: Open MPI is not installed");
    }
    let flags = [flags("--showme:compile"), flags("--showme:link")].join(" ");
    let flags: Vec<_> = flags.split_whitespace().collect();
    let program = Program::hip("hipamd/examples/stencil_mpi.hip", &flags);
    let mpi_options =
        "--allow-run-as-root --oversubscribe --mca btl self,vader --mca pml ob1 -n".split(' ');
    for kind in device_kinds() {
        // The example compares every cell itself. Returns the heat, and the size of the cache.
        let run = |ranks: &str| {
            let cache = scratch();
            let mpirun = Run::new("mpirun").args(mpi_options.clone()).arg(ranks);
            let output = mpirun
                .arg(program.path())
                // Specialised forms differ with the size of a rank's part, and would add cache entries.
                .env("CLR_SPECIALISE", "never")
                .devices(kind)
                .cache(&cache)
                .succeeds();
            let heat = output.stdout.strip_prefix(&format!("{ranks} ranks: "));
            let heat = heat.unwrap_or_else(|| panic!("{output}")).to_owned();
            (heat, fs::read_dir(&cache).unwrap().count())
        };
        let spread = run("4");
        assert!(
            spread.0.ends_with("as on one rank\n") && spread.1 > 0,
            "{spread:?}"
        );
        assert_eq!(spread, run("1"));
    }
    let check = Run::new(staged("bin/clr")).args(["check", "--", "mpirun"]);
    let output = check
        .args(mpi_options)
        .arg("2")
        .arg(program.path())
        .succeeds();
    assert!(
        output.stderr.ends_with("clr check: no findings\n"),
        "{output}"
    );
}
