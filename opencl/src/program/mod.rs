//! Programs, with the state of their build for each device.

pub mod binary;
pub mod build;
pub mod il;
pub mod info;
pub mod options;

use crate::boundary::{FromC, Out, Ref, array, object, text};
use crate::context::Context;
use crate::device::{self, Device};
use crate::error::{Error, INVALID_VALUE, Result, ensure};
use binary::Stage;
use opencl_sys::*;
use parking_lot::Mutex;
use std::ffi::c_char;
use std::sync::Arc;

pub struct Program {
    pub context: Ref<Context>,
    devices: Vec<Ref<Device>>,
    origin: Origin,
    state: Mutex<State>,
}
object!(Program, CL_INVALID_PROGRAM);

enum Origin {
    Source(Vec<u8>),
    Il(il::Il),
    Binary,
    Link,
}

struct State {
    /// One for each of `Program::devices`.
    builds: Vec<Build>,
    /// The number of [`Attachment`]s.
    attached: usize,
}

#[derive(Clone)]
struct Build {
    status: cl_build_status,
    options: Vec<u8>,
    /// Its source was compiled with options, and none asks for information on arguments.
    hides_arguments: bool,
    log: String,
    code: Option<Code>,
}

#[derive(Clone)]
struct Code {
    stage: Stage,
    program: Arc<rocclr::Program>,
}

impl Build {
    fn not_started(code: Option<Code>) -> Self {
        Self {
            status: CL_BUILD_NONE,
            options: Vec::new(),
            hides_arguments: false,
            log: String::new(),
            code,
        }
    }

    /// An executable binary serves without a build, which applications often leave out.
    fn executable(&self) -> Option<&Arc<rocclr::Program>> {
        let code = self.code.as_ref()?;
        (matches!(self.status, CL_BUILD_SUCCESS | CL_BUILD_NONE) && code.stage == Stage::Executable)
            .then_some(&code.program)
    }
}

impl Program {
    fn new(
        context: Ref<Context>,
        devices: Vec<Ref<Device>>,
        origin: Origin,
        builds: Vec<Build>,
    ) -> Ref<Self> {
        Ref::new(Self {
            context,
            devices,
            origin,
            state: Mutex::new(State {
                builds,
                attached: 0,
            }),
        })
    }

    /// A program for all devices of the context.
    fn unbuilt(context: Ref<Context>, origin: Origin) -> Ref<Self> {
        let devices = context.devices.clone();
        let builds = vec![Build::not_started(None); devices.len()];
        Self::new(context, devices, origin, builds)
    }

    fn source(&self) -> Option<&[u8]> {
        match &self.origin {
            Origin::Source(text) => Some(text),
            _ => None,
        }
    }

    fn il(&self) -> Option<&il::Il> {
        match &self.origin {
            Origin::Il(il) => Some(il),
            _ => None,
        }
    }

    fn is_compilable(&self) -> bool {
        matches!(self.origin, Origin::Source(_) | Origin::Il(_))
    }

    pub fn hides_arguments(&self) -> bool {
        self.state
            .lock()
            .builds
            .iter()
            .any(|build| build.hides_arguments)
    }

    pub fn devices(&self) -> &[Ref<Device>] {
        &self.devices
    }
}

/// A kernel's hold on its program, which cannot be built again while one exists.
pub struct Attachment(Ref<Program>);

impl Attachment {
    pub fn new(program: Ref<Program>) -> Self {
        program.state.lock().attached += 1;
        Self(program)
    }

    pub fn program(&self) -> &Ref<Program> {
        &self.0
    }

    /// The devices that have an executable, each with it. There is at least one.
    pub fn executables(&self) -> Result<Vec<(Ref<Device>, Arc<rocclr::Program>)>> {
        let state = self.0.state.lock();
        let builds = self.0.devices.iter().zip(&state.builds);
        let found: Vec<_> = builds
            .filter_map(|(device, build)| Some((device.clone(), build.executable()?.clone())))
            .collect();
        ensure(!found.is_empty(), CL_INVALID_PROGRAM_EXECUTABLE)?;
        Ok(found)
    }
}

impl Drop for Attachment {
    fn drop(&mut self) {
        self.0.state.lock().attached -= 1;
    }
}

