//! A map from u, which it makes nearly standard normal, to z. A linear [`Frame`] gives v, and a [`Flow`] then gives z.

use faer::Mat;

use super::chains::Draws;
use super::flow::{Flow, Tape};
use crate::integration::surrogate::Frame;
use crate::integration::tolerances::sampling::*;
use crate::math::dense::{map_eigenvalues, moments, table, times_lanes};
use crate::math::{LANES, Lanes, vectorised};

pub(super) struct Transport {
    frame: Frame,
    flow: Flow,
}

/// What the map has computed on its way to one z.
pub(super) struct Place {
    v: Vec<Lanes>,
    tape: Tape,
}

impl Place {
    pub fn new(size: usize) -> Self {
        Self { v: vec![Lanes::ZERO; size], tape: Tape::new(size) }
    }
}

impl Transport {
    pub fn linear(frame: Frame) -> Self {
        Self { flow: Flow::identity(frame.centre.len()), frame }
    }

    /// Sets z, and returns the log of the map's Jacobian.
    #[inline(always)]
    pub fn to_z(&self, u: &[Lanes], place: &mut Place, z: &mut [Lanes]) -> Lanes {
        times_lanes(&self.frame.root, u, &mut place.v);
        place.v.iter_mut().zip(&self.frame.centre).for_each(|(v, &centre)| *v = *v + centre);
        self.flow.forward(&place.v, &mut place.tape, z) + self.frame.ln_volume
    }

    #[inline(always)]
    pub fn to_u(&self, z: &[Lanes], place: &mut Place) -> Vec<Lanes> {
        let mut u = z.to_vec();
        self.flow.inverse(z, &mut place.tape, &mut place.v);
        place.v.iter_mut().zip(&self.frame.centre).for_each(|(v, &centre)| *v = *v - centre);
        times_lanes(&self.frame.inverse_root, &place.v, &mut u);
        u
    }

    /// From the gradient of z's log density at the last z that was set, that of u's.
    #[inline(always)]
    pub fn pull_back(&self, gradient: &[Lanes], place: &mut Place, in_u: &mut [Lanes]) {
        self.flow.pull_back(gradient, &mut place.tape, &mut place.v);
        times_lanes(&self.frame.root, &place.v, in_u);
    }

    /// The map that suits these draws. The flow is fitted too if it `bends`.
    pub fn refitted(&self, draws: &[&Draws], bends: bool) -> Self {
        let size = self.frame.centre.len();
        let rows = || draws.iter().flat_map(|draws| (0..draws.weights.len()).map(move |row| (draws, row)));
        let (mut z, mut gradients, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        for (draws, row) in rows().step_by(rows().count().div_ceil(FITTED_ROWS)) {
            z.extend(&draws.z[row * size..][..size]);
            gradients.extend(&draws.gradients[row * size..][..size]);
            weights.extend(draws.weights[row].0);
        }
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        let trajectories = draws.iter().map(|draws| draws.trajectories.len() * LANES).sum::<usize>() as f64;
        let trajectories = trajectories.min(weights.len() as f64);
        let (flow, old) = match bends {
            true => (Flow::fitted(&z, &weights, trajectories), Mat::identity(size, size)),
            false => (self.flow.clone(), &self.frame.root * &self.frame.root),
        };
        let mut place = Place::new(size);
        vectorised(
            #[inline(always)]
            || {
                for (z, gradient) in z.chunks_mut(size).zip(gradients.chunks_mut(size)) {
                    flow.inverse(z, &mut place.tape, &mut place.v);
                    flow.forward(&place.v, &mut place.tape, z);
                    z.copy_from_slice(&place.v);
                    flow.pull_back(gradient, &mut place.tape, &mut place.v);
                    gradient.copy_from_slice(&place.v);
                }
            },
        );
        // The old frame counts for half a trajectory in each dimension.
        let doubt = 0.5 * size as f64 / (trajectories + 0.5 * size as f64);
        Self { frame: balanced(table(&z, size), table(&gradients, size), &weights, &old, doubt), flow }
    }
}

/// The frame whose covariance is the geometric mean of the draws' and of the inverse of their gradients'. For a
/// Gaussian, a few draws give that exactly. An `old` covariance has a share in both.
fn balanced(v: Mat<f64>, gradients: Mat<f64>, weights: &[f64], old: &Mat<f64>, share: f64) -> Frame {
    let pooled = |values: Mat<f64>, old: &Mat<f64>| {
        let (means, covariance) = moments(values, weights);
        (means, covariance * faer::Scale(1.0 - share) + old * faer::Scale(share))
    };
    let ((mean, spread), (_, steepness)) =
        (pooled(v, old), pooled(gradients, &map_eigenvalues(old, f64::recip)));
    let [root, inverse_root] =
        [0.5, -0.5].map(|power| map_eigenvalues(&steepness, |value| value.powf(power)));
    let between = map_eigenvalues(&(&root * spread * &root), f64::sqrt);
    Frame::of_covariance(mean, &(&inverse_root * between * &inverse_root))
}
