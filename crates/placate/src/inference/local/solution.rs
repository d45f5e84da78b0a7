//! What the clusters change at one θ.
//!
//! A standardised target is cᵀu for a cluster's directions, plus what is independent of them. Clusters are nearly
//! independent of each other, so each adds to the target's cumulants what it changes in those of cᵀu.

use rayon::prelude::*;

use super::clusters::Clusters;
use super::directions::Directions;
use super::interplay::interplay_error;
use super::sample::Sample;
use crate::family::Hypers;
use crate::inference::fast::{Coupling, LANES, Marginals, Probes, Propagator};
use crate::inference::tolerances::check::PER_SKEWNESS_ERROR;
use crate::inference::tolerances::local::*;
use crate::marginal::{SCORES, Shape, apparent_skewness, kurtosis, summarise_weighted};
use crate::math::{add_scaled, dot, largest, vectorised};

/// The corrected posterior of x at one θ.
pub(super) struct Solution {
    /// Each target's shift in the Gaussian's sds, the log of the factor by which that sd changes, and its skewness.
    pub targets: Vec<[f64; 3]>,
    /// log p(y | θ) less propagation's evidence, and the part of that which is only of first order.
    pub correction: f64,
    pub first_order: f64,
    /// The sds by which the samples may leave a target out.
    pub error: f64,
    /// If they were asked for.
    pub shapes: Shapes,
}

/// How the targets differ from their lognormals.
#[derive(Default)]
pub(super) struct Shapes {
    /// The sds to add to each quantile of a target that one cluster dominates.
    pub offsets: Vec<(usize, [f64; 3])>,
    /// The largest gap in kurtosis that those do not allow for.
    pub gap: f64,
}

/// What is fixed at the mode of z.
pub(super) struct Corrector {
    pub clusters: Clusters,
    cluster_of: Vec<Option<usize>>,
    /// For the rows that are in no cluster: their probes, and the skewness that they give to each target where it has `sds`.
    probes: Probes,
    cross_skewness: Vec<f64>,
    sds: Vec<f64>,
    /// Each target's [interplay](super::interplay).
    interplay: Vec<f64>,
    /// The sds by which those two, which are only the first terms of their series, may leave a target out.
    pub error: f64,
    /// The members that every sample can afford.
    fewest: usize,
}

/// Sums over clusters. Cumulants are in the sds of the Gaussian.
struct Totals {
    /// The slope that each fitted row's site would need, to give x its mean.
    pulls: Vec<f64>,
    /// Each target's change in variance, its third and fourth cumulants, and the third from its own cluster.
    cumulants: Vec<[f64; 4]>,
    /// The log of the clusters' masses, less half their squared means.
    ln_mass: f64,
    error: f64,
    shortfall: f64,
    /// Each with the gap in kurtosis that it allows for.
    offsets: Vec<(usize, [f64; 3], f64)>,
}

/// One θ, and whether the targets' shapes are wanted there.
#[derive(Clone, Copy)]
struct Request<'a, 'm> {
    solved: &'a Propagator<'m>,
    hypers: Hypers,
    sds: &'a [f64],
    with_shapes: bool,
}

impl Corrector {
    /// For so many `solutions`.
    pub fn new(solved: &Propagator<'_>, solutions: usize) -> Self {
        let (clusters, interplay) = Clusters::find(solved);
        let (cluster_of, sds) = (clusters.of_rows(solved.gaussian.system.targets()), solved.component().sds);
        let rest = Coupling::of_rows(solved, |row| cluster_of[row].is_none());
        let (probes, cross) = (rest.choose_probes(), rest.cross_skewness(&sds));
        let error = interplay_error(&interplay) + PER_SKEWNESS_ERROR * cross.error;
        let affordable = CHEAP_MEMBERS / (solutions * (clusters.rows() + 1));
        let fewest = 1 << affordable.clamp(FEWEST_MEMBERS, MOST_MEMBERS / 4).ilog2();
        Self { clusters, cluster_of, probes, cross_skewness: cross.values, sds, interplay, error, fewest }
    }

