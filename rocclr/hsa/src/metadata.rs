//! What a code object says about its kernels, in the note that LLVM's AMDGPU guide describes.

use object::read::elf::{ElfFile64, FileHeader, SectionHeader};
use object::{LittleEndian, Object, ObjectSymbol, SymbolKind, elf};
use rocclr_core::{Error, KernelInfo, Param, ParamKind, ProgramInfo, Result, VariableInfo};
use serde::Deserialize;

const NOTE: (&[u8], u32) = (b"AMDGPU", 32);

#[derive(Deserialize)]
pub struct Metadata {
    #[serde(rename = "amdhsa.kernels", default)]
    pub kernels: Vec<Kernel>,
    /// The formats of printf calls that write to a buffer instead of calling the host.
    #[serde(rename = "amdhsa.printf", default)]
    pub formats: Vec<String>,
}

#[derive(Deserialize)]
pub struct Kernel {
    #[serde(rename = ".name")]
    pub name: String,
    /// That of its descriptor.
    #[serde(rename = ".symbol")]
    pub symbol: String,
    #[serde(rename = ".args", default)]
    pub args: Vec<Argument>,
    #[serde(rename = ".kernarg_segment_size")]
    pub args_size: u32,
    #[serde(rename = ".group_segment_fixed_size")]
    pub local_size: u32,
    #[serde(rename = ".private_segment_fixed_size")]
    pub private_size: u32,
    #[serde(rename = ".uses_dynamic_stack", default)]
    pub has_dynamic_stack: bool,
    #[serde(rename = ".wavefront_size")]
    pub wave_size: u32,
    #[serde(rename = ".vgpr_count")]
    pub vector_registers: u32,
    #[serde(rename = ".sgpr_count")]
    pub scalar_registers: u32,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_group_size: u32,
    #[serde(rename = ".reqd_workgroup_size")]
    required_group: Option<[u32; 3]>,
    #[serde(rename = ".uniform_work_group_size", default)]
    needs_whole_groups: u32,
}

#[derive(Deserialize)]
pub struct Argument {
    #[serde(rename = ".offset")]
    pub offset: u32,
    #[serde(rename = ".size")]
    pub size: u32,
    #[serde(rename = ".value_kind")]
    pub kind: String,
}

fn invalid(problem: impl std::fmt::Display) -> Error {
    Error::Build(format!(
        "error: the AMD code object is invalid: {problem}\n"
    ))
}

fn open(code: &[u8]) -> Result<ElfFile64<'_, LittleEndian>> {
    let file = ElfFile64::<LittleEndian>::parse(code).map_err(invalid)?;
    let header = file.elf_header();
    match (header.e_machine(LittleEndian), header.e_type(LittleEndian)) {
        (elf::EM_AMDGPU, elf::ET_DYN) => Ok(file),
        _ => Err(invalid("it is not a linked program for an AMD GPU")),
    }
}

pub fn read(code: &[u8]) -> Result<Metadata> {
    let mut whole: Option<Metadata> = None;
    for section in open(code)?.elf_section_table().iter() {
        let notes = section.notes(LittleEndian, code).map_err(invalid)?;
        for note in notes.into_iter().flatten() {
            let note = note.map_err(invalid)?;
            if (note.name(), note.n_type(LittleEndian).0) != NOTE {
                continue;
            }
            // Each object that was linked in has its own.
            let mut part: Metadata = rmp_serde::from_slice(note.desc()).map_err(invalid)?;
            if let Some(earlier) = whole.take() {
                part.kernels.extend(earlier.kernels);
                part.formats.extend(earlier.formats);
            }
            whole = Some(part);
        }
    }
    let whole = whole.ok_or_else(|| invalid("it has no metadata of version 3 or later"))?;
    let is_sound = |kernel: &&Kernel| {
        let fits =
            |arg: &Argument| u64::from(arg.offset) + u64::from(arg.size) <= kernel.args_size.into();
        kernel.args_size <= u16::MAX.into()
            && kernel.args.iter().all(fits)
            && matches!(kernel.wave_size, 32 | 64)
    };
    match whole.kernels.iter().find(|kernel| !is_sound(kernel)) {
        Some(kernel) => Err(invalid(format_args!(
            "the metadata of {} is unsound",
            kernel.name
        ))),
        None => Ok(whole),
    }
}

/// Describes a code object from AMD's toolchain.
pub fn describe(code: &[u8]) -> Result<ProgramInfo> {
    let file = open(code)?;
    let data = file
        .dynamic_symbols()
        .filter(|it| it.kind() == SymbolKind::Data && it.is_definition());
    let variables = data.filter_map(|symbol| {
        let name = symbol.name().ok().filter(|name| !name.ends_with(".kd"))?;
        Some(VariableInfo {
            name: name.into(),
            size: symbol.size(),
        })
    });
    Ok(ProgramInfo {
        kernels: read(code)?.kernels.iter().map(Kernel::describe).collect(),
        variables: variables.collect(),
        ..ProgramInfo::default()
    })
}

impl Kernel {
    fn describe(&self) -> KernelInfo {
        let explicit = self
            .args
            .iter()
            .filter(|arg| !arg.kind.starts_with("hidden_"));
        let param = |arg: &Argument| Param {
            kind: if arg.kind == "global_buffer" {
                ParamKind::Global
            } else {
                ParamKind::Value
            },
            offset: arg.offset,
            size: arg.size,
            name: String::new(),
            type_name: String::new(),
            qualifiers: String::new(),
            access: String::new(),
        };
        KernelInfo {
            name: self.name.clone(),
            params: explicit.clone().map(param).collect(),
            args_size: explicit.map(|arg| arg.offset + arg.size).max().unwrap_or(0),
            required_group: self.required_group,
            allows_partial_groups: self.needs_whole_groups == 0,
            max_group_size: Some(self.max_group_size),
            static_local_size: self.local_size,
            ..KernelInfo::default()
        }
    }

    /// Where it has the hidden argument of this kind.
    pub fn hidden(&self, kind: &str) -> Option<usize> {
        let is_wanted = |arg: &&Argument| arg.kind.strip_prefix("hidden_") == Some(kind);
        self.args
            .iter()
            .find(is_wanted)
            .map(|arg| arg.offset as usize)
    }
}
