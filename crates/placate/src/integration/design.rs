//! Adds points in rounds, until the surrogate predicts them and its moments stop moving.

use super::acquisition::{Candidate, fill_gaps, tail_ends};
use super::cloud::{Cloud, Proposal};
use super::importance::{test_by_sampling, test_cost};
use super::star::Star;
use super::surrogate::{Frame, Knot, Surrogate};
use super::tolerances::explore::*;
use super::tolerances::{BULK_TOLERANCE, FEW_DIMENSIONS, MISMATCH};
use super::weights::mixture_weights;
use super::{Density, Evaluator, Integral, Point, moved};
use crate::math::dense::{map_eigenvalues, solve};
use crate::math::largest;

/// The points so far.
pub(super) struct Design<'a, D: Density> {
    evaluator: &'a Evaluator<'a, D>,
    size: usize,
    /// The star's.
    frame: Frame,
    /// A hopeless density only places a better method, so a few are enough.
    most_rounds: usize,
    /// The mode first.
    points: Vec<Point<D::Found>>,
    /// Each z that could not be computed.
    failed: Vec<Vec<f64>>,
    failed_mass: f64,
    correction_slope: Vec<f64>,
    /// The surrogate's typical error at the newest points, in nats.
    prediction_error: f64,
}

impl<'a, D: Density> Design<'a, D> {
    pub fn new(evaluator: &'a Evaluator<'a, D>, star: Star<D::Found>, most_rounds: usize) -> Self {
        let Star { points, frame, correction_slope, error: prediction_error } = star;
        let (size, failed) = (frame.centre.len(), Vec::new());
        Self {
            evaluator,
            size,
            frame,
            most_rounds,
            points,
            failed,
            failed_mass: 0.0,
            correction_slope,
            prediction_error,
        }
    }

    pub fn interpolate(&mut self) -> Integral<D::Found> {
        self.interpolate_within(f64::INFINITY).expect("there is no limit")
    }

    /// The time that so many knots take, as a share of a few seconds.
    fn cost(&self, knots: usize) -> f64 {
        let equations = (knots * (self.size + 1)).min(MOST_EQUATIONS) as f64;
        knots as f64 / self.evaluator.density.affordable() as f64 + (equations / COSTLY_EQUATIONS).powi(3)
    }

    /// The same for all that the star shows to be needed.
    pub fn forecast(&self) -> f64 {
        let knots = self.wanted_points(&self.frame).max(self.points.len());
        let is_loose = knots > ORDINARY_POINTS * self.size;
        if self.size <= FEW_DIMENSIONS {
            self.cost(knots)
        } else if is_loose && self.size > MANY_DIMENSIONS
            || self.points.len() * (self.size + 1) > MOST_EQUATIONS
        {
            f64::INFINITY
        } else {
            INSTANT + self.cost(knots) + if is_loose { test_cost(self.evaluator.density) } else { 0.0 }
        }
    }

    /// `None`, with the points kept, if that would take more time than the `limit`.
    pub fn interpolate_within(&mut self, limit: f64) -> Option<Integral<D::Found>> {
        let (evaluator, size) = (self.evaluator, self.size);
        let proposal = |(count, doublings): (usize, usize)| Proposal::new(size, count << size.min(doublings));
        let (refined, fine) =
            rayon::join(|| self.refine(limit, &proposal(COARSE_CLOUD)), || proposal(FINE_CLOUD));
        let (surrogate, error) = refined?;

        let (cloud, floor) = (Cloud::new(&surrogate, &fine), self.top() - DISCARDED_DEPTH - size as f64);
        let (mut points, mut is_mode) = (std::mem::take(&mut self.points), true);
        points.retain(|point| std::mem::take(&mut is_mode) || point.value > floor);
        let (weights, mismatch) = mixture_weights(&cloud, &points, 0);
        let is_ordinary =
            mismatch <= MISMATCH && error <= MOMENT_CHANGE && points.len() <= ORDINARY_POINTS * size;
        let points = weights.into_iter().zip(points).collect();
        let integral = Integral { points, cloud, error, failed_mass: self.failed_mass, modes: 1 };
        Some(if size <= FEW_DIMENSIONS || is_ordinary || evaluator.density.is_rough() {
            integral
        } else {
            test_by_sampling(evaluator, &surrogate, integral, mismatch, limit)
        })
    }

