//! Kernels whose addresses depend on their data.

use crate::workload::{Argument, Expected, Random, Workload};

fn histogram(bins: usize, keys: impl Iterator<Item = u32>) -> Expected {
    let mut counts = vec![0; bins];
    keys.for_each(|key| counts[key as usize] += 1);
    Expected::Counts(counts)
}

pub fn histogram_local(scale: usize, random: &mut Random) -> Workload {
    let count = scale << 24;
    let words = random.words(count / 4);
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    Workload {
        expected: histogram(256, bytes.map(u32::from)),
        arguments: vec![Argument::Buffer(words), Argument::int(count)],
        global: vec![count / 16],
        local: vec![256],
    }
}

pub fn histogram_global(scale: usize, random: &mut Random) -> Workload {
    let (count, shift) = (scale << 21, 14);
    let keys = random.words(count);
    Workload {
        expected: histogram(1 << (32 - shift), keys.iter().map(|key| key >> shift)),
        arguments: vec![Argument::Buffer(keys), Argument::Scalar(shift)],
        global: vec![count],
        local: vec![256],
    }
}

/// Rows of 8 to 39 entries in random columns.
pub fn spmv(scale: usize, random: &mut Random) -> Workload {
    let rows = scale << 18;
    let mut starts = vec![0];
    for row in 0..rows {
        starts.push(starts[row] + 8 + random.word() % 32);
    }
    let entries = starts[rows] as usize;
    let columns: Vec<_> = (0..entries).map(|_| random.word() % rows as u32).collect();
    let values = random.floats(entries, -1.0, 1.0);
    let x = random.floats(rows, -1.0, 1.0);
    let y = starts.windows(2).map(|row| {
        let entries = row[0] as usize..row[1] as usize;
        entries.map(|j| values[j] * x[columns[j] as usize]).sum()
    });
    Workload {
        expected: Expected::Close(y.collect(), 1e-5),
        arguments: vec![
            Argument::Buffer(starts),
            Argument::Buffer(columns),
            Argument::floats(&values),
            Argument::floats(&x),
        ],
        global: vec![rows],
        local: vec![128],
    }
}

pub fn binary_search(scale: usize, random: &mut Random) -> Workload {
    let (count, length) = (scale << 20, 100_000);
    let keys = random.words(count);
    let mut table = random.words(length);
    table.sort_unstable();
    let rank = |key| table.partition_point(|entry| entry < key) as u32;
    Workload {
        expected: Expected::Exact(keys.iter().map(rank).collect()),
        arguments: vec![
            Argument::Buffer(keys),
            Argument::Buffer(table),
            Argument::int(length),
        ],
        global: vec![count],
        local: vec![],
    }
}
