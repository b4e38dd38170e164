//! What the environment asks of the runtime.

use rocclr::{Device, DeviceKind};
use std::env;
use std::fs::File;
use std::sync::LazyLock;

pub struct Settings {
    pub log_level: u32,
    /// The classes of calls to log, as in `HIP_TRACE_API`.
    pub traced: u32,
    pub log_file: Option<File>,
    pub kernels: Waits,
    pub copies: Waits,
}

/// When the host waits for a stream around one of its commands.
#[derive(Clone, Copy, Default)]
pub struct Waits {
    pub before: bool,
    pub after: bool,
}

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
    let number = |name| {
        let text = env::var(name).unwrap_or_default();
        let (digits, radix) = text
            .strip_prefix("0x")
            .map_or((&*text, 10), |digits| (digits, 16));
        u32::from_str_radix(digits, radix).unwrap_or(0)
    };
    let waits = |mask: u32| Waits {
        before: mask & 1 != 0,
        after: mask & 2 != 0,
    };
    let log_level = number("AMD_LOG_LEVEL");
    let traced = number("HIP_TRACE_API") | u32::from(log_level >= crate::log::CALLS);
    let log_file = env::var_os("AMD_LOG_LEVEL_FILE").filter(|_| log_level > 0 || traced != 0);
    let blocking = if number("HIP_LAUNCH_BLOCKING") != 0 {
        2
    } else {
        0
    };
    Settings {
        log_level,
        traced,
        // The log goes to the standard error stream if the file cannot be written.
        log_file: log_file
            .and_then(|path| File::options().append(true).create(true).open(path).ok()),
        kernels: waits(number("AMD_SERIALIZE_KERNEL") | blocking),
        copies: waits(number("AMD_SERIALIZE_COPY")),
    }
});

/// The devices that HIP offers, in the order of their ordinals.
pub fn visible_devices() -> Vec<&'static Device> {
    let all = rocclr::devices();
    let kinds: Vec<_> = all.iter().map(|device| device.info().kind).collect();
    let list = |name| env::var_os(name).map(|list| list.to_string_lossy().into_owned());
    let (hip, cuda) = (list("HIP_VISIBLE_DEVICES"), list("CUDA_VISIBLE_DEVICES"));
    let chosen = choose(&kinds, hip.as_deref(), cuda.as_deref());
    chosen.into_iter().map(|index| all[index]).collect()
}

fn choose(kinds: &[DeviceKind], hip: Option<&str>, cuda: Option<&str>) -> Vec<usize> {
    let all = 0..kinds.len();
    let list = match (hip, cuda) {
        (None, None) => return all.collect(),
        // NVIDIA's driver has applied the list already, and has renumbered what remains.
        (None, Some(_)) if kinds.contains(&DeviceKind::Cuda) => {
            return all
                .filter(|&index| kinds[index] == DeviceKind::Cuda)
                .collect();
        }
        (Some(list), _) | (None, Some(list)) => list,
    };
    let valid = |word: &str| word.trim().parse().ok().filter(|index| all.contains(index));
    let mut chosen = Vec::new();
    for index in list.split(',').map_while(valid) {
        if !chosen.contains(&index) {
            chosen.push(index);
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;
    use DeviceKind::{Cpu, Cuda, Hsa};

    #[test]
    fn a_list_reorders_and_ends_at_its_first_bad_entry() {
        let kinds = [Hsa, Hsa, Cpu];
        assert_eq!(choose(&kinds, None, None), [0, 1, 2]);
        assert_eq!(choose(&kinds, Some("2,0,2,7,1"), Some("1")), [2, 0]);
        assert_eq!(choose(&kinds, Some(""), Some("1")), []);
        assert_eq!(choose(&kinds, None, Some("1,-1,0")), [1]);
    }

    #[test]
    fn the_cuda_list_is_not_applied_twice() {
        assert_eq!(choose(&[Cuda, Cpu], None, Some("1")), [0]);
    }
}
