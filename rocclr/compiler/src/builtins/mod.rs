//! The builtin library: our own definitions over libclc's, in one file for each kind of device.

mod archive;
mod build;

pub use build::build;

use crate::llvm::{Linkage, Module, Type, Value};
use anyhow::{Result, ensure};
use archive::Archive;
use rocclr_format::layout::{BUILTINS_AMDGPU, BUILTINS_CPU, BUILTINS_NVPTX};
use std::path::PathBuf;
use std::sync::OnceLock;

const FILES: [&str; 3] = [BUILTINS_CPU, BUILTINS_NVPTX, BUILTINS_AMDGPU];

/// One of the library's files, which lie beside this program.
fn path(file: &str) -> PathBuf {
    static EXECUTABLE: OnceLock<PathBuf> = OnceLock::new();
    EXECUTABLE
        .get_or_init(|| std::env::current_exe().unwrap_or_default())
        .with_file_name(file)
}

pub fn files() -> [PathBuf; FILES.len()] {
    FILES.map(path)
}

/// The definition that serves for `name`, and its member. libclc has no overloads for generic
/// pointers, but its private pointers are generic on every device.
fn resolve(library: &Archive, name: &str) -> Option<(String, u32)> {
    [name.into(), name.replace("PU3AS4", "P")]
        .into_iter()
        .find_map(|name| library.find(&name).map(|member| (name, member)))
}

/// One of the library's files, which is opened once.
fn library(file: &str) -> Result<&'static Archive> {
    static OPENED: [OnceLock<Archive>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
    let index = FILES.iter().position(|&known| known == file);
    let opened = &OPENED[index.expect("it is one of the library's files")];
    if let Some(library) = opened.get() {
        return Ok(library);
    }
    let library = Archive::open(&path(file))?;
    Ok(opened.get_or_init(|| library))
}

/// The CPU's file, which offers the same builtins as every other.
fn catalogue() -> Result<&'static Archive> {
    library(BUILTINS_CPU)
}

/// Whether the library or a back end defines a function.
pub fn provides(name: &str) -> Result<bool> {
    Ok(name == "printf" || name.starts_with("__clr_") || resolve(catalogue()?, name).is_some())
}

/// The library's names that start with `prefix`.
pub fn starting_with(prefix: &str) -> Result<Vec<&'static str>> {
    Ok(catalogue()?.starting_with(prefix).collect())
}

/// The type of one of the library's functions, with all pointers in address space 0.
pub fn signature(name: &str) -> Result<Option<Type>> {
    let Some((name, member)) = resolve(catalogue()?, name) else {
        return Ok(None);
    };
    let member = catalogue()?.module(member)?;
    Ok(member.function(&name).map(Value::value_type))
}

/// Adds to `module` the builtins that it uses.
pub fn link(module: &Module, file: &str) -> Result<()> {
    link_from(module, library(file)?)
}

fn link_from(module: &Module, library: &Archive) -> Result<()> {
    let mut linked = String::new();
    while let Some((name, member)) = next_needed(module, library) {
        ensure!(name != linked, "the builtin library lacks {name}");
        let part = library.module(member)?;
        for function in part.definitions() {
            if library.find(&function.name()) != Some(member) {
                function.set_linkage(Linkage::LLVMInternalLinkage);
            }
        }
        module.link_needed(part)?;
        linked = name;
    }
    Ok(())
}

/// Points the declarations at the names that serve them, and gives one that the library defines.
fn next_needed(module: &Module, library: &Archive) -> Option<(String, u32)> {
    let mut needed = None;
    let globals = module.globals().into_iter();
    for global in globals.filter(|global| global.is_declaration()) {
        let Some((name, member)) = resolve(library, &global.name()) else {
            continue;
        };
        let mut target = global;
        if name != global.name() {
            target = module.declare(&name, global.value_type());
            global.replace_uses(target);
            global.erase_function();
        }
        if target.is_declaration() {
            needed.get_or_insert((name, member));
        }
    }
    needed
}

#[cfg(test)]
mod tests {
    use super::*;
    use archive::Member;

    fn module(text: &str) -> Module {
        Module::from_text(text.as_bytes()).unwrap()
    }

    fn member(names: &[&str], text: &str) -> Member {
        Member {
            names: names.iter().map(|&name| name.into()).collect(),
            bitcode: module(text).bitcode(),
        }
    }

    #[test]
    fn later_members_replace_earlier_ones_and_only_what_is_used_is_linked() {
        crate::llvm::with_context(|| {
            let members = [
                member(
                    &["first", "second", "unused"],
                    "declare i32 @_Z5thirdPU3AS4i()
                     define i32 @first() { %x = call i32 @_Z5thirdPU3AS4i()  ret i32 %x }
                     define i32 @second() { ret i32 111 }
                     define i32 @unused() { ret i32 222 }",
                ),
                member(&["second"], "define i32 @second() { ret i32 333 }"),
                member(&["_Z5thirdPi"], "define i32 @_Z5thirdPi() { ret i32 444 }"),
            ];
            let file = tempfile::NamedTempFile::new().unwrap();
            archive::write(file.path(), &members).unwrap();
            let program = module("declare i32 @first()  declare i32 @second()");
            link_from(&program, &Archive::open(file.path()).unwrap()).unwrap();
            let text = program.text();
            let found = ["111", "222", "333", "444", "declare"].map(|word| text.contains(word));
            assert_eq!(found, [false, false, true, true, false], "{text}");
        });
    }
}
