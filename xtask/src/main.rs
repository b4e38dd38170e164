//! Builds, tests and packages clr-rs.

mod builtins;
mod process;
mod shim;
mod stage;
mod tree;
mod workspace;

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail};
use lexopt::prelude::*;

use builtins::Rebuild;
use workspace::Workspace;

const USAGE: &str = "\
Usage: cargo xtask TASK [OPTIONS]

Tasks:
  build             Lay out the install tree in target/stage
  run -- COMMAND    Build, then run COMMAND against the install tree

Options:
  --keep-builtins   Keep the builtin library when only the compiler has changed
";

fn main() -> ExitCode {
    match dispatch() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch() -> Result<()> {
    let mut parser = lexopt::Parser::from_env();
    let mut task = None;
    let mut rebuild = Rebuild::OnAnyChange;
    let mut rest = Vec::new();
    while let Some(argument) = parser.next()? {
        match argument {
            Short('h') | Long("help") => {
                print!("{USAGE}");
                return Ok(());
            }
            Long("keep-builtins") => rebuild = Rebuild::OnSourceChange,
            Value(name) if task.is_none() => task = Some(name.string()?),
            Value(first) => rest = [first].into_iter().chain(parser.raw_args()?).collect(),
            other => bail!("{}\n\n{USAGE}", other.unexpected()),
        }
    }
    let workspace = Workspace::locate()?;
    match task.as_deref() {
        Some("build") => stage::build(&workspace, rebuild),
        Some("run") => run(&workspace, rebuild, &rest),
        _ => bail!("name a task\n\n{USAGE}"),
    }
}

fn run(workspace: &Workspace, rebuild: Rebuild, command: &[OsString]) -> Result<()> {
    let (program, arguments) = command
        .split_first()
        .context("name a command: cargo xtask run -- COMMAND")?;
    stage::build(workspace, rebuild)?;
    let error = Command::new(program)
        .args(arguments)
        .envs(stage::environment(workspace)?)
        .exec();
    bail!("could not start {}: {error}", program.display())
}
