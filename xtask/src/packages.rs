//! The description of the packages, `packaging/packages.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rocclr_version::{LLVM, OLDEST_TRANSLATOR};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::install::Layout;
use crate::tree;
use crate::workspace::Workspace;

pub const FILE: &str = "packaging/packages.toml";
/// The oldest Rust that builds the workspace.
pub const RUST: &str = env!("CARGO_PKG_RUST_VERSION");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    pub maintainer: String,
    pub summary: String,
    /// The paragraph that every package's description starts with.
    pub about: String,
    pub host: Host,
    /// By format.
    tools: BTreeMap<String, Tools>,
    #[serde(rename = "package")]
    pub packages: Vec<Package>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Host {
    pub deb: HostPackages,
    pub rpm: HostPackages,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HostPackages {
    pub build: Vec<String>,
    #[serde(default)]
    pub test: Vec<String>,
}

/// Programs, each with the Debian package that holds it.
pub type Programs = BTreeMap<String, String>;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tools {
    pub make: Programs,
    pub test: Programs,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Package {
    pub name: String,
    pub summary: String,
    pub description: String,
    files: Vec<String>,
    examples: Vec<String>,
    pub crates: Vec<String>,
    pub libclc: bool,
    pub requires: Vec<String>,
    pub deb: Native,
    pub rpm: Native,
    /// The flake reads this.
    #[serde(rename = "nix")]
    _nix: IgnoredAny,
}

/// What is said of a package in one format's own terms.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Native {
    pub name: Option<String>,
    pub section: String,
    pub folders: Vec<PathBuf>,
    pub depends: Vec<String>,
    pub recommends: Vec<String>,
    pub suggests: Vec<String>,
    pub provides: Vec<String>,
    pub conflicts: Vec<String>,
}

impl Description {
    pub fn load(workspace: &Workspace) -> Result<Self> {
        let text = tree::text(&workspace.root.join(FILE))?;
        let releases = (OLDEST_TRANSLATOR..=LLVM).rev();
        let translators: Vec<_> = releases.map(|it| format!("llvm-spirv-{it}")).collect();
        let text = text
            .replace("{llvm}", &LLVM.to_string())
            .replace("{translators}", &translators.join(" | "));
        let description: Self = toml::from_str(&text.replace("{rust}", RUST)).context(FILE)?;
        for package in &description.packages {
            for name in &package.requires {
                ensure!(
                    description.named(name).is_some(),
                    "{FILE}: {} requires {name}, which is not one of the packages",
                    package.name
                );
            }
        }
        Ok(description)
    }

    pub fn tools(&self, format: &str) -> Tools {
        self.tools.get(format).cloned().unwrap_or_default()
    }

    pub fn named(&self, name: &str) -> Option<&Package> {
        self.packages.iter().find(|package| package.name == name)
    }

    /// The package that holds a file of the install tree.
    pub fn owner(&self, path: &Path) -> Result<&Package> {
        let mut owners = self.packages.iter().filter(|package| package.owns(path));
        match (owners.next(), owners.next()) {
            (Some(owner), None) => Ok(owner),
            _ => bail!("{FILE} must give {} to exactly one package", path.display()),
        }
    }
}

impl Package {
    fn owns(&self, path: &Path) -> bool {
        self.files
            .iter()
            .any(|pattern| match pattern.strip_suffix('*') {
                Some(start) => path.to_string_lossy().starts_with(start),
                None => path.starts_with(pattern),
            })
    }

    /// Its files as a shell's patterns below the system's root.
    pub fn patterns(&self, layout: &Layout) -> impl Iterator<Item = String> {
        let placed = self.files.iter().filter_map(|it| layout.path(it.as_ref()));
        placed.map(|path| path.display().to_string())
    }

    /// Each example's path in the checkout, and its name.
    pub fn examples(&self) -> impl Iterator<Item = (&str, &str)> {
        let paths = self.examples.iter().map(String::as_str);
        paths.map(|path| (path, path.rsplit('/').next().unwrap_or(path)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owner_of(path: &str) -> Result<String> {
        let description = Description::load(&Workspace::locate()?)?;
        Ok(description.owner(path.as_ref())?.name.clone())
    }

    #[test]
    fn the_link_goes_to_the_development_package() {
        assert_eq!(owner_of("lib/libamdhip64.so").unwrap(), "hip-dev");
        assert_eq!(owner_of("lib/libamdhip64.so.7").unwrap(), "hip-runtime-amd");
    }

    #[test]
    fn a_file_without_a_package_is_named() {
        let error = owner_of("lib/libOpenCL.so.1").unwrap_err().to_string();
        assert!(error.contains("lib/libOpenCL.so.1"), "{error}");
    }
}
