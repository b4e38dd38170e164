//! The tables of `names/`, which docs/hipify.md describes.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub struct Name {
    pub cuda: &'static str,
    pub hip: Option<&'static str>,
    pub roc: Option<&'static str>,
    /// The section of the table, which statistics show as the type.
    pub kind: &'static str,
    pub api: &'static str,
}

/// Which of AMD's libraries to translate to.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Libraries {
    #[default]
    Hip,
    /// rocBLAS, MIOpen and so on, wherever they have the name.
    Roc,
    /// MIOpen for cuDNN, and otherwise the HIP libraries.
    Miopen,
}

impl Name {
    pub fn counterpart(&self, libraries: Libraries) -> Option<&'static str> {
        match libraries {
            Libraries::Roc => self.roc.or(self.hip),
            Libraries::Miopen if self.api == DNN => self.roc.or(self.hip),
            _ => self.hip,
        }
    }

    pub fn is_type(&self) -> bool {
        self.kind.ends_with("type")
    }
}

pub const RUNTIME: &str = "CUDA RT API";
/// What this project's HIP has and AMD's lacks.
pub const EXTENSION: &str = "clr-rs extension";
const DNN: &str = "cuDNN API";

const TABLES: [(&str, &str); 14] = [
    (RUNTIME, include_str!("../names/runtime.txt")),
    (RUNTIME, include_str!("../names/device.txt")),
    ("CUDA Driver API", include_str!("../names/driver.txt")),
    ("RTC API", include_str!("../names/rtc.txt")),
    ("cuComplex API", include_str!("../names/complex.txt")),
    ("cuBLAS API", include_str!("../names/blas.txt")),
    ("cuSPARSE API", include_str!("../names/sparse.txt")),
    ("cuSOLVER API", include_str!("../names/solver.txt")),
    ("cuRAND API", include_str!("../names/rand.txt")),
    ("cuFFT API", include_str!("../names/fft.txt")),
    (DNN, include_str!("../names/dnn.txt")),
    ("CUB API", include_str!("../names/cub.txt")),
    ("NCCL API", include_str!("../names/nccl.txt")),
    (EXTENSION, include_str!("../names/extensions.txt")),
];

/// Identifiers and headers together: only a header has a `.` or a `/`.
static INDEX: LazyLock<FxHashMap<&[u8], Name>> = LazyLock::new(|| {
    let mut index = FxHashMap::with_capacity_and_hasher(12_000, Default::default());
    index.extend(all().map(|name| (name.cuda.as_bytes(), name)));
    index
});

pub fn all() -> impl Iterator<Item = Name> {
    TABLES.into_iter().flat_map(|(api, table)| rows(api, table))
}

pub(crate) fn rows(api: &'static str, table: &'static str) -> impl Iterator<Item = Name> {
    let mut kind = "";
    table.lines().filter_map(move |line| {
        if line.starts_with('[') {
            kind = line.trim_matches(['[', ']']);
            return None;
        }
        let mut words = line.split_ascii_whitespace();
        let cuda = words.next()?;
        let [hip, roc] = [(); 2].map(|()| words.next().filter(|word| *word != "-"));
        let hip = hip.map(|word| word.trim_matches('"'));
        Some(Name {
            cuda,
            hip,
            roc,
            kind,
            api,
        })
    })
}

pub fn identifier(word: &[u8]) -> Option<&'static Name> {
    INDEX.get(word)
}

/// A row that ends in `/` stands for every header in that folder.
pub fn header(path: &[u8]) -> Option<&'static Name> {
    let folder = || INDEX.get(&path[..=path.iter().position(|byte| *byte == b'/')?]);
    let name = INDEX.get(path).or_else(folder);
    name.filter(|name| name.kind.starts_with("include"))
}
