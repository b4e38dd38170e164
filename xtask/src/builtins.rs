//! Builds the builtin library, which takes long enough to be worth skipping.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::process;
use crate::tree::{self, Tree};
use crate::workspace::{Workspace, variable};

/// When a builtin library that was built earlier is built again.
#[derive(Clone, Copy, PartialEq)]
pub enum Rebuild {
    OnAnyChange,
    OnSourceChange,
}

/// The builtin library's files. `compiler` is the program that makes them.
pub fn build(workspace: &Workspace, compiler: &Path, rebuild: Rebuild) -> Result<Tree> {
    let sources = workspace.root.join("rocclr/builtins");
    let libclc = libclc();
    let libclc_version = version(&libclc).with_context(|| {
        let path = libclc.display();
        format!("{path} is missing: install libclc, or name its nvptx64--.bc in CLR_LIBCLC")
    })?;
    let source_key = key((Tree::read(&sources)?, libclc_version));
    let full_key = source_key.clone() + &key(version(compiler)?);
    let wanted = match rebuild {
        Rebuild::OnAnyChange => &full_key,
        Rebuild::OnSourceChange => &source_key,
    };

    let folder = workspace.scratch("builtins");
    let (output, stamp) = (folder.join("out"), folder.join("stamp"));
    if !fs::read_to_string(&stamp).is_ok_and(|built| built.starts_with(wanted)) {
        eprintln!("Building the builtin library");
        tree::clear(&folder)?;
        fs::create_dir(&output)?;
        let command = duct::cmd!(compiler, "build-builtins", sources, libclc, &output);
        process::run("build the builtin library", &command.stdout_to_stderr())?;
        fs::write(stamp, full_key)?;
    }
    Tree::read(&output)
}

fn libclc() -> PathBuf {
    variable("CLR_LIBCLC").map_or("/usr/lib/clc/nvptx64--.bc".into(), PathBuf::from)
}

/// Stands for the contents of a large file.
fn version(file: &Path) -> std::io::Result<impl Hash> {
    let metadata = file.metadata()?;
    Ok((metadata.len(), metadata.modified()?))
}

fn key(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}\n", hasher.finish())
}
