//! Kernels that work on integers in private arrays.

use crate::workload::{Argument, Expected, Random, Workload};

pub fn chacha(scale: usize, random: &mut Random) -> Workload {
    let (blocks, state) = (scale << 19, random.words(16));
    let block = |number: usize| {
        let start: [u32; 16] =
            std::array::from_fn(|i| if i == 12 { number as u32 } else { state[i] });
        let mut x = start;
        for quarter in 0..80 {
            let (column, slant) = (quarter % 4, quarter / 4 % 2);
            let [a, b, c, d] = [0, 1, 2, 3].map(|row| 4 * row + (column + row * slant) % 4);
            for (sum, term, mixed, turn) in
                [(a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)]
            {
                x[sum] = x[sum].wrapping_add(x[term]);
                x[mixed] = (x[mixed] ^ x[sum]).rotate_left(turn);
            }
        }
        (0..16).map(move |i| x[i].wrapping_add(start[i]))
    };
    Workload {
        expected: Expected::Exact((0..blocks).flat_map(block).collect()),
        arguments: vec![Argument::Buffer(state)],
        global: vec![blocks],
        local: vec![128],
    }
}

/// Words of 16 to 32 letters out of four.
pub fn edit_distance(scale: usize, random: &mut Random) -> Workload {
    let (count, longest, query_length) = (scale << 17, 32, 28);
    let mut text = |letters: usize| {
        let words = Vec::from_iter((0..letters / 4).map(|_| random.word() & 0x0303_0303));
        let bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
        (Argument::Buffer(words), bytes)
    };
    let ((list, letters), (query, wanted)) = (text(count * longest), text(query_length));
    let lengths = Vec::from_iter((0..count).map(|_| 16 + random.word() % 17));
    let distance = |(word, &length): (&[u8], &u32)| {
        let mut row = Vec::from_iter(0..=query_length as u32);
        for letter in &word[..length as usize] {
            let mut diagonal = row[0];
            row[0] += 1;
            for (j, other) in wanted.iter().enumerate() {
                let changed = diagonal + u32::from(letter != other);
                diagonal = row[j + 1];
                row[j + 1] = changed.min(diagonal.min(row[j]) + 1);
            }
        }
        row[query_length]
    };
    let distances = letters.chunks(longest).zip(&lengths).map(distance);
    Workload {
        expected: Expected::Exact(distances.collect()),
        arguments: vec![
            list,
            Argument::Buffer(lengths),
            query,
            Argument::int(query_length),
        ],
        global: vec![count],
        local: vec![128],
    }
}
