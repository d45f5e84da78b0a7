//! Chooses the points: a star around the mode, then rounds wherever the surrogate is least sure.

use faer::Mat;

use super::cloud::{Cloud, Proposal};
use super::search::{FLATTEST, Peak, climb};
use super::surrogate::{Frame, Knot, Surrogate, Values};
use super::weights::mixture_weights;
use super::{Density, Point, Pool, moved};
use crate::math::dense::{map_eigenvalues, solve, times};
use crate::math::{dot, largest};

/// The typical error of the surrogate at new points, in nats, below which it is good enough.
const TOLERANCE: f64 = 0.1;
/// The most equations in the surrogate, which bounds its cost.
const MOST_EQUATIONS: usize = 2400;
const MOST_ROUNDS: usize = 16;

/// The outcome of integration.
pub(crate) struct Integral<T> {
    /// The points that were computed, the one at the mode first, each with its weight.
    pub points: Vec<(f64, Point<T>)>,
    pub cloud: Cloud,
    /// How far the last round moved any coordinate's mean or sd, in sds.
    pub movement: f64,
    /// The share of the mass that lay nearest to points that could not be computed.
    pub lost: f64,
}

/// Integrates a density about one of its modes. `scouts` are further points that should be looked at.
pub(crate) fn explore<D: Density>(
    pool: &Pool<'_, D>,
    peak: Peak<D::Found>,
    scouts: &[Vec<f64>],
) -> Integral<D::Found> {
    let size = peak.point.z.len();
    if size == 0 {
        let cloud = Cloud { z: Vec::new(), weights: vec![1.0], ln_mass: peak.point.value };
        return Integral { points: vec![(1.0, peak.point)], cloud, movement: 0.0, lost: 0.0 };
    }
    let Star { mut points, mut frame, slope, mut error } = star(pool, peak);
    let (mut failed, mut movement, mut lost) = (Vec::new(), 0.0, 0.0);
    let proposal = Proposal::new(size, 512 << size.min(4));
    let mut wanted: Vec<(Vec<f64>, f64)> = scouts.iter().map(|z| (z.clone(), f64::NAN)).collect();
    let mut rounds = 0;
    let (knots, ceiling) = loop {
        let zs: Vec<Vec<f64>> = wanted.iter().map(|(z, _)| z.clone()).collect();
        let results = pool.follow(&zs, &points[0].found);
        let top = largest(points.iter().chain(results.iter().flatten()).map(|point| point.value));
        let mut squares = 0.0;
        for ((z, predicted), result) in wanted.iter().zip(results) {
            let value = floored(result.as_ref().map_or(f64::NEG_INFINITY, |point| point.value), top, size).0;
            // An error matters less where both the density and its prediction are low.
            squares += (value - predicted).powi(2)
                * ((value.max(*predicted) - top + 0.5 * size as f64) * (2.0 / 3.0)).exp().min(1.0);
            match result {
                Some(point) => points.push(point),
                None => {
                    lost += (predicted - top).exp().max(0.0).min(1.0) / points.len() as f64;
                    failed.push(z.clone());
                }
            }
        }
        if !wanted.is_empty() {
            error = (squares / wanted.len() as f64).sqrt();
        }

        let knots = knots(&points, &failed, &slope, &frame, top);
        let ceiling = top + 1.0 + 0.5 * dot(&slope, &times(&frame.root, &times(&frame.root, &slope)));
        let surrogate = Surrogate::new(frame.clone(), &knots);
        let (cloud, values) = Cloud::new(&surrogate, &proposal, ceiling);
        let next = next_frame(&frame, &cloud);
        movement = if wanted.is_empty() { movement } else { distance(&frame, &next) };
        frame = next;
        let batch = (2 * size).max(4);
        if std::env::var("TRACE").is_ok() {
            eprintln!(
                "round {rounds} n {} error {error:.3} movement {movement:.3} ess {:.0}",
                knots.len(),
                cloud.effective_size()
            );
        }
        if error < std::env::var("TOL").map_or(TOLERANCE, |t| t.parse().unwrap())
            || rounds == MOST_ROUNDS
            || (knots.len() + batch) * (size + 1) > MOST_EQUATIONS
        {
            break (knots, ceiling);
        }
        rounds += 1;
        wanted = least_sure(&proposal, &values, batch)
            .into_iter()
            .map(|i| (cloud.point(i), values.ln_density[i]))
            .collect();
    };

    let proposal = Proposal::new(size, 2048 << size.min(5));
    let (cloud, _) = Cloud::new(&Surrogate::new(frame, &knots), &proposal, ceiling);
    let weights = mixture_weights(&cloud, &points.iter().map(|point| &point.z[..]).collect::<Vec<_>>());
    Integral { points: weights.into_iter().zip(points).collect(), cloud, movement, lost }
}

/// The mode, and a pair of points on each principal axis.
struct Star<T> {
    points: Vec<Point<T>>,
    frame: Frame,
    /// The gradient of the points' corrections.
    slope: Vec<f64>,
    /// How far the points are from one quadratic.
    error: f64,
}

