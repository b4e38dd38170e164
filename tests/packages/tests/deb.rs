//! Installs the debs in a clean root of the host's Debian release, and uses them there.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use clr_test_support::{Run, scratch, source};

/// The quick ones. An empty `CLR_TEST_CLPEAK` selects all.
const CLPEAK_TESTS: &str = "--global-bandwidth --compute-sp --kernel-latency";

#[test]
#[ignore = "downloads a Debian root; `cargo xtask test --packages` runs it"]
fn the_debs_work_in_a_clean_root() {
    let folder = scratch();
    let repository = folder.path().join("repository");
    fs::create_dir(&repository).unwrap();
    let dist = env::var_os("CLR_DIST_DIR").map_or_else(|| source("target/dist"), PathBuf::from);
    for deb in dist.read_dir().expect("`cargo xtask dist` has run") {
        let deb = deb.unwrap();
        fs::copy(deb.path(), repository.join(deb.file_name())).unwrap();
    }
    let index = Run::new("dpkg-scanpackages")
        .arg(".")
        .current_dir(&repository);
    fs::write(repository.join("Packages"), index.succeeds().stdout).unwrap();
    fs::copy(
        source("tests/packages/use-debs.sh"),
        repository.join("use-debs.sh"),
    )
    .unwrap();
    let clpeak = env::var("CLR_TEST_CLPEAK").unwrap_or(CLPEAK_TESTS.into());
    fs::write(repository.join("clpeak-options"), clpeak).unwrap();

    let release = release();
    let sources = apt_sources(&release);
    let needs_tls = sources.iter().any(|line| line.contains("https:"));
    // In this mode /proc and /sys are mounted in a private namespace, and the root is thrown away.
    let status = Command::new("mmdebstrap")
        .args(["--mode=unshare", "--variant=apt", "--format=null"])
        .args(needs_tls.then_some("--include=ca-certificates"))
        .args(apt_options())
        .args([
            "--customize-hook=upload /etc/hosts /etc/hosts",
            "--customize-hook=copy-in repository /srv",
            r#"--customize-hook=chroot "$1" env -i /bin/sh /srv/repository/use-debs.sh"#,
        ])
        .args([&release, "/dev/null"])
        .args(sources)
        .current_dir(&folder)
        .env_remove("LD_LIBRARY_PATH")
        .status()
        .expect("mmdebstrap is installed");
    assert!(status.success(), "mmdebstrap: {status}");
}

fn release() -> String {
    let script = r#". /etc/os-release && printf %s "$VERSION_CODENAME""#;
    Run::new("sh").args(["-c", script]).succeeds().stdout
}

/// The host's sources for the main component of the release, its updates and its security fixes.
fn apt_sources(release: &str) -> BTreeSet<String> {
    let format = "--format=deb $(REPO_URI) $(RELEASE) $(COMPONENT)";
    let targets = [
        "indextargets",
        "--no-release-info",
        format,
        "Created-By: Packages",
    ];
    let targets = Run::new("apt-get").args(targets).succeeds().stdout;
    let suites = ["", "-updates", "-security"].map(|suffix| format!(" {release}{suffix} main"));
    let wanted = |line: &&str| suites.iter().any(|suite| line.ends_with(suite));
    let sources: BTreeSet<_> = targets.lines().filter(wanted).map(str::to_owned).collect();
    assert!(!sources.is_empty(), "apt has no source for {release}");
    sources
}

/// The host's settings for reaching those sources, such as a proxy.
fn apt_options() -> Vec<String> {
    let settings = Run::new("apt-config")
        .args(["dump", "--no-empty"])
        .succeeds()
        .stdout;
    let keys = ["Acquire::http", "Acquire::Check-", "Acquire::Retries"];
    let wanted = |line: &&str| keys.iter().any(|key| line.starts_with(key));
    let settings = settings.lines().filter(wanted);
    settings.map(|line| format!("--aptopt={line}")).collect()
}
