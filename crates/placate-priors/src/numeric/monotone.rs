//! Interpolation that keeps increasing values increasing.

/// A cubic Hermite curve with a continuous, positive slope, continued by straight lines.
#[derive(Clone, Debug)]
pub(crate) struct Monotone {
    x: Vec<f64>,
    y: Vec<f64>,
    slopes: Vec<f64>,
}

impl Monotone {
    /// The curve through two or more points that increase in both coordinates.
    pub fn through(points: impl Iterator<Item = (f64, f64)>) -> Self {
        let (x, y): (Vec<f64>, Vec<f64>) = points.unzip();
        let secant = |i: usize| (y[i + 1] - y[i]) / (x[i + 1] - x[i]);
        let slope = |i: usize| {
            if i == 0 || i + 1 == x.len() {
                return secant(i.saturating_sub(1));
            }
            // That of the parabola through three points, held within Fritsch and Carlson's bound.
            let (before, after) = (secant(i - 1), secant(i));
            let parabola = before + (after - before) * (x[i] - x[i - 1]) / (x[i + 1] - x[i - 1]);
            parabola.min(2.5 * before.min(after))
        };
        Self { slopes: (0..x.len()).map(slope).collect(), x, y }
    }

    /// The value and derivative.
    pub fn at(&self, at: f64) -> (f64, f64) {
        let Self { x, y, slopes } = self;
        let next = x.partition_point(|&knot| knot < at);
        let i = next.saturating_sub(1);
        let step = at - x[i];
        if next == 0 || next == x.len() {
            return (y[i] + slopes[i] * step, slopes[i]);
        }
        let width = x[next] - x[i];
        let (t, secant) = (step / width, (y[next] - y[i]) / width);
        let (b, c) = (3.0 * secant - 2.0 * slopes[i] - slopes[next], slopes[i] + slopes[next] - 2.0 * secant);
        (y[i] + step * (slopes[i] + t * (b + t * c)), slopes[i] + t * (2.0 * b + 3.0 * t * c))
    }
}
