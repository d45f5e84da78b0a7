//! Numbers and ranges as people write them.

use crate::Error;

/// The shortest text that reads back as `x`.
pub(crate) fn exact(x: f64) -> String {
    if x == 0.0 || (1e-4..1e7).contains(&x.abs()) { format!("{x}") } else { format!("{x:e}") }
}

fn round(x: f64, digits: usize) -> f64 {
    format!("{x:.*e}", digits.saturating_sub(1)).parse().unwrap_or(x)
}

/// `x` to this many significant digits, at least one.
pub fn rounded(x: f64, digits: usize) -> String {
    exact(round(x, digits))
}

/// `x` in full if it looks typed, and to three significant digits if it looks computed.
pub fn number(x: f64) -> String {
    rounded(x, if round(x, 7) == round(x, 14) { 7 } else { 3 })
}

/// An open interval, to follow "must be".
pub(crate) fn range((low, high): (f64, f64)) -> String {
    if high.is_finite() {
        format!("strictly between {} and {}", number(low), number(high))
    } else {
        format!("greater than {}", number(low))
    }
}

/// Refuses a threshold that is not strictly inside `interval`.
pub(crate) fn check_threshold(name: &str, threshold: f64, interval: (f64, f64)) -> Result<(), Error> {
    if interval.0 < threshold && threshold < interval.1 {
        return Ok(());
    }
    Err(Error::new(
        format!("{} cannot be a threshold for {name}", number(threshold)),
        format!("the threshold must be {}", range(interval)),
    ))
}

/// Refuses a probability that is not strictly between 0 and 1.
pub(crate) fn check_probability(probability: f64) -> Result<(), Error> {
    if 0.0 < probability && probability < 1.0 {
        return Ok(());
    }
    Err(Error::new(
        format!("{} cannot be a probability", number(probability)),
        "it must be strictly between 0 and 1",
    ))
}
