//! The posterior of x given θ, by parallel expectation propagation.
//!
//! A sweep factorises H, takes each row's marginal from the selected inverse, and moves every site to
//! match its tilted density's mean and variance. At the fixed point the evidence is stationary in the
//! sites, so its gradient in θ is exactly the expected gradient of the log joint density.
//! "Expectation propagation" in `docs/method.md` has the equations.

use super::gaussian::Gaussian;
use super::newton::{is_short, ln_kernel, seek_mode};
use super::sites::Sites;
use super::state::State;
use super::tilt::{Marginals, Tilted};
use crate::family::Hypers;
use crate::inference::tolerances::propagation::*;
use crate::integration::{Failure, finite};
use crate::marginal::Component;
use crate::math::{add_scaled, dot};
use crate::system::{Precision, System};

/// Where sweeps stopped.
pub(crate) struct Settled {
    /// log p(y | θ), without the likelihood's terms that are constant in η.
    ln_mass: f64,
    /// The divergence, in nats, that one more sweep would move the Gaussian by.
    pub residual: f64,
    pub state: State,
}

pub(crate) struct Solution {
    /// log p(y | θ).
    pub ln_evidence: f64,
    /// Its gradient in θ.
    pub gradient: Vec<f64>,
    /// As in [`Settled`].
    pub residual: f64,
    pub state: State,
}

/// What matching every row's moments would change.
struct Update {
    /// The rows' part of the log evidence.
    ln_mass: f64,
    /// The step in the mean, and the nats that it would gain.
    step: Vec<f64>,
    gain: f64,
    residual: f64,
}

/// The buffers of one thread. After [`Propagator::solve`] they describe its solution.
pub(crate) struct Propagator<'m> {
    pub gaussian: Gaussian<'m>,
    pub variances: Vec<f64>,
    /// The sites that the Gaussian was made with, one sweep behind the solution's.
    pub fitted_sites: Sites,
    /// The power of each likelihood that is matched: 1, or [`FRACTION`].
    pub power: f64,
    tilted: Tilted,
    /// The largest gap between a tilted density's kurtosis and its lognormal's.
    pub(super) kurtosis_gap: f64,
}

impl<'m> Propagator<'m> {
    pub fn new(system: &'m System, power: f64) -> Self {
        Self {
            power,
            kurtosis_gap: 0.0,
            gaussian: Gaussian::new(system),
            variances: vec![0.0; system.fitted()],
            fitted_sites: Sites::default(),
            tilted: Tilted::zeros(system.fitted()),
        }
    }

    /// The skewness of each row's tilted density.
    pub fn skewness(&self) -> &[f64] {
        &self.tilted.skewness
    }

    /// Every target's marginal, with only the rows' own skewness.
    pub fn component(&self) -> Component {
        let Gaussian { system, mean, matrix, .. } = &self.gaussian;
        let mut component = Component::gaussian(system, mean, matrix, &self.variances);
        component
            .skewness
            .iter_mut()
            .zip(self.skewness())
            .for_each(|(skewness, &own)| *skewness = own as f32);
        component
    }

    /// [`Propagator::settle`], and then the evidence and its gradient.
    pub fn solve(
        &mut self,
        theta: &[f64],
        warm: Option<&State>,
        tolerance: f64,
    ) -> Result<Solution, Failure> {
        let Settled { ln_mass, residual, state } = self.settle(theta, warm, tolerance)?;
        let system = self.gaussian.system;
        let (constant, of_family) =
            Marginals { sites: &self.fitted_sites, ..state.marginals(system) }.constant_and_gradient();
        let mut gradient = system.prior.gradient(theta, &self.gaussian.mean, &self.gaussian.matrix);
        gradient[system.family_hypers.clone()].copy_from_slice(&of_family);
        let ln_evidence = finite(ln_mass + constant)?;
        finite(gradient.iter().sum())?;
        Ok(Solution { ln_evidence, gradient, residual, state })
    }

