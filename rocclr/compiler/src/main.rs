//! The compiler process: the only part of clr-rs that loads clang and LLVM.

mod amdgpu;
mod builtins;
mod cfg;
mod clang;
mod cpu;
mod cxx;
mod dump;
mod frontend;
mod gpu;
mod llvm;
mod nvptx;
mod portable;
mod server;
mod spirv;

use std::path::Path;
use std::process::ExitCode;

const USAGE: &str = "usage: clr-compiler serve
       clr-compiler build-builtins SOURCE_FOLDER LIBCLC_FILE OUTPUT_FOLDER
The runtime and the build start this program; it is not meant to be run by hand.";

fn main() -> ExitCode {
    llvm::set_options();
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let outcome = match &args[..] {
        [command] if command == "serve" => server::serve(),
        [command, sources, libclc, output] if command == "build-builtins" => {
            builtins::build(Path::new(sources), Path::new(libclc), Path::new(output))
        }
        _ => Err(anyhow::anyhow!(USAGE)),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("clr-compiler: {error:#}");
            ExitCode::FAILURE
        }
    }
}
