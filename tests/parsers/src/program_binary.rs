//! The OpenCL program binary.

use clr_opencl::binary::{Stage, decode, encode};

const HEADER: usize = 16;
const CHECKSUM: usize = 32;

pub fn seeds() -> Vec<Vec<u8>> {
    let stages = [Stage::Object, Stage::Library, Stage::Executable];
    stages.map(|stage| encode(stage, b"BC\xc0\xde")).into()
}

/// Only what `encode` writes is accepted, whether or not the checksum has been put right.
pub fn check(bytes: &[u8]) -> bool {
    let is_accepted = |binary: &[u8]| {
        let decoded = decode(binary).map(|(stage, code)| assert_eq!(encode(stage, code), binary));
        decoded.is_ok()
    };
    let mut mended = bytes.to_vec();
    if let Some(code) = bytes.get(HEADER + CHECKSUM..) {
        let checksum = blake3::hash(&[&bytes[..HEADER], code].concat());
        mended[HEADER..][..CHECKSUM].copy_from_slice(checksum.as_bytes());
    }
    assert!(!is_accepted(bytes) || mended == bytes);
    is_accepted(&mended)
}
