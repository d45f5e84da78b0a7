//! Priors that the data contradict.
//!
//! In z the prior is standard normal. If the posterior there is N(m, s²), the data alone would put z at m/(1 − s²),
//! which is m/√(1 − s²) sds from where the prior expects them (Box, 1980).

use placate_priors::{Claim, Event, Kind, Statement, number, rounded, sd_for_edf};

use super::refine;
use crate::inference::Options;
use crate::marginal::{Summary, summarise_draws};
use crate::plan::{Coefficient, Hyperparameter, Specification};
use crate::posterior::{Conflict, Posterior};
use crate::rules::RULES;

/// The sds from the prior's expectation at which the data contradict it. Under the prior, 1 in 200 is so far on one side.
const SURPRISING: f64 = 2.6;
/// The same for a slope, which has two sides.
const SURPRISING_SLOPE: f64 = 3.0;
/// The least shift, in posterior sds, that makes a prior matter.
const PULL: f64 = 0.4;
/// The least that 1 − s² is taken to be, for a hyperparameter and for a slope, since s is only so well known.
const LEAST_LEARNT: [f64; 2] = [0.25, 0.02];
/// The width of a normal distribution's 95% interval, in sds.
const WIDTH: f64 = 3.92;

/// The share of its prior's sd that a parameter must keep, and the least z of an sd, for that prior to be suspected.
const SUSPECT: (f64, f64) = (0.7, -0.3);

impl Posterior {
    /// The conflicts that show in this posterior. A default is not blamed while a stated prior is at fault.
    pub(crate) fn with_conflicts(self, hidden: Vec<Conflict>) -> Self {
        let slopes = self.model.plan.fixed.coefficients.iter().zip(self.coefficients());
        let slopes = slopes.filter_map(|(coefficient, (_, summary))| {
            let prior = StatedNormal::of(coefficient)?;
            prior.conflict(prior.data_alone(summary), summary)
        });
        let mut conflicts: Vec<Conflict> =
            slopes.chain(self.tensions().filter_map(|own| own.conflict())).collect();
        conflicts.retain(|own| hidden.iter().all(|other| other.parameter != own.parameter));
        conflicts.extend(hidden);
        let is_stated = |conflict: &Conflict| {
            self.model.priors().any(|prior| prior.stated && prior.parameter == conflict.parameter)
        };
        if conflicts.iter().any(is_stated) {
            conflicts.retain(is_stated);
        }
        Self { conflicts, ..self }
    }

    /// The conflicts that another parameter has absorbed, as noise does the groups that a prior forbids. They leave a
    /// parameter at its prior, so the model is fitted again without each stated prior that the data seem not to move.
    pub(super) fn hidden_conflicts(&self, options: &Options<'_>) -> Vec<Conflict> {
        let (model, specification) = (&*self.model, self.model.specification());
        let slopes = model.plan.fixed.coefficients.iter().zip(self.coefficients());
        let slopes =
            slopes.filter_map(|(coefficient, (_, summary))| Some((StatedNormal::of(coefficient)?, summary)));
        let slopes: Vec<_> =
            slopes.filter(|(prior, summary)| summary.sd > SUSPECT.0 * prior.law.sd).collect();
        let sds: Vec<Tension<'_>> = self.tensions().filter(Tension::is_suspect).collect();
        let suspects: Vec<&str> = slopes
            .iter()
            .map(|own| own.0.written)
            .chain(sds.iter().map(|own| own.hyper.definition.written.text()))
            .collect();
        if suspects.is_empty() || model.refinable.is_none() {
            return Vec::new();
        }
        let priors =
            specification.priors.iter().filter(|text| !suspects.contains(&text.as_str())).cloned().collect();
        let freed = Specification { priors, ..specification.clone() }.build(model.data(), model.graphs());
        let Ok((freed, fast)) = freed.and_then(|freed| refine::approximate(freed, options, true)) else {
            return Vec::new();
        };
        let Ok(estimate) = freed.system().map(|system| fast.estimate(system)) else { return Vec::new() };
        let found = |name: &str| {
            let hypers = freed.plan.hypers.names().zip(&estimate.hypers);
            freed.coefficients(&estimate.targets).chain(hypers).find(|own| own.0 == name).map(|own| *own.1)
        };
        let of_slopes = slopes.iter().filter_map(|(prior, summary)| {
            let free = found(prior.name)?;
            prior.conflict((free.mean, free.sd), *summary)
        });
        of_slopes.chain(sds.iter().filter_map(|own| own.conflict_with(found(own.subject())?))).collect()
    }

