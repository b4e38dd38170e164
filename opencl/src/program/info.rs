//! Queries of programs and their builds.

use super::{Build, Program, binary};
use crate::boundary::{Query, Ref};
use crate::device::{self, Device};
use crate::error::{Error, INVALID_VALUE, Result};
use opencl_sys::*;

/// Bytes in no known encoding, as a C string.
fn terminated(bytes: &[u8]) -> Vec<u8> {
    [bytes, b"\0"].concat()
}

pub fn program(program: Ref<Program>, name: cl_program_info, query: Query) -> Result<()> {
    let builds = &program.state.lock().builds;
    let binaries = || {
        let codes = builds.iter().map(|build| build.code.as_ref());
        codes.map(|code| {
            code.map_or(Vec::new(), |code| {
                binary::encode(code.stage, code.program.bitcode())
            })
        })
    };
    let executable = || {
        builds
            .iter()
            .find_map(Build::executable)
            .ok_or(Error(CL_INVALID_PROGRAM_EXECUTABLE))
    };
    match name {
        CL_PROGRAM_REFERENCE_COUNT => query.answer(program.retain_count()),
        CL_PROGRAM_CONTEXT => query.answer(&program.context),
        CL_PROGRAM_NUM_DEVICES => query.answer(program.devices.len() as cl_uint),
        CL_PROGRAM_DEVICES => query.answer(&program.devices),
        CL_PROGRAM_SOURCE => query.answer(terminated(program.source().unwrap_or_default())),
        CL_PROGRAM_IL => query.answer(program.il().map_or(&[][..], |il| &il.given)),
        CL_PROGRAM_BINARY_SIZES => {
            query.answer(binaries().map(|binary| binary.len()).collect::<Vec<_>>())
        }
        CL_PROGRAM_BINARIES => query.answer_through_pointers(&binaries().collect::<Vec<_>>()),
        CL_PROGRAM_NUM_KERNELS => query.answer(executable()?.info().kernels.len()),
        CL_PROGRAM_KERNEL_NAMES => {
            let names = executable()?
                .info()
                .kernels
                .iter()
                .map(|kernel| &*kernel.name);
            query.answer(names.collect::<Vec<_>>().join(";"))
        }
        CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => {
            executable()?;
            query.answer(false)
        }
        _ => Err(INVALID_VALUE),
    }
}

pub fn build(
    program: Ref<Program>,
    device: Ref<Device>,
    name: cl_program_build_info,
    query: Query,
) -> Result<()> {
    let index = device::position(&program.devices, &device)?;
    let build = &program.state.lock().builds[index];
    match name {
        CL_PROGRAM_BUILD_STATUS => query.answer(build.status),
        CL_PROGRAM_BUILD_OPTIONS => query.answer(terminated(&build.options)),
        CL_PROGRAM_BUILD_LOG => query.answer(&build.log),
        CL_PROGRAM_BINARY_TYPE => {
            let stage = build
                .code
                .as_ref()
                .map(|code| code.stage as cl_program_binary_type);
            query.answer(stage.unwrap_or(CL_PROGRAM_BINARY_TYPE_NONE))
        }
        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => {
            let codes = build.code.iter();
            let variables = codes.flat_map(|code| &code.program.info().variables);
            query.answer(variables.map(|it| it.size as usize).sum::<usize>())
        }
        _ => Err(INVALID_VALUE),
    }
}
