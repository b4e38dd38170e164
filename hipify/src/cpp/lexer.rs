//! Splits C++ into preprocessing tokens. Any bytes lex, and every conditional branch does.

use std::ops::Range;

use super::splices::Spliced;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    Number,
    String,
    Character,
    /// The operand of `#include` or `__has_include`, with its delimiters.
    Header,
    /// `>` always stands alone, since it may close a template's arguments.
    Punctuation,
    /// The `#` that starts a directive.
    Directive,
    /// Empty, at the end of a directive or outside the text.
    End,
}

struct Token {
    kind: Kind,
    in_directive: bool,
    start: u32,
    end: u32,
}

/// An index out of range, as from wrapping below zero, gives an empty token.
pub struct Tokens<'a> {
    source: &'a [u8],
    list: Vec<Token>,
}

pub fn is_word_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn length_while(text: &[u8], test: impl Fn(&u8) -> bool) -> usize {
    text.iter()
        .position(|byte| !test(byte))
        .unwrap_or(text.len())
}

impl<'a> Tokens<'a> {
    pub fn new(spliced: &'a Spliced) -> Self {
        let source = &spliced.text[..];
        let mut tokens = Self {
            source,
            list: Vec::with_capacity(source.len() / 8),
        };
        let (mut at, mut line_start, mut in_directive) = (0, true, false);
        while at < source.len() {
            let rest = &source[at..];
            let (kind, length) = match rest {
                [b'\n' | b'\r', ..] => {
                    if in_directive {
                        tokens.push(Kind::End, true, at..at);
                    }
                    (line_start, in_directive) = (true, false);
                    (None, 1)
                }
                [b' ' | b'\t' | 0x0b | 0x0c, ..] => (None, 1),
                [b'/', b'/', ..] => (None, length_while(rest, |byte| !is_line_end(byte))),
                [b'/', b'*', body @ ..] => {
                    let end = body.windows(2).position(|pair| pair == b"*/");
                    (None, end.map_or(rest.len(), |end| end + 4))
                }
                [b'#', ..] if line_start => {
                    in_directive = true;
                    (Some(Kind::Directive), 1)
                }
                _ => {
                    let header = (in_directive && tokens.expects_header()).then(|| header(rest));
                    let (kind, length) = header.flatten().unwrap_or_else(|| token(spliced, at));
                    (Some(kind), length)
                }
            };
            if let Some(kind) = kind {
                tokens.push(kind, in_directive, at..at + length);
                line_start = false;
            }
            at += length;
        }
        tokens
    }

    fn push(&mut self, kind: Kind, in_directive: bool, range: Range<usize>) {
        let (start, end) = (range.start as u32, range.end as u32);
        self.list.push(Token {
            kind,
            in_directive,
            start,
            end,
        });
    }

    fn expects_header(&self) -> bool {
        let next = self.len();
        match (self.before(next, 2), self.before(next, 1)) {
            (b"#", b"include" | b"include_next" | b"import") => {
                self.kind(next - 2) == Kind::Directive
            }
            (b"__has_include" | b"__has_include_next", b"(") => true,
            _ => false,
        }
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn kind(&self, index: usize) -> Kind {
        self.list.get(index).map_or(Kind::End, |token| token.kind)
    }

    pub fn in_directive(&self, index: usize) -> bool {
        self.list.get(index).is_some_and(|token| token.in_directive)
    }

    pub fn range(&self, index: usize) -> Range<usize> {
        let token = self.list.get(index);
        token.map_or(0..0, |token| token.start as usize..token.end as usize)
    }

    pub fn text(&self, index: usize) -> &'a [u8] {
        &self.source[self.range(index)]
    }

