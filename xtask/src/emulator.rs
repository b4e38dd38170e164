//! Sets up the emulated AMD GPU: AMD's runtimes from conda-forge, and our driver beneath them.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rocclr_version::{ROCM, ROCM_DEVICE_LIBRARIES};
use serde::Deserialize;

use crate::host::is_on_path;
use crate::process;
use crate::tree::{self, Entry, Tree};
use crate::workspace::{Workspace, variable};

const DRIVER: &str = "libclr_kfd.so";
const ROCR: &str = "libhsa-runtime64.so.1";
/// ROCr and what it needs. The prefix's other libraries must not replace the system's, or ours.
const LIBRARIES: [&str; 7] = [
    ROCR,
    "libdrm.so.2",
    "libdrm_amdgpu.so.1",
    "libelf.so.1",
    "libgcc_s.so.1",
    "libnuma.so.1",
    "libstdc++.so.6",
];
const PACKAGES: [(&str, &str); 3] = [
    ("rocr-runtime", ROCM),
    ("hip-runtime-amd", ROCM),
    ("rocm-device-libs", ROCM_DEVICE_LIBRARIES),
];
const INSTALLERS: [&str; 3] = ["micromamba", "mamba", "conda"];

pub const REMEDY: &str = "the emulated AMD GPU needs ROCr from conda-forge: put micromamba, mamba \
                          or conda on PATH, or name a prefix that has ROCr in CLR_ROCM";

/// One run of `cargo test` on the emulator.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Suite {
    pub gpus: u8,
    pub arguments: Vec<String>,
    pub variables: BTreeMap<String, String>,
}

pub fn suites(workspace: &Workspace) -> Result<Vec<Suite>> {
    let path = workspace.root.join("tests/amd/suites.toml");
    let file = toml::from_str::<BTreeMap<String, Vec<Suite>>>(&tree::text(&path)?);
    let file = file.with_context(|| format!("{} is invalid", path.display()))?;
    Ok(file.into_values().flatten().collect())
}

/// Holds `rocm`, which is AMD's prefix, and `lib`, which is for the library path.
pub fn folder(workspace: &Workspace) -> PathBuf {
    workspace.target.join("emulator")
}

/// Installs and builds what is missing. Returns false if ROCr is missing and nothing can install it.
pub fn prepare(workspace: &Workspace, may_install: bool) -> Result<bool> {
    let folder = folder(workspace);
    let prefix = folder.join("rocm");
    let has_rocr = |prefix: &Path| prefix.join("lib").join(ROCR).exists();
    if let Some(given) = variable("CLR_ROCM").map(std::path::absolute).transpose()? {
        ensure!(
            has_rocr(&given),
            "CLR_ROCM names {}, which has no lib/{ROCR}",
            given.display()
        );
        if given.canonicalize().ok() != prefix.canonicalize().ok() {
            tree::clear(&folder)?;
            std::os::unix::fs::symlink(given, &prefix)?;
        }
    } else if !(has_rocr(&prefix) && (prefix.is_symlink() || has_packages(&prefix))) {
        let Some(installer) = INSTALLERS.into_iter().find(|name| is_on_path(name)) else {
            return Ok(false);
        };
        let packages = PACKAGES.map(|(name, version)| format!("{name}={version}"));
        println!("Missing conda-forge packages: {}", packages.join(", "));
        ensure!(may_install, "install them, or leave out --no-install");
        tree::clear(&folder)?;
        let options = "create --yes --quiet --override-channels --channel conda-forge --prefix";
        let arguments = options.split(' ').map(OsString::from);
        let arguments = arguments
            .chain([prefix.into()])
            .chain(packages.map(Into::into));
        // Half a prefix must not pass for a whole one.
        process::run("install them", &duct::cmd(installer, arguments))
            .inspect_err(|_| drop(tree::clear(&folder)))?;
    }

    let cargo = workspace.cargo("build", ["--package", "clr-kfd"]);
    process::run("build the emulated driver", &cargo)?;
    let mut libraries = Tree::default();
    libraries.add(
        DRIVER,
        Entry::Data(tree::contents(&workspace.artifact(DRIVER))?),
    );
    for name in LIBRARIES {
        libraries.add(name, Entry::Link(Path::new("../rocm/lib").join(name)));
    }
    libraries.mirror(&folder.join("lib"))?;
    Ok(true)
}

/// The start of a command line that runs the rest with `gpus` emulated GPUs, against the install tree.
pub fn wrapper(workspace: &Workspace, gpus: u8) -> Result<Vec<OsString>> {
    let rest = variable("LD_LIBRARY_PATH");
    let ours = [workspace.stage(), folder(workspace)].map(|folder| folder.join("lib"));
    let mut path = OsString::from("LD_LIBRARY_PATH=");
    path.push(env::join_paths(
        ours.into_iter()
            .chain(rest.iter().flat_map(env::split_paths)),
    )?);
    let mut words = vec!["env".into(), path];
    words.push(format!("LD_PRELOAD={DRIVER}").into());
    words.push(format!("CLR_EMULATOR_GPUS={gpus}").into());
    Ok(words)
}

/// Whether conda's records in `prefix` name the wanted releases.
fn has_packages(prefix: &Path) -> bool {
    let records = prefix
        .join("conda-meta")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    let names: Vec<_> = records.map(|record| record.file_name()).collect();
    PACKAGES.iter().all(|(name, version)| {
        let start = format!("{name}-{version}-");
        names
            .iter()
            .any(|name| name.to_string_lossy().starts_with(&start))
    })
}
