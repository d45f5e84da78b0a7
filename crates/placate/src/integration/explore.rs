//! Adds points in rounds, until the surrogate predicts them and its moments stop moving.

use super::acquisition::{fill_gaps, frontier};
use super::audit::{MISMATCH, audit};
use super::cloud::{Cloud, Proposal};
use super::search::Peak;
use super::star::{FEW, Star, star};
use super::surrogate::{Frame, Knot, Surrogate};
use super::weights::mixture_weights;
use super::{Density, Point, Pool, moved};
use crate::math::dense::{map_eigenvalues, solve, times};
use crate::math::{dot, largest};

/// The surrogate's typical error at new points, in nats, that is small enough.
const ERROR: f64 = 0.1;
/// The error that a point within the bulk may have.
pub(super) const SLACK: f64 = 2e-3;
/// The change in any coordinate's mean or sd over a round, in sds, that is small enough.
const MOVEMENT: f64 = 0.025;
/// A density cannot level off within this stride of its mode, so a tail that ends there needs no visit.
const SHORT_STRIDE: f64 = 0.4;
/// The most equations in the surrogate, which bounds its cost.
const MOST_EQUATIONS: usize = 2400;
/// A density that has not settled in this many rounds is far from Gaussian, and is searched more widely.
const STUBBORN: usize = 6;
const MOST_ROUNDS: usize = 30;

/// The outcome of integration.
pub(crate) struct Integral<T> {
    /// The points that were computed, the one at the mode first, each with its weight.
    pub points: Vec<(f64, Point<T>)>,
    pub cloud: Cloud,
    /// How far another round might move any coordinate's mean or sd, in sds.
    pub movement: f64,
    /// Roughly, the share of the mass that lay near points that could not be computed.
    pub lost: f64,
    /// The number of separate modes that hold mass.
    pub modes: usize,
}

/// Integrates a density about one of its modes.
pub(super) fn explore<D: Density>(pool: &Pool<'_, D>, peak: Peak<D::Found>) -> Integral<D::Found> {
    let size = peak.point.z.len();
    if size == 0 {
        let cloud = Cloud { z: Vec::new(), weights: vec![1.0], ln_mass: peak.point.value };
        return Integral { points: vec![(1.0, peak.point)], cloud, movement: 0.0, lost: 0.0, modes: 1 };
    }
    let (Star { mut points, mut frame, slope, mut error }, [proposal, fine]) = rayon::join(
        || star(pool, peak),
        || [512 << size.min(4), 2048 << size.min(5)].map(|count| Proposal::new(size, count)),
    );
    // Corrections that move the mode by sds will fail the self-check, and they never let the surrogate settle.
    let pull = times(&frame.root, &slope);
    let most_rounds = if dot(&pull, &pull) > 4.0 { 2 } else { MOST_ROUNDS };
    let (mut failed, mut lost, mut rounds) = (Vec::new(), 0.0, 0);
    let (surrogate, movement) = loop {
        let top = largest(points.iter().map(|point| point.value));
        let knots = knots(&points, &failed, &slope, &frame, top);
        if rounds == 0 {
            // The star's frame is the mode's. Moving to the moments' frame is no sign of doubt.
            frame = next_frame(&frame, &Cloud::new(&Surrogate::new(frame.clone(), &knots), &proposal));
        }
        let surrogate = Surrogate::new(frame.clone(), &knots);
        let (cloud, mut wanted) = rayon::join(
            || Cloud::new(&surrogate, &proposal),
            || frontier(&surrogate, &knots, &proposal, top, size <= FEW && rounds >= STUBBORN),
        );
        frame = next_frame(&surrogate.frame, &cloud);
        let movement = distance(&surrogate.frame, &frame);
        wanted.retain(|(u, _)| pool.stride(&points[0].z, &surrogate.frame.to_z(u)) > SHORT_STRIDE);
        let settled = error < ERROR && movement < MOVEMENT;
        let batch = if settled { wanted.len() } else { (wanted.len() + size).max(2 * size).max(4) };
        let batch = batch.max(fewest_points(pool, &frame).saturating_sub(knots.len()).min(8 * size));
        if batch == 0 || rounds == most_rounds || (knots.len() + batch) * (size + 1) > MOST_EQUATIONS {
            break (Surrogate::new(frame, &knots), movement.max(0.5 * (error - ERROR)));
        }
        rounds += 1;

        fill_gaps(&mut wanted, batch, &surrogate, &proposal);
        // An error matters less where the density is low.
        let relevance = |value: f64| ((value - top + 0.5 * size as f64) * (2.0 / 3.0)).exp().min(1.0);
        let request = |(u, predicted): &(Vec<f64>, f64)| {
            (surrogate.frame.to_z(u), (SLACK / relevance(*predicted)).min(ERROR))
        };
        let requests: Vec<_> = wanted.iter().map(request).collect();
        let mut squares = 0.0;
        for ((result, (z, _)), (_, predicted)) in pool.all(&requests).into_iter().zip(requests).zip(wanted) {
            let value = floored(result.as_ref().map_or(f64::NEG_INFINITY, |point| point.value), top, size).0;
            squares += relevance(value.max(predicted)) * (value - predicted).powi(2);
            match result {
                Some(point) => points.push(point),
                None => {
                    lost += (predicted - top).exp().min(1.0) / points.len() as f64;
                    failed.push(z);
                }
            }
        }
        // One round's few points can all be predicted well by luck, so an earlier error fades slowly.
        error = (squares / batch as f64).sqrt().max(if rounds > 2 { 0.5 * error } else { 0.0 });
    };

    let cloud = Cloud::new(&surrogate, &fine);
    // A point this far down stands for no mass, and what was found there may be wild.
    let (floor, mut is_mode) = (largest(points.iter().map(|point| point.value)) - 11.0 - size as f64, true);
    points.retain(|point| std::mem::take(&mut is_mode) || point.value > floor);
    let (weights, mismatch) = mixture_weights(&cloud, &points, 0);
    let is_plain = mismatch <= MISMATCH && movement <= MOVEMENT && points.len() <= 8 * size;
    let integral =
        Integral { points: weights.into_iter().zip(points).collect(), cloud, movement, lost, modes: 1 };
    if size <= FEW || is_plain { integral } else { audit(pool, &surrogate, integral, mismatch) }
}

