//! Copies and fills, against a model on the host that also notices bytes changed outside them.

use crate::memory::KINDS;
use clr_test_contract::{Array, Rig, on_each_device};
use rocclr::{Address, Fill, MemoryKind, Operation, Region, Transfer};

const UNTOUCHED: u8 = 0xee;

fn noise(size: usize) -> Vec<u8> {
    let byte = |index: usize| ((index as u32).wrapping_mul(0x9e37_79b1) >> 24) as u8;
    (1..=size).map(byte).collect()
}

/// An offset, a row pitch and a slice pitch.
#[derive(Clone, Copy, Debug)]
struct Layout(usize, usize, usize);

impl Layout {
    fn at(self, base: Address) -> Region {
        Region {
            address: base + self.0 as Address,
            row_pitch: self.1,
            slice_pitch: self.2,
        }
    }

    /// The offset of each row.
    fn rows(self, [_, rows, slices]: [usize; 3]) -> impl Iterator<Item = usize> {
        let start = self.at(0);
        (0..rows * slices).map(move |row| start.row(row % rows, row / rows) as usize)
    }

    /// A size that holds the box and some more.
    fn room(self, extent: [usize; 3]) -> usize {
        self.rows(extent).last().unwrap_or(0) + extent[0] + 64
    }
}

/// Memory of a device, or else pageable.
enum Side {
    Allocated(Array<u8>),
    Pageable(Vec<u8>),
}

impl Side {
    fn new(rig: &Rig, kind: Option<MemoryKind>, contents: &[u8]) -> Self {
        match kind {
            Some(kind) => Self::Allocated(Array::new(rig.device, kind, contents)),
            None => Self::Pageable(contents.into()),
        }
    }

    fn address(&mut self) -> Address {
        match self {
            Self::Allocated(array) => array.address(),
            Self::Pageable(bytes) => bytes.as_mut_ptr() as Address,
        }
    }

    fn contents(self) -> Vec<u8> {
        match self {
            Self::Allocated(array) => array.read(),
            Self::Pageable(bytes) => bytes,
        }
    }
}

fn check_copy(
    rig: &Rig,
    kinds: [Option<MemoryKind>; 2],
    from: Layout,
    to: Layout,
    extent: [usize; 3],
) {
    let original = noise(from.room(extent));
    let mut expected = vec![UNTOUCHED; to.room(extent)];
    let mut source = Side::new(rig, kinds[0], &original);
    let mut target = Side::new(rig, kinds[1], &expected);
    for (from, to) in from.rows(extent).zip(to.rows(extent)) {
        expected[to..][..extent[0]].copy_from_slice(&original[from..][..extent[0]]);
    }
    rig.send(Operation::Copy(Transfer {
        source: from.at(source.address()),
        target: to.at(target.address()),
        extent,
        pageable: kinds.contains(&None),
        heading: rocclr::Heading::Unstated,
    }));
    rig.finish();
    assert!(
        target.contents() == expected,
        "{kinds:?} {from:?} {to:?} {extent:?}"
    );
}

fn check_fill(rig: &Rig, kind: MemoryKind, pattern: &[u8], to: Layout, extent: [usize; 3]) {
    let mut expected = vec![UNTOUCHED; to.room(extent)];
    let target = Array::new(rig.device, kind, &expected);
    for row in to.rows(extent) {
        let repeats = expected[row..][..extent[0]].chunks_mut(pattern.len());
        repeats.for_each(|repeat| repeat.copy_from_slice(pattern));
    }
    rig.send(Operation::Fill(Fill {
        target: to.at(target.address()),
        extent,
        pattern: pattern.into(),
    }));
    rig.finish();
    assert!(
        target.read() == expected,
        "{kind:?} {pattern:?} {to:?} {extent:?}"
    );
}

fn all_pairs() -> impl Iterator<Item = [Option<MemoryKind>; 2]> {
    let sides = || KINDS.map(Some).into_iter().chain([None]);
    sides().flat_map(move |from| sides().map(move |to| [from, to]))
}

#[test]
fn linear_copies_between_all_kinds() {
    on_each_device(|rig| {
        for kinds in all_pairs() {
            for size in [0, 1, 4099, (1 << 20) + 7] {
                let [from, to] = [3, 16].map(|offset| Layout(offset, size, size));
                check_copy(rig, kinds, from, to, [size, 1, 1]);
            }
        }
    });
}

#[test]
fn boxes_are_copied_between_all_kinds() {
    let shapes = [
        (Layout(5, 40, 0), Layout(1, 33, 0), [33, 9, 1]),
        (Layout(0, 64, 640), Layout(7, 19, 19 * 8), [17, 6, 5]),
        // Without gaps; with slices that are no whole number of rows; with one row in a slice.
        (Layout(0, 16, 64), Layout(2, 16, 64), [16, 4, 3]),
        (Layout(1, 10, 47), Layout(0, 12, 61), [9, 4, 3]),
        (Layout(0, 8, 100), Layout(0, 8, 8), [8, 1, 7]),
    ];
    on_each_device(|rig| {
        for kinds in all_pairs() {
            for (from, to, extent) in shapes {
                check_copy(rig, kinds, from, to, extent);
            }
        }
        let on_device = [Some(MemoryKind::Device); 2];
        check_copy(
            rig,
            on_device,
            Layout(0, 3, 0),
            Layout(1, 5, 0),
            [2, 70_000, 1],
        );
    });
}

#[test]
fn fills_with_every_pattern_length() {
    on_each_device(|rig| {
        for length in (0..=7).map(|power| 1 << power) {
            for pattern in [noise(length), vec![0x5a; length]] {
                for (offset, repeats) in [(0, 0), (0, 1), (0, 4096), (length, 1001), (1, 300)] {
                    let size = length * repeats;
                    let to = Layout(offset, size, size);
                    check_fill(rig, MemoryKind::Device, &pattern, to, [size, 1, 1]);
                }
            }
        }
    });
}

#[test]
fn boxes_are_filled_in_every_kind() {
    on_each_device(|rig| {
        for kind in KINDS {
            check_fill(rig, kind, &[9], Layout(0, 0, 0), [1000, 1, 1]);
            check_fill(rig, kind, &[9], Layout(3, 21, 200), [17, 5, 3]);
            check_fill(rig, kind, &noise(4), Layout(4, 12, 0), [8, 70_000, 1]);
            check_fill(rig, kind, &noise(32), Layout(16, 112, 1024), [96, 7, 4]);
        }
    });
}

#[test]
fn large_transfers_reach_their_end() {
    let size = (72 << 20) + 64;
    let whole = Layout(0, size, size);
    on_each_device(|rig| {
        check_fill(rig, MemoryKind::Device, &noise(64), whole, [size, 1, 1]);
        check_copy(
            rig,
            [None, Some(MemoryKind::Device)],
            whole,
            whole,
            [size, 1, 1],
        );
    });
}

#[test]
fn large_pageable_copies_arrive_whole() {
    on_each_device(|rig| {
        let size = (17 << 20) + 5;
        let there = rig.array(&vec![UNTOUCHED; size + 2]);
        let (data, mut back) = (noise(size), vec![UNTOUCHED; size + 2]);
        let ends = [
            data.as_ptr() as Address,
            there.address() + 1,
            back.as_mut_ptr() as Address + 1,
        ];
        for pair in ends.windows(2) {
            rig.send(Operation::Copy(Transfer::linear(
                pair[0], pair[1], size, true,
            )));
        }
        rig.finish();
        assert!(back == [&[UNTOUCHED], &data[..], &[UNTOUCHED]].concat());
        assert!(there.read() == back);
    });
}
