//! Building, compiling and linking. Each is done when its call returns, also with a callback.

use super::binary::Stage;
use super::options::{CompileOptions, LinkOptions};
use super::{Build, Code, Origin, Program};
use crate::boundary::{Callback, FromC, Notify, Ref, array, text};
use crate::context::Context;
use crate::device::{self, Device, features};
use crate::error::{Error, INVALID_VALUE, Result, ensure};
use opencl_sys::*;
use std::ffi::c_char;
use std::os::unix::ffi::OsStringExt;
use std::sync::Arc;

/// Code, or the log that says why there is none.
type Outcome = Result<Code, String>;

/// The embedded headers of `clCompileProgram`: the name to include, and the text.
#[derive(Default)]
pub struct Headers(Vec<(String, Vec<u8>)>);

impl FromC<(cl_uint, *const cl_program, *mut *const c_char)> for Headers {
    unsafe fn from_c(
        (count, programs, names): (cl_uint, *const cl_program, *mut *const c_char),
    ) -> Result<Self> {
        // SAFETY: passed on from the caller.
        let (programs, names) = unsafe { (array(count, programs)?, array(count, names)?) };
        let mut headers: Vec<(String, Vec<u8>)> = Vec::new();
        for (&program, &name) in programs.iter().zip(names) {
            let program = Ref::<Program>::from_handle(program)?;
            let source = program.source().ok_or(Error(CL_INVALID_OPERATION))?;
            // SAFETY: passed on from the caller.
            let name = String::from_utf8_lossy(unsafe { text(name) }.ok_or(INVALID_VALUE)?);
            // Of several with one name, the first counts.
            if headers.iter().all(|(earlier, _)| *earlier != name) {
                headers.push((name.into(), source.to_vec()));
            }
        }
        Ok(Self(headers))
    }
}

impl Build {
    fn ended(options: &[u8], outcome: Outcome) -> Self {
        let (status, log, code) = match outcome {
            Ok(code) => (CL_BUILD_SUCCESS, code.program.log().into(), Some(code)),
            Err(log) => (CL_BUILD_ERROR, log, None),
        };
        Self {
            status,
            options: options.into(),
            log,
            code,
        }
    }
}

/// Takes a program to `stage`. Only an executable must define all that it uses.
fn advance(program: rocclr::Result<Arc<rocclr::Program>>, stage: Stage) -> Outcome {
    let program = program.map_err(|error| error.to_string())?;
    let undefined = &program.info().undefined;
    if stage == Stage::Executable && !undefined.is_empty() {
        let errors = undefined
            .iter()
            .map(|name| format!("error: undefined symbol: {name}\n"));
        return Err(program.log().to_owned() + &errors.collect::<String>());
    }
    Ok(Code { stage, program })
}

fn translate(text: &[u8], options: CompileOptions, headers: Headers, stage: Stage) -> Outcome {
    let language = options.language;
    if !features::LANGUAGES.contains(&language) {
        let (major, minor) = (version_major(language), version_minor(language));
        return Err(format!(
            "error: the device does not support OpenCL C {major}.{minor}\n"
        ));
    }
    let source = rocclr::Source {
        text: text.into(),
        args: [features::clang_args(language), options.clang_args].concat(),
        headers: headers.0,
        directory: std::env::current_dir().unwrap_or("/".into()).into(),
    };
    advance(rocclr::Program::compile(&source), stage)
}

fn parse_with_environment(options: &[u8]) -> Result<CompileOptions, String> {
    let appended = std::env::var_os("AMD_OCL_BUILD_OPTIONS_APPEND").unwrap_or_default();
    CompileOptions::parse(&[options, b" ", &appended.into_vec()].concat())
}

impl Program {
    /// Marks the builds for `devices`, or for all, as in progress, and returns them.
    fn begin(&self, devices: &[Ref<Device>]) -> Result<Vec<(usize, Option<Code>)>> {
        for device in devices {
            device::position(&self.devices, device)?;
        }
        let mut state = self.state.lock();
        let is_chosen =
            |&index: &usize| devices.is_empty() || devices.contains(&self.devices[index]);
        let chosen = (0..self.devices.len()).filter(is_chosen);
        let busy = chosen
            .clone()
            .any(|index| state.builds[index].status == CL_BUILD_IN_PROGRESS);
        ensure(!busy && state.attached == 0, CL_INVALID_OPERATION)?;
        let start = |index: usize| {
            state.builds[index].status = CL_BUILD_IN_PROGRESS;
            (index, state.builds[index].code.clone())
        };
        Ok(chosen.map(start).collect())
    }

