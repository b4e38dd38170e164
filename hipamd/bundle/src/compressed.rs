//! Bundles that clang has compressed: a header, and then a stream of zlib or Zstandard.

use crate::{MAX_OFFSET, number};
use std::io::{self, Read};

pub const MAGIC: &[u8] = b"CCOB";

/// Gives none unless the size and the hash are those that the header states.
pub fn inflate<'a>(bytes: &impl Fn(usize, usize) -> Option<&'a [u8]>) -> Option<Vec<u8>> {
    // The total size, the plain size, and where the hash is.
    let (end, size, hash) = match number(bytes, 4, 2)? {
        1 => (MAX_OFFSET, number(bytes, 8, 4)?, 12),
        2 => (number(bytes, 8, 4)?, number(bytes, 12, 4)?, 16),
        3 => (number(bytes, 8, 8)?, number(bytes, 16, 8)?, 24),
        _ => return None,
    };
    let stream = Stream {
        bytes,
        at: hash + 8,
        end,
    };
    let decoder: Box<dyn Read> = match number(bytes, 6, 2)? {
        0 => Box::new(flate2::read::ZlibDecoder::new(stream)),
        1 => Box::new(ruzstd::decoding::StreamingDecoder::new(stream).ok()?),
        _ => return None,
    };
    let mut plain = Vec::new();
    decoder.take(size as u64).read_to_end(&mut plain).ok()?;
    (plain.len() == size && md5::compute(&plain).starts_with(bytes(hash, 8)?)).then_some(plain)
}

struct Stream<F> {
    bytes: F,
    at: usize,
    end: usize,
}

impl<'a, F: Fn(usize, usize) -> Option<&'a [u8]>> Read for Stream<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // The first version does not say where it ends, so less may be there than is asked for.
        let most = buffer.len().min(self.end.saturating_sub(self.at));
        let mut sizes = std::iter::successors(Some(most), |&size| (size > 1).then_some(size / 2));
        let part = sizes
            .find_map(|size| (self.bytes)(self.at, size))
            .unwrap_or_default();
        buffer[..part.len()].copy_from_slice(part);
        self.at += part.len();
        Ok(part.len())
    }
}

#[cfg(test)]
mod tests {
    use crate::{Bundle, Error, write};
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};
    use std::io::Read;

    fn compress(plain: &[u8], version: u16, method: u16) -> Vec<u8> {
        let mut stream = Vec::new();
        match method {
            0 => drop(
                flate2::read::ZlibEncoder::new(plain, Default::default()).read_to_end(&mut stream),
            ),
            _ => stream = compress_to_vec(plain, CompressionLevel::Fastest),
        }
        let width = if version == 3 { 8 } else { 4 };
        let [total, size] = [16 + 2 * width + stream.len(), plain.len()].map(usize::to_le_bytes);
        let total = &total[..if version == 1 { 0 } else { width }];
        let (version, method, hash) = (
            version.to_le_bytes(),
            method.to_le_bytes(),
            md5::compute(plain),
        );
        [
            super::MAGIC,
            &version,
            &method,
            total,
            &size[..width],
            &hash[..8],
            &stream,
        ]
        .concat()
    }

    #[test]
    fn each_form_opens_and_no_damage_gives_other_code() {
        let code = b"the same again, ".repeat(40);
        let plain = write(&[(32, &code)]);
        for (version, method) in [(1, 0), (1, 1), (2, 0), (2, 1), (3, 0), (3, 1)] {
            let good = compress(&plain, version, method);
            assert_eq!(Bundle::parse(&good).unwrap().portable(32).unwrap(), code);
            for at in 0..good.len() {
                let mut changed = good.clone();
                changed[at] ^= 0x11;
                for damaged in [&changed[..], &good[..at]] {
                    assert!(
                        Bundle::parse(damaged)
                            .ok()
                            .is_none_or(|it| it.to_vec() == plain)
                    );
                }
            }
        }
        assert_eq!(
            Bundle::parse(&compress(&plain, 4, 1)).err(),
            Some(Error::Compressed)
        );
        let nested = compress(&compress(&plain, 2, 0), 2, 0);
        assert_eq!(Bundle::parse(&nested).err(), Some(Error::Compressed));
    }
}
