//! The first points: the mode, and a pair on each axis of the Gaussian there.

use faer::Mat;

use super::search::{FLATTEST, Peak, climb};
use super::surrogate::Frame;
use super::{Density, Point, Pool, moved};
use crate::math::dense::{map_eigenvalues, solve, times};
use crate::math::{dot, largest};

/// The most dimensions in which a few dozen points can show how the coordinates act together.
pub(super) const FEW: usize = 4;

pub(super) struct Star<T> {
    /// The mode first.
    pub points: Vec<Point<T>>,
    pub frame: Frame,
    /// The gradient of the points' corrections.
    pub slope: Vec<f64>,
    /// How far the points are from one quadratic.
    pub error: f64,
}

/// Measures the curvature with a star of points, and starts again if it was badly misjudged.
pub(super) fn star<D: Density>(pool: &Pool<'_, D>, mut peak: Peak<D::Found>) -> Star<D::Found> {
    let size = peak.point.z.len();
    let arm = (1.15 * (size as f64).sqrt()).clamp(1.7, 2.6);
    for attempt in 1.. {
        let Peak { point: centre, curvature } = peak;
        // In many dimensions the search leaves the correlations poorly known. Tips on slanted axes would
        // then mistake each coordinate's own skew for more correlation.
        let trusted =
            Mat::from_fn(size, size, |i, j| if i == j || size <= FEW { curvature[(i, j)] } else { 0.0 });
        let frame = Frame::new(centre.z.clone(), &trusted, -0.5);
        let offsets: Vec<Vec<f64>> = (0..2 * size)
            .map(|k| (0..size).map(|i| f64::from(i == k / 2) * [arm, -arm][k % 2]).collect())
            .collect();
        // One tip of each pair goes first, since it shows the other where to start.
        let [ahead, behind] = [0, 1].map(|side| {
            pool.all(&offsets.iter().skip(side).step_by(2).map(|u| (frame.to_z(u), 0.0)).collect::<Vec<_>>())
        });
        let tips: Vec<_> = ahead.into_iter().zip(behind).flat_map(<[_; 2]>::from).collect();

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
        if attempt < 4 && (highest.is_some() || most > 8.0 || (least < 0.2 && attempt == 1 && size <= FEW)) {
            let point = highest.and_then(|tip| pool.one(&tip.z, 0.0)).unwrap_or(centre);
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
