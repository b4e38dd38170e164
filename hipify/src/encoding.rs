//! Between a file's bytes and text in which ASCII stands for itself.

use anyhow::{Context, Result, ensure};

#[derive(Clone, Copy)]
pub enum Encoding {
    /// UTF-8, Latin-1 or any other superset of ASCII. Its other bytes pass through unread.
    Bytes,
    MarkedUtf8,
    Utf16 {
        big_endian: bool,
    },
}

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

/// `None` for a binary file.
pub fn decode(bytes: &[u8]) -> Result<Option<(Encoding, Vec<u8>)>> {
    let (encoding, text) = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, false)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, true)?,
        _ => match bytes.strip_prefix(UTF8_MARK) {
            Some(rest) => (Encoding::MarkedUtf8, rest.to_vec()),
            None => (Encoding::Bytes, bytes.to_vec()),
        },
    };
    Ok((!text.contains(&0)).then_some((encoding, text)))
}

fn utf16(bytes: &[u8], big_endian: bool) -> Result<(Encoding, Vec<u8>)> {
    let (pairs, rest) = bytes.as_chunks();
    ensure!(rest.is_empty(), "its UTF-16 ends in half a character");
    let unit = if big_endian {
        u16::from_be_bytes
    } else {
        u16::from_le_bytes
    };
    let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
    let text = text.context("its UTF-16 is invalid")?;
    Ok((Encoding::Utf16 { big_endian }, text.into()))
}

impl Encoding {
    pub fn encode(self, text: Vec<u8>) -> Vec<u8> {
        match self {
            Self::Bytes => text,
            Self::MarkedUtf8 => [UTF8_MARK, &text].concat(),
            Self::Utf16 { big_endian } => {
                let pair = if big_endian {
                    u16::to_be_bytes
                } else {
                    u16::to_le_bytes
                };
                let text = String::from_utf8_lossy(&text);
                let units = [0xfeff].into_iter().chain(text.encode_utf16());
                units.flat_map(pair).collect()
            }
        }
    }

    /// What precedes the text in a patch for the file.
    pub fn mark(self) -> &'static [u8] {
        match self {
            Self::MarkedUtf8 => UTF8_MARK,
            _ => b"",
        }
    }
}
