//! The command line.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use lexopt::prelude::*;

use crate::builtins::Rebuild;
use crate::dist::Format;

pub const USAGE: &str = "\
Usage: cargo xtask TASK [OPTIONS]

Tasks:
  build               Lay out the install tree in target/stage
  run -- COMMAND      Build, then run COMMAND against the install tree
  test [-- ARGS]      Set up, build and run the tests; ARGS go to `cargo test`
  bench [ARGS]        Set up, build and time kernels beside other runtimes (see `bench --help`)
  conformance ARGS    Build, then run a built Khronos test suite (see `conformance --help`)
  stress ARGS         Set up, build and run a long stress test (see `stress --help`)
  bundle              Gather the GPU tests and benchmarks in target/bundle, for another host
  dist                Set up, build, write the packages to target/dist and run two examples
  install             Build, then copy the install tree to a prefix
  version [ACTION]    Show the versions, or: check, bump major|minor|patch, set KEY VALUE, sync

Options:
  --emulator GPUS     Use 1 or 2 emulated AMD GPUs (run, test, conformance, stress). `bench` then
                      compares the cost of HIP's calls with AMD's runtime
  --keep-builtins     Keep the builtin library when only the compiler has changed (build, run,
                      test, bench, conformance, stress)
  --no-install        List missing system packages and stop, instead of installing them (test,
                      bench, stress, bundle, dist)
  --packaged          Build as for packages: reproducibly, with line tables (build, run, install)
  --packages          Make the packages and test those instead (test)
  --debs              Only make debs quickly and use them in a clean Debian root (test)
  --valgrind          Run the tests of the C interfaces under valgrind, on the CPU (test)
  --format LIST       Any of deb,rpm,tar,nix. Default: all that can be made here (dist,
                      test --packages)
  --quick             Package what `build` makes, and compress it less (dist, test --packages)
  --sign KEY          Sign with this key of GnuPG (dist)
  --nixpkgs FLAKE     Use this nixpkgs instead of the locked one (dist)
  --with DIR          Add a folder of programs that are already built (bundle)
  --prefix DIR        Default: /usr/local (install)
  --libdir DIR        Default: lib, below the prefix (install)
  --destdir DIR       Write below DIR instead of / (install)
";

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Help,
    Build,
    Run,
    Test,
    Bench,
    Conformance,
    Stress,
    Bundle,
    Dist,
    Install,
    Version,
}

pub struct Options {
    pub task: Task,
    pub rebuild: Rebuild,
    pub may_install: bool,
    pub packaged: bool,
    pub packages: bool,
    pub debs: bool,
    pub valgrind: bool,
    /// Empty unless some were named.
    pub formats: BTreeSet<Format>,
    pub quick: bool,
    pub key: Option<String>,
    pub nixpkgs: Option<String>,
    /// How many emulated GPUs to use.
    pub emulator: Option<u8>,
    pub outside: Vec<PathBuf>,
    pub prefix: PathBuf,
    pub libdir: PathBuf,
    pub destdir: PathBuf,
    /// What is handed on to another program.
    pub rest: Vec<OsString>,
}

