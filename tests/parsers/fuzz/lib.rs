//! What the targets share.

use std::fs;
use std::path::Path;

/// Fuzzes a module of `clr_test_parsers`.
#[macro_export]
macro_rules! target {
    ($parser:ident) => {
        use clr_test_parsers::$parser::{check, seeds};
        libfuzzer_sys::fuzz_target!(init: $crate::sow(stringify!($parser), seeds()), |bytes: &[u8]| {
            check(bytes);
        });
    };
}

/// Puts the seeds where cargo-fuzz keeps a target's corpus.
pub fn sow(target: &str, seeds: Vec<Vec<u8>>) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus");
    fs::create_dir_all(corpus.join(target)).unwrap();
    for (number, seed) in seeds.iter().enumerate() {
        fs::write(corpus.join(format!("{target}/seed-{number}")), seed).unwrap();
    }
}
