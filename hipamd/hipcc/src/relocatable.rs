//! `-fgpu-rdc`: objects carry their device code as far as the link, which joins it into one bundle.
//!
//! Libraries hold these objects, so the record must stay readable. `docs/hipcc.md` describes it.

use crate::native;
use crate::options::Options;
use crate::toolchain::{self, Toolchain};
use anyhow::{Context, Result};
use clr_hip_bundle::{Bundle, Error as BundleError, WAVE_SIZES};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectKind, ObjectSection, ObjectSymbol};
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Where clang puts what it is asked to embed. Linkers leave it out of programs.
const SECTION: &str = ".llvm.offloading";

const MAGIC: &[u8; 8] = b"CLR-RDC1";

/// How the names start by which an object asks for the bundle, and for its handle once registered.
const BUNDLE_SYMBOL: &str = "__hip_fatbin";
const HANDLE_SYMBOL: &str = "__hip_gpubin_handle";

/// The form in which an object carries `bundle`.
pub fn record(bundle: &[u8]) -> Vec<u8> {
    [MAGIC, &(bundle.len() as u64).to_le_bytes(), bundle].concat()
}

/// The bundles in a section, of which a partial link leaves several, each aligned to 8 bytes.
fn records(section: &[u8]) -> Result<Vec<&[u8]>> {
    let (mut bundles, mut rest) = (Vec::new(), section);
    while let Some(after) = rest.strip_prefix(MAGIC) {
        let (length, after) = after.split_first_chunk().context(BundleError::Damaged)?;
        let bundle = after.get(..u64::from_le_bytes(*length) as usize);
        let bundle = bundle.context(BundleError::Damaged)?;
        bundles.push(bundle);
        rest = after
            .get(bundle.len().next_multiple_of(8)..)
            .unwrap_or_default();
    }
    Ok(bundles)
}

/// The device code among the inputs of a link.
#[derive(Default)]
pub struct Parts {
    /// For each of [`WAVE_SIZES`], each source's bitcode.
    code: [Vec<Vec<u8>>; WAVE_SIZES.len()],
    symbols: BTreeSet<String>,
}

impl Parts {
    /// Adds an object, or every member of an archive. Any other file adds nothing.
    pub fn add_file(&mut self, path: &Path) -> Result<()> {
        let bytes = fs::read(path)?;
        let Ok(archive) = ArchiveFile::parse(&*bytes) else {
            return self.add_object(&bytes);
        };
        for member in archive.members() {
            let member = member?;
            match member.is_thin() {
                true => {
                    let file = path.with_file_name(OsStr::from_bytes(member.name()));
                    self.add_object(&fs::read(file)?)
                }
                false => self.add_object(member.data(&*bytes)?),
            }?;
        }
        Ok(())
    }