/// The strings of `clCreateProgramWithSource`, joined.
pub struct SourceText(Vec<u8>);

impl FromC<(cl_uint, *mut *const c_char, *const usize)> for SourceText {
    unsafe fn from_c(
        (count, strings, lengths): (cl_uint, *mut *const c_char, *const usize),
    ) -> Result<Self> {
        ensure(count > 0, CL_INVALID_VALUE)?;
        // SAFETY: passed on from the caller.
        let (strings, lengths) = unsafe { (array(count, strings)?, array(count, lengths).ok()) };
        let mut joined = Vec::new();
        for (index, &string) in strings.iter().enumerate() {
            // SAFETY: a string has the given length, or else a terminator.
            let part = unsafe {
                match lengths.map(|lengths| lengths[index]) {
                    Some(length @ 1..) if !string.is_null() => {
                        std::slice::from_raw_parts(string.cast(), length)
                    }
                    _ => text(string).ok_or(INVALID_VALUE)?,
                }
            };
            // Applications count the terminator, and join files that each have a byte-order mark.
            let part = part
                .strip_prefix(b"\xEF\xBB\xBF")
                .filter(|_| index > 0)
                .unwrap_or(part);
            let padding = part.iter().rev().take_while(|&&byte| byte == 0).count();
            joined.extend(&part[..part.len() - padding]);
        }
        Ok(Self(joined))
    }
}

pub fn from_source(context: Ref<Context>, source: SourceText) -> Result<Ref<Program>> {
    Ok(Program::unbuilt(context, Origin::Source(source.0)))
}

/// One column of the arrays of `clCreateProgramWithBinary`.
pub struct GivenBinary<'a> {
    device: Ref<Device>,
    /// Empty for a null pointer.
    bytes: &'a [u8],
    status: Out<cl_int>,
}

type BinaryArguments = (
    cl_uint,
    *const cl_device_id,
    *const usize,
    *mut *const u8,
    *mut cl_int,
);

impl FromC<BinaryArguments> for Vec<GivenBinary<'_>> {
    unsafe fn from_c(
        (count, devices, lengths, binaries, statuses): BinaryArguments,
    ) -> Result<Self> {
        // SAFETY: the arrays have `count` elements, and each binary has its length.
        unsafe {
            let devices: Vec<Ref<Device>> = FromC::from_c((count, devices))?;
            let (lengths, binaries) = (array(count, lengths)?, array(count, binaries)?);
            let column = |(index, device)| GivenBinary {
                device,
                bytes: match binaries[index] {
                    start if <*const u8>::is_null(start) => &[],
                    start => std::slice::from_raw_parts(start, lengths[index]),
                },
                status: Out::new(if statuses.is_null() {
                    statuses
                } else {
                    statuses.add(index)
                }),
            };
            Ok(devices.into_iter().enumerate().map(column).collect())
        }
    }
}

fn load(context: &Context, bytes: &[u8]) -> Result<Build> {
    ensure(!bytes.is_empty(), CL_INVALID_VALUE)?;
    let (stage, bitcode) = binary::decode(bytes).map_err(|cause| {
        context.explain(cause);
        Error(CL_INVALID_BINARY)
    })?;
    let program = rocclr::Program::from_bitcode(bitcode.to_vec()).map_err(|error| {
        context.report(error);
        Error(CL_INVALID_BINARY)
    })?;
    Ok(Build::not_started(Some(Code { stage, program })))
}

pub fn from_binaries(context: Ref<Context>, given: Vec<GivenBinary>) -> Result<Ref<Program>> {
    ensure(!given.is_empty(), CL_INVALID_VALUE)?;
    let devices: Vec<_> = given.iter().map(|binary| binary.device.clone()).collect();
    for device in &devices {
        device::position(&context.devices, device)?;
    }
    // Every binary gets its status, also after one has failed.
    let mut builds = Vec::new();
    for binary in &given {
        let build = load(&context, binary.bytes);
        binary
            .status
            .set(build.as_ref().map_or_else(|error| error.0, |_| CL_SUCCESS));
        builds.push(build);
    }
    let builds = builds.into_iter().collect::<Result<_>>()?;
    Ok(Program::new(context, devices, Origin::Binary, builds))
}
