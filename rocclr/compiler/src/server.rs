//! Answers the runtime's requests on the socket that is standard input.

use crate::llvm::{self, Machine, Module};
use crate::{amdgpu, builtins, clang, cpu, cxx, frontend, nvptx, portable, spirv};
use anyhow::{Context, Result};
use rocclr_format::layout;
use rocclr_format::protocol::{self, Input, InputState, Output, Request, Response};
use rocclr_format::target::Target;
use std::cell::Cell;
use std::ffi::OsStr;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Duration;

/// Programs build in bursts, and between them this process's memory is better given back.
const IDLE_LIMIT: Duration = Duration::from_secs(10);

/// Clang recurses on deeply nested expressions.
const STACK_SIZE: usize = 256 << 20;

/// The files that every result depends on.
static TOOLS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let libraries = [
        llvm_sys::core::LLVMContextCreate as *const (),
        clang::address(),
    ];
    let libraries = libraries.into_iter().filter_map(layout::file_holding);
    libraries.chain(builtins::files()).collect()
});

pub fn serve() -> Result<()> {
    // SAFETY: nothing here uses a descriptor that the application has left open across `exec`.
    // Holding one would keep its pipe or lock alive, and leave us fewer.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) };
    let socket = UnixStream::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    socket
        .set_read_timeout(Some(IDLE_LIMIT))
        .context("standard input is not the runtime's socket")?;
    std::thread::Builder::new()
        .stack_size(STACK_SIZE)
        .spawn(move || {
            let served = std::panic::catch_unwind(|| {
                while let Ok(request) = protocol::receive(&socket) {
                    // The answer goes out before the context is torn down.
                    if llvm::with_context(|| protocol::send(&socket, &respond(request))).is_err() {
                        break;
                    }
                }
            });
            exit(served.is_err().into())
        })?;
    // Stop at once when the application goes, even in the middle of a job.
    let mut hangup = libc::pollfd {
        fd: 0,
        events: libc::POLLRDHUP,
        revents: 0,
    };
    // SAFETY: the pointer is to one live `pollfd`.
    while unsafe { libc::poll(&mut hangup, 1, -1) } < 1 {}
    exit(0)
}

/// Ends the process without LLVM's destructors, which another thread may be racing.
fn exit(status: i32) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(status) }
}

fn respond(request: Request) -> Response {
    let mut output =
        answer(request).map_err(|error| match error.downcast::<clang::Diagnostics>() {
            Ok(diagnostics) => diagnostics.0,
            Err(error) => format!("error: {error:#}\n"),
        })?;
    output.inputs.extend(TOOLS.iter().map(|path| stamped(path)));
    Ok(output)
}

fn stamped(path: &Path) -> Input {
    Input {
        path: path.into(),
        state: InputState::stamp(path),
    }
}

/// A machine takes a while to set up, and requests are usually for the same one.
fn machine(target: &Target) -> Result<Rc<Machine>> {
    thread_local! {
        static LAST: Cell<Option<(Target, Rc<Machine>)>> = const { Cell::new(None) };
    }
    let machine = match (LAST.take(), target) {
        (Some((last, machine)), _) if last == *target => machine,
        (_, Target::Cpu { .. }) => cpu::machine()?.into(),
        (_, &Target::Nvptx { sm, driver }) => nvptx::machine(sm, driver)?.into(),
        (_, Target::Amdgpu { id, wave_size }) => amdgpu::machine(id, *wave_size)?.into(),
    };
    LAST.set(Some((target.clone(), Rc::clone(&machine))));
    Ok(machine)
}

/// Opens a part of a link, which may also be text.
fn open_part(part: &[u8]) -> Result<Module> {
    match std::str::from_utf8(part) {
        Ok(text) => {
            portable::open(&Module::from_text(text.trim_end_matches('\0').as_bytes())?.bitcode())
        }
        Err(_) => portable::open(part),
    }
}

fn answer(request: Request) -> Result<Output> {
    let described = |module: &Module, output: Output| {
        Ok(Output {
            info: portable::describe(module)?,
            ..output
        })
    };
    let finished = |module: &Module, output: Output| {
        let code = module.bitcode();
        described(module, Output { code, ..output })
    };
    let depending_on = |tool: &OsStr| Output {
        inputs: vec![stamped(tool.as_ref())],
        ..Output::default()
    };
    match request {
        Request::Compile(source) => {
            let (module, output) = frontend::compile_program(&source)?;
            finished(&module, output)
        }
        Request::Precompile(prelude) => cxx::precompile(&prelude),
        Request::CompileCxx {
            source,
            precompiled,
        } => {
            let (module, output) = cxx::compile(&source, &precompiled)?;
            finished(&module, output)
        }
        Request::Translate(il) => {
            let output = depending_on(&il.translator);
            finished(&spirv::translate(&il)?, output)
        }
        Request::Identify(translator) => Ok(Output {
            code: spirv::release(translator.as_ref())?.to_le_bytes().into(),
            ..depending_on(&translator)
        }),
        Request::Link(parts) => {
            let mut modules = parts.iter().map(|part| open_part(part));
            let module = modules.next().context("there is nothing to link")??;
            modules.try_for_each(|other| module.link(other?))?;
            module.verify()?;
            finished(&module, Output::default())
        }
        Request::Expose { bitcode, names } => {
            let module = portable::open(&bitcode)?;
            let variables = names.iter().filter_map(|name| module.variable(name));
            variables.for_each(cxx::expose);
            finished(&module, Output::default())
        }
        Request::Describe(bitcode) => {
            let module = portable::open(&bitcode)?;
            module.verify()?;
            described(&module, Output::default())
        }
        Request::Lower {
            bitcode,
            unit,
            target,
        } => {
            let machine = machine(&target)?;
            let module = portable::open_for(&bitcode, &unit)?;
            let part = portable::extract(module, &unit, &target, &machine)?;
            let code = match target {
                Target::Cpu { path, .. } => cpu::lower(part, &machine, path),
                Target::Nvptx { .. } => nvptx::lower(part, &machine),
                Target::Amdgpu { id, wave_size } => amdgpu::lower(part, &machine, &id, wave_size),
            }?;
            Ok(Output {
                code,
                ..Output::default()
            })
        }
    }
}