    /// Runs the rounds. Returns the last surrogate, and the error of its moments in sds.
    fn refine(&mut self, limit: f64, proposal: &Proposal) -> Option<(Surrogate, f64)> {
        let (mut rounds, mut frame) = (0, self.frame.clone());
        loop {
            let (top, knots) = (self.top(), self.knots(&frame));
            if rounds == 0 {
                // The star's frame is the mode's. Moving to the moments' frame is no sign of error.
                frame = next_frame(&frame, &Cloud::new(&Surrogate::new(frame.clone(), &knots), proposal));
            }
            let surrogate = Surrogate::new(frame, &knots);
            let diagonals = self.size <= FEW_DIMENSIONS && rounds >= ROUNDS_BEFORE_DIAGONALS;
            let (cloud, mut candidates) = rayon::join(
                || Cloud::new(&surrogate, proposal),
                || tail_ends(&surrogate, &knots, proposal, top, diagonals),
            );
            candidates.retain(|end| self.is_long_tail(&surrogate.frame.to_z(&end.u)));
            frame = next_frame(&surrogate.frame, &cloud);

            let change = moment_change(&surrogate.frame, &frame);
            let batch = self.batch_size(candidates.len(), change, &frame);
            if batch == 0
                || rounds == self.most_rounds
                || (knots.len() + batch) * (self.size + 1) > MOST_EQUATIONS
            {
                let error = change.max(SDS_PER_NAT * (self.prediction_error - PREDICTION_ERROR));
                return Some((Surrogate::new(frame, &knots), error));
            } else if self.cost(knots.len() + batch) > limit {
                return None;
            }
            rounds += 1;
            fill_gaps(&mut candidates, batch, &surrogate, proposal);
            let remembered = if rounds > EARLY_ROUNDS { ERROR_MEMORY * self.prediction_error } else { 0.0 };
            self.prediction_error = self.add(&candidates, &surrogate.frame).max(remembered);
        }
    }

    fn top(&self) -> f64 {
        largest(self.points.iter().map(|point| point.value))
    }

    fn is_long_tail(&self, end: &[f64]) -> bool {
        self.evaluator.density.step_length(&self.points[0].z, end) > SHORT_TAIL
    }

    /// The points of the next round: the unseen tails, and more unless the surrogate has settled.
    fn batch_size(&self, tails: usize, moment_change: f64, frame: &Frame) -> usize {
        let is_settled = self.prediction_error < PREDICTION_ERROR && moment_change < MOMENT_CHANGE;
        let batch = if is_settled { tails } else { (tails + self.size).max(2 * self.size).max(LEAST_BATCH) };
        let room = (MOST_EQUATIONS / (self.size + 1)).saturating_sub(ORDINARY_POINTS * self.size);
        let missing =
            self.wanted_points(frame).min(room).saturating_sub(self.points.len() + self.failed.len());
        batch.max(missing.min(ORDINARY_POINTS * self.size))
    }

    /// A parameter that the data leave loose spans models that are very different, however Gaussian its own
    /// density looks. Both the density and whatever is mixed over the points then need more of them.
    fn wanted_points(&self, frame: &Frame) -> usize {
        let factor = |j: usize| {
            let at = |sds: f64| self.evaluator.density.unbounded(j, frame.centre[j] + sds * frame.sd(j));
            let sd_in_log_units = (0.5 * (at(1.0) - at(-1.0))).abs();
            1.0 + (LOOSE_FACTOR - 1.0) * sd_in_log_units.min(1.0).powi(2)
        };
        ((2.0 * (0..self.size).map(factor).product::<f64>()) as usize).min(LOOSE_POINTS * self.size)
    }

