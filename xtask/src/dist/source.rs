//! The source tarball, which builds without git and without a network.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use rocclr_version::PROJECT;

use super::{Release, tarball};
use crate::tree::{self, Entry, Tree};
use crate::workspace::{Workspace, variable};
use crate::{crates, process};

/// Stands in for git in a source tarball: the epoch, then each of its files, one a line.
const MANIFEST: &str = "packaging/MANIFEST";
const CARGO_SETTINGS: &str = ".cargo/config.toml";
const CHECKSUMS: &str = ".cargo-checksum.json";
const USE_VENDOR: &str = "\n[source.crates-io]\nreplace-with = \"vendored\"\n\n\
                          [source.vendored]\ndirectory = \"vendor\"\n";

pub struct Source {
    pub archive: PathBuf,
    /// The same, unpacked.
    pub folder: PathBuf,
}

impl Source {
    pub fn pack(release: &Release, output: &Path) -> Result<Self> {
        let workspace = release.workspace;
        let mut files = files(workspace)?;
        if files.get(MANIFEST.as_ref()).is_none() {
            files.graft("vendor", vendor(release)?);
            let settings = tree::text(&workspace.root.join(CARGO_SETTINGS))? + USE_VENDOR;
            files.add(CARGO_SETTINGS, Entry::text(&settings));
            files.add(MANIFEST, Entry::text(""));
        }
        let names = files
            .iter()
            .map(|(path, _)| format!("{}\n", path.display()));
        let manifest = format!("{}\n{}", release.epoch, names.collect::<String>());
        files.add(MANIFEST, Entry::text(&manifest));

        let name = format!("clr-rs-{PROJECT}");
        let folder = release.scratch("source")?.join(&name);
        files.write(&folder)?;
        let archive = output.join(name + ".tar.xz");
        tarball::pack(release, &folder, &archive)?;
        Ok(Self { archive, folder })
    }
}

/// The files that git tracks or the manifest lists, as they are now.
pub fn files(workspace: &Workspace) -> Result<Tree> {
    let root = &workspace.root;
    let names: Vec<_> = if let Some(manifest) = manifest(workspace) {
        manifest.lines().skip(1).map(PathBuf::from).collect()
    } else if root.join(".git").exists() {
        let git = duct::cmd!("git", "ls-files", "-z").dir(root);
        let names = process::read("list the source files", &git)?;
        let names = names.split_terminator('\0').map(PathBuf::from);
        names.filter(|name| root.join(name).exists()).collect()
    } else {
        // An export of the repository, such as `git archive` makes.
        let is_output = |name: &Path| root.join(name).starts_with(&workspace.target);
        Vec::from_iter(tree::list(root)?.into_iter().filter(|it| !is_output(it)))
    };
    let mut files = Tree::default();
    for name in names {
        let path = root.join(&name);
        let entry = Entry::read(&path).with_context(|| tree::unreadable(&path))?;
        files.add(name, entry);
    }
    Ok(files)
}

/// `SOURCE_DATE_EPOCH`, or else the time of the last commit, or else now.
pub fn epoch(workspace: &Workspace) -> Result<u64> {
    let (origin, text) = if let Some(epoch) = variable("SOURCE_DATE_EPOCH") {
        ("SOURCE_DATE_EPOCH", epoch.to_string_lossy().into_owned())
    } else if let Some(manifest) = manifest(workspace) {
        (MANIFEST, manifest.lines().take(1).collect())
    } else if workspace.root.join(".git").exists() {
        let git = duct::cmd!("git", "log", "-1", "--no-show-signature", "--format=%ct");
        (
            "git",
            process::read("date the commit", &git.dir(&workspace.root))?,
        )
    } else {
        return Ok(SystemTime::UNIX_EPOCH.elapsed()?.as_secs());
    };
    match text.parse() {
        Ok(epoch) => Ok(epoch),
        Err(_) => bail!("{origin} must give the seconds since 1970, not `{text}`"),
    }
}

fn manifest(workspace: &Workspace) -> Option<String> {
    tree::text(&workspace.root.join(MANIFEST)).ok()
}

/// Every locked crate. Cargo wants those for other systems too, but reads only their manifests.
fn vendor(release: &Release) -> Result<Tree> {
    let (workspace, folder) = (release.workspace, release.scratch("vendor")?);
    let arguments = [
        "vendor",
        "--locked",
        "--versioned-dirs",
        "--respect-source-config",
    ];
    let arguments = arguments.map(PathBuf::from).into_iter();
    let cargo = workspace.plain_cargo(arguments.chain([folder.clone()]));
    process::quietly("vendor the crates", &cargo)?;
    let used: BTreeSet<_> = crates::foreign(workspace)?
        .iter()
        .map(|it| it.label())
        .collect();
    let mut files = Tree::default();
    for locked in crates::locked(workspace)? {
        let Some(checksum) = locked.checksum else {
            continue;
        };
        let label = format!("{}-{}", locked.name, locked.version);
        let unpacked = folder.join(&label);
        ensure!(unpacked.is_dir(), "cargo did not vendor {label}");
        if used.contains(&label) {
            files.graft(label, without_binaries(&unpacked)?);
            continue;
        }
        let sums = format!("{{\"files\":{{}},\"package\":\"{checksum}\"}}");
        let manifest = tree::text(&unpacked.join("Cargo.toml"))?;
        for (name, text) in [
            (CHECKSUMS, &*sums),
            ("Cargo.toml", &manifest),
            ("src/lib.rs", ""),
        ] {
            files.add(Path::new(&label).join(name), Entry::text(text));
        }
    }
    Ok(files)
}

/// Distributions refuse source that holds binaries, such as a crate has for its tests on Windows.
fn without_binaries(folder: &Path) -> Result<Tree> {
    let mut sums: serde_json::Value = tree::text(&folder.join(CHECKSUMS))?.parse()?;
    let mut files = Tree::default();
    for (path, entry) in Tree::read(folder)? {
        match (path.extension(), sums["files"].as_object_mut()) {
            (Some(ending), Some(sums)) if ending == "dll" => {
                sums.remove(&*path.to_string_lossy());
            }
            _ => files.add(path, entry),
        }
    }
    files.add(CHECKSUMS, Entry::text(&sums.to_string()));
    Ok(files)
}
