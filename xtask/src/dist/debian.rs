//! Writes the folder `debian`, from which both the debs and the source package are made.

use anyhow::{Context, Result};
use rocclr_version::PROJECT;

use super::Release;
use crate::components::{LIBCLC_NOTICE, OWN_LICENCE};
use crate::crates;
use crate::install::{EXAMPLES, LICENCES, Layout, NOTICES};
use crate::packages::{Package, RUST};
use crate::tree::{self, Entry, Tree};

pub fn folder(release: &Release) -> Result<Tree> {
    let description = &release.description;
    let mut files = Tree::read(&release.workspace.root.join("packaging/deb"))?;
    let mut paragraphs = vec![source_paragraph(release)];
    let layout = Layout::new("/usr".as_ref(), "lib/${DEB_HOST_MULTIARCH}".as_ref())?;
    for package in &description.packages {
        paragraphs.push(package_paragraph(release, package));
        let name = &package.name;
        let mut lines: Vec<_> = package.patterns(&layout).collect();
        for (_, example) in package.examples() {
            lines.push(format!(
                "usr/{EXAMPLES}/{example} usr/share/doc/{name}/examples"
            ));
        }
        if release.components.of(package).next().is_some() {
            lines.push(format!("usr/{LICENCES}/{NOTICES} usr/share/doc/{name}"));
        }
        let list = lines.join("\n") + "\n";
        files.add(format!("{name}.install"), Entry::text(&list));
    }
    let changelog = format!(
        "clr-rs ({PROJECT}-{}) unstable; urgency=medium\n\n  * Release {PROJECT}.\n\n -- {}  {}\n",
        release.revision,
        description.maintainer,
        release.date("--rfc-email")?,
    );
    for (name, text) in [
        ("changelog", changelog),
        ("control", paragraphs.join("\n")),
        ("copyright", copyright(release)?),
        ("not-installed", format!("usr/{LICENCES}/LICENSE\n")),
    ] {
        files.add(name, Entry::text(&text));
    }
    Ok(files)
}

fn source_paragraph(release: &Release) -> String {
    // Debian 12 has a recent Rust under other names.
    let rust =
        ["cargo", "rustc"].map(|name| format!("{name} (>= {RUST}) | {name}-web (>= {RUST})"));
    let mut needs = vec!["debhelper-compat (= 13)".into()];
    needs.extend(rust);
    let build = release.description.host.deb.build.iter();
    // Every Debian builder has that one.
    needs.extend(build.filter(|name| *name != "g++").cloned());
    paragraph(&[
        ("Source", "clr-rs"),
        ("Section", "devel"),
        ("Priority", "optional"),
        ("Maintainer", &release.description.maintainer),
        ("Build-Depends", &needs.join(",\n")),
        ("Standards-Version", "4.6.2"),
        ("Rules-Requires-Root", "no"),
    ])
}

fn package_paragraph(release: &Release, package: &Package) -> String {
    let deb = &package.deb;
    let exact = package
        .requires
        .iter()
        .map(|name| format!("{name} (= ${{binary:Version}})"));
    let found = ["${shlibs:Depends}", "${misc:Depends}"].map(String::from);
    let depends: Vec<_> = exact.chain(found).chain(deb.depends.clone()).collect();
    let (about, summary) = (&release.description.about, &package.summary);
    paragraph(&[
        ("Package", &package.name),
        ("Architecture", "amd64"),
        ("Section", &deb.section),
        ("Depends", &depends.join(", ")),
        ("Recommends", &deb.recommends.join(", ")),
        ("Suggests", &deb.suggests.join(", ")),
        ("Conflicts", &deb.conflicts.join(", ")),
        ("Provides", &deb.provides.join(", ")),
        (
            "Description",
            &format!("{summary}\n{about}\n\n{}", package.description),
        ),
    ])
}

fn copyright(release: &Release) -> Result<String> {
    let root = &release.workspace.root;
    let licence = tree::text(&root.join("LICENSE"))?;
    let (_, notice) = licence
        .split_once("Copyright (c) ")
        .context("LICENSE names no holder")?;
    let (holder, terms) = notice.split_once("\n\n").context("LICENSE has no terms")?;
    let comment = format!(
        "The binaries include Rust's standard library and some of the crates in vendor/.\n\
         {NOTICES}, beside this file, lists those and has their licences in full.\n\
         On Debian systems the Apache License is in /usr/share/common-licenses/Apache-2.0.\n\n{}",
        tree::text(&root.join(LIBCLC_NOTICE))?
    );
    let format = "https://www.debian.org/doc/packaging-manuals/copyright-format/1.0/";
    let mut paragraphs = vec![
        paragraph(&[
            ("Format", format),
            ("Upstream-Name", "clr-rs"),
            ("Comment", &comment),
        ]),
        paragraph(&[
            ("Files", "*"),
            ("Copyright", holder),
            ("License", &format!("{OWN_LICENCE}\n{terms}")),
        ]),
    ];
    for it in crates::foreign(release.workspace)? {
        let holders = match it.authors.is_empty() {
            true => format!("The authors of {}", it.name),
            false => it.authors.join("\n"),
        };
        let licence = (it.licence()?.replace(" OR ", " or "))
            .replace(") AND ", ", and ")
            .replace(" AND ", " and ")
            .replace(" WITH LLVM-", " with LLVM ")
            .replace(['(', ')'], "");
        let terms = "The terms are in the crate's folder. For Apache-2.0, see also\n\
                     /usr/share/common-licenses/Apache-2.0.";
        let terms = if licence.contains("Apache") {
            terms
        } else {
            "The terms are in the crate's folder."
        };
        paragraphs.push(paragraph(&[
            ("Files", &format!("vendor/{}/*", it.label())),
            ("Copyright", &holders),
            ("License", &format!("{licence}\n{terms}")),
        ]));
    }
    Ok(paragraphs.join("\n"))
}

/// Fields in the syntax of Debian's control files. Empty ones are left out.
pub fn paragraph(fields: &[(&str, &str)]) -> String {
    let field = |(name, value): &(&str, &str)| {
        let lines = value
            .lines()
            .map(|line| if line.is_empty() { "." } else { line });
        format!("{name}: {}\n", lines.collect::<Vec<_>>().join("\n "))
    };
    fields
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(field)
        .collect()
}
