//! What the CPU can do at best, with a thread on each core and no runtime in between.

use std::arch::x86_64::*;
use std::hint::black_box;
use std::thread;
use std::time::Instant;

/// The floats in each array, of which each thread has a part. They are far larger than a cache.
const LENGTH: usize = 1 << 26;

/// Independent sums, which are enough to keep every FMA unit busy.
const CHAINS: usize = 12;
const ROUNDS: usize = 1 << 22;

/// Each is for a second.
pub struct Ceilings {
    /// The bytes that a program reads and writes, in the fastest of a sum, a copy and two triads.
    pub bytes: f64,
    /// In single precision; none without FMA instructions.
    pub operations: Option<f64>,
}

/// What a kernel cannot do without.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub enum Demand {
    Bytes(f64),
    Operations(f64),
}

impl Ceilings {
    pub fn measure() -> Self {
        let threads = thread::available_parallelism().map_or(1, usize::from);
        let arrays = |_| [(); 3].map(|()| array(LENGTH / threads));
        let mut arrays = Vec::from_iter((0..threads).map(arrays));
        let mut rate = |streams: usize, sweep: fn(&mut [Vec<f32>; 3])| {
            (streams * size_of::<f32>() * LENGTH) as f64 / least_time(&mut arrays, sweep)
        };
        let rates = [
            rate(2, |[_, b, c]| {
                let words = b.iter().zip(c).map(|(b, c)| b.to_bits() ^ c.to_bits());
                black_box(words.fold(0, u32::wrapping_add));
            }),
            rate(2, |[a, b, _]| a.copy_from_slice(b)),
            rate(3, |[a, b, c]| {
                for ((a, b), c) in a.iter_mut().zip(b).zip(c) {
                    *a = *b + 0.4 * *c;
                }
            }),
            rate(3, streamed_triad),
        ];
        let fma = widest_fma().map(|(lanes, run)| {
            // SAFETY: the CPU has the instructions.
            let time = least_time(&mut vec![(); threads], |()| unsafe { run() });
            (2 * lanes * CHAINS * ROUNDS * threads) as f64 / time
        });
        Self {
            bytes: rates.into_iter().fold(0.0, f64::max),
            operations: fma,
        }
    }

    /// The least time for a demand, in seconds.
    pub fn time(&self, demand: Demand) -> Option<f64> {
        match demand {
            Demand::Bytes(bytes) => Some(bytes / self.bytes),
            Demand::Operations(operations) => Some(operations / self.operations?),
        }
    }
}

/// It lies in huge pages if the system has them.
fn array(length: usize) -> Vec<f32> {
    let mut array = Vec::<f32>::with_capacity(length);
    let page = array.as_mut_ptr().map_addr(|address| address & !4095);
    // SAFETY: the advice changes no contents.
    unsafe { libc::madvise(page.cast(), size_of::<f32>() * length, libc::MADV_HUGEPAGE) };
    array.resize(length, 1.0);
    array
}

/// It writes past the caches.
fn streamed_triad([a, b, c]: &mut [Vec<f32>; 3]) {
    // SAFETY: any four floats are such a vector, and the fence comes before other accesses.
    unsafe {
        let inputs = b.align_to::<__m128>().1.iter().zip(c.align_to().1);
        for (a, (&b, &c)) in a.align_to_mut::<__m128>().1.iter_mut().zip(inputs) {
            _mm_stream_ps(
                std::ptr::from_mut(a).cast(),
                _mm_add_ps(b, _mm_mul_ps(_mm_set1_ps(0.4), c)),
            );
        }
        _mm_sfence();
    }
}

fn least_time<T: Send>(parts: &mut [T], work: impl Fn(&mut T) + Sync) -> f64 {
    let mut once = |_| {
        let start = Instant::now();
        thread::scope(|scope| {
            for part in parts.iter_mut() {
                scope.spawn(|| work(part));
            }
        });
        start.elapsed().as_secs_f64()
    };
    (0..9).map(&mut once).fold(f64::INFINITY, f64::min)
}

fn widest_fma() -> Option<(usize, unsafe fn())> {
    macro_rules! chains {
        ($feature:literal, $splat:ident, $fma:ident) => {{
            #[target_feature(enable = $feature)]
            fn run() {
                let (factor, mut sums) = black_box(($splat(0.5), [$splat(1.0); CHAINS]));
                for _ in 0..ROUNDS {
                    for sum in &mut sums {
                        *sum = $fma(*sum, factor, factor);
                    }
                }
                black_box(sums);
            }
            run
        }};
    }
    if is_x86_feature_detected!("avx512f") {
        Some((16, chains!("avx512f", _mm512_set1_ps, _mm512_fmadd_ps)))
    } else if is_x86_feature_detected!("fma") {
        Some((8, chains!("fma", _mm256_set1_ps, _mm256_fmadd_ps)))
    } else {
        None
    }
}
