//! Sizes and times as users write and read them.

use std::io::Write;

/// Units with their multiples, the largest first. A bare number is in the last.
pub struct Units(&'static [(&'static str, u64)]);

pub const BYTES: Units = Units(&[
    ("GiB", 1 << 30),
    ("MiB", 1 << 20),
    ("KiB", 1 << 10),
    ("B", 1),
]);
pub const SECONDS: Units = Units(&[("h", 3600), ("min", 60), ("s", 1)]);

impl Units {
    /// The amount in an environment variable.
    pub fn setting(&self, variable: &str, default: u64) -> u64 {
        let text = std::env::var_os(variable).unwrap_or_default();
        let text = text.to_string_lossy();
        self.parse(&text).unwrap_or_else(|| {
            if !text.is_empty() {
                let example = self.show(default);
                let message =
                    format!("ignoring {variable}={text}: it takes an amount like {example}");
                let _ = writeln!(std::io::stderr(), "clr-rs: {message}");
            }
            default
        })
    }

    /// A unit may be cut short, as in `2G`.
    fn parse(&self, text: &str) -> Option<u64> {
        let number = text.trim_end_matches(char::is_alphabetic);
        let given = text[number.len()..].to_lowercase();
        let is_named = |(unit, _): &&(&str, u64)| unit.to_lowercase().starts_with(&given);
        let multiple = self.0.iter().rfind(is_named)?.1;
        let number = number.trim().parse::<f64>().ok()?;
        (number >= 0.0).then_some((number * multiple as f64) as u64)
    }

    pub fn show(&self, amount: u64) -> String {
        let fitting = self.0.iter().find(|unit| unit.1 <= amount.max(1));
        let (unit, multiple) = fitting.expect("the last unit is one");
        let tenths = (amount as f64 * 10.0 / *multiple as f64).round();
        format!("{} {unit}", tenths / 10.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_read_and_shown() {
        let sizes = ["0", "12", "3k", "1.5 GiB", "", "G", "-1", "2X"].map(|text| BYTES.parse(text));
        assert_eq!(sizes[..4], [0, 12, 3072, 3 << 29].map(Some));
        assert_eq!(sizes[4..], [None; 4]);
        assert_eq!(SECONDS.parse("2m"), Some(120));
        assert_eq!(
            [0, 1536, 1 << 30].map(|size| BYTES.show(size)),
            ["0 B", "1.5 KiB", "1 GiB"]
        );
    }
}
