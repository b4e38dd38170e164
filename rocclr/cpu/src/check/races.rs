//! Finds races on local memory, by remembering the latest accesses to each word.
//!
//! Two work-items race if they access the same byte, one writes, and nothing orders them. A barrier
//! does; so does a meeting of their wave, and an atomic read of what was written after the first access.

use super::{Checker, action, at, item, offset_in, work_item};
use rocclr_core::WAVE_SIZE;
use rocclr_core::check::Finding;
use rocclr_format::check::access::{ACQUIRES, ATOMIC, VOLATILE, WRITES};
use rocclr_format::check::{Object, Site};
use rocclr_format::cpu::Context;

/// The bytes of a cell are `1 << WORD`, until an access covers only part of one.
const WORD: u32 = 2;

#[derive(Clone, Copy, Default)]
struct Access {
    time: u64,
    site: Site,
    item: u32,
    how: u32,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    write: Access,
    /// The first since the last barrier, and the latest by another work-item.
    reads: [Access; 2],
    atomic_write: Access,
    /// What `write` has left.
    value: u32,
}

/// For one work-item, the time of its last meeting, and that before which it has seen all accesses.
#[derive(Clone, Copy, Default)]
struct Knowledge {
    met: u64,
    acquired: u64,
}

struct Order {
    now: u64,
    /// The time of the last barrier.
    since: u64,
    items: Vec<Knowledge>,
}

pub struct Shadow {
    order: Order,
    cells: Vec<Cell>,
    shift: u32,
}

impl Order {
    /// Whether nothing orders an earlier access before what `item` does now.
    #[inline]
    fn is_open(&self, earlier: &Access, item: u32) -> bool {
        if earlier.time < self.since || earlier.item == item {
            return false;
        }
        let [own, other] = [item, earlier.item].map(|item| self.items[item as usize]);
        let in_step =
            item / WAVE_SIZE == earlier.item / WAVE_SIZE && own.met.min(other.met) > earlier.time;
        !in_step && own.acquired <= earlier.time
    }

    /// Lets `item` know all that was done up to `time`.
    fn acquire(&mut self, item: u32, time: u64) {
        let acquired = &mut self.items[item as usize].acquired;
        *acquired = (time + 1).max(*acquired);
    }

    /// Enters an access in a cell, and gives an earlier one that it races with.
    #[inline(always)]
    fn enter(&mut self, cell: &mut Cell, new: Access, value: u32) -> Option<Access> {
        let (since, writes) = (self.since, new.how & WRITES != 0);
        let open = |earlier: &&Access| self.is_open(earlier, new.item);
        let [first, latest] = &cell.reads;
        if new.how & ATOMIC != 0 {
            // Older code sets flags and opens locks through volatile pointers.
            let is_flag = cell.write.how & VOLATILE != 0;
            let earlier = [(&cell.write, !is_flag), (first, writes), (latest, writes)];
            let mut earlier = earlier.into_iter().filter(|it| it.1).map(|it| it.0);
            let race = earlier.find(open).copied();
            if new.how & ACQUIRES != 0 {
                let flagged = if is_flag { cell.write.time } else { 0 };
                self.acquire(new.item, cell.atomic_write.time.max(flagged));
            }
            if writes {
                cell.atomic_write = new;
            }
            return race;
        }
        if !writes {
            let race = [&cell.write, &cell.atomic_write].into_iter().find(open);
            let race = race.copied();
            let slot = usize::from(first.time >= since && first.item != new.item);
            cell.reads[slot] = new;
            return race;
        }
        // Work-items that all write the same value are harmless.
        let repeats = cell.write.time >= since && cell.value == value;
        let atomic = (new.how & VOLATILE == 0).then_some(&cell.atomic_write);
        let plain = [&cell.write, first, latest].into_iter();
        let race = plain.filter(|_| !repeats).chain(atomic).find(open).copied();
        (cell.write, cell.value) = (new, value);
        race
    }
}

impl Shadow {
    pub fn new(items: u32) -> Self {
        let order = Order {
            now: 1,
            since: 1,
            items: vec![Knowledge::default(); items as usize],
        };
        Self {
            order,
            cells: Vec::new(),
            shift: WORD,
        }
    }

    /// Orders all earlier accesses before all later ones.
    pub fn separate(&mut self) {
        self.order.now += 1;
        self.order.since = self.order.now;
    }

