//! The fast method: expectation propagation for x given θ, inside numerical integration over θ.

use super::coupling::{Coupling, Lent, Probes};
use super::propagation::{Propagator, State};
use super::{Progress, Reporter};
use crate::integration::{Density, Integral, Peak, Point, Pool, explore, find_mode};
use crate::math::{Real, dot};
use crate::model::Model;
use crate::posterior::Component;
use crate::{Error, Result};

/// The movement, in nats, at which sweeps stop. No marginal is then more than √(2·that) sd from the fixed
/// point, and most are far nearer.
const TOLERANCE: f64 = 2e-3;

/// The posterior density of the hyperparameters, in z.
struct Evidence<'m> {
    model: &'m Model,
    reporter: &'m Reporter<'m>,
    /// Set once the mode is known, if the evidence's error varies enough to matter.
    probes: std::sync::OnceLock<Probes>,
}

/// The approximation at one θ.
pub(crate) struct Conditional {
    pub component: Component,
    /// The movement that was left when sweeps stopped.
    pub movement: f64,
    pub state: Option<State>,
}

impl<'m> Density for Evidence<'m> {
    type Worker = Propagator<'m>;
    type Found = Conditional;

    fn worker(&self) -> Propagator<'m> {
        Propagator::new(self.model)
    }

    fn evaluate(
        &self,
        worker: &mut Propagator<'m>,
        z: &[f64],
        from: Option<&Conditional>,
        leads: bool,
    ) -> Option<Point<Conditional>> {
        let hypers = &self.model.hypers;
        let solution = worker.solve(&hypers.values(z), from.and_then(|from| from.state.as_ref()), TOLERANCE);
        self.reporter.step();
        let solution = solution?;
        let correction = self.probes.get().map_or(0.0, |probes| Coupling::new(worker).evidence_error(probes));
        let value = solution.ln_evidence + correction + z.iter().map(|z| z.ln_normal_pdf()).sum::<f64>();
        let gradient =
            hypers.pull_back(z, &solution.gradient).iter().zip(z).map(|(slope, z)| slope - z).collect();
        if std::env::var("TRACE").is_ok() {
            eprintln!(
                "  {leads} z {z:.3?} value {value:.3} corr {correction:.3} g {gradient:.2?} sweeps {}",
                solution.sweeps
            );
        }
        let found = Conditional {
            component: component(worker),
            movement: solution.movement,
            state: leads.then_some(solution.state),
        };
        Some(Point { z: z.to_vec(), value, gradient, correction, found })
    }

    fn unbounded(&self, index: usize, z: f64) -> f64 {
        self.model.hypers.free().nth(index).map_or(z, |hyper| hyper.unbounded(z))
    }
}

/// Every target's marginal under a solution, with only the rows' own skewness.
fn component(solved: &Propagator<'_>) -> Component {
    let (gaussian, model) = (&solved.gaussian, solved.gaussian.model);
    let (mut means, mut variances) = (vec![0.0; model.targets()], solved.variances.clone());
    model.evaluate(&gaussian.mean, &mut means);
    variances.resize(model.targets(), 0.0);
    let (predicted, summaries) = variances[model.fitted()..].split_at_mut(model.rows.len() - model.fitted());
    model.rows.variances(&gaussian.matrix, model.fitted(), predicted);
    model.summaries.variances(&gaussian.matrix, 0, summaries);
    let mut skewness: Vec<f32> = solved.skewness().iter().map(|&skewness| skewness as f32).collect();
    skewness.resize(model.targets(), 0.0);
    Component {
        means,
        sds: variances.into_iter().map(|variance| variance.max(0.0).sqrt()).collect(),
        skewness,
    }
}

/// The fast method's result, with what the self-check needs.
pub(crate) struct Approximation {
    pub integral: Integral<Conditional>,
    pub lent: Lent,
}

pub(super) fn approximate(model: &Model, reporter: &Reporter<'_>) -> Result<Approximation> {
    let evidence = Evidence { model, reporter, probes: std::sync::OnceLock::new() };
    let pool = Pool::new(&evidence);
    let unreachable = || {
        Error::failure("the posterior cannot be computed in floating point at any starting value")
            .help("look for extreme values in the data, offsets or priors")
    };
    reporter.stage(Progress::Searching);
    let start: Vec<f64> = model.hypers.free().map(|hyper| hyper.start()).collect();
    let medians = vec![0.0; start.len()];
    let Peak { point, curvature } = find_mode(&pool, &[start, medians], None).ok_or_else(unreachable)?;

    let (point, lent) = pool
        .with_worker(|worker| {
            if model.family.is_quadratic() {
                return Some((point, Lent { skewness: vec![0.0; model.targets()], error: 0.0 }));
            }
            let mut point = evidence.evaluate(worker, &point.z, Some(&point.found), true)?;
            let coupling = Coupling::new(worker);
            let probes = coupling.choose_probes();
            point.correction = coupling.evidence_error(&probes);
            point.value += point.correction;
            evidence.probes.get_or_init(|| probes);
            let variances: Vec<f64> = point.found.component.sds.iter().map(|sd| sd * sd).collect();
            Some((point, coupling.lent(&variances)))
        })
        .ok_or_else(unreachable)?;
    let central_sds = point.found.component.sds.clone();

    reporter.stage(Progress::Integrating);
    let mut integral = explore(&pool, Peak { point, curvature });
    for (_, Point { found: Conditional { component, .. }, .. }) in &mut integral.points {
        // Skewness grows with a marginal's width, and vanishes with it.
        for ((skewness, sd), (lent, central)) in
            component.skewness.iter_mut().zip(&component.sds).zip(lent.skewness.iter().zip(&central_sds))
        {
            *skewness += (lent * (sd / central).min(1.5)) as f32;
        }
    }
    let _ = dot;
    Ok(Approximation { integral, lent })
}
