//! Points of a Gaussian likelihood that make no pass over its rows. See "Gaussian rows" in `docs/method.md`.
//!
//! The evidence comes from [sufficient statistics](super::sufficient), and a point finds the marginals of only a few
//! *watched* targets. Those choose the points at which every target's is found afterwards.

use rayon::prelude::*;

use super::evidence::Evidence;
use super::sufficient::Sufficient;
use super::{Conditional, Gaussian, Propagator, Sites, State};
use crate::inference::Progress;
use crate::inference::tolerances::evidence::{ENTRIES_PER_ROW, PER_ENTRY, PER_FLOP};
use crate::inference::tolerances::large::{LEAST_ROW_SHARE, ROWLESS_ROWS, WATCHED};
use crate::integration::{Evaluation, Evaluator, Failure, Integral, Point};
use crate::marginal::{Component, thinned};
use crate::system::System;

/// Whether a model can do without its rows, and they are enough of its work to repay solving at some points twice.
pub(super) fn suits(system: &System) -> bool {
    let System { family, rows, analysis, .. } = system;
    let of_rows = PER_ENTRY * (rows.count() + ENTRIES_PER_ROW * rows.len()) as f64;
    family.is_quadratic()
        && system.hypers.free().next().is_some()
        && rows.len() > ROWLESS_ROWS
        && of_rows > LEAST_ROW_SHARE * PER_FLOP * analysis.factor_flops()
}

/// The sufficient statistics about the mean at z, and the targets to watch.
pub(super) fn reduce(system: &System, z: &[f64]) -> Result<(Sufficient, Vec<usize>), Failure> {
    let (theta, mut gaussian) = (system.hypers.theta_at(z), Gaussian::new(system));
    let (hypers, mut sites) = (system.family_values(&theta), Sites::zeros(system.fitted()));
    sites.expand(system, hypers, &system.offsets[..system.fitted()]);
    gaussian.fit(&system.prior.at(&theta), &sites)?;
    let Gaussian { mut factor, mean, eta, mut matrix, .. } = gaussian;
    let state = State { sites, hypers, power: 1.0, mean, eta, variances: Vec::new() };
    let choose = || {
        factor.invert(&mut matrix);
        watched(system, &Component::gaussian(system, &state.mean, &matrix, &[]))
    };
    Ok(rayon::join(|| Sufficient::new(system, &state), choose))
}

/// Of the fitted rows, the predicted rows, the coefficients and each term's effects: a spread, and those with the
/// extreme means and sds.
fn watched(system: &System, Component { means, sds, .. }: &Component) -> Vec<usize> {
    let effects: Vec<usize> = (system.rows.len() + system.coefficients..system.targets()).collect();
    let term = |target: usize| {
        system.target(target).last().map(|(node, _)| system.firsts.partition_point(|&first| first <= node))
    };
    let mut kinds = vec![
        0..system.fitted(),
        system.fitted()..system.rows.len(),
        system.rows.len()..system.rows.len() + system.coefficients,
    ];
    let is_alike = |&a: &usize, &b: &usize| term(a).zip(term(b)).is_none_or(|(a, b)| a == b);
    kinds.extend(effects.chunk_by(is_alike).map(|own| own[0]..own[0] + own.len()));

    let mut watched = Vec::new();
    for kind in kinds.into_iter().filter(|kind| !kind.is_empty()) {
        // Steps of the golden ratio fall in with no period of the data.
        let place = |k: usize| (k as f64 * 0.5 * (5f64.sqrt() - 1.0)).fract() * kind.len() as f64;
        let count = if kind.start == 0 { WATCHED.0 } else { WATCHED.1 };
        watched.extend((0..count).map(|k| kind.start + place(k) as usize));
        for values in [means, sds] {
            let order = |a: &usize, b: &usize| values[*a].total_cmp(&values[*b]);
            watched.extend(kind.clone().min_by(order).into_iter().chain(kind.clone().max_by(order)));
        }
    }
    watched.sort_unstable();
    watched.dedup();
    watched
}

impl Evidence<'_> {
    /// The point at z, with the marginals of these targets, and a state that has only its mean.
    pub fn evaluate_without_rows(
        &self,
        gaussian: &mut Gaussian<'_>,
        z: &[f64],
        targets: &[usize],
    ) -> Evaluation<Self> {
        self.options.report(Progress::Step);
        let (system, theta) = (self.system, self.system.hypers.theta_at(z));
        let (ln_evidence, gradient) = self.sufficient.wait().solve(gaussian, &theta)?;
        let (value, gradient) = self.with_prior(z, ln_evidence, &gradient);
        let component = Component::of_targets(system, &gaussian.mean, &gaussian.matrix, targets);
        let found = Conditional { component, residual: 0.0, probed_skewness: 0.0, outlier_error: 0.0 };
        let state = State {
            sites: Sites::default(),
            hypers: system.family_values(&theta),
            power: 1.0,
            mean: gaussian.mean.clone(),
            eta: Vec::new(),
            variances: Vec::new(),
        };
        Ok((Point { z: z.to_vec(), value, gradient, correction: 0.0, found }, state))
    }
}

/// Every target's marginal at z.
pub(super) fn component(evaluator: &Evaluator<'_, Evidence<'_>>, z: &[f64]) -> Result<Component, Failure> {
    let Evidence { system, sufficient, options, .. } = evaluator.density;
    evaluator.with_worker(|Propagator { gaussian, .. }| {
        sufficient.wait().solve(gaussian, &system.hypers.theta_at(z))?;
        options.report(Progress::Step);
        Ok(Component::gaussian(system, &gaussian.mean, &gaussian.matrix, &[]))
    })
}

/// Every target's marginals, at as few of the points as keep those of the watched ones.
pub(super) fn mixture(
    evaluator: &Evaluator<'_, Evidence<'_>>,
    Integral { points, .. }: &Integral<Conditional>,
) -> Result<Vec<(f64, Component)>, Failure> {
    let kept =
        thinned(&points.iter().map(|(weight, own)| (*weight, &own.found.component)).collect::<Vec<_>>());
    evaluator.density.options.report(Progress::Stage("summarising", Some(kept.len())));
    kept.into_par_iter()
        .map(|(index, weight)| Ok((weight, component(evaluator, &points[index].1.z)?)))
        .collect()
}
