//! `cargo xtask version`: shows and changes `versions.toml`, and the copies that Cargo needs.

#[path = "../../rocclr/version/schema.rs"]
mod schema;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, bail, ensure};

use crate::crates;
use crate::tree::{self, Entry, Tree};
use crate::workspace::Workspace;
use schema::Versions;

const FILE: &str = "versions.toml";
const COMPILER: &str = "rocclr/compiler/Cargo.toml";

pub fn run(workspace: &Workspace, words: &[OsString]) -> Result<()> {
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    let text = tree::text(&workspace.root.join(FILE))?;
    let new = match words[..] {
        [] => return parse(&text).map(|versions| show(&versions)),
        ["check"] => return check(workspace).map(|()| println!("The versions agree")),
        ["sync"] => text.clone(),
        ["bump", part] => bump(&text, part)?,
        ["set", key, value] => set(&text, key, value)?,
        _ => bail!("the actions are: check, bump major|minor|patch, set KEY VALUE, sync"),
    };
    let versions = parse(&new)?;
    let mut files = corrections(workspace, &versions)?;
    if new != text {
        files.add(FILE, Entry::text(&new));
    }
    files.write(&workspace.root)?;
    for (path, _) in files.iter() {
        eprintln!("Wrote {}", path.display());
    }
    show(&versions);
    Ok(())
}

/// Fails unless Cargo's files agree with `versions.toml`.
pub fn check(workspace: &Workspace) -> Result<()> {
    let versions = parse(&tree::text(&workspace.root.join(FILE))?)?;
    let stale = corrections(workspace, &versions)?;
    let stale = Vec::from_iter(stale.iter().map(|(path, _)| path.display().to_string()));
    ensure!(
        stale.is_empty(),
        "these disagree with {FILE}: {}; run `cargo xtask version sync`",
        stale.join(", ")
    );
    Ok(())
}

fn parse(text: &str) -> Result<Versions> {
    Versions::parse(text).map_err(Error::msg)
}

fn joined(parts: &[u32], separator: &str) -> String {
    Vec::from_iter(parts.iter().map(u32::to_string)).join(separator)
}

fn show(versions: &Versions) {
    for (key, value) in [
        ("project.version", joined(&versions.project, ".")),
        ("opencl.api", joined(&versions.opencl_api, ".")),
        ("opencl.build", versions.opencl_build.to_string()),
        ("hip.api", joined(&versions.hip_api, ".")),
        ("hip.sonames", joined(&versions.hip_sonames, ",")),
        ("rocm.tested", joined(&versions.rocm, ".")),
        (
            "rocm.device-libraries",
            joined(&versions.rocm_device_libraries, "."),
        ),
        ("llvm.major", versions.llvm.to_string()),
        (
            "llvm.oldest-translator",
            versions.oldest_translator.to_string(),
        ),
    ] {
        println!("{key:23} {value}");
    }
}

/// Every release is also a new build of the OpenCL driver.
fn bump(text: &str, part: &str) -> Result<String> {
    let old = parse(text)?;
    let next = |number: u32| number.checked_add(1).context("the number is too large");
    let [major, minor, patch] = old.project;
    let new = match part {
        "major" => [next(major)?, 0, 0],
        "minor" => [major, next(minor)?, 0],
        "patch" => [major, minor, next(patch)?],
        _ => bail!("bump one of major, minor and patch, not `{part}`"),
    };
    let text = set(text, "project.version", &joined(&new, "."))?;
    set(&text, "opencl.build", &next(old.opencl_build)?.to_string())
}

/// `value` is written as [`show`] prints it.
fn set(text: &str, key: &str, value: &str) -> Result<String> {
    let changed = key.split_once('.').and_then(|(section, name)| {
        replace(text, section, name, |old| match old.chars().next() {
            Some('"') => format!("{value:?}"),
            Some('[') => format!("[{}]", value.replace(' ', "").replace(',', ", ")),
            _ => value.to_owned(),
        })
    });
    changed.with_context(|| format!("{FILE} has no key {key}"))
}

/// Changes the value of a key in TOML, and keeps the comments.
fn replace(text: &str, section: &str, key: &str, new: impl Fn(&str) -> String) -> Option<String> {
    let (heading, mut inside, mut found) = (format!("[{section}]"), false, false);
    let mut changed = String::new();
    for line in text.lines() {
        if line.starts_with('[') {
            inside = line.starts_with(&heading);
        }
        match line.split_once('=') {
            Some((name, rest)) if inside && name.trim() == key => {
                let old = rest.split('#').next()?.trim();
                changed += &format!("{name}={}\n", rest.replacen(old, &new(old), 1));
                found = true;
            }
            _ => changed += &format!("{line}\n"),
        }
    }
    found.then_some(changed)
}

/// The right contents of each of Cargo's files that disagrees with `versions`.
fn corrections(workspace: &Workspace, versions: &Versions) -> Result<Tree> {
    let mut files = Tree::default();
    let mut correct = |path: &Path, change: &dyn Fn(&str) -> Option<String>| {
        let old = tree::text(&workspace.root.join(path))?;
        let new = change(&old);
        let new = new.with_context(|| format!("found no version in {}", path.display()))?;
        if new != old {
            files.add(path, Entry::text(&new));
        }
        anyhow::Ok(())
    };
    let version = format!("\"{}\"", joined(&versions.project, "."));
    correct("Cargo.toml".as_ref(), &|text| {
        replace(text, "workspace.package", "version", |_| version.clone())
    })?;
    let locked = crates::locked(workspace)?;
    correct("Cargo.lock".as_ref(), &|text| {
        let own = locked.iter().filter(|it| it.checksum.is_none());
        Some(own.fold(text.to_owned(), |text, it| {
            let start = format!("name = \"{}\"\nversion = ", it.name);
            text.replace(&format!("{start}\"{}\"", it.version), &(start + &version))
        }))
    })?;
    for manifest in members(workspace)? {
        correct(&manifest, &|text| match manifest == Path::new(COMPILER) {
            true => with_llvm(&inherit_version(text)?, versions.llvm),
            false => inherit_version(text),
        })?;
    }
    Ok(files)
}