    /// Sweeps until the residual is below `tolerance`: from the warm sites if they serve, or else from the mode of x.
    pub fn settle(
        &mut self,
        theta: &[f64],
        warm: Option<&State>,
        tolerance: f64,
    ) -> Result<Settled, Failure> {
        let system = self.gaussian.system;
        let (prior, hypers) = (system.prior.at(theta), system.family_values(theta));
        if let Some(warm) = warm
            && let Ok(sites) = self.resume(&prior, hypers, warm)
            && let Ok(settled) = self.sweep(&prior, hypers, sites, tolerance, WARM_REACH)
        {
            return Ok(settled);
        }
        let sites = seek_mode(&mut self.gaussian, &prior, hypers, warm.map(|warm| &warm.mean[..]))?;
        self.gaussian.fit(&prior, &sites)?;
        self.sweep(&prior, hypers, sites, tolerance, f64::INFINITY)
    }

    /// Settles so tightly that the mean, the rows and the sites all describe one Gaussian.
    pub fn settle_tightly(&mut self, theta: &[f64], warm: Option<&State>) -> Result<Settled, Failure> {
        self.settle(theta, warm, TIGHTER * self.gaussian.system.sweep_tolerance)
    }

    /// The power to use about θ where the likelihood is not log-concave: 1 if whole likelihoods settle there and leave
    /// every cavity proper. They start from where fractional ones settle, since those seldom fail.
    pub fn choose_power(&mut self, theta: &[f64], tolerance: f64) -> f64 {
        self.power = FRACTION;
        let fractional = self.settle(theta, None, tolerance).ok();
        self.power = 1.0;
        let whole = self.settle(theta, fractional.as_ref().map(|settled| &settled.state), tolerance);
        if whole.is_ok_and(|whole| whole.residual < tolerance) && self.has_proper_cavities() {
            1.0
        } else {
            FRACTION
        }
    }

    /// Whether no row's leverage is above 1.
    pub fn has_proper_cavities(&self) -> bool {
        self.fitted_sites
            .precision
            .iter()
            .zip(&self.variances)
            .all(|(tau, variance)| tau * variance < IMPROPER)
    }

    /// Another θ's sites, adjusted for any change in the family's hyperparameters, and how far the
    /// adjustment had to reach, in sds.
    pub fn adapt(&mut self, warm: &State, hypers: Hypers) -> (Sites, f64) {
        let (system, mut sites, mut reach) = (self.gaussian.system, warm.sites.clone(), 0.0);
        if system.family.is_quadratic() {
            sites.expand(system, hypers, &warm.eta);
        } else if hypers != warm.hypers {
            reach = Marginals { hypers, ..warm.marginals(system) }.tilt(&mut self.tilted).farthest;
            sites.clone_from(&self.tilted.sites);
        }
        (sites, reach)
    }

    /// Fits the Gaussian to another θ's sites, and returns them if they are still near enough to use.
    pub fn resume(&mut self, prior: &Precision<'_>, hypers: Hypers, warm: &State) -> Result<Sites, Failure> {
        let family = self.gaussian.system.family;
        // The first sweep absorbs a slight change in the family, which saves a pass over the rows.
        let is_slight =
            hypers.iter().zip(warm.hypers).all(|(new, old)| (new - old).abs() <= SLIGHT_CHANGE * old.abs());
        let (sites, reach) =
            self.adapt(warm, if is_slight && !family.is_quadratic() { warm.hypers } else { hypers });
        if reach >= WARM_REACH {
            return Err(Failure::Unconverged);
        }
        self.gaussian.fit(prior, &sites)?;
        let smoothness = family.smoothness(hypers);
        let mut rows =
            self.gaussian.eta.iter().zip(&warm.eta).zip(warm.variances.iter().zip(&sites.precision));
        let is_near = rows.all(|((new, old), (variance, &tau))| {
            is_short(new - old, variance.max(0.0).sqrt(), tau, smoothness)
        });
        if is_near { Ok(sites) } else { Err(Failure::Unconverged) }
    }