impl Options {
    pub fn parse(mut arguments: impl Iterator<Item = OsString>) -> Result<Self> {
        use Task::*;
        let task = match &*arguments.next().unwrap_or_default().to_string_lossy() {
            "help" | "--help" | "-h" => Help,
            "build" => Build,
            "run" => Run,
            "test" => Test,
            "bench" => Bench,
            "conformance" => Conformance,
            "stress" => Stress,
            "bundle" => Bundle,
            "dist" => Dist,
            "install" => Install,
            "version" => Version,
            "" => bail!("name a task"),
            other => bail!("there is no task `{other}`"),
        };
        let mut options = Self {
            task,
            rebuild: Rebuild::OnAnyChange,
            may_install: true,
            packaged: false,
            packages: false,
            debs: false,
            valgrind: false,
            formats: BTreeSet::new(),
            quick: false,
            key: None,
            nixpkgs: None,
            emulator: None,
            outside: Vec::new(),
            prefix: "/usr/local".into(),
            libdir: "lib".into(),
            destdir: "/".into(),
            rest: Vec::new(),
        };
        let mut parser = lexopt::Parser::from_args(arguments);
        while let Some(argument) = parser.next()? {
            match (task, argument) {
                (Build | Run | Test | Bench | Conformance | Stress, Long("keep-builtins")) => {
                    options.rebuild = Rebuild::OnSourceChange
                }
                (Test | Bench | Stress | Bundle | Dist, Long("no-install")) => {
                    options.may_install = false
                }
                (Run | Test | Bench | Conformance | Stress, Long("emulator")) => {
                    let gpus = parser.value()?.parse()?;
                    ensure!(
                        matches!(gpus, 1 | 2),
                        "the emulator has 1 or 2 GPUs, not {gpus}"
                    );
                    options.emulator = Some(gpus)
                }
                (Build | Run | Install, Long("packaged")) => options.packaged = true,
                (Test, Long("packages")) => options.packages = true,
                (Test, Long("debs")) => options.debs = true,
                (Test, Long("valgrind")) => options.valgrind = true,
                (Test | Dist, Long("format")) => {
                    for name in parser.value()?.string()?.split(',') {
                        options.formats.insert(Format::named(name)?);
                    }
                }
                (Test | Dist, Long("quick")) => options.quick = true,
                (Dist, Long("sign")) => options.key = Some(parser.value()?.string()?),
                (Dist, Long("nixpkgs")) => options.nixpkgs = Some(parser.value()?.string()?),
                (Bundle, Long("with")) => options.outside.push(parser.value()?.into()),
                (Install, Long("prefix")) => options.prefix = parser.value()?.into(),
                (Install, Long("libdir")) => options.libdir = parser.value()?.into(),
                (Install, Long("destdir")) => options.destdir = parser.value()?.into(),
                (Run | Test, Value(first)) => {
                    options.rest = [first].into_iter().chain(parser.raw_args()?).collect()
                }
                (Bench | Conformance | Stress | Version, Value(value)) => options.rest.push(value),
                (Bench | Conformance | Stress, Long(name)) => {
                    options.rest.push(format!("--{name}").into());
                    options.rest.extend(parser.optional_value());
                }
                (_, Short('h') | Long("help")) => options.task = Help,
                (_, other) => bail!(other.unexpected()),
            }
        }
        ensure!(
            options.task != Run || !options.rest.is_empty(),
            "name a command to run"
        );
        ensure!(
            options.task != Test
                || options.packages
                || !options.quick && options.formats.is_empty(),
            "--format and --quick go with --packages"
        );
        ensure!(
            !(options.packages && options.debs),
            "choose one of --packages and --debs"
        );
        ensure!(
            !options.valgrind || !options.packages && !options.debs && options.emulator.is_none(),
            "--valgrind goes with none of --packages, --debs and --emulator"
        );
        Ok(options)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Options> {
        Options::parse(line.split(' ').map(OsString::from))
    }

    #[test]
    fn other_programs_get_their_arguments() {
        let rest = |line| parse(line).unwrap().rest;
        assert_eq!(rest("run --keep-builtins -- ls --help"), ["ls", "--help"]);
        assert_eq!(rest("test -- -p a -- b"), ["-p", "a", "--", "b"]);
        assert_eq!(
            rest("bench --runs=3 --keep-builtins scan"),
            ["--runs", "3", "scan"]
        );
    }

    #[test]
    fn an_option_of_another_task_is_refused() {
        for line in [
            "dist --keep-builtins",
            "build --packages",
            "build --emulator 1",
            "test --emulator 3",
            "build x",
            "dist --format deb,msi",
            "test --quick",
            "test --valgrind --emulator 1",
            "run",
            "x",
        ] {
            assert!(parse(line).is_err(), "{line}");
        }
    }
}
