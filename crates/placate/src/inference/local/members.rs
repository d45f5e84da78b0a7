//! Quasi-random values of a cluster's directions, and its rows' likelihoods there.

use std::sync::{LazyLock, OnceLock};

use super::directions::Directions;
use crate::family::{Hypers, Observations};
use crate::inference::fast::Propagator;
use crate::inference::tolerances::local::*;
use crate::math::{Real, add_scaled, dot, largest_in, random_stream, sum, white_noise};

/// The members that are drawn together.
const BLOCK: usize = 256;
const BLOCKS: usize = MOST_MEMBERS / BLOCK;
/// The dimensions that the Sobol sequence gives together.
const SET: usize = 4;

/// A block of one coordinate of a scrambled Sobol sequence, as standard logistic variates.
fn logistic(coordinate: usize, block: usize) -> &'static [f64; BLOCK] {
    type Set = [OnceLock<Box<[[f64; BLOCK]; SET]>>; BLOCKS];
    static SETS: [Set; MOST_DIRECTIONS / SET + 1] = [const { [const { OnceLock::new() }; _] }; _];
    let make = || {
        let mut columns = Box::new([[0.0; BLOCK]; SET]);
        for member in 0..BLOCK {
            let uniform =
                sobol_burley::sample_4d((block * BLOCK + member) as u32, (coordinate / SET) as u32, 0);
            for (column, p) in columns.iter_mut().zip(uniform) {
                // The sequence holds 0, whose logit is infinite.
                let p = f64::from(p) + 0.25 * f64::from(f32::EPSILON);
                column[member] = (p / (1.0 - p)).ln();
            }
        }
        columns
    };
    &SETS[coordinate / SET][block].get_or_init(make)[coordinate % SET]
}

/// The first values of one such coordinate, scaled to this sd.
pub(super) fn logistic_noise(coordinate: usize, count: usize, sd: f64) -> Vec<f64> {
    let scale = sd * 3f64.sqrt() / std::f64::consts::PI;
    (0..count / BLOCK).flat_map(|block| logistic(coordinate, block)).map(|value| scale * value).collect()
}

/// A row's own normal noise in one block.
fn noise(row: usize, block: usize) -> &'static [f64] {
    static NOISE: LazyLock<Vec<f64>> =
        LazyLock::new(|| white_noise(2 * MOST_MEMBERS, &mut random_stream(0, 0)));
    &NOISE[row.wrapping_mul(0x9E37_79B9) % MOST_MEMBERS + block * BLOCK..][..BLOCK]
}

pub(super) struct Members<'a> {
    solved: &'a Propagator<'a>,
    hypers: Hypers,
    cluster: &'a Directions<'a>,
    /// The mean and sd of each direction that the proposal expects.
    expected: Vec<[f64; 2]>,
    /// By direction, as is the gradient of log W.
    pub u: Vec<Vec<f64>>,
    pub gradients: Vec<Vec<f64>>,
    /// The log of φW over the proposal.
    pub ln_weights: Vec<f64>,
    /// The weighted sums of the slope of log W in each row, and of 1, in units of exp(`top`).
    slopes: Vec<f64>,
    total: f64,
    top: f64,
}

impl<'a> Members<'a> {
    pub fn new(
        solved: &'a Propagator<'a>,
        hypers: Hypers,
        cluster: &'a Directions<'a>,
        expected: Vec<[f64; 2]>,
    ) -> Self {
        let [u, gradients] = [(); 2].map(|()| vec![Vec::new(); cluster.loadings.len()]);
        let (ln_weights, slopes) = (Vec::new(), vec![0.0; cluster.rows.len()]);
        Self {
            solved,
            hypers,
            cluster,
            expected,
            u,
            gradients,
            ln_weights,
            slopes,
            total: 0.0,
            top: f64::MIN,
        }
    }

    pub fn mean_slopes(&self) -> Vec<f64> {
        self.slopes.iter().map(|slope| slope / self.total).collect()
    }

