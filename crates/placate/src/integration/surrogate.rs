//! An interpolant of the log density, through its values and gradients.
//!
//! It is a Gaussian's log density plus a cubic polyharmonic spline. The spline needs no length scale
//! and grows only linearly away from the points, so the sum is always a proper density. Its kernel has
//! a radial part and a part for each coordinate alone: most departures from a Gaussian, such as skew and
//! long tails, belong to one parameter, and every point's gradient informs all of those parts.

use faer::Mat;
use pulp::{Arch, Simd, WithSimd};

use super::moved;
use super::tolerances::surrogate::*;
use crate::math::dense::{map_eigenvalues, solve, times};
use crate::math::{add_scaled, dot, largest};

/// Coordinates u in which a Gaussian is standard: z = centre + root·u.
#[derive(Debug, Clone)]
pub(super) struct Frame {
    pub centre: Vec<f64>,
    pub root: Mat<f64>,
    pub inverse_root: Mat<f64>,
    pub ln_volume: f64,
    /// The unit vectors along which each coordinate of z changes.
    pub axes: Vec<Vec<f64>>,
}

impl Frame {
    pub fn of_covariance(centre: Vec<f64>, covariance: &Mat<f64>) -> Self {
        Self::new(centre, covariance, 0.5)
    }

    pub fn of_precision(centre: Vec<f64>, precision: &Mat<f64>) -> Self {
        Self::new(centre, precision, -0.5)
    }

    /// The root is this power of the matrix.
    fn new(centre: Vec<f64>, matrix: &Mat<f64>, power: f64) -> Self {
        let mut ln_volume = 0.0;
        let root = map_eigenvalues(matrix, |value| {
            ln_volume += power * value.max(LEAST_EIGENVALUE).ln();
            value.max(LEAST_EIGENVALUE).powf(power)
        });
        let axis = |row: faer::RowRef<'_, f64>| row.iter().map(|value| value / row.norm_l2()).collect();
        let axes = root.row_iter().map(axis).collect();
        Self { centre, inverse_root: map_eigenvalues(&root, f64::recip), root, ln_volume, axes }
    }

    /// The sd of one coordinate of z.
    pub fn sd(&self, index: usize) -> f64 {
        self.root.row(index).norm_l2()
    }

    pub fn to_u(&self, z: &[f64]) -> Vec<f64> {
        times(&self.inverse_root, &moved(z, -1.0, &self.centre))
    }

    pub fn to_z(&self, u: &[f64]) -> Vec<f64> {
        moved(&self.centre, 1.0, &times(&self.root, u))
    }

    /// A curvature in u as one in z.
    pub fn curvature_in_z(&self, curvature: &Mat<f64>) -> Mat<f64> {
        &self.inverse_root * curvature * &self.inverse_root
    }

    /// A covariance in z as one in u, which is the same map.
    pub fn covariance_in_u(&self, covariance: &Mat<f64>) -> Mat<f64> {
        self.curvature_in_z(covariance)
    }
}

/// A known value and gradient, in z.
#[derive(Debug, Clone)]
pub(super) struct Knot {
    pub z: Vec<f64>,
    pub value: f64,
    pub gradient: Vec<f64>,
}

pub(super) struct Surrogate {
    pub frame: Frame,
    /// The knots, in u.
    pub knots: Vec<Vec<f64>>,
    /// The weight of each knot's kernel.
    alphas: Vec<f64>,
    /// For each knot and coordinate: the knot's place and three times the weight of the kernel's derivative, in u,
    /// and the same two along that coordinate's axis.
    terms: Vec<[f64; 4]>,
    /// A constant, and a slope in each coordinate.
    linear: Vec<f64>,
    /// The first knot, in z.
    mode: Vec<f64>,
    /// The surrogate is not believed above this.
    ceiling: f64,
}

/// The surrogate at many points.
pub(super) struct Values {
    pub ln_density: Vec<f64>,
    /// The squared distance in u to the nearest knot.
    pub squared_gap: Vec<f64>,
}