    fn tensions(&self) -> impl Iterator<Item = Tension<'_>> {
        self.model.plan.hypers.free().zip(&self.estimate.joint.hypers).map(|(hyper, samples)| {
            let Summary { q025, q500, q975, .. } = summarise_draws(&mut samples.clone());
            Tension::new(hyper, [q025, q500, q975].map(|value| hyper.standard(value)))
        })
    }
}

impl Conflict {
    fn new(parameter: &str, prior: &str, data_are_higher: bool, statement: String) -> Self {
        let way = if data_are_higher { "down" } else { "up" };
        let text = format!(
            "The prior `{prior}` and the data disagree, and the prior pulls {parameter} {way}. Unless you are sure of it, use `{statement}`."
        );
        Self { parameter: parameter.to_owned(), statement, text }
    }
}

/// A coefficient's stated prior.
struct StatedNormal<'a> {
    name: &'a str,
    written: &'a str,
    law: placate_priors::Coefficient,
}

impl<'a> StatedNormal<'a> {
    fn of(Coefficient { description, .. }: &'a Coefficient) -> Option<Self> {
        let written = description.statement.as_ref()?;
        Some(Self {
            name: &description.parameter,
            written,
            law: Statement::parse(written).ok()?.normal().ok()?,
        })
    }

    /// The mean and sd that are left when this prior is divided out of a posterior.
    fn data_alone(&self, posterior: Summary) -> (f64, f64) {
        let learnt = (1.0 - (posterior.sd / self.law.sd).powi(2)).max(LEAST_LEARNT[1]);
        (self.law.mean + (posterior.mean - self.law.mean) / learnt, posterior.sd / learnt.sqrt())
    }

    fn conflict(&self, (mean, sd): (f64, f64), posterior: Summary) -> Option<Conflict> {
        let gap = mean - self.law.mean;
        let is_conflict = gap.abs() > SURPRISING_SLOPE * sd.hypot(self.law.sd)
            && (mean - posterior.mean).abs() > PULL * posterior.sd;
        let statement = format!(
            "{} ~ normal({}, {})",
            quoted(self.name),
            number(self.law.mean),
            rounded(3.0 * gap.abs(), 1)
        );
        is_conflict.then(|| Conflict::new(self.name, self.written, gap > 0.0, statement))
    }
}

fn quoted(name: &str) -> String {
    if name.chars().all(|c| c.is_alphanumeric() || "._".contains(c)) {
        name.to_owned()
    } else {
        format!("`{name}`")
    }
}

/// A hyperparameter's posterior beside its prior.
pub(super) struct Tension<'a> {
    hyper: &'a Hyperparameter,
    /// The 2.5%, 50% and 97.5% quantiles of z.
    z: [f64; 3],
}

impl<'a> Tension<'a> {
    pub fn new(hyper: &'a Hyperparameter, z: [f64; 3]) -> Self {
        Self { hyper, z }
    }

    pub fn is_conflict(&self) -> bool {
        let [low, m, high] = self.z;
        let s = (high - low) / WIDTH;
        let learnt = (1.0 - s * s).max(LEAST_LEARNT[0]);
        m.abs() / learnt.sqrt() > SURPRISING && m.abs() * s / learnt > PULL && !self.is_towards_base()
    }

    /// A PC prior's density is level near its base model, so however little mass it has there, it does not pull.
    fn is_towards_base(&self) -> bool {
        let Claim::Chance { event: Event::Above(_) | Event::Below(_), .. } =
            self.hyper.definition.resolved.claim()
        else {
            return false;
        };
        let base_is_high = match &self.hyper.kind {
            Kind::Share(split) => split.base() == 1.0,
            kind => matches!(
                kind,
                Kind::Precision | Kind::Range { .. } | Kind::Dof | Kind::GammaShape | Kind::Correlation
            ),
        };
        base_is_high == (self.z[1] > 0.0)
    }

