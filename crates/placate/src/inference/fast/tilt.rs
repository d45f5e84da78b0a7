//! Each row's tilted density: its Gaussian marginal, with the site replaced by the true likelihood.
//!
//! In the standardised u = (η − m)/s that is φ(u)·exp(r(u)), where r = log likelihood − log site is
//! nearly constant. A short rule centred on the marginal therefore integrates it, and the cavity, which
//! can be nearly flat, is never formed. "Expectation propagation" in `docs/method.md` derives the new sites.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::sites::Sites;
use crate::family::{Block, Hypers};
use crate::inference::tolerances::tilt::*;
use crate::marginal::kurtosis;
use crate::math::quadrature::{Node, mean_rule, normal_rule};
use crate::math::{Dual, Real, largest_in, sum, vectorised};
use crate::system::{System, TASK, task_rows};

/// The rows that share a rule, few enough for their buffers to stay in the fastest cache.
const BLOCK: usize = 256;

/// The fitted rows' Gaussian marginals, and the sites that they were made with.
#[derive(Clone, Copy)]
pub(crate) struct Marginals<'a> {
    pub system: &'a System,
    pub hypers: Hypers,
    /// The power of exp r in the tilted density, which is 1 unless propagation is fractional.
    pub power: f64,
    pub sites: &'a Sites,
    pub means: &'a [f64],
    pub variances: &'a [f64],
}

/// What matching each tilted density's mean and variance asks for.
#[derive(Default)]
pub(super) struct Tilted {
    pub sites: Sites,
    /// The change in each site's slope at the marginal's mean.
    pub slope_change: Vec<f64>,
    pub skewness: Vec<f64>,
}

/// Totals over the rows.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Totals {
    /// Σ log E[likelihood kernel ÷ site(η)/site(m)].
    pub ln_mass: f64,
    /// A bound on tr (ΣΔH)², the squared change that the new sites' precisions make.
    pub precision_change: f64,
    /// The largest distance from a marginal's mean to its tilted mean, in sds.
    pub farthest: f64,
    /// The largest gap between a tilted density's kurtosis and its lognormal's.
    pub kurtosis_gap: f64,
}

impl Totals {
    fn and(self, other: Self) -> Self {
        Self {
            ln_mass: self.ln_mass + other.ln_mass,
            precision_change: self.precision_change + other.precision_change,
            farthest: self.farthest.max(other.farthest),
            kurtosis_gap: self.kurtosis_gap.max(other.kurtosis_gap),
        }
    }
}

impl Tilted {
    pub fn zeros(rows: usize) -> Self {
        Self { sites: Sites::zeros(rows), slope_change: vec![0.0; rows], skewness: vec![0.0; rows] }
    }
}

/// One block of rows, and the loop over its rule's nodes.
struct Integrand<'a> {
    rows: Block<'a>,
    means: &'a [f64],
    smoothness: f64,
    power: f64,
    sds: [f64; BLOCK],
    /// log site(η) − log site(m) = linear·u − quadratic·u².
    linear: [f64; BLOCK],
    quadratic: [f64; BLOCK],
}

impl<'a> Integrand<'a> {
    #[inline(always)]
    fn new(marginals: &Marginals<'a>, rows: Range<usize>) -> Self {
        let Marginals { system, hypers, power, sites, means, variances } = *marginals;
        let (mut sds, mut linear, mut quadratic) = ([0.0; BLOCK], [0.0; BLOCK], [0.0; BLOCK]);
        let (tau, nu, means) =
            (&sites.precision[rows.clone()], &sites.shift[rows.clone()], &means[rows.clone()]);
        let smoothness = system.family.smoothness(hypers);
        let narrowest =
            if system.family.is_quadratic() { NARROWEST_QUADRATIC } else { NARROWEST * smoothness };
        for (i, variance) in variances[rows.clone()].iter().enumerate().take(BLOCK) {
            sds[i] = variance.max(narrowest * narrowest).sqrt();
            linear[i] = (nu[i] - tau[i] * means[i]) * sds[i];
            quadratic[i] = 0.5 * tau[i] * sds[i] * sds[i];
        }
        Self { rows: system.observations.block(rows), means, smoothness, power, sds, linear, quadratic }
    }

