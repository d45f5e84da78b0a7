//! exp and log without branches or calls, so that loops over rows vectorise.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

/// log 2 in two parts, the first short enough that its product with an exponent is exact.
const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
/// Adding 1.5·2⁵² rounds to an integer, and leaves that integer in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// Σ cₖxᵏ, as two interleaved Horner chains for half the latency.
#[inline(always)]
pub fn polynomial<const N: usize>(x: f64, c: &[f64; N]) -> f64 {
    const { assert!(N.is_multiple_of(2)) }
    let (square, mut even, mut odd) = (x * x, c[N - 2], c[N - 1]);
    for k in (0..N / 2 - 1).rev() {
        (even, odd) = (even * square + c[2 * k], odd * square + c[2 * k + 1]);
    }
    even + x * odd
}

/// eˣ. It saturates at e^±708, so that it is always finite and never slow with subnormal numbers.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    const TAYLOR: [f64; 12] = {
        let (mut c, mut k) = ([0.5; 12], 1);
        while k < 12 {
            c[k] = c[k - 1] / (k + 2) as f64;
            k += 1;
        }
        c
    };
    let x = x.clamp(-708.0, 708.0);
    let shifted = x * LOG2_E + ROUNDER;
    let k = shifted - ROUNDER;
    let r = x - k * LN_2_HIGH - k * LN_2_LOW;
    (1.0 + (r + r * r * polynomial(r, &TAYLOR))) * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

/// log x for positive, normal x.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    const ATANH: [f64; 10] = {
        let (mut c, mut k) = ([0.0; 10], 0);
        while k < 10 {
            c[k] = 2.0 / (2 * k + 1) as f64;
            k += 1;
        }
        c
    };
    // x = 2ᵏm with m in [√½, √2), and log m = 2 atanh((m − 1)/(m + 1)).
    let biased = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 52;
    let m = f64::from_bits(x.to_bits().wrapping_sub(biased.wrapping_sub(1023) << 52));
    let k = f64::from_bits(ROUNDER.to_bits() + biased) - (ROUNDER + 1023.0);
    let s = (m - 1.0) / (m + 1.0);
    // The bits of NaN and ∞ would pass for large numbers; 0·x makes both NaN.
    k * LN_2_HIGH + (s * polynomial(s * s, &ATANH) + k * LN_2_LOW) + 0.0 * x
}

/// eˣ²ᐟ²·Φ(−x) for x ≥ 0, as t·exp(f) given as (t, f). f is a Chebyshev fit in t = 1/(1 + x/4),
/// good to 2e-14.
#[inline(always)]
pub fn scaled_normal_tail(x: f64) -> (f64, f64) {
    #[rustfmt::skip]
    const FIT: [f64; 22] = [
        -1.6669543059673568, 0.8048571559157649, 0.18867367280450628, 0.008203119401798964,
        -0.02303182164175188, -0.00921944110662594, 0.0020655913485564978, 0.002751856251677772,
        0.0001921690859152516, -0.000669566235411741, -0.00019346958020076673, 0.00014200144576364274,
        7.680586913432683e-5, -2.538811714870891e-5, -2.3647368914954767e-5, 3.2706142471072354e-6,
        5.984890025794351e-6, -8.412119226046047e-8, -1.1344634462119627e-6, -8.276849567654516e-8,
        1.1758128798451993e-7, 1.560193365229432e-8,
    ];
    let t = 1.0 / (1.0 + 0.25 * x);
    (t, polynomial(2.0 * t - 1.0, &FIT))
}
