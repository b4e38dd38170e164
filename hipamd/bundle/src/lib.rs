//! The clang offload bundle in which hipcc stores device code, and those of AMD's toolchain.
//!
//! Executables hold these bytes, so every version that was ever written must stay readable.
//! `docs/hip.md` describes the format.

mod code_object;
mod compressed;

pub use rocclr_format::amdgpu::TargetId;

use std::borrow::Cow;
use std::fmt;

/// The version of the portable form that hipcc writes, and the newest that the runtime reads.
pub const VERSION: u32 = 1;

/// The wave sizes that portable code is compiled for.
pub const WAVE_SIZES: [u32; 2] = [32, 64];

/// The flags for clang's driver that make a HIP source into portable code.
pub const DEVICE_FLAGS: &[&str] = &[
    "--cuda-device-only",
    "-emit-llvm",
    "-c",
    // Clang runs no passes for this target, but at -O0 it would mark every function `optnone`.
    "-O3",
    // The marker holds the command line, and with it the build's paths.
    "-Xclang",
    "-fembed-bitcode=off",
];

/// For sources that have a host side. The target's own `long double` is a `double`, which would lay
/// out structs unlike the host.
pub const HOST_LAYOUT_FLAGS: &[&str] = &[
    "-Xclang",
    if cfg!(target_arch = "x86_64") {
        "-mlong-double-80"
    } else {
        "-mlong-double-128"
    },
];

/// What device code is compiled with for one of clang's `-g` flags. It gets line tables at most.
pub fn line_flag(flag: &str) -> Option<&'static str> {
    let level = flag.strip_prefix("-g")?;
    match level.strip_prefix("gdb").unwrap_or(level) {
        "0" => Some("-g0"),
        "" | "1" | "2" | "3" | "lldb" | "mlt" | "line-tables-only" | "dwarf" | "dwarf-2"
        | "dwarf-3" | "dwarf-4" | "dwarf-5" => Some("-gline-tables-only"),
        _ => None,
    }
}

const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const PORTABLE_PREFIX: &str = "hip-spirv64-clr-portable-v";
/// A processor's name follows, such as `sm_90`.
const NATIVE_PREFIX: &str = "hip-clr-native-v1-";
const CODE_ALIGN: usize = 8;

/// A bundle in memory carries no total size, so these limits are all that bounds a damaged table.
const MAX_ENTRIES: usize = 1024;
const MAX_ID_LENGTH: usize = 1024;
const MAX_OFFSET: usize = 1 << 40;

/// Why a bundle yields no code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    NotABundle,
    /// It is compressed, and damaged or in a form that came later.
    Compressed,
    /// It is no bundle but a code object for one of AMD's GPUs, and damaged or not for this device.
    MachineCode,
    Damaged,
    /// No entry suits the device. These are the IDs of the bundle's device entries.
    NoCode(Vec<String>),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let remedy = "build it with the hipcc of this installation";
        match self {
            Self::NotABundle => write!(f, "the code is not an offload bundle; {remedy}"),
            Self::Compressed => write!(
                f,
                "the compressed bundle is damaged or of an unknown version"
            ),
            Self::MachineCode => write!(
                f,
                "the code is machine code for an AMD GPU, and damaged or not for this device; {remedy}"
            ),
            Self::Damaged => write!(f, "the offload bundle is damaged"),
            Self::NoCode(ids) if ids.is_empty() => write!(f, "the bundle holds no device code"),
            Self::NoCode(ids) => {
                write!(f, "the bundle holds only {}; {remedy}", ids.join(", "))
            }
        }
    }
}

impl std::error::Error for Error {}

fn portable_id(version: u32, wave_size: u32) -> String {
    format!("{PORTABLE_PREFIX}{version}-wave{wave_size}")
}

/// The bytes at the start of a bundle within which [`write`] names its first portable entry.
pub const HEAD: usize = 160;

/// Whether [`write`] has made the bundle that starts so, and has put code in it.
pub fn is_portable(head: &[u8; HEAD]) -> bool {
    let mut parts = head.windows(PORTABLE_PREFIX.len());
    head.starts_with(MAGIC) && parts.any(|part| part == PORTABLE_PREFIX.as_bytes())
}

/// Bundles portable bitcode, given with its wave size. Equal variants are stored once.
pub fn write(variants: &[(u32, &[u8])]) -> Vec<u8> {
    write_with_native(variants, &[])
}

