//! The containers of HIP's device code: bundles, plain or compressed, lone code objects and archives.

use clr_hip::archive;
use clr_hip_bundle::{Bundle, TargetId, WAVE_SIZES, write_with_native};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use std::io::Read;

fn compressed(plain: &[u8], version: u8, method: u8) -> Vec<u8> {
    let mut stream = Vec::new();
    if method == 0 {
        let mut encoder = flate2::read::ZlibEncoder::new(plain, Default::default());
        encoder.read_to_end(&mut stream).unwrap();
    } else {
        stream = compress_to_vec(plain, CompressionLevel::Fastest);
    }
    let width = if version == 3 { 8 } else { 4 };
    let [total, size] = [16 + 2 * width + stream.len(), plain.len()].map(usize::to_le_bytes);
    let total = &total[..if version == 1 { 0 } else { width }];
    let (form, hash) = ([version, 0, method, 0], md5::compute(plain));
    [b"CCOB", &form, total, &size[..width], &hash[..8], &stream].concat()
}

/// The header of an ELF file for AMD's GPUs, and one section.
fn code_object() -> Vec<u8> {
    let mut file = [b"\x7fELF", &[0; 132][..]].concat();
    for (at, value) in [(18, 224), (40, 64), (58, 64), (60, 1), (88, 128), (96, 8)] {
        file[at] = value;
    }
    file
}

pub fn seeds() -> Vec<Vec<u8>> {
    let native = [("sm_90", &b"ptx"[..]), ("gfx90a:xnack+", b"\x7fELF")];
    let ours = write_with_native(&[(32, b"narrow"), (64, b"wide")], &native);
    let id = b"hipv4-amdgcn-amd-amdhsa--gfx11-generic";
    let table = [1, 56 + id.len(), 4, id.len()].map(usize::to_le_bytes);
    let amds = [&ours[..24], table.as_flattened(), id, b"\x7fELF"].concat();
    let archive = format!("!<arch>\n{:48}{:<10}`\nodd\n", "a.o/", 3);
    let forms = [(1, 0), (1, 1), (2, 0), (2, 1), (3, 0), (3, 1)];
    let mut seeds = Vec::from(forms.map(|(version, method)| compressed(&ours, version, method)));
    seeds.extend([ours, amds, code_object(), archive.into()]);
    seeds
}

/// The code that each kind of device would get.
fn choices<'a>(bundle: &'a Bundle) -> Vec<Option<&'a [u8]>> {
    let mut found = Vec::from(WAVE_SIZES.map(|size| bundle.portable(size).ok()));
    for processor in ["sm_90", "gfx90a:sramecc+:xnack+", "gfx1100"] {
        found.push(bundle.native(processor));
        found.extend(TargetId::parse(processor).map(|gpu| bundle.code_object(&gpu).ok()));
    }
    found
}

/// The copy that the runtime keeps of a bundle gives every device the same code.
pub fn check(bytes: &[u8]) -> bool {
    if let Some(members) = archive::members(bytes) {
        assert!(members.concat().len() < bytes.len());
        return true;
    }
    match Bundle::parse(bytes) {
        Ok(bundle) => {
            let copy = bundle.to_vec();
            assert_eq!(choices(&Bundle::parse(&copy).unwrap()), choices(&bundle));
            true
        }
        Err(error) => {
            assert!(!error.to_string().is_empty());
            false
        }
    }
}