impl Surrogate {
    pub fn new(frame: Frame, knots: &[Knot]) -> Self {
        let (size, block) = (frame.centre.len(), frame.centre.len() + 1);
        let us: Vec<Vec<f64>> = knots.iter().map(|knot| frame.to_u(&knot.z)).collect();
        let tail = knots.len() * block;
        let (mut system, mut known) = (Mat::zeros(tail + block, tail + block), vec![0.0; tail + block]);
        for (a, (u, knot)) in us.iter().zip(knots).enumerate() {
            let at = a * block;
            known[at] = knot.value + 0.5 * dot(u, u);
            known[at + 1..at + block].copy_from_slice(&moved(&times(&frame.root, &knot.gradient), 1.0, u));
            for (b, other) in us[..a].iter().enumerate() {
                add_kernel(&frame, &moved(u, -1.0, other), |i, j, value| {
                    system[(at + i, b * block + j)] += value
                });
            }
            for i in 0..block {
                system[(at + i, at + i)] = NUGGET;
                system[(tail + i, at + i)] = 1.0;
            }
            (0..size).for_each(|i| system[(tail + 1 + i, at)] = u[i]);
        }
        let system = Mat::from_fn(tail + block, tail + block, |i, j| system[(i.max(j), i.min(j))]);
        let ceiling = largest(knots.iter().map(|knot| knot.value)) + HEADROOM.0 + HEADROOM.1 * size as f64;
        let mut weights = solve(&system, &known);
        let (linear, mut terms) = (weights.split_off(tail), Vec::new());
        for (knot, beta) in us.iter().zip(weights.chunks_exact(block).map(|weights| &weights[1..])) {
            let axes = frame.axes.iter().enumerate();
            terms.extend(
                axes.map(|(j, axis)| [knot[j], 3.0 * beta[j], dot(axis, knot), 3.0 * dot(axis, beta)]),
            );
        }
        Self {
            frame,
            knots: us,
            alphas: weights.into_iter().step_by(block).collect(),
            terms,
            linear,
            mode: knots[0].z.clone(),
            ceiling,
        }
    }

    /// The surrogate at points whose coordinates in u are given by column.
    pub fn at(&self, u: &[&[f64]]) -> Values {
        Arch::new().dispatch(Batch { surrogate: self, u })
    }

    pub fn at_columns(&self, u: &[Vec<f64>]) -> Values {
        self.at(&u.iter().map(Vec::as_slice).collect::<Vec<_>>())
    }

    /// The spline and the squared gap at a vector of points. Each coordinate comes with the points' places on its axis.
    #[inline(always)]
    fn spline<S: Simd>(&self, simd: S, places: &[[S::f64s; 2]]) -> [S::f64s; 2] {
        let (zero, radial) = (simd.splat_f64s(0.0), simd.splat_f64s(radial_weight(places.len())));
        let (mut total, mut gap) = (zero, simd.splat_f64s(f64::INFINITY));
        for (&alpha, terms) in self.alphas.iter().zip(self.terms.chunks_exact(places.len())) {
            let (alpha, mut square, mut directional, mut axial) = (simd.splat_f64s(alpha), zero, zero, zero);
            for (&[own, slope, own_along, slope_along], &[u, along]) in terms.iter().zip(places) {
                let delta = simd.sub_f64s(u, simd.splat_f64s(own));
                let t = simd.sub_f64s(along, simd.splat_f64s(own_along));
                square = simd.mul_add_e_f64s(delta, delta, square);
                directional = simd.mul_add_e_f64s(simd.splat_f64s(slope), delta, directional);
                let factor = simd.sub_f64s(simd.mul_f64s(alpha, t), simd.splat_f64s(slope_along));
                axial = simd.mul_add_e_f64s(simd.mul_f64s(simd.abs_f64s(t), t), factor, axial);
            }
            let factor = simd.mul_f64s(radial, simd.sub_f64s(simd.mul_f64s(alpha, square), directional));
            total = simd.add_f64s(total, simd.mul_add_e_f64s(simd.sqrt_f64s(square), factor, axial));
            gap = simd.min_f64s(gap, square);
        }
        [total, gap]
    }
}