/// Like [`write`], and adds code for single processors, given with their names.
pub fn write_with_native(variants: &[(u32, &[u8])], native: &[(&str, &[u8])]) -> Vec<u8> {
    let host = format!("host-{}-unknown-linux-gnu-", std::env::consts::ARCH);
    let mut entries = vec![(host, &[][..])];
    entries.extend(
        variants
            .iter()
            .map(|&(wave, code)| (portable_id(VERSION, wave), code)),
    );
    let native = native.iter();
    entries.extend(native.map(|&(name, code)| (format!("{NATIVE_PREFIX}{name}"), code)));
    write_entries(entries)
}

fn write_entries(entries: Vec<(String, &[u8])>) -> Vec<u8> {
    let word = |value: usize| (value as u64).to_le_bytes();
    let table_size: usize = entries.iter().map(|(id, _)| 24 + id.len()).sum();
    let mut table = [MAGIC, &word(entries.len())].concat();
    let mut bundle = vec![0; table.len() + table_size];
    let mut stored: Vec<(&[u8], usize)> = Vec::new();
    for (id, code) in entries {
        let earlier = stored.iter().find(|(other, _)| *other == code);
        let offset = earlier.map(|&(_, offset)| offset).unwrap_or_else(|| {
            let offset = bundle.len().next_multiple_of(CODE_ALIGN);
            bundle.resize(offset, 0);
            bundle.extend(code);
            offset
        });
        stored.push((code, offset));
        table.extend([offset, code.len(), id.len()].into_iter().flat_map(word));
        table.extend(id.as_bytes());
    }
    bundle[..table.len()].copy_from_slice(&table);
    bundle
}

/// A little-endian number of `width` bytes.
fn number<'a>(
    bytes: &impl Fn(usize, usize) -> Option<&'a [u8]>,
    at: usize,
    width: usize,
) -> Option<usize> {
    let digits = bytes(at, width)?.iter();
    Some(digits.rfold(0, |value, &byte| value << 8 | usize::from(byte)))
}

/// The entries of a bundle.
pub struct Bundle<'a> {
    entries: Vec<(String, Cow<'a, [u8]>)>,
}

