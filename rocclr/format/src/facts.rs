//! What a kernel's launches have had in common, which specialised code relies on.

use serde::{Deserialize, Serialize};

/// Only this many of a kernel's parameters are looked at, so that a set of them is a word.
pub const PARAMS: usize = 64;

/// The alignment of the pointers in [`Facts::aligned`].
pub const ALIGNMENT: u64 = 16;

/// The most groups in each dimension of a launch that has facts. It also has fewer than
/// [`MAX_ITEMS`] work-items in each, no offset and no partial groups.
pub const MAX_GROUPS: [u32; 3] = [MAX_ITEMS - 1, 65535, 65535];
pub const MAX_ITEMS: u32 = 1 << 31;

/// A set of parameters has a bit for each.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facts {
    pub group_size: Option<[u32; 3]>,
    pub group_count: [Option<u32>; 3],
    /// The places of integer parameters, and their bytes.
    pub values: Vec<(usize, u64)>,
    pub pointers: Pointers,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pointers {
    pub aligned: u64,
    /// Each is the start of an allocation, and no two are of the same.
    pub apart: u64,
    /// Those of `apart` that may also be the end of another's allocation.
    pub ends: u64,
}

impl Pointers {
    /// What is true of both.
    pub fn meet(self, other: Self) -> Self {
        let apart = self.apart & other.apart;
        Self {
            aligned: self.aligned & other.aligned,
            apart,
            ends: (self.ends | other.ends) & apart,
        }
    }
}

impl Facts {
    /// Keeps what is also true of `other`.
    pub fn meet(&mut self, other: &Self) {
        self.group_size
            .take_if(|size| Some(*size) != other.group_size);
        for (count, other) in self.group_count.iter_mut().zip(other.group_count) {
            count.take_if(|count| Some(*count) != other);
        }
        self.values.retain(|value| other.values.contains(value));
        self.pointers = self.pointers.meet(other.pointers);
    }
}

/// The members of a set of parameters.
pub fn members(set: u64) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
    (rests.take_while(|&rest| rest != 0)).map(|rest| rest.trailing_zeros() as usize)
}
