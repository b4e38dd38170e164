//! The variables that shape the emulated machine.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

pub const MOST_GPUS: usize = 2;

pub struct Settings {
    pub gpus: usize,
    /// The bytes of each GPU's memory.
    pub memory: u64,
    /// Whether dispatches run their kernels, or only complete.
    pub kernels: bool,
    /// Whether ordinary memory can be given to a GPU at its own address.
    pub svm: bool,
    /// Whether a GPU's memory is hidden from the host and from other GPUs.
    pub small_bar: bool,
    /// Whether the user lacks permission to open `/dev/kfd`.
    pub deny: bool,
    pub log: bool,
}

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(|| Settings {
    gpus: number("GPUS", 1..=MOST_GPUS, 1),
    memory: (number("MEMORY", 32..=65536, 4096) as u64) << 20,
    kernels: number("KERNELS", 0..=1, 1) == 1,
    svm: number("SVM", 0..=1, 0) == 1,
    small_bar: number("SMALL_BAR", 0..=1, 0) == 1,
    deny: number("DENY", 0..=1, 0) == 1,
    log: number("LOG", 0..=1, 0) == 1,
});

/// A wrong value ends the process, since a test would otherwise pass on another machine than it names.
fn number(name: &str, allowed: RangeInclusive<usize>, default: usize) -> usize {
    let name = format!("CLR_EMULATOR_{name}");
    let Some(text) = std::env::var_os(&name).filter(|text| !text.is_empty()) else {
        return default;
    };
    let value = text.to_str().and_then(|text| text.parse().ok());
    let value = value.filter(|value| allowed.contains(value));
    value.unwrap_or_else(|| {
        let (least, most) = allowed.into_inner();
        crate::report(format_args!(
            "{name} is {text:?}, not from {least} to {most}"
        ));
        // SAFETY: always sound. Exit handlers could come back here, so they do not run.
        unsafe { libc::_exit(2) }
    })
}