    /// Corrects a solution that has settled tightly.
    pub fn correct(&self, solved: &Propagator<'_>, theta: &[f64], with_shapes: bool) -> Solution {
        let (system, mut component) = (solved.gaussian.system, solved.component());
        let request =
            Request { solved, hypers: system.family_values(theta), sds: &component.sds, with_shapes };
        let totals = self.totals(request);
        let mut shifts = vec![0.0; system.targets()];
        system.apply(&solved.gaussian.moved_by(&totals.pulls), &mut shifts);

        // The clusters' means move each other by half the shift's squared length in H, less their own.
        let exact = totals.ln_mass + 0.5 * dot(&totals.pulls, &shifts) - self.ln_masses_alone(request);
        let first_order = self.first_order(solved, &totals);

        component
            .skewness
            .iter_mut()
            .zip(&self.cluster_of)
            .filter(|own| own.1.is_some())
            .for_each(|own| *own.0 = 0.0);
        component.add_cross_skewness(&self.cross_skewness, &self.sds);
        let (mut gaps, mut targets) = (Vec::new(), Vec::new());
        for (target, &[change, third, fourth, _]) in totals.cumulants.iter().enumerate() {
            let (rest, variance) = (
                f64::from(component.skewness[target]),
                (1.0 + change + self.interplay[target]).max(LEAST_VARIANCE),
            );
            let (skewness, excess) =
                ((third + rest) / variance.powf(1.5), (fourth + kurtosis(rest)) / variance.powi(2));
            let shift = shifts[target] / component.sds[target].max(f64::MIN_POSITIVE);
            targets.push([shift, 0.5 * variance.ln(), apparent_skewness(skewness, excess)]);
            gaps.push(excess - kurtosis(skewness));
        }
        totals.offsets.iter().for_each(|&(target, _, allowed)| gaps[target] -= allowed);
        let shapes = Shapes {
            offsets: totals.offsets.into_iter().map(|(target, offsets, _)| (target, offsets)).collect(),
            gap: largest(gaps.iter().map(|gap| gap.abs())),
        };
        let error = PER_SAMPLING_ERROR[usize::from(totals.error > SAMPLING_ERROR)] * totals.error
            + PER_SHORTFALL * totals.shortfall;
        Solution { targets, correction: exact + first_order, first_order, error, shapes }
    }

    /// The part of propagation's evidence that the clusters' masses replace.
    fn ln_masses_alone(&self, Request { solved, hypers, .. }: Request<'_, '_>) -> f64 {
        let (system, sites) = (solved.gaussian.system, &solved.fitted_sites);
        let marginals = Marginals {
            system,
            hypers,
            power: 1.0,
            sites,
            means: &solved.gaussian.eta,
            variances: &solved.variances,
        };
        let (rows, constants) =
            (marginals.expectations(), system.family.ln_constants(system.observations.all(), hypers));
        self.clusters.0.iter().flatten().map(|&row| rows[row][0] - constants[row]).sum()
    }

    /// Σ γᵢγⱼρᵢⱼ³/6 over the pairs of rows that do not share a cluster.
    fn first_order(&self, solved: &Propagator<'_>, totals: &Totals) -> f64 {
        let rows = solved.skewness().iter().zip(&totals.cumulants).zip(&self.cluster_of);
        let of_clusters = rows.map(|((own, [_, third, _, inner]), cluster)| {
            own * (third - inner) / if cluster.is_some() { 12.0 } else { 6.0 }
        });
        let rest = Coupling::of_rows(solved, |row| self.cluster_of[row].is_none());
        of_clusters.sum::<f64>() + rest.evidence_correction(&self.probes).0
    }

    fn totals(&self, request: Request<'_, '_>) -> Totals {
        let (system, batches) = (request.solved.gaussian.system, self.clusters.batches());
        let part = |part: usize| {
            let (pulls, cumulants) = (vec![0.0; system.fitted()], vec![[0.0; 4]; system.targets()]);
            let mut totals =
                Totals { pulls, cumulants, ln_mass: 0.0, error: 0.0, shortfall: 0.0, offsets: Vec::new() };
            (part..batches).step_by(PARTS).for_each(|batch| self.add(request, batch, &mut totals));
            totals
        };
        let parts: Vec<Totals> = (0..batches.clamp(1, PARTS)).into_par_iter().map(part).collect();
        let sum = parts.into_iter().reduce(|mut sum, part| {
            add_scaled(&mut sum.pulls, 1.0, &part.pulls);
            add_scaled(sum.cumulants.as_flattened_mut(), 1.0, part.cumulants.as_flattened());
            sum.offsets.extend(part.offsets);
            Totals {
                ln_mass: sum.ln_mass + part.ln_mass,
                error: sum.error.max(part.error),
                shortfall: sum.shortfall.max(part.shortfall),
                ..sum
            }
        });
        sum.expect("there is one part at least")
    }

