//! Where the allocations lie that devices have made, to tell which of a kernel's pointers are apart.
//!
//! Memory that is adopted or mapped is not here, since it may be the same as other memory.

use super::Address;
use parking_lot::RwLock;
use rocclr_format::facts::{ALIGNMENT, Pointers};
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// Each start, and the end if the application can compute that.
static EXTENTS: RwLock<BTreeMap<Address, Option<Address>>> = RwLock::new(BTreeMap::new());

pub(super) fn add(start: Address, end: Option<Address>) {
    EXTENTS.write().insert(start, end);
}

pub(super) fn remove(start: Address) {
    EXTENTS.write().remove(&start);
}

/// Describes pointers, each given with the place of its parameter.
pub(crate) fn classify(arguments: impl Iterator<Item = (usize, Address)>) -> Pointers {
    let mut pointers = Pointers::default();
    let mut starts = SmallVec::<[(u64, Address, Option<Address>); 16]>::new();
    let extents = EXTENTS.read();
    for (place, address) in arguments {
        pointers.aligned |= u64::from(address % ALIGNMENT == 0) << place;
        starts.extend(extents.get(&address).map(|&end| (1 << place, address, end)));
    }
    drop(extents);
    for &(bit, start, _) in &starts {
        if starts
            .iter()
            .all(|other| other.1 != start || other.0 == bit)
        {
            pointers.apart |= bit;
            if starts.iter().any(|other| other.2 == Some(start)) {
                pointers.ends |= bit;
            }
        }
    }
    pointers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_starts_are_apart() {
        // No real allocation lies so low.
        for (start, end) in [
            (256, Some(512)),
            (512, None),
            (768, Some(800)),
            (1024, None),
        ] {
            add(start, end);
        }
        let found = classify([256, 512, 768, 1024, 1024, 260].into_iter().enumerate());
        assert_eq!([found.aligned, found.apart, found.ends], [31, 7, 2]);
        remove(256);
        assert_eq!(classify([256, 512].into_iter().enumerate()).apart, 2);
    }
}
