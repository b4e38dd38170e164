//! Runs `llvm-spirv`. It trusts its input, so a malformed module may make it crash, loop or
//! allocate without end.

use anyhow::{Context, Result, bail};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, Output, Stdio};

/// What the translator may use for any module, and in addition for each MiB of it. A valid module
/// needs about a hundredth.
const SECONDS: (u64, u64) = (10, 60);
const BYTES: (u64, u64) = (2 << 30, 1 << 30);

/// The major version of LLVM that a translator writes bitcode for.
pub fn release(translator: &Path) -> Result<u32> {
    let output = confined(Command::new(translator).arg("--version"), 0)?;
    let text = String::from_utf8_lossy(&output.stdout);
    let version = text.split_once("LLVM version ");
    let major = version.and_then(|(_, rest)| rest.split('.').next()?.parse().ok());
    major.with_context(|| format!("{} does not tell its version", translator.display()))
}

/// The bitcode for a module, with calls to the builtins of OpenCL C.
pub fn run(translator: &Path, words: &[u32]) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let [input, output] = ["module.spv", "module.bc"].map(|name| folder.path().join(name));
    let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    std::fs::write(&input, &bytes).context("cannot write a temporary file")?;
    let mut command = Command::new(translator);
    command.args([
        "-r",
        "--spirv-target-env=CL2.0",
        "--spirv-gen-kernel-arg-name-md",
        "--preserve-ocl-kernel-arg-type-metadata-through-string",
    ]);
    command.arg(&input).arg("-o").arg(&output);
    let Output { status, stderr, .. } = confined(&mut command, bytes.len() as u64 >> 20)?;
    if !status.success() {
        let remarks = String::from_utf8_lossy(&stderr);
        // What follows is a backtrace and a request to report it.
        let remarks = remarks.split("PLEASE submit").next().unwrap_or("").trim();
        let cause = match status.signal() {
            Some(libc::SIGXCPU | libc::SIGKILL) => "it did not finish".into(),
            _ if remarks.is_empty() => status.to_string(),
            _ => remarks.into(),
        };
        bail!(
            "the SPIR-V module is invalid, or uses something that {} cannot translate: {cause}",
            translator.display()
        );
    }
    std::fs::read(&output).with_context(|| format!("{} wrote nothing", translator.display()))
}

fn confined(command: &mut Command, mebibytes: u64) -> Result<Output> {
    let limits = [
        (libc::RLIMIT_CPU, SECONDS.0 + SECONDS.1 * mebibytes),
        (libc::RLIMIT_AS, BYTES.0 + BYTES.1 * mebibytes),
        (libc::RLIMIT_CORE, 0),
    ];
    let confine = move || {
        for (resource, most) in limits {
            let limit = libc::rlimit {
                rlim_cur: most,
                rlim_max: most,
            };
            // SAFETY: the pointer is to a live `rlimit`. The call fails if the limit is lower already.
            unsafe { libc::setrlimit(resource, &limit) };
        }
        // SAFETY: this request takes one number.
        unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) };
        Ok(())
    };
    // SAFETY: the closure only makes system calls.
    unsafe { command.pre_exec(confine) };
    let command = command
        .stdin(Stdio::null())
        .env("LLVM_DISABLE_SYMBOLIZATION", "1");
    let output = command.output();
    output.with_context(|| format!("cannot run {}", command.get_program().display()))
}
