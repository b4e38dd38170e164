//! Builds the library. Each source becomes a part for each device, which later builds reuse.

use super::archive::{self, Archive, Member};
use crate::llvm::{self, Linkage, Machine, Module, Value};
use crate::portable::{self, Spaces};
use crate::{amdgpu, cpu, frontend, nvptx};
use anyhow::{Context, Result, ensure};
use rocclr_format::amdgpu::TargetId;
use rocclr_format::layout::{BUILTINS_AMDGPU, BUILTINS_CPU, BUILTINS_NVPTX};
use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

/// libclc's address space for constant memory. Its others have the portable numbers.
const LIBCLC_CONSTANT: u32 = 4;

/// Opening a member of this many functions costs about as much as opening an empty one.
const FUNCTIONS_PER_MEMBER: usize = 256;

/// Changes when parts are made differently, so that kept ones are not mistaken for them.
const PART_REVISION: &str = "2";

struct Device {
    file: &'static str,
    /// Holds the sources that only this device takes.
    folder: &'static str,
    machine: Machine,
    spaces: Spaces,
}

/// Builds the library's files from our sources and libclc's `nvptx64--.bc`. The parts are kept beside
/// `output`, in a folder with the extension `parts`, and are good for this compiler only.
pub fn build(sources: &Path, libclc: &Path, output: &Path) -> Result<()> {
    let devices = [
        Device {
            file: BUILTINS_CPU,
            folder: "cpu",
            machine: cpu::machine()?,
            spaces: cpu::SPACES,
        },
        Device {
            file: BUILTINS_NVPTX,
            folder: "nvptx",
            machine: nvptx::machine(50, u32::MAX)?,
            spaces: nvptx::SPACES,
        },
        Device {
            file: BUILTINS_AMDGPU,
            folder: "amdgpu",
            machine: amdgpu::machine(&TargetId::parse("gfx900").expect("it is a target ID"), 64)?,
            spaces: amdgpu::SPACES,
        },
    ];
    let store = output.with_extension("parts").join(PART_REVISION);
    fs::create_dir_all(&store)?;
    fs::create_dir_all(output)?;

    let mut folders = entries(sources, Path::is_dir);
    folders.retain(|folder| !devices.iter().any(|device| folder.ends_with(device.folder)));
    folders.insert(0, sources.into());
    let everywhere: Vec<_> = devices.iter().collect();
    let base = libclc_parts(libclc, &everywhere, &store)?;
    let common = source_parts(sources, &folders, &everywhere, &store)?;
    for device in &devices {
        let own = source_parts(sources, &[sources.join(device.folder)], &[device], &store)?;
        let mut members = Vec::new();
        for layer in [std::slice::from_ref(&base), &common, &own] {
            let mut defined = HashSet::new();
            for part in layer {
                for member in Archive::open(&part.with_extension(device.folder))?.members()? {
                    for name in &member.names {
                        let first = defined.insert(name.clone());
                        ensure!(first, "{} is defined twice", llvm::demangle(name));
                    }
                    members.push(member);
                }
            }
        }
        archive::write(&output.join(device.file), &members)?;
    }
    Ok(())
}

fn read(file: &Path) -> Result<Vec<u8>> {
    fs::read(file).with_context(|| format!("cannot read {}", file.display()))
}

fn entries(folder: &Path, wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.retain(|path| wanted(path));
    paths.sort();
    paths
}

/// Makes the parts named `stem` unless they exist. A part's extension is its device's folder.
fn make_parts<Source>(
    stem: PathBuf,
    devices: &[&Device],
    load: impl FnOnce() -> Result<Source>,
    retarget: impl Fn(&Source, &Device) -> Result<Module>,
) -> Result<PathBuf> {
    let part = |device: &Device| stem.with_extension(device.folder);
    let missing = || devices.iter().filter(|device| !part(device).exists());
    if missing().next().is_some() {
        llvm::with_context(|| {
            let source = load()?;
            missing().try_for_each(|device| {
                let module = retarget(&source, device)?;
                allow_type_punning(&module);
                module.verify()?;
                archive::write(&part(device), &split(&module)?)
            })
        })?;
    }
    Ok(stem)
}

