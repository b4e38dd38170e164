//! `clr doctor`: checks each part of the installation.

use crate::cache::NO_FOLDER;
use crate::report::{Finding, Report};
use crate::{icd, trial};
use rocclr::cache::Cache;
use rocclr::compiler::Translator;
use rocclr::{Device, Program};
use std::io::{self, Write};
use std::sync::Arc;

/// Writes the findings, and returns whether kernels run on every device and there is one.
pub fn examine(out: impl Write) -> io::Result<bool> {
    let mut report = Report::new(out);
    report.add("clr-rs", Finding::Fine(rocclr_version::PROJECT.into()))?;
    let (finding, program) = compiler();
    report.add("compiler", finding)?;
    report.add("spir-v", translator())?;
    report.add("cache", cache())?;
    let survey = rocclr::survey();
    for &device in &survey.devices {
        report.add(device.info().kind.name(), try_out(device, program.as_ref()))?;
    }
    for (kind, why) in survey.missing.iter().cloned() {
        report.add(kind.name(), Finding::Missing(why.reason, why.remedy))?;
    }
    for word in &survey.unknown_kinds {
        let problem = format!("`{word}` in CLR_DEVICES is not a kind of device");
        let remedy = "list any of hsa,cuda,cpu".into();
        report.add("settings", Finding::Failed(problem, remedy))?;
    }
    if survey.devices.is_empty() {
        let remedy = "unset CLR_DEVICES, or add cpu to it".into();
        report.add("devices", Finding::Failed("there are none".into(), remedy))?;
    }
    report.add("opencl", icd::examine(!survey.devices.is_empty()))?;
    Ok(report.healthy)
}

fn compiler() -> (Finding, Option<Arc<Program>>) {
    let llvm = rocclr_version::LLVM;
    match rocclr::compiler::executable().and_then(|path| Ok((trial::compile()?, path))) {
        Ok((program, path)) => (Finding::Fine(path.display().to_string()), Some(program)),
        Err(error) => {
            let remedy = format!("reinstall rocclr, and the LLVM and clang {llvm} it needs");
            (Finding::Failed(error.to_string(), remedy), None)
        }
    }
}

fn translator() -> Finding {
    match Translator::find() {
        Ok(Translator { path, release }) => {
            Finding::Fine(format!("{} (LLVM {release})", path.display()))
        }
        Err(why) => Finding::Missing(
            format!("{}, so OpenCL does not offer SPIR-V", why.reason),
            why.remedy.clone(),
        ),
    }
}

fn cache() -> Finding {
    let unusable = |problem: String| {
        Finding::Missing(
            format!("{problem}, so every run compiles its kernels again"),
            "set CLR_CACHE_DIR to a folder that you can write".into(),
        )
    };
    let Some(cache) = Cache::from_environment() else {
        return unusable(NO_FOLDER.into());
    };
    let folder = cache.folder.display();
    match cache.draft() {
        Ok(_) => Finding::Fine(folder.to_string()),
        Err(error) => unusable(format!("cannot write in {folder}: {error}")),
    }
}

fn try_out(device: &'static Device, program: Option<&Arc<Program>>) -> Finding {
    let info = device.info();
    let summary = format!(
        "{} ({}, {} compute units, {:.1} GiB)",
        info.name,
        info.architecture,
        info.compute_units,
        info.memory_size as f64 / f64::from(1 << 30)
    );
    let Some(program) = program else {
        let problem = format!("{summary} was not tried");
        return Finding::Failed(problem, "repair the compiler first".into());
    };
    match trial::run(program, device) {
        Ok(()) => Finding::Fine(format!("{summary} ran a kernel")),
        Err(error) => Finding::Failed(
            format!("{summary} did not run a kernel:\n{error}"),
            "repair what the message names, or leave this kind out of CLR_DEVICES".into(),
        ),
    }
}