fn inherit_version(manifest: &str) -> Option<String> {
    let (start, rest) = manifest.split_once("[package]\n")?;
    let (section, end) = rest.split_at(rest.find("\n\n").unwrap_or(rest.trim_end().len()));
    let inherited = "version.workspace = true";
    let mut lines: Vec<_> = section.lines().collect();
    if !lines.contains(&inherited) {
        lines.retain(|line| !line.starts_with("version"));
        lines.push(inherited);
    }
    Some(format!("{start}[package]\n{}{end}", lines.join("\n")))
}

/// llvm-sys is numbered after LLVM's releases, the first of which is N.1.
fn with_llvm(manifest: &str, llvm: u32) -> Option<String> {
    replace(manifest, "dependencies", "llvm-sys", |old| {
        let version = old.split('"').nth(1).unwrap_or(old);
        old.replacen(version, &format!("{llvm}1"), 1)
    })
}

/// The manifests of the workspace's crates, below its root.
fn members(workspace: &Workspace) -> Result<Vec<PathBuf>> {
    let root: toml::Table = tree::text(&workspace.root.join("Cargo.toml"))?.parse()?;
    let members = root.get("workspace").and_then(|it| it.get("members"));
    let members = members.and_then(toml::Value::as_array);
    let mut folders = Vec::new();
    for member in members
        .into_iter()
        .flatten()
        .filter_map(toml::Value::as_str)
    {
        match member.strip_suffix("/*") {
            None => folders.push(PathBuf::from(member)),
            Some(parent) => {
                for entry in workspace.root.join(parent).read_dir()? {
                    folders.push(Path::new(parent).join(entry?.file_name()));
                }
            }
        }
    }
    let manifests = folders.into_iter().map(|folder| folder.join("Cargo.toml"));
    Ok(Vec::from_iter(
        manifests.filter(|it| workspace.root.join(it).is_file()),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = "[project]\nversion = \"1.2.3\" # kept\n\n[opencl]\napi = \"3.0\"\n\
        build = 7\n\n[hip]\napi = \"7.2.0\"\nsonames = [6, 7]\n\n\
        [rocm]\ntested = \"6.3.3\"\ndevice-libraries = \"6.3.3\"\n\n[llvm]\nmajor = 22\noldest-translator = 15\n";

    #[test]
    fn the_checkout_agrees_with_its_versions() {
        check(&Workspace::locate().unwrap()).unwrap();
    }

    #[test]
    fn a_bump_changes_two_values_and_nothing_else() {
        for (part, new) in [("major", "2.0.0"), ("minor", "1.3.0"), ("patch", "1.2.4")] {
            let expected = SAMPLE.replace("1.2.3", new).replace("= 7\n", "= 8\n");
            assert_eq!(bump(SAMPLE, part).unwrap(), expected);
        }
    }

    #[test]
    fn a_key_is_set_in_its_own_section() {
        let text = set(SAMPLE, "hip.api", "7.3.1").unwrap();
        let versions = parse(&set(&text, "hip.sonames", "5,7").unwrap()).unwrap();
        assert_eq!((versions.opencl_api, versions.hip_api), ([3, 0], [7, 3, 1]));
        assert_eq!(versions.hip_sonames, [5, 7]);
        assert!(set(SAMPLE, "hip.build", "1").is_err());
    }

    #[test]
    fn a_malformed_file_is_refused_with_the_key_to_fix() {
        for (good, bad, named) in [
            ("\"1.2.3\"", "\"1.2\"", "project.version must be"),
            ("\"1.2.3\"", "\"1.02.3\"", "project.version must be"),
            ("\"1.2.3\"", "1.2.3", "line 2, `version = 1.2.3"),
            ("\"3.0\"", "3.0", "opencl.api must be"),
            ("build = 7", "build = -1", "opencl.build must be"),
            ("build = 7", "", "opencl.build is missing"),
            ("build = 7", "build = 7\nbild = 8", "opencl.bild is not"),
            ("7.2.0", "7.100.0", "hip.api has"),
            ("[6, 7]", "[7, 6]", "hip.sonames must be"),
            ("[6, 7]", "[]", "hip.sonames must end with 7"),
            ("= 15", "= 23", "llvm.oldest-translator must"),
        ] {
            let error = parse(&SAMPLE.replace(good, bad)).err().unwrap().to_string();
            assert!(error.contains(named), "{error}");
        }
    }

    #[test]
    fn manifests_are_brought_in_line() {
        let manifest = "[package]\nname = \"a\"\nversion = \"9.0.0\"\n\n\
            [dependencies]\nllvm-sys = { version = \"221\", features = [\"x\"] }\n";
        let expected = manifest
            .replace("version = \"9.0.0\"", "version.workspace = true")
            .replace("221", "231");
        let inherited = inherit_version(manifest).unwrap();
        assert_eq!(with_llvm(&inherited, 23).unwrap(), expected);
    }
}