    /// Evaluates the candidates. Returns the root mean square error of their predictions, weighted by relevance.
    fn add(&mut self, candidates: &[Candidate], frame: &Frame) -> f64 {
        let (top, size) = (self.top(), self.size);
        // A Gaussian's typical point is half a nat down for each dimension. Below that, an error matters less.
        let relevance = |value: f64| ((value - top + 0.5 * size as f64) * RELEVANCE_POWER).exp().min(1.0);
        let request = |candidate: &Candidate| {
            (
                frame.to_z(&candidate.u),
                (BULK_TOLERANCE / relevance(candidate.predicted)).min(PREDICTION_ERROR),
            )
        };
        let requests: Vec<_> = candidates.iter().map(request).collect();
        let (results, mut squares) = (self.evaluator.all(&requests), 0.0);
        for ((result, (z, _)), &Candidate { predicted, .. }) in
            results.into_iter().zip(requests).zip(candidates)
        {
            let value =
                compressed(result.as_ref().map_or(f64::NEG_INFINITY, |point| point.value), top, size).0;
            squares += relevance(value.max(predicted)) * (value - predicted).powi(2);
            match result {
                Ok(point) => self.points.push(point),
                Err(_) => {
                    self.failed_mass += (predicted - top).exp().min(1.0) / self.points.len() as f64;
                    self.failed.push(z);
                }
            }
        }
        (squares / candidates.len() as f64).sqrt()
    }

    /// What the surrogate interpolates. A point that failed is very low, and slopes as the frame's Gaussian does.
    fn knots(&self, frame: &Frame) -> Vec<Knot> {
        let top = self.top();
        let computed = self.points.iter().map(|point| {
            let (value, share) = compressed(point.value, top, self.size);
            let gradient = moved(&point.gradient, 1.0, &self.correction_slope);
            Knot { z: point.z.clone(), value, gradient: gradient.iter().map(|slope| share * slope).collect() }
        });
        let failed = self.failed.iter().map(|z| Knot {
            z: z.clone(),
            value: compressed(f64::NEG_INFINITY, top, self.size).0,
            gradient: solve(&frame.root, &frame.to_u(z)).iter().map(|slope| -slope).collect(),
        });
        computed.chain(failed).collect()
    }
}

/// Compresses values far below `top`, which carry no mass but would make the spline ring. Also returns the slope.
fn compressed(value: f64, top: f64, size: usize) -> (f64, f64) {
    let floor = top - COMPRESSED_DEPTH - size as f64;
    let depth = (floor - value).clamp(0.0, DEEPEST) / COMPRESSION_SCALE;
    if depth > 0.0 {
        (floor - COMPRESSION_SCALE * depth.ln_1p(), 1.0 / (1.0 + (floor - value) / COMPRESSION_SCALE))
    } else {
        (value, 1.0)
    }
}

/// The cloud's own frame, held near the last one so that a poor surrogate cannot run away with it.
fn next_frame(frame: &Frame, cloud: &Cloud) -> Frame {
    let ((mean, covariance), members) = (cloud.moments(), cloud.effective_size());
    let trust = members / (members + HALF_BELIEVED * mean.len() as f64);
    let relative = map_eigenvalues(&frame.covariance_in_u(&covariance), |value| {
        1.0 + trust * (value.clamp(VARIANCE_CHANGE.0, VARIANCE_CHANGE.1) - 1.0)
    });
    let centre = moved(&mean, 1.0 - trust, &moved(&frame.centre, -1.0, &mean));
    Frame::of_covariance(centre, &(&frame.root * relative * &frame.root))
}

/// The largest change in a coordinate's mean or sd, in sds.
fn moment_change(old: &Frame, new: &Frame) -> f64 {
    let change =
        |j: usize| (old.centre[j] - new.centre[j]).abs().max((old.sd(j) - new.sd(j)).abs()) / new.sd(j);
    largest((0..old.centre.len()).map(change))
}
