//! Gathers what a host without cargo or LLVM needs to run the GPU tests and benchmarks.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use duct::cmd;

use crate::tree::{self, Entry, Tree};
use crate::workspace::Workspace;
use crate::{host, process};

/// The test programs that need no more than a C and a C++ compiler.
const SUITES: [&str; 7] = [
    "contract", "compare", "api", "cache", "hip", "trace", "stress",
];
const TOOLS: [&str; 2] = ["clr-bench", "clr-conformance"];

/// What the tests and benchmarks read from the checkout.
const SOURCES: [&str; 5] = [
    "tests",
    "hipamd/examples",
    "hipamd/include",
    "opencl/examples",
    "rocclr/cli/tests",
];

/// Bundles the install tree, which must be built, with the folders `outside`.
pub fn run(workspace: &Workspace, outside: &[PathBuf]) -> Result<()> {
    ensure!(
        host::is_debian(),
        "a bundle is made of Debian's LLVM packages, so make it on Debian"
    );
    let mut files = Tree::default();
    for folder in outside {
        let path = folder
            .canonicalize()
            .with_context(|| tree::unreadable(folder))?;
        let name = path
            .file_name()
            .context("--with needs a folder with a name")?;
        files.graft(Path::new("outside").join(name), Tree::read(&path)?);
    }
    files.add(
        "run",
        Entry::Program(include_bytes!("bundle.sh").as_slice().into()),
    );
    files.graft("stage", Tree::read(&workspace.stage())?);
    for folder in SOURCES {
        files.graft(
            Path::new("source").join(folder),
            Tree::read(&workspace.root.join(folder))?,
        );
    }
    files.graft("debs", Tree::read(&download_llvm(workspace)?)?);

    let suites = SUITES.map(|name| format!("--test={name}"));
    let tests = executables(workspace, "test", &suites, "--no-run")?;
    let tools = TOOLS.map(|name| format!("--bin={name}"));
    let tools = executables(workspace, "build", &tools, "--quiet")?;
    for (folder, names, built) in [("tests", &SUITES[..], tests), ("tools", &TOOLS[..], tools)] {
        for (name, path) in built.iter().filter(|(name, _)| names.contains(&&**name)) {
            let entry = Entry::read(path).with_context(|| tree::unreadable(path))?;
            files.add(Path::new(folder).join(name), entry);
        }
    }

    let folder = workspace.target.join("bundle");
    tree::clear(&folder)?;
    files.write(&folder)?;
    println!(
        "Copy {} to the host, and start its `run`.",
        folder.display()
    );
    Ok(())
}

/// Builds the `targets`, and gives the name and file of each program that cargo made.
fn executables(
    workspace: &Workspace,
    command: &str,
    targets: &[String],
    option: &str,
) -> Result<Vec<(String, PathBuf)>> {
    let options = [
        "--workspace",
        "--message-format=json-render-diagnostics",
        option,
    ];
    let arguments = options
        .into_iter()
        .chain(targets.iter().map(String::as_str));
    let messages = process::read("build the programs", &workspace.cargo(command, arguments))?;
    let program = |line: &str| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        let name = message["target"]["name"].as_str()?;
        Some((name.to_owned(), message["executable"].as_str()?.into()))
    };
    Ok(messages.lines().filter_map(program).collect())
}

/// Gives a folder with the debs of the LLVM that the compiler is linked to.
fn download_llvm(workspace: &Workspace) -> Result<PathBuf> {
    let n = rocclr_version::LLVM;
    let folder = workspace.scratch("llvm-debs");
    tree::clear(&folder)?;
    fs::create_dir_all(&folder)?;
    let names =
        format!("libllvm{n} libclang-cpp{n} clang-{n} libclang-common-{n}-dev lld-{n} libz3-4");
    let download = cmd("apt-get", ["download"].into_iter().chain(names.split(' ')));
    process::quietly("download LLVM", &download.dir(&folder))?;
    Ok(folder)
}
