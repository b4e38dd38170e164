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
    // Relative to the checkout, since the bitcode records the names of its sources.
    let sources = "rocclr/builtins";
    let libclc = std::path::absolute(libclc())?;
    let libclc_version = version(&libclc).with_context(|| {
        let path = libclc.display();
        format!("{path} is missing: install libclc, or name its nvptx64--.bc in CLR_LIBCLC")
    })?;
    let source_key = key((Tree::read(&workspace.root.join(sources))?, libclc_version));
    let compiler_key = key(tree::contents(compiler)?);

    let folder = match workspace.profile {
        "release" => workspace.scratch("builtins"),
        other => workspace.scratch(&format!("builtins-{other}")),
    };
    let output = folder.join("out");
    let (source_stamp, compiler_stamp) = (folder.join("sources"), folder.join("compiler"));
    let holds = |stamp: &Path, key: &str| fs::read_to_string(stamp).is_ok_and(|built| built == key);
    // The compiler keeps the parts that it makes in this folder, and reuses any that it finds.
    if rebuild == Rebuild::OnAnyChange && !holds(&compiler_stamp, &compiler_key) {
        tree::clear(&folder)?;
        fs::write(compiler_stamp, compiler_key)?;
    }
    if !holds(&source_stamp, &source_key) {
        eprintln!("Building the builtin library");
        fs::create_dir_all(&folder)?;
        fs::write(&source_stamp, "")?;
        let command = duct::cmd!(compiler, "build-builtins", sources, libclc, &output);
        let command = command.dir(&workspace.root).stdout_to_stderr();
        process::run("build the builtin library", &command)?;
        fs::write(source_stamp, source_key)?;
    }
    Tree::read(&output)
}

fn libclc() -> PathBuf {
    let usual = ["/usr/lib/clc", "/usr/lib64/clc", "/usr/share/clc"];
    let usual = usual.map(|folder| Path::new(folder).join("nvptx64--.bc"));
    let found = usual.iter().find(|file| file.exists()).unwrap_or(&usual[0]);
    variable("CLR_LIBCLC").map_or(found.clone(), PathBuf::from)
}

/// Stands for the contents of a large file.
fn version(file: &Path) -> std::io::Result<impl Hash> {
    let metadata = file.metadata()?;
    Ok((metadata.len(), metadata.modified()?))
}

/// Differs between values, and is the same in every run.
pub fn key(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}\n", hasher.finish())
}
