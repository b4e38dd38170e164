//! Compiles the device's side of a source, once for each wave size that makes a difference.
//!
//! The runs differ only in two macros. So the first reports each file as it enters it, and the others
//! start as soon as one of those, or a flag, mentions the macros. If none does, they would repeat
//! the first.

use crate::toolchain;
use anyhow::Result;
use clr_hip_bundle::WAVE_SIZES;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

const MACROS: [&str; 2] = ["__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__"];

/// What they have in common, also where a prefix is pasted on.
const MENTION: &str = "WAVEFRONT_SIZE";

/// Parts of flags that bring in declarations whose files are not reported.
const PRECOMPILED: [&str; 2] = ["-include-pch", "-fmodule"];

const REPORT_FILES: [&str; 3] = ["-sys-header-deps", "-header-include-file", "/dev/stdout"];

pub fn define_wave_size(command: &mut Command, wave_size: u32) {
    command.args(MACROS.map(|name| format!("-D{name}={wave_size}")));
}

/// A run of clang whose messages are held back, so that they appear whole and once.
pub struct Run {
    pub child: Child,
    log: PathBuf,
}

impl Run {
    pub fn start(command: &mut Command, log: PathBuf) -> Result<Self> {
        let child = toolchain::start(command.stderr(File::create(&log)?))?;
        Ok(Self { child, log })
    }

    /// Prints what it said unless that is in `printed`, and returns whether it succeeded.
    pub fn finish(mut self, printed: &mut Vec<String>) -> Result<bool> {
        let status = self.child.wait()?;
        let log = fs::read(&self.log)?;
        let log = String::from_utf8_lossy(&log);
        // The closing count names the side, and is all that differs between most logs.
        let lines = log
            .lines()
            .filter(|line| !line.contains(" generated when compiling for "));
        let mut log: String = lines.flat_map(|line| [line, "\n"]).collect();
        if status.code().is_none() {
            log += &format!("hipcc: error: clang ended with {status}\n");
        }
        if !printed.contains(&log) {
            eprint!("{log}");
            printed.push(log);
        }
        Ok(status.success())
    }

    /// Waits for it, and drops its messages.
    pub fn abandon(mut self) {
        let _ = self.child.wait();
    }
}

/// The file in `folder` that belongs to the run for a wave size.
pub fn file(folder: &Path, wave_size: u32, extension: &str) -> PathBuf {
    folder.join(format!("wave{wave_size}.{extension}"))
}

/// The bitcode for each of [`WAVE_SIZES`], or none if clang failed. `command` makes the run for a
/// wave size, without its macros and its output.
pub fn compile(
    source: &Path,
    folder: &Path,
    command: impl Fn(u32) -> Command,
    printed: &mut Vec<String>,
) -> Result<Option<Vec<Vec<u8>>>> {
    let start = |mut command: Command, wave_size| {
        define_wave_size(&mut command, wave_size);
        command.arg("-o").arg(file(folder, wave_size, "bc"));
        Run::start(&mut command, file(folder, wave_size, "log"))
    };
    let [narrowest, wider @ ..] = WAVE_SIZES;
    let mut first = command(narrowest);
    let flagged = first
        .get_args()
        .map(OsStr::to_string_lossy)
        .any(|flag| flag.contains(MENTION) || PRECOMPILED.iter().any(|part| flag.contains(part)));
    first.args(REPORT_FILES.into_iter().flat_map(|flag| ["-Xclang", flag]));
    first.stdout(Stdio::piped());
    let mut first = start(first, narrowest)?;

    let report = first.child.stdout.take().expect("the output is piped");
    let mut entered = BufReader::new(report).split(b'\n');
    let matters = flagged
        || mentions(source)
        || entered.any(|name| name.map_or(true, |name| mentions(OsStr::from_bytes(&name))));
    let mut runs = vec![first];
    for wave_size in wider.into_iter().filter(|_| matters) {
        runs.push(start(command(wave_size), wave_size)?);
    }
    entered.map_while(Result::ok).for_each(drop);

    let mut succeeded = true;
    for run in runs {
        match succeeded {
            true => succeeded = run.finish(printed)?,
            false => run.abandon(),
        }
    }
    let read = |size| fs::read(file(folder, if matters { size } else { narrowest }, "bc"));
    let code = succeeded.then(|| WAVE_SIZES.into_iter().map(read).collect::<Result<_, _>>());
    Ok(code.transpose()?)
}

/// Whether a file may use the macros. One that cannot be read may.
fn mentions(file: impl AsRef<Path>) -> bool {
    fs::read(file).map_or(true, |text| {
        String::from_utf8_lossy(&text).contains(MENTION)
    })
}
