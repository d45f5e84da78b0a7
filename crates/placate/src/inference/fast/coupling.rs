//! What expectation propagation leaves out: the skewness that each row gives to every other target.
//!
//! With tₖ the third cumulant of row k's tilted density over its sd⁶, any target a has, to first order,
//! the third cumulant Σₖ tₖ·cov(a, ηₖ)³. A row's tilted density holds only its own term, and the rest is its *cross
//! skewness*. The same sum gives the leading error of the evidence. One solve finds it for one target, so a large
//! model probes a sample of them. "Corrections" in `docs/method.md` derives both.

use std::ops::Range;

use rayon::prelude::*;

use super::propagation::Propagator;
use crate::inference::tolerances::coupling::*;
use crate::math::{largest, vectorised};

/// The targets of one pass over the factor.
pub(crate) const LANES: usize = 8;

/// The coupling at one solution.
pub(crate) struct Coupling<'a, 'm> {
    solved: &'a Propagator<'m>,
    /// γₖ and tₖ, which are 0 for a row that is left out.
    skewness: Vec<f64>,
    cumulants: Vec<f64>,
}

/// Rows drawn with probability proportional to their likely part in the evidence's error, each with
/// the inverse of its expected number of draws.
pub(crate) struct Probes(Vec<(usize, f64)>);

/// The skewness that each target has from rows other than its own, and the largest error in it that was seen.
pub(crate) struct CrossSkewness {
    pub values: Vec<f64>,
    pub error: f64,
}

impl<'a, 'm> Coupling<'a, 'm> {
    pub fn new(solved: &'a Propagator<'m>) -> Self {
        Self::of_rows(solved, |_| true)
    }

    /// That of some rows alone.
    pub fn of_rows(solved: &'a Propagator<'m>, is_in: impl Fn(usize) -> bool) -> Self {
        let skewness: Vec<f64> = solved
            .skewness()
            .iter()
            .enumerate()
            .map(|(row, &own)| if is_in(row) { own } else { 0.0 })
            .collect();
        let cumulant = |(skewness, &variance): (&f64, &f64)| {
            if variance > 0.0 { skewness / (variance * variance.sqrt()) } else { 0.0 }
        };
        Self { solved, cumulants: skewness.iter().zip(&solved.variances).map(cumulant).collect(), skewness }
    }

    /// The pulls t·((Aξ)² − v)/6 on the rows. Solved for, and added to the Gaussian deviation ξ, they give every target
    /// the skewness that its marginal has, and keep the means and the constraints.
    pub fn bend(&self, deviation: &[f64]) -> Vec<f64> {
        let mut rows = vec![0.0; self.cumulants.len()];
        self.solved.gaussian.system.rows.apply(deviation, 0, &mut rows);
        for (row, (cumulant, variance)) in
            rows.iter_mut().zip(self.cumulants.iter().zip(&self.solved.variances))
        {
            *row = cumulant * (*row * *row - variance) / 6.0;
        }
        rows
    }

    /// A systematic sample in order of size, which the order of the rows cannot change.
    pub fn choose_probes(&self) -> Probes {
        let size = |(row, (skewness, variance)): (usize, (&f64, &f64))| {
            (skewness.abs() * variance.clamp(0.0, 1.0).sqrt(), row)
        };
        let mut sizes: Vec<(f64, usize)> =
            self.skewness.iter().zip(&self.solved.variances).enumerate().map(size).collect();
        sizes.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let spacing = sizes.iter().map(|size| size.0).sum::<f64>() / PROBES as f64;
        let (mut chosen, mut position) = (Vec::new(), 0.5 * spacing);
        for (size, row) in sizes {
            position += size;
            let draws = (position / spacing).floor();
            if draws > 0.0 {
                position -= draws * spacing;
                chosen.push((row, draws * spacing / size));
            }
        }
        Probes(chosen)
    }

    /// δ, the estimated amount by which log p(y | θ) exceeds the propagated evidence, and the largest cross
    /// skewness of any probe.
    pub fn evidence_correction(&self, Probes(probes): &Probes) -> (f64, f64) {
        let cross = self.exactly(&probes.iter().map(|probe| probe.0).collect::<Vec<_>>());
        let own = probes.iter().map(|&(row, weight)| weight * self.skewness[row]);
        let correction = own.zip(&cross).map(|(own, cross)| own * cross).sum::<f64>() / 12.0;
        (correction, largest(cross.iter().map(|cross| cross.abs())).max(0.0))
    }

