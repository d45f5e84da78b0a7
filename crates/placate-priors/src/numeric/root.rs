//! Bracketed root finding over all the magnitudes that a double can hold.

const SMALLEST: f64 = f64::MIN_POSITIVE;
const NEWTON_STEPS: usize = 30;

/// The root in [0, `limit`] of an increasing function, or the end beyond which it lies.
///
/// `f(s)` gives the value and its derivative in log s (NaN if unknown). Newton's method on that scale is
/// exact for the power laws found at bases and in tails; bisection takes over when it leaves the bracket.
pub(crate) fn solve(f: impl Fn(f64) -> (f64, f64), start: f64, limit: f64) -> f64 {
    let largest = limit.min(f64::MAX);
    let (mut low, mut high) = (0.0, f64::INFINITY);
    let mut s = start.clamp(SMALLEST, largest);
    for iteration in 0..NEWTON_STEPS + 64 {
        let (value, slope) = f(s);
        if value == 0.0 {
            break;
        }
        (low, high) = if value < 0.0 { (s, high) } else { (low, s) };
        if low >= largest.next_down() {
            return limit;
        }
        if high <= SMALLEST {
            return 0.0;
        }
        let step = -value / slope;
        let newton = (s * step.exp()).clamp(SMALLEST, largest);
        if step.abs() < 1e-10 && value.abs() < 1e-6 {
            return newton;
        }
        let trusted = iteration < NEWTON_STEPS && low < newton && newton < high;
        s = if trusted { newton } else { middle(low, high.min(largest)) };
        if s == low {
            break;
        }
    }
    s
}

/// The double with as many doubles on either side, so that 64 halvings exhaust any bracket.
fn middle(low: f64, high: f64) -> f64 {
    f64::from_bits(low.to_bits().midpoint(high.to_bits()))
}
