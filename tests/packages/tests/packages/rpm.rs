//! Resolves the rpms with dnf against stand-ins for Fedora's packages, and runs what it installs.

use std::fs;
use std::path::Path;

use clr_test_support::{Run, source};
use rocclr_version::{LLVM, PROJECT};

use crate::support::{Folder, command, dist, files, offline, repository};

const OURS: [&str; 6] = [
    "hip-devel",
    "hip-runtime-amd",
    "hipify",
    "rocclr",
    "rocm-opencl",
    "rocm-opencl-devel",
];
const LOADERS: [&str; 2] = ["ocl-icd", "OpenCL-ICD-Loader"];

/// A folder with a repository `base`, and one for each loader.
fn fedora(name: &str) -> Folder {
    let folder = Folder::new(name);
    let script = command("sh")
        .arg("fixtures/stand-ins.sh")
        .arg(LLVM.to_string());
    script.args(LOADERS).current_dir(&*folder).succeeds();
    for (name, path) in [("current", dist()), ("earlier", repository("earlier"))] {
        std::os::unix::fs::symlink(path, folder.join(name)).unwrap();
    }
    folder
}

/// Acts on the folder's `root`, and sees only these repositories.
fn dnf(folder: &Path, repositories: &[&str]) -> Run {
    let place = folder.display();
    let section = |name: &&str| {
        let signed = u8::from(*name == "earlier");
        format!(
            "[{name}]\nname={name}\nbaseurl=file://{place}/{name}\ngpgcheck={signed}\n\
             repo_gpgcheck={signed}\ngpgkey=file://{place}/{name}/signing-key.asc\n"
        )
    };
    let sections: String = repositories.iter().map(section).collect();
    let settings = folder.join("dnf.conf");
    fs::write(
        &settings,
        format!("[main]\nreposdir=\nplugins=0\n{sections}"),
    )
    .unwrap();
    offline("dnf")
        .args(["--assumeyes", "--releasever=44", "--config"])
        .arg(settings)
        .arg(format!("--installroot={place}/root"))
        .env("HOME", folder)
}

/// The name, version and release of each package.
fn installed(folder: &Path) -> Vec<String> {
    let query = ["repoquery", "--installed", "--queryformat=%{name} %{evr}"];
    let list = dnf(folder, &[]).args(query).succeeds().stdout;
    list.lines().map(str::to_owned).collect()
}

#[test]
#[ignore = "needs the packages"]
fn they_install_upgrade_and_erase_with_either_loader() {
    for loader in LOADERS {
        let folder = fedora(loader);
        let has_all = |revision| {
            let present = installed(&folder);
            let has = |name, version: &str| present.contains(&format!("{name} {version}"));
            let version = format!("{PROJECT}-{revision}");
            assert!(OURS.iter().all(|&name| has(name, &version)), "{present:?}");
            assert!(has(loader, "1-1"), "{present:?}");
        };
        let install = dnf(&folder, &["base", loader, "earlier"]).arg("install");
        install
            .args(["rocm-opencl-devel", "hip-devel", "hipify"])
            .succeeds();
        has_all(0);
        dnf(&folder, &["base", loader, "current"])
            .arg("upgrade")
            .succeeds();
        has_all(1);
        let vendors = folder.join("root/etc/OpenCL/vendors");
        assert_eq!(vendors.read_dir().unwrap().count(), 1);
        let entry = fs::read_to_string(vendors.join("amdocl64.icd")).unwrap();
        assert_eq!(entry, "/usr/lib64/libamdocl64.so\n");

        dnf(&folder, &[]).arg("remove").args(OURS).succeeds();
        let find = command("find").args(["etc", "usr", "!", "-type", "d", "-o"]);
        let find = find.args(["-regex", r".*/\(clr\|hip\|rocm\|rocclr\|OpenCL\).*"]);
        assert_eq!(find.current_dir(folder.join("root")).succeeds().stdout, "");
    }
}

#[test]
#[ignore = "needs the packages"]
fn only_opencl_is_refused_without_a_loader() {
    let folder = fedora("no-loader");
    let install = |name| dnf(&folder, &["base", "current"]).args(["install", name]);
    let refusal = install("rocm-opencl").output();
    let reason = "nothing provides libOpenCL.so.1()(64bit)";
    assert!(
        !refusal.status.success() && refusal.stderr.contains(reason),
        "{refusal}"
    );
    install("hip-devel").succeeds();
}

#[test]
#[ignore = "needs the packages"]
fn the_payload_runs() {
    let folder = fedora("payload");
    let install = dnf(&folder, &["base", LOADERS[0], "current"]).arg("install");
    install.args(OURS).succeeds();
    let script = r#"set -eu
        usr=$PWD/root/usr
        export PATH=$usr/bin:$PATH OCL_ICD_VENDORS=$usr/lib64/libamdocl64.so
        # Debian's CMake does not look in lib64.
        export hiprtc_DIR=$usr/lib64/cmake/hiprtc
        sh fixtures/use-opencl.sh
        sh fixtures/use-hip.sh
        echo 'cudaFree(0);' >example.cu
        hipify example.cu | grep hipFree"#;
    command("sh")
        .args(["-c", script])
        .current_dir(&*folder)
        .succeeds();
}

#[test]
#[ignore = "needs the packages"]
fn rpmlint_reports_no_error() {
    let filters = source("packaging/rpm/rpmlint.toml");
    let rpmlint = offline("rpmlint").arg("--config").arg(filters);
    let output = rpmlint.args(files(".rpm")).succeeds();
    assert!(output.stdout.contains(" 0 errors"), "{output}");
    print!("{}", output.stdout);
}

#[test]
#[ignore = "needs the packages"]
fn the_source_rpm_builds_offline() {
    let folder = Folder::new("srpm");
    let top = format!("--define=_topdir {}", folder.display());
    // Fedora's names for what it needs mean nothing here.
    let rpmbuild = offline("rpmbuild").args([&top, "--nodeps", "--rebuild"]);
    rpmbuild.args(files(".src.rpm")).succeeds();
    let list = |rpm: &Path| {
        let list = command("rpm")
            .args(["--query", "--list"])
            .arg(rpm)
            .succeeds()
            .stdout;
        let files = list.lines().filter(|line| !line.contains("/.build-id"));
        files.map(str::to_owned).collect::<Vec<_>>()
    };
    for rpm in files(".x86_64.rpm") {
        let rebuilt = folder.join("RPMS/x86_64").join(rpm.file_name().unwrap());
        assert_eq!(list(&rebuilt), list(&rpm));
    }
}
