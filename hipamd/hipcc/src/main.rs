//! The HIP compiler driver: runs clang for the host and for the portable form, then links.

mod compile;
mod config;
mod options;
mod toolchain;

use anyhow::{Context, Result, ensure};
use compile::Compiler;
use options::{Goal, LinkItem, Options, Source};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;
use std::{env, fs, io, thread};
use toolchain::Toolchain;

const USAGE: &str = "\
Usage: hipcc [options] FILE...

Builds HIP programs that run on every device. Files ending in .hip, .cu, .cpp, .cxx and .cc are HIP.

  -o FILE              Write the result to FILE
  -c, -S, -E           Stop at the object, the host's assembly or the preprocessed source
  -shared              Link a shared library
  --genco              Write only the device code, for hipModuleLoad
  --offload-arch=NAME  Accepted; portable code is always embedded
  --version            Print the versions of HIP and clang

Other options go to clang. HIP_CLANG_PATH names the folder that holds it.
";

fn main() -> ExitCode {
    let mut words = env::args_os().map(|word| word.to_string_lossy().into_owned());
    let (name, outcome) = match words.next() {
        Some(program) if Path::new(&program).ends_with("hipconfig") => (
            "hipconfig",
            config::run(&words.collect::<Vec<_>>()).map(|()| true),
        ),
        _ => ("hipcc", run()),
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

/// Returns whether every run of clang succeeded.
fn run() -> Result<bool> {
    let mut options = Options::parse(env::args_os().skip(1))?;
    if options.help {
        print!("{USAGE}");
        return Ok(true);
    }
    let toolchain = Toolchain::find()?;
    if options.version {
        println!("HIP version: {}", config::version());
        return Ok(toolchain.clang().arg("--version").status()?.success());
    }
    if options.sources.is_empty() && !(options.has_link_inputs && options.goal == Goal::Link) {
        // What remains is a question for clang, such as `-v` or `-dumpmachine`.
        ensure!(!options.host.is_empty(), "no input files; see hipcc --help");
        return Ok(toolchain.clang().args(&options.host).status()?.success());
    }

    let scratch = tempfile::Builder::new().prefix("hipcc-").tempdir();
    let scratch = scratch.context("cannot create a temporary folder")?;
    let outputs: Vec<_> = (options.sources.iter().enumerate())
        .map(|(index, source)| {
            output_of(&options, source, scratch.path().join(format!("{index}.o")))
        })
        .collect();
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
    Ok(options.goal != Goal::Link || link(&toolchain, &options, &outputs)?)
}

fn output_of(options: &Options, source: &Source, temporary: PathBuf) -> Option<PathBuf> {
    let extension = match options.goal {
        Goal::Link => return Some(temporary),
        Goal::Syntax => return None,
        Goal::Preprocess => return options.output.clone(),
        Goal::Object => "o",
        Goal::Assembly => "s",
        Goal::Bundle => "co",
    };
    let name = Path::new(source.path.file_name().unwrap_or_default());
    options
        .output
        .clone()
        .or_else(|| Some(name.with_extension(extension)))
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
    // A source keeps three cores busy. Preprocessed sources share the standard output.
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let workers = if options.goal == Goal::Preprocess {
        1
    } else {
        cores.div_ceil(3)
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

fn link(toolchain: &Toolchain, options: &Options, objects: &[Option<PathBuf>]) -> Result<bool> {
    let mut command = toolchain.clang();
    for item in &options.link {
        match item {
            LinkItem::Argument(argument) => command.arg(argument),
            LinkItem::Compiled(index) => command.args(&objects[*index]),
        };
    }
    if let Some(output) = &options.output {
        command.arg("-o").arg(output);
    }
    if !options.link.contains(&LinkItem::Argument("-r".into())) {
        toolchain.link_runtime(&mut command)?;
    }
    Ok(command.status().context("cannot run clang")?.success())
}
