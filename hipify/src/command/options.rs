//! The command line. Options take one dash or two, as in the tools that these names replace.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::inputs::Filter;
use crate::cpp::Settings;
use crate::names::Libraries;

pub const HELP: &str = "\
Translates CUDA sources and CMake files to HIP.

Usage: hipify FILE...          print the result
       hipify DIR -o OUT       port a tree, and copy what needs no porting
       hipify PATH... --diff   preview the changes
       hipify PATH... -inplace rewrite, keeping each original as FILE.prehip

Options take one dash or two. The file - is standard input.
  -o PATH                        Write the result to this file or folder
  -o-dir DIR                     Write the results into this folder
  -inplace                       Rewrite the inputs
  -no-backup                     Keep no copy of what is replaced
  -diff                          Print a unified diff and change nothing
  -no-output                     Only report
  -examine                       Only report, with statistics
  -print-stats                   Print statistics on standard error
  -o-stats FILE                  Write statistics as CSV
  -print-stats-csv               Write them to FILE.csv, or sum_stat.csv for several
  -roc                           Prefer rocBLAS, MIOpen and so on to the HIP libraries
  -miopen                        Prefer MIOpen to hipDNN
  -hip-kernel-execution-syntax   Turn launches into hipLaunchKernelGGL
  -cuda-kernel-execution-syntax  Keep launches, which is the default
  -strings                       Also translate names in string literals
  -exclude-dirs LIST             Do not translate below these folders
  -exclude-files LIST            Do not translate these files
  -filter KIND                   Search folders for all, headers, sources or custom
  -whitelist LIST                Do not warn about these names
  -quiet-warnings                Do not list what needs a person
  -version                       Print the version
  -help                          Print this text
";

/// Where results go.
#[derive(Default, PartialEq)]
pub enum Output {
    #[default]
    Print,
    Nothing,
    Diff,
    InPlace,
    /// `FILE.hip`, as hipify-clang does.
    Beside,
    Path(PathBuf),
    Folder(PathBuf),
}

#[derive(Default)]
pub struct Options {
    pub inputs: Vec<PathBuf>,
    pub output: Output,
    pub settings: Settings,
    /// hipify-cmakefile takes every file for CMake.
    pub all_cmake: bool,
    /// What hipify-clang adds to the names in `-o-dir`.
    pub suffix: &'static str,
    pub no_backup: bool,
    pub print_stats: bool,
    pub csv: bool,
    pub csv_file: Option<PathBuf>,
    pub excluded: Vec<PathBuf>,
    pub filter: Filter,
    pub whitelist: Vec<String>,
    pub quiet: bool,
}

pub enum Request {
    Help,
    Version,
    Translate(Box<Options>),
}

