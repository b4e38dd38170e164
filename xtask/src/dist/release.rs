//! What the packages of every format are made from.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use duct::Expression;

use super::{Format, Signer, deb, rpm, source};
use crate::components::Components;
use crate::host::{self, Purpose};
use crate::options::Options;
use crate::packages::Description;
use crate::tree::{self, Tree};
use crate::workspace::Workspace;
use crate::{install, process, stage, version};

/// These change what the packaging tools write.
const UNWANTED_VARIABLES: [&str; 6] = [
    "DEB_BUILD_OPTIONS",
    "DEB_BUILD_PROFILES",
    "LD_LIBRARY_PATH",
    "TAR_OPTIONS",
    "XZ_DEFAULTS",
    "XZ_OPT",
];

pub struct Release<'a> {
    pub workspace: &'a Workspace,
    pub description: Description,
    pub components: Components,
    /// The install tree, with the licences and examples.
    pub files: Tree,
    /// The date of everything, in seconds since 1970.
    pub epoch: u64,
    /// What debs and rpms put after the project's version.
    pub revision: u32,
    /// Whether time matters more than size.
    pub quick: bool,
    pub signer: Option<Signer>,
    /// Keeps other runs out of the intermediate files.
    _lock: File,
}

impl<'a> Release<'a> {
    /// Sets the machine up and builds.
    pub fn build(workspace: &'a Workspace, options: &Options, quick: bool) -> Result<Self> {
        version::check(workspace)?;
        let description = Description::load(workspace)?;
        let epoch = source::epoch(workspace)?;
        host::prepare(workspace, Purpose::Build, options.may_install)?;
        fs::create_dir_all(workspace.scratch(""))?;
        let lock = File::create(workspace.scratch("dist.lock"))?;
        lock.lock()?;
        match quick {
            true => stage::build(workspace, options.rebuild)?,
            false => stage::build(&workspace.packaged()?, options.rebuild)?,
        }
        for path in tree::list(&workspace.stage())? {
            description.owner(&path)?;
        }
        Ok(Self {
            workspace,
            components: Components::survey(workspace, &description)?,
            files: install::files(workspace, &description)?,
            description,
            epoch,
            revision: 1,
            quick,
            signer: None,
            _lock: lock,
        })
    }

    /// Makes `folder` a repository of the binary debs and rpms alone.
    pub fn repositories(&self, formats: &BTreeSet<Format>, folder: &Path) -> Result<()> {
        self.replace(folder, |output| {
            formats.iter().try_for_each(|format| match format {
                Format::Deb => deb::make(self, None, output),
                Format::Rpm => rpm::make(self, None, output),
                Format::Tar | Format::Nix => Ok(()),
            })
        })
    }

    /// Has `fill` write into a new folder, which takes the place of `folder` if all went well.
    pub fn replace(&self, folder: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let work = self.workspace.scratch("dist");
        tree::clear(&work)?;
        let made = (|| {
            let output = self.scratch("output")?;
            if let Some(signer) = &self.signer {
                signer.export(&output.join("signing-key.asc"))?;
            }
            fill(&output)?;
            fs::create_dir_all(folder)?;
            fs::rename(folder, work.join("old"))
                .and_then(|()| fs::rename(output, folder))
                .with_context(|| format!("could not replace {}", folder.display()))
        })();
        made.and(tree::clear(&work))
    }

    /// An empty folder that lasts until the end of [`Self::replace`].
    pub fn scratch(&self, name: &str) -> Result<PathBuf> {
        let folder = self.workspace.scratch("dist").join(name);
        tree::clear(&folder).map(|()| folder)
    }

    /// `command`, set to write the same for every user and on every day.
    pub fn steady(&self, command: Expression) -> Expression {
        let command = command
            .env("SOURCE_DATE_EPOCH", self.epoch.to_string())
            .env("LC_ALL", "C.UTF-8")
            .env("TZ", "UTC");
        (UNWANTED_VARIABLES.iter()).fold(command, |command, name| command.env_remove(name))
    }

    /// The epoch in a format of `date`.
    pub fn date(&self, format: &str) -> Result<String> {
        let date = duct::cmd!("date", format, format!("--date=@{}", self.epoch));
        process::read("write the date", &self.steady(date))
    }

    pub fn xz_level(&self) -> u32 {
        if self.quick { 0 } else { 6 }
    }
}

/// Writes `files` below `folder`, with modes that do not depend on the umask.
pub fn lay_out(files: &Tree, folder: &Path) -> Result<()> {
    files.write(folder)?;
    let chmod = duct::cmd!("chmod", "-R", "u=rwX,go=rX,a-s", folder);
    process::run("set modes", &chmod)
}