    /// Adds a batch of clusters.
    fn add(&self, request: Request<'_, '_>, batch: usize, totals: &mut Totals) {
        let Request { solved, hypers, sds, with_shapes } = request;

        let (directions, covariances) = Directions::find(solved, &self.clusters, batch);
        totals.shortfall = largest(directions.iter().map(Directions::shortfall)).max(totals.shortfall);
        let fewest = if with_shapes { SHAPE_MEMBERS.max(self.fewest) } else { self.fewest };
        let samples: Vec<Sample> =
            directions.iter().map(|own| Sample::new(solved, hypers, own, fewest)).collect();
        let changes = totals.add_moments(&directions, &samples);

        let (system, mut c) = (solved.gaussian.system, vec![[0.0; LANES]; covariances.len()]);
        let mut own_c = Vec::new();
        vectorised(
            #[inline(always)]
            || {
                for (target, cumulants) in
                    totals.cumulants.iter_mut().enumerate().filter(|own| sds[own.0] > 0.0)
                {
                    let (mut change, mut squares, per_sd) = ([0.0; LANES], [0.0; LANES], sds[target].recip());
                    for (later, (covariances, changes)) in covariances.iter().zip(&changes).enumerate() {
                        let own =
                            system.apply_target(target, covariances).map(|covariance| covariance * per_sd);
                        c[later] = own;
                        for (earlier, changes) in c.iter().zip(changes) {
                            (0..LANES)
                                .for_each(|lane| change[lane] += own[lane] * earlier[lane] * changes[lane]);
                        }
                        (0..LANES).for_each(|lane| squares[lane] += own[lane] * own[lane]);
                    }
                    cumulants[0] += change.iter().sum::<f64>();
                    for (lane, sample) in samples.iter().enumerate().filter(|own| squares[own.0] > NEAR) {
                        own_c.clear();
                        own_c.extend(c.iter().map(|c| c[lane]));
                        let [third, fourth] = sample.cumulants(&own_c);
                        let is_own = self.cluster_of[target] == Some(directions[lane].index);
                        add_scaled(
                            &mut cumulants[1..],
                            1.0,
                            &[third, fourth, if is_own { third } else { 0.0 }],
                        );
                        if with_shapes && squares[lane] > DOMINANT {
                            let variance = (1.0 + change[lane]).max(LEAST_VARIANCE);
                            let shape = [third / variance.powf(1.5), fourth / variance.powi(2)];
                            totals.offsets.extend(offsets(sample, &own_c, target, shape));
                        }
                    }
                }
            },
        );
    }
}

impl Totals {
    /// Adds the clusters' masses and means. Returns their changes in covariance as a lower triangle, with those off
    /// the diagonal doubled.
    fn add_moments(&mut self, clusters: &[Directions<'_>], samples: &[Sample]) -> Vec<Vec<[f64; LANES]>> {
        let most = clusters.iter().map(|own| own.loadings.len()).max().unwrap_or(0);
        let mut changes: Vec<_> = (1..=most).map(|count| vec![[0.0; LANES]; count]).collect();
        for (lane, (cluster, sample)) in clusters.iter().zip(samples).enumerate() {
            // The mean slopes give the mean in every direction, even those too slight to sample, whose shifts add up over
            // many clusters. In the rest, the sample's own mean has less noise.
            let mean = sample.mean();
            for ((&row, slope), sd) in cluster.rows.iter().zip(&sample.slopes).zip(&cluster.sds) {
                self.pulls[row] += slope / sd;
            }
            let changes_in_mean =
                mean.iter().zip(&cluster.loadings).map(|(mean, loading)| mean - dot(loading, &sample.slopes));
            cluster.add_pulls(changes_in_mean, &mut self.pulls);
            self.ln_mass += sample.ln_mass - 0.5 * dot(&mean, &mean);
            self.error = self.error.max(sample.error);
            for (later, changes) in changes.iter_mut().enumerate().take(mean.len()) {
                for (earlier, change) in changes.iter_mut().enumerate() {
                    change[lane] = sample.covariance_change(&mean, later, earlier)
                        * if earlier < later { 2.0 } else { 1.0 };
                }
            }
        }
        changes
    }
}

/// How far the quantiles of cᵀu and independent noise are from their lognormal's, unless that is plainly near.
fn offsets(
    sample: &Sample,
    c: &[f64],
    target: usize,
    [skewness, excess]: [f64; 2],
) -> Option<(usize, [f64; 3], f64)> {
    let gap = excess - kurtosis(skewness);
    (gap.abs() > IRREGULAR).then(|| {
        let values = sample.along(c);
        let (own, shape) = (
            summarise_weighted(&values, &sample.weights, |value| value),
            Shape::new(apparent_skewness(skewness, excess)),
        );
        let quantiles = [own.q025, own.q500, own.q975];
        (target, std::array::from_fn(|k| (quantiles[k] - own.mean) / own.sd - shape.quantile(SCORES[k])), gap)
    })
}
