//! Unified diffs, made from the edits themselves and so in linear time.

use std::ops::Range;

use crate::translation::{Edit, Lines, apply};

const CONTEXT: usize = 3;

/// Adjacent lines that change, and the edits that change them.
pub struct Change {
    pub lines: Range<usize>,
    edits: Range<usize>,
}

pub fn changes(lines: &Lines, edits: &[Edit]) -> Vec<Change> {
    let mut changes: Vec<Change> = Vec::new();
    for (index, Edit { range, .. }) in edits.iter().enumerate() {
        let (first, end) = (lines.index_of(range.start), lines.index_of(range.end) + 1);
        match changes.last_mut() {
            Some(last) if first <= last.lines.end => {
                (last.lines.end, last.edits.end) = (end, index + 1)
            }
            _ => changes.push(Change {
                lines: first..end,
                edits: index..index + 1,
            }),
        }
    }
    changes
}

/// `mark` is what the file holds before `text`.
pub fn unified(name: &[u8], mark: &[u8], text: &[u8], edits: &[Edit]) -> Vec<u8> {
    if edits.is_empty() {
        return Vec::new();
    }
    let lines = Lines::new(text);
    // The tab tells patch where a name with spaces ends.
    let mut diff = [b"--- ", name, b"\t\n+++ ", name, b"\t\n"].concat();
    let mut growth = 0;
    let changes = changes(&lines, edits);
    for hunk in changes.chunk_by(|a, b| b.lines.start - a.lines.end <= 2 * CONTEXT) {
        let first = hunk[0].lines.start.saturating_sub(CONTEXT);
        let end = (hunk[hunk.len() - 1].lines.end + CONTEXT).min(lines.count());
        let (mut body, mut new_count, mut done) = (Vec::new(), 0, first);
        let mut show = |sign, range: Range<usize>, edits| {
            let mark = if range.start == 0 && !range.is_empty() {
                mark
            } else {
                b""
            };
            let part = [mark, &apply(text, lines.bytes(range), edits)].concat();
            for line in part.split_inclusive(|byte| *byte == b'\n') {
                body.push(sign);
                body.extend(line);
                if !line.ends_with(b"\n") {
                    body.extend(b"\n\\ No newline at end of file\n");
                }
                new_count += usize::from(sign != b'-');
            }
        };
        for change in hunk {
            show(b' ', done..change.lines.start, &[]);
            show(b'-', change.lines.clone(), &[]);
            show(b'+', change.lines.clone(), &edits[change.edits.clone()]);
            done = change.lines.end;
        }
        show(b' ', done..end, &[]);
        let (start, count) = (first + 1, end - first);
        let new_start = start as isize + growth;
        diff.extend(format!("@@ -{start},{count} +{new_start},{new_count} @@\n").bytes());
        diff.extend(body);
        growth += new_count as isize - count as isize;
    }
    diff
}
