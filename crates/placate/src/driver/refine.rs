//! Learns a plan again if the posterior shows that its defaults bind: a mesh or a basis that is too coarse, or a
//! default prior that the data contradict. What the user stated is never changed.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use placate_priors::Statement;

use super::conflict::Tension;
use crate::Result;
use crate::inference::Options;
use crate::inference::fast::{self, Approximation};
use crate::integration::Cloud;
use crate::marginal::{Summary, summarise_draws, summarise_weighted};
use crate::model::Model;
use crate::posterior::Posterior;
use crate::rules::RULES;
use crate::system::System;
use crate::term::{Found, Refinable, Refinements, Shortfall};

/// Enough for a spline's basis to reach its limit.
const MOST_REFITS: usize = 6;

/// The fast answer, on a plan that does not bind it. That method is enough to judge this. An answer that only places
/// the parameters `may_be_rough`.
pub(super) fn approximate(
    mut model: Model,
    options: &Options<'_>,
    may_be_rough: bool,
) -> Result<(Model, Approximation)> {
    let mut refinements = Refinements::default();
    for refits in 0.. {
        let (system, was_cut) = (model.system()?, AtomicBool::new(false));
        let may_widen = model.refinable.is_some() && refits < MOST_REFITS && !may_be_rough;
        // A pass that shows a prior to bind will be made again, so it need not be finished.
        let is_enough = |cloud: &Cloud| {
            let binds = may_widen && !wider_priors(system, &summaries(cloud)).is_empty();
            was_cut.fetch_or(binds, Relaxed);
            binds || may_be_rough
        };
        let fast = fast::approximate_until(system, options, &is_enough)?;
        let Refinements { sizes, defaults } = needed(&model, &fast)?;
        if refits == MOST_REFITS || sizes.is_empty() && defaults.is_empty() {
            let fast = if was_cut.into_inner() { fast::approximate(system, options)? } else { fast };
            return Ok((model, fast));
        }
        // A prior that was widened for one basis need not suit the next.
        if sizes.is_empty() {
            refinements.defaults.extend(defaults);
        } else {
            refinements.defaults.clear();
            refinements.sizes.extend(sizes);
        }
        let (specification, data, library) =
            (model.specification().clone(), model.data().clone(), model.library.clone());
        drop((model, fast));
        model = specification.build_under(&RULES, &refinements, &data, &library)?;
    }
    unreachable!("the last refit returns")
}

fn needed(model: &Model, fast @ Approximation { integral, .. }: &Approximation) -> Result<Refinements> {
    let (Some(parts), system) = (&model.refinable, model.system()?) else {
        return Ok(Refinements::default());
    };
    let z = summaries(&integral.cloud);
    let (means, sds) = if parts.is_empty() { Default::default() } else { fast.row_moments(system) };
    let medians = system.hypers.natural(&z.iter().map(|z| z.q500).collect::<Vec<_>>());
    let findings = Findings { model, system, medians, means: &means, sds: &sds };
    let sizes = parts
        .iter()
        .filter_map(|part| Some((part.at, findings.judge(part, |found| part.resolution.finer(found))?)));
    Ok(Refinements { sizes: sizes.collect(), defaults: wider_priors(system, &z).into_iter().collect() })
}

fn summaries(cloud: &Cloud) -> Vec<Summary> {
    cloud.z.iter().map(|z| summarise_weighted(z, &cloud.weights, |z| z)).collect()
}

/// A remedy for each default prior that the marginals of z contradict.
fn wider_priors(system: &System, z: &[Summary]) -> Vec<(String, Statement)> {
    let defaults = system.hypers.free().zip(z).filter(|(hyper, _)| !hyper.definition.description.stated);
    let remedies = defaults.filter_map(|(hyper, z)| {
        let tension = Tension::new(hyper, [z.q025, z.q500, z.q975]);
        Some((hyper.name().to_owned(), tension.is_conflict().then(|| tension.remedy())??))
    });
    remedies.collect()
}

/// What is wrong with each part that is still too coarse.
pub(super) fn shortfalls(posterior: &Posterior) -> Vec<Shortfall> {
    let model = &*posterior.model;
    let (Some(parts @ [_, ..]), Ok(system)) = (model.refinable.as_deref(), model.system()) else {
        return Vec::new();
    };
    let (means, sds): (Vec<f64>, Vec<f64>) =
        posterior.fitted_rows().iter().map(|row| (row.mean, row.sd)).unzip();
    let findings = Findings { model, system, medians: posterior.medians(), means: &means, sds: &sds };
    let named = |part: &Refinable| {
        let own = findings.judge(part, |found| part.resolution.shortfall(found))?;
        Some(Shortfall { note: format!("{}: {}", model.plan.terms[part.at.0].name, own.note), ..own })
    };
    parts.iter().filter_map(named).collect()
}

/// The free hyperparameters' medians, and the fitted rows' marginals.
struct Findings<'a> {
    model: &'a Model,
    system: &'a System,
    medians: Vec<f64>,
    means: &'a [f64],
    sds: &'a [f64],
}

impl Findings<'_> {
    fn judge<T>(&self, part: &Refinable, judge: impl FnOnce(&Found<'_>) -> T) -> T {
        let (hypers, term) = (&self.system.hypers, &self.model.plan.terms[part.at.0]);
        let reported = hypers.reported(&self.medians);
        let median =
            |name: &str| hypers.names().position(|own| own == name).map_or(f64::NAN, |index| reported[index]);
        let sd = format!("{}.sd", term.name);
        let noise = Some(median("family.sd")).filter(|sd| !sd.is_nan()).unwrap_or(1.0);
        judge(&Found {
            hypers: part.hypers.iter().map(|name| median(name)).collect(),
            sd_per_noise: if term.parts.len() == 1 { part.spread * median(&sd) / noise } else { f64::NAN },
            has_default_sd: hypers
                .sources
                .iter()
                .any(|own| own.name() == sd && !own.definition.description.stated),
            sd_per_row_sd: part.spread * median(&sd) / summarise_draws(&mut self.sds.to_vec()).q500,
            levels: self.model.sets().filter(|set| std::ptr::eq(set.1, term)).map(|set| set.2.len()).sum(),
            residuals: &|| self.residuals(part.multipliers.as_deref()),
        })
    }

    fn residuals(&self, multipliers: Option<&[f64]>) -> Vec<(f64, f64)> {
        let (system, rows) = (self.system, self.system.observations.all());
        let (mut values, mut slopes) = (vec![0.0; rows.len()], vec![0.0; rows.len()]);
        let hypers = system.family_values(&system.hypers.theta(&self.medians));
        system.family.slopes(rows, self.means, hypers, &mut values, &mut slopes);
        slopes
            .iter_mut()
            .zip(multipliers.unwrap_or_default())
            .for_each(|(slope, multiplier)| *slope *= multiplier);
        slopes.into_iter().zip(rows.iter().map(|(_, weight)| weight)).collect()
    }
}
