//! Formats one message as C's `printf` does, with OpenCL's vector conversions.

use std::ffi::{CString, c_char};

/// A field is never wider or more precise than this, whatever the kernel asks for.
const MAX_FIELD: i64 = 1 << 20;

/// What a kernel sent. A vector is one word for each component, and every real is a double.
#[derive(Clone)]
pub enum Argument {
    Word(u64),
    /// With its terminator; empty for a null pointer.
    String(Vec<u8>),
}

impl Argument {
    fn word(&self) -> Option<u64> {
        match self {
            Self::Word(word) => Some(*word),
            Self::String(_) => None,
        }
    }
}

/// Gives the next argument, and is told whether the format expects a string.
type Source<'a> = dyn FnMut(bool) -> Option<Argument> + 'a;

/// Appends a message, whose first argument is the format. A conversion that is malformed or lacks
/// its argument is printed as it stands.
pub fn message(arguments: &[Argument], out: &mut Vec<u8>) {
    let mut arguments = arguments.iter().cloned();
    format(&mut |_| arguments.next(), out);
}

/// Like [`message`], from bare words in which each string is terminated and padded.
pub fn packed_message(mut words: &[u64], out: &mut Vec<u8>) {
    let mut next = |is_string: bool| {
        if !is_string {
            return words.split_off_first().copied().map(Argument::Word);
        }
        let last = (words.iter()).position(|word| word.to_le_bytes().contains(&0))?;
        let bytes = words.split_off(..=last)?.iter();
        Some(Argument::String(
            bytes.flat_map(|word| word.to_le_bytes()).collect(),
        ))
    };
    format(&mut next, out);
}

fn format(arguments: &mut Source, out: &mut Vec<u8>) {
    let Some(Argument::String(format)) = arguments(true) else {
        return;
    };
    let mut rest = until_nul(&format);
    while let Some((&byte, tail)) = rest.split_first() {
        rest = tail;
        if byte != b'%' {
            out.push(byte);
        } else if conversion(&mut rest, arguments, out).is_none() {
            out.push(b'%');
            rest = tail;
        }
    }
}

fn until_nul(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or_default()
}

fn take<'a>(text: &mut &'a [u8], set: &[u8]) -> &'a str {
    let (head, tail) = text.split_at(text.iter().take_while(|byte| set.contains(byte)).count());
    *text = tail;
    str::from_utf8(head).unwrap_or_default()
}

fn skip(text: &mut &[u8], byte: u8) -> bool {
    text.strip_prefix(&[byte])
        .map(|tail| *text = tail)
        .is_some()
}

/// A width or precision, from the format or from the arguments.
fn number(text: &mut &[u8], arguments: &mut Source) -> Option<i64> {
    let value = match skip(text, b'*') {
        true => i64::from(arguments(false)?.word()? as i32),
        false => take(text, b"0123456789").parse().unwrap_or(0),
    };
    Some(value.clamp(-MAX_FIELD, MAX_FIELD))
}

/// Formats the conversion that follows a `%`.
fn conversion(text: &mut &[u8], arguments: &mut Source, out: &mut Vec<u8>) -> Option<()> {
    let mut field = format!("%{}", take(text, b"-+ #0"));
    match number(text, arguments)? {
        0 => {}
        width => field += &width.to_string(),
    }
    if skip(text, b'.') {
        let precision = number(text, arguments)?;
        if precision >= 0 {
            field += &format!(".{precision}");
        }
    }
    let components: u8 = if skip(text, b'v') {
        take(text, b"0123456789").parse().ok()?
    } else {
        1
    };
    let unused_bits = match take(text, b"hljztL") {
        "hh" => 56,
        "h" => 48,
        "" | "hl" => 32,
        _ => 0,
    };
    let letter = char::from(*text.split_off_first()?);
    if letter == '%' {
        out.push(b'%');
        return Some(());
    }
    let length = if "diouxX".contains(letter) { "ll" } else { "" };
    let field = CString::new(format!("{field}{length}{letter}")).ok()?;
    macro_rules! print {
        ($value:expr) => {
            // SAFETY: `field` is one conversion, of the value's type.
            append(out, |to, size| unsafe {
                libc::snprintf(to, size, field.as_ptr(), $value)
            })
        };
    }
    for component in 0..components {
        if component > 0 {
            out.push(b',');
        }
        match (letter, &arguments(letter == 's')?) {
            ('d' | 'i', &Argument::Word(word)) => {
                print!((word << unused_bits) as i64 >> unused_bits)
            }
            ('o' | 'u' | 'x' | 'X', &Argument::Word(word)) => {
                print!(word << unused_bits >> unused_bits)
            }
            ('a' | 'A' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G', &Argument::Word(word)) => {
                print!(f64::from_bits(word))
            }
            ('c', &Argument::Word(word)) => print!(word as i32),
            ('p', &Argument::Word(word)) => print!(word as *const u8),
            ('s', Argument::String(bytes)) => {
                let string = CString::new(until_nul(bytes)).ok()?;
                print!(string.as_ptr());
            }
            _ => return None,
        }
    }
    Some(())
}

/// Appends what a call in the manner of `snprintf` writes.
fn append(out: &mut Vec<u8>, print: impl Fn(*mut c_char, usize) -> i32) {
    let (start, length) = (out.len(), print(std::ptr::null_mut(), 0).max(0) as usize);
    out.resize(start + length + 1, 0);
    print(out[start..].as_mut_ptr().cast(), length + 1);
    out.pop();
}

#[cfg(test)]
mod tests {
    use super::*;

    fn string(text: &str) -> Argument {
        Argument::String([text.as_bytes(), b"\0"].concat())
    }

    fn format(format: &str, rest: impl IntoIterator<Item = Argument>) -> String {
        let mut out = Vec::new();
        message(
            &[string(format)].into_iter().chain(rest).collect::<Vec<_>>(),
            &mut out,
        );
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn integers_are_cut_to_their_length() {
        let words = [0xffff_ffff, 0x1ff, 0xffff_ffff, u64::MAX, 65].map(Argument::Word);
        assert_eq!(
            format("%d %hhu %ld %#06hx %c%%", words),
            "-1 255 4294967295 0xffff A%"
        );
    }

    #[test]
    fn vectors_and_starred_fields() {
        let reals = [1.0f64, 2.5].map(|real| Argument::Word(real.to_bits()));
        assert_eq!(format("%.1v2hlf", reals), "1.0,2.5");
        let rest = [
            Argument::Word(-4i32 as u32 as u64),
            Argument::Word(2),
            string("abc"),
        ];
        assert_eq!(format("[%*.*s]", rest), "[ab  ]");
    }

    #[test]
    fn the_format_tells_where_packed_strings_lie() {
        let text = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes);
        let words = [text(b"%s:%*d%s"), 0, text(b"ab\0\0\0\0\0\0"), 3, 7];
        let mut out = Vec::new();
        packed_message(&words, &mut out);
        assert_eq!(out, b"ab:  7%s");
    }

    #[test]
    fn bad_conversions_stand_as_written() {
        assert_eq!(
            format("%n %s %d %", [1, 2].map(Argument::Word)),
            "%n %s %d %"
        );
        assert_eq!(format("[%s]", [Argument::String(Vec::new())]), "[]");
    }
}
