//! The sites that precondition the sampler at each z. Any would leave it exact.

use crate::Result;
use crate::family::Hypers;
use crate::inference::fast::{Propagator, Revisit, Sites, State, sharpness};
use crate::inference::tolerances::mcmc::ATLAS_TARGETS;
use crate::integration::Cloud;
use crate::math::dot;
use crate::system::System;

/// The fast method's sites at a few values of z. Any z takes those of the nearest.
pub(super) struct Atlas {
    /// Each one's z, in sds, and half its squared length.
    places: Vec<(Vec<f64>, f64)>,
    states: Vec<State>,
    /// The z of the first, from which they are measured, and the sds.
    origin: Vec<f64>,
    sds: Vec<f64>,
    /// Whether x has several modes. The points may then have settled in different ones, so only the first is used.
    pub is_multimodal: bool,
}

impl Atlas {
    /// From the fast method's points, and a cloud that gives z its scale.
    pub fn new(
        system: &System,
        points: &[(f64, Vec<f64>)],
        cloud: &Cloud,
        is_multimodal: bool,
    ) -> Result<Self> {
        // A quadratic likelihood's sites are the same from any point.
        let is_single = is_multimodal || system.family.is_quadratic();
        let points =
            &points[..points.len().min(if is_single { 1 } else { 1 + ATLAS_TARGETS / system.targets() })];
        let covariance = cloud.moments().1;
        let mut atlas = Self {
            places: Vec::new(),
            states: Vec::new(),
            origin: system.hypers.standard(&points[0].1),
            sds: (0..covariance.nrows()).map(|j| covariance[(j, j)].sqrt()).collect(),
            is_multimodal,
        };
        Revisit { system, points, is_certified: false }.each(|index, _, state| {
            let place = atlas.place(&system.hypers.standard(&points[index].1));
            let half_square = 0.5 * dot(&place, &place);
            atlas.places.push((place, half_square));
            atlas.states.push(state);
        })?;
        Ok(atlas)
    }

    fn place(&self, z: &[f64]) -> Vec<f64> {
        z.iter().zip(&self.origin).zip(&self.sds).map(|((z, origin), sd)| (z - origin) / sd).collect()
    }

    pub fn nearest(&self, z: &[f64]) -> &State {
        let place = self.place(z);
        let distances = self.places.iter().map(|(other, half_square)| half_square - dot(other, &place));
        distances.zip(&self.states).min_by(|a, b| a.0.total_cmp(&b.0)).expect("the mode is a point").1
    }

    /// A point's sites under other values of the family's hyperparameters. Matching moments again is erratic where x
    /// has several modes, so there they are only scaled, as the likelihood's curvature at its peak is.
    pub fn adapt(&self, solver: &mut Propagator<'_>, state: &State, hypers: Hypers) -> Sites {
        if !self.is_multimodal {
            return solver.adapt(state, hypers).0;
        }
        let (system, mut sites) = (solver.gaussian.system, state.sites.clone());
        let scale = sharpness(system, hypers) / sharpness(system, state.hypers);
        sites.flatten_convex(&state.eta);
        sites.precision.iter_mut().chain(&mut sites.shift).for_each(|value| *value *= scale);
        sites
    }
}
