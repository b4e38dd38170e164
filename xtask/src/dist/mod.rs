//! `cargo xtask dist`: writes the packages of every format, then tries what went into them.

mod deb;
mod debian;
mod examples;
mod nix;
mod release;
mod rpm;
mod sbom;
mod sign;
mod source;
mod spec;
mod tarball;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::options::Options;
use crate::packages::Description;
use crate::workspace::Workspace;
use crate::{host, process, tree};
pub use release::Release;
pub use sign::Signer;
use source::Source;

/// Folders of the output, which keep these out of the reach of `*.deb` and `*.rpm`.
const DEBUG: &str = "debug";
const SOURCE: &str = "source";

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Format {
    Deb,
    Rpm,
    Tar,
    Nix,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::Deb, Self::Rpm, Self::Tar, Self::Nix];

    pub fn name(self) -> &'static str {
        ["deb", "rpm", "tar", "nix"][self as usize]
    }

    pub fn named(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|format| format.name() == name);
        found.with_context(|| format!("`{name}` is not a format; there are deb, rpm, tar and nix"))
    }
}

pub fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    let description = Description::load(workspace)?;
    host::provide(&description.tools("all").make, options.may_install)?;
    let signer = options.key.as_deref().map(Signer::new).transpose()?;
    let named = !options.formats.is_empty();
    let (mut formats, mut reports) = (BTreeSet::new(), Vec::new());
    for format in Format::ALL {
        if named && !options.formats.contains(&format) {
            continue;
        }
        let name = format.name();
        match set_up(workspace, &description, format, options) {
            Ok(()) => drop(formats.insert(format)),
            Err(error) if named => return Err(error.context(format!("cannot make {name}"))),
            Err(error) => reports.push(format!("Not made: {name}: {error:#}")),
        }
    }
    let mut release = Release::build(workspace, options, options.quick)?;
    release.signer = signer;
    publish(&release, &formats, options.nixpkgs.as_deref())?;
    let tried = examples::run(workspace);
    reports.iter().for_each(|report| eprintln!("{report}"));
    tried
}

/// Fails, before anything is compiled, if the format's tools cannot work here.
fn set_up(
    workspace: &Workspace,
    description: &Description,
    format: Format,
    options: &Options,
) -> Result<()> {
    ensure!(
        format != Format::Deb || host::is_debian(),
        "the dependencies of debs can be found only on Debian and its derivatives"
    );
    // Nix takes over a part of the machine, so it is installed only on request.
    let wanted = format != Format::Nix || options.formats.contains(&format);
    let mut programs = description.tools(format.name()).make;
    if format == Format::Rpm && options.key.is_some() {
        programs.insert("rpmsign".into(), "rpm".into());
    }
    host::provide(&programs, options.may_install && wanted)?;
    match format {
        Format::Nix => nix::probe(workspace, options.nixpkgs.as_deref()),
        _ => Ok(()),
    }
}

/// Replaces `target/dist`, but only once everything has been made.
pub fn publish(release: &Release, formats: &BTreeSet<Format>, nixpkgs: Option<&str>) -> Result<()> {
    let folder = release.workspace.dist();
    release.replace(&folder, |output| {
        let source = Source::pack(release, output)?;
        for format in formats {
            eprintln!("Making {}", format.name());
            match format {
                Format::Deb => deb::make(release, Some(&source), output)?,
                Format::Rpm => rpm::make(release, Some(&source), output)?,
                Format::Tar => tarball::make(release, output)?,
                Format::Nix => nix::make(release.workspace, nixpkgs, output)?,
            }
        }
        sbom::write(release, output)?;
        write_checksums(release, output)
    })?;
    for name in tree::list(&folder)? {
        if !name.starts_with("repodata") {
            println!("Wrote {}", folder.join(name).display());
        }
    }
    Ok(())
}

fn write_checksums(release: &Release, output: &Path) -> Result<()> {
    let mut files = tree::list(output)?;
    files.retain(|file| !output.join(file).is_symlink());
    let list = output.join("SHA256SUMS");
    let command = duct::cmd("sha256sum", files).dir(output).stdout_path(&list);
    process::run("write the checksums", &command)?;
    match &release.signer {
        Some(signer) => signer.detach(&list, &list.with_extension("asc")),
        None => Ok(()),
    }
}
