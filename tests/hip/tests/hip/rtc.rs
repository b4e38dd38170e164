//! hipRTC, and loading what it makes.

use crate::{build, run_cases_with};
use clr_test_support::{Program, device_kinds, scratch, staged};

#[test]
fn sources_compile_and_link_at_run_time() {
    let (program, folder) = (build("rtc", &["-lhiprtc"]), scratch());
    run_cases_with(&program, &["vector"], |run| run.current_dir(&folder));
}

#[test]
fn modules_libraries_and_symbols() {
    let (program, folder) = (build("loading", &["-lhiprtc"]), scratch());
    run_cases_with(&program, &["vector"], |run| run.current_dir(&folder));

    let together = program.run().devices(&device_kinds().join(","));
    let together = together.current_dir(&folder);
    together.arg("a_library_serves_every_device").succeeds();

    let foreign = program.run().arg("code_from_amds_toolchain_has_no_kernels");
    let output = foreign.succeeds();
    for cause in [
        "gfx90a",
        "compressed",
        "machine code",
        "not an offload bundle",
    ] {
        assert!(output.stderr.contains(cause), "{output}");
    }
}

#[test]
fn the_older_library_holds_hiprtc() {
    let include = format!("-I{}", staged("include").display());
    let library = staged("lib/libamdhip64.so.6").display().to_string();
    let program = Program::c("tests/hip/programs/rtc6.c", &[&include, &library]);
    let output = program.run().succeeds();
    assert!(output.stderr.contains("ashr i64"), "{output}");
}
