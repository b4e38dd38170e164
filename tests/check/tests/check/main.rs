//! `clr check` on planted bugs and on sound programs, and kernels' line tables in gdb and perf.

mod lines;

use clr_test_support::{Output, Program, Run, scratch, source, staged};
use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

const KERNELS: &str = "tests/check/programs/kernels.cl";
const OPENCL_HOST: &str = "tests/check/programs/opencl.c";
const HIP_CASES: &str = "tests/check/programs/cases.hip";

fn opencl() -> Program {
    Program::opencl(OPENCL_HOST, &[])
}

/// It is built once, and then copied so that nothing is left behind.
fn hip() -> (tempfile::TempDir, std::path::PathBuf) {
    static BYTES: LazyLock<Vec<u8>> =
        LazyLock::new(|| fs::read(Program::hip(HIP_CASES, &["-g", "-O1"]).path()).unwrap());
    let folder = scratch();
    let [bytes, program] = ["bytes", "cases"].map(|name| folder.path().join(name));
    fs::write(&bytes, &*BYTES).unwrap();
    // A file that this process had open for writing could not be started for a while.
    Run::new("install").args([&bytes, &program]).succeeds();
    (folder, program)
}

fn check(program: impl AsRef<OsStr>) -> Run {
    Run::new(staged("bin/clr"))
        .args(["check", "--"])
        .arg(program)
}

/// What follows `marker` on each line of a file that has it, with the line's number.
fn marked(file: &str, marker: &str) -> Vec<(usize, String)> {
    let text = fs::read_to_string(source(file)).unwrap();
    let lines = (1..).zip(text.lines());
    lines
        .filter_map(|(number, line)| Some((number, line.split_once(marker)?.1.into())))
        .collect()
}

/// Runs the cases of a file, which reports call `name`. Gives the number of bugs.
fn run_cases(file: &str, name: &str, run: impl Fn(&str) -> Output) -> usize {
    let (bugs, mut wrong) = (marked(file, "// BUG "), String::new());
    let mut judge = |case: &str, status, phrases: &[&str]| {
        let output = run(case);
        let missing = phrases.iter().find(|&it| !output.stderr.contains(it));
        let went_on = output.stdout.ends_with("finished\n");
        if output.status.code() != Some(status) || missing.is_some() || !went_on {
            wrong += &format!("=== {case} lacks {missing:?}, {output}");
        }
    };
    for (line, text) in &bugs {
        let (case, phrases) = text.split_once(": ").unwrap();
        let place = format!("{name}:{line}");
        let phrases = phrases
            .split("; ")
            .chain([&place, "clr check: 1 finding\n"]);
        judge(case, 1, &Vec::from_iter(phrases));
    }
    for (_, case) in marked(file, "// SOUND ") {
        judge(&case, 0, &["clr check: no findings\n"]);
    }
    assert!(wrong.is_empty(), "{wrong}");
    bugs.len()
}

#[test]
fn opencl_bugs_are_found_and_sound_kernels_pass() {
    let (program, cache) = (opencl(), scratch());
    // Reports quote the source, which must not give them the phrases.
    let (text, kernels) = (fs::read_to_string(source(KERNELS)), cache.path().join("cl"));
    let bare = |line: &str| format!("{}\n", line.split(" // ").next().unwrap());
    fs::write(&kernels, String::from_iter(text.unwrap().lines().map(bare))).unwrap();
    let run = |case: &str| {
        let run = check(program.path()).arg(&kernels).arg(case);
        run.cache(&cache).output()
    };
    let count = run_cases(KERNELS, "program.cl", run) + run_cases(OPENCL_HOST, "opencl.c", run);
    assert!(count >= 25, "{count}");
}

#[test]
fn hip_bugs_are_found_and_sound_kernels_pass() {
    let (folder, program) = hip();
    let run = |case: &str| check(&program).arg(case).cache(&folder).output();
    assert!(run_cases(HIP_CASES, "cases.hip", run) >= 20);
}

#[test]
fn the_examples_have_no_findings() {
    let opencl = Program::opencl("opencl/examples/saxpy.c", &[]);
    for program in [opencl, Program::hip("hipamd/examples/saxpy.hip", &[])] {
        // The choice of a GPU does not count.
        let run = check(program.path()).devices("cuda");
        let output = run.env("HIP_VISIBLE_DEVICES", "3").succeeds();
        assert_eq!(output.stderr, "clr check: no findings\n");
    }
}

#[test]
fn checked_and_plain_code_share_a_cache_but_no_entry() {
    let (folder, program) = hip();
    let case = "warp_barrier_between_warps";
    for _ in 0..2 {
        let plain = Run::new(&program).arg(case).devices("cpu").cache(&folder);
        assert_eq!(plain.env("CLR_CPU_PATH", "fibers").succeeds().stderr, "");
        let output = check(&program).arg(case).cache(&folder).output();
        assert!(output.stderr.contains("race on local memory"), "{output}");
    }
}

#[test]
fn a_search_that_runs_off_its_memory_ends() {
    let (_folder, program) = hip();
    let output = check(program).arg("endless_search").output();
    let phrases = ["out-of-bounds read", "trapped"];
    assert!(
        phrases.iter().all(|it| output.stderr.contains(it)),
        "{output}"
    );
}

#[test]
fn leaks_can_be_left_out() {
    let (_folder, program) = hip();
    let run = Run::new(staged("bin/clr")).args(["check", "--no-leaks", "--"]);
    let output = run.arg(program).arg("leak").succeeds();
    assert!(output.stderr.contains("no findings"), "{output}");
}

#[test]
fn a_report_without_lines_says_how_to_get_them() {
    let (folder, program) = hip();
    let report = || check(&program).arg("leak").cache(&folder).output().stderr;
    assert!(!report().contains("with -g"));
    Run::new("strip").arg(&program).succeeds();
    let report = report();
    assert!(
        report.contains("/cases+0x") && report.contains("with -g"),
        "{report}"
    );
}

#[test]
fn without_findings_the_status_is_the_program_s() {
    let shell = |script| check("sh").args(["-c", script]).output();
    let output = shell("exit 7");
    assert_eq!(output.status.code(), Some(7), "{output}");
    assert!(output.stderr.contains("launched no kernel"), "{output}");
    assert_eq!(shell("kill -9 $$").status.code(), Some(137));
    let output = check(Path::new("/nonexistent")).output();
    assert_eq!(output.status.code(), Some(127), "{output}");
    for (arguments, cause) in [
        (&["check"][..], "a program is needed"),
        (&["check", "-x", "--", "true"], "unknown option `-x`"),
    ] {
        let output = Run::new(staged("bin/clr")).args(arguments).output();
        assert_eq!(output.status.code(), Some(2), "{output}");
        assert!(output.stderr.contains(cause), "{output}");
    }
}