/// A parameter that the data leave loose spans models that are very different, however Gaussian its own
/// density looks. Both the density and whatever is mixed over the points then need more of them.
fn fewest_points<D: Density>(pool: &Pool<'_, D>, frame: &Frame) -> usize {
    let along = |j: usize| {
        let at = |sds: f64| pool.density.unbounded(j, frame.centre[j] + sds * frame.root.row(j).norm_l2());
        1.0 + 7.0 * (0.5 * (at(1.0) - at(-1.0))).abs().min(1.0).powi(2)
    };
    let size = frame.centre.len();
    ((2.0 * (0..size).map(along).product::<f64>()) as usize)
        .min(32 * size)
        .min((MOST_EQUATIONS / (size + 1)).saturating_sub(8 * size))
}

/// Compresses values far below `top`, which carry no mass but would make the spline ring. Also returns the slope.
fn floored(value: f64, top: f64, size: usize) -> (f64, f64) {
    let floor = top - 8.0 - size as f64;
    let depth = (floor - value).clamp(0.0, 100.0) / 4.0;
    if depth > 0.0 {
        (floor - 4.0 * depth.ln_1p(), 1.0 / (1.0 + (floor - value) / 4.0))
    } else {
        (value, 1.0)
    }
}

fn knots<T>(points: &[Point<T>], failed: &[Vec<f64>], slope: &[f64], frame: &Frame, top: f64) -> Vec<Knot> {
    let size = slope.len();
    let computed = points.iter().map(|point| {
        let (value, share) = floored(point.value, top, size);
        Knot {
            z: point.z.clone(),
            value,
            gradient: moved(&point.gradient, 1.0, slope).iter().map(|slope| share * slope).collect(),
        }
    });
    let lowest = floored(f64::NEG_INFINITY, top, size).0;
    let outward = |z: &[f64]| solve(&frame.root, &frame.to_u(z)).iter().map(|slope| -slope).collect();
    computed
        .chain(failed.iter().map(|z| Knot { z: z.clone(), value: lowest, gradient: outward(z) }))
        .collect()
}

/// The cloud's own frame, held near the last one so that a poor surrogate cannot run away with it.
fn next_frame(frame: &Frame, cloud: &Cloud) -> Frame {
    let (mean, covariance) = cloud.moments();
    let size = cloud.effective_size();
    let trust = size / (size + 5.0 * mean.len() as f64);
    let relative = map_eigenvalues(&frame.curvature_in_z(&covariance), |value| {
        1.0 + trust * (value.clamp(0.25, 9.0) - 1.0)
    });
    Frame::new(
        moved(&mean, 1.0 - trust, &moved(&frame.centre, -1.0, &mean)),
        &(&frame.root * relative * &frame.root),
        0.5,
    )
}

/// The largest change in a coordinate's mean or sd, in sds.
fn distance(a: &Frame, b: &Frame) -> f64 {
    let change = |i: usize| {
        let (old, new) = (a.root.row(i).norm_l2(), b.root.row(i).norm_l2());
        (a.centre[i] - b.centre[i]).abs().max((old - new).abs()) / new
    };
    largest((0..a.centre.len()).map(change))
}
