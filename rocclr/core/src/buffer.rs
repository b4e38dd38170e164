//! Memory whose contents follow the commands that use it, between the host and several devices.

use crate::{Address, Allocation, Device, Error, Heading, MemoryKind, Result, Transfer};
use parking_lot::Mutex;
use rangemap::RangeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

/// Where a command needs a buffer's contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Host,
    Device(&'static Device),
}

/// What a command does with a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    ReadWrite,
    /// Replaces every byte, so the old contents need not be brought.
    Overwrite,
}

/// A command's use of a buffer. The queue moves the contents before the command runs.
#[derive(Clone)]
pub struct BufferUse {
    pub buffer: Arc<Buffer>,
    pub range: Range<usize>,
    pub place: Place,
    pub access: Access,
}

/// A set of replicas, one bit for each.
type Replicas = u64;

/// The replica in host memory, which devices that share the host's memory use too.
const HOST: usize = 0;

/// Bytes with one replica on the host and one on each device, each made when first needed.
pub struct Buffer {
    size: usize,
    devices: Box<[&'static Device]>,
    replicas: Box<[OnceLock<Arc<Allocation>>]>,
    user_memory: Option<Address>,
    /// What `user_memory` lies in, if all devices work on that directly.
    shared: Option<Arc<Allocation>>,
    /// Which replicas are up to date. A range that was never written has no entry.
    current: Mutex<RangeMap<usize, Replicas>>,
    /// The one replica that is up to date everywhere while no other is anywhere, or else none.
    /// It spares the usual command the lock.
    sole: AtomicU64,
    /// Keeps a slow migration from landing on what was written after a faster one.
    migrating: Mutex<()>,
    on_drop: Mutex<Vec<Box<dyn FnOnce() + Send>>>,
}

impl Buffer {
    /// A buffer of undefined contents for use on `devices`, of which there is at least one.
    pub fn new(size: usize, devices: &[&'static Device]) -> Result<Arc<Self>> {
        Self::create(size, devices, None).map(Arc::new)
    }

    /// A buffer that starts as a copy of `contents`.
    pub fn from_bytes(contents: &[u8], devices: &[&'static Device]) -> Result<Arc<Self>> {
        Self::starting_with(contents, contents.len(), devices)
    }

    /// A buffer of `size` bytes, of which the first are a copy of `contents`.
    pub fn starting_with(
        contents: &[u8],
        size: usize,
        devices: &[&'static Device],
    ) -> Result<Arc<Self>> {
        let length = contents.len().min(size);
        let buffer = Self::new(size, devices)?;
        let place = Place::Device(devices[0]);
        let (source, target) = (contents.as_ptr() as Address, buffer.address(place)?);
        let transfer = Transfer::linear(source, target, length, true).heading(Heading::ToDevice);
        // SAFETY: both sides hold `length` bytes.
        unsafe { devices[0].copy(&transfer) }?;
        buffer.written(0..length, buffer.replica(place));
        Ok(buffer)
    }

    /// A buffer whose host replica is the application's memory, with the contents it has now.
    ///
    /// # Safety
    /// `size` bytes at `address` stay valid until the buffer is dropped.
    pub unsafe fn over(
        address: Address,
        size: usize,
        devices: &[&'static Device],
    ) -> Result<Arc<Self>> {
        let buffer = Self::create(size, devices, Some(address))?;
        buffer.written(0..size, HOST);
        Ok(Arc::new(buffer))
    }

    /// A buffer without replicas: a part of memory that the host and every device can reach.
    pub fn within(allocation: Arc<Allocation>, offset: usize, size: usize) -> Result<Arc<Self>> {
        assert!(offset + size <= allocation.size());
        let address = allocation.address() + offset as Address;
        let mut buffer = Self::create(size, &[allocation.device()], Some(address))?;
        buffer.shared = Some(allocation);
        buffer.written(0..size, HOST);
        Ok(Arc::new(buffer))
    }

    /// Whether it was made by [`Self::within`].
    pub fn is_shared(&self) -> bool {
        self.shared.is_some()
    }

    fn create(
        size: usize,
        devices: &[&'static Device],
        user_memory: Option<Address>,
    ) -> Result<Self> {
        if !(1..Replicas::BITS as usize).contains(&devices.len()) {
            return Err(Error::Unsupported(
                "a buffer is shared by 1 to 63 devices".into(),
            ));
        }
        Ok(Self {
            size,
            devices: devices.into(),
            replicas: (0..=devices.len()).map(|_| OnceLock::new()).collect(),
            user_memory,
            shared: None,
            current: Mutex::default(),
            sole: AtomicU64::new(0),
            migrating: Mutex::default(),
            on_drop: Mutex::default(),
        })
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// The address of the replica at `place`, which is the host or one of the buffer's devices.
    pub fn address(&self, place: Place) -> Result<Address> {
        self.replica_address(self.replica(place))
    }

    /// Calls `action` once no command uses the buffer and it is dropped. The last added runs first.
    pub fn on_drop(&self, action: Box<dyn FnOnce() + Send>) {
        self.on_drop.lock().push(action);
    }

    fn replica(&self, place: Place) -> usize {
        match place {
            Place::Device(device) if !self.is_shared() && !device.info().shares_host_memory => {
                let index = self.devices.iter().position(|&own| own == device);
                1 + index.expect("a buffer is used only on its own devices")
            }
            _ => HOST,
        }
    }

    fn replica_address(&self, replica: usize) -> Result<Address> {
        if let (HOST, Some(address)) = (replica, self.user_memory) {
            return Ok(address);
        }
        if let Some(allocation) = self.replicas[replica].get() {
            return Ok(allocation.address());
        }
        let allocation = match replica {
            HOST => Allocation::hidden(self.devices[0], self.size, MemoryKind::Host),
            _ => Allocation::hidden(self.devices[replica - 1], self.size, MemoryKind::Device),
        }?;
        Ok(self.replicas[replica].get_or_init(|| allocation).address())
    }

    fn is_sole(&self, replica: usize) -> bool {
        self.sole.load(Ordering::Acquire) == 1 << replica
    }

    /// The first part of `range` that `replica` lacks, and a replica that has it.
    fn stale(&self, range: &Range<usize>, replica: usize) -> Option<(Range<usize>, usize)> {
        if self.is_sole(replica) || range.is_empty() {
            return None;
        }
        let current = self.current.lock();
        let (part, holders) = current
            .overlapping(range)
            .find(|(_, set)| *set & 1 << replica == 0)?;
        let part = part.start.max(range.start)..part.end.min(range.end);
        Some((part, holders.trailing_zeros() as usize))
    }

    fn written(&self, range: Range<usize>, replica: usize) {
        if self.is_sole(replica) || range.is_empty() {
            return;
        }
        let mut current = self.current.lock();
        current.insert(range, 1 << replica);
        let everywhere = current.iter().next() == Some((&(0..self.size), &(1 << replica)));
        self.sole
            .store(if everywhere { 1 << replica } else { 0 }, Ordering::Release);
    }

    fn copied(&self, range: Range<usize>, source: usize, target: usize) {
        let mut current = self.current.lock();
        self.sole.store(0, Ordering::Release);
        let parts: Vec<_> = current
            .overlapping(&range)
            .map(|(part, &set)| (part.clone(), set))
            .collect();
        for (part, set) in parts {
            // What was written elsewhere during the copy stays stale.
            if set & 1 << source != 0 {
                current.insert(
                    part.start.max(range.start)..part.end.min(range.end),
                    set | 1 << target,
                );
            }
        }
    }

    fn copy(&self, range: Range<usize>, source: usize, target: usize) -> Result<()> {
        if source != HOST && target != HOST {
            self.copy(range.clone(), source, HOST)?;
            return self.copy(range, HOST, target);
        }
        let start = |replica| Ok(self.replica_address(replica)? + range.start as Address);
        let device = self.devices[source.max(target) - 1];
        let pageable = self.user_memory.is_some() || device != self.devices[0];
        let transfer = Transfer::linear(start(source)?, start(target)?, range.len(), pageable);
        let heading = Heading::between([source != HOST, target != HOST]);
        // SAFETY: the range lies within both replicas.
        unsafe { device.copy(&transfer.heading(heading)) }?;
        self.copied(range, source, target);
        Ok(())
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.on_drop
            .get_mut()
            .drain(..)
            .rev()
            .for_each(|action| action());
    }
}

impl BufferUse {
    pub(crate) fn needs_migration(&self) -> bool {
        let replica = self.buffer.replica(self.place);
        self.access != Access::Overwrite && self.buffer.stale(&self.range, replica).is_some()
    }

    /// Brings the contents to their place, and returns when they are there.
    pub(crate) fn migrate(&self) -> Result<()> {
        if self.access == Access::Overwrite {
            return Ok(());
        }
        let _alone = self.buffer.migrating.lock();
        let target = self.buffer.replica(self.place);
        while let Some((range, source)) = self.buffer.stale(&self.range, target) {
            self.buffer.copy(range, source, target)?;
        }
        Ok(())
    }

    /// Records that the command has been started.
    pub(crate) fn commit(&self) {
        if self.access != Access::Read {
            self.buffer
                .written(self.range.clone(), self.buffer.replica(self.place));
        }
    }
}