    /// Sweeps from a Gaussian that is fitted to `sites`. Gives up if a tilted mean is `reach` sds away.
    fn sweep(
        &mut self,
        prior: &Precision<'_>,
        hypers: Hypers,
        mut sites: Sites,
        tolerance: f64,
        reach: f64,
    ) -> Result<Settled, Failure> {
        let system = self.gaussian.system;
        self.gaussian.invert(&mut self.variances);
        if system.family.is_quadratic() {
            // The likelihood equals its sites, so there is nothing to match.
            let ln_mass =
                finite(self.gaussian.ln_mass(prior) + ln_kernel(system, &self.gaussian.eta, hypers))?;
            let state = self.state(sites.clone(), hypers);
            self.fitted_sites = sites;
            return Ok(Settled { ln_mass, residual: 0.0, state });
        }
        let most_sweeps = if tolerance > ROUGH_TOLERANCE { ROUGH_SWEEPS } else { MOST_SWEEPS };
        let (mut damping, mut last_residual) = (1.0, f64::INFINITY);
        let mut update = self.match_moments(hypers, &sites, reach)?;
        for _ in 1..most_sweeps {
            if update.residual < tolerance {
                break;
            } else if update.residual > SLOW_PROGRESS * last_residual {
                damping = f64::max(DAMPING.0 * damping, DAMPING.1);
            }
            last_residual = update.residual;
            sites = self.move_sites(prior, &sites, damping)?;
            self.gaussian.invert(&mut self.variances);
            update = self.match_moments(hypers, &sites, reach)?;
        }

        let (has_settled, mut ln_mass) =
            (update.residual < tolerance, self.gaussian.ln_mass(prior) + update.ln_mass);
        // Unless the sweeps have settled, only the sites that were used are known to be definite.
        let state = self.state(if has_settled { &self.tilted.sites } else { &sites }.clone(), hypers);
        if has_settled {
            // The next sweep's step in the mean is known already, and small enough to take.
            add_scaled(&mut self.gaussian.mean, 1.0, &update.step);
            ln_mass += update.gain;
        }
        self.fitted_sites = sites;
        Ok(Settled { ln_mass, residual: update.residual, state })
    }

    /// Finds the sites that match each row's tilted moments.
    fn match_moments(&mut self, hypers: Hypers, sites: &Sites, reach: f64) -> Result<Update, Failure> {
        let Gaussian { system, eta, factor, .. } = &self.gaussian;
        let totals =
            Marginals { system, hypers, power: self.power, sites, means: eta, variances: &self.variances }
                .tilt(&mut self.tilted);
        self.kurtosis_gap = totals.kurtosis_gap;
        // Small changes on many rows add up, so their joint effect on the mean is what counts.
        let mut gradient = vec![0.0; system.pattern.size()];
        system.rows.apply_transposed(&self.tilted.slope_change, &mut gradient);
        let mut step = gradient.clone();
        factor.solve(&mut step);
        let gain = 0.5 * dot(&step, &gradient);
        let residual = finite(gain + 0.25 * totals.precision_change)?;
        if totals.farthest > reach {
            return Err(Failure::Unconverged);
        }
        Ok(Update { ln_mass: finite(totals.ln_mass)?, step, gain, residual })
    }

    /// Fits the Gaussian to sites a `share` of the way to the matched ones. A site may have negative precision, but H
    /// must stay definite, so the step may have to shrink.
    fn move_sites(&mut self, prior: &Precision<'_>, sites: &Sites, share: f64) -> Result<Sites, Failure> {
        let mut trials =
            (0..SHRINKING.1).map(|tries| sites.towards(&self.tilted.sites, share * SHRINKING.0.powi(tries)));
        trials.find(|trial| self.gaussian.fit(prior, trial).is_ok()).ok_or(Failure::NotDefinite)
    }

    fn state(&self, sites: Sites, hypers: Hypers) -> State {
        let Gaussian { mean, eta, .. } = &self.gaussian;
        State {
            sites,
            hypers,
            power: self.power,
            mean: mean.clone(),
            eta: eta.clone(),
            variances: self.variances.clone(),
        }
    }
}
