//! Corrections as smooth functions of z. They are costly and small, so a few anchors stand for them all.

use faer::Mat;
use faer::linalg::solvers::Solve;

use crate::inference::tolerances::local::*;
use crate::integration::{Cloud, replaced};
use crate::math::dense::times;
use crate::math::{add_scaled, dot};

/// The regression on a quadratic in z, which turns linear far out.
pub(super) struct Surface {
    centre: Vec<f64>,
    sds: Vec<f64>,
    pub anchors: Vec<Vec<f64>>,
    /// From the features of a z to each anchor's share in the value there.
    smoother: Mat<f64>,
}

impl Surface {
    /// The number of anchors in so many dimensions.
    pub fn anchors_in(size: usize) -> usize {
        if size == 0 { 1 } else { 2 + size + pairs(size).count() + SPARE_ANCHORS.max(size) }
    }

    /// The `mode` is the first anchor, and the others are spread a little wider than the cloud.
    pub fn over(cloud: &Cloud, mode: &[f64]) -> Self {
        let (centre, covariance) = cloud.moments();
        let sds = (0..centre.len()).map(|j| covariance[(j, j)].sqrt()).collect();
        let mut surface = Self { centre, sds, anchors: vec![mode.to_vec()], smoother: Mat::new() };
        let terms = surface.features(mode).len();
        if !mode.is_empty() {
            for mut member in cloud.matched_sample(Self::anchors_in(mode.len()) - 1) {
                member.iter_mut().for_each(|z| *z *= ANCHOR_SPREAD);
                add_scaled(&mut member, 1.0 - ANCHOR_SPREAD, &surface.centre);
                surface.anchors.push(member);
            }
        }
        let rows: Vec<Vec<f64>> = surface.anchors.iter().map(|z| surface.features(z)).collect();
        let design = Mat::from_fn(terms, rows.len(), |term, anchor| rows[anchor][term]);
        let mut gram = &design * design.transpose();
        (1..terms).for_each(|term| gram[(term, term)] += RIDGE);
        Self { smoother: gram.partial_piv_lu().solve(design).transpose().to_owned(), ..surface }
    }

    fn standardised(&self, z: &[f64]) -> Vec<f64> {
        z.iter().zip(&self.centre).zip(&self.sds).map(|((z, centre), sd)| (z - centre) / sd).collect()
    }

    fn features(&self, z: &[f64]) -> Vec<f64> {
        let (standard, size) = (self.standardised(z), z.len());
        let damping = (1.0 + dot(&standard, &standard) / (BEND * BEND * size as f64)).sqrt().recip();
        let products = pairs(size).map(|(i, j)| standard[i] * standard[j] * damping);
        [1.0].into_iter().chain(standard.iter().copied()).chain(products).collect()
    }

    /// Each anchor's share in the value at z.
    pub fn shares(&self, z: &[f64]) -> Vec<f64> {
        times(&self.smoother, &self.features(z))
    }

    /// The value at z, given those at the anchors.
    pub fn at(&self, z: &[f64], values: &[f64]) -> f64 {
        dot(&self.shares(z), values)
    }

    pub fn gradient(&self, z: &[f64], values: &[f64]) -> Vec<f64> {
        let slope = |j: usize| {
            let step = 1e-4 * self.sds[j];
            let [low, high] = [-step, step].map(|step| self.at(&replaced(z, j, z[j] + step), values));
            (high - low) / (2.0 * step)
        };
        (0..z.len()).map(slope).collect()
    }

    /// The sd of the values about the surface.
    pub fn misfit(&self, values: &[f64]) -> f64 {
        let squares: f64 =
            self.anchors.iter().zip(values).map(|(z, value)| (value - self.at(z, values)).powi(2)).sum();
        (squares / (self.anchors.len() - self.smoother.ncols()).max(1) as f64).sqrt()
    }

    /// The most sds by which another cloud's mean lies from that of the anchors.
    pub fn distance(&self, cloud: &Cloud) -> f64 {
        self.standardised(&cloud.moments().0).iter().fold(0.0, |most, own| own.abs().max(most))
    }
}

/// The coordinates whose products are terms.
fn pairs(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(move |j| (if size > PAIRED_DIMENSIONS { j } else { 0 }..=j).map(move |i| (i, j)))
}
