//! Installs the system packages that a task needs.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Once;

use anyhow::{Context, Result, ensure};
use duct::Expression;

use crate::packages::{Description, Programs};
use crate::process;
use crate::workspace::{Workspace, variable};

#[derive(Clone, Copy)]
pub enum Purpose {
    Build,
    Test,
}

/// Installs what is missing. Without `may_install`, lists it and fails.
pub fn prepare(workspace: &Workspace, purpose: Purpose, may_install: bool) -> Result<()> {
    let needed = needed(workspace, purpose)?;
    if !is_debian() {
        eprintln!(
            "This system is not Debian, so its packages are neither checked nor installed.\n\
             The build needs the equivalents of: {}",
            needed.join(", ")
        );
        return Ok(());
    }
    let missing = missing(needed)?;
    if missing.is_empty() {
        return Ok(());
    }
    println!("Missing system packages: {}", missing.join(", "));
    ensure!(may_install, "install them, or leave out --no-install");
    install(&missing).with_context(|| {
        format!(
            "the system packages are still missing (installing takes root or sudo, and on \
             Debian 12 LLVM {} comes from the bookworm-security suite)",
            rocclr_version::LLVM
        )
    })
}

/// Sees to it that the programs are in `PATH`, or fails with the packages to install.
pub fn provide(programs: &Programs, may_install: bool) -> Result<()> {
    let absent = || -> (Vec<_>, Vec<_>) {
        let absent = programs.iter().filter(|(name, _)| !is_on_path(name));
        absent.map(|(a, b)| (a.clone(), b.clone())).unzip()
    };
    let (_, packages) = absent();
    if !packages.is_empty() && may_install && is_debian() {
        println!("Missing system packages: {}", packages.join(", "));
        if let Err(error) = install(&packages) {
            eprintln!("warning: {error:#}");
        }
    }
    let (names, mut packages) = absent();
    packages.sort();
    packages.dedup();
    ensure!(
        names.is_empty(),
        "PATH lacks {}; install {} (as Debian names it)",
        names.join(", "),
        packages.join(", ")
    );
    Ok(())
}

fn install(missing: &[String]) -> Result<()> {
    static UPDATE: Once = Once::new();
    let update = apt_get(["update"])?;
    UPDATE.call_once(|| {
        // One unreachable source should not stop packages that come from the others.
        if let Err(error) = process::run("update the package lists", &update) {
            eprintln!("warning: {error:#}");
        }
    });
    let install = ["satisfy", "--yes", "--no-install-recommends"].into_iter();
    let install = apt_get(install.chain(missing.iter().map(String::as_str)))?;
    process::run("install them", &install)
}

/// Adds the likely cause to the error of a build that did not prepare the machine.
pub fn explain(workspace: &Workspace, error: anyhow::Error) -> anyhow::Error {
    match needed(workspace, Purpose::Build).and_then(missing) {
        Ok(missing) if !missing.is_empty() => {
            // Cargo would remember that it found no LLVM, even once that is installed.
            let forget = workspace.cargo("clean", ["--quiet", "--package", "llvm-sys"]);
            let _ = forget.run();
            error.context(format!(
                "system packages are missing ({}), which `cargo xtask test` and `dist` install",
                missing.join(", ")
            ))
        }
        _ => error,
    }
}

fn needed(workspace: &Workspace, purpose: Purpose) -> Result<Vec<String>> {
    let host = Description::load(workspace)?.host.deb;
    Ok(match purpose {
        Purpose::Build => host.build,
        Purpose::Test => [host.build, host.test].concat(),
    })
}

pub fn is_on_path(program: &str) -> bool {
    let path = variable("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(program).is_file())
}

pub fn is_debian() -> bool {
    Path::new("/etc/debian_version").exists()
}

/// Each of `packages` is a name, or a choice between several as in a dependency.
fn missing(mut packages: Vec<String>) -> Result<Vec<String>> {
    let format = "--showformat=${db:Status-Status} ${Package}\\n";
    let statuses = duct::cmd!("dpkg-query", "--show", format);
    let statuses = process::read("list the installed packages", &statuses)?;
    let installed = statuses
        .lines()
        .filter_map(|line| line.strip_prefix("installed "));
    let installed: Vec<_> = installed.collect();
    packages.retain(|choice| !choice.split(" | ").any(|name| installed.contains(&name)));
    Ok(packages)
}

fn apt_get<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Result<Expression> {
    let is_root = Path::new("/proc/self").metadata()?.uid() == 0;
    let command = ["DEBIAN_FRONTEND=noninteractive", "apt-get"]
        .into_iter()
        .chain(arguments);
    Ok(match is_root {
        true => duct::cmd("env", command),
        false => duct::cmd("sudo", ["env"].into_iter().chain(command)),
    })
}
