//! Gives each parser the same few thousand damaged inputs on every run.

use fastrand::Rng;

const INPUTS: u64 = 3_000;

/// Changes a byte, makes a field extreme, removes a part, or adds a part of some seed.
fn damage(bytes: &mut Vec<u8>, seeds: &[Vec<u8>], rng: &mut Rng) {
    let part = |rng: &mut Rng, length: usize| {
        let start = rng.usize(..=length);
        start..length.min(start + rng.usize(1..=24))
    };
    let range = part(rng, bytes.len());
    match rng.u8(..6) {
        0 | 1 => bytes[range]
            .iter_mut()
            .take(1)
            .for_each(|it| *it = rng.u8(..)),
        2 => bytes[range].fill([0, 0x7f, 0xff][rng.usize(..3)]),
        3 => drop(bytes.drain(range)),
        4 => bytes.truncate(range.end),
        _ => {
            let other = &seeds[rng.usize(..seeds.len())];
            let added = other[part(rng, other.len())].iter().copied();
            bytes.splice(range.start..range.start, added);
        }
    }
}

fn run(seeds: &[Vec<u8>], check: fn(&[u8]) -> bool) {
    assert!(seeds.iter().all(|seed| check(seed)), "a seed is refused");
    let is_accepted = |&number: &u64| {
        let rng = &mut Rng::with_seed(number);
        let mut bytes = seeds[rng.usize(..seeds.len())].clone();
        (0..rng.usize(1..=4)).for_each(|_| damage(&mut bytes, seeds, rng));
        let outcome = std::panic::catch_unwind(|| check(&bytes));
        outcome.unwrap_or_else(|_| panic!("input {number}: {}", bytes.escape_ascii()))
    };
    let accepted = (0..INPUTS).filter(is_accepted).count() as u64;
    assert!((1..INPUTS).contains(&accepted), "{accepted} were accepted");
}

macro_rules! tests {
    ($($parser:ident),*) => {$(
        #[test]
        fn $parser() {
            use clr_test_parsers::$parser::{check, seeds};
            run(&seeds(), check);
        }
    )*};
}

tests!(
    build_options,
    cache_entry,
    fat_binary,
    hipify,
    printf_format,
    program_binary,
    spirv
);
