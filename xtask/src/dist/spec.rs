//! Writes the spec file, from which both the rpms and the source rpm are made.

use std::path::Path;

use anyhow::Result;
use rocclr_version::PROJECT;

use super::Release;
use crate::install::{Layout, NOTICES};
use crate::packages::Package;
use crate::tree;

/// What rpm's macros stand for, the more special first.
const MACROS: [(&str, &str); 8] = [
    ("etc/", "%{_sysconfdir}/"),
    ("usr/bin/", "%{_bindir}/"),
    ("usr/include/", "%{_includedir}/"),
    ("usr/lib64/", "%{_libdir}/"),
    ("usr/libexec/", "%{_libexecdir}/"),
    ("usr/share/man/", "%{_mandir}/"),
    ("usr/share/", "%{_datadir}/"),
    ("usr/", "%{_prefix}/"),
];

pub fn layout() -> Result<Layout> {
    Layout::new("/usr".as_ref(), "lib64".as_ref())
}

pub fn text(release: &Release) -> Result<String> {
    let description = &release.description;
    let (layout, packages) = (layout()?, &description.packages);
    let headers = packages.iter().map(|it| header(release, it));
    let files = packages.iter().map(|it| files(release, it, &layout));
    let mut text = tree::text(&release.workspace.root.join("packaging/rpm/clr-rs.spec.in"))?;
    for (key, value) in [
        ("VERSION", PROJECT),
        ("REVISION", &release.revision.to_string()),
        ("SUMMARY", &description.summary),
        ("ABOUT", &description.about),
        ("MAINTAINER", &description.maintainer),
        ("DATE", &release.date("+%a %b %d %Y")?),
        (
            "BUILD_REQUIRES",
            &tags("BuildRequires", &description.host.rpm.build),
        ),
        ("PACKAGES", &Vec::from_iter(headers).join("\n")),
        ("FILES", &Vec::from_iter(files).join("\n")),
    ] {
        text = text.replace(&format!("@{key}@"), value.trim_end());
    }
    Ok(text)
}

fn name(package: &Package) -> &str {
    package.rpm.name.as_deref().unwrap_or(&package.name)
}

fn tags(tag: &str, values: &[String]) -> String {
    values
        .iter()
        .map(|value| format!("{tag}: {value}\n"))
        .collect()
}

fn header(release: &Release, package: &Package) -> String {
    let (rpm, description) = (&package.rpm, &release.description);
    let required = package
        .requires
        .iter()
        .filter_map(|it| description.named(it));
    let exact = |it| format!("{}%{{?_isa}} = %{{version}}-%{{release}}", name(it));
    let relations = [
        tags("Requires", &Vec::from_iter(required.map(exact))),
        tags("Requires", &rpm.depends),
        tags("Recommends", &rpm.recommends),
        tags("Suggests", &rpm.suggests),
        tags("Provides", &rpm.provides),
        tags("Conflicts", &rpm.conflicts),
    ];
    let (first, rest) = package.summary.split_at_checked(1).unwrap_or_default();
    format!(
        "%package -n {name}\nSummary: {}{rest}\nLicense: {}\nGroup: Development/Libraries\n{}\n\
         %description -n {name}\n{}\n\n{}\n",
        first.to_uppercase(),
        release.components.licence(package),
        relations.concat(),
        description.about,
        package.description,
        name = name(package),
    )
}

fn files(release: &Release, package: &Package, layout: &Layout) -> String {
    let mut lines = vec![
        format!("%files -n {}", name(package)),
        "%license LICENSE".into(),
    ];
    if release.components.of(package).next().is_some() {
        lines.push(format!("%license {NOTICES}"));
    }
    lines.extend(
        package
            .examples()
            .map(|(_, name)| format!("%doc examples/{name}")),
    );
    let folders = package.rpm.folders.iter().filter_map(|it| layout.path(it));
    lines.extend(folders.map(|it| format!("%dir {}", with_macro(&it))));
    for pattern in package.patterns(layout) {
        let path =
            with_macro(pattern.as_ref()).replace("zsh/vendor-completions", "zsh/site-functions");
        lines.push(if pattern.starts_with("etc/") {
            format!("%config(noreplace) {path}")
        } else if pattern.starts_with("usr/share/man/") {
            // rpm compresses them.
            format!("{}*", path.trim_end_matches('*'))
        } else {
            path
        });
    }
    lines.join("\n") + "\n"
}

fn with_macro(path: &Path) -> String {
    let path = path.to_string_lossy();
    let spelt = |(start, name): &(&str, &str)| Some(format!("{name}{}", path.strip_prefix(start)?));
    MACROS.iter().find_map(spelt).unwrap_or(format!("/{path}"))
}
