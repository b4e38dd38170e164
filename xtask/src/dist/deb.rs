//! Makes the debs, the Debian source package and apt's indexes, with Debian's own tools.

use std::fs;
use std::path::Path;

use anyhow::Result;
use rocclr_version::PROJECT;

use super::release::lay_out;
use super::{DEBUG, Release, SOURCE, Source, debian};
use crate::install::Layout;
use crate::process;
use crate::tree::{self, Entry, Tree};

/// Without `source`, there are no source and debug packages.
pub fn make(release: &Release, source: Option<&Source>, output: &Path) -> Result<()> {
    let recipe = debian::folder(release)?;
    binaries(release, &recipe, source.is_some(), output)?;
    if let Some(source) = source {
        source_package(release, &recipe, source, &output.join(SOURCE))?;
    }
    index(release, output)
}

/// Runs the recipe of the source package on the files that are already built.
fn binaries(release: &Release, recipe: &Tree, debug: bool, output: &Path) -> Result<()> {
    // debhelper cannot work below a path with spaces.
    let parent = tempfile::TempDir::with_prefix("clr-deb-")?;
    let folder = parent.path().join("clr-rs");
    let layout = Layout::new("/usr".as_ref(), "lib/x86_64-linux-gnu".as_ref())?;
    let mut files = Tree::default();
    files.graft("prebuilt", layout.place(release.files.clone()));
    files.graft("debian", recipe.clone());
    lay_out(&files, &folder)?;
    let rules = duct::cmd!(folder.join("debian/rules"), "binary")
        .dir(&folder)
        .env("PREBUILT", "prebuilt")
        .env("DEB_BUILD_OPTIONS", if debug { "" } else { "noautodbgsym" })
        .env("DEB_RULES_REQUIRES_ROOT", "no")
        .env("DPKG_DEB_COMPRESSOR_LEVEL", release.xz_level().to_string());
    process::quietly("make the debs", &release.steady(rules))?;
    fs::remove_dir_all(&folder)?;
    let mut debs = Tree::default();
    for (name, deb) in Tree::read(parent.path())? {
        match name.to_string_lossy().contains("-dbgsym_") {
            // Ubuntu's end in .ddeb, which an index would leave out.
            true => debs.add(Path::new(DEBUG).join(name.with_extension("deb")), deb),
            false => debs.add(name, deb),
        }
    }
    debs.write(output)
}

fn source_package(release: &Release, recipe: &Tree, source: &Source, output: &Path) -> Result<()> {
    fs::create_dir_all(output)?;
    let original = output.join(format!("clr-rs_{PROJECT}.orig.tar.xz"));
    fs::copy(&source.archive, original)?;
    lay_out(recipe, &source.folder.join("debian"))?;
    let command = duct::cmd!("dpkg-source", "--build", &source.folder).dir(output);
    process::quietly("make the source package", &release.steady(command))
}

/// Makes `output` a flat repository.
fn index(release: &Release, output: &Path) -> Result<()> {
    let mut sums = String::new();
    for (name, scanner) in [
        ("Packages", "dpkg-scanpackages"),
        ("Sources", "dpkg-scansources"),
    ] {
        let index = output.join(name);
        let scan = duct::cmd!(scanner, ".").dir(output).stdout_path(&index);
        process::quietly("index the packages", &release.steady(scan))?;
        let sum = process::read("sum an index", &duct::cmd!("sha256sum").stdin_path(&index))?;
        let (sum, size) = (
            sum.trim_end_matches([' ', '-']),
            tree::contents(&index)?.len(),
        );
        sums += &format!(" {sum} {size} {name}\n");
    }
    let fields = debian::paragraph(&[
        ("Origin", "clr-rs"),
        ("Label", "clr-rs"),
        ("Date", &release.date("--rfc-email")?),
        ("Architectures", "amd64"),
    ]);
    let mut files = Tree::default();
    files.add("Release", Entry::text(&format!("{fields}SHA256:\n{sums}")));
    files.write(output)?;
    if let Some(signer) = &release.signer {
        signer.detach(&output.join("Release"), &output.join("Release.gpg"))?;
        signer.inline(&output.join("Release"), &output.join("InRelease"))?;
    }
    Ok(())
}
