//! The devices that tests can run on.

use std::io::Write;
use std::sync::LazyLock;

use crate::{Run, staged};

const KINDS: [&str; 3] = ["cpu", "cuda", "hsa"];

#[derive(Debug)]
pub struct Device {
    /// A name that `CLR_DEVICES` takes.
    pub kind: String,
    pub name: String,
}

/// What `clr devices` lists. `CLR_DEVICES` in the tests' own environment narrows it.
pub fn devices() -> &'static [Device] {
    static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| {
        let listing = Run::new(staged("bin/clr")).arg("devices").succeeds().stdout;
        let parse = |line: &str| {
            let (kind, name) = line.split_once('\t').expect("a line is KIND<TAB>NAME");
            let (kind, name) = (kind.to_owned(), name.to_owned());
            Device { kind, name }
        };
        let devices: Vec<_> = listing.lines().map(parse).collect();
        assert!(!devices.is_empty(), "`clr devices` lists no device");
        for kind in KINDS {
            if devices.iter().all(|device| device.kind != kind) {
                skip(&format!("{kind}: no such device here"));
            }
        }
        devices
    });
    &DEVICES
}

/// Each kind of device that is present, once. A line on standard error names the others.
pub fn device_kinds() -> Vec<&'static str> {
    let mut kinds: Vec<_> = devices().iter().map(|device| &*device.kind).collect();
    kinds.dedup();
    kinds
}

/// Those of [`device_kinds`] that are not the CPU.
pub fn gpu_kinds() -> impl Iterator<Item = &'static str> {
    device_kinds().into_iter().filter(|&kind| kind != "cpu")
}

/// Says what is left out and why, past the harness, which hides what a passing test prints.
pub fn skip(what: &str) {
    let _ = writeln!(std::io::stderr(), "skipping {what}");
}

pub fn has_device(kind: &str) -> bool {
    device_kinds().contains(&kind)
}
