//! With `-g`, debuggers and profilers know the source lines of kernels on the CPU.

use crate::{HIP_CASES, hip, marked, opencl};
use clr_test_support::{Run, scratch, skip};
use std::ffi::OsString;
use std::fs;
use std::path::Path;

/// It spends its time on line 5.
const BUSY: &str = "\
kernel void busy(global int *a, global int *b, local int *l, local int *m, constant int *c, int n) {
    uint value = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < n * 8000; i++)
        value = value * value + (value >> 3) + b[value & 255];
    a[get_global_id(0)] = value;
}
";

/// The command line that runs [`BUSY`].
fn busy(program: &Path, folder: &Path) -> [OsString; 4] {
    let file = folder.join("busy.cl");
    fs::write(&file, BUSY).unwrap();
    [program.into(), file.into(), "busy".into(), "-g".into()]
}

/// Where the program is when it stops at `place`.
fn stop_at(place: &str, path: &str, program: &[OsString]) -> String {
    let stop = format!("break {place}");
    let commands = ["set breakpoint pending on", &stop, "run", "backtrace 1"];
    let gdb = Run::new("gdb").args(["-batch", "-nx"]);
    let gdb = gdb.args(commands.into_iter().flat_map(|it| ["-ex", it]));
    let gdb = gdb.arg("--args").args(program).env("CLR_CPU_PATH", path);
    let output = gdb.devices("cpu").output();
    let frame = output.stdout.lines().find(|line| line.starts_with("#0"));
    frame.unwrap_or_else(|| panic!("{output}")).into()
}

#[test]
fn gdb_stops_at_a_line_of_a_kernel() {
    let ((folder, cases), opencl) = (hip(), opencl());
    let line = marked(HIP_CASES, "// BUG warp_barrier_between_warps")[0].0;
    let hip = [cases.into(), "warp_barrier_between_warps".into()];
    let opencl = busy(opencl.path(), folder.path());
    for path in ["vector", "fibers"] {
        for (place, kernel, program) in [
            (format!("cases.hip:{line}"), "warp_barrier", &hip[..]),
            ("program.cl:6".into(), "busy", &opencl),
        ] {
            let frame = stop_at(&place, path, program);
            assert!(frame.contains(kernel) && frame.ends_with(&place), "{frame}");
        }
    }
}

#[test]
fn perf_names_a_kernel_and_its_line() {
    let (folder, program) = (scratch(), opencl());
    let perf = |command: &str| {
        let run = Run::new("perf").args(command.split(' ')).devices("cpu");
        run.current_dir(&folder).cache(folder.path().join("cache"))
    };
    let record = || perf("record --no-buildid-cache -e cpu-clock:u -F 200 --");
    if !record().arg("true").output().status.success() {
        return skip("perf may not record here");
    }
    let busy = busy(program.path(), folder.path());
    // With the kernel in the cache, no compiler is recorded.
    Run::new(&busy[0])
        .args(&busy[1..])
        .devices("cpu")
        .cache(folder.path().join("cache"))
        .succeeds();
    record().args(busy).succeeds();
    let report = perf("report --stdio --sort symbol,srcline").succeeds();
    let top = report
        .stdout
        .lines()
        .find(|line| line.contains("busy.kernel"));
    assert!(
        top.is_some_and(|line| line.contains("program.cl:5")),
        "{report}"
    );
}
