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

type Compiled = rocclr::Result<Arc<rocclr::Program>>;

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
            hides_arguments: false,
            log,
            code,
        }
    }
}

/// Takes a program to `stage`. Only an executable must define all that it uses.
fn advance(program: Compiled, stage: Stage) -> Outcome {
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

fn compile_text(text: &[u8], options: CompileOptions, headers: Headers) -> Compiled {
    let mut args = features::clang_args(options.language);
    for extension in features::platform_extensions() {
        let definition = format!("-D{}", extension.0).into();
        if !args.contains(&definition) {
            args.push(definition);
        }
    }
    rocclr::Program::compile(&rocclr::Source {
        text: text.into(),
        args: [args, options.clang_args].concat(),
        headers: headers.0,
        directory: std::env::current_dir().unwrap_or("/".into()).into(),
    })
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
        let is_chosen = |&index: &usize| {
            let mut lineage = self.devices[index].lineage();
            devices.is_empty() || lineage.any(|device| devices.contains(device))
        };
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

    /// Compiles the source or the IL, if the program has either.
    fn compile(&self, options: CompileOptions, headers: Headers) -> Option<Compiled> {
        match &self.origin {
            Origin::Source(text) => Some(compile_text(text, options, headers)),
            Origin::Il(il) => Some(il.translate(options.asks_for_uniform_groups())),
            Origin::Binary | Origin::Link => None,
        }
    }

    /// Takes the source, the IL or the binaries to `stage`.
    fn make(
        &self,
        stage: Stage,
        devices: &[Ref<Device>],
        given: Option<&[u8]>,
        headers: Headers,
    ) -> Result<Result<()>> {
        let options = given.unwrap_or_default();
        let (bad_options, failure) = match stage {
            Stage::Executable => (CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE),
            _ => (CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE),
        };
        let begun = self.begin(devices)?;
        let parsed = parse_with_environment(options);
        let hides_arguments = given.is_some()
            && self.source().is_some()
            && parsed
                .as_ref()
                .is_ok_and(|parsed| !parsed.describes_arguments);
        let failure = if parsed.is_ok() { failure } else { bad_options };
        // The bitcode is portable, so one compilation serves all devices.
        let for_all = match parsed {
            Ok(parsed) => self
                .compile(parsed, headers)
                .map(|program| advance(program, stage)),
            Err(cause) => Some(Err(format!("error: {cause}\n"))),
        };
        let mut state = self.state.lock();
        let mut succeeded = true;
        for (index, before) in begun {
            let binary = before.filter(|_| !self.is_compilable());
            let from_binary = || Some(advance(Ok(binary.clone()?.program), stage));
            let outcome = for_all.clone().or_else(from_binary);
            let mut build =
                Build::ended(options, outcome.expect("a program has source or binaries"));
            build.hides_arguments = hides_arguments;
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
    let outcome = program.make(Stage::Executable, &devices, options, Headers::default())?;
    conclude(&program, done, outcome)
}

pub fn compile(
    program: Ref<Program>,
    devices: Vec<Ref<Device>>,
    options: Option<&[u8]>,
    headers: Headers,
    done: Option<Callback<Notify>>,
) -> Result<()> {
    ensure(program.is_compilable(), CL_INVALID_OPERATION)?;
    let outcome = program.make(Stage::Object, &devices, options, headers)?;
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