impl<'a> Bundle<'a> {
    /// Reads a bundle of known length.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        Self::read(|offset, size| bytes.get(offset..)?.get(..size))
    }

    /// Reads a bundle through `bytes(offset, size)`, which is asked only for what the bytes before
    /// have announced, and for what follows a compressed bundle that does not tell its size.
    /// A lone code object counts as a bundle with one entry.
    pub fn read(bytes: impl Fn(usize, usize) -> Option<&'a [u8]>) -> Result<Self, Error> {
        let starts_with = |magic: &[u8]| {
            (0..magic.len()).all(|index| bytes(index, 1) == Some(&magic[index..=index]))
        };
        if starts_with(compressed::MAGIC) {
            let plain = compressed::inflate(&bytes).filter(|plain| plain.starts_with(MAGIC));
            let plain = plain.ok_or(Error::Compressed)?;
            let entries = Bundle::parse(&plain)?.entries.into_iter();
            let entries = entries
                .map(|(id, code)| (id, code.into_owned().into()))
                .collect();
            return Ok(Self { entries });
        }
        if starts_with(code_object::MAGIC) && code_object::is_for_amd_gpus(&bytes) {
            let code = code_object::whole(&bytes).ok_or(Error::MachineCode)?;
            let entries = vec![(code_object::LONE_ID.into(), code.into())];
            return Ok(Self { entries });
        }
        if !starts_with(MAGIC) {
            return Err(Error::NotABundle);
        }
        Self::read_table(&bytes).ok_or(Error::Damaged)
    }

    fn read_table(bytes: &impl Fn(usize, usize) -> Option<&'a [u8]>) -> Option<Self> {
        let word = |at, limit| number(bytes, at, 8).filter(|&value| value <= limit);
        let mut entries = Vec::new();
        let mut at = MAGIC.len() + 8;
        for _ in 0..word(MAGIC.len(), MAX_ENTRIES)? {
            let code = bytes(word(at, MAX_OFFSET)?, word(at + 8, MAX_OFFSET)?)?;
            let id = bytes(at + 24, word(at + 16, MAX_ID_LENGTH)?)?;
            at += 24 + id.len();
            entries.push((String::from_utf8_lossy(id).into_owned(), code.into()));
        }
        Some(Self { entries })
    }

    fn entry(&self, wanted: &str) -> Option<&[u8]> {
        let found = self.entries.iter().find(|(id, _)| id == wanted);
        found.map(|(_, code)| &**code)
    }

    /// Of the entries whose ID and code give a `target`, the one that suits `gpu` best.
    fn best(
        &self,
        gpu: &TargetId,
        target: impl Fn(&str, &[u8]) -> Option<TargetId>,
    ) -> Option<&[u8]> {
        let fitting = (self.entries.iter())
            .filter_map(|(id, code)| Some((gpu.fit(&target(id, code)?)?, &**code)));
        fitting.max_by_key(|&(fit, _)| fit).map(|(_, code)| code)
    }

    fn lack(&self) -> Error {
        if self.entry(code_object::LONE_ID).is_some() {
            return Error::MachineCode;
        }
        let ids = self.entries.iter().map(|(id, _)| id.clone());
        Error::NoCode(ids.filter(|id| !id.starts_with("host-")).collect())
    }

    /// The code that was made ahead of time for `processor`. A reader may always ignore it.
    pub fn native(&self, processor: &str) -> Option<&[u8]> {
        match TargetId::parse(processor) {
            Some(gpu) => self.best(&gpu, |id, _| {
                TargetId::parse(id.strip_prefix(NATIVE_PREFIX)?)
            }),
            None => self.entry(&format!("{NATIVE_PREFIX}{processor}")),
        }
    }

    /// The code object from AMD's toolchain that suits `gpu` best. Whether a lone one suits it is
    /// for the loader to say.
    pub fn code_object(&self, gpu: &TargetId) -> Result<&[u8], Error> {
        let found = self.best(gpu, code_object::target);
        found
            .or_else(|| self.entry(code_object::LONE_ID))
            .ok_or_else(|| self.lack())
    }

    /// A copy, for use after the bytes that this was read from are gone.
    pub fn to_vec(&self) -> Vec<u8> {
        write_entries(Vec::from_iter(
            self.entries.iter().map(|(id, code)| (id.clone(), &**code)),
        ))
    }

    /// The newest portable bitcode for `wave_size` that this release understands.
    pub fn portable(&self, wave_size: u32) -> Result<&[u8], Error> {
        let mut versions = (1..=VERSION).rev();
        let found = versions.find_map(|version| self.entry(&portable_id(version, wave_size)));
        found.ok_or_else(|| self.lack())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_wave_size_gets_its_own_variant() {
        let bytes = write(&[(32, b"narrow"), (64, b"wide")]);
        let bundle = Bundle::parse(&bytes).unwrap();
        assert_eq!(bundle.portable(32).unwrap(), b"narrow");
        assert_eq!(bundle.portable(64).unwrap(), b"wide");
    }

    #[test]
    fn equal_variants_are_stored_once() {
        let code = [7; 1000];
        let bytes = write(&[(32, &code), (64, &code)]);
        assert!(bytes.len() < 2 * code.len());
        assert!(is_portable(bytes.first_chunk().unwrap()));
        assert_eq!(Bundle::parse(&bytes).unwrap().portable(64).unwrap(), code);
    }

    #[test]
    fn a_copy_keeps_native_code() {
        let bytes = write_with_native(&[(32, b"portable")], &[("sm_90", b"native")]);
        let bundle = Bundle::parse(&bytes).unwrap();
        assert_eq!(bundle.native("sm_90").unwrap(), b"native");
        assert_eq!(bundle.native("sm_9"), None);
        assert_eq!(bundle.to_vec(), bytes);
    }

    #[test]
    fn native_code_for_a_family_serves_its_members() {
        let native = [("gfx9-generic", &b"family"[..]), ("gfx906:xnack+", b"own")];
        let bytes = write_with_native(&[], &native);
        let bundle = Bundle::parse(&bytes).unwrap();
        assert_eq!(bundle.native("gfx906:sramecc+:xnack+").unwrap(), b"own");
        assert_eq!(bundle.native("gfx906:sramecc+:xnack-").unwrap(), b"family");
        assert_eq!(bundle.native("gfx90a"), None);
    }

    #[test]
    fn a_newer_version_is_named_and_not_run() {
        let mut bytes = write(&[(32, b"code")]);
        let at = bytes.windows(3).position(|part| part == b"-v1").unwrap();
        bytes[at + 2] = b'9';
        let error = Bundle::parse(&bytes).unwrap().portable(32).unwrap_err();
        assert_eq!(error, Error::NoCode(vec![portable_id(9, 32)]));
    }

    #[test]
    fn every_truncation_is_an_error() {
        let bytes = write(&[(32, b"code")]);
        assert!((0..bytes.len()).all(|length| Bundle::parse(&bytes[..length]).is_err()));
        assert_eq!(Bundle::parse(b"CCOB..").err(), Some(Error::Compressed));
    }
}
