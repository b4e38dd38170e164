//! The program binary, which applications store. docs/opencl.md specifies the format.

use opencl_sys::*;

const MAGIC: [u8; 8] = *b"clr-rsCL";
const FORMAT_VERSION: u32 = 1;

/// How far a program has come. The values are those of `cl_program_binary_type`, and are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Stage {
    Object = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
    Library = CL_PROGRAM_BINARY_TYPE_LIBRARY,
    Executable = CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
}

pub fn encode(stage: Stage, bitcode: &[u8]) -> Vec<u8> {
    let version = FORMAT_VERSION.to_le_bytes();
    let header = [&MAGIC[..], &version, &(stage as u32).to_le_bytes()].concat();
    [&header[..], checksum(&header, bitcode).as_bytes(), bitcode].concat()
}

/// The stage and bitcode in `binary`, or what is wrong with it.
pub fn decode(binary: &[u8]) -> Result<(Stage, &[u8]), &'static str> {
    const DAMAGED: &str = "the binary is truncated or damaged";
    if !binary.starts_with(&MAGIC) {
        return Err("the binary was not made by clr-rs");
    }
    let (header, rest) = binary.split_first_chunk::<16>().ok_or(DAMAGED)?;
    let field = |at: usize| u32::from_le_bytes(std::array::from_fn(|byte| header[at + byte]));
    if field(8) != FORMAT_VERSION {
        return Err("the binary has the format of a later release of clr-rs");
    }
    let (sum, bitcode) = rest.split_first_chunk::<32>().ok_or(DAMAGED)?;
    let mut stages = [Stage::Object, Stage::Library, Stage::Executable].into_iter();
    match stages.find(|&stage| stage as u32 == field(12)) {
        Some(stage) if checksum(header, bitcode) == *sum => Ok((stage, bitcode)),
        _ => Err(DAMAGED),
    }
}

fn checksum(header: &[u8], bitcode: &[u8]) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    hasher.update(header).update(bitcode).finalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_truncation_and_flipped_bit_is_refused() {
        let binary = encode(Stage::Library, b"some bitcode");
        assert_eq!(decode(&binary), Ok((Stage::Library, &b"some bitcode"[..])));
        for at in 0..binary.len() {
            assert!(decode(&binary[..at]).is_err(), "cut at {at}");
            for bit in 0..8 {
                let mut damaged = binary.clone();
                damaged[at] ^= 1 << bit;
                assert!(decode(&damaged).is_err(), "bit {bit} of byte {at}");
            }
        }
    }
}
