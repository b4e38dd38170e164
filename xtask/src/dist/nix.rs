//! Builds the flake's packages. They live in Nix's store, so the output has links to them.

use std::fs;
use std::path::Path;

use anyhow::Result;
use tempfile::TempDir;

use super::source;
use crate::packages::Description;
use crate::process;
use crate::tree::{Entry, Tree};
use crate::workspace::Workspace;

/// A copy of the source. Given a checkout without git, Nix would take `target` along.
struct Flake<'a> {
    folder: TempDir,
    nixpkgs: Option<&'a str>,
}

impl<'a> Flake<'a> {
    fn new(workspace: &Workspace, nixpkgs: Option<&'a str>) -> Result<Self> {
        let folder = TempDir::with_prefix("clr-nix-")?;
        source::files(workspace)?.write(folder.path())?;
        Ok(Self { folder, nixpkgs })
    }

    fn nix(&self, command: &[&str], attribute: &str) -> duct::Expression {
        let target = format!("path:{}#{attribute}", self.folder.path().display());
        let mut arguments = vec!["--extra-experimental-features", "nix-command flakes"];
        arguments.extend(command);
        arguments.extend([&target, "--no-write-lock-file"]);
        if let Some(nixpkgs) = self.nixpkgs {
            arguments.extend(["--override-input", "nixpkgs", nixpkgs]);
        }
        duct::cmd("nix", arguments)
    }
}

/// Fails unless Nix can use its store and get nixpkgs.
pub fn probe(workspace: &Workspace, nixpkgs: Option<&str>) -> Result<()> {
    let flake = Flake::new(workspace, nixpkgs)?;
    process::quietly(
        "evaluate the flake",
        &flake.nix(&["eval"], "default.drvPath"),
    )
}

pub fn make(workspace: &Workspace, nixpkgs: Option<&str>, output: &Path) -> Result<()> {
    let flake = Flake::new(workspace, nixpkgs)?;
    let packages = Description::load(workspace)?.packages;
    let names = packages.iter().map(|package| &*package.name);
    // Links that Nix made itself keep the packages from its garbage collector.
    let roots = workspace.scratch("nix");
    fs::create_dir_all(&roots)?;
    let mut links = Tree::default();
    for name in ["default", "icd"].into_iter().chain(names) {
        let root = roots.join(name).display().to_string();
        let build = flake.nix(&["build", "--out-link", &root], name);
        process::run(&format!("build {name}"), &build)?;
        let path = flake.nix(&["eval", "--raw"], &format!("{name}.outPath"));
        let path = process::read("find the package", &path.stderr_null())?;
        links.add(name, Entry::Link(path.into()));
    }
    links.write(&output.join("nix"))
}
