//! What an entry of the catalogue provides.

use crate::numeric::{polynomial_and_slope, root};

/// The values of a parameter on one side of its base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Below,
    Above,
}

/// The distance d = √(2 KLD) of a model from its base model, up to a constant factor.
///
/// It is zero at the base and strictly increasing away from it.
pub(crate) trait Distance: Send + Sync {
    /// The base model in words, to follow "shrinks towards".
    fn base_model(&self) -> &str;

    /// The parameter's value in the base model, which may be infinite.
    fn base(&self) -> f64;

    /// The lower and upper edges of the parameter's range.
    fn support(&self) -> (f64, f64);

    /// d and log |d′| at `x`; at the base, their limits.
    fn at(&self, x: f64) -> (f64, f64);

    /// The supremum of d on one side.
    fn reach(&self, _side: Side) -> f64 {
        f64::INFINITY
    }

    /// The point at distance `d` on one side, and log |d′| there. Override this with a closed form.
    fn invert(&self, d: f64, side: Side) -> (f64, f64) {
        // Search by the offset from the base, or from the far edge if the base is infinite.
        let (base, edge) = (self.base(), self.edge(side));
        let (origin, end, growth) = if base.is_finite() { (base, edge, 1.0) } else { (edge, base, -1.0) };
        let width = (end - origin).abs();
        let point = |offset: f64| origin + offset.copysign(end - origin);
        let excess = |offset: f64| {
            let (here, ln_slope) = self.at(point(offset));
            (growth * (here / d).ln(), ln_slope.exp() * (offset / here))
        };
        let x = point(root::solve(excess, 0.5 * width.min(1.0), width));
        let (here, ln_slope) = self.at(x);
        // The distance may be beyond that of the last double before the edge.
        let is_last = x.next_up() == edge || x.next_down() == edge;
        (if is_last && here < d { edge } else { x }, ln_slope)
    }

    /// The edge of the support on one side.
    fn edge(&self, side: Side) -> f64 {
        match side {
            Side::Below => self.support().0,
            Side::Above => self.support().1,
        }
    }

    /// The sides on which the support extends beyond the base, lowest first.
    fn sides(&self) -> Vec<Side> {
        [Side::Below, Side::Above].into_iter().filter(|&side| self.edge(side) != self.base()).collect()
    }
}

/// d and log |d′|, from d² and its derivative.
pub(super) fn closed_form(squared: f64, derivative: f64) -> (f64, f64) {
    let d = squared.sqrt();
    (d, (0.5 * derivative.abs()).ln() - d.ln())
}

/// d and log |d′|, from d² = x²·`ratio` and (d²)′ = 2x·`rise`. Nothing cancels at the base x = 0.
pub(super) fn factored(x: f64, ratio: f64, rise: f64) -> (f64, f64) {
    (x.abs() * ratio.sqrt(), (rise / ratio.sqrt()).ln())
}

/// d and log |d′|, from d² = x² Σ cⱼ xʲ.
pub(super) fn series(coefficients: &[f64], x: f64) -> (f64, f64) {
    let (ratio, slope) = polynomial_and_slope(coefficients, x);
    factored(x, ratio, ratio + 0.5 * x * slope)
}

/// [`Distance::invert`] by a search in s, from 0 at the base to `limit`. `path(s)` is x and |dx/ds|.
pub(super) fn invert_along(
    distance: &impl Distance,
    d: f64,
    limit: f64,
    path: impl Fn(f64) -> (f64, f64),
) -> (f64, f64) {
    let excess = |s: f64| {
        let (x, speed) = path(s);
        let (here, ln_slope) = distance.at(x);
        ((here / d).ln(), ln_slope.exp() * speed * s / here)
    };
    let x = path(root::solve(excess, d.min(1.0), limit)).0;
    (x, distance.at(x).1)
}