/// Builtins access memory as other types than their callers do, such as halves as `ushort`.
fn allow_type_punning(module: &Module) {
    for instruction in module.instructions() {
        instruction.remove_metadata("tbaa");
        instruction.remove_metadata("tbaa.struct");
    }
}

fn libclc_parts(file: &Path, devices: &[&Device], store: &Path) -> Result<PathBuf> {
    let bitcode = read(file)?;
    let load = || {
        let libclc = Module::from_bitcode(&bitcode)?;
        for function in libclc.functions() {
            function.set_name(&function.name().replace("U3AS4", "U3AS2"));
        }
        Ok(libclc.text())
    };
    let stem = store.join(blake3::hash(&bitcode).to_string());
    make_parts(stem, devices, load, |text, device| {
        portable::retarget_text(text, &device.machine, |space| match space {
            LIBCLC_CONSTANT => device.spaces.constant,
            _ => device.spaces.of(space),
        })
    })
}

/// The parts for each `.cl` file in `folders`.
fn source_parts(
    sources: &Path,
    folders: &[PathBuf],
    devices: &[&Device],
    store: &Path,
) -> Result<Vec<PathBuf>> {
    let is_source = |file: &Path| file.extension().is_some_and(|extension| extension == "cl");
    let parts = |file: PathBuf| {
        let stem = store.join(digest(sources, &file)?.to_string());
        let load = || compile(sources, &file);
        make_parts(stem, devices, load, |module, device| {
            portable::retarget(module, &device.machine, device.spaces)
        })
        .with_context(|| format!("cannot build {}", file.display()))
    };
    let files = folders.iter().flat_map(|folder| entries(folder, is_source));
    files.map(parts).collect()
}

/// Stands for a file and all that it may include: every file that it names in quotes.
fn digest(sources: &Path, file: &Path) -> Result<blake3::Hash> {
    let (mut hasher, mut seen) = (blake3::Hasher::new(), HashSet::new());
    let mut pending = vec![file.to_owned()];
    while let Some(file) = pending.pop() {
        if !seen.insert(file.canonicalize()?) {
            continue;
        }
        let text = read(&file)?;
        hasher.update(blake3::hash(&text).as_bytes());
        for name in String::from_utf8_lossy(&text).split('"') {
            let places = [file.with_file_name("").join(name), sources.join(name)];
            pending.extend(places.into_iter().find(|path| path.is_file()));
        }
    }
    Ok(hasher.finalize())
}

fn compile(sources: &Path, file: &Path) -> Result<Module> {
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
    // On a device, constant memory may be in the same address space as memory that changes.
    let is_constant = |address: Value| address.ty().address_space() == Some(portable::CONSTANT);
    for instruction in module.instructions() {
        if instruction.is(llvm::Opcode::LLVMLoad) && is_constant(instruction.operand(0)) {
            instruction.with_metadata("invariant.load", &[]);
        }
    }
    Ok(module)
}

/// Divides a module's definitions among members, each with a copy of what those refer to.
fn split(module: &Module) -> Result<Vec<Member>> {
    let is_offered = |global: &Value| {
        use Linkage::{LLVMInternalLinkage, LLVMPrivateLinkage};
        !global.is_declaration()
            && !matches!(global.linkage(), LLVMInternalLinkage | LLVMPrivateLinkage)
    };
    let offered: Vec<_> = module.globals().into_iter().filter(is_offered).collect();
    let names = |globals: &[Value]| globals.iter().map(|global| global.name()).collect();
    let bitcode = module.bitcode();
    if offered.len() <= FUNCTIONS_PER_MEMBER {
        let names = names(&offered);
        return Ok(vec![Member { names, bitcode }]);
    }
    let member = |globals: &[Value]| {
        let member = Module::from_text(b"")?;
        for global in globals {
            if global.initializer().is_none() {
                member.declare(&global.name(), global.value_type());
            } else {
                let (name, zero) = (global.name(), global.value_type().zero());
                let variable = member.add_variable(&name, zero, Linkage::LLVMExternalLinkage);
                variable.remove_initializer();
            }
        }
        member.link_needed(archive::open_lazily(&bitcode)?)?;
        Ok(Member {
            names: names(globals),
            bitcode: member.bitcode(),
        })
    };
    offered.chunks(FUNCTIONS_PER_MEMBER).map(member).collect()
}
