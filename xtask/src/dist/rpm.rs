//! Makes the rpms, the source rpm and dnf's indexes.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;

use super::release::lay_out;
use super::{DEBUG, Release, SOURCE, Source, spec};
use crate::process;
use crate::tree::{self, Entry, Tree};

/// Without `source`, there are no source and debug packages.
pub fn make(release: &Release, source: Option<&Source>, output: &Path) -> Result<()> {
    // rpmbuild cannot work below a path with spaces.
    let temporary = tempfile::TempDir::with_prefix("clr-rpm-")?;
    let top = temporary.path();
    let mut files = Tree::default();
    files.add("clr-rs.spec", Entry::text(&spec::text(release)?));
    files.graft("prebuilt", spec::layout()?.place(release.files.clone()));
    if let Some(Source { archive, .. }) = source {
        let name = Path::new("SOURCES").join(archive.file_name().unwrap_or_default());
        files.add(name, Entry::Data(tree::contents(archive)?));
    }
    lay_out(&files, top)?;

    let mut macros = vec![
        format!("_topdir {}", top.display()),
        format!("prebuilt {}/prebuilt", top.display()),
    ];
    macros.extend(source.is_none().then(|| "debug_package %{nil}".into()));
    rpmbuild(release, top, "-bb", macros)?;
    if source.is_some() {
        // A source rpm records the spec with its macros expanded, the folders too.
        rpmbuild(release, top, "-bs", vec!["_topdir /proc/self/cwd".into()])?;
    }

    let mut rpms = Vec::new();
    for (name, rpm) in Tree::read(&top.join("out"))? {
        let folder = match name.to_string_lossy() {
            name if name.ends_with(".src.rpm") => output.join(SOURCE),
            name if name.contains("-debuginfo-") => output.join(DEBUG),
            _ => output.to_owned(),
        };
        let path = folder.join(name.file_name().unwrap_or_default());
        fs::create_dir_all(folder)?;
        fs::write(&path, rpm.bytes())?;
        rpms.push(path);
    }
    if let Some(signer) = &release.signer {
        signer.sign_rpms(&rpms)?;
    }
    index(release, &rpms, output)
}

fn rpmbuild(release: &Release, top: &Path, stage: &str, mut macros: Vec<String>) -> Result<()> {
    macros.extend([
        "_rpmdir %{_topdir}/out".into(),
        "_srcrpmdir %{_topdir}/out".into(),
        format!("packager {}", release.description.maintainer),
        "_buildhost reproducible".into(),
        "use_source_date_epoch_as_buildtime 1".into(),
        "clamp_mtime_to_source_date_epoch 1".into(),
        format!("_binary_payload w{}.xzdio", release.xz_level()),
    ]);
    let macros = macros.iter().flat_map(|it| ["--define", it]);
    let arguments = macros.chain([stage, "--nodeps", "clr-rs.spec"]);
    // The home folder has the user's macros and, on Debian, rpm's database.
    let command = duct::cmd("rpmbuild", arguments).dir(top).env("HOME", top);
    process::quietly("make the rpms", &release.steady(command))
}

/// Makes `output` a repository.
fn index(release: &Release, rpms: &[PathBuf], output: &Path) -> Result<()> {
    let date = SystemTime::UNIX_EPOCH + Duration::from_secs(release.epoch);
    for rpm in rpms {
        File::open(rpm)?.set_modified(date)?;
    }
    let revision = format!("--revision={}", release.epoch);
    let options = ["--no-database", "--set-timestamp-to-revision", &revision];
    let arguments = options
        .map(OsString::from)
        .into_iter()
        .chain([output.into()]);
    let command = release.steady(duct::cmd("createrepo_c", arguments));
    process::quietly("index the rpms", &command)?;
    let index = output.join("repodata/repomd.xml");
    match &release.signer {
        Some(signer) => signer.detach(&index, &index.with_added_extension("asc")),
        None => Ok(()),
    }
}