    /// The cross skewness of every target: by a local rule if a sample shows that to be good enough or
    /// the model is too large for anything else, and otherwise exactly.
    pub fn cross_skewness(&self, sds: &[f64]) -> CrossSkewness {
        let system = self.solved.gaussian.system;
        let local = self.locally_tested(&sds.iter().map(|sd| sd * sd).collect::<Vec<_>>());
        let work = (system.targets() / LANES) as f64
            * (2 * system.analysis.factor_count() + system.rows.count()) as f64;
        if local.error > NEGLIGIBLE && work < BUDGET.0 * local.error / BUDGET.1 {
            CrossSkewness { values: self.exactly(&(0..system.targets()).collect::<Vec<_>>()), error: 0.0 }
        } else {
            local
        }
    }

    /// The local rule, with its largest error on a sample of the rows and of the effects.
    pub(super) fn locally_tested(&self, variances: &[f64]) -> CrossSkewness {
        let (system, mut values) = (self.solved.gaussian.system, self.locally(variances));
        let rows = system.rows.len();
        let coefficients: Vec<usize> = (rows..).take(system.coefficients.min(EXACT_COEFFICIENTS)).collect();
        values[rows..][..coefficients.len()].copy_from_slice(&self.exactly(&coefficients));

        let sample =
            [0..rows, rows..system.targets()].map(|targets| widest_sample(targets, variances)).concat();
        let errors =
            sample.iter().zip(self.exactly(&sample)).map(|(&target, exact)| (exact - values[target]).abs());
        CrossSkewness { error: largest(errors), values }
    }

    /// By one solve for each target.
    pub(super) fn exactly(&self, targets: &[usize]) -> Vec<f64> {
        let (gaussian, system) = (&self.solved.gaussian, self.solved.gaussian.system);
        let batch = |targets: &[usize]| {
            let covariances = gaussian.covariances::<LANES>(targets);
            let mut third = [0.0; LANES];
            vectorised(
                #[inline(always)]
                || {
                    for (row, cumulant) in self.cumulants.iter().enumerate() {
                        let with_row = system.rows.apply_row(row, &covariances);
                        (0..LANES).for_each(|lane| {
                            third[lane] += cumulant * with_row[lane] * with_row[lane] * with_row[lane]
                        });
                    }
                },
            );
            let cross_skewness = |(lane, &target): (usize, &usize)| {
                let variance: f64 =
                    system.target(target).map(|(node, weight)| weight * covariances[node][lane]).sum();
                standardise(third[lane], variance) - self.skewness.get(target).unwrap_or(&0.0)
            };
            targets.iter().enumerate().map(cross_skewness).collect::<Vec<_>>()
        };
        targets.par_chunks(LANES).map(batch).collect::<Vec<_>>().concat()
    }

    /// Each sparse node takes the third cumulant of the rows that name it. A row takes the other rows'
    /// part in proportion to its correlation with the node, cubed. An effect's nodes are named by the
    /// same rows, so the cube roots of their cumulants add.
    fn locally(&self, variances: &[f64]) -> Vec<f64> {
        let (selected, system) = (&self.solved.gaussian.matrix, self.solved.gaussian.system);
        let mut third = vec![0.0; system.pattern.size()];
        for (row, cumulant) in self.cumulants.iter().enumerate() {
            system.rows.node_covariances(selected, row, |node, covariance| {
                third[node] += cumulant * covariance.powi(3)
            });
        }
        let precisions: Vec<f64> = (0..third.len())
            .map(|node| selected[system.pattern.position(node, node)].max(LEAST_NODE_VARIANCE).recip())
            .collect();
        let roots: Vec<f64> = third.iter().map(|third| third.cbrt()).collect();
        let cross_cumulant = |target: usize| {
            if target >= system.rows.len() {
                return system.target(target).map(|(node, weight)| weight * roots[node]).sum::<f64>().powi(3);
            }
            let (own, mut cross) = (self.cumulants.get(target).unwrap_or(&0.0), 0.0);
            system.rows.node_covariances(selected, target, |node, covariance| {
                cross += (covariance * precisions[node]).powi(3) * (third[node] - own * covariance.powi(3));
            });
            cross
        };
        variances
            .par_iter()
            .with_min_len(crate::system::TASK)
            .enumerate()
            .map(|(target, &variance)| standardise(cross_cumulant(target), variance))
            .collect()
    }
}

/// The widest marginals are the most skewed, so the sample is spaced geometrically in the rank of the variance.
fn widest_sample(targets: Range<usize>, variances: &[f64]) -> Vec<usize> {
    let (mut wider, mut sample) = (targets.collect::<Vec<_>>(), Vec::new());
    for left in (0..TESTED).rev() {
        if wider.is_empty() {
            break;
        }
        let rank = ((wider.len() as f64).powf(left as f64 / (left + 1) as f64) as usize).saturating_sub(1);
        sample.push(*wider.select_nth_unstable_by(rank, |&a, &b| variances[b].total_cmp(&variances[a])).1);
        wider.truncate(rank);
    }
    sample
}

fn standardise(third: f64, variance: f64) -> f64 {
    if variance > LEAST_VARIANCE { third / (variance * variance.sqrt()) } else { 0.0 }
}
