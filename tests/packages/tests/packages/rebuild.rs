//! Runs `cargo xtask dist` outside the checkout, from a clone and from the source tarball.

use std::fs;
use std::path::{Path, PathBuf};

use clr_test_support::{Run, source};

use crate::support::{Folder, command, offline, unpack_source};

/// What a user of one format downloads at most, in bytes.
const SIZE_LIMIT: u64 = 25_000_000;

#[test]
#[ignore = "builds the last commit twice"]
fn a_clone_and_its_source_tarball_give_the_same_small_packages() {
    let folder = Folder::new("rebuild");
    let url = format!("file://{}", source("").display());
    let clone = command("git").args(["clone", &url, "clone"]);
    clone.current_dir(&*folder).succeeds();
    let first = dist(command("cargo"), &folder.join("clone"));

    for ending in [".deb", ".rpm", "-linux-x86_64.tar.xz"] {
        let files = first.read_dir().unwrap().map(Result::unwrap);
        let files = files.filter(|file| file.file_name().to_string_lossy().ends_with(ending));
        let size: u64 = files.map(|file| file.metadata().unwrap().len()).sum();
        println!("*{ending}: {size} bytes");
        assert!((1..SIZE_LIMIT).contains(&size));
    }

    let elsewhere = folder.join("some other folder");
    fs::create_dir(&elsewhere).unwrap();
    let cargo = offline("cargo").env("CARGO_HOME", folder.join("no-crates"));
    let second = dist(cargo, &unpack_source(&first, &elsewhere));
    let diff = command("diff").args(["--recursive", "--brief"]);
    diff.args([first, second]).succeeds();
}

/// Returns the folder of the packages.
fn dist(cargo: Run, root: &Path) -> PathBuf {
    let cargo = cargo.args(["xtask", "dist", "--no-install", "--format=deb,rpm,tar"]);
    let output = cargo.current_dir(root).succeeds();
    for success in ["results are right", "elements is correct"] {
        assert!(output.stdout.contains(success), "{output}");
    }
    root.join("target/dist")
}
