//! The relocatable tarball.

use std::path::Path;

use anyhow::Result;
use rocclr_version::PROJECT;

use super::Release;
use crate::process;
use crate::tree::{self, Entry};

pub fn make(release: &Release, output: &Path) -> Result<()> {
    let name = format!("clr-rs-{PROJECT}-linux-x86_64");
    let folder = release.scratch("tar")?.join(&name);
    let mut files = release.files.clone();
    let activate = tree::contents(&release.workspace.root.join("packaging/tar/activate"))?;
    files.add("activate", Entry::Program(activate));
    files.write(&folder)?;
    for (path, _) in files.iter().filter(|(_, entry)| entry.is_elf()) {
        let strip = duct::cmd!("strip", "--strip-unneeded", "-R.comment", folder.join(path));
        process::run("strip a binary", &strip)?;
    }
    pack(release, &folder, &output.join(name + ".tar.xz"))
}

/// Makes an archive that holds `folder` under its last name.
pub fn pack(release: &Release, folder: &Path, archive: &Path) -> Result<()> {
    let tar = duct::cmd!(
        "tar",
        "--create",
        "--format=gnu",
        "--sort=name",
        "--owner=0",
        "--group=0",
        "--numeric-owner",
        "--mode=u=rwX,go=rX,a-s",
        format!("--mtime=@{}", release.epoch),
        "--directory",
        folder.join(".."),
        folder.file_name().unwrap_or_default(),
    );
    let xz = duct::cmd!("xz", "--threads=1", format!("-{}", release.xz_level()));
    let command = release.steady(tar.pipe(xz)).stdout_path(archive);
    process::run(&format!("write {}", archive.display()), &command)
}
