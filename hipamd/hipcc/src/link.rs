//! Makes an executable or a library of objects.

use crate::options::{LinkItem, Options, is_shared_library};
use crate::relocatable::Parts;
use crate::scratch;
use crate::toolchain::{self, Toolchain};
use anyhow::{Context, Result};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Returns whether it succeeded. `objects` holds one for each source.
pub fn link(toolchain: &Toolchain, options: &Options, objects: &[PathBuf]) -> Result<bool> {
    let mut line: Vec<_> = (options.link.iter())
        .filter_map(|item| match item {
            LinkItem::Flag(_) if options.static_library => None,
            LinkItem::Flag(flag) => Some(flag.into()),
            LinkItem::File(file) => Some(file.clone()),
            LinkItem::Compiled(index) => Some(objects[*index].clone()),
        })
        .collect();
    let folder = scratch()?;
    if options.relocatable {
        let mut parts = Parts::default();
        for file in inputs(&line) {
            let added = parts.add_file(&file);
            added.with_context(|| format!("cannot read the device code of {}", file.display()))?;
        }
        if parts.are_needed() {
            let Some(object) = parts.join(toolchain, options, folder.path())? else {
                return Ok(false);
            };
            line.insert(0, object);
        }
    }
    let output = options.output.as_deref().unwrap_or(Path::new("a.out"));
    if options.static_library {
        // The archiver would keep the members of an older library.
        let _ = fs::remove_file(output);
        return toolchain::run(toolchain.archiver().arg("qcsD").arg(output).args(line));
    }
    if options.links_runtime {
        line.extend(toolchain.runtime_flags()?);
    }
    toolchain::run(toolchain.clang().args(line).arg("-o").arg(output))
}

/// The objects and archives that the linker will open for a command line, each once.
fn inputs(line: &[PathBuf]) -> Vec<PathBuf> {
    let mut words = Vec::new();
    for word in line.iter().filter(|word| word.as_os_str() != "-Xlinker") {
        match word.to_str().and_then(|word| word.strip_prefix("-Wl,")) {
            Some(list) => words.extend(list.split(',').map(Path::new)),
            None => words.push(word),
        }
    }
    let value = |at: usize, flag: &str| match words[at].to_str()?.strip_prefix(flag)? {
        "" => words.get(at + 1)?.to_str(),
        joined => Some(joined),
    };
    let named = (0..words.len()).filter_map(|at| value(at, "-L").map(PathBuf::from));
    let inherited = env::var_os("LIBRARY_PATH").unwrap_or_default();
    let usual = ["/usr/local/lib", "/usr/lib"].map(PathBuf::from);
    let folders: Vec<_> = named
        .chain(env::split_paths(&inherited))
        .chain(usual)
        .collect();

    let mut archives_only = false;
    let mut files = Vec::new();
    for (at, &word) in words.iter().enumerate() {
        match (word.to_str(), value(at, "-l")) {
            (Some("-static" | "-Bstatic"), _) => archives_only = true,
            (Some("-Bdynamic"), _) => archives_only = false,
            (_, Some(name)) => files.extend(find_library(name, &folders, archives_only)),
            _ if word.is_file() => files.push(word.to_owned()),
            _ => {}
        }
    }
    let mut seen = HashSet::new();
    files.retain(|file| !is_shared_library(file) && seen.insert(file.canonicalize().ok()));
    files
}

/// The file that `-l` finds for `name`.
fn find_library(name: &str, folders: &[PathBuf], archives_only: bool) -> Option<PathBuf> {
    let names = match name.strip_prefix(':') {
        Some(exact) => vec![exact.to_owned()],
        None if archives_only => vec![format!("lib{name}.a")],
        None => vec![format!("lib{name}.so"), format!("lib{name}.a")],
    };
    let places = folders.iter();
    let mut places = places.flat_map(|folder| names.iter().map(|name| folder.join(name)));
    places.find(|place| place.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn libraries_are_found_as_the_linker_finds_them() {
        let folder = scratch().unwrap();
        let file = |name: &str| folder.path().join(name);
        for name in [
            "a.o", "libb.a", "libc.a", "libc.so", "libd.a", "libd.so", "e.a", "f.a",
        ] {
            fs::write(file(name), "").unwrap();
        }
        let line = "@/a.o -l b -lc -Wl,-Bstatic -ld -Wl,-Bdynamic -l:e.a -lb -L@ \
            -Wl,--whole-archive,@/f.a";
        let line = line
            .split(' ')
            .map(|word| word.replace('@', folder.path().to_str().unwrap()));
        assert_eq!(
            inputs(&line.map(PathBuf::from).collect::<Vec<_>>()),
            ["a.o", "libb.a", "libd.a", "e.a", "f.a"].map(file)
        );
    }
}
