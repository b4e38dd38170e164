//! The HIP compiler driver: runs clang for the host and for the portable form, then links.

mod compile;
mod config;
mod dependencies;
mod flags;
mod link;
mod native;
mod options;
mod relocatable;
mod static_names;
mod toolchain;
mod variants;

use anyhow::{Context, Result, ensure};
use compile::Compiler;
use options::{Goal, Manner, Options, Sides, Source};
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;
use std::{env, fs, io, thread};
use tempfile::TempDir;
use toolchain::{Toolchain, Verbose};

const USAGE: &str = "\
Usage: hipcc [options] FILE...

Builds HIP programs that run on every device. Files ending in .hip, .cu, .cpp, .cxx and .cc are HIP.

  -o FILE              Write the result to FILE
  -c, -S, -E           Stop at the object, the host's assembly or the preprocessed source
  -shared              Link a shared library
  --emit-static-lib    Make a static library
  -fgpu-rdc            Let device code span sources; needed to compile and to link
  --genco              Write only the device code, for hipModuleLoad
  --offload-arch=NAME  Add code for gfxNNN, sm_NN or the `native` GPUs to the portable code
  --save-temps         Keep the intermediate files
  --version            Print the versions of HIP and clang

Other options go to clang. HIP_CLANG_PATH names the folder that holds it.
";

fn main() -> ExitCode {
    let program = PathBuf::from(env::args_os().next().unwrap_or_default());
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let outcome = match &*name {
        "hipconfig" => {
            let words = arguments.iter().map(|word| word.to_string_lossy().into());
            config::run(&words.collect::<Vec<_>>()).map(|()| true)
        }
        "clang++" | "amdclang++" => Options::parse(Manner::ClangCxx, arguments).and_then(run),
        "clang" | "amdclang" => Options::parse(Manner::ClangC, arguments).and_then(run),
        _ => with_appended_flags(arguments).and_then(run),
    };
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("{name}: error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Parses hipcc's arguments, and what the environment adds for the steps that they ask for.
fn with_appended_flags(mut arguments: Vec<OsString>) -> Result<Options> {
    if Verbose::Arguments.is_on() {
        eprintln!("hipcc-args: {}", toolchain::quoted(&arguments));
    }
    let given = Options::parse(Manner::Hipcc, arguments.clone())?;
    let compiles = !given.sources.is_empty();
    let links = given.goal == Goal::Link && (compiles || given.has_link_inputs);
    for (applies, variable) in [
        (compiles, "HIPCC_COMPILE_FLAGS_APPEND"),
        (links, "HIPCC_LINK_FLAGS_APPEND"),
    ] {
        let text = env::var_os(variable).filter(|_| applies);
        let words = shlex::bytes::split(text.unwrap_or_default().as_bytes());
        let words = words.with_context(|| format!("{variable} has an unclosed quote"))?;
        arguments.extend(words.into_iter().map(OsString::from_vec));
    }
    Options::parse(Manner::Hipcc, arguments)
}

/// Returns whether every run of clang succeeded.
fn run(mut options: Options) -> Result<bool> {
    let is_hipcc = options.manner == Manner::Hipcc;
    if options.help && is_hipcc {
        print!("{USAGE}");
        return Ok(true);
    }
    let toolchain = Toolchain::find(options.manner)?;
    if options.version && is_hipcc {
        println!("HIP version: {}", config::version());
        println!("clr-rs version: {}", rocclr_version::PROJECT);
    }
    if options.version || options.help {
        let question = if options.help { "--help" } else { "--version" };
        return toolchain::run(toolchain.clang().arg(question));
    }
    if options.has("-v") {
        // CMake takes the prefix and the default architecture from lines of these forms.
        let (prefix, version) = (toolchain::prefix()?, config::version());
        eprintln!(
            "Found HIP installation: {}, version {version}",
            prefix.display()
        );
        eprintln!("Device code: -target-cpu amdgcnspirv (portable)");
    }
    if options.sources.is_empty() && !(options.has_link_inputs && options.goal == Goal::Link) {
        // What remains is a question for clang, such as `-v` or `-dumpmachine`.
        ensure!(!options.host.is_empty(), "no input files; see hipcc --help");
        return toolchain::run(toolchain.clang().args(&options.host));
    }

    let scratch = scratch()?;
    let outputs: Vec<_> = (options.sources.iter().enumerate())
        .map(|(index, source)| output_of(&options, source, &scratch.path().join(index.to_string())))
        .collect::<Result<_>>()?;
    for source in options
        .sources
        .iter_mut()
        .filter(|source| source.path == Path::new("-"))
    {
        // Each run of clang needs its own reading of the standard input.
        source.path = scratch.path().join("stdin");
        io::copy(&mut io::stdin(), &mut fs::File::create(&source.path)?)?;
    }
    if !options.sources.is_empty() && !compile_all(&toolchain, &options, &outputs)? {
        return Ok(false);
    }
    let objects: Vec<_> = outputs.into_iter().flatten().collect();
    Ok(options.goal != Goal::Link || link::link(&toolchain, &options, &objects)?)
}

fn scratch() -> Result<TempDir> {
    TempDir::with_prefix("hipcc-").context("cannot create a temporary folder")
}

/// Where a source's result goes. An object for the link goes into the new folder `temporary`.
fn output_of(options: &Options, source: &Source, temporary: &Path) -> Result<Option<PathBuf>> {
    let device = options.sides == Sides::Device;
    let extension = match options.goal {
        Goal::Link => {
            fs::create_dir(temporary)?;
            return Ok(Some(temporary.join(source.namesake("o"))));
        }
        Goal::Syntax => return Ok(None),
        Goal::Preprocess => return Ok(options.output.clone()),
        Goal::Object if options.unbundled => "bc",
        Goal::Object if device => "co",
        Goal::Object => "o",
        Goal::Assembly if device || options.unbundled => "ll",
        Goal::Assembly => "s",
    };
    let named = options.output.clone();
    Ok(named.or_else(|| Some(source.namesake(extension))))
}

fn compile_all(
    toolchain: &Toolchain,
    options: &Options,
    outputs: &[Option<PathBuf>],
) -> Result<bool> {
    let compiler = Compiler::new(toolchain, options)?;
    let jobs = Mutex::new(options.sources.iter().zip(outputs));
    let next = || jobs.lock().expect("taking a job does not panic").next();
    let work = || {
        let mut succeeded = true;
        while let Some((source, output)) = next() {
            let exists = source.path.metadata();
            exists.with_context(|| format!("cannot read {}", source.path.display()))?;
            succeeded &= compiler.compile(source, output.as_deref())?;
        }
        anyhow::Ok(succeeded)
    };
    // A source keeps two cores busy. Preprocessed sources share the standard output.
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let workers = if options.goal == Goal::Preprocess {
        1
    } else {
        cores.div_ceil(2)
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..workers.min(outputs.len()))
            .map(|_| scope.spawn(work))
            .collect();
        workers.into_iter().try_fold(true, |succeeded, worker| {
            Ok(worker.join().expect("compiling does not panic")? && succeeded)
        })
    })
}
