//! Statistics, under the labels and in the order that readers of AMD's tools expect.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::Translation;
use crate::diff::changes;
use crate::translation::Lines;

/// The heading of each breakdown in CSV, and on a terminal.
const BREAKDOWNS: [(&str, &str); 3] = [
    ("CUDA ref type", "type"),
    ("CUDA API", "API"),
    ("CUDA ref name", "names"),
];

#[derive(Default)]
pub struct Statistics {
    /// Converted, then unconverted; each by type, API and name.
    counts: [[BTreeMap<&'static str, usize>; 3]; 2],
    replaced_bytes: usize,
    bytes: usize,
    changed_lines: usize,
    lines: usize,
    pub elapsed: Duration,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Csv,
}

impl Statistics {
    pub fn new(text: &[u8], lines: &Lines, translation: &Translation) -> Self {
        let edits = &translation.edits;
        let mut statistics = Self {
            replaced_bytes: edits.iter().map(|edit| edit.range.len()).sum(),
            bytes: text.len(),
            changed_lines: changes(lines, edits)
                .iter()
                .map(|change| change.lines.len())
                .sum(),
            lines: lines.count(),
            ..Self::default()
        };
        for reference in &translation.references {
            let (name, counts) = (
                reference.name,
                &mut statistics.counts[usize::from(!reference.converted)],
            );
            for (counts, key) in counts.iter_mut().zip([name.kind, name.api, name.cuda]) {
                *counts.entry(key).or_default() += 1;
            }
        }
        statistics
    }

    pub fn is_changed(&self) -> bool {
        self.changed_lines > 0
    }

    fn add(&mut self, other: &Self) {
        for (ours, theirs) in self
            .counts
            .iter_mut()
            .flatten()
            .zip(other.counts.as_flattened())
        {
            theirs
                .iter()
                .for_each(|(key, count)| *ours.entry(key).or_default() += count);
        }
        self.replaced_bytes += other.replaced_bytes;
        self.bytes += other.bytes;
        self.changed_lines += other.changed_lines;
        self.lines += other.lines;
    }

    fn block(&self, file: &str, format: Format) -> String {
        let [converted, unconverted] = self
            .counts
            .each_ref()
            .map(|counts| counts[0].values().sum::<usize>());
        let percent =
            |part: usize, whole: usize| format!("{:.1}", 100.0 * part as f64 / whole.max(1) as f64);
        let mut block = format.title(&format!("file '{file}' statistics:"));
        for (label, value) in [
            ("CONVERTED refs count", converted.to_string()),
            ("UNCONVERTED refs count", unconverted.to_string()),
            ("CONVERSION %", percent(converted, converted + unconverted)),
            ("REPLACED bytes", self.replaced_bytes.to_string()),
            ("TOTAL bytes", self.bytes.to_string()),
            ("CHANGED lines of code", self.changed_lines.to_string()),
            ("TOTAL lines of code", self.lines.to_string()),
            (
                "CODE CHANGED (in bytes) %",
                percent(self.replaced_bytes, self.bytes),
            ),
            (
                "CODE CHANGED (in lines) %",
                percent(self.changed_lines, self.lines),
            ),
            (
                "TIME ELAPSED s",
                format!("{:.2}", self.elapsed.as_secs_f64()),
            ),
        ] {
            block += &format.row(label, value);
        }
        for (group, counts) in ["CONVERTED", "UNCONVERTED"].iter().zip(&self.counts) {
            for ((column, by), counts) in BREAKDOWNS
                .iter()
                .zip(counts)
                .filter(|(_, it)| !it.is_empty())
            {
                block += &match format {
                    Format::Csv => format!("\n{column};Count\n"),
                    Format::Text => format!("[HIPIFY] info: {group} refs by {by}:\n"),
                };
                block.extend(counts.iter().map(|(key, count)| format.row(key, count)));
            }
        }
        block
    }
}

impl Format {
    /// A title starts with a word, so no spreadsheet takes the file name in it for a formula.
    fn title(self, title: &str) -> String {
        match self {
            Self::Text => format!("\n[HIPIFY] info: {title}\n"),
            Self::Csv if title.contains([';', ',', '"']) => {
                format!("\n\"{}\"\n", title.replace('"', "\"\""))
            }
            Self::Csv => format!("\n{title}\n"),
        }
    }

    fn row(self, label: &str, value: impl std::fmt::Display) -> String {
        match self {
            Self::Text => format!("  {label}: {value}\n"),
            Self::Csv => format!("{label};{value}\n"),
        }
    }

    /// A block for each file, and one for all of them if there are several.
    pub fn render(self, files: &[(String, Statistics)], elapsed: Duration) -> String {
        let mut text: String = files
            .iter()
            .map(|(name, file)| file.block(name, self))
            .collect();
        if files.len() > 1 {
            let mut total = Statistics {
                elapsed,
                ..Statistics::default()
            };
            files.iter().for_each(|(_, file)| total.add(file));
            text += &total.block("GLOBAL", self);
            text += &self.title("TOTAL statistics:");
            text += &self.row(
                "CONVERTED files",
                files.iter().filter(|(_, it)| it.is_changed()).count(),
            );
            text += &self.row("PROCESSED files", files.len());
        }
        text
    }
}
