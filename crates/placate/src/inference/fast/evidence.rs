//! The posterior density of the hyperparameters, as integration sees it.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::coupling::{Coupling, CrossSkewness, Probes};
use super::frozen::Frozen;
use super::secondary::{Lines, RowsByNode, SecondaryMode};
use super::sufficient::Sufficient;
use super::{Propagator, Shortcuts, State};
use crate::inference::tolerances::check::PER_KURTOSIS;
use crate::inference::tolerances::evidence::*;
use crate::inference::tolerances::large;
use crate::inference::{Options, Progress};
use crate::integration::{Cloud, Density, Evaluation, Evaluator, Failure, Point, Proxy, Slope};
use crate::marginal::Component;
use crate::math::{Real, add_scaled};
use crate::system::System;

/// The approximation at one θ.
#[derive(Clone)]
pub(crate) struct Conditional {
    pub component: Component,
    /// The residual, in nats, when sweeps stopped; 0 if that was within their tolerance.
    pub residual: f64,
    /// The largest cross skewness of any probe.
    pub probed_skewness: f64,
    /// The error, in sds, that heavy tails and secondary modes may cause.
    pub outlier_error: f64,
}

/// What is found at the mode of z alone.
pub(super) struct Central {
    pub cross_skewness: CrossSkewness,
    /// Each target's.
    pub sds: Vec<f64>,
    pub secondary_modes: Vec<SecondaryMode>,
}

/// A correction to the evidence at any z, with its gradient.
pub(super) type KnownCorrection<'a> = &'a (dyn Fn(&[f64]) -> (f64, Vec<f64>) + Sync);

/// The density in z.
pub(super) struct Evidence<'m> {
    pub system: &'m System,
    pub options: &'m Options<'m>,
    pub shortcuts: Shortcuts<'m>,
    /// As [`Propagator::power`].
    pub power: f64,
    /// For finding secondary modes, unless the likelihood is log-concave and has none.
    pub rows: Option<&'m RowsByNode>,
    /// Chosen once the mode is known, if they matter.
    pub probes: OnceLock<Probes>,
    /// Stands in for them.
    pub known_correction: Option<KnownCorrection<'m>>,
    /// Those of a Gaussian likelihood, if its points are rowless.
    pub sufficient: OnceLock<Sufficient>,
    /// The only targets whose marginals a point finds, if it is [rowless](super::rowless).
    pub watched: Option<Vec<usize>>,
    pub trial: Trial,
}

/// A search that is given up at the first point that fails, does not settle, or leaves a cavity improper.
#[derive(Default)]
pub(super) struct Trial {
    is_running: AtomicBool,
    has_failed: AtomicBool,
}

impl Trial {
    pub fn run<T>(&self, search: impl FnOnce() -> T) -> Option<T> {
        self.is_running.store(true, Relaxed);
        let found = search();
        self.is_running.store(false, Relaxed);
        (!self.has_failed.load(Relaxed)).then_some(found)
    }
}

/// How many points take a few seconds.
pub(super) fn affordable(system: &System) -> usize {
    affordable_with(system, system.rows.count() + ENTRIES_PER_ROW * system.rows.len())
}

/// The same for points that work on so many entries besides the factor's.
fn affordable_with(System { analysis, .. }: &System, entries: usize) -> usize {
    let entries = analysis.factor_count() + entries;
    (AFFORDABLE / (PER_FLOP * analysis.factor_flops() + PER_ENTRY * entries as f64)) as usize
}

impl<'m> Evidence<'m> {
    /// Of whole likelihoods, with no correction yet.
    pub fn new(system: &'m System, options: &'m Options<'m>, shortcuts: Shortcuts<'m>) -> Self {
        let (probes, sufficient, watched, trial) = Default::default();
        Self {
            system,
            options,
            shortcuts,
            power: 1.0,
            rows: None,
            probes,
            known_correction: None,
            sufficient,
            watched,
            trial,
        }
    }

    /// Chooses the probes at the mode, and corrects its evidence by them.
    pub fn correct(
        &self,
        evaluator: &Evaluator<'_, Self>,
        mode: &mut Point<Conditional>,
    ) -> Result<Central, Failure> {
        if self.system.family.is_quadratic() {
            let cross_skewness = CrossSkewness { values: vec![0.0; self.system.targets()], error: 0.0 };
            return Ok(Central {
                cross_skewness,
                sds: mode.found.component.sds.clone(),
                secondary_modes: Vec::new(),
            });
        }
        evaluator.with_worker(|solved| {
            *mode = evaluator.evaluate(solved, &mode.z, 0.0)?.0;
            let coupling = Coupling::new(solved);
            if self.probes.get().is_none() && !self.is_rough() {
                self.choose_probes(&coupling, mode);
            }
            let (theta, sds) = (&self.system.hypers.theta_at(&mode.z), mode.found.component.sds.clone());
            let secondary_modes =
                self.rows.map_or(Vec::new(), |rows| Lines { solved, theta, rows }.secondary_modes());
            Ok(Central { cross_skewness: coupling.cross_skewness(&sds), sds, secondary_modes })
        })
    }

    fn choose_probes(&self, coupling: &Coupling<'_, '_>, mode: &mut Point<Conditional>) {
        let probes = coupling.choose_probes();
        let (correction, skewness) = coupling.evidence_correction(&probes);
        mode.found.probed_skewness = skewness;
        let is_slight =
            correction.abs() < large::SLIGHT_CORRECTION && skewness < large::SLIGHT_CROSS_SKEWNESS;
        if !(self.shortcuts.drops_probes && is_slight) {
            (mode.correction, mode.value) = (correction, mode.value + correction);
            self.probes.get_or_init(|| probes);
        }
    }

