//! The runtimes that are compared, and how each is found and started.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use anyhow::{Context, Result, bail, ensure};
use clr_test_support::{Run, icd_file, prefix, scratch, source};
use serde::de::DeserializeOwned;

use crate::api::module::Driver;
use crate::api::opencl::Session;
use crate::measure::{Cost, Overheads};
use crate::options::Options;
use crate::start_up;

/// The times that are divided: ours by a peer's, and our ways of running a kernel by each other.
pub const RATIOS: [[&str; 2]; 7] = [
    ["loops", "clr-rs"],
    ["clr-rs", "pocl"],
    ["clr-rs", "intel"],
    ["clr-rs", "nvidia"],
    ["hip", "cuda"],
    ["hip", "clr-rs"],
    ["hip", "hip-cpu"],
];

/// The job of timing an empty kernel. A kernel's job is named after its case.
pub const OVERHEADS: &str = "overheads";

#[derive(Clone, Copy, PartialEq)]
pub enum Interface {
    /// With a part of its platform's name.
    OpenCl(&'static str),
    Hip,
    Cuda,
}

pub struct Runtime {
    pub name: &'static str,
    pub gpu: bool,
    pub interface: Interface,
    origin: Origin,
}

enum Origin {
    /// The install tree, with a value for `CLR_CPU_PATH`.
    Stage(&'static str),
    /// A conda-forge package, and the name of its `.icd` file.
    Conda(&'static str, &'static str),
    /// A library that comes with the GPU's driver.
    Driver(&'static str),
    /// The `nvcc` in `PATH`.
    Toolkit,
    /// A library that the user names, which has HIP's calls for modules and the kernels built in.
    Given,
}

const fn runtime(name: &'static str, gpu: bool, interface: Interface, origin: Origin) -> Runtime {
    Runtime {
        name,
        gpu,
        interface,
        origin,
    }
}

#[rustfmt::skip]
pub const RUNTIMES: &[Runtime] = &[
    runtime("clr-rs", false, Interface::OpenCl("clr-rs"), Origin::Stage("vector")),
    runtime("loops", false, Interface::OpenCl("clr-rs"), Origin::Stage("loops")),
    runtime("hip", false, Interface::Hip, Origin::Stage("vector")),
    runtime("pocl", false, Interface::OpenCl("Portable"), Origin::Conda("pocl-cpu=7.1", "pocl.icd")),
    runtime("intel", false, Interface::OpenCl("Intel"), Origin::Conda("intel-opencl-rt", "intel-ocl-cpu.icd")),
    runtime("hip-cpu", false, Interface::Hip, Origin::Given),
    runtime("clr-rs", true, Interface::OpenCl("clr-rs"), Origin::Stage("vector")),
    runtime("nvidia", true, Interface::OpenCl("NVIDIA"), Origin::Driver("libnvidia-opencl.so.1")),
    runtime("hip", true, Interface::Hip, Origin::Stage("vector")),
    runtime("cuda", true, Interface::Cuda, Origin::Toolkit),
];

/// A runtime that has been found.
pub struct Installed {
    pub runtime: &'static Runtime,
    /// A value for `OCL_ICD_VENDORS`.
    icd: OsString,
}

impl Runtime {
    pub fn is_peer(&self) -> bool {
        !matches!(self.origin, Origin::Stage(_))
    }

    /// Gives none unless it is one of OpenCL.
    pub fn open(&self, options: &Options) -> Result<Option<Session>> {
        match self.interface {
            Interface::OpenCl(platform) => Session::open(platform, options.gpu).map(Some),
            _ => Ok(None),
        }
    }

    /// For one that is not of OpenCL.
    pub fn driver(&self, options: &Options) -> Result<Driver> {
        let library = match (&self.origin, self.interface) {
            (Origin::Given, _) => self.given(options).context("no library is named")?,
            (_, Interface::Hip) => "libamdhip64.so".into(),
            _ => "libcuda.so.1".into(),
        };
        Driver::open(&library, self.interface == Interface::Hip)
    }

    /// Whether other projects' programs can be timed on it. HIP's timer needs an NVIDIA GPU.
    pub fn runs_programs(&self) -> bool {
        self.gpu || self.interface != Interface::Hip
    }

    /// The path in its option or variable.
    fn given(&self, options: &Options) -> Option<PathBuf> {
        let variable = format!("CLR_BENCH_{}", self.name.to_uppercase().replace('-', "_"));
        let from_variable = env::var_os(variable).filter(|value| !value.is_empty());
        let given = options.peer_paths.get(self.name).cloned();
        given.or(from_variable.map(PathBuf::from))
    }

    /// Where a run keeps the kernels that are compiled for it.
    pub fn module(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.module", self.name))
    }

    /// Compiles one of the CUDA sources with nvcc, or ports it and compiles it with hipcc.
    fn compile(&self, name: &str, output: &Path, is_module: bool) -> Result<()> {
        let script = match (self.interface, is_module) {
            (Interface::Hip, true) => r#"hipify "$0" | hipcc -O3 --genco -x hip - -o "$1""#,
            (Interface::Hip, false) => r#"hipify "$0" | hipcc -O3 -x hip - -o "$1""#,
            (_, true) => r#"nvcc -O3 -arch=native -cubin "$0" -o "$1""#,
            (_, false) => r#"nvcc -O3 -arch=native "$0" -o "$1""#,
        };
        let file = source("tests/bench/cuda").join(name);
        succeed(Run::new("sh").args(["-c", script]).arg(file).arg(output)).map(drop)
    }

    pub fn locate(&'static self, options: &Options) -> Result<Installed> {
        let icd = match (&self.origin, self.given(options)) {
            (Origin::Given, None) => bail!("name its library with --{}", self.name),
            (Origin::Stage(_) | Origin::Toolkit | Origin::Given, _) => icd_file().into(),
            (Origin::Conda(_, file), Some(path)) => icd_at(&path, file)?,
            (Origin::Conda(package, file), None) => {
                let folder = prefix().with_file_name("peers").join(self.name);
                if icd_at(&folder, file).is_err() {
                    let hint = || format!("name its prefix with --{}", self.name);
                    install(package, &folder, options).with_context(hint)?;
                }
                icd_at(&folder, file)?
            }
            (Origin::Driver(_), Some(path)) => icd_at(&path, "nvidia.icd")?,
            (Origin::Driver(library), None) => library.into(),
        };
        Ok(Installed { runtime: self, icd })
    }
}

impl Installed {
    /// Makes a command use this runtime, with its kernel caches in `cache`.
    pub fn select(&self, run: Run, cache: &Path) -> Run {
        let run = run.cache(cache).env("OCL_ICD_VENDORS", &self.icd);
        let run = run
            .env("POCL_CACHE_DIR", cache)
            .env("CUDA_CACHE_PATH", cache);
        match self.runtime.origin {
            Origin::Stage(path) if self.runtime.gpu => run.env("CLR_CPU_PATH", path),
            Origin::Stage(path) => run.env("CLR_CPU_PATH", path).devices("cpu"),
            _ => run,
        }
    }

    /// Compiles what the runtime needs into `folder`, and times its calls.
    pub fn start(&self, folder: &Path) -> Result<Overheads> {
        let runtime = self.runtime;
        if !matches!(runtime.interface, Interface::OpenCl(_))
            && !matches!(runtime.origin, Origin::Given)
        {
            runtime.compile("kernels.cu", &runtime.module(folder), true)?;
            runtime.compile("overheads.cu", &folder.join(runtime.name), false)?;
        }
        self.time_calls(folder)
    }

    /// Times its calls in a new process.
    pub fn time_calls(&self, folder: &Path) -> Result<Overheads> {
        let runtime = self.runtime;
        if let Interface::OpenCl(_) = runtime.interface {
            let (mut overheads, cache) = (self.measure::<Overheads>(OVERHEADS, folder)?, scratch());
            let run = || self.measure_with(start_up::JOB, folder, cache.path());
            overheads.costs.extend(start_up::costs(run)?);
            return Ok(overheads);
        }
        if let Origin::Given = runtime.origin {
            return Ok(Overheads {
                description: "the library that was named".into(),
                costs: Vec::new(),
            });
        }
        let (program, cache) = (folder.join(runtime.name), scratch());
        let printed = succeed(self.select(Run::new(program), cache.path()))?;
        let (description, lines) = printed.split_once('\n').context("it names no device")?;
        let cost = |line: &str| {
            let (label, seconds) = line.split_once('\t').context("a line of costs")?;
            Ok(Cost::seconds(label, seconds.parse()?))
        };
        Ok(Overheads {
            description: description.into(),
            costs: lines.lines().map(cost).collect::<Result<_>>()?,
        })
    }

    /// Takes one measurement in a new process, whose kernel caches are empty.
    pub fn measure<T: DeserializeOwned>(&self, job: &str, folder: &Path) -> Result<T> {
        self.measure_with(job, folder, scratch().path())
    }

    fn measure_with<T: DeserializeOwned>(
        &self,
        job: &str,
        folder: &Path,
        cache: &Path,
    ) -> Result<T> {
        let name = self.runtime.name;
        let answer = folder.join(format!("{name}-{job}"));
        let run = Run::new(env::current_exe()?).args(env::args_os().skip(1));
        succeed(self.select(run.args(["--job", name, job]).arg(&answer), cache))?;
        Ok(postcard::from_bytes(&fs::read(answer)?)?)
    }
}

fn succeed(run: Run) -> Result<String> {
    let output = run.output();
    ensure!(
        output.status.success(),
        "{} ({})",
        output.stderr.trim(),
        output.status
    );
    Ok(output.stdout)
}

/// `path` if it is a file, or else the `.icd` file called `name` below that prefix.
fn icd_at(path: &Path, name: &str) -> Result<OsString> {
    let below = path.join("etc/OpenCL/vendors").join(name);
    let file = if path.is_file() { path } else { &below };
    let found = file.canonicalize();
    Ok(found.with_context(|| file.display().to_string())?.into())
}

fn install(package: &str, folder: &Path, options: &Options) -> Result<()> {
    ensure!(!options.no_install, "--no-install forbids installing it");
    eprintln!(
        "Installing {package} from conda-forge in {}",
        folder.display()
    );
    let status = Command::new("micromamba")
        .args([
            "create",
            "--yes",
            "--quiet",
            "--channel",
            "conda-forge",
            package,
        ])
        .arg("--prefix")
        .arg(folder)
        .stdout(io::stderr())
        .status();
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => bail!("micromamba could not install {package} ({status})"),
        Err(error) => bail!("micromamba, which would install it, did not start: {error}"),
    }
}