    pub fn before(&self, index: usize, distance: usize) -> &'a [u8] {
        self.text(index.wrapping_sub(distance))
    }

    /// A word that can name a scope or a value: no keyword, and not the macro being defined.
    pub fn is_name(&self, index: usize) -> bool {
        let is_keyword = matches!(
            self.text(index),
            b"return"
                | b"case"
                | b"else"
                | b"do"
                | b"if"
                | b"while"
                | b"for"
                | b"switch"
                | b"throw"
                | b"new"
                | b"delete"
                | b"sizeof"
                | b"goto"
                | b"co_return"
                | b"co_yield"
                | b"co_await"
                | b"and"
                | b"or"
                | b"not"
                | b"const"
                | b"constexpr"
                | b"volatile"
                | b"static"
                | b"extern"
                | b"inline"
                | b"mutable"
                | b"virtual"
                | b"friend"
                | b"explicit"
                | b"thread_local"
                | b"typedef"
                | b"typename"
                | b"using"
                | b"namespace"
                | b"struct"
                | b"class"
                | b"union"
                | b"enum"
                | b"public"
                | b"protected"
                | b"private"
                | b"operator"
                | b"template"
                | b"__host__"
                | b"__device__"
                | b"__forceinline__"
        );
        let is_defined = self.before(index, 1) == b"define" && self.before(index, 2) == b"#";
        self.kind(index) == Kind::Word && !is_keyword && !is_defined
    }
}

fn header(rest: &[u8]) -> Option<(Kind, usize)> {
    let close = match rest[0] {
        b'<' => b'>',
        b'"' => b'"',
        _ => return None,
    };
    let inside = |byte: &u8| *byte != close && *byte != b'<' && !is_line_end(byte);
    let end = 1 + length_while(&rest[1..], inside);
    (rest.get(end) == Some(&close)).then_some((Kind::Header, end + 1))
}

fn token(spliced: &Spliced, at: usize) -> (Kind, usize) {
    let rest = &spliced.text[at..];
    match rest {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number(rest)),
        [b'"', ..] => (Kind::String, quoted(rest)),
        [b'\'', ..] => (Kind::Character, quoted(rest)),
        [first, ..] if is_word_byte(first) => {
            let length = length_while(rest, is_word_byte);
            let is_prefix = matches!(&rest[..length], b"R" | b"LR" | b"uR" | b"UR" | b"u8R");
            match is_prefix
                .then(|| raw_string(spliced, at + length))
                .flatten()
            {
                Some(end) => (Kind::String, end - at),
                None => (Kind::Word, length),
            }
        }
        [b'<', b'<', b'<', ..] | [b'.', b'.', b'.', ..] => (Kind::Punctuation, 3),
        [b':', b':', ..]
        | [b'-', b'>' | b'-', ..]
        | [b'#', b'#', ..]
        | [b'&', b'&', ..]
        | [b'|', b'|', ..]
        | [b'<', b'<', ..]
        | [b'<' | b'>' | b'=' | b'!', b'=', ..] => (Kind::Punctuation, 2),
        _ => (Kind::Punctuation, 1),
    }
}

fn number(rest: &[u8]) -> usize {
    let mut at = 1;
    loop {
        at += match &rest[at..] {
            [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] => 2,
            [b'\'', next, ..] if next.is_ascii_alphanumeric() => 2,
            [next, ..] if is_word_byte(next) || *next == b'.' => 1,
            _ => return at,
        };
    }
}

/// An unclosed literal, such as an apostrophe under `#if 0`, ends with its line.
fn quoted(rest: &[u8]) -> usize {
    let mut at = 1;
    loop {
        at += match &rest[at..] {
            [] | [b'\n' | b'\r', ..] => return at,
            [next, ..] if *next == rest[0] => return at + 1,
            [b'\\', next, ..] if !is_line_end(next) => 2,
            _ => 1,
        };
    }
}

/// The end of the raw string whose quotation mark is at `quote`.
fn raw_string(spliced: &Spliced, quote: usize) -> Option<usize> {
    let text = &spliced.text;
    let rest = text[quote..].strip_prefix(b"\"")?;
    let delimiter = &rest[..rest.iter().take(17).position(|byte| *byte == b'(')?];
    if !delimiter
        .iter()
        .all(|byte| byte.is_ascii_graphic() && !b")\\".contains(byte))
    {
        return None;
    }
    let close = [b")", delimiter, b"\""].concat();
    // Lines are not joined inside a raw string, so a spliced delimiter does not close it.
    let closes = |at: &usize| {
        text[*at..].starts_with(&close)
            && spliced.count_to(*at) == spliced.count_to(at + close.len() - 1)
    };
    let found = (quote + delimiter.len() + 2..text.len()).find(closes);
    Some(found.map_or(text.len(), |at| at + close.len()))
}