    /// At each node, `kernel(η, values, extra)` evaluates the likelihood and `add(u, weights, extra)`
    /// receives the weights. They are relative to exp(r) at the first node; that r is returned.
    #[inline(always)]
    fn integrate(
        &self,
        rule: fn(f64) -> Cow<'static, [Node]>,
        kernel: impl Fn(&[f64], &mut [f64], &mut [f64]),
        mut add: impl FnMut(f64, &[f64], &[f64]),
    ) -> [f64; BLOCK] {
        let count = self.means.len().min(BLOCK);
        let [mut eta, mut values, mut extra, mut reference] = [[0.0; BLOCK]; 4];
        for (k, &(u, ln_weight)) in rule(largest_in(&self.sds) / self.smoothness).iter().enumerate() {
            (0..count).for_each(|i| eta[i] = self.means[i] + self.sds[i] * u);
            kernel(&eta[..count], &mut values[..count], &mut extra[..count]);
            (0..count).for_each(|i| values[i] -= (self.linear[i] - self.quadratic[i] * u) * u);
            if k == 0 {
                reference = values;
            }
            for i in 0..count {
                values[i] = Real::exp(self.power * (values[i] - reference[i]) + ln_weight);
            }
            add(u, &values[..count], &extra[..count]);
        }
        reference
    }
}

