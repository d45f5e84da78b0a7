//! Predictions of single rows from their marginals, with no Monte Carlo error.

use rayon::prelude::*;

use super::extend::Extended;
use super::{Key, Prediction, Request, Scale};
use crate::Result;
use crate::inference::fast::components;
use crate::math::quadrature::normal_rule;
use crate::posterior::mixture::Shape;
use crate::posterior::{Joint, Posterior, Summary, summarise_mixture};

/// Whether the marginals are mixtures, or known already, and the scale is one monotone function of η.
pub(super) fn suits(posterior: &Posterior, request: &Request<'_>) -> bool {
    let model = &posterior.model;
    let mean_at = |z: &[f64]| request.scale.of(model, 0, 0.3, model.family_values(&model.hypers.values(z)));
    let is_one_function =
        || posterior.points.iter().all(|(_, z)| mean_at(z) == mean_at(&posterior.points[0].1));
    let is_mixture = matches!(posterior.estimate.joint, Joint::Mixture { .. });
    match request.scale {
        Scale::Link => {
            is_mixture
                || (request.exceed.is_none()
                    && request.data.is_none_or(|table| model.has_predictors_of(table)))
        }
        Scale::Mean | Scale::Rate => is_mixture && is_one_function(),
        Scale::Observation => false,
    }
}

pub(super) fn predict(extended: &Extended<'_>, request: &Request<'_>) -> Result<Vec<Prediction>> {
    let (posterior, (table, targets)) = (extended.posterior(), &extended.sets[0]);
    let (model, saved) = (&*posterior.model, &posterior.estimate.targets);
    let is_known = !saved.is_empty() && request.scale == Scale::Link && request.exceed.is_none();
    let components =
        if is_known { Vec::new() } else { components(model, &posterior.point_coordinates(), targets)? };
    let weighted: Vec<_> = posterior.points.iter().map(|point| point.0).zip(&components).collect();
    let links = if saved.is_empty() {
        summarise_mixture(&weighted)
    } else {
        targets.iter().map(|&target| saved[target]).collect()
    };

    let hypers = model.family_values(&model.hypers.values(&posterior.points[0].1));
    let [low, high] = [0.0, 1.0].map(|step| {
        request.scale.of(
            model,
            0,
            f64::from(request.scale == Scale::Rate) * model.exposures[0] + step,
            hypers,
        )
    });
    let rises = high >= low;
    let row = |(row, link): (usize, Summary)| {
        let value = |eta: f64| request.scale.of(model, targets[row], eta, hypers);
        let parts = || {
            weighted.iter().map(|(weight, own)| {
                (weight, own.means[row], own.sds[row], Shape::new(f64::from(own.skewness[row])))
            })
        };
        let mut summary = link;
        if request.scale != Scale::Link {
            let (centre, mut first, mut second) = (value(link.q500), 0.0, 0.0);
            for (weight, mean, sd, shape) in parts() {
                for &(u, ln_weight) in normal_rule((sd / model.family.smoothness(hypers)).min(0.6)).iter() {
                    let (excess, weight) =
                        (value(mean + sd * shape.quantile(u)) - centre, weight * ln_weight.exp());
                    (first, second) = (first + weight * excess, second + weight * excess * excess);
                }
            }
            let (low, high) = if rises { (link.q025, link.q975) } else { (link.q975, link.q025) };
            summary = Summary::new(
                centre + first,
                (second - first * first).max(0.0).sqrt(),
                [value(low), centre, value(high)],
            );
        }
        let exceed = request.exceed.map(|threshold| {
            let (mut low, mut high) = (link.mean - 20.0 * link.sd, link.mean + 20.0 * link.sd);
            for _ in 0..24 {
                let middle = 0.5 * (low + high);
                *(if (value(middle) > threshold) == rises { &mut high } else { &mut low }) = middle;
            }
            let below: f64 = parts()
                .map(|(weight, mean, sd, shape)| weight * shape.cdf_and_pdf((low - mean) / sd.max(1e-100)).0)
                .sum();
            if link.sd > 0.0 {
                if rises { 1.0 - below } else { below }.clamp(0.0, 1.0)
            } else {
                f64::from(summary.q500 > threshold)
            }
        });
        Prediction { key: Key::Row(table.row_numbers()[row]), summary, exceed }
    };
    Ok(links.into_par_iter().enumerate().map(row).collect())
}
