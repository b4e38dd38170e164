//! Compiles the device's side of a source, once for each wave size that makes a difference.
//!
//! The runs differ only in a few macros. So the first reports each file as it enters it, and the others
//! start as soon as one of those, or a flag, mentions the macros. If none does, they would repeat
//! the first.

use crate::toolchain;
use anyhow::Result;
use clr_hip_bundle::WAVE_SIZES;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

const MACROS: [&str; 2] = ["__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__"];

/// The family of the GPUs that run waves of 64. Libraries such as rocPRIM refuse that size without it.
const WIDE_FAMILY: &str = "__GFX9__";

/// Text that shows a use of any of these, also where a prefix is pasted on.
const MENTIONS: [&str; 2] = ["WAVEFRONT_SIZE", WIDE_FAMILY];

/// Parts of flags that bring in declarations whose files are not reported.
const PRECOMPILED: [&str; 2] = ["-include-pch", "-fmodule"];

pub fn define_wave_size(command: &mut Command, wave_size: u32) {
    command.args(MACROS.map(|name| format!("-D{name}={wave_size}")));
    command.args((wave_size == 64).then(|| format!("-D{WIDE_FAMILY}=1")));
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

/// The device's side of a source.
#[derive(Default)]
pub struct Variants {
    /// The bitcode for each of [`WAVE_SIZES`].
    pub code: Vec<Vec<u8>>,
    /// The source and its headers.
    pub files: Vec<PathBuf>,
}

/// Gives none if clang failed. `command` makes a run that lacks only the macros and the output.
pub fn compile(
    source: &Path,
    folder: &Path,
    command: impl Fn() -> Command,
    printed: &mut Vec<String>,
) -> Result<Option<Variants>> {
    let file = |wave_size: u32, extension| folder.join(format!("wave{wave_size}.{extension}"));
    let start = |wave_size, report: Stdio| {
        let mut command = command();
        define_wave_size(&mut command, wave_size);
        for flag in ["-sys-header-deps", "-header-include-file", "/dev/stdout"] {
            command.args(["-Xclang", flag]);
        }
        command.args(["-c", "-o"]).arg(file(wave_size, "bc"));
        Run::start(command.stdout(report), file(wave_size, "log"))
    };
    let [narrowest, wider @ ..] = WAVE_SIZES;
    let mut first = start(narrowest, Stdio::piped())?;
    let mut entered = reported(first.child.stdout.take().expect("the output is piped"));
    let mut files = vec![source.to_owned()];
    let flagged = (command().get_args().map(OsStr::to_string_lossy)).any(|flag| {
        MENTIONS
            .iter()
            .chain(&PRECOMPILED)
            .any(|it| flag.contains(it))
    });
    let mut matters = flagged || mentions(source);
    while !matters && let Some(header) = entered.next() {
        matters = mentions(&header);
        files.push(header);
    }
    let wider = if matters { &wider[..] } else { &[] };
    let mut runs = vec![first];
    for &wave_size in wider {
        runs.push(start(
            wave_size,
            File::create(file(wave_size, "files"))?.into(),
        )?);
    }
    files.extend(entered);

    let mut succeeded = true;
    for run in runs {
        match succeeded {
            true => succeeded = run.finish(printed)?,
            false => run.abandon(),
        }
    }
    if !succeeded {
        return Ok(None);
    }
    for &wave_size in wider {
        files.extend(reported(File::open(file(wave_size, "files"))?));
    }
    let read = |size| fs::read(file(if matters { size } else { narrowest }, "bc"));
    let code = WAVE_SIZES.into_iter().map(read).collect::<Result<_, _>>()?;
    Ok(Some(Variants { code, files }))
}

fn reported(report: impl Read) -> impl Iterator<Item = PathBuf> {
    let lines = BufReader::new(report).split(b'\n').map_while(Result::ok);
    lines.map(|name| OsStr::from_bytes(&name).into())
}

/// Whether a file may use the macros. One that cannot be read may.
fn mentions(file: &Path) -> bool {
    fs::read(file).map_or(true, |text| {
        let text = String::from_utf8_lossy(&text);
        MENTIONS.iter().any(|mention| text.contains(mention))
    })
}
