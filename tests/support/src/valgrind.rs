//! With `CLR_TEST_VALGRIND` set, test programs run under valgrind, and anything it reports fails them.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use crate::source;

const LOG: &str = "valgrind.";

pub fn under_valgrind() -> bool {
    std::env::var_os("CLR_TEST_VALGRIND").is_some_and(|value| !value.is_empty())
}

/// The options that make each process write its errors to a file in `folder`.
pub(crate) fn options(folder: &Path) -> Vec<OsString> {
    let fixed = [
        "--quiet",
        // It runs one thread at a time, and kernels may poll for each other.
        "--fair-sched=yes",
        // A long run of vector instructions would exhaust its translator.
        "--vex-guest-max-insns=20",
        "--vgdb=no",
        "--num-callers=30",
        "--leak-check=full",
        "--show-leak-kinds=definite",
    ];
    let files = [
        ("--suppressions=", source("tests/support/valgrind.supp")),
        ("--log-file=", folder.join(format!("{LOG}%p"))),
    ];
    let files =
        files.map(|(option, file)| OsString::from_iter([option.into(), file.into_os_string()]));
    fixed.map(OsString::from).into_iter().chain(files).collect()
}

/// The errors that were written there. Lines that start with `--` are about valgrind's own limits.
pub(crate) fn report(folder: &Path) -> String {
    let files = fs::read_dir(folder).expect("the temporary folder is readable");
    let files = files.map(Result::unwrap);
    let logs = files.filter(|file| file.file_name().to_string_lossy().starts_with(LOG));
    let read =
        |log: fs::DirEntry| String::from_utf8_lossy(&fs::read(log.path()).unwrap()).into_owned();
    let text = String::from_iter(logs.map(read));
    let lines = text.split_inclusive('\n');
    lines.filter(|line| !line.starts_with("--")).collect()
}
