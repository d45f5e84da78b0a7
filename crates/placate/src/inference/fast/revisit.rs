//! Solves again at the points of integration, whose sites a fit does not keep. See "Revisits" in `docs/method.md`.

use rayon::prelude::*;

use super::propagation::Settled;
use super::{Coupling, Propagator, State, is_log_concave};
use crate::inference::check::{Cause, SelfCheck, unsettled_error};
use crate::integration::Failure;
use crate::marginal::Component;
use crate::system::System;
use crate::{Error, Result};

/// Points to solve at again.
#[derive(Clone, Copy)]
pub(crate) struct Revisit<'a, 'm> {
    pub system: &'m System,
    /// Each weight and natural hyperparameters, the mode first.
    pub points: &'a [(f64, Vec<f64>)],
    /// Whether the fit passed its self-check on these points, so that the revisit must settle as well as it did.
    pub is_certified: bool,
}

impl<'m> Revisit<'_, 'm> {
    /// The mode alone.
    pub fn mode(self) -> Self {
        Self { points: &self.points[..1], ..self }
    }

    /// Shows `visit` the solution at each point, with its index.
    pub fn each(self, visit: impl FnMut(usize, &mut Propagator<'m>, State)) -> Result<()> {
        self.run(true, visit)
    }

    /// As [`Revisit::each`]. Unless `settled`, the Gaussian at each point past the mode may be fitted to the mode's
    /// sites, and has no variances. That suits effects with many rows each.
    pub fn run(self, settled: bool, mut visit: impl FnMut(usize, &mut Propagator<'m>, State)) -> Result<()> {
        let power = self.power();
        let threads = rayon::current_num_threads().min(self.points.len());
        let mut workers: Vec<_> = (0..threads).map(|_| Propagator::new(self.system, power)).collect();
        let total: f64 = self.points.iter().map(|point| point.0).sum();
        let mut error = 0.0;
        let mut accept = |index: usize, worker: &mut Propagator<'m>, (state, own_error): (State, f64)| {
            error += self.points[index].0 / total * own_error;
            if self.is_certified && !SelfCheck::new(error, Cause::Unsettled).passes() {
                return Err(Error::failure(
                    "the approximation of the effects did not settle again as it did in the fit",
                )
                .help("fit again with the method `mcmc`"));
            }
            visit(index, worker, state);
            Ok(())
        };
        let central = workers[0].revisit(&self.points[0].1, None)?;
        accept(0, &mut workers[0], central.clone())?;
        let solve = |(worker, (_, natural)): (&mut Propagator<'m>, &(f64, Vec<f64>))| {
            if !settled && self.resume(worker, natural, &central.0) {
                Ok((central.0.clone(), 0.0))
            } else {
                worker.revisit(natural, Some(&central.0))
            }
        };
        for (first, batch) in (1..).step_by(threads).zip(self.points[1..].chunks(threads)) {
            let solutions: Vec<_> = workers.par_iter_mut().zip(batch).map(solve).collect();
            for (index, (worker, solution)) in (first..).zip(workers.iter_mut().zip(solutions)) {
                accept(index, worker, solution?)?;
            }
        }
        Ok(())
    }

    /// The marginals of some targets at each point.
    pub fn components(self, targets: &[usize]) -> Result<Vec<Component>> {
        let (mut components, mut central) = (Vec::new(), None);
        self.each(|_, solved, _| {
            let mut own = solved.component();
            let (cross_skewness, sds) = central.get_or_insert_with(|| {
                (Coupling::new(solved).cross_skewness(&own.sds).values, own.sds.clone())
            });
            own.add_cross_skewness(cross_skewness, sds);
            components.push(own.select(targets));
        })?;
        Ok(components)
    }

    /// That of the fit. One that passed its self-check was not fractional.
    fn power(self) -> f64 {
        let (system, theta) = (self.system, self.system.hypers.theta(&self.points[0].1));
        if self.is_certified || is_log_concave(system, system.family_values(&theta)) {
            return 1.0;
        }
        Propagator::new(system, 1.0).choose_power(&theta, system.sweep_tolerance)
    }

    /// Whether the sites of `from` serve at a point as they are.
    fn resume(self, worker: &mut Propagator<'m>, natural: &[f64], from: &State) -> bool {
        let theta = self.system.hypers.theta(natural);
        worker.resume(&self.system.prior.at(&theta), self.system.family_values(&theta), from).is_ok()
    }
}

impl Propagator<'_> {
    /// The state at a point, and the sds by which it may be from the fixed point.
    ///
    /// The fit may have reached a point from a nearer start than the mode, or settled it less tightly. Where sweeps
    /// now fail, a single one stands in for them, and its residual counts as error.
    pub fn revisit(
        &mut self,
        natural: &[f64],
        from: Option<&State>,
    ) -> std::result::Result<(State, f64), Failure> {
        let system = self.gaussian.system;
        let (theta, tolerance) = (system.hypers.theta(natural), system.sweep_tolerance);
        let Settled { state, residual, .. } = self
            .settle(&theta, from, tolerance)
            .or_else(|_| self.settle(&theta, from, f64::INFINITY))
            .or_else(|_| self.settle(&theta, None, f64::INFINITY))?;
        Ok((state, if residual < tolerance { 0.0 } else { unsettled_error(residual) }))
    }
}
