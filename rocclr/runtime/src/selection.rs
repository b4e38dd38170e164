//! Which kinds of device the user wants.

use rocclr_core::{DeviceKind, Unavailable};

pub const VARIABLE: &str = "CLR_DEVICES";

/// Every kind, in the default order.
const KINDS: [DeviceKind; 3] = [DeviceKind::Hsa, DeviceKind::Cuda, DeviceKind::Cpu];

/// The meaning of [`VARIABLE`].
#[derive(Debug, Default)]
pub struct Selection {
    pub kinds: Vec<DeviceKind>,
    pub unknown: Vec<String>,
}

impl Selection {
    /// Reads a list with commas. One without words selects everything.
    pub fn parse(list: &str) -> Self {
        let mut selection = Self::default();
        let words = list.split(',').map(str::trim);
        for word in words.filter(|word| !word.is_empty()) {
            let named = |kind: &DeviceKind| kind.name().eq_ignore_ascii_case(word);
            match KINDS.into_iter().find(named) {
                Some(kind) if selection.kinds.contains(&kind) => {}
                Some(kind) => selection.kinds.push(kind),
                None => selection.unknown.push(word.into()),
            }
        }
        if selection.kinds.is_empty() && selection.unknown.is_empty() {
            selection.kinds = KINDS.into();
        }
        selection
    }

    pub fn left_out(&self) -> impl Iterator<Item = (DeviceKind, Unavailable)> {
        let others = KINDS.into_iter().filter(|kind| !self.kinds.contains(kind));
        others.map(|kind| {
            let why = Unavailable {
                reason: format!("{VARIABLE} does not list it"),
                remedy: format!("add {} to {VARIABLE}, or unset it", kind.name()),
            };
            (kind, why)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use DeviceKind::{Cpu, Cuda, Hsa};

    #[test]
    fn without_words_gpus_come_first() {
        for list in ["", " ", ","] {
            assert_eq!(Selection::parse(list).kinds, [Hsa, Cuda, Cpu]);
        }
    }

    #[test]
    fn the_order_is_kept_and_each_kind_counts_once() {
        let selection = Selection::parse("cpu, CUDA,cpu");
        assert_eq!(selection.kinds, [Cpu, Cuda]);
        let left_out: Vec<_> = selection.left_out().map(|(kind, _)| kind).collect();
        assert_eq!(left_out, [Hsa]);
    }

    #[test]
    fn an_unknown_word_selects_nothing() {
        let selection = Selection::parse("gpu");
        assert_eq!(selection.kinds, []);
        assert_eq!(selection.unknown, ["gpu"]);
    }
}
