//! Uses the debs in clean Debian roots.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use rocclr_version::HIP_SONAMES;

use crate::support::{Folder, command, dist, files, profile_variables, repository, variables};

/// The quick ones. An empty `CLR_TEST_CLPEAK` selects all.
const CLPEAK_TESTS: &str = "--global-bandwidth --compute-sp --kernel-latency";

fn whole_life_on(release: &str) {
    let repositories = [("current", &*dist()), ("earlier", &repository("earlier"))];
    in_root(release, "use-debs.sh", &repositories);
}

#[test]
#[ignore = "needs the packages"]
fn whole_life_on_bookworm() {
    whole_life_on("bookworm");
}

#[test]
#[ignore = "needs the packages"]
fn whole_life_on_trixie() {
    whole_life_on("trixie");
}

#[test]
#[ignore = "needs the packages"]
fn lintian_reports_no_error() {
    let packages = [files(".deb"), files(".dsc")].concat();
    let lintian = command("lintian").args(["--allow-root", "--fail-on=error"]);
    print!("{}", lintian.args(packages).succeeds().stdout);
}

#[test]
#[ignore = "needs the packages"]
fn the_source_package_builds_offline() {
    in_root(&host_release(), "build-dsc.sh", &[("current", &dist())]);
}

/// Runs one of the fixtures in a new root that has each repository below `/srv`.
pub fn in_root(release: &str, script: &str, repositories: &[(&str, &Path)]) {
    let folder = Folder::new(release);
    for (name, repository) in repositories {
        let copy = command("cp").arg("-r").arg(repository);
        copy.arg(folder.join(name)).succeeds();
    }
    let libraries = |major| format!("libamdhip64.so.{major} libhiprtc.so.{major} ");
    let clpeak = env::var("CLR_TEST_CLPEAK").unwrap_or(CLPEAK_TESTS.into());
    let own = [
        ("PATH", "/usr/sbin:/usr/bin:/sbin:/bin".into()),
        ("DEBIAN_FRONTEND", "noninteractive".into()),
        ("CLPEAK_OPTIONS", clpeak),
        ("HIP_LIBRARIES", HIP_SONAMES.iter().map(libraries).collect()),
    ];
    let all = own.into_iter().chain(variables());
    let all = all.map(|(name, value)| (name.to_owned(), value));
    let export = |(name, value)| format!("export {name}='{value}'\n");
    let exports: String = all.chain(profile_variables()).map(export).collect();
    fs::write(folder.join("variables"), exports).unwrap();

    let sources = apt_sources(release);
    let needs_tls = sources.iter().any(|line| line.contains("https:"));
    // In this mode /proc and /sys are mounted in a private namespace, and the root is thrown away.
    let output = command("mmdebstrap")
        .args(["--mode=unshare", "--variant=apt", "--format=null"])
        .args(needs_tls.then_some("--include=ca-certificates"))
        .arg("--dpkgopt=force-unsafe-io")
        .args(apt_options())
        .args([
            "--customize-hook=upload /etc/hosts /etc/hosts",
            "--customize-hook=sync-in . /srv",
            &format!(r#"--customize-hook=chroot "$1" env -i /bin/sh /srv/fixtures/{script}"#),
        ])
        .args([release, "/dev/null"])
        .args(sources)
        .current_dir(&*folder)
        .succeeds();
    print!("{output}");
    assert!(output.to_string().contains("\n== All is well\n"));
}

pub fn host_release() -> String {
    let script = r#". /etc/os-release && printf %s "$VERSION_CODENAME""#;
    command("sh").args(["-c", script]).succeeds().stdout
}

/// The main component of a release, its updates and its security fixes, on the host's mirrors.
fn apt_sources(release: &str) -> BTreeSet<String> {
    let format = "--format=deb $(REPO_URI) $(RELEASE) $(COMPONENT)";
    let targets = [
        "indextargets",
        "--no-release-info",
        format,
        "Created-By: Packages",
    ];
    let targets = command("apt-get").args(targets).succeeds().stdout;
    let host = host_release();
    let suites = ["", "-updates", "-security"].map(|suffix| format!(" {host}{suffix} main"));
    let wanted = |line: &&str| suites.iter().any(|suite| line.ends_with(suite));
    let moved = |line: &str| line.replace(&format!(" {host}"), &format!(" {release}"));
    let sources: BTreeSet<_> = targets.lines().filter(wanted).map(moved).collect();
    assert!(!sources.is_empty(), "apt has no source for {host}");
    sources
}

/// The host's settings for reaching those sources, such as a proxy.
fn apt_options() -> Vec<String> {
    let settings = command("apt-config")
        .args(["dump", "--no-empty"])
        .succeeds()
        .stdout;
    let keys = ["Acquire::http", "Acquire::Check-", "Acquire::Retries"];
    let wanted = |line: &&str| keys.iter().any(|key| line.starts_with(key));
    let settings = settings.lines().filter(wanted);
    settings.map(|line| format!("--aptopt={line}")).collect()
}
