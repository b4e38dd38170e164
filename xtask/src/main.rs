//! Builds, tests and packages clr-rs.

mod builtins;
mod bundle;
mod components;
mod crates;
mod dist;
mod emulator;
mod host;
mod install;
mod options;
mod package_tests;
mod packages;
mod process;
mod shim;
mod stage;
mod tree;
mod version;
mod workspace;

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use anyhow::{Result, bail, ensure};

use emulator::Suite;
use host::Purpose;
use options::{Options, Task, USAGE};
use packages::Description;
use workspace::{Workspace, variable};

/// Where the suites of one run share the executables that hipcc has built.
const TEST_PROGRAMS: &str = "test-programs";

/// The tests of both C interfaces, without those of the tools and those that fault on purpose, set
/// limits, measure, or need rounding modes or 80-bit numbers, which valgrind lacks.
const VALGRIND_TESTS: &str = "--test api --test spirv --test hip -- --skip a_failed_kernel \
    --skip amd_code:: --skip build_systems:: --skip endurance:: --skip hipcc:: --skip layouts:: \
    --skip process:: --skip toolchain:: --skip opengl --skip half_and_bfloat16 \
    --skip round_in_each_direction";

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
    let workspace = &match options.packaged {
        true => workspace.packaged()?,
        false => workspace.clone(),
    };
    let build = || {
        stage::build(workspace, options.rebuild).map_err(|error| host::explain(workspace, error))
    };
    let set_up_and_build = |purpose| {
        host::prepare(workspace, purpose, options.may_install)?;
        build()
    };
    // What goes before a command, so that it runs on the emulator if that was asked for.
    let wrapper = || match options.emulator {
        Some(gpus) => {
            ensure!(
                emulator::prepare(workspace, options.may_install)?,
                emulator::REMEDY
            );
            emulator::wrapper(workspace, gpus)
        }
        None => Ok(Vec::new()),
    };
    match options.task {
        Task::Help => {
            print!("{USAGE}");
            Ok(())
        }
        Task::Build => build(),
        Task::Run => {
            build()?;
            run(workspace, &[wrapper()?, options.rest.clone()].concat())
        }
        Task::Test if options.packages || options.debs => {
            let selection = package_tests::prepare(workspace, options)?;
            tree::clear(&workspace.scratch(TEST_PROGRAMS))?;
            let selection: Vec<_> = selection.iter().map(String::as_str).collect();
            test(workspace, &selection, &options.rest, None, &[])
        }
        Task::Test if options.valgrind => {
            set_up_and_build(Purpose::Test)?;
            test_under_valgrind(workspace, options)
        }
        Task::Test => {
            set_up_and_build(Purpose::Test)?;
            test_everywhere(workspace, options)
        }
        Task::Bench if options.emulator.is_some() => {
            set_up_and_build(Purpose::Build)?;
            // It starts the emulator itself, for each runtime in turn.
            wrapper()?;
            run_tool(workspace, "clr-bench-amd", Vec::new(), std::iter::empty())
        }
        Task::Bench => {
            if !options.rest.contains(&"--help".into()) {
                set_up_and_build(Purpose::Build)?;
            }
            let no_install = (!options.may_install).then(|| "--no-install".into());
            let arguments = options.rest.iter().cloned().chain(no_install);
            run_tool(workspace, "clr-bench", Vec::new(), arguments)
        }
        Task::Conformance => {
            if !options.rest.contains(&"--help".into()) {
                build()?;
            }
            run_tool(
                workspace,
                "clr-conformance",
                wrapper()?,
                options.rest.iter().cloned(),
            )
        }
        Task::Stress => {
            if !options.rest.contains(&"--help".into()) {
                set_up_and_build(Purpose::Build)?;
            }
            run_tool(
                workspace,
                "clr-stress",
                wrapper()?,
                options.rest.iter().cloned(),
            )
        }
        Task::Bundle => {
            set_up_and_build(Purpose::Build)?;
            bundle::run(workspace, &options.outside)
        }
        Task::Dist => dist::run(workspace, options),
        Task::Install => {
            let layout = install::Layout::new(&options.prefix, &options.libdir)?;
            build()?;
            let files = install::files(workspace, &Description::load(workspace)?)?;
            layout.place(files).write(&options.destdir)
        }
        Task::Version => version::run(workspace, &options.rest),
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

/// Runs the tests that are asked for. If that is all of them, the emulator's suites follow.
fn test_everywhere(workspace: &Workspace, options: &Options) -> Result<()> {
    let has_emulator = emulator::prepare(workspace, options.may_install)?;
    if !has_emulator {
        ensure!(options.emulator.is_none(), emulator::REMEDY);
        eprintln!("skipping hsa: {}", emulator::REMEDY);
    }
    renew_test_programs(workspace)?;
    let selection = crates(&options.rest);
    let emulated = options.emulator.map(|gpus| Suite {
        gpus,
        ..Default::default()
    });
    let mut outcome = Ok(());
    if emulated.is_none() || !options.rest.is_empty() {
        outcome = test(workspace, selection, &options.rest, emulated.as_ref(), &[]);
    }
    if has_emulator && options.rest.is_empty() {
        let is_wanted = |suite: &Suite| options.emulator.is_none_or(|gpus| gpus == suite.gpus);
        for suite in emulator::suites(workspace)?.into_iter().filter(is_wanted) {
            eprintln!(
                "With {} emulated GPUs: {}",
                suite.gpus,
                suite.arguments.join(" ")
            );
            let arguments: Vec<_> = suite.arguments.iter().map(OsString::from).collect();
            outcome = outcome.and(test(workspace, selection, &arguments, Some(&suite), &[]));
        }
    }
    outcome
}

fn test_under_valgrind(workspace: &Workspace, options: &Options) -> Result<()> {
    let valgrind = [("valgrind".into(), "valgrind".into())];
    host::provide(&valgrind.into(), options.may_install)?;
    renew_test_programs(workspace)?;
    let arguments = match options.rest.is_empty() {
        true => Vec::from_iter(VALGRIND_TESTS.split(' ').map(OsString::from)),
        false => options.rest.clone(),
    };
    let variables = [("CLR_TEST_VALGRIND", "1"), ("CLR_DEVICES", "cpu")];
    test(workspace, crates(&arguments), &arguments, None, &variables)
}

fn renew_test_programs(workspace: &Workspace) -> Result<()> {
    tree::clear(&workspace.scratch(TEST_PROGRAMS))?;
    Ok(std::fs::create_dir_all(workspace.scratch(TEST_PROGRAMS))?)
}

/// What selects all crates, unless the arguments for cargo name one.
fn crates(arguments: &[OsString]) -> &'static [&'static str] {
    let names_crate = |argument: &OsString| {
        let argument = argument.to_string_lossy();
        argument.starts_with("-p") || argument.starts_with("--package")
    };
    match arguments.iter().any(names_crate) {
        true => &[],
        false => &["--workspace"],
    }
}