struct Batch<'a> {
    surrogate: &'a Surrogate,
    u: &'a [&'a [f64]],
}

impl WithSimd for Batch<'_> {
    type Output = Values;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Values {
        let (count, Self { surrogate, u }) = (self.u[0].len(), self);
        let zeros = vec![0.0; count.next_multiple_of(S::F64_LANES)];
        let (mut total, mut gap) = (zeros.clone(), zeros.clone());
        let mut columns = vec![[zeros.clone(), zeros]; u.len()];
        for (([own, along], axis), values) in columns.iter_mut().zip(&surrogate.frame.axes).zip(u) {
            own[..count].copy_from_slice(values);
            for (&share, u) in axis.iter().zip(u) {
                add_scaled(along, share, u);
            }
        }
        let mut places = vec![[simd.splat_f64s(0.0); 2]; u.len()];
        let outputs = S::as_mut_simd_f64s(&mut total).0.iter_mut().zip(S::as_mut_simd_f64s(&mut gap).0);
        for (index, (total, gap)) in outputs.enumerate() {
            for (place, [own, along]) in places.iter_mut().zip(&columns) {
                *place = [S::as_simd_f64s(own).0[index], S::as_simd_f64s(along).0[index]];
            }
            [*total, *gap] = surrogate.spline(simd, &places);
        }
        total.truncate(count);
        gap.truncate(count);
        for (u, slope) in u.iter().zip(&surrogate.linear[1..]) {
            total.iter_mut().zip(*u).for_each(|(total, u)| *total += (slope - 0.5 * u) * u);
        }
        let frame = &surrogate.frame;
        for (j, [_, along]) in columns.iter().enumerate() {
            let (offset, sd) = (frame.centre[j] - surrogate.mode[j], frame.sd(j));
            total.iter_mut().zip(along).for_each(|(total, t)| {
                *total -= BEYOND_REACH * ((offset + sd * t).abs() - PRIOR_REACH).max(0.0).powi(2)
            });
        }
        // Far from every knot the spline is only a guess, so it is made to fall away there.
        let (trusted, constant, ceiling) =
            (TRUSTED_GAP + (u.len() as f64).sqrt(), surrogate.linear[0], surrogate.ceiling);
        for (total, gap) in total.iter_mut().zip(&gap) {
            *total = (*total + constant).min(ceiling) - (gap.sqrt() - trusted).max(0.0).powi(2);
        }
        Values { ln_density: total, squared_gap: gap }
    }
}

fn radial_weight(size: usize) -> f64 {
    RADIAL_WEIGHT / (size * size) as f64
}

/// Adds the kernel between two knots `delta` apart, for the value (index 0) and each derivative of both.
fn add_kernel(frame: &Frame, delta: &[f64], mut add: impl FnMut(usize, usize, f64)) {
    let radial = radial_weight(delta.len());
    let r = dot(delta, delta).sqrt().max(LEAST_DISTANCE);
    let along: Vec<f64> = frame.axes.iter().map(|axis| dot(axis, delta)).collect();
    let over_axes = |term: &dyn Fn(f64, &[f64]) -> f64| {
        along.iter().zip(&frame.axes).map(|(&t, axis)| term(t, axis)).sum::<f64>()
    };
    add(0, 0, radial * r.powi(3) + over_axes(&|t, _| t.abs().powi(3)));
    for i in 0..delta.len() {
        let slope = 3.0 * (radial * r * delta[i] + over_axes(&|t, axis| t.abs() * t * axis[i]));
        add(1 + i, 0, slope);
        add(0, 1 + i, -slope);
        for j in 0..delta.len() {
            let bend = 3.0 * radial * (delta[i] * delta[j] / r + if i == j { r } else { 0.0 });
            add(1 + i, 1 + j, -bend - 6.0 * over_axes(&|t, axis| t.abs() * axis[i] * axis[j]));
        }
    }
}
