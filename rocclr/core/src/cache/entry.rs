//! The bytes of an entry: the code, its description, the code's length, and a checksum over the key
//! and all of that. The code comes first so that an entry holding a shared object can be loaded as it is.

use rocclr_format::protocol::Output;
use std::io;

/// Leaves `output` as it was.
pub fn encode(key: &[u8; 32], output: &mut Output) -> io::Result<Vec<u8>> {
    let mut entry = Vec::new();
    entry.try_reserve(output.code.len() + 4096)?;
    entry.extend(&output.code);
    let code = std::mem::take(&mut output.code);
    let entry = postcard::to_extend(&*output, entry);
    output.code = code;
    let mut entry = entry.map_err(io::Error::other)?;
    entry.extend((output.code.len() as u64).to_le_bytes());
    entry.extend(*blake3::keyed_hash(key, &entry).as_bytes());
    Ok(entry)
}

/// Nothing unless the entry is whole and was made for this key.
pub fn decode(key: &[u8; 32], entry: Vec<u8>) -> Option<Output> {
    let (body, checksum) = entry.split_last_chunk::<32>()?;
    (blake3::keyed_hash(key, body) == *checksum).then(|| parse(body))?
}

/// Reads an entry without its checksum.
pub fn parse(body: &[u8]) -> Option<Output> {
    let (body, code_length) = body.split_last_chunk::<8>()?;
    let (bytes, description) = body.split_at_checked(u64::from_le_bytes(*code_length) as usize)?;
    let output = postcard::from_bytes(description).ok()?;
    let mut code = Vec::new();
    code.try_reserve_exact(bytes.len()).ok()?;
    code.extend(bytes);
    Some(Output { code, ..output })
}