/// Measures the curvature with a star of points, and starts again if it was badly misjudged.
fn star<D: Density>(pool: &Pool<'_, D>, mut peak: Peak<D::Found>) -> Star<D::Found> {
    let size = peak.point.z.len();
    let arm = (1.15 * (size as f64).sqrt()).clamp(1.7, 2.6);
    for attempt in 1.. {
        let Peak { point: centre, curvature } = peak;
        let frame = Frame::new(centre.z.clone(), &curvature, -0.5);
        let offsets: Vec<Vec<f64>> = (0..2 * size)
            .map(|k| (0..size).map(|i| f64::from(i == k / 2) * [arm, -arm][k % 2]).collect())
            .collect();
        let tips = pool.follow(&offsets.iter().map(|u| frame.to_z(u)).collect::<Vec<_>>(), &centre.found);

        // In u. A tip that cannot be computed counts as Gaussian until the rounds look there again.
        let own = times(&frame.root, &centre.gradient);
        let gradients: Vec<Vec<f64>> = (tips.iter().zip(&offsets))
            .map(|(tip, u)| {
                tip.as_ref().map_or_else(|| moved(&own, -1.0, u), |tip| times(&frame.root, &tip.gradient))
            })
            .collect();
        let correction = |k: usize| tips[k].as_ref().unwrap_or(&centre).correction;
        let slope: Vec<f64> =
            (0..size).map(|j| (correction(2 * j) - correction(2 * j + 1)) / (2.0 * arm)).collect();
        let (mut least, mut most) = (f64::INFINITY, 0.0f64);
        let measured = map_eigenvalues(
            &Mat::from_fn(size, size, |i, j| (gradients[2 * j + 1][i] - gradients[2 * j][i]) / (2.0 * arm)),
            |value| {
                (least, most) = (least.min(value), most.max(value));
                value.clamp(0.02, 1e3)
            },
        );
        let highest = tips
            .iter()
            .flatten()
            .max_by(|a, b| a.value.total_cmp(&b.value))
            .filter(|tip| tip.value - tip.correction > centre.value - centre.correction + 1.0);
        let curvature = map_eigenvalues(&frame.curvature_in_z(&measured), |value| value.max(FLATTEST));
        if attempt < 4 && (highest.is_some() || most > 8.0 || (least < 0.2 && attempt == 1)) {
            let point = highest.and_then(|tip| pool.lead(&tip.z, Some(&centre.found))).unwrap_or(centre);
            peak = climb(pool, Peak { point, curvature });
            continue;
        }

        let misfit = |(gradient, u): (&Vec<f64>, &Vec<f64>)| {
            let gap = moved(&moved(gradient, -1.0, &own), 1.0, &times(&measured, u));
            dot(&gap, &gap).sqrt()
        };
        let error = 0.3 * largest(gradients.iter().zip(&offsets).map(misfit))
            + f64::from(tips.iter().any(Option::is_none))
            + 0.2 * (least.recip().abs().max(most) - 1.5).max(0.0);
        let frame_centre = frame.to_z(
            &solve(&measured, &moved(&own, 1.0, &slope))
                .iter()
                .map(|u| u.clamp(-arm, arm))
                .collect::<Vec<_>>(),
        );
        let (slope, points) =
            (solve(&frame.root, &slope), [centre].into_iter().chain(tips.into_iter().flatten()).collect());
        return Star { points, frame: Frame::new(frame_centre, &curvature, -0.5), slope, error };
    }
    unreachable!("the fourth attempt returns")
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
    let relative = map_eigenvalues(&frame.curvature_in_z(&covariance), |value| value.clamp(0.25, 9.0));
    Frame::new(mean, &(&frame.root * relative * &frame.root), 0.5)
}

/// The largest change in a coordinate's mean or sd, in sds.
fn distance(a: &Frame, b: &Frame) -> f64 {
    let change = |i: usize| {
        let (old, new) = (a.root.row(i).norm_l2(), b.root.row(i).norm_l2());
        (a.centre[i] - b.centre[i]).abs().max((old - new).abs()) / new
    };
    largest((0..a.centre.len()).map(change))
}

/// Members of the proposal that are far from every knot and from each other, for the mass that they have.
fn least_sure(proposal: &Proposal, values: &Values, count: usize) -> Vec<usize> {
    let mut gaps = values.gap[..values.gap.len().min(2048)].to_vec();
    let top = largest(values.ln_density.iter().copied());
    let worth: Vec<f64> =
        values.ln_density[..gaps.len()].iter().map(|value| ((value - top) / 3.0).exp()).collect();
    let choose = |_| {
        let scores = gaps.iter().zip(&worth).map(|(gap, worth)| gap * worth).enumerate();
        let best = scores.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0);
        for (i, gap) in gaps.iter_mut().enumerate() {
            *gap = gap.min(proposal.u.iter().map(|u| (u[i] - u[best]).powi(2)).sum());
        }
        best
    };
    (0..count).map(choose).collect()
}
