//! The devices of this process, and the core that drives them.

mod selection;

pub use rocclr_core::*;
pub use {rocclr_gl as gl, rocclr_image as image};

use selection::Selection;
use std::sync::OnceLock;

/// What the search for devices found.
pub struct Survey {
    /// In the order of `CLR_DEVICES`; by default GPUs come first.
    pub devices: Vec<&'static Device>,
    /// Each kind that has no device, and why.
    pub missing: Vec<(DeviceKind, Unavailable)>,
    /// The words in `CLR_DEVICES` that name no kind.
    pub unknown_kinds: Vec<String>,
}

/// The devices on offer. The first call looks for them.
pub fn devices() -> &'static [&'static Device] {
    &survey().devices
}

/// The devices on offer and the reasons for those that are not.
pub fn survey() -> &'static Survey {
    static SURVEY: OnceLock<Survey> = OnceLock::new();
    SURVEY.get_or_init(|| {
        let setting = match check::is_on() {
            true => DeviceKind::Cpu.name().into(),
            false => std::env::var_os(selection::VARIABLE).unwrap_or_default(),
        };
        search(Selection::parse(&setting.to_string_lossy()))
    })
}

fn search(selection: Selection) -> Survey {
    for word in &selection.unknown {
        eprintln!(
            "clr-rs: ignoring `{word}` in {}: the kinds of device are hsa, cuda and cpu",
            selection::VARIABLE
        );
    }
    let (mut devices, mut missing) = (Vec::new(), Vec::new());
    for &kind in &selection.kinds {
        match discover(kind) {
            Ok(backends) => devices.extend(backends.into_iter().map(Device::new)),
            Err(why) => missing.push((kind, why)),
        }
    }
    missing.extend(selection.left_out());
    Survey {
        devices,
        missing,
        unknown_kinds: selection.unknown,
    }
}

fn discover(kind: DeviceKind) -> Result<Vec<Box<dyn backend::Backend>>, Unavailable> {
    match kind {
        DeviceKind::Hsa => rocclr_hsa::discover(),
        DeviceKind::Cuda => rocclr_cuda::discover(),
        DeviceKind::Cpu => rocclr_cpu::discover(),
    }
}
