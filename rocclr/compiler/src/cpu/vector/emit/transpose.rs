//! Converts between lanes' elements as they lie in memory and a vector for each element.
//!
//! Words go in blocks of four by four, which takes the fewest shuffles and only the cheap kind.

use super::values::Parts;
use crate::llvm::{Builder, Value};

fn goes_in_blocks(vector: Value, width: i64, count: i64) -> bool {
    let element = vector.ty().scalar();
    element.bits().or(element.real_bits()) == Some(32) && width % 4 == 0 && count >= 3
}

/// Transposes each block of four elements from the four vectors.
fn blocks(b: &Builder, rows: [Value; 4]) -> [Value; 4] {
    let width = i64::from(rows[0].ty().length());
    let mix = |first, second, picks: [i64; 4]| {
        let pick = |lane: i64| {
            let pick = picks[lane as usize % 4];
            lane / 4 * 4 + pick % 4 + pick / 4 * width
        };
        b.shuffle2(first, second, (0..width).map(pick))
    };
    let pairs = [[0, 4, 1, 5], [2, 6, 3, 7]]
        .map(|picks| [0, 2].map(|row| mix(rows[row], rows[row + 1], picks)));
    [0, 1, 2, 3].map(|column| {
        let [first, second] = pairs[column / 2];
        mix(first, second, [[0, 1, 4, 5], [2, 3, 6, 7]][column % 2])
    })
}

/// Gives a vector for each of `count` elements. `index` says where a lane's element is in `whole`.
pub fn split(
    b: &Builder,
    whole: Value,
    width: i64,
    count: i64,
    index: impl Fn(i64, i64) -> i64,
) -> Parts {
    if !goes_in_blocks(whole, width, count) {
        let element = |element| b.shuffle(whole, (0..width).map(|lane| index(lane, element)));
        return (0..count).map(element).collect();
    }
    let last = i64::from(whole.ty().length()) - 1;
    let four = |first: i64| {
        let row = |row: i64| {
            let pick = |place: i64| (index(place / 4 * 4 + row, first) + place % 4).min(last);
            b.shuffle(whole, (0..width).map(pick))
        };
        blocks(b, [0, 1, 2, 3].map(row))
    };
    (0..count)
        .step_by(4)
        .flat_map(four)
        .take(count as usize)
        .collect()
}

/// Elements of lanes, from which any arrangement can be picked.
pub struct Joined {
    all: Value,
    width: i64,
    in_blocks: bool,
}

impl Joined {
    pub fn new(b: &Builder, parts: &[Value]) -> Self {
        let width = i64::from(parts[0].ty().length());
        let in_blocks = goes_in_blocks(parts[0], width, parts.len() as i64);
        let four =
            |parts: &[Value]| blocks(b, [0, 1, 2, 3].map(|row| parts[row.min(parts.len() - 1)]));
        let all = b.concatenate(match in_blocks {
            true => parts.chunks(4).flat_map(four).collect(),
            false => parts.to_vec(),
        });
        Self {
            all,
            width,
            in_blocks,
        }
    }

    /// A vector with a lane's element in each place; any value where there is `None`.
    pub fn pick(&self, b: &Builder, places: impl Iterator<Item = Option<(i64, i64)>>) -> Value {
        let index = |(lane, element): (i64, i64)| match self.in_blocks {
            true => (element / 4 * 4 + lane % 4) * self.width + lane / 4 * 4 + element % 4,
            false => element * self.width + lane,
        };
        b.shuffle(self.all, places.map(|place| place.map_or(0, index)))
    }
}
