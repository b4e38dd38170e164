//! Compiles one source file.
//!
//! A HIP source takes three runs of clang: one for each wave size and one for the host. All start
//! together. The host's run needs the bundle only once it has parsed the source, and reads it then
//! from a pipe.

use crate::options::{Goal, Options, Source};
use crate::toolchain::Toolchain;
use anyhow::{Context, Result};
use clr_hip_bundle::WAVE_SIZES;
use std::io::{self, IsTerminal, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{fs, thread};

const DEVICE_FLAGS: &[&str] = &[
    "--cuda-device-only",
    "-emit-llvm",
    "-c",
    // Clang runs no passes for this target, but at -O0 it would mark every function `optnone`.
    "-O3",
    // The marker holds the command line, and with it the build's paths.
    "-Xclang",
    "-fembed-bitcode=off",
    // The target's own `long double` is a `double`, which would lay out structs unlike the host.
    "-Xclang",
    if cfg!(target_arch = "x86_64") {
        "-mlong-double-80"
    } else {
        "-mlong-double-128"
    },
];

/// What all sources of one command line are compiled with.
pub struct Compiler<'a> {
    toolchain: &'a Toolchain,
    options: &'a Options,
    header_flags: Vec<PathBuf>,
    language_flags: Vec<PathBuf>,
}

impl<'a> Compiler<'a> {
    pub fn new(toolchain: &'a Toolchain, options: &'a Options) -> Result<Self> {
        Ok(Self {
            toolchain,
            options,
            header_flags: toolchain.header_flags()?,
            language_flags: toolchain.language_flags()?,
        })
    }

    /// Compiles `source`, and returns whether that succeeded. Clang has explained a failure.
    pub fn compile(&self, source: &Source, output: Option<&Path>) -> Result<bool> {
        let goal = self.options.goal;
        let mut host = self.host_command(source, output);
        if source.language != "hip" || goal == Goal::Preprocess {
            return Ok(host.status().context("cannot run clang")?.success());
        }
        if let (Goal::Bundle, Some(output)) = (goal, output) {
            let variants = self.compile_variants(source)?;
            let built = report(variants.iter());
            if built {
                fs::write(output, bundle(&variants))
                    .with_context(|| format!("cannot write {}", output.display()))?;
            }
            return Ok(built);
        }

        host.args([
            "-Xclang",
            "-fcuda-include-gpubinary",
            "-Xclang",
            "/dev/stdin",
        ]);
        let host = host.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut host = host.context("cannot run clang")?;
        let mut pipe = host.stdin.take().expect("the input is piped");
        let (variants, host) = thread::scope(|scope| {
            let variants = scope.spawn(move || {
                let variants = self.compile_variants(source)?;
                // Clang leaves the pipe unread after an error, and when there is no device code.
                let _ = pipe.write_all(&bundle(&variants));
                anyhow::Ok(variants)
            });
            let host = host.wait_with_output();
            (variants.join().expect("compiling does not panic"), host)
        });
        let built = variants.and_then(|variants| Ok(report([&host?].into_iter().chain(&variants))));
        if let Some(output) = output.filter(|path| !matches!(built, Ok(true)) && path.is_file()) {
            // The host's part may have compiled, and must not pass for an up-to-date object.
            let _ = fs::remove_file(output);
        }
        built
    }

    fn host_command(&self, source: &Source, output: Option<&Path>) -> Command {
        let mut command = self.command(source, WAVE_SIZES[0]);
        if source.language == "hip" {
            // As with AMD's hipcc, code is optimised unless a later flag says otherwise.
            command.args(["--cuda-host-only", "-O3"]);
        }
        command
            .args(&self.options.host)
            .args(match self.options.goal {
                Goal::Link | Goal::Object | Goal::Bundle => Some("-c"),
                Goal::Assembly => Some("-S"),
                Goal::Syntax => Some("-fsyntax-only"),
                Goal::Preprocess => None,
            });
        if let Some(output) = output {
            command.arg("-o").arg(output);
        }
        command
    }

    /// The runs of clang for the device, in the order of [`WAVE_SIZES`].
    fn compile_variants(&self, source: &Source) -> Result<Vec<Output>> {
        let wave_sizes = if self.options.host_only {
            &[][..]
        } else {
            &WAVE_SIZES
        };
        let compile = |wave_size| {
            let mut command = self.command(source, wave_size);
            command
                .args(&self.options.device)
                .args(DEVICE_FLAGS)
                .args(["-o", "-"]);
            command.output().context("cannot run clang")
        };
        thread::scope(|scope| {
            let start = |&wave_size| scope.spawn(move || compile(wave_size));
            let runs: Vec<_> = wave_sizes.iter().map(start).collect();
            runs.into_iter()
                .map(|run| run.join().expect("compiling does not panic"))
                .collect()
        })
    }

    fn command(&self, source: &Source, wave_size: u32) -> Command {
        let mut command = self.toolchain.clang();
        if io::stderr().is_terminal() {
            command.arg("-fcolor-diagnostics");
        }
        command.args(&self.header_flags);
        if source.language == "hip" {
            command.args(&self.language_flags);
            command.arg(format!("-cuid={}", self.unit_id(source)));
            command.arg(format!("-D__AMDGCN_WAVEFRONT_SIZE={wave_size}"));
            command.arg(format!("-D__AMDGCN_WAVEFRONT_SIZE__={wave_size}"));
        }
        command.arg("-x").arg(&source.language).arg(&source.path);
        command
    }

    /// Names the compilation in symbols that must agree between its runs and differ between objects.
    fn unit_id(&self, source: &Source) -> String {
        let path = source
            .path
            .canonicalize()
            .unwrap_or_else(|_| source.path.clone());
        let output = self.options.output.iter().map(|path| path.as_os_str());
        let flags = self.options.host.iter().map(|flag| flag.as_os_str());
        let mut hash = blake3::Hasher::new();
        for part in flags.chain(output).chain([path.as_os_str()]) {
            hash.update(part.as_bytes()).update(&[0]);
        }
        hash.finalize().to_hex()[..16].to_owned()
    }
}

fn bundle(variants: &[Output]) -> Vec<u8> {
    let code = variants.iter().map(|run| run.stdout.as_slice());
    clr_hip_bundle::write(&WAVE_SIZES.into_iter().zip(code).collect::<Vec<_>>())
}

/// Prints what the runs said, without repeats, and returns whether all succeeded.
fn report<'a>(runs: impl Iterator<Item = &'a Output>) -> bool {
    let mut printed = Vec::new();
    let mut succeeded = true;
    for run in runs {
        let log = String::from_utf8_lossy(&run.stderr).into_owned();
        // The closing count names the side, and is all that differs between most logs.
        let lines = log
            .lines()
            .filter(|line| !line.contains(" generated when compiling for "));
        let mut log: String = lines.flat_map(|line| [line, "\n"]).collect();
        if run.status.code().is_none() {
            log += &format!("hipcc: error: clang ended with {}\n", run.status);
        }
        if !printed.contains(&log) {
            eprint!("{log}");
            printed.push(log);
        }
        succeeded &= run.status.success();
    }
    succeeded
}
