//! Numerical building blocks that know nothing of models.

pub mod dense;
mod dual;
mod elementary;
mod jet;
pub mod quadrature;
mod real;
mod rows;
mod spread;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

pub use dual::Dual;
pub use jet::Jet;
pub use placate_sparse::{LANES, Lanes, vectorised};
pub use real::{Arithmetic, Real, normal_cdf_and_pdf};
pub use rows::Rows;
pub use spread::{Tail, weighted_mean_and_sd, weighted_quantile};

/// Σ aᵢbᵢ, over eight running sums so that it vectorises.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b[..a.len()].as_chunks::<8>());
    let mut total = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    if !a.is_empty() {
        let mut sums = [0.0; 8];
        a.iter().zip(b).for_each(|(a, b)| (0..8).for_each(|k| sums[k] += a[k] * b[k]));
        total += sums.iter().sum::<f64>();
    }
    total
}

/// Σ aᵢ, likewise.
#[inline(always)]
pub fn sum(values: &[f64]) -> f64 {
    let ((chunks, rest), mut sums) = (values.as_chunks::<8>(), [0.0; 8]);
    chunks.iter().for_each(|chunk| (0..8).for_each(|k| sums[k] += chunk[k]));
    rest.iter().sum::<f64>() + sums.iter().sum::<f64>()
}

/// y ← y + a·x.
#[inline(always)]
pub fn add_scaled(y: &mut [f64], a: f64, x: &[f64]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += a * x);
}

/// The mean, and the root mean square about it.
pub fn mean_and_sd(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let (sum, count) = values.clone().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    let mean = sum / count;
    (mean, (values.map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt())
}

/// The largest value, ignoring NaN; −∞ if there is none.
pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::NEG_INFINITY, larger)
}

/// The same of a slice, over eight running maxima so that it vectorises.
#[inline(always)]
pub fn largest_in(values: &[f64]) -> f64 {
    let ((chunks, rest), mut most) = (values.as_chunks::<8>(), [f64::NEG_INFINITY; 8]);
    chunks.iter().for_each(|chunk| (0..8).for_each(|k| most[k] = larger(most[k], chunk[k])));
    largest(most.into_iter().chain(rest.iter().copied()))
}

/// One instruction, where `f64::max` takes several to allow for a NaN in `most`.
#[inline(always)]
fn larger(most: f64, value: f64) -> f64 {
    if value > most { value } else { most }
}

/// Turns log weights into weights that sum to one, and returns the log of their former sum.
pub fn normalise(weights: &mut [f64]) -> f64 {
    let top = largest_in(weights);
    vectorised(
        #[inline(always)]
        || weights.iter_mut().for_each(|weight| *weight = Real::exp(*weight - top)),
    );
    let total: f64 = weights.iter().sum();
    let share = total.recip();
    weights.iter_mut().for_each(|weight| *weight *= share);
    top + total.ln()
}

/// Independent standard normal draws.
pub fn white_noise(count: usize, rng: &mut ChaCha8Rng) -> Vec<f64> {
    rng.sample_iter(rand_distr::StandardNormal).take(count).collect()
}

/// One of a seed's independent streams. ChaCha8 gives the same numbers in every release and on every platform.
pub fn random_stream(seed: u64, stream: u64) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(stream);
    rng
}