    /// Takes the source or the binaries to `stage`.
    fn make(
        &self,
        stage: Stage,
        devices: &[Ref<Device>],
        options: &[u8],
        headers: Headers,
    ) -> Result<Result<()>> {
        let (bad_options, failure) = match stage {
            Stage::Executable => (CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE),
            _ => (CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE),
        };
        let begun = self.begin(devices)?;
        let parsed = parse_with_environment(options);
        let failure = if parsed.is_ok() { failure } else { bad_options };
        // The bitcode is portable, so one compilation serves all devices.
        let for_all = match parsed {
            Ok(parsed) => self
                .source()
                .map(|text| translate(text, parsed, headers, stage)),
            Err(cause) => Some(Err(format!("error: {cause}\n"))),
        };
        let mut state = self.state.lock();
        let mut succeeded = true;
        for (index, before) in begun {
            let binary = before.filter(|_| self.source().is_none());
            let from_binary = || Some(advance(Ok(binary.clone()?.program), stage));
            let outcome = for_all.clone().or_else(from_binary);
            let mut build =
                Build::ended(options, outcome.expect("a program has source or binaries"));
            succeeded &= build.code.is_some();
            build.code = build.code.or(binary);
            state.builds[index] = build;
        }
        Ok(ensure(succeeded, failure))
    }

    /// What this program gives to a link for `device`.
    fn linkable(&self, device: &Ref<Device>) -> Result<Option<Arc<rocclr::Program>>> {
        let Ok(index) = device::position(&self.devices, device) else {
            return Ok(None);
        };
        let build = &self.state.lock().builds[index];
        ensure(build.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION)?;
        let code = build
            .code
            .clone()
            .filter(|code| code.stage != Stage::Executable);
        Ok(code.map(|code| code.program))
    }
}

/// Calls back after an attempt, whatever came of it.
fn conclude(
    program: &Ref<Program>,
    done: Option<Callback<Notify>>,
    outcome: Result<()>,
) -> Result<()> {
    if let Some(done) = done {
        done.notify(program.handle());
    }
    outcome
}

pub fn build(
    program: Ref<Program>,
    devices: Vec<Ref<Device>>,
    options: Option<&[u8]>,
    done: Option<Callback<Notify>>,
) -> Result<()> {
    ensure(
        !matches!(program.origin, Origin::Link),
        CL_INVALID_OPERATION,
    )?;
    let outcome = program.make(
        Stage::Executable,
        &devices,
        options.unwrap_or_default(),
        Headers::default(),
    )?;
    conclude(&program, done, outcome)
}

pub fn compile(
    program: Ref<Program>,
    devices: Vec<Ref<Device>>,
    options: Option<&[u8]>,
    headers: Headers,
    done: Option<Callback<Notify>>,
) -> Result<()> {
    ensure(program.source().is_some(), CL_INVALID_OPERATION)?;
    let outcome = program.make(
        Stage::Object,
        &devices,
        options.unwrap_or_default(),
        headers,
    )?;
    conclude(&program, done, outcome)
}

/// A link that fails still gives a program, which holds the log.
pub fn link(
    context: Ref<Context>,
    devices: Vec<Ref<Device>>,
    options: Option<&[u8]>,
    inputs: Vec<Ref<Program>>,
    done: Option<Callback<Notify>>,
) -> Result<(cl_program, Result<()>)> {
    ensure(!inputs.is_empty(), CL_INVALID_VALUE)?;
    let devices = device::distinct(if devices.is_empty() {
        &context.devices
    } else {
        &devices
    });
    let options = options.unwrap_or_default();
    let parsed = LinkOptions::parse(options).map_err(|cause| {
        context.explain(cause);
        Error(CL_INVALID_LINKER_OPTIONS)
    })?;
    let stage = if parsed.library {
        Stage::Library
    } else {
        Stage::Executable
    };
    let mut builds = Vec::new();
    for device in &devices {
        device::position(&context.devices, device)?;
        let parts = inputs.iter().map(|input| input.linkable(device));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        let parts: Vec<_> = parts.iter().flatten().map(Arc::as_ref).collect();
        builds.push(match parts.len() {
            0 => Build::not_started(None),
            all if all == inputs.len() => {
                Build::ended(options, advance(rocclr::Program::link(&parts), stage))
            }
            _ => return Err(Error(CL_INVALID_OPERATION)),
        });
    }
    ensure(
        builds.iter().any(|build| build.status != CL_BUILD_NONE),
        CL_INVALID_OPERATION,
    )?;
    let succeeded = builds.iter().all(|build| build.status != CL_BUILD_ERROR);
    let program = Program::new(context, devices, Origin::Link, builds);
    // The callback may use and release the program, so the application owns it from here on.
    let handle = program.clone().into_handle();
    let outcome = conclude(&program, done, ensure(succeeded, CL_LINK_PROGRAM_FAILURE));
    Ok((handle, outcome))
}