/// Reads the arguments, of which the first is the name that the program was started by.
pub fn parse(mut arguments: impl Iterator<Item = OsString>) -> Result<Request> {
    let program = PathBuf::from(arguments.next().unwrap_or_default());
    let mut options = Options::default();
    let (mut outputs, mut no_output, mut diff) = (Vec::new(), false, false);
    match program.file_stem().unwrap_or_default().as_bytes() {
        b"hipify-clang" => (options.output, options.suffix) = (Output::Beside, ".hip"),
        b"hipify-cmakefile" => options.all_cmake = true,
        b"hipexamine" | b"hipexamine-perl" => (no_output, options.print_stats) = (true, true),
        b"hipconvertinplace" | b"hipconvertinplace-perl" => {
            (outputs, options.print_stats) = (vec![Output::InPlace], true);
        }
        _ => {}
    }

    // What follows `--` is for clang, which is not run.
    while let Some(argument) = arguments.next().filter(|argument| argument != "--") {
        let bytes = argument.as_bytes();
        let Some(option) = bytes
            .strip_prefix(b"--")
            .or(bytes.strip_prefix(b"-"))
            .filter(|it| !it.is_empty())
        else {
            options.inputs.push(argument.into());
            continue;
        };
        let mut parts = option.splitn(2, |byte| *byte == b'=');
        let name = String::from_utf8_lossy(parts.next().unwrap_or_default());
        let mut attached = parts
            .next()
            .map(|value| OsStr::from_bytes(value).to_owned());
        let mut value = || {
            let value = attached.take().or_else(|| arguments.next());
            value
                .filter(|it| !it.is_empty())
                .with_context(|| format!("-{name} needs a value"))
        };
        match &*name {
            "h" | "help" => return Ok(Request::Help),
            "version" | "versions" => return Ok(Request::Version),
            "o" => outputs.push(Output::Path(value()?.into())),
            "o-dir" => outputs.push(Output::Folder(value()?.into())),
            "inplace" => outputs.push(Output::InPlace),
            "no-backup" => options.no_backup = true,
            "diff" => diff = true,
            "no-output" => no_output = true,
            "examine" => (no_output, options.print_stats) = (true, true),
            "print-stats" => options.print_stats = true,
            "print-stats-csv" => options.csv = true,
            "o-stats" => options.csv_file = Some(value()?.into()),
            "roc" => options.settings.libraries = Libraries::Roc,
            "miopen" if options.settings.libraries == Libraries::Roc => {}
            "miopen" => options.settings.libraries = Libraries::Miopen,
            "hip-kernel-execution-syntax" => options.settings.launches = true,
            "strings" => options.settings.strings = true,
            "exclude-dirs" | "exclude-files" => {
                options.excluded.extend(list(&value()?).map(PathBuf::from))
            }
            "filter" => options.filter = Filter::named(&value()?)?,
            "whitelist" => options
                .whitelist
                .extend(list(&value()?).map(|it| it.to_string_lossy().into())),
            "quiet-warnings" => options.quiet = true,
            // These ask for what always happens, or set up a compiler.
            "cuda-kernel-execution-syntax"
            | "experimental"
            | "amap"
            | "v"
            | "save-temps"
            | "no-warnings-on-undocumented-features" => {}
            "I"
            | "D"
            | "p"
            | "cuda-path"
            | "cuda-gpu-arch"
            | "temp-dir"
            | "clang-resource-directory"
            | "extra-arg"
            | "extra-arg-before" => drop(value()?),
            _ if name.starts_with(['I', 'D']) => continue,
            "default-preprocessor" | "skip-excluded-preprocessor-conditional-blocks" => {
                bail!("-{name} is not supported: every conditional branch is translated")
            }
            "perl"
            | "python"
            | "md"
            | "csv"
            | "doc-format"
            | "doc-roc"
            | "o-hipify-perl-dir"
            | "o-python-map-dir"
            | "use-hip-data-types"
            | "no-undocumented-features" => {
                bail!("-{name} is an option of AMD's hipify-clang that is not supported")
            }
            _ => bail!("unknown option {}; -help lists them", argument.display()),
        }
        ensure!(attached.is_none(), "-{name} takes no value");
    }

    outputs.dedup();
    ensure!(
        outputs.len() < 2,
        "give only one of -o, -o-dir and -inplace"
    );
    let preview = diff
        .then_some(Output::Diff)
        .or(no_output.then_some(Output::Nothing));
    if let Some(output) = preview.or(outputs.pop()) {
        options.output = output;
    }
    options.check()?;
    Ok(Request::Translate(options.into()))
}

impl Options {
    fn check(&self) -> Result<()> {
        ensure!(!self.inputs.is_empty(), "no input; -help shows the usage");
        let folder = self.inputs.iter().find(|input| input.is_dir());
        match (&self.output, folder) {
            (Output::Print | Output::Beside, Some(folder)) => {
                bail!(
                    "{} is a folder; add -o OUT, -inplace, --diff or -examine",
                    folder.display()
                )
            }
            (Output::Path(_), _) => ensure!(
                self.inputs.len() == 1,
                "-o takes one input; use -o-dir for several"
            ),
            (Output::InPlace | Output::Beside | Output::Folder(_), _) => {
                ensure!(
                    !self.inputs.iter().any(|it| it == Path::new("-")),
                    "standard input has no name; use -o FILE"
                );
            }
            _ => {}
        }
        Ok(())
    }
}

fn list(value: &OsStr) -> impl Iterator<Item = &OsStr> {
    value
        .as_bytes()
        .split(|byte| *byte == b',')
        .map(OsStr::from_bytes)
}
