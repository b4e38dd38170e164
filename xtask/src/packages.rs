//! The description of the packages, `packaging/packages.toml`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rocclr_version::{LLVM, OLDEST_TRANSLATOR};
use serde::Deserialize;

use crate::tree::{self, Tree};
use crate::workspace::Workspace;

const FILE: &str = "packaging/packages.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    pub maintainer: String,
    /// The paragraph that every package's description starts with.
    pub about: String,
    pub host: Host,
    #[serde(rename = "package")]
    pub packages: Vec<Package>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Host {
    pub deb: HostPackages,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct HostPackages {
    pub build: Vec<String>,
    pub test: Vec<String>,
    pub dist: Vec<String>,
    pub package_tests: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Package {
    pub name: String,
    pub summary: String,
    pub description: String,
    files: Vec<String>,
    pub examples: Vec<PathBuf>,
    pub licences: Vec<String>,
    pub requires: Vec<String>,
    pub deb: Deb,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Deb {
    pub section: String,
    pub depends: Vec<String>,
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
        toml::from_str(&text).context(FILE)
    }

    /// Deals the install tree out to the packages, in their order.
    pub fn split(&self, stage: Tree) -> Result<Vec<Tree>> {
        let mut parts: Vec<_> = self.packages.iter().map(|_| Tree::default()).collect();
        for (path, entry) in stage {
            let owners = self.packages.iter().zip(&mut parts);
            let mut owners = owners.filter(|(package, _)| package.owns(&path));
            match (owners.next(), owners.next()) {
                (Some((_, part)), None) => part.add(path, entry),
                _ => bail!("{FILE} must give {} to exactly one package", path.display()),
            }
        }
        Ok(parts)
    }
}

impl Package {
    fn owns(&self, path: &Path) -> bool {
        let path = path.to_string_lossy();
        self.files
            .iter()
            .any(|pattern| match pattern.strip_suffix('*') {
                Some(start) => path.starts_with(start),
                None => path == *pattern,
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::Entry;

    fn owner_of(path: &str) -> Result<String> {
        let description = Description::load(&Workspace::locate()?)?;
        let mut stage = Tree::default();
        stage.add(path, Entry::Data(Vec::new()));
        let parts = description.split(stage)?;
        let index = parts.iter().position(|part| part.iter().next().is_some());
        Ok(description.packages[index.unwrap()].name.clone())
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
