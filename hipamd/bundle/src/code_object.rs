//! The ELF files that AMD's toolchain makes for its GPUs.

use crate::{MAX_OFFSET, TargetId, number};

pub const MAGIC: &[u8] = b"\x7fELF";

/// What a code object that comes without a bundle is filed under.
pub const LONE_ID: &str = "hipv4-amdgcn-amd-amdhsa--";

const EM_AMDGPU: usize = 224;
const SHT_NOBITS: usize = 8;

pub fn is_for_amd_gpus<'a>(bytes: &impl Fn(usize, usize) -> Option<&'a [u8]>) -> bool {
    number(bytes, 18, 2) == Some(EM_AMDGPU)
}

/// The file, which ends with its table of sections or with the last of those.
pub fn whole<'a>(bytes: &impl Fn(usize, usize) -> Option<&'a [u8]>) -> Option<&'a [u8]> {
    let field = |at, width| number(bytes, at, width).filter(|&value| value <= MAX_OFFSET);
    let (table, stride, count) = (field(40, 8)?, field(58, 2)?, field(60, 2)?);
    let mut end = table + stride * count;
    for header in (0..count).map(|index| table + index * stride) {
        if field(header + 4, 4)? != SHT_NOBITS {
            end = end.max(field(header + 24, 8)? + field(header + 32, 8)?);
        }
    }
    bytes(0, end).filter(|_| count > 0)
}

/// What a bundle's entry is a code object for. With `-fgpu-rdc` the same IDs name bitcode.
pub fn target(id: &str, code: &[u8]) -> Option<TargetId> {
    let (kind, target) = id.split_once('-')?;
    let is_code = ["hip", "hipv4", "hcc"].contains(&kind) && code.starts_with(MAGIC);
    TargetId::parse(target).filter(|_| is_code)
}

#[cfg(test)]
mod tests {
    use crate::{Bundle, Error, TargetId, write_entries};

    #[test]
    fn the_entry_that_fits_best_is_chosen() {
        let entry = |id: &str, code: &'static [u8]| (id.replace("~", "-amdgcn-amd-amdhsa-"), code);
        let bytes = write_entries(vec![
            entry("host-x86_64-unknown-linux--", b""),
            entry("hipv4~-gfx90a:xnack-", b"\x7fELF off"),
            entry("hipv4~-gfx90a", b"\x7fELF any"),
            entry("hipv4~-gfx11-generic", b"\x7fELF family"),
            entry("hip~gfx803", b"\x7fELF old"),
            entry("hip~-gfx1100", b"BC"),
        ]);
        let bundle = Bundle::parse(&bytes).unwrap();
        let code = |gpu| bundle.code_object(&TargetId::parse(gpu).unwrap());
        assert_eq!(code("gfx90a:sramecc+:xnack-").unwrap(), b"\x7fELF off");
        assert_eq!(code("gfx90a:sramecc+:xnack+").unwrap(), b"\x7fELF any");
        assert_eq!(code("gfx1100").unwrap(), b"\x7fELF family");
        assert_eq!(code("gfx803").unwrap(), b"\x7fELF old");
        assert!(matches!(code("gfx1201"), Err(Error::NoCode(ids)) if ids.len() == 5));
    }
}