    fn conflict(&self) -> Option<Conflict> {
        let statement = self.is_conflict().then(|| self.remedy())??;
        Some(Conflict::new(
            self.hyper.name(),
            self.hyper.definition.written.text(),
            self.z[1] > 0.0,
            statement.to_string(),
        ))
    }

    /// Whether it is an sd whose stated prior may be all that holds it down. A smoother that is held flat seems to
    /// want to be flatter still.
    fn is_suspect(&self) -> bool {
        let ([low, middle, high], definition) = (self.z, &self.hyper.definition);
        let is_unmoved =
            (high - low) / WIDTH > SUSPECT.0 && (middle > SUSPECT.1 || definition.smoothing.is_some());
        definition.description.stated
            && matches!(self.hyper.kind, Kind::Sd)
            && is_unmoved
            && !self.is_conflict()
    }

    /// The reported parameter that its prior is about.
    fn subject(&self) -> &str {
        let definition = &self.hyper.definition;
        if definition.smoothing.is_some() { definition.written.parameter() } else { self.hyper.name() }
    }

    /// The conflict with what a fit without this prior found of that.
    fn conflict_with(&self, free: Summary) -> Option<Conflict> {
        let hyper = self.hyper;
        let sd = |value: f64| match &hyper.definition.smoothing {
            Some(smoothing) => {
                sd_for_edf(value, smoothing.limits(), |kappa| smoothing.edf(kappa.sqrt().recip()))
                    .unwrap_or(f64::MAX)
            }
            None => value,
        };
        let (name, far) = (quoted(self.subject()), rounded(free.q975, 2));
        let conflict = || {
            Conflict::new(
                hyper.name(),
                hyper.definition.written.text(),
                true,
                format!("P({name} > {far}) = 0.5"),
            )
        };
        (hyper.standard(sd(free.q025)) > SURPRISING).then(conflict)
    }

    /// A PC prior with an even chance, or the nearest to it that can be met, of going beyond the posterior's far end.
    pub fn remedy(&self) -> Option<Statement> {
        let (hyper, is_high) = (self.hyper, self.z[1] > 0.0);
        let far = hyper.at(self.z[if is_high { 2 } else { 0 }]).0;
        let usual = (RULES.statement)(&hyper.kind, hyper.name(), 1.0);
        let stated = |statement: &Statement| match *statement.claim() {
            Claim::Chance { event, .. } => Some(event),
            _ => None,
        };
        let (name, far) =
            (self.subject(), hyper.definition.smoothing.as_ref().map_or(far, |smoothing| smoothing.edf(far)));
        // Enough digits to stay inside a range that ends at 1.
        let digits = if far.abs() < 1.0 { 2 - (1.0 - far.abs()).log10().ceil() as i32 } else { 2 };
        let far: f64 =
            rounded(far, (digits + i32::from(hyper.definition.smoothing.is_some())) as usize).parse().ok()?;
        let (name, side) = (quoted(name), if is_high { '>' } else { '<' });
        let event = match stated(&hyper.definition.resolved).or(stated(&usual))? {
            Event::Above(_) | Event::Below(_) => format!("{name} {side} {far}"),
            Event::Outside(low, _) | Event::Inside(low, _) if low < 0.0 => {
                format!("abs({name}) > {}", far.abs())
            }
            _ => format!(
                "{name} > {} or {name} < {}",
                number(far.max(far.recip())),
                number(far.min(far.recip()))
            ),
        };
        let mut statements =
            CHANCES.iter().filter_map(|chance| Statement::parse(&format!("P({event}) = {chance}")).ok());
        statements.find(|statement| hyper.restated(statement.clone()).is_ok())
    }
}

/// The chances that a remedy tries in turn.
const CHANCES: [f64; 6] = [0.5, 0.25, 0.1, 0.03, 0.01, 0.001];
