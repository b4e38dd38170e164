//! The core's part of `clr check`: the memory that the application has, and the log of findings.
//! The CPU device checks the kernels.

mod blocks;
mod caller;

pub use blocks::{Block, GAP, Origin, allocated, find, forget, freed, named, retired};
pub use rocclr_format::check::Finding;

use parking_lot::Mutex;
use rocclr_format::check::{Record, VARIABLE};
use rocclr_format::protocol;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

static LOG: LazyLock<Option<OsString>> =
    LazyLock::new(|| std::env::var_os(VARIABLE).filter(|path| !path.is_empty()));

#[inline]
pub fn is_on() -> bool {
    LOG.is_some()
}

/// What the checks of a launch know beyond its arguments.
pub struct Scope {
    /// When it was made, to compare with the times of a [`Block`].
    pub time: u64,
    /// The bytes that each parameter points to, as far as the API knows them.
    pub sizes: Vec<Option<u64>>,
}

impl Scope {
    #[cold]
    pub fn new(sizes: Vec<Option<u64>>) -> Arc<Self> {
        static LAUNCHED: AtomicBool = AtomicBool::new(false);
        if !LAUNCHED.swap(true, Relaxed) {
            log(&Record::Launched);
        }
        let time = blocks::tick();
        Arc::new(Self { time, sizes })
    }
}

/// The file is opened each time, since the application may close descriptors or fork.
fn log(record: &Record) {
    let Some(path) = &*LOG else { return };
    let file = std::fs::File::options().append(true).open(path);
    let sent = file.and_then(|file| protocol::send(file, record));
    if let (Err(error), Record::Finding(finding)) = (sent, record) {
        let text = finding.lines.join("\n    ");
        eprintln!("clr check: {text}\n    (not counted: {VARIABLE}: {error})");
    }
}

/// Reports a finding, unless one with this `key` has been.
pub fn report(key: String, finding: impl FnOnce() -> Finding) {
    static KEYS: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if KEYS.lock().insert(key) {
        log(&Record::Finding(finding()));
    }
}

/// Reports a mistake in the API call that is running.
#[cold]
pub fn report_call(mut finding: Finding) {
    let stack = caller::stack();
    let key = format!("{:?} {stack:?}", finding.lines.first());
    finding.calls.insert(0, ("in a call".into(), stack));
    report(key, || finding);
}

/// Notes that the application must release `what`, which the running API call has made.
#[cold]
pub fn acquired(number: u64, what: &str) {
    let finding = Finding {
        lines: vec![format!("leak of {what}")],
        calls: vec![("allocated".into(), caller::stack())],
    };
    log(&Record::Acquired(resource(number), finding));
}

#[cold]
pub fn released(number: u64) {
    log(&Record::Released(resource(number)));
}

fn resource(number: u64) -> [u64; 2] {
    [std::process::id().into(), number]
}

/// "1 byte" or "2 bytes".
pub fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}
