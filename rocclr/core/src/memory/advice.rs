//! Advice about memory that moves. It is passed to the devices, and kept here for those who ask.

use crate::backend::{Advice, Migration};
use crate::{Address, Allocation, Command, Device, Operation, Result};
use parking_lot::Mutex;
use rangemap::RangeMap;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

static RECORDS: LazyLock<Mutex<RangeMap<Address, Record>>> = LazyLock::new(Mutex::default);

/// A place where managed memory can lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Residence {
    Host,
    Device(&'static Device),
}

/// What has been said about some memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    pub read_mostly: bool,
    /// It need only be coherent between commands. No device makes use of that.
    pub coarse: bool,
    pub preferred: Option<Residence>,
    pub accessed_by: Vec<Residence>,
    pub last_fetched_to: Option<Residence>,
}

/// A range of addresses that is not empty.
pub struct Span {
    pub range: Range<Address>,
    /// The managed allocation that it lies in. Other memory never moves.
    pub managed: Option<Arc<Allocation>>,
}

impl Span {
    /// The driver that can move the memory to `residence`, and whether that is the host to it.
    fn mover(&self, residence: Residence) -> Option<(&'static dyn Migration, bool)> {
        let owner = self.managed.as_ref()?.device();
        let driver = owner.backend.migration()?;
        match residence {
            Residence::Device(device) if device.info().kind == owner.info().kind => {
                Some((device.backend.migration()?, false))
            }
            _ => Some((driver, true)),
        }
    }

    fn size(&self) -> usize {
        (self.range.end - self.range.start) as usize
    }

    /// Gives a piece of advice or, without `holds`, withdraws it.
    pub fn advise(&self, advice: Advice, holds: bool, residence: Residence) -> Result<()> {
        if let Some((driver, host)) = self.mover(residence) {
            driver.advise(self.range.start, self.size(), advice, holds, host)?;
        }
        self.change(|record| match advice {
            Advice::ReadMostly => record.read_mostly = holds,
            Advice::Preferred => record.preferred = holds.then_some(residence),
            Advice::AccessedBy => {
                record.accessed_by.retain(|&other| other != residence);
                record.accessed_by.extend(holds.then_some(residence));
            }
        });
        Ok(())
    }

    /// A command that moves the memory. It names no memory but what it keeps.
    pub fn fetch(&self, residence: Residence) -> Command {
        let (start, size) = (self.range.start, self.size());
        let mut command = Command::new(match self.mover(residence) {
            Some((driver, host)) => {
                Operation::Host(Box::new(move || driver.fetch(start, size, host)))
            }
            None => Operation::Marker,
        });
        command.keeps.extend(self.managed.clone());
        command
    }

    /// Changes the record of every part.
    pub fn change(&self, change: impl Fn(&mut Record)) {
        let mut records = RECORDS.lock();
        for (range, mut record) in self.parts(&records) {
            change(&mut record);
            match record == Record::default() {
                true => records.remove(range),
                false => records.insert(range, record),
            }
        }
    }

    /// The records of its parts, of which there is at least one.
    pub fn records(&self) -> Vec<Record> {
        let parts = self.parts(&RECORDS.lock());
        parts.into_iter().map(|(_, record)| record).collect()
    }

    fn parts(&self, records: &RangeMap<Address, Record>) -> Vec<(Range<Address>, Record)> {
        let Range { start, end } = self.range;
        let known = records.overlapping(&self.range);
        let known =
            known.map(|(part, record)| (part.start.max(start)..part.end.min(end), record.clone()));
        let blank = records
            .gaps(&self.range)
            .map(|gap| (gap, Record::default()));
        known.chain(blank).collect()
    }
}

pub(super) fn forget(range: Range<Address>) {
    RECORDS.lock().remove(range);
}