fn test(
    workspace: &Workspace,
    selection: &[&str],
    rest: &[OsString],
    emulated: Option<&Suite>,
    variables: &[(&str, &str)],
) -> Result<()> {
    let mut arguments = vec![OsString::from("--no-fail-fast")];
    let mut variables = variables.to_vec();
    if let Some(suite) = emulated {
        // As a runner, the wrapper applies to the tests and not to the compiler.
        let runner = emulator::wrapper(workspace, suite.gpus)?;
        arguments.push(format!("--config=target.'cfg(unix)'.runner={runner:?}").into());
        variables.extend(
            variable("CLR_DEVICES")
                .is_none()
                .then_some(("CLR_DEVICES", "hsa")),
        );
        variables.extend(
            suite
                .variables
                .iter()
                .map(|(name, value)| (&**name, &**value)),
        );
    }
    arguments.extend(
        selection
            .iter()
            .map(OsString::from)
            .chain(rest.iter().cloned()),
    );
    // With duct, the setting of a variable that is made first wins.
    let cargo = variables.into_iter().rev().fold(
        workspace.cargo("test", arguments),
        |cargo, (name, value)| cargo.env(name, value),
    );
    let cargo = stage::select(workspace, cargo)?
        .env("CLR_SOURCE_DIR", &workspace.root)
        .env("CLR_DIST_DIR", workspace.dist())
        .env("CLR_TEST_REPOSITORIES", package_tests::folder(workspace))
        .env("CLR_TEST_PROGRAMS", workspace.scratch(TEST_PROGRAMS))
        .env("CLR_CACHE_DIR", workspace.scratch("test-cache"));
    tree::clear(&workspace.scratch("test-cache"))?;
    process::run("pass the tests", &cargo)
}

/// Builds the program of one of the test crates, and runs it against the install tree.
fn run_tool(
    workspace: &Workspace,
    name: &str,
    mut command: Vec<OsString>,
    arguments: impl Iterator<Item = OsString>,
) -> Result<()> {
    let cargo = workspace.cargo("build", ["--package", name]);
    process::run(&format!("build {name}"), &cargo)?;
    command.push(workspace.artifact(name).into());
    command.extend(arguments);
    let tool = duct::cmd(&command[0], &command[1..]);
    process::run(&format!("finish {name}"), &stage::select(workspace, tool)?)
}
