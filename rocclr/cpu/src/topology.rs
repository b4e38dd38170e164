//! Which processors this process may use, what they have in common, and how a thread keeps to some.

use rocclr_core::Domain;
use std::collections::BTreeSet;
use std::fs;
use std::sync::OnceLock;

/// The domains that tell neighbours apart, widest first.
const NESTING: [Domain; 4] = [
    Domain::NumaNode,
    Domain::Cache(3),
    Domain::Cache(2),
    Domain::Cache(1),
];

/// The processors in the process's affinity mask, with those that share most next to each other.
pub fn processors() -> Vec<usize> {
    let mask = Mask::of(std::process::id() as libc::pid_t);
    let mut all: Vec<_> = mask.iter().flat_map(Mask::processors).collect();
    all.sort_by_cached_key(|&processor| NESTING.map(|domain| instance(processor, domain)));
    all
}

/// A number that the processors in one instance of `domain` have in common.
pub fn instance(processor: usize, domain: Domain) -> Option<usize> {
    let Domain::Cache(level) = domain else {
        return fs::read_dir(folder(processor)).ok()?.find_map(|entry| {
            let name = entry.ok()?.file_name();
            name.to_str()?.strip_prefix("node")?.parse().ok()
        });
    };
    let sharers = about_cache(processor, level, "shared_cpu_list")?;
    sharers.split([',', '-', '\n']).next()?.parse().ok()
}

/// The text of one of the files that describe a processor's data cache.
fn about_cache(processor: usize, level: u8, name: &str) -> Option<String> {
    fs::read_dir(folder(processor) + "/cache")
        .ok()?
        .find_map(|cache| {
            let cache = cache.ok()?.path();
            let read = |name| fs::read_to_string(cache.join(name)).ok();
            if read("level")?.trim().parse() != Ok(level) || read("type")?.trim() == "Instruction" {
                return None;
            }
            read(name)
        })
}

fn folder(processor: usize) -> String {
    format!("/sys/devices/system/cpu/cpu{processor}")
}

/// The bytes in the last-level caches of the processors that may be used. The C library would count
/// the whole package's.
pub fn last_level_caches() -> u64 {
    static SIZE: OnceLock<u64> = OnceLock::new();
    let at = |level| {
        let mask = Mask::of(std::process::id() as libc::pid_t)?;
        let instances = mask
            .processors()
            .map(|it| instance(it, Domain::Cache(level)));
        let size = |processor| {
            let kibibytes = about_cache(processor, level, "size")?;
            Some(
                kibibytes
                    .trim_end_matches(['K', '\n'])
                    .parse::<u64>()
                    .ok()?
                    << 10,
            )
        };
        instances
            .collect::<Option<BTreeSet<_>>>()?
            .into_iter()
            .map(size)
            .sum::<Option<u64>>()
    };
    *SIZE.get_or_init(|| at(3).or_else(|| at(2)).unwrap_or(u64::MAX))
}

/// A set of processors.
#[derive(Clone, Copy)]
pub struct Mask(libc::cpu_set_t);

impl Mask {
    pub fn new(processors: &[usize]) -> Self {
        // SAFETY: a set is an array of bits, and the processors come from such a set.
        unsafe {
            let mut set = std::mem::zeroed();
            processors
                .iter()
                .for_each(|&processor| libc::CPU_SET(processor, &mut set));
            Self(set)
        }
    }

    /// The affinity of a thread; zero is the calling one.
    pub fn of(thread: libc::pid_t) -> Option<Self> {
        let mut mask = Self::new(&[]);
        // SAFETY: the pointer is to a set of that size.
        let status = unsafe { libc::sched_getaffinity(thread, size_of::<Self>(), &mut mask.0) };
        (status == 0).then_some(mask)
    }

    fn processors(&self) -> impl Iterator<Item = usize> {
        // SAFETY: the numbers are within the set.
        (0..libc::CPU_SETSIZE as usize).filter(|&bit| unsafe { libc::CPU_ISSET(bit, &self.0) })
    }

    /// Moves the calling thread to these processors. If they have been taken away, it stays.
    pub fn apply(&self) {
        // SAFETY: the pointer is to a set of that size.
        unsafe { libc::sched_setaffinity(0, size_of::<Self>(), &self.0) };
    }
}

impl PartialEq for Mask {
    fn eq(&self, other: &Self) -> bool {
        // SAFETY: this only compares bits.
        unsafe { libc::CPU_EQUAL(&self.0, &other.0) }
    }
}
