//! The builtin library: our own definitions over libclc's, in one file for each kind of device.

use crate::llvm::{Linkage, Machine, Module, Value};
use crate::portable::{self, Spaces};
use crate::{cpu, frontend, llvm, nvptx};
use anyhow::{Context, Result};
use rocclr_format::layout::{BUILTINS_CPU, BUILTINS_NVPTX};
use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// libclc's address space for constant memory. Its others have the portable numbers.
const LIBCLC_CONSTANT: u32 = 4;

/// One of the library's files, which lie beside this program.
fn path(file: &str) -> PathBuf {
    static EXECUTABLE: OnceLock<PathBuf> = OnceLock::new();
    EXECUTABLE
        .get_or_init(|| std::env::current_exe().unwrap_or_default())
        .with_file_name(file)
}

pub fn files() -> [PathBuf; 2] {
    [BUILTINS_CPU, BUILTINS_NVPTX].map(path)
}

/// The name of the overload that serves for `name`. libclc has no overloads for generic pointers,
/// but its private pointers are generic on every device.
fn private_overload(name: &str) -> String {
    name.replace("PU3AS4", "P")
}

/// Whether the library or a back end defines a function.
pub fn provides(name: &str) -> Result<bool> {
    static NAMES: OnceLock<HashSet<String>> = OnceLock::new();
    if NAMES.get().is_none() {
        let library = Module::open_lazily(&path(BUILTINS_CPU))?;
        NAMES.get_or_init(|| library.definitions().into_iter().map(Value::name).collect());
    }
    let defined = |name: &str| NAMES.get().is_some_and(|names| names.contains(name));
    Ok(name == "printf"
        || name.starts_with("__clr_")
        || defined(name)
        || defined(&private_overload(name)))
}

/// Adds to `module` the builtins that it uses.
pub fn link(module: &Module, file: &str) -> Result<()> {
    let library = Module::open_lazily(&path(file))?;
    redirect_generic_overloads(module, &library);
    module.link_needed(library)
}

fn redirect_generic_overloads(module: &Module, library: &Module) {
    let defined = |name: &str| {
        library
            .function(name)
            .is_some_and(|function| !function.is_declaration())
    };
    for function in module
        .functions()
        .into_iter()
        .filter(|function| function.is_declaration())
    {
        let (name, private) = (function.name(), private_overload(&function.name()));
        if !defined(&name) && defined(&private) {
            function.replace_uses(module.declare(&private, function.value_type()));
            function.erase_function();
        }
    }
}

/// Builds the library's files from our sources and libclc's `nvptx64--.bc`.
pub fn build(sources: &Path, libclc: &Path, output: &Path) -> Result<()> {
    let libclc =
        std::fs::read(libclc).with_context(|| format!("cannot read {}", libclc.display()))?;
    std::fs::create_dir_all(output)?;
    llvm::with_context(|| {
        let libclc = Module::from_bitcode(&libclc)?;
        for function in libclc.functions() {
            function.set_name(&function.name().replace("U3AS4", "U3AS2"));
        }
        let libclc = libclc.text();
        let mut common = compile_folder(sources, sources)?;
        let mut folders: Vec<_> = std::fs::read_dir(sources)?
            .flatten()
            .map(|entry| entry.path())
            .collect();
        folders.retain(|path| path.is_dir() && !path.ends_with("cpu") && !path.ends_with("nvptx"));
        folders.sort();
        for folder in folders {
            common.extend(compile_folder(sources, &folder)?);
        }
        let devices = [
            (BUILTINS_CPU, "cpu", cpu::machine()?, cpu::SPACES),
            (
                BUILTINS_NVPTX,
                "nvptx",
                nvptx::machine(50, u32::MAX)?,
                nvptx::SPACES,
            ),
        ];
        for (file, folder, machine, spaces) in devices {
            let number = |space| {
                spaces.of(if space == LIBCLC_CONSTANT {
                    portable::CONSTANT
                } else {
                    space
                })
            };
            let library = portable::retarget_text(&libclc, &machine, number)?;
            override_with(&library, &common, &machine, spaces)?;
            override_with(
                &library,
                &compile_folder(sources, &sources.join(folder))?,
                &machine,
                spaces,
            )?;
            redirect_generic_overloads(&library, &library);
            for global in library
                .globals()
                .into_iter()
                .filter(|global| global.linkage() == Linkage::LLVMWeakAnyLinkage)
            {
                global.set_linkage(Linkage::LLVMExternalLinkage);
            }
            machine.run(&library, "globaldce,verify")?;
            let mut temporary = tempfile::Builder::new()
                .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644))
                .tempfile_in(output)?;
            std::io::Write::write_all(&mut temporary, &library.bitcode())?;
            temporary.persist(output.join(file))?;
        }
        Ok(())
    })
}

/// Links in definitions that replace any of the same name.
fn override_with(
    library: &Module,
    layer: &[Vec<u8>],
    machine: &Machine,
    spaces: Spaces,
) -> Result<()> {
    for global in library.globals() {
        if !global.is_declaration() && global.linkage() == Linkage::LLVMExternalLinkage {
            global.set_linkage(Linkage::LLVMWeakAnyLinkage);
        }
    }
    layer.iter().try_for_each(|bitcode| {
        library.link(portable::retarget(
            &Module::from_bitcode(bitcode)?,
            machine,
            spaces,
        )?)
    })
}

/// The portable bitcode of each `.cl` file in `folder`.
fn compile_folder(sources: &Path, folder: &Path) -> Result<Vec<Vec<u8>>> {
    let mut files: Vec<_> = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "cl"));
    files.sort();
    let compile = |file: &PathBuf| {
        let args = [
            OsString::from("-cl-std=CL3.0"),
            // For spir64, clang widens the scope of every atomic and fence to the system.
            "-triple".into(),
            "spirv64".into(),
            "-I".into(),
            sources.into(),
            file.into(),
        ];
        let (module, output) = frontend::compile(args.into_iter(), &[])?;
        eprint!("{}", output.log);
        Ok(module.bitcode())
    };
    files.iter().map(compile).collect()
}