    #[cold]
    pub fn meet(&mut self, lanes: impl Iterator<Item = usize> + Clone) {
        let Order { now, items, .. } = &mut self.order;
        *now += 1;
        let acquired = lanes.clone().map(|lane| items[lane].acquired).max();
        let (met, acquired) = (*now, acquired.unwrap_or(0));
        lanes.for_each(|lane| items[lane] = Knowledge { met, acquired });
    }

    /// Enters an access, and gives an earlier one that it races with and their first common byte.
    ///
    /// # Safety
    /// The bytes are in the local memory that begins at `local`.
    #[inline(always)]
    unsafe fn enter(
        &mut self,
        local: u64,
        address: u64,
        length: u64,
        new: Access,
    ) -> Option<(Access, u64)> {
        let first = (address - local) as usize;
        let end = first + length as usize;
        let aligned = (first | end).trailing_zeros() >= self.shift;
        if !aligned || end >> self.shift > self.cells.len() {
            self.extend(end, aligned);
        }
        let (mut offset, mut race) = (first, None);
        while offset < end {
            let address = local + offset as u64;
            // SAFETY: the cell is part of the access, and aligned.
            let value = unsafe {
                match self.shift {
                    WORD => *(address as *const u32),
                    _ => (*(address as *const u8)).into(),
                }
            };
            let cell = &mut self.cells[offset >> self.shift];
            if let Some(earlier) = self.order.enter(cell, new, value) {
                race.get_or_insert((earlier, address));
            }
            offset += 1 << self.shift;
        }
        race
    }

    /// Makes cells for the first `end` bytes, of one byte each unless all accesses are `aligned`.
    #[cold]
    fn extend(&mut self, end: usize, aligned: bool) {
        if !aligned && self.shift == WORD {
            let bytes = |&cell: &Cell| {
                let with = move |value: u8| (value.into(), cell);
                cell.value.to_ne_bytes().map(with)
            };
            let cells = self.cells.iter().flat_map(bytes);
            self.cells = cells.map(|(value, cell)| Cell { value, ..cell }).collect();
            self.shift = 0;
        }
        let count = self.cells.len().max(end >> self.shift);
        self.cells.resize(count, Cell::default());
    }
}

/// `Hooks::touch`.
pub unsafe extern "C" fn touch(
    context: &Context,
    site: Site,
    how: u32,
    object: *const Object,
    start: u64,
    address: u64,
    length: u64,
) {
    // SAFETY: checked code calls this.
    let (checker, item) = (unsafe { Checker::of(context) }, item(context));
    let (local, shadow) = (checker.local, &mut checker.shadow);
    let time = shadow.order.now;
    let new = |how| Access {
        time,
        site,
        item,
        how,
    };
    // SAFETY: the range is tested. Each of the usual kinds of access gets code of its own.
    let race = unsafe {
        match (how, length) {
            _ if !local.holds(address, length) => {
                if how & ACQUIRES != 0 {
                    shadow.order.acquire(item, time);
                }
                None
            }
            (0, 4) => shadow.enter(local.start, address, 4, new(0)),
            (WRITES, 4) => shadow.enter(local.start, address, 4, new(WRITES)),
            _ => shadow.enter(local.start, address, length, new(how)),
        }
    };
    // What follows is not published by this access.
    shadow.order.now += u64::from(how & (ATOMIC | VOLATILE) != 0);
    if let Some((earlier, address)) = race {
        checker.report_race(context, [new(how), earlier], (object, start, address));
    }
}

impl Checker {
    #[cold]
    fn report_race(
        &mut self,
        context: &Context,
        [new, earlier]: [Access; 2],
        (object, start, address): (*const Object, u64, u64),
    ) {
        let explain = |mut finding: Finding| {
            let (what, who) = (action(earlier.how), work_item(context, earlier.item));
            let other = format!("with no barrier since the {what} by {who}");
            finding.lines.push(other + &at(earlier.site));
            finding.lines.push(offset_in(object, start, address));
            (format!(": {} after {what}", action(new.how)), finding)
        };
        let (kinds, sites) = ((new.how ^ earlier.how) & WRITES, [new.site, earlier.site]);
        let key = ("race on local memory", kinds, object, sites);
        self.report((context, new.item), key, explain);
    }
}