    /// Draws until there are `count`.
    #[inline(always)]
    pub fn extend(&mut self, count: usize) {
        let (mut copies, mut slopes) = (Observations::default(), vec![[0.0; BLOCK]; self.cluster.rows.len()]);
        for block in self.ln_weights.len() / BLOCK..count / BLOCK {
            let mut ln_weights = self.propose(block);
            for (place, slopes) in slopes.iter_mut().enumerate() {
                add_scaled(&mut ln_weights, 1.0, &self.tilt(place, block, &mut copies, slopes));
            }
            // `max` turns NaN into no weight.
            ln_weights.iter_mut().for_each(|ln_weight| *ln_weight = ln_weight.max(f64::MIN));
            self.ln_weights.extend(ln_weights);

            self.add_slopes(ln_weights, &slopes);
        }
    }

    /// Adds a block of u, and returns the log of φ over the proposal there. Logistic tails cover those of a log-concave
    /// density. Successive clusters take different blocks of the sequence, so that their errors cancel.
    #[inline(always)]
    fn propose(&mut self, block: usize) -> [f64; BLOCK] {
        let block = block ^ self.cluster.index.reverse_bits() >> (usize::BITS - BLOCKS.ilog2());
        let (width, mut ln_ratios) = (PROPOSAL.0 + PROPOSAL.1 / self.u.len() as f64, [0.0; BLOCK]);
        for (direction, u) in self.u.iter_mut().enumerate() {
            let [centre, sd] = self.expected[direction];
            let (values, scale, ln_scale) = (logistic(direction, block), width * sd, (width * sd).ln());
            for (ln_ratio, &value) in ln_ratios.iter_mut().zip(values) {
                *ln_ratio +=
                    (centre + scale * value).ln_normal_pdf() - value + 2.0 * value.softplus() + ln_scale;
            }
            u.extend(values.iter().map(|value| centre + scale * value));
        }
        ln_ratios
    }

    /// The log of one row's likelihood over its site, and the `slopes` of that in the standardised row.
    #[inline(always)]
    fn tilt(
        &self,
        place: usize,
        block: usize,
        copies: &mut Observations,
        slopes: &mut [f64; BLOCK],
    ) -> [f64; BLOCK] {
        let (Propagator { gaussian, fitted_sites: sites, .. }, cluster) = (self.solved, self.cluster);
        let (row, sd) = (cluster.rows[place], cluster.sds[place]);
        let [mut standard, mut eta, mut values] = [[0.0; BLOCK]; 3];
        add_scaled(&mut standard, cluster.noise[place].sqrt(), noise(row, block));
        for (loading, u) in cluster.loadings.iter().zip(&self.u) {
            add_scaled(&mut standard, loading[place], &u[block * BLOCK..][..BLOCK]);
        }
        let (mean, tau) = (gaussian.eta[row], sites.precision[row]);
        (0..BLOCK).for_each(|i| eta[i] = mean + sd * standard[i]);
        copies.repeat(gaussian.system.observations.block(row..row + 1), BLOCK);
        gaussian.system.family.slopes(copies.all(), &eta, self.hypers, &mut values, slopes);
        // log site(η) − log site(mean) = linear·U − quadratic·U².
        let (linear, quadratic) = ((sites.shift[row] - tau * mean) * sd, 0.5 * tau * sd * sd);
        for i in 0..BLOCK {
            values[i] -= (linear - quadratic * standard[i]) * standard[i];
            let slope = sd * slopes[i] - linear + 2.0 * quadratic * standard[i];
            slopes[i] = f64::select(slope.abs() < STEEPEST, slope, 0.0);
        }
        values
    }

    #[inline(always)]
    fn add_slopes(&mut self, mut weights: [f64; BLOCK], slopes: &[[f64; BLOCK]]) {
        for (loadings, gradient) in self.cluster.loadings.iter().zip(&mut self.gradients) {
            let mut own = [0.0; BLOCK];
            loadings.iter().zip(slopes).for_each(|(&loading, slopes)| add_scaled(&mut own, loading, slopes));
            gradient.extend(own);
        }
        let top = self.top.max(largest_in(&weights));
        weights.iter_mut().for_each(|weight| *weight = Real::exp(*weight - top));
        let kept = (std::mem::replace(&mut self.top, top) - top).exp();
        self.total = kept * self.total + sum(&weights);
        self.slopes
            .iter_mut()
            .zip(slopes)
            .for_each(|(total, own)| *total = kept * *total + dot(own, &weights));
    }
}
