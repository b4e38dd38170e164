//! Other projects' tests, from Debian's packages, on each kind of device. The samples are quick.
//! The whole suites are slow, and run only with `--ignored`.

use clr_test_support::{Program, Run, device_kinds, scratch};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

const PIGLIT: &str = "/usr/bin/piglit";
const CLBLAST: &str = "/usr/bin/clblast_test_";
const PYOPENCL: &str = "/usr/share/doc/python-pyopencl-doc/examples";

const WHOLE_SUITE: Duration = Duration::from_secs(4 * 3600);

/// The piglit tests that are known to fail. docs/conformance.md has the causes.
const PIGLIT_FAILURES: [&str; 4] = [
    "api@clgetcommandqueueinfo,",
    "api@clgetdeviceinfo,",
    "api@clgetextensionfunctionaddressforplatform,",
    "program@build@include-directories,",
];

/// The routine whose test in CLBlast is wrong. `clblast_finds_the_largest_half` stands in for it.
const CLBLAST_WRONG_TEST: &str = "'iHAMAX'";

/// Each kind of device, or none if the suite is not installed.
fn kinds_if_present(file: impl AsRef<Path>) -> Vec<&'static str> {
    if file.as_ref().exists() {
        return device_kinds();
    }
    let _ = writeln!(
        std::io::stderr(),
        "skipping: there is no {}",
        file.as_ref().display()
    );
    Vec::new()
}

fn piglit(pattern: &str) {
    for kind in kinds_if_present(PIGLIT) {
        let folder = scratch();
        let results = folder.path().join("results");
        let run = Run::new(PIGLIT).args(["run", "-l", "dummy", "-t", pattern, "cl"]);
        run.arg(&results)
            .devices(kind)
            .timeout(WHOLE_SUITE)
            .succeeds();
        let table = Run::new(PIGLIT)
            .args(["summary", "csv"])
            .arg(&results)
            .succeeds()
            .stdout;
        let is_fine = |line: &&str| {
            let known = PIGLIT_FAILURES.iter().any(|name| line.starts_with(name));
            known || line.ends_with(",pass") || line.ends_with(",skip")
        };
        let failed: Vec<_> = table.lines().filter(|line| !is_fine(line)).collect();
        assert!(
            table.contains(",pass") && failed.is_empty(),
            "{kind}: {failed:#?}"
        );
    }
}

fn clblast(program: impl AsRef<Path>) {
    let program = program.as_ref();
    for kind in kinds_if_present(program) {
        let mut run = Run::new(program).devices(kind).timeout(WHOLE_SUITE);
        let correction = program.to_string_lossy().ends_with("batched").then(|| {
            let flags = ["-shared", "-fPIC"];
            Program::opencl("tests/opencl/programs/clblast_scales.c", &flags)
        });
        if let Some(library) = &correction {
            let others = std::env::var("LD_PRELOAD").unwrap_or_default();
            let libraries = format!("{} {others}", library.path().display());
            run = run.env("LD_PRELOAD", libraries);
        }
        let output = run.output();
        let reports = output.stdout.split("* Starting tests for the");
        let reports: Vec<_> = reports.skip(1).collect();
        let is_wrong = |report: &str| report.contains(CLBLAST_WRONG_TEST);
        let status = i32::from(reports.iter().any(|report| is_wrong(report)));
        assert!(
            !reports.is_empty() && output.status.code() == Some(status),
            "{output}"
        );
        for report in reports {
            assert!(
                is_wrong(report) || report.contains(" 0 test(s) failed"),
                "{kind}: {report}"
            );
        }
    }
}

fn pyopencl(files: &[&str], selection: &str) {
    for kind in kinds_if_present(Path::new(PYOPENCL).join("test_wrapper.py")) {
        let caches = scratch();
        let run = Run::new("/usr/bin/python3").args([
            "-B",
            "-m",
            "pytest",
            "-q",
            "-p",
            "no:cacheprovider",
        ]);
        let run = run
            .args(["-k", selection])
            .args(files)
            .current_dir(PYOPENCL);
        let run = run.env("XDG_CACHE_HOME", caches.path()).devices(kind);
        let output = run.timeout(WHOLE_SUITE).succeeds();
        assert!(output.stdout.contains(" passed"), "{output}");
    }
}

#[test]
fn sample_of_piglit() {
    piglit("^api@|^custom@|program@execute@(image|sampler|local-memory|get-|struct)");
}

#[test]
fn sample_of_clblast() {
    for routine in ["xaxpy", "xaxpybatched", "xamax", "xdot", "xger"] {
        clblast(format!("{CLBLAST}{routine}"));
    }
}

#[test]
fn clblast_finds_the_largest_half() {
    for kind in kinds_if_present(format!("{CLBLAST}xamax")) {
        let flags = ["-l:libclblast.so.1"];
        let program = Program::opencl("tests/opencl/programs/clblast_amax.c", &flags);
        program.run().devices(kind).succeeds();
    }
}

#[test]
fn sample_of_pyopencl() {
    pyopencl(&["test_wrapper.py", "test_enqueue_copy.py"], "");
}

#[test]
#[ignore = "slow"]
fn all_of_piglit() {
    piglit(".");
}

#[test]
#[ignore = "slow"]
fn all_of_clblast() {
    let folder = std::fs::read_dir("/usr/bin").unwrap();
    let mut programs: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    programs.retain(|path| path.to_string_lossy().starts_with(CLBLAST));
    assert!(!programs.is_empty(), "clblast-tests is not installed");
    programs.into_iter().for_each(clblast);
}

#[test]
#[ignore = "slow"]
fn all_of_pyopencl() {
    pyopencl(&[], "");
}
