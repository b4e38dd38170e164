//! Builds the relocatable install tree, and runs commands against it.

pub mod hip;

use std::env;
use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};
use duct::Expression;

use crate::builtins::{self, Rebuild};
use crate::process;
use crate::shim::Shim;
use crate::tree::{self, Entry, Tree};
use crate::workspace::{Workspace, variable};

pub const OPENCL_DRIVER: &str = "libamdocl64.so";
pub const ICD_FILE: &str = "etc/OpenCL/vendors/amdocl64.icd";
const LIBEXEC: &str = "libexec/clr-rs";
const COMPILER: &str = "clr-compiler";

/// Each program's folder and name, which is also the name of its crate.
const PROGRAMS: [(&str, &str); 4] = [
    ("bin", "clr"),
    ("bin", "hipcc"),
    ("bin", "hipify"),
    (LIBEXEC, COMPILER),
];
/// The names of AMD's tools, which hipify answers to.
const HIPIFY_NAMES: [&str; 8] = [
    "hipify-clang",
    "hipify-cmakefile",
    "hipexamine",
    "hipexamine.sh",
    "hipexamine-perl.sh",
    "hipconvertinplace",
    "hipconvertinplace.sh",
    "hipconvertinplace-perl.sh",
];

/// Build files give this one to perl, which hands a script to the interpreter that it names.
const HIPIFY_PERL: &str =
    "#!/bin/sh\nexec \"$(dirname \"$(readlink -f \"$0\")\")/hipify\" \"$@\"\n";

pub fn build(workspace: &Workspace, rebuild: Rebuild) -> Result<()> {
    let crates = PROGRAMS.iter().map(|(_, name)| *name);
    let targets = crates
        .clone()
        .flat_map(|name| ["--bin", name])
        .chain(["--lib"]);
    // The benchmark is not built. Naming it gives the dependencies the features that they have in
    // the tests, so that nothing is compiled twice.
    let crates = crates.chain(["rocclr-library", "clr-bench"]);
    let crates = crates.flat_map(|name| ["--package", name]);
    let cargo = workspace.cargo("build", crates.chain(targets));
    process::run("build the crates", &cargo)?;

    let mut stage = Tree::default();
    for (folder, name) in PROGRAMS {
        let program = tree::contents(&workspace.artifact(name))?;
        stage.add(Path::new(folder).join(name), Entry::Program(program));
    }
    for name in HIPIFY_NAMES {
        stage.add(Path::new("bin").join(name), Entry::Link("hipify".into()));
    }
    stage.add("bin/hipify-perl", Entry::Program(HIPIFY_PERL.into()));
    stage.graft("share", Tree::read(&workspace.root.join("hipify/share"))?);
    stage.graft("lib", libraries(workspace)?);
    stage.graft("", hip::files(workspace)?);
    add_manuals(workspace, &mut stage)?;
    // A bare name keeps the tree relocatable; the loader finds it through LD_LIBRARY_PATH.
    stage.add(ICD_FILE, Entry::Data(format!("{OPENCL_DRIVER}\n").into()));

    let folder = workspace.stage();
    stage.write(&folder)?;
    let compiler = folder.join(LIBEXEC).join(COMPILER);
    let library = builtins::build(workspace, &compiler, rebuild)?;
    // Native code in an executable is used only by the build that made it.
    let identity = builtins::key((tree::contents(&compiler)?, &library));
    stage.add(Path::new(LIBEXEC).join("identity"), Entry::text(&identity));
    stage.graft(LIBEXEC, library);
    stage.mirror(&folder)
}

/// A program without a page of its own gets that of the program which it stands for.
fn add_manuals(workspace: &Workspace, stage: &mut Tree) -> Result<()> {
    let folder = Path::new("share/man/man1");
    stage.graft(folder, Tree::read(&workspace.root.join("packaging/man"))?);
    let mut links = Tree::default();
    for (path, entry) in stage.iter() {
        let original = match entry {
            Entry::Link(original) => original,
            _ if entry.bytes() == HIPIFY_PERL.as_bytes() => Path::new("hipify"),
            _ => continue,
        };
        if let Ok(name) = path.strip_prefix("bin") {
            let page = folder.join(name).with_added_extension("1");
            if stage.get(&page).is_none() {
                links.add(page, Entry::Link(original.with_added_extension("1")));
            }
        }
    }
    stage.graft("", links);
    Ok(())
}

fn libraries(workspace: &Workspace) -> Result<Tree> {
    let core = workspace.artifact("librocclr_library.so");
    let mut libraries = Tree::default();
    libraries.add("librocclr.so", Entry::Data(tree::contents(&core)?));

    let newest = rocclr_version::HIP_SONAMES.last();
    let newest = newest.context("hip.sonames is empty")?;
    for name in ["libamdhip64.so", "libhiprtc.so"] {
        libraries.add(name, Entry::Link(format!("{name}.{newest}").into()));
    }
    for shim in Shim::all() {
        libraries.add(&shim.soname, Entry::Data(shim.link(workspace, &core)?));
    }
    Ok(libraries)
}

/// The variables under which a command uses the install tree, and no other OpenCL platform.
pub fn environment(workspace: &Workspace) -> Result<[(&'static str, OsString); 4]> {
    let stage = workspace.stage();
    let prepend = |name, folder| {
        let rest = variable(name);
        let rest = rest.iter().flat_map(env::split_paths);
        let joined = env::join_paths([stage.join(folder)].into_iter().chain(rest));
        let joined = joined.with_context(|| format!("{} cannot be in {name}", stage.display()));
        joined.map(|value| (name, value))
    };
    Ok([
        prepend("PATH", "bin")?,
        prepend("LD_LIBRARY_PATH", "lib")?,
        ("OCL_ICD_VENDORS", stage.join(ICD_FILE).into()),
        ("CLR_PREFIX", stage.into()),
    ])
}

/// `command` in the [`environment`] of the install tree.
pub fn select(workspace: &Workspace, command: Expression) -> Result<Expression> {
    let variables = environment(workspace)?.into_iter();
    Ok(variables.fold(command, |command, (name, value)| command.env(name, value)))
}
