//! A simultaneous test that ranks are uniform.
//!
//! The band at level γ holds each count of the empirical distribution function whose two binomial tails
//! both exceed γ. The p-value is the exact chance that uniform ranks leave the narrowest band that the
//! observed ones only touch.

use statrs::distribution::{Binomial, Discrete, DiscreteCDF, Poisson};

/// The test for `count` ranks, each below `bins`.
pub struct Bands {
    /// For each bin but the last, and each count up to that bin, the smaller tail.
    tails: Vec<Vec<f64>>,
    count: usize,
}

impl Bands {
    pub fn new(count: usize, bins: usize) -> Self {
        let tails = |bin: usize| {
            let law = Binomial::new(bin as f64 / bins as f64, count as u64).expect("a probability");
            (0..=count as u64).map(|seen| law.cdf(seen).min(law.sf(seen) + law.pmf(seen))).collect()
        };
        Self { tails: (1..bins).map(tails).collect(), count }
    }

    /// The γ of the band that these ranks touch.
    pub fn level(&self, ranks: &[usize]) -> f64 {
        let tail =
            |(bin, tails): (usize, &Vec<f64>)| tails[ranks.iter().filter(|&&rank| rank <= bin).count()];
        self.tails.iter().enumerate().map(tail).fold(1.0, f64::min)
    }

    /// The chance that uniform ranks have this level or less. Their counts are those of a Poisson
    /// process, given its total.
    pub fn p_value(&self, level: f64) -> f64 {
        let poisson = |mean: f64| Poisson::new(mean).expect("at least one rank");
        let step = poisson(self.count as f64 / (self.tails.len() + 1) as f64);
        let steps: Vec<f64> = (0..=self.count as u64).map(|size| step.pmf(size)).collect();
        let reach = |inside: &[f64], total: usize| -> f64 {
            inside.iter().zip(steps[..=total].iter().rev()).map(|(chance, step)| chance * step).sum()
        };
        let inside = self.tails.iter().fold(vec![1.0], |inside, tails| {
            (0..=self.count)
                .map(|total| if tails[total] > level { reach(&inside, total) } else { 0.0 })
                .collect()
        });
        (1.0 - reach(&inside, self.count) / poisson(self.count as f64).pmf(self.count as u64)).max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn p_values_match_a_count_of_every_outcome() {
        let (count, bins) = (6, 4_usize);
        let bands = Bands::new(count as usize, bins);
        let ranks = |code: usize| (0..count).map(|digit| code / bins.pow(digit) % bins).collect::<Vec<_>>();
        let levels: Vec<f64> = (0..bins.pow(count)).map(|code| bands.level(&ranks(code))).collect();
        for &level in levels.iter().step_by(97) {
            let share = levels.iter().filter(|&&other| other <= level).count() as f64 / levels.len() as f64;
            assert!((bands.p_value(level) - share).abs() < 1e-9, "{level}");
        }
    }
}
