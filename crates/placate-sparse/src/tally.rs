//! A count of the numeric work that this process has done, for benchmarks.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A kind of work.
#[derive(Debug, Clone, Copy)]
pub enum Kernel {
    /// [`Factor::factorize`](crate::Factor::factorize).
    Factorisation,
    /// [`Factor::invert`](crate::Factor::invert).
    Inverse,
}

/// For each kernel, its calls and their nanoseconds.
static TOTALS: [[AtomicU64; 2]; 2] = [const { [const { AtomicU64::new(0) }; 2] }; 2];

impl Kernel {
    /// How often it has run, and for how long. Calls that overlap on several threads are each counted in full.
    pub fn tally(self) -> (u64, Duration) {
        let [calls, nanoseconds] = &TOTALS[self as usize];
        (calls.load(Relaxed), Duration::from_nanos(nanoseconds.load(Relaxed)))
    }
}

pub(crate) fn timed<T>(kernel: Kernel, work: impl FnOnce() -> T) -> T {
    let (start, [calls, nanoseconds]) = (Instant::now(), &TOTALS[kernel as usize]);
    let result = work();
    calls.fetch_add(1, Relaxed);
    nanoseconds.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
    result
}
