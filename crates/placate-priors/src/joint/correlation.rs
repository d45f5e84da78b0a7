//! Autoregressions and correlation matrices, through their partial correlations.

use std::f64::consts::PI;

use crate::{
    Error, Kind, Prior, normal,
    pc::{Cor0, Distance, Side},
    words,
};

/// Independent PC priors on partial correlations, each shrinking towards zero.
#[derive(Clone, Debug)]
pub struct Partials {
    /// One prior for each partial correlation.
    pub priors: Vec<Prior>,
}

impl Partials {
    /// The default for an autoregression, which shrinks higher lags harder. See [`durbin_levinson`].
    pub fn autoregression(order: usize) -> Partials {
        let prior =
            |kind: Kind| Prior::new(&kind.default_statement("pacf", 1.0), &kind).expect("a default is met");
        Self { priors: (1..=order).map(|order| prior(Kind::PartialCorrelation { order })).collect() }
    }

    /// The log density of the partial correlations.
    pub fn ln_pdf(&self, partials: &[f64]) -> f64 {
        self.priors.iter().zip(partials).map(|(prior, &partial)| prior.ln_pdf(partial)).sum()
    }

    /// A draw, from one standard normal for each partial correlation.
    pub fn draw(&self, normals: &[f64]) -> Vec<f64> {
        self.priors.iter().zip(normals).map(|(prior, &z)| prior.from_normal(z).0).collect()
    }
}

fn pairs(size: usize) -> usize {
    size * size.saturating_sub(1) / 2
}

/// An autoregression's coefficients, and its innovation variance per unit of marginal variance, from its
/// partial autocorrelations.
pub fn durbin_levinson(partials: &[f64]) -> (Vec<f64>, f64) {
    partials.iter().fold((Vec::new(), 1.0), |(previous, variance), &r| {
        let revised = previous.iter().zip(previous.iter().rev()).map(|(own, mirror)| own - r * mirror);
        (revised.chain([r]).collect(), variance * (1.0 - r) * (1.0 + r))
    })
}

/// The rows of L, up to the diagonal, where LLᵀ is the correlation matrix with these canonical partial
/// correlations, in the order (2,1), (3,1), (3,2), (4,1), …
pub fn cholesky_factor(partials: &[f64]) -> Vec<Vec<f64>> {
    let (mut rows, mut rest) = (Vec::new(), partials);
    while let Some((own, later)) = rest.split_at_checked(rows.len()) {
        let (mut row, mut length) = (Vec::new(), 1.0);
        for z in own {
            row.push(z * length);
            length *= ((1.0 - z) * (1.0 + z)).sqrt();
        }
        row.push(length);
        rows.push(row);
        rest = later;
    }
    rows
}

/// The joint PC prior of a correlation matrix R, with base I and d² = −log |R|.
///
/// In the coordinates yₖ = ±√(−log(1 − zₖ²)) of the partial correlations zₖ, d is the length of y, and its
/// direction is uniform. For three or more variables the density is unbounded at I, so fits use
/// [`Partials`].
#[derive(Clone, Copy, Debug)]
pub struct CorrelationMatrix {
    pairs: usize,
    rate: f64,
}

impl CorrelationMatrix {
    /// The prior for `size` variables with P(|R| < `determinant`) = `probability`.
    ///
    /// # Errors
    /// Unless there are two or more variables, and both numbers are strictly between 0 and 1.
    pub fn new(size: usize, determinant: f64, probability: f64) -> Result<CorrelationMatrix, Error> {
        words::check_threshold("the determinant", determinant, (0.0, 1.0))?;
        words::check_probability(probability)?;
        if size < 2 {
            return Err(Error::new("one variable has no correlation", "use two or more"));
        }
        Ok(Self { pairs: pairs(size), rate: -probability.ln() / (-determinant.ln()).sqrt() })
    }

    /// The log density of the canonical partial correlations, in the order of [`cholesky_factor`].
    ///
    /// # Panics
    /// Unless there is one for each pair of variables.
    pub fn ln_pdf(&self, partials: &[f64]) -> f64 {
        assert_eq!(partials.len(), self.pairs, "one partial correlation for each pair");
        if partials.iter().any(|z| z.abs() >= 1.0) {
            return f64::NEG_INFINITY;
        }
        let steps = partials.iter().map(|&z| Cor0.at(z));
        let (d, ln_slope) =
            steps.fold((0.0_f64, 0.0), |(d, sum), (y, ln_slope)| (d.hypot(y), sum + ln_slope));
        let p = self.pairs as f64;
        let ln_sphere =
            (2.0 * PI.powf(0.5 * p)).ln() - libm::lgamma(0.5 * p) + crate::numeric::ln_power(d, p - 1.0);
        self.rate.ln() - self.rate * d - ln_sphere + ln_slope
    }

    /// A draw of the partial correlations, taking standard normals from `normal`.
    pub fn draw(&self, mut normal: impl FnMut() -> f64) -> Vec<f64> {
        let d = -normal::ln_cdf(normal()) / self.rate;
        let direction: Vec<f64> = (0..self.pairs).map(|_| normal()).collect();
        let length = direction.iter().fold(0.0_f64, |length, &y| length.hypot(y));
        direction.iter().map(|y| Cor0.invert(d * y.abs() / length, Side::Above).0.copysign(*y)).collect()
    }
}
