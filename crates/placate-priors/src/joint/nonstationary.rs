//! Covariates in the log range or log sd of a field.

use faer::{Col, Mat};
use rand::{SeedableRng, rngs::ChaCha8Rng};
use rand_distr::{Distribution, StandardNormal};

use crate::{
    Error,
    numeric::{dense, root},
    words,
};

const DRAWS: usize = 10_000;

/// The prior of a departure f(s)ᵀθ from stationarity, with base θ = 0.
///
/// The covariates f are centred and whitened over the domain, so that θ is N(0, ω²I) and no linear
/// recoding changes the prior. ω is then an sd: the root mean square departure for each covariate.
#[derive(Clone, Debug)]
pub struct Nonstationary {
    /// The centred, whitened covariates at each site.
    pub basis: Vec<Vec<f64>>,
    /// Draws of the largest departure at ω = 1.
    peaks: Vec<f64>,
}

impl Nonstationary {
    /// The threshold and probability of the default: a 5% chance of a factor of 2 anywhere.
    pub const DEFAULT: (f64, f64) = (std::f64::consts::LN_2, 0.05);

    /// From the covariates at each site, and the area that each site stands for.
    ///
    /// # Errors
    /// If the covariates are constant or collinear, or the inputs are not finite and of matching sizes.
    pub fn new(sites: &[Vec<f64>], areas: &[f64]) -> Result<Nonstationary, Error> {
        let count = sites.first().map_or(0, Vec::len);
        let is_sound = |(site, area): (&Vec<f64>, &f64)| {
            site.len() == count && *area > 0.0 && site.iter().chain([area]).all(|x| x.is_finite())
        };
        if count == 0 || sites.len() != areas.len() || !sites.iter().zip(areas).all(is_sound) {
            let help = "give every site the same finite covariates and a positive area";
            return Err(Error::new("the covariates do not match the sites", help));
        }
        let total: f64 = areas.iter().sum();
        let mean =
            |f: &dyn Fn(&[f64]) -> f64| sites.iter().zip(areas).map(|(s, a)| f(s) * a).sum::<f64>() / total;
        let centres: Vec<f64> = (0..count).map(|j| mean(&|site| site[j])).collect();
        let sds: Vec<f64> = (0..count).map(|j| mean(&|site| (site[j] - centres[j]).powi(2)).sqrt()).collect();
        let standard = |site: &[f64], j: usize| (site[j] - centres[j]) / sds[j];
        let varies = sds.iter().zip(&centres).all(|(sd, centre)| *sd > 1e-12 * centre.abs());
        let moments = Mat::from_fn(count, count, |i, j| mean(&|site| standard(site, i) * standard(site, j)));
        let whitener =
            varies.then(|| dense::whitener(&moments).ok()).flatten().filter(|w| w.ncols() == count);
        let whitener = whitener
            .ok_or_else(|| Error::new("the covariates are constant or collinear", "drop one of them"))?;
        let basis = Mat::from_fn(sites.len(), count, |i, j| standard(&sites[i], j)) * whitener;
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut peak =
            || (&basis * Col::<f64>::from_fn(count, |_| StandardNormal.sample(&mut rng))).norm_max();
        let peaks = (0..DRAWS).map(|_| peak()).collect();
        Ok(Self { basis: basis.row_iter().map(|row| row.iter().copied().collect()).collect(), peaks })
    }

    /// The rate of the exponential prior on ω with P(max |f(s)ᵀθ| > `threshold`) = `probability`.
    ///
    /// # Errors
    /// Unless the threshold is positive and the probability is strictly between 0 and 1.
    pub fn rate(&self, threshold: f64, probability: f64) -> Result<f64, Error> {
        words::check_threshold("the largest departure", threshold, (0.0, f64::INFINITY))?;
        words::check_probability(probability)?;
        let chance = |rate: f64| self.peaks.iter().map(|peak| (-rate * threshold / peak).exp()).sum::<f64>();
        Ok(root::solve(|rate| (probability - chance(rate) / DRAWS as f64, f64::NAN), 1.0, f64::INFINITY))
    }
}
