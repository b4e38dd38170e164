//! Joins lines that end in a backslash, as the preprocessor does first, and maps results back.

use crate::Translation;

pub struct Spliced {
    pub text: Vec<u8>,
    /// Each splice's place in the joined text, and the bytes removed up to and including it.
    splices: Vec<(usize, usize)>,
}

impl Spliced {
    pub fn new(source: &[u8]) -> Self {
        let (mut text, mut splices) = (Vec::with_capacity(source.len()), Vec::new());
        let mut done = 0;
        for (at, _) in source
            .iter()
            .enumerate()
            .filter(|(_, byte)| **byte == b'\\')
        {
            let rest = &source[at + 1..];
            let blanks = rest.iter().take_while(|byte| b" \t".contains(byte)).count();
            let ending = match rest[blanks..] {
                [b'\r', b'\n', ..] => 2,
                [b'\r' | b'\n', ..] => 1,
                _ => continue,
            };
            text.extend(&source[done..at]);
            done = at + 1 + blanks + ending;
            splices.push((text.len(), done - text.len()));
        }
        text.extend(&source[done..]);
        Self { text, splices }
    }

    /// The number of splices at or before `at`.
    pub fn count_to(&self, at: usize) -> usize {
        self.splices.partition_point(|(place, _)| *place <= at)
    }

    fn removed_by(&self, count: usize) -> usize {
        count.checked_sub(1).map_or(0, |last| self.splices[last].1)
    }

    /// Moves a finished translation of the joined text to `source`. A splice inside a replaced
    /// name follows the new name, so lines keep their numbers.
    pub fn restore(&self, source: &[u8], translation: &mut Translation) {
        for note in &mut translation.notes {
            note.at += self.removed_by(self.count_to(note.at));
        }
        for edit in &mut translation.edits {
            let first = self.count_to(edit.range.start);
            let last = if edit.range.is_empty() {
                first
            } else {
                self.count_to(edit.range.end - 1)
            };
            for index in first..last {
                let (place, removed) = self.splices[index];
                let splice = &source[place + self.removed_by(index)..place + removed];
                edit.text.to_mut().extend(splice);
            }
            edit.range.start += self.removed_by(first);
            edit.range.end += self.removed_by(last);
        }
    }
}
