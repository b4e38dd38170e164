//! Pairs brackets in one pass: round, square and curly ones, template arguments and launches.

use std::ops::Range;

use super::lexer::{Kind, Tokens};

pub struct Brackets(Vec<Option<u32>>);

impl Brackets {
    /// `<<<` is paired with the first token of its `>>>`. No pair crosses a directive's edge.
    pub fn new(tokens: &Tokens) -> Self {
        let mut partners = vec![None; tokens.len()];
        let (mut code, mut directive) = (Vec::new(), Vec::new());
        for index in 0..tokens.len() {
            let open = if tokens.in_directive(index) {
                &mut directive
            } else {
                &mut code
            };
            match tokens.kind(index) {
                Kind::Punctuation => {}
                Kind::End => open.clear(),
                _ => continue,
            }
            // A `<` that is still open here was a comparison.
            let drop_comparisons = |open: &mut Vec<usize>| {
                while open.pop_if(|top| tokens.text(*top) == b"<").is_some() {}
            };
            let opener: &[u8] = match tokens.text(index) {
                b"(" | b"[" | b"{" => {
                    open.push(index);
                    continue;
                }
                b"<" if tokens.kind(index.wrapping_sub(1)) != Kind::Word => continue,
                b"<" | b"<<<" if tokens.before(index, 1) != b"operator" => {
                    open.push(index);
                    continue;
                }
                b">" if open.last().is_some_and(|top| tokens.text(*top) == b"<") => b"<",
                b">" if tokens.text(index + 1) == b">" && tokens.text(index + 2) == b">" => b"<<<",
                b")" => b"(",
                b"]" => b"[",
                b"}" => b"{",
                b";" | b"?" | b"||" => b"",
                _ => continue,
            };
            if opener != b"<" {
                drop_comparisons(open);
            }
            if let Some(first) = open.pop_if(|top| tokens.text(*top) == opener) {
                partners[first] = Some(index as u32);
                partners[index] = Some(first as u32);
            }
        }
        Self(partners)
    }

    pub fn partner(&self, index: usize) -> Option<usize> {
        Some((*self.0.get(index)?)? as usize)
    }

    /// The tokens of each argument in the brackets that start at `open`. `None` if they are not
    /// closed, an argument is empty, or a directive makes the list depend on a condition.
    pub fn arguments(&self, tokens: &Tokens, open: usize) -> Option<Vec<Range<usize>>> {
        let close = self.partner(open).filter(|close| *close > open)?;
        let (mut arguments, mut start, mut index) = (Vec::new(), open + 1, open + 1);
        while index <= close {
            if tokens.kind(index) == Kind::Directive {
                return None;
            }
            if index == close || tokens.text(index) == b"," {
                arguments.push((start < index).then_some(start..index)?);
                start = index + 1;
            }
            index = self.partner(index).unwrap_or(index).max(index) + 1;
        }
        Some(arguments)
    }
}
