//! Makes what the crate `clr-test-packages` tries, and chooses its tests.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use crate::dist::{self, Format, Release, Signer};
use crate::host;
use crate::options::Options;
use crate::packages::Description;
use crate::workspace::Workspace;

/// Holds the repositories that only tests use.
pub fn folder(workspace: &Workspace) -> PathBuf {
    workspace.scratch("repositories")
}

/// Returns the arguments for `cargo test`.
pub fn prepare(workspace: &Workspace, options: &Options) -> Result<Vec<String>> {
    let filters = match options.debs {
        true => for_debs(workspace, options)?,
        false => for_packages(workspace, options)?,
    };
    let arguments = "--package=clr-test-packages --test=packages -- \
        --ignored --nocapture --test-threads=1";
    let mut arguments: Vec<_> = arguments.split(' ').map(String::from).collect();
    // Tests that the caller names take the place of those.
    arguments.extend(filters.into_iter().filter(|_| options.rest.is_empty()));
    Ok(arguments)
}

fn for_debs(workspace: &Workspace, options: &Options) -> Result<Vec<String>> {
    let description = Description::load(workspace)?;
    let mut programs = description.tools(Format::Deb.name()).test;
    programs.remove("lintian");
    programs.extend(description.tools(Format::Deb.name()).make);
    host::provide(&programs, options.may_install)?;
    let release = Release::build(workspace, options, true)?;
    release.repositories(&[Format::Deb].into(), &folder(workspace).join("quick"))?;
    Ok(vec!["debs_install_and_work".into()])
}

fn for_packages(workspace: &Workspace, options: &Options) -> Result<Vec<String>> {
    let mut formats = options.formats.clone();
    let mut filters = Vec::new();
    if formats.is_empty() {
        formats = Format::ALL.into();
        filters.push("rebuild::".into());
    }
    filters.extend(formats.iter().map(|format| format!("{}::", format.name())));
    let description = Description::load(workspace)?;
    for name in formats.iter().map(|format| format.name()).chain(["all"]) {
        let mut tools = description.tools(name);
        tools.make.extend(tools.test);
        host::provide(&tools.make, options.may_install)?;
    }
    // Its test builds from the source tarball, against a stand-in for nixpkgs.
    formats.remove(&Format::Nix);
    let mut release = Release::build(workspace, options, options.quick)?;
    dist::publish(&release, &formats, None)?;

    // The tests check these packages' signatures, and upgrade from them.
    let upgradable: BTreeSet<_> = &formats & &[Format::Deb, Format::Rpm].into();
    (release.revision, release.quick) = (0, true);
    release.signer = Some(Signer::throw_away()?);
    release.repositories(&upgradable, &folder(workspace).join("earlier"))?;
    Ok(filters)
}