    fn add_object(&mut self, bytes: &[u8]) -> Result<()> {
        let file = object::read::elf::ElfFile64::<object::Endianness>::parse(bytes).ok();
        let Some(file) = file.filter(|file| file.kind() == ObjectKind::Relocatable) else {
            return Ok(());
        };
        let mut bundles = Vec::new();
        for section in file.sections().filter(|it| it.name() == Ok(SECTION)) {
            bundles.extend(records(section.data()?)?);
        }
        if bundles.is_empty() {
            return Ok(());
        }
        let is_ours =
            |name: &str| name.starts_with(BUNDLE_SYMBOL) || name.starts_with(HANDLE_SYMBOL);
        let (wanted, defined): (Vec<_>, Vec<_>) = (file.symbols())
            .filter(|symbol| symbol.is_global() && symbol.name().is_ok_and(is_ours))
            .partition(ObjectSymbol::is_undefined);
        // A partial link with -fgpu-rdc has joined this object's device code already.
        if wanted.is_empty() && !defined.is_empty() {
            return Ok(());
        }
        for symbol in wanted {
            self.symbols.insert(symbol.name()?.into());
        }
        for bundle in bundles {
            let bundle = Bundle::parse(bundle)?;
            for (modules, wave_size) in self.code.iter_mut().zip(WAVE_SIZES) {
                match bundle.portable(wave_size) {
                    // The object was compiled for the host only.
                    Err(BundleError::NoCode(ids)) if ids.is_empty() => {}
                    code => {
                        let code = code?.to_vec();
                        // One object may arrive both alone and in a library.
                        if !modules.contains(&code) {
                            modules.push(code);
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether any object has kernels or variables to register.
    pub fn are_needed(&self) -> bool {
        !self.symbols.is_empty()
    }

    /// Makes the object that holds the joined code in `folder`, or none if clang failed.
    pub fn join(
        &self,
        toolchain: &Toolchain,
        options: &Options,
        folder: &Path,
    ) -> Result<Option<PathBuf>> {
        let mut joined: Vec<Vec<u8>> = Vec::new();
        for modules in self.code.iter().filter(|modules| !modules.is_empty()) {
            let code = match joined.first().filter(|_| *modules == self.code[0]) {
                Some(same) => Some(same.clone()),
                None => link_bitcode(toolchain, modules, folder)?,
            };
            let Some(code) = code else { return Ok(None) };
            joined.push(code);
        }
        fs::write(folder.join("bundle"), native::bundle(options, &joined)?)?;
        fs::write(folder.join("device-code.s"), self.assembly())?;
        let mut assemble = toolchain.clang();
        let assembled = toolchain::run(assemble.args(["-c", "device-code.s"]).current_dir(folder))?;
        Ok(assembled.then(|| folder.join("device-code.o")))
    }

    /// All objects get one bundle and one handle, which other libraries do not see.
    fn assembly(&self) -> String {
        let labels = |prefix| -> String {
            let names = self.symbols.iter().filter(|name| name.starts_with(prefix));
            let label = |name| format!(".globl {name}\n.hidden {name}\n{name}:\n");
            names.map(label).collect()
        };
        format!(
            ".section .note.GNU-stack, \"\", @progbits\n\
             .section .hip_fatbin, \"a\", @progbits\n.p2align 12\n{}.incbin \"bundle\"\n\
             .bss\n.p2align 3\n{}.zero 8\n",
            labels(BUNDLE_SYMBOL),
            labels(HANDLE_SYMBOL)
        )
    }
}

/// A run of clang in `folder` that reads and writes portable code without optimising it.
pub fn bitcode_command(toolchain: &Toolchain, folder: &Path) -> Command {
    let mut command = toolchain.clang();
    command.args(["--target=spirv64-amd-amdhsa", "-nogpulib", "-emit-llvm"]);
    for flag in ["-disable-llvm-passes", "-fembed-bitcode=off"] {
        command.args(["-Xclang", flag]);
    }
    command.current_dir(folder);
    command
}

fn link_bitcode(
    toolchain: &Toolchain,
    modules: &[Vec<u8>],
    folder: &Path,
) -> Result<Option<Vec<u8>>> {
    let mut command = bitcode_command(toolchain, folder);
    for (index, module) in modules.iter().enumerate() {
        let name = format!("{index}.bc");
        fs::write(folder.join(&name), module)?;
        if index > 0 {
            command.args(["-Xclang", "-mlink-bitcode-file", "-Xclang"]);
        }
        command.arg(name);
    }
    let linked = toolchain::run(command.args(["-c", "-o", "joined.bc"]))?;
    Ok(linked
        .then(|| fs::read(folder.join("joined.bc")))
        .transpose()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joined_records_are_told_apart_and_cut_ones_refused() {
        let section = [record(b"first"), vec![0; 3], record(b"second")].concat();
        assert_eq!(records(&section).unwrap(), [&b"first"[..], b"second"]);
        assert!(records(&section[..section.len() - 1]).is_err());
        assert!(
            records(b"the code of another toolchain")
                .unwrap()
                .is_empty()
        );
    }
}
