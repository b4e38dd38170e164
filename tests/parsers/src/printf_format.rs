//! A kernel's `printf`. The input is the format, a zero, and the bytes of the arguments.

use rocclr::printf_format::{Argument, message, packed_message};

/// Each can ask for a field of a megabyte.
const MOST_ARGUMENTS: usize = 8;

pub fn seeds() -> Vec<Vec<u8>> {
    let formats = [
        "a %d %hhu %-5ld %#06hx %c%%\n",
        "%.1v2hlf %v4hhd %e %G",
        "[%*.*s] %p %10.3a",
    ];
    let words = [3u64, 2, u64::from_le_bytes(*b"a text\0!"), 1.5f64.to_bits()];
    let words = words.map(u64::to_le_bytes).concat();
    let seed = |format: &str| [format.as_bytes(), b"\0", &words].concat();
    formats.map(seed).into()
}

/// Earlier output stays, text is copied, and so is a conversion without its argument.
pub fn check(bytes: &[u8]) -> bool {
    let format = bytes.split(|&byte| byte == 0).next().unwrap();
    let words = bytes[format.len()..].get(1..).unwrap_or_default();
    let words = words.as_chunks::<8>().0.iter().take(MOST_ARGUMENTS);
    let argument = |word: &[u8; 8]| match word {
        [text @ .., b'!'] => Argument::String(text.into()),
        _ => Argument::Word(u64::from_le_bytes(*word)),
    };
    let mut arguments = vec![Argument::String([format, b"\0"].concat())];
    arguments.extend(words.clone().map(argument));
    let mut packed = format.to_vec();
    packed.resize((format.len() + 1).next_multiple_of(8), 0);
    let packed = packed.as_chunks().0.iter().chain(words);
    let packed = Vec::from_iter(packed.copied().map(u64::from_le_bytes));

    let text = format.split(|&byte| byte == b'%').next().unwrap();
    let print = |write: &dyn Fn(&mut Vec<u8>)| {
        let mut out = b"earlier".to_vec();
        write(&mut out);
        let out = out.strip_prefix(b"earlier").unwrap().to_vec();
        assert!(out.starts_with(text) && (text != format || out == text));
        out
    };
    assert!(print(&|out| message(&arguments[..1], out)).len() <= format.len());
    print(&|out| packed_message(&packed, out));
    print(&|out| message(&arguments, out)) != format
}
