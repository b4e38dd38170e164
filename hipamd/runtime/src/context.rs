//! What HIP keeps for one device: its streams, loaded programs, flags and failure.

use crate::code::registry::Loaded;
use crate::error::{Code, Result};
use crate::stream::Stream;
use crate::{process, thread};
use parking_lot::{Mutex, RwLock};
use rocclr::{Device, Priority};
use rustc_hash::FxHashSet;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

pub struct Context {
    pub ordinal: i32,
    pub device: &'static Device,
    /// From `hipSetDeviceFlags`.
    pub flags: AtomicU32,
    /// How often the driver API has retained it.
    pub users: AtomicU32,
    pub loaded: RwLock<Loaded>,
    /// Counts the commands of all blocking streams, so that the null stream sees new ones at once.
    pub blocking_commands: AtomicU64,
    null_stream: OnceLock<Arc<Stream>>,
    /// Every other stream that has a handle or unfinished work.
    streams: Mutex<Vec<Arc<Stream>>>,
    /// How many have been destroyed since the last pruning.
    destroyed: AtomicUsize,
    has_failed: AtomicBool,
    failure: Mutex<Option<Code>>,
}

impl Context {
    pub fn new(ordinal: i32, device: &'static Device) -> Self {
        Self {
            ordinal,
            device,
            flags: AtomicU32::new(0),
            users: AtomicU32::new(0),
            loaded: RwLock::default(),
            blocking_commands: AtomicU64::new(0),
            null_stream: OnceLock::new(),
            streams: Mutex::default(),
            destroyed: AtomicUsize::new(0),
            has_failed: AtomicBool::new(false),
            failure: Mutex::new(None),
        }
    }

    pub fn get(ordinal: i32) -> Result<&'static Self> {
        let contexts = process::contexts()?;
        contexts.get(ordinal as usize).ok_or_else(|| {
            let last = contexts.len() - 1;
            Code::InvalidDevice.because(format_args!("{ordinal} is not from 0 to {last}"))
        })
    }

    pub fn current() -> Result<&'static Self> {
        Self::get(thread::device())
    }

    pub fn null_stream(&'static self) -> Result<&'static Arc<Stream>> {
        if let Some(stream) = self.null_stream.get() {
            return Ok(stream);
        }
        let stream = Stream::new(self, crate::stream::Kind::Null, Priority::Normal)?;
        Ok(self.null_stream.get_or_init(|| stream))
    }

    /// The null stream, if it has been used.
    pub fn started_null_stream(&self) -> Option<&Arc<Stream>> {
        self.null_stream.get()
    }

    /// Whether it has been given work or a stream.
    pub fn is_used(&self) -> bool {
        self.null_stream.get().is_some() || !self.streams.lock().is_empty()
    }

    pub fn add_stream(&self, stream: Arc<Stream>) {
        self.streams.lock().push(stream);
    }

    /// All streams but the null stream.
    pub fn streams(&self) -> Vec<Arc<Stream>> {
        self.streams.lock().clone()
    }

    pub fn is_idle(&self) -> bool {
        let null = self.null_stream.get().into_iter();
        null.chain(&self.streams()).all(|stream| stream.is_idle())
    }

    /// Pruning visits every stream, so it waits until an eighth of them have been destroyed.
    pub fn count_destroyed_stream(&self) {
        let destroyed = self.destroyed.fetch_add(1, Ordering::Relaxed) + 1;
        if destroyed >= self.streams.lock().len() / 8 {
            self.prune_streams();
        }
    }

    /// Forgets the destroyed streams whose work has ended.
    fn prune_streams(&self) {
        self.destroyed.store(0, Ordering::Relaxed);
        let destroyed = |stream: &&Arc<Stream>| stream.is_destroyed();
        let mut ended: Vec<_> = self
            .streams
            .lock()
            .iter()
            .filter(destroyed)
            .cloned()
            .collect();
        ended.retain(|stream| stream.is_idle());
        if !ended.is_empty() {
            let addresses = FxHashSet::from_iter(ended.iter().map(Arc::as_ptr));
            let has_ended = |stream: &Arc<Stream>| addresses.contains(&Arc::as_ptr(stream));
            self.streams.lock().retain(|stream| !has_ended(stream));
        }
    }

    /// Waits for each stream's work, whether or not it succeeds.
    pub fn finish(&self) -> Result<()> {
        self.null_stream
            .get()
            .into_iter()
            .chain(&self.streams())
            .try_for_each(|stream| stream.finish())?;
        self.prune_streams();
        Ok(())
    }

    /// Records that work has failed. What the device has computed since cannot be trusted, so the
    /// first failure stays until a reset.
    pub fn fail(&self, error: rocclr::Error) {
        self.failure.lock().get_or_insert_with(|| error.into());
        self.has_failed.store(true, Ordering::Release);
    }

    /// The failure, if work has failed.
    pub fn check(&self) -> Result<()> {
        match self.has_failed.load(Ordering::Acquire) {
            true => self.failure.lock().map_or(Ok(()), Err),
            false => Ok(()),
        }
    }

    pub fn clear_failure(&self) {
        self.has_failed.store(false, Ordering::Release);
        *self.failure.lock() = None;
    }
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        self.ordinal == other.ordinal
    }
}
