//! What the unit tests share.

/// Within `tolerance`: absolutely for small values, relatively for large ones.
#[track_caller]
pub fn assert_close(got: f64, want: f64, tolerance: f64) {
    assert!(
        (got - want).abs() <= tolerance * want.abs().max(1.0),
        "{got} is not within {tolerance} of {want}"
    );
}

/// f′(x), by the five-point formula.
pub fn slope(mut f: impl FnMut(f64) -> f64, x: f64) -> f64 {
    let h = 1e-3;
    (8.0 * (f(x + h) - f(x - h)) - (f(x + 2.0 * h) - f(x - 2.0 * h))) / (12.0 * h)
}