impl Marginals<'_> {
    /// Matches the moments of every row.
    pub(super) fn tilt(&self, tilted: &mut Tilted) -> Totals {
        let Tilted { sites: Sites { precision, shift }, slope_change, skewness } = tilted;
        let outputs = (
            precision.par_chunks_mut(BLOCK),
            shift.par_chunks_mut(BLOCK),
            slope_change.par_chunks_mut(BLOCK),
            skewness.par_chunks_mut(BLOCK),
        );
        let blocks = outputs.into_par_iter().with_min_len(TASK / BLOCK / 2).enumerate();
        let totals: Vec<Totals> = blocks
            .map(|(block, (precision, shift, slope_change, skewness))| {
                let rows = block * BLOCK..block * BLOCK + precision.len();
                vectorised(
                    #[inline(always)]
                    || self.tilt_block(rows, [precision, shift, slope_change, skewness]),
                )
            })
            .collect();
        totals.into_iter().fold(Totals::default(), Totals::and)
    }

    #[inline(always)]
    fn tilt_block(
        &self,
        rows: Range<usize>,
        [precision, shift, slope_change, skewness]: [&mut [f64]; 4],
    ) -> Totals {
        let (integrand, count) = (Integrand::new(self, rows.clone()), rows.len().min(BLOCK));
        let [mut m0, mut m1, mut m2, mut m3, mut m4] = [[0.0; BLOCK]; 5];
        let mut ln_mass = integrand.integrate(
            normal_rule,
            |eta, values, _| self.system.family.kernels(integrand.rows, eta, self.hypers, values),
            #[inline(always)]
            |u, weights, _| {
                for (i, weight) in weights.iter().enumerate().take(BLOCK) {
                    m0[i] += weight;
                    m1[i] += weight * u;
                    m2[i] += weight * (u * u);
                    m3[i] += weight * (u * u * u);
                    m4[i] += weight * (u * u * u * u);
                }
            },
        );
        let (tau, nu) = (&self.sites.precision[rows.clone()][..count], &self.sites.shift[rows][..count]);
        let (precision, shift, slope_change, skewness) = (
            &mut precision[..count],
            &mut shift[..count],
            &mut slope_change[..count],
            &mut skewness[..count],
        );
        let (means, mut precision_change, mut distance) =
            (&integrand.means[..count], [0.0; BLOCK], [0.0; BLOCK]);
        let (per_power, mut kurtosis_gap) = (self.power.recip(), [0.0; BLOCK]);
        for i in 0..count {
            let (total, sd) = (m0[i].recip(), integrand.sds[i]);
            let (mean, square) = (m1[i] * total, m2[i] * total);
            let variance = (square - mean * mean).max(LEAST_VARIANCE);
            let (inverse, per_sd) = (variance.recip(), sd.recip());
            let (leverage, change) = (2.0 * integrand.quadratic[i], (inverse - 1.0) * per_power);
            ln_mass[i] += Real::ln(m0[i]) * per_power;
            skewness[i] =
                (m3[i] * total - mean * (3.0 * square - 2.0 * mean * mean)) * inverse * inverse.sqrt();
            slope_change[i] = mean * inverse * per_sd * per_power;
            let fourth =
                m4[i] * total - mean * (4.0 * m3[i] * total - mean * (6.0 * square - 3.0 * mean * mean));
            kurtosis_gap[i] = (fourth * inverse * inverse - 3.0 - kurtosis(skewness[i])).abs();
            precision[i] = tau[i] + change * per_sd * per_sd;
            shift[i] = nu[i] + slope_change[i] + change * per_sd * per_sd * means[i];
            precision_change[i] = change * change / (leverage.abs() + change.abs() + LEAST_LEVERAGE);
            distance[i] = mean.abs();
        }
        Totals {
            ln_mass: sum(&ln_mass[..count]),
            precision_change: sum(&precision_change),
            farthest: largest_in(&distance),
            kurtosis_gap: largest_in(&kurtosis_gap),
        }
    }

    /// For each row, with l its log likelihood: log E[exp(l) ÷ site(η)/site(m)] under the marginal, and
    /// log E exp(l), E l and E l² under the tilted density.
    pub fn expectations(&self) -> Vec<[f64; 4]> {
        let block = |first: usize| {
            let rows = first..self.means.len().min(first + BLOCK);
            let (integrand, count) =
                (Integrand::new(&Marginals { power: 1.0, ..*self }, rows.clone()), rows.len());
            let (mut sums, mut central) = ([[0.0; 4]; BLOCK], [0.0; BLOCK]);
            self.system.family.kernels(integrand.rows, integrand.means, self.hypers, &mut central);
            let kernel = |eta: &[f64], values: &mut [f64], copy: &mut [f64]| {
                self.system.family.kernels(integrand.rows, eta, self.hypers, values);
                copy.copy_from_slice(values);
            };
            let reference = integrand.integrate(normal_rule, kernel, |_, weights, kernels| {
                for i in (0..count).filter(|&i| weights[i] > LEAST_WEIGHT) {
                    let excess = kernels[i] - central[i];
                    crate::math::add_scaled(
                        &mut sums[i],
                        weights[i],
                        &[1.0, Real::exp(excess), excess, excess * excess],
                    );
                }
            });
            let constants = self.system.family.ln_constants(integrand.rows, self.hypers);
            let row = |i: usize| {
                let ([mass, likelihood, first, second], base) = (sums[i], central[i] + constants[i]);
                let (first, second) = (first / mass, second / mass);
                [
                    reference[i] + constants[i] + mass.ln(),
                    base + (likelihood / mass).ln(),
                    base + first,
                    second + base * (base + 2.0 * first),
                ]
            };
            (0..count).map(row).collect::<Vec<_>>()
        };
        (0..self.means.len()).into_par_iter().step_by(BLOCK).flat_map_iter(block).collect()
    }

    /// The likelihood's constant terms, and the derivative of the whole log likelihood in each of the
    /// family's hyperparameters, averaged over the tilted densities.
    pub fn constant_and_gradient(&self) -> (f64, Vec<f64>) {
        let count = self.system.family_hypers.len();
        let along = |k: usize| {
            let hypers = std::array::from_fn(|j| Dual { value: self.hypers[j], slope: f64::from(j == k) });
            let task = |task: usize| {
                let rows = task_rows(task, self.means.len());
                let blocks = rows.clone().step_by(BLOCK).map(|first| first..rows.end.min(first + BLOCK));
                blocks.fold(Dual::constant(0.0), |total: Dual, rows| {
                    total
                        + vectorised(
                            #[inline(always)]
                            || self.block_slope(rows, hypers, k < count),
                        )
                })
            };
            let parts: Vec<Dual> = (0..self.means.len().div_ceil(TASK)).into_par_iter().map(task).collect();
            parts.into_iter().fold(Dual::constant(0.0), |total: Dual, part| total + part)
        };
        let totals: Vec<Dual> = (0..count.max(1)).map(along).collect();
        (totals[0].value, totals[..count].iter().map(|total| total.slope).collect())
    }

    #[inline(always)]
    fn block_slope(&self, rows: Range<usize>, hypers: Hypers<Dual>, with_kernel: bool) -> Dual {
        let (family, count) = (self.system.family, rows.len().min(BLOCK));
        let [mut values, mut slopes, mut mass, mut moment] = [[0.0; BLOCK]; 4];
        family.constants(
            self.system.observations.block(rows.clone()),
            hypers,
            &mut values[..count],
            &mut slopes[..count],
        );
        if with_kernel {
            let integrand = Integrand::new(self, rows);
            integrand.integrate(
                mean_rule,
                |eta, values, slopes| family.hyper_slopes(integrand.rows, eta, hypers, values, slopes),
                #[inline(always)]
                |_, weights, slopes| {
                    for (i, (weight, slope)) in weights.iter().zip(slopes).enumerate().take(BLOCK) {
                        mass[i] += weight;
                        moment[i] += f64::select(*weight > LEAST_WEIGHT, weight * slope, 0.0);
                    }
                },
            );
            (0..count).for_each(|i| slopes[i] += moment[i] / mass[i]);
        }
        Dual { value: sum(&values), slope: sum(&slopes) }
    }
}
