//! The OpenCL runtimes that are compared, and how each is found and started.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use anyhow::{Context, Result, bail, ensure};
use clr_test_support::{Run, icd_file, prefix, scratch};
use serde::de::DeserializeOwned;

use crate::options::Options;

/// The runtime that ratios refer to.
pub const OURS: &str = "clr-rs";
/// Ours again, with plain work-item loops in place of vectors.
pub const LOOPS: &str = "loops";

pub struct Runtime {
    pub name: &'static str,
    pub gpu: bool,
    /// A part of its platform's name.
    pub platform: &'static str,
    origin: Origin,
}

enum Origin {
    /// The install tree, with a value for `CLR_CPU_PATH`.
    Stage(&'static str),
    /// A conda-forge package, and the name of its `.icd` file.
    Conda(&'static str, &'static str),
    /// A library that comes with the GPU's driver.
    Driver(&'static str),
}

const fn runtime(name: &'static str, gpu: bool, platform: &'static str, origin: Origin) -> Runtime {
    Runtime {
        name,
        gpu,
        platform,
        origin,
    }
}

#[rustfmt::skip]
pub const RUNTIMES: &[Runtime] = &[
    runtime(OURS, false, "clr-rs", Origin::Stage("vector")),
    runtime(LOOPS, false, "clr-rs", Origin::Stage("loops")),
    runtime("pocl", false, "Portable", Origin::Conda("pocl-cpu=7.1", "pocl.icd")),
    runtime("intel", false, "Intel", Origin::Conda("intel-opencl-rt", "intel-ocl-cpu.icd")),
    runtime(OURS, true, "clr-rs", Origin::Stage("vector")),
    runtime("nvidia", true, "NVIDIA", Origin::Driver("libnvidia-opencl.so.1")),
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

    pub fn locate(&'static self, options: &Options) -> Result<Installed> {
        let variable = format!("CLR_BENCH_{}", self.name.to_uppercase());
        let from_variable = env::var_os(variable).filter(|value| !value.is_empty());
        let given = options.peer_paths.get(self.name).cloned();
        let given = given.or(from_variable.map(PathBuf::from));
        let icd = match (&self.origin, given) {
            (Origin::Stage(_), _) => icd_file().into(),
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
    /// Takes one measurement in a new process, whose kernel caches are empty.
    pub fn measure<T: DeserializeOwned>(&self, job: &str) -> Result<T> {
        let folder = scratch();
        let answer = folder.path().join("answer");
        let mut run = Run::new(env::current_exe()?)
            .args(env::args_os().skip(1))
            .args(["--job", self.runtime.name, job])
            .arg(&answer)
            .env("OCL_ICD_VENDORS", &self.icd)
            .env("POCL_CACHE_DIR", folder.path())
            .env("CUDA_CACHE_DISABLE", "1");
        if let Origin::Stage(path) = self.runtime.origin {
            run = run.env("CLR_CPU_PATH", path);
        }
        let output = run.output();
        let (status, message) = (output.status, output.stderr.trim());
        ensure!(status.success(), "{message} ({status})");
        Ok(postcard::from_bytes(&fs::read(answer)?)?)
    }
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
