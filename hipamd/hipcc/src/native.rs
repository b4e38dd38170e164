//! `--offload-arch`: code for single processors, beside the portable code.

use crate::options::Options;
use anyhow::Result;
use clr_hip_bundle::WAVE_SIZES;
use rocclr::Program;
use std::collections::BTreeSet;

/// The name of the portable code itself.
const PORTABLE: &str = "amdgcnspirv";

/// Bundles the bitcode for each of [`WAVE_SIZES`], or none, with code for the chosen processors.
pub fn bundle(options: &Options, code: &[Vec<u8>]) -> Result<Vec<u8>> {
    let variants = variants(code);
    let mut entries = Vec::new();
    let processors = processors(&options.architectures);
    for name in processors.iter().filter(|_| !variants.is_empty()) {
        let wave_size = Program::native_wave_size(name);
        let Some((_, bitcode)) = variants.iter().find(|(size, _)| Some(*size) == wave_size) else {
            eprintln!("hipcc: warning: no native code can be made for {name}");
            continue;
        };
        let left_out = |error: rocclr::Error| {
            let cause = error.to_string();
            eprintln!(
                "hipcc: warning: a kernel cannot run on {name}: {}",
                cause.trim_end()
            );
        };
        let entry = Program::from_bitcode(bitcode.to_vec())?.to_native(name, left_out)?;
        entries.extend(entry.map(|entry| (name, entry)));
    }
    let entries: Vec<_> = (entries.iter())
        .map(|(name, entry)| (name.as_str(), &entry[..]))
        .collect();
    Ok(clr_hip_bundle::write_with_native(&variants, &entries))
}

/// Each bitcode with its wave size.
pub fn variants(code: &[Vec<u8>]) -> Vec<(u32, &[u8])> {
    WAVE_SIZES
        .into_iter()
        .zip(code.iter().map(Vec::as_slice))
        .collect()
}

fn processors(names: &[String]) -> BTreeSet<String> {
    let mut processors = BTreeSet::new();
    for name in names {
        if name == "native" {
            processors.extend(
                rocclr::devices()
                    .iter()
                    .filter_map(|device| device.processor()),
            );
        } else if name != PORTABLE {
            // `sm_90a` and `sm_100f` run on the same GPUs as the plain names.
            let plain = name
                .strip_suffix(['a', 'f'])
                .filter(|_| name.starts_with("sm_"));
            processors.insert(plain.unwrap_or(name).into());
        }
    }
    processors
}
