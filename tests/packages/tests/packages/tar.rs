//! The relocatable tarball, and the files that describe all packages.

use std::fs;
use std::os::unix::fs::MetadataExt;

use serde_json::Value;

use crate::support::{Folder, command, dist, files};

#[test]
#[ignore = "needs the packages"]
fn one_step_gives_an_ordinary_user_opencl_and_hip() {
    let folder = Folder::new("tar");
    fs::copy(
        &files("-linux-x86_64.tar.xz")[0],
        folder.join("tree.tar.xz"),
    )
    .unwrap();
    command("chmod")
        .args(["-R", "a+rwX"])
        .arg(&*folder)
        .succeeds();
    let script = r#"set -eu
        tar -xf tree.tar.xz
        mv clr-rs-*-linux-x86_64 "user's tree"
        "./user's tree/activate" clr doctor
        eval "$("./user's tree/activate")"
        sh fixtures/use-opencl.sh
        hipcc "user's tree/share/doc/clr-rs/examples/saxpy.hip" -o saxpy
        ./saxpy
        mv "user's tree" tree
        tree/activate sh fixtures/use-hip.sh"#;
    let is_root = fs::metadata("/proc/self").unwrap().uid() == 0;
    let nobody = ["--reuid=65534", "--regid=65534", "--clear-groups"];
    let run = command("setpriv").args(nobody.iter().filter(|_| is_root));
    let run = run.args(["sh", "-c", script]).current_dir(&*folder);
    let output = run.cache(folder.join("cache")).succeeds();
    assert!(output.stdout.contains("elements is correct"), "{output}");
}

#[test]
#[ignore = "needs the packages"]
fn the_checksums_are_right_and_cover_every_file() {
    let check = command("sha256sum").args(["--check", "SHA256SUMS"]);
    let checked = check.current_dir(dist()).succeeds().stdout;
    let find = command("find").args(["-type", "f", "!", "-name", "SHA256SUMS*"]);
    let present = find.current_dir(dist()).succeeds().stdout;
    assert_eq!(checked.lines().count(), present.lines().count());
}

#[test]
#[ignore = "needs the packages"]
fn the_sbom_lists_what_is_shipped_and_nothing_else() {
    let bill: Value = serde_json::from_slice(&fs::read(&files(".cdx.json")[0]).unwrap()).unwrap();
    let components = bill["components"].as_array().unwrap();
    let has = |key: &str, value: &Value| components.iter().any(|it| it[key] == *value);
    for name in ["rocclr", "hip-dev", "libclc", "llvm-sys", "blake3"] {
        assert!(has("name", &name.into()), "{name} is missing");
    }
    for name in ["duct", "serde_derive", "windows-sys"] {
        assert!(!has("name", &name.into()), "{name} is in no package");
    }
    for dependency in bill["dependencies"].as_array().unwrap() {
        for needed in dependency["dependsOn"].as_array().unwrap() {
            assert!(has("bom-ref", needed), "{needed} is not described");
        }
    }
}
