//! What a translator finds in a text. Positions are byte offsets.

use std::borrow::Cow;
use std::ops::Range;

use crate::names::Name;

pub struct Edit {
    pub range: Range<usize>,
    pub text: Cow<'static, [u8]>,
}

/// Why a place needs a person.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Concern {
    Unsupported,
    Extension,
    Version,
    InlinePtx,
    WarpSize,
    PastedName,
    Launch,
    Build,
}

impl Concern {
    pub fn label(self) -> &'static str {
        match self {
            Self::Unsupported => "no HIP counterpart",
            Self::Extension => "not in AMD's HIP",
            Self::Version => "now HIP's version, above all of CUDA's",
            Self::InlinePtx => "inline PTX",
            Self::WarpSize => "assumes a warp of 32",
            Self::PastedName => "name made by token pasting",
            Self::Launch => "launch left as it is",
            Self::Build => "check this build setting",
        }
    }
}

pub struct Note {
    pub at: usize,
    pub concern: Concern,
    pub subject: String,
}

/// One use of a CUDA name.
pub struct Reference {
    pub name: &'static Name,
    pub converted: bool,
}

#[derive(Default)]
pub struct Translation {
    /// In order and disjoint, once finished.
    pub edits: Vec<Edit>,
    pub notes: Vec<Note>,
    pub references: Vec<Reference>,
}

impl Translation {
    pub(crate) fn replace(&mut self, range: Range<usize>, text: &'static str) {
        let text = text.as_bytes().into();
        self.edits.push(Edit { range, text });
    }

    pub(crate) fn insert(&mut self, at: usize, text: impl Into<Vec<u8>>) {
        let (range, text) = (at..at, text.into().into());
        self.edits.push(Edit { range, text });
    }

    pub(crate) fn note(&mut self, at: usize, concern: Concern, subject: &[u8]) {
        let subject = String::from_utf8_lossy(subject).into_owned();
        self.notes.push(Note {
            at,
            concern,
            subject,
        });
    }

    /// Sorts what was found. Insertions at one place keep their order.
    pub(crate) fn finish(mut self) -> Self {
        self.edits.sort_by_key(|it| (it.range.start, it.range.end));
        self.notes.sort_by_key(|note| note.at);
        self
    }

    pub fn apply(&self, text: &[u8]) -> Vec<u8> {
        apply(text, 0..text.len(), &self.edits)
    }
}

/// The part `range` of `text`, after `edits`, which lie inside it.
pub fn apply(text: &[u8], range: Range<usize>, edits: &[Edit]) -> Vec<u8> {
    let mut result = Vec::with_capacity(range.len());
    let mut done = range.start;
    for edit in edits {
        result.extend(&text[done..edit.range.start]);
        result.extend(&*edit.text);
        done = edit.range.end;
    }
    result.extend(&text[done..range.end]);
    result
}

/// How the first line of `text` ends.
pub fn line_ending(text: &[u8]) -> &'static str {
    let end = text.iter().position(|byte| b"\r\n".contains(byte));
    match end.map(|at| &text[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}

/// Where the lines of a text start.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn new(text: &[u8]) -> Self {
        let end = if line_ending(text) == "\r" {
            b'\r'
        } else {
            b'\n'
        };
        let ends = text.iter().enumerate().filter(|(_, byte)| **byte == end);
        let mut starts = vec![0];
        starts.extend(ends.map(|(at, _)| at + 1));
        if starts.last() != Some(&text.len()) {
            starts.push(text.len());
        }
        Self(starts)
    }

    pub fn count(&self) -> usize {
        self.0.len() - 1
    }

    /// Counts from zero. The end of the text belongs to the last line.
    pub fn index_of(&self, at: usize) -> usize {
        self.0[..self.count()]
            .partition_point(|start| *start <= at)
            .max(1)
            - 1
    }

    pub fn bytes(&self, lines: Range<usize>) -> Range<usize> {
        self.0[lines.start]..self.0[lines.end]
    }
}
