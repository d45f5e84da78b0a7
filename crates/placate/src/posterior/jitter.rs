//! New values from a finite sample of a few quantities. See "Joint draws" in `docs/method.md`.
//!
//! A member's normal scores take one short step of an autoregression that keeps their covariance, and are mapped back
//! through the sample's own quantiles. So each marginal stays as it is, with its bounds and its modes, and so does a ridge.

use faer::Mat;
use placate_priors::normal;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use crate::math::dense::{map_eigenvalues, times};
use crate::math::{dot, white_noise};

/// The step's sd, in sds. It is several times the gap between members, and blurs a bent ridge by no more than itself.
const STEP: f64 = 0.05;

pub(super) struct Jitter {
    margins: Vec<Margin>,
    /// Of the scores' covariance.
    root: Mat<f64>,
}

impl Jitter {
    /// From each quantity's equally weighted samples.
    pub fn new(samples: &[&Vec<f64>]) -> Self {
        let margins: Vec<Margin> = samples.par_iter().map(|values| Margin::new(values)).collect();
        let covariance = Mat::from_fn(margins.len(), margins.len(), |i, j| {
            dot(&margins[i].scores, &margins[j].scores) / samples[i].len() as f64
        });
        Self { root: map_eigenvalues(&covariance, |value| value.max(0.0).sqrt()), margins }
    }

    /// Values near those of a member.
    pub fn near(&self, member: usize, rng: &mut ChaCha8Rng) -> Vec<f64> {
        let (noise, kept) =
            (times(&self.root, &white_noise(self.margins.len(), rng)), (1.0 - STEP * STEP).sqrt());
        self.margins
            .iter()
            .zip(noise)
            .map(|(own, noise)| own.value(kept * own.scores[member] + STEP * noise))
            .collect()
    }
}

/// One quantity's sample.
struct Margin {
    /// Each member's normal score.
    scores: Vec<f64>,
    /// The score and the value of each distinct member, in order.
    knots: Vec<(f64, f64)>,
}

impl Margin {
    fn new(values: &[f64]) -> Self {
        let mut order: Vec<usize> = (0..values.len()).collect();
        order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
        let (mut scores, mut knots, mut before) = (vec![0.0; values.len()], Vec::new(), 0.0);
        for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
            let score = normal::quantile((before + 0.5 * tied.len() as f64) / values.len() as f64);
            tied.iter().for_each(|&member| scores[member] = score);
            knots.push((score, values[tied[0]]));
            before += tied.len() as f64;
        }
        Self { scores, knots }
    }

    /// A score beyond the sample's is reflected, so that no value leaves its range or piles up at an end.
    fn value(&self, score: f64) -> f64 {
        let [(low, _), .., (high, _)] = self.knots[..] else { return self.knots[0].1 };
        let score = (2.0 * score.clamp(low, high) - score).clamp(low, high);
        let above = self.knots.partition_point(|knot| knot.0 < score).max(1);
        let [(left, from), (right, to)] = [self.knots[above - 1], self.knots[above]];
        from + (score - left) / (right - left) * (to - from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::marginal::summarise_draws;
    use crate::math::{mean_and_sd, random_stream};
    use crate::testing::assert_close;

    #[test]
    fn jitter_keeps_bounds_modes_and_ridges_and_never_repeats() {
        // Each member is there four times, as after resampling.
        let mut rng = random_stream(1, 0);
        let [u, v] = [(); 2].map(|()| white_noise(2000, &mut rng).repeat(4));
        let of = |map: fn(f64, f64) -> f64| u.iter().zip(&v).map(|(&u, &v)| map(u, v)).collect::<Vec<_>>();
        let samples =
            [of(|u, _| u), of(|u, v| u + 0.02 * v), of(|_, v| v.powi(4)), of(|u, v| v.signum() + 0.01 * u)];
        let jitter = Jitter::new(&samples.each_ref());
        let draws: Vec<_> = (0..40_000).map(|index| jitter.near(index % 8000, &mut rng)).collect();

        for (j, sample) in samples.iter().enumerate() {
            let mut own: Vec<f64> = draws.iter().map(|draw| draw[j]).collect();
            let [found, exact] = [&mut own, &mut sample.clone()].map(|values| summarise_draws(values));
            for (found, value) in [(found.mean, exact.mean), (found.sd, exact.sd), (found.q025, exact.q025)] {
                assert_close((found - value) / exact.sd, 0.0, 0.03);
            }
            own.sort_by(f64::total_cmp);
            assert!(own.is_sorted_by(|a, b| a < b));
        }
        assert_close(mean_and_sd(draws.iter().map(|draw| draw[1] - draw[0])).1 / 0.02, 1.0, 0.2);
        assert!(draws.iter().all(|draw| draw[2] > 0.0));
        assert!(draws.iter().filter(|draw| draw[3].abs() < 0.9).count() < 40);
    }
}
