//! Builds, tests and packages clr-rs.

mod builtins;
mod deb;
mod dist;
mod host;
mod install;
mod options;
mod packages;
mod process;
mod shim;
mod stage;
mod tree;
mod workspace;

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use anyhow::{Result, bail};

use host::Purpose;
use options::{Options, Task, USAGE};
use tree::Tree;
use workspace::Workspace;

fn main() -> ExitCode {
    let options = match Options::parse(std::env::args_os().skip(1)) {
        Ok(options) => options,
        Err(error) => {
            eprint!("error: {error}\n\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    if let Err(error) = Workspace::locate().and_then(|workspace| perform(&workspace, &options)) {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn perform(workspace: &Workspace, options: &Options) -> Result<()> {
    let build = || {
        stage::build(workspace, options.rebuild).map_err(|error| host::explain(workspace, error))
    };
    let set_up_and_build = |purpose| {
        host::prepare(workspace, purpose, options.may_install)?;
        build()
    };
    match options.task {
        Task::Help => {
            print!("{USAGE}");
            Ok(())
        }
        Task::Build => build(),
        Task::Run => {
            build()?;
            run(workspace, &options.rest)
        }
        Task::Test if options.packages => {
            set_up_and_build(Purpose::PackageTests)?;
            dist::packages(workspace)?;
            let only = [
                "--package=clr-test-packages",
                "--",
                "--ignored",
                "--nocapture",
            ];
            test(workspace, &only, &options.rest)
        }
        Task::Test => {
            set_up_and_build(Purpose::Test)?;
            let names_crate = |argument: &OsString| {
                let argument = argument.to_string_lossy();
                argument.starts_with("-p") || argument.starts_with("--package")
            };
            match options.rest.iter().any(names_crate) {
                true => test(workspace, &[], &options.rest),
                false => test(workspace, &["--workspace"], &options.rest),
            }
        }
        Task::Bench => {
            if !options.rest.contains(&"--help".into()) {
                set_up_and_build(Purpose::Build)?;
            }
            let no_install = (!options.may_install).then(|| "--no-install".into());
            let arguments = options.rest.iter().cloned().chain(no_install);
            run_tool(workspace, "clr-bench", arguments)
        }
        Task::Conformance => {
            if !options.rest.contains(&"--help".into()) {
                build()?;
            }
            run_tool(workspace, "clr-conformance", options.rest.iter().cloned())
        }
        Task::Dist => {
            set_up_and_build(Purpose::Dist)?;
            dist::packages(workspace)?;
            dist::run_examples(workspace)
        }
        Task::Install => {
            let layout = install::Layout::new(&options.prefix, &options.libdir)?;
            build()?;
            layout
                .place(Tree::read(&workspace.stage())?)
                .write(&options.destdir)
        }
    }
}

/// Becomes `command`, so that its signals and exit status are the caller's to see.
fn run(workspace: &Workspace, command: &[OsString]) -> Result<()> {
    let error = Command::new(&command[0])
        .args(&command[1..])
        .envs(stage::environment(workspace)?)
        .exec();
    bail!("could not start {}: {error}", command[0].display())
}

fn test(workspace: &Workspace, selection: &[&str], rest: &[OsString]) -> Result<()> {
    let arguments = ["--no-fail-fast"]
        .iter()
        .chain(selection)
        .map(OsString::from);
    let cargo = workspace.cargo("test", arguments.chain(rest.iter().cloned()));
    let cargo = stage::select(workspace, cargo)?
        .env("CLR_SOURCE_DIR", &workspace.root)
        .env("CLR_DIST_DIR", workspace.dist())
        .env("CLR_CACHE_DIR", workspace.scratch("test-cache"));
    tree::clear(&workspace.scratch("test-cache"))?;
    process::run("pass the tests", &cargo)
}

/// Builds the program of one of the test crates, and runs it against the install tree.
fn run_tool(
    workspace: &Workspace,
    name: &str,
    arguments: impl Iterator<Item = OsString>,
) -> Result<()> {
    let cargo = workspace.cargo("build", ["--package", name]);
    process::run(&format!("build {name}"), &cargo)?;
    let tool = duct::cmd(workspace.artifact(name), arguments);
    process::run(&format!("finish {name}"), &stage::select(workspace, tool)?)
}
