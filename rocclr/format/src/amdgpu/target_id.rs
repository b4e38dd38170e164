//! The names of AMD's processors, with the modes that code and a GPU must agree on.

use serde::{Deserialize, Serialize};
use std::fmt;

/// AMD's variable. When it is 0, GPUs that have both wave sizes run waves of 64.
const WAVE32_SETTING: &str = "GPU_ENABLE_WAVE32_MODE";

/// Each generic processor, with those that run its code. The first group has none.
const FAMILIES: [(&str, &str); 7] = [
    ("", "801 802 803 805 810 908 90a"),
    ("9-generic", "900 902 904 906 909 90c"),
    ("9-4-generic", "942 950"),
    ("10-1-generic", "1010 1011 1012 1013"),
    ("10-3-generic", "1030 1031 1032 1033 1034 1035 1036"),
    ("11-generic", "1100 1101 1102 1103 1150 1151 1152 1153"),
    ("12-generic", "1200 1201"),
];

/// How the names of the processors that have each mode start.
const WITH_SRAMECC: [&str; 6] = ["gfx906", "gfx908", "gfx90a", "gfx94", "gfx95", "gfx9-4"];
const WITH_XNACK: [&str; 5] = ["gfx801", "gfx810", "gfx9", "gfx101", "gfx10-1"];

/// A processor and its modes, such as `gfx90a:sramecc+:xnack-`. Code that leaves a mode open runs
/// in both.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TargetId {
    pub processor: String,
    pub sramecc: Option<bool>,
    pub xnack: Option<bool>,
}

impl TargetId {
    /// Reads a target ID, which may follow the triple as it does in the name of an HSA agent's ISA.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix("amdgcn-amd-amdhsa").unwrap_or(text);
        let mut parts = text.trim_start_matches('-').split(':');
        let mut id = Self {
            processor: parts.next().filter(|it| it.starts_with("gfx"))?.into(),
            sramecc: None,
            xnack: None,
        };
        for part in parts {
            let mode = match part.strip_suffix(['+', '-'])? {
                "sramecc" => &mut id.sramecc,
                "xnack" => &mut id.xnack,
                _ => return None,
            };
            if mode.replace(part.ends_with('+')).is_some() {
                return None;
            }
        }
        Some(id)
    }

    /// The generic processor of its family, which is empty if that has none.
    fn family(&self) -> Option<&'static str> {
        let number = self.processor.strip_prefix("gfx")?;
        let has = |(generic, members): &(&str, &str)| {
            !number.is_empty() && members.split(' ').chain([*generic]).any(|it| it == number)
        };
        FAMILIES.into_iter().find(has).map(|(generic, _)| generic)
    }

    /// Whether the compiler has a back end for the processor, and that has the modes.
    pub fn is_supported(&self) -> bool {
        let is = |starts: &[&str]| starts.iter().any(|start| self.processor.starts_with(start));
        self.family().is_some()
            && (self.sramecc.is_none() || is(&WITH_SRAMECC))
            && (self.xnack.is_none() || is(&WITH_XNACK))
    }

    pub fn is_generic(&self) -> bool {
        self.processor.ends_with("-generic")
    }

    /// 9 for gfx90a, and 11 for gfx1100.
    pub fn generation(&self) -> u32 {
        let number = self.processor.trim_start_matches("gfx");
        let digits = if number.starts_with('1') { 2 } else { 1 };
        (number.get(..digits).and_then(|it| it.parse().ok())).unwrap_or(0)
    }

    pub fn default_wave_size(&self) -> u32 {
        if self.generation() >= 10 { 32 } else { 64 }
    }

    /// The wave size that portable code gets in this process.
    pub fn wave_size(&self) -> u32 {
        match std::env::var(WAVE32_SETTING).as_deref() {
            Ok("0" | "false") => 64,
            _ => self.default_wave_size(),
        }
    }

    /// The modes that are not left open.
    pub fn modes(&self) -> impl Iterator<Item = (&'static str, bool)> {
        let modes = [("sramecc", self.sramecc), ("xnack", self.xnack)];
        modes.into_iter().filter_map(|(name, on)| Some((name, on?)))
    }

    /// Whether this GPU runs what was compiled for `code`, and how closely that fits: more is better.
    pub fn fit(&self, code: &Self) -> Option<usize> {
        let is_own = code.processor == self.processor;
        let is_family =
            code.is_generic() && code.family().is_some_and(|it| self.family() == Some(it));
        let agrees = code.modes().all(|mode| self.modes().any(|own| own == mode));
        (agrees && (is_own || is_family)).then(|| 4 * usize::from(is_own) + code.modes().count())
    }
}

impl fmt::Display for TargetId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.processor)?;
        (self.modes()).try_for_each(|(name, on)| write!(f, ":{name}{}", if on { '+' } else { '-' }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(text: &str) -> TargetId {
        TargetId::parse(text).unwrap()
    }

    #[test]
    fn an_isa_name_is_read_and_written_in_order() {
        let gpu = id("amdgcn-amd-amdhsa--gfx90a:xnack-:sramecc+");
        assert_eq!(gpu.to_string(), "gfx90a:sramecc+:xnack-");
        assert_eq!((gpu.generation(), gpu.default_wave_size()), (9, 64));
        assert_eq!(id("gfx10-3-generic").default_wave_size(), 32);
        for bad in ["sm_90", "gfx90a:xnack", "gfx90a:xnack+:xnack-", "gfx90a:x+"] {
            assert_eq!(TargetId::parse(bad), None);
        }
        for unknown in ["gfx", "gfx700", "gfx1100:xnack+", "gfx900:sramecc-"] {
            assert!(!id(unknown).is_supported());
        }
    }

    #[test]
    fn the_closest_code_fits_best() {
        let gpu = id("gfx906:sramecc+:xnack-");
        let fits = ["gfx9-generic:xnack-", "gfx906", "gfx906:xnack-"].map(|it| gpu.fit(&id(it)));
        assert!(fits[0].is_some() && fits.is_sorted_by(|a, b| a < b));
        for other in ["gfx906:xnack+", "gfx900", "gfx9-4-generic"] {
            assert_eq!(gpu.fit(&id(other)), None);
        }
        assert_eq!(id("gfx90a").fit(&id("gfx9-generic")), None);
    }
}