    /// From the log evidence and its gradient in θ, the log density and its gradient in z.
    pub fn with_prior(&self, z: &[f64], ln_evidence: f64, gradient: &[f64]) -> (f64, Vec<f64>) {
        let (correction, mut slopes) =
            self.known_correction.map_or((0.0, vec![0.0; z.len()]), |known| known(z));
        add_scaled(&mut slopes, 1.0, &self.system.hypers.pull_back(z, gradient));
        add_scaled(&mut slopes, -1.0, z);
        (ln_evidence + correction + z.iter().map(|z| z.ln_normal_pdf()).sum::<f64>(), slopes)
    }

    fn outlier_error(&self, solved: &Propagator<'_>, theta: &[f64]) -> f64 {
        let error = |rows| Lines { solved, theta, rows }.error().max(PER_KURTOSIS * solved.kurtosis_gap);
        self.rows.filter(|_| !self.is_rough()).map_or(0.0, error)
    }
}

impl<'m> Density for Evidence<'m> {
    type Worker = Propagator<'m>;
    type Found = Conditional;
    type Start = State;

    fn worker(&self) -> Propagator<'m> {
        Propagator::new(self.system, self.power)
    }

    fn evaluate(
        &self,
        worker: &mut Propagator<'m>,
        z: &[f64],
        from: &[(f64, &State)],
        tolerance: f64,
    ) -> Evaluation<Self> {
        if self.trial.has_failed.load(Relaxed) {
            return Err(Failure::Unconverged);
        }
        if let Some(watched) = &self.watched {
            return self.evaluate_without_rows(&mut worker.gaussian, z, watched);
        }
        let (hypers, tolerance) = (&self.system.hypers, self.shortcuts.tolerance.max(tolerance));
        let theta = hypers.theta_at(z);
        let warm = State::blend(from, self.system.family_values(&theta));
        let solution = worker.solve(&theta, warm.as_deref(), tolerance);
        self.options.report(Progress::Step);
        let is_sound =
            || solution.as_ref().is_ok_and(|own| own.residual < tolerance) && worker.has_proper_cavities();
        if self.trial.is_running.load(Relaxed) && !is_sound() {
            self.trial.has_failed.store(true, Relaxed);
        }
        let solution = solution?;
        let (correction, probed_skewness) =
            self.probes.get().map_or((0.0, 0.0), |probes| Coupling::new(worker).evidence_correction(probes));
        let (value, gradient) = self.with_prior(z, solution.ln_evidence + correction, &solution.gradient);
        let residual = if solution.residual < tolerance { 0.0 } else { solution.residual };
        let found = Conditional {
            component: worker.component(),
            residual,
            probed_skewness,
            outlier_error: self.outlier_error(worker, &theta),
        };
        Ok((Point { z: z.to_vec(), value, gradient, correction, found }, solution.state))
    }

    fn slope(
        &self,
        worker: &mut Propagator<'m>,
        z: &[f64],
        from: Option<&State>,
    ) -> Result<Slope<State>, Failure> {
        if self.watched.is_some() {
            let (Point { value, gradient, .. }, start) =
                self.evaluate_without_rows(&mut worker.gaussian, z, &[])?;
            return Ok(Slope { value, gradient, start });
        }
        self.options.report(Progress::Step);
        let solution = worker.solve(&self.system.hypers.theta_at(z), from, self.shortcuts.tolerance)?;
        let (value, gradient) = self.with_prior(z, solution.ln_evidence, &solution.gradient);
        Ok(Slope { value, gradient, start: solution.state })
    }

    fn proxy_points(&self) -> Option<usize> {
        let System { family, family_hypers, analysis, .. } = self.system;
        let has_proxy = family.is_quadratic() || family_hypers.len() <= 1 && self.rows.is_none();
        let entries = analysis.factor_count() + ENTRIES_PER_HYPER * self.system.hypers.entries.len();
        let cost = PER_FLOP * analysis.factor_flops() + PER_PROXY_ENTRY * entries as f64;
        (has_proxy && analysis.factor_count() <= LARGEST_PROXY).then_some((AFFORDABLE / cost) as usize)
    }

    fn proxy(&self, mode: &[f64], sds: &[f64], start: &State) -> Option<Box<dyn Proxy + '_>> {
        let sufficient =
            self.sufficient.get().cloned().unwrap_or_else(|| Sufficient::new(self.system, start));
        let (System { family, family_hypers, .. }, frozen) = (self.system, Frozen::new(self, sufficient));
        let is_scaled = !family.is_quadratic() && !family_hypers.is_empty();
        Some(Box::new(if is_scaled { frozen.dispersed(self, mode, start, *sds.last()?)? } else { frozen }))
    }

    /// A quadratic likelihood's sites need no start.
    fn remembered(&self) -> usize {
        let [fewest, most] = REMEMBERED_TARGETS.map(|total| total / self.system.targets());
        if self.system.family.is_quadratic() { 1 } else { REMEMBERED.0.clamp(fewest, most).max(REMEMBERED.1) }
    }

    fn affordable(&self) -> usize {
        match &self.watched {
            Some(watched) => {
                affordable_with(self.system, self.system.pattern.count() + ENTRIES_PER_ROW * watched.len())
            }
            None => affordable(self.system),
        }
    }

    fn is_enough(&self, cloud: &Cloud) -> bool {
        (self.shortcuts.is_enough)(cloud)
    }

    fn is_rough(&self) -> bool {
        self.power < 1.0
    }

    fn reported(&self, index: usize, z: f64) -> f64 {
        self.system.hypers.free().nth(index).map_or(z, |hyper| hyper.at(z).0)
    }

    fn unbounded(&self, index: usize, z: f64) -> f64 {
        self.system.hypers.free().nth(index).map_or(z, |hyper| hyper.unbounded(z))
    }
}
