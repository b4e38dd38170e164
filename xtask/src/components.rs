//! The code of other projects that is compiled into the packages, and its licences.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};

use crate::crates::{self, Crate};
use crate::packages::{Description, Package};
use crate::workspace::{Workspace, variable};
use crate::{process, tree};

/// That of clr-rs itself.
pub const OWN_LICENCE: &str = env!("CARGO_PKG_LICENSE");
pub const LIBCLC_NOTICE: &str = "packaging/libclc.notice";
pub const LIBCLC_LICENCE: &str = "Apache-2.0 WITH LLVM-exception";

pub struct Component {
    pub name: String,
    pub version: String,
    /// An SPDX expression.
    pub licence: String,
    /// The SHA-256 of a crate.
    pub checksum: Option<String>,
    /// The names of the packages that hold it.
    pub packages: Vec<String>,
    texts: Vec<String>,
}

pub struct Components(pub Vec<Component>);

impl Components {
    pub fn survey(workspace: &Workspace, description: &Description) -> Result<Self> {
        let mut compiled = Vec::new();
        for package in description
            .packages
            .iter()
            .filter(|it| !it.crates.is_empty())
        {
            compiled.push((&package.name, crates::linked(workspace, &package.crates)?));
        }
        let rustc = duct::cmd!(variable("RUSTC").unwrap_or("rustc".into()), "--version");
        let rustc = process::read("ask for Rust's version", &rustc)?;
        let with_libclc = description.packages.iter().filter(|it| it.libclc);
        let mut all = vec![
            Component {
                name: "libclc".into(),
                version: rocclr_version::LLVM.to_string(),
                licence: LIBCLC_LICENCE.into(),
                checksum: None,
                packages: with_libclc.map(|it| it.name.clone()).collect(),
                texts: vec![tree::text(&workspace.root.join(LIBCLC_NOTICE))?],
            },
            Component {
                name: "rust-std".into(),
                version: rustc.split(' ').nth(1).context("rustc's version")?.into(),
                licence: "MIT OR Apache-2.0".into(),
                checksum: None,
                packages: compiled.iter().map(|&(name, _)| name.clone()).collect(),
                texts: vec!["Copyright: The Rust Project Developers\n".into()],
            },
        ];
        let locked = crates::locked(workspace)?;
        for it in crates::foreign(workspace)? {
            let holders = compiled.iter().filter(|(_, set)| set.contains(&it.label()));
            let packages: Vec<_> = holders.map(|&(name, _)| name.clone()).collect();
            if packages.is_empty() {
                continue;
            }
            let mut entries = locked.iter();
            let entry = entries.find(|entry| entry.name == it.name && entry.version == it.version);
            all.push(Component {
                licence: it.licence()?,
                checksum: entry.and_then(|entry| entry.checksum.clone()),
                packages,
                texts: licence_texts(&it)?,
                name: it.name,
                version: it.version,
            });
        }
        Ok(Self(all))
    }

    pub fn of(&self, package: &Package) -> impl Iterator<Item = &Component> {
        let all = self.0.iter();
        all.filter(|component| component.packages.contains(&package.name))
    }

    /// The SPDX expression for all that a package holds.
    pub fn licence(&self, package: &Package) -> String {
        let term = |licence: &str| match licence.contains(" OR ") {
            true if !licence.contains('(') && !licence.contains(" AND ") => {
                let choices: BTreeSet<_> = licence.split(" OR ").collect();
                format!("({})", Vec::from_iter(choices).join(" OR "))
            }
            true => format!("({licence})"),
            false => licence.to_owned(),
        };
        let licences = self.of(package).map(|it| &*it.licence).chain([OWN_LICENCE]);
        let terms: BTreeSet<_> = licences.map(term).collect();
        Vec::from_iter(terms.into_iter().rev()).join(" AND ")
    }

    /// A list of the components, then each different licence text once.
    pub fn notices(&self) -> String {
        let mut list = String::from("The binaries of clr-rs include code of these projects.\n\n");
        let mut texts: Vec<(&str, Vec<&str>)> = Vec::new();
        for it in &self.0 {
            list += &format!("{} {}: {}\n", it.name, it.version, it.licence);
            for text in it.texts.iter().map(|text| text.trim_matches('\n')) {
                match texts.iter_mut().find(|(known, _)| *known == text) {
                    Some((_, names)) => names.push(&it.name),
                    None => texts.push((text, vec![&it.name])),
                }
            }
        }
        let section =
            |(text, names): (_, Vec<_>)| format!("\n==== {}\n\n{text}\n", names.join(", "));
        list + &texts.into_iter().map(section).collect::<String>()
    }
}

fn licence_texts(it: &Crate) -> Result<Vec<String>> {
    let is_licence = |path: &Path| {
        let name = path.to_string_lossy().to_uppercase();
        let starts = ["LICEN", "UNLICEN", "COPYING", "COPYRIGHT", "NOTICE"];
        starts.iter().any(|start| name.starts_with(start))
    };
    let mut texts = Vec::new();
    for path in tree::list(it.folder())?.iter().filter(|it| is_licence(it)) {
        let bytes = tree::contents(&it.folder().join(path))?;
        texts.push(String::from_utf8_lossy(&bytes).replace('\r', ""));
    }
    if texts.is_empty() && !it.authors.is_empty() {
        texts.push(format!("Copyright: {}", it.authors.join(", ")));
    }
    Ok(texts)
}
