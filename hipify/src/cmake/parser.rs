//! Splits a CMake file into commands and their arguments. Any bytes parse.

use std::ops::Range;

pub struct Command {
    pub name: Range<usize>,
    /// With their quotation marks. Bracket arguments and inner parentheses are left out.
    pub arguments: Vec<Range<usize>>,
    /// Past the closing parenthesis.
    pub end: usize,
}

pub fn commands(text: &[u8]) -> Vec<Command> {
    let mut commands = Vec::new();
    let (mut name, mut arguments) = (0..0, Vec::new());
    let (mut at, mut depth) = (0, 0);
    while at < text.len() {
        let rest = &text[at..];
        at += match rest[0] {
            b'#' => bracket(&rest[1..]).map_or_else(|| line(rest), |length| length + 1),
            b'(' => {
                depth += 1;
                1
            }
            b')' if depth > 0 => {
                depth -= 1;
                if depth == 0 {
                    let (name, arguments) =
                        (std::mem::take(&mut name), std::mem::take(&mut arguments));
                    commands.extend((!name.is_empty()).then_some(Command {
                        name,
                        arguments,
                        end: at + 1,
                    }));
                }
                1
            }
            byte if byte == b')' || byte.is_ascii_whitespace() => 1,
            _ => bracket(rest).unwrap_or_else(|| {
                let length = argument(rest);
                match depth {
                    0 => name = at..at + length,
                    _ => arguments.push(at..at + length),
                }
                length
            }),
        };
    }
    commands
}

fn line(rest: &[u8]) -> usize {
    rest.iter()
        .take_while(|byte| !b"\r\n".contains(byte))
        .count()
}

/// The length of `[==[ ... ]==]`.
fn bracket(rest: &[u8]) -> Option<usize> {
    let level = |from: usize| {
        rest[from..]
            .iter()
            .take_while(|byte| **byte == b'=')
            .count()
    };
    let opening = (rest.first() == Some(&b'[')).then(|| level(1))?;
    rest.get(opening + 1).filter(|byte| **byte == b'[')?;
    let closes = |at: &usize| {
        rest[*at] == b']' && level(at + 1) == opening && rest.get(at + opening + 1) == Some(&b']')
    };
    Some(
        (opening + 2..rest.len())
            .find(closes)
            .map_or(rest.len(), |at| at + opening + 2),
    )
}

fn argument(rest: &[u8]) -> usize {
    let (mut at, mut quoted) = (0, false);
    while let Some(byte) = rest.get(at) {
        match byte {
            b'\\' => at += 1,
            b'"' if quoted && rest[0] == b'"' => return at + 1,
            b'"' => quoted = !quoted,
            _ if !quoted && (byte.is_ascii_whitespace() || b"()#".contains(byte)) => break,
            _ => {}
        }
        at += 1;
    }
    at.min(rest.len())
}
