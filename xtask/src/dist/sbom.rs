//! The software bill of materials, in CycloneDX's JSON.

use std::fs;
use std::path::Path;

use anyhow::Result;
use rocclr_version::PROJECT;
use serde_json::{Value, json};

use super::Release;
use crate::components::{Component, OWN_LICENCE};

pub fn write(release: &Release, output: &Path) -> Result<()> {
    let (description, foreign) = (&release.description, &release.components);
    let names: Vec<_> = description.packages.iter().map(|it| &it.name).collect();
    let mut dependencies = vec![json!({ "ref": "clr-rs", "dependsOn": names })];
    let mut components = Vec::new();
    for package in &description.packages {
        components.push(own(
            &package.name,
            &package.summary,
            &foreign.licence(package),
        ));
        let required = package.requires.iter().cloned();
        let needs: Vec<_> = required.chain(foreign.of(package).map(url)).collect();
        dependencies.push(json!({ "ref": package.name, "dependsOn": needs }));
    }
    for it in &foreign.0 {
        let hash = |sum| json!({ "alg": "SHA-256", "content": sum });
        components.push(json!({
            "type": "library",
            "bom-ref": url(it),
            "purl": url(it),
            "name": it.name,
            "version": it.version,
            "licenses": [{ "expression": it.licence }],
            "hashes": Vec::from_iter(it.checksum.iter().map(hash)),
        }));
    }
    let bill = json!({
        "bomFormat": "CycloneDX",
        "specVersion": "1.5",
        "version": 1,
        "metadata": {
            "timestamp": release.date("+%FT%TZ")?,
            "component": own("clr-rs", &description.summary, OWN_LICENCE),
        },
        "components": components,
        "dependencies": dependencies,
    });
    let file = output.join(format!("clr-rs-{PROJECT}.cdx.json"));
    Ok(fs::write(file, format!("{bill:#}\n"))?)
}

fn own(name: &str, summary: &str, licence: &str) -> Value {
    json!({
        "type": "application",
        "bom-ref": name,
        "name": name,
        "version": PROJECT,
        "description": summary,
        "licenses": [{ "expression": licence }],
    })
}

fn url(component: &Component) -> String {
    let kind = component.checksum.as_ref().map_or("generic", |_| "cargo");
    let version = component.version.replace('+', "%2B");
    format!("pkg:{kind}/{}@{version}", component.name)
}
