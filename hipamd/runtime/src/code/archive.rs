//! The archives that `ar` writes.

const MAGIC: &[u8] = b"!<arch>\n";
const HEADER_SIZE: usize = 60;

/// The names of the members that index the others.
const TABLES: [&[u8]; 3] = [b"/", b"//", b"/SYM64/"];

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// The files in an archive, unless it is damaged.
pub fn members(bytes: &[u8]) -> Option<Vec<&[u8]>> {
    let mut rest = bytes.strip_prefix(MAGIC)?;
    let mut members = Vec::new();
    while !rest.is_empty() {
        let (header, body) = rest.split_at_checked(HEADER_SIZE)?;
        let size: usize = str::from_utf8(&header[48..58]).ok()?.trim().parse().ok()?;
        let content = body.get(..size)?;
        if !TABLES.contains(&header[..16].trim_ascii_end()) {
            members.push(content);
        }
        rest = body.get(size.next_multiple_of(2)..).unwrap_or_default();
    }
    Some(members)
}
