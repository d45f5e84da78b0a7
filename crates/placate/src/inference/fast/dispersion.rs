//! How frozen sites follow a family's own hyperparameter, which is the last coordinate of z.
//!
//! They are all raised to one power r, as a Gaussian's are exactly and a gamma's nearly. A function of that coordinate
//! alone then makes up the rest of the density. Both are measured along its axis, and interpolated.

use super::State;
use super::evidence::Evidence;
use super::frozen::Frozen;
use crate::inference::tolerances::evidence::DISPERSION_KNOTS;
use crate::integration::{Density, Proxy, replaced};
use crate::math::{Dual, LANES, Lanes, dot};

pub(super) struct Dispersion {
    /// The first knot, and their spacing.
    first: f64,
    step: f64,
    ln_ratios: Vec<f64>,
    levels: Vec<f64>,
}

impl Dispersion {
    /// log r and the rest of the log density, with their slopes.
    pub fn at(&self, z: f64) -> [Dual; 2] {
        let place = (Dual::variable(z) - self.first) / self.step;
        [&self.ln_ratios, &self.levels].map(|values| catmull_rom(values, place))
    }
}

impl<'m> Frozen<'m> {
    /// Measures the dispersion through `mode`, where the sites were frozen and its coordinate has this sd.
    pub fn dispersed(
        mut self,
        evidence: &Evidence<'m>,
        mode: &[f64],
        start: &State,
        sd: f64,
    ) -> Option<Self> {
        let (last, step, mut worker) = (mode.len() - 1, DISPERSION_KNOTS * sd, evidence.worker());
        let first = mode[last] - (LANES as f64 - 0.5) * step;
        let knot = |k: usize| replaced(mode, last, first + k as f64 * step);
        let (mut ln_ratios, mut levels) = (Vec::new(), Vec::new());
        // Each site counts by its leverage.
        let strength = |state: &State| dot(&state.sites.precision, &start.variances);
        for k in 0..2 * LANES {
            let slope = evidence.slope(&mut worker, &knot(k), Some(start)).ok()?;
            ln_ratios.push((strength(&slope.start) / strength(start)).ln());
            levels.push(slope.value);
        }
        self.dispersion = Some(Dispersion { first, step, ln_ratios, levels: vec![0.0; levels.len()] });
        for (half, levels) in levels.chunks_mut(LANES).enumerate() {
            let z: Vec<Lanes> =
                (0..=last).map(|j| Lanes::from_fn(|lane| knot(half * LANES + lane)[j])).collect();
            let own = self.slopes()(&z, &mut z.clone());
            levels.iter_mut().zip(own.0).for_each(|(level, own)| *level -= own);
        }
        self.dispersion.as_mut()?.levels = levels;
        Some(self)
    }
}

/// The smooth cubic through values at 0, 1, 2 and so on. It goes on as a line beyond the second from either end.
fn catmull_rom(values: &[f64], place: Dual) -> Dual {
    let held = place.value.clamp(1.0, values.len() as f64 - 2.0);
    let k = (held as usize).clamp(1, values.len() - 3);
    let ([a, b, c, d], t) = (std::array::from_fn(|i| values[k - 1 + i]), Dual::variable(held - k as f64));
    let cubic =
        ((t * (3.0 * (b - c) + d - a) + (2.0 * a - 5.0 * b + 4.0 * c - d)) * t + (c - a)) * t * 0.5 + b;
    (place - held) * cubic.slope + cubic.value
}
