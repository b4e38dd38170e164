//! What cargo knows about the crates of other projects.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::workspace::Workspace;
use crate::{process, tree};

const PLATFORM: &str = "x86_64-unknown-linux-gnu";

/// An entry of `cargo metadata`.
#[derive(Deserialize)]
pub struct Crate {
    pub name: String,
    pub version: String,
    pub authors: Vec<String>,
    license: Option<String>,
    source: Option<String>,
    manifest_path: PathBuf,
}

impl Crate {
    pub fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }

    /// The name of its folder in `vendor`.
    pub fn label(&self) -> String {
        format!("{}-{}", self.name, self.version)
    }

    /// An SPDX expression.
    pub fn licence(&self) -> Result<String> {
        let licence = self.license.as_ref();
        let licence = licence.with_context(|| format!("{} names no licence", self.label()))?;
        Ok(licence.replace(" / ", "/").replace('/', " OR "))
    }
}

/// An entry of `Cargo.lock`. The workspace's own have no checksum.
#[derive(Deserialize)]
pub struct Locked {
    pub name: String,
    pub version: String,
    pub checksum: Option<String>,
}

/// All that the workspace uses on Linux, with its tests and tools.
pub fn foreign(workspace: &Workspace) -> Result<Vec<Crate>> {
    #[derive(Deserialize)]
    struct Metadata {
        packages: Vec<Crate>,
    }
    let arguments = [
        "metadata",
        "--format-version=1",
        "--filter-platform",
        PLATFORM,
    ];
    let json = process::read("list the crates", &workspace.plain_cargo(arguments))?;
    let Metadata { mut packages } = serde_json::from_str(&json).context("cargo's metadata")?;
    packages.retain(|package| package.source.is_some());
    packages.sort_by_key(Crate::label);
    Ok(packages)
}

/// The folders in which those are unpacked.
pub fn stores(workspace: &Workspace) -> Result<BTreeSet<PathBuf>> {
    let store = |it: &Crate| it.folder().parent().map(Path::to_owned);
    Ok(foreign(workspace)?.iter().filter_map(store).collect())
}

/// The labels of the crates whose code is linked into `roots`.
pub fn linked(workspace: &Workspace, roots: &[String]) -> Result<BTreeSet<String>> {
    let arguments = ["tree", "--edges=normal,no-proc-macro", "--prefix=none"];
    let roots = roots.iter().flat_map(|root| ["--package", root]);
    let cargo = workspace.plain_cargo(arguments.into_iter().chain(roots));
    let label = |line: &str| {
        let (name, rest) = line.split_once(" v")?;
        Some(format!("{name}-{}", rest.split(' ').next()?))
    };
    let lines = process::read("list the linked crates", &cargo)?;
    Ok(lines.lines().filter_map(label).collect())
}

pub fn locked(workspace: &Workspace) -> Result<Vec<Locked>> {
    #[derive(Deserialize)]
    struct Lock {
        package: Vec<Locked>,
    }
    let text = tree::text(&workspace.root.join("Cargo.lock"))?;
    Ok(toml::from_str::<Lock>(&text).context("Cargo.lock")?.package)
}
