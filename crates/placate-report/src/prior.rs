//! A prior on its own scale, and on the scale of distance from its base model.

use placate_priors::{DistanceLaw, Kind, Overfitting, Prior};

use crate::{Chart, Series};

const POINTS: u32 = 300;

/// The two charts of a prior that is not fixed.
pub fn prior_charts(prior: &Prior, kind: &Kind, check: &Overfitting) -> [Chart; 2] {
    [density(prior, kind), distance(check)]
}

/// Midpoints of even steps, which keep clear of a pole at either end.
fn grid(low: f64, high: f64) -> impl Iterator<Item = f64> {
    (0..POINTS).map(move |step| low + (high - low) * (f64::from(step) + 0.5) / f64::from(POINTS))
}

fn density(prior: &Prior, kind: &Kind) -> Chart {
    let [low, median, likely, far, edge] = [0.0, 0.5, 0.975, 0.998, 1.0].map(|p| prior.quantile(p));
    // A heavy tail would squeeze the bulk against the axis.
    let high = if edge.is_finite() { edge } else { far.min(low + 10.0 * (median - low)) };
    let line: Vec<_> = grid(low, high).map(|x| (x, prior.ln_pdf(x).exp())).collect();
    let central = prior.quantile(0.025)..=likely;
    let band = line.iter().map(|&(x, y)| (x, 0.0, if central.contains(&x) { y } else { 0.0 })).collect();
    let series = Series { name: "density, with its central 95% shaded".into(), line, band };
    Chart::new("The prior", kind.noun(), "density").with(series)
}

fn distance(check: &Overfitting) -> Chart {
    let high = check.pc.quantile(0.99).max(check.prior.quantile(0.9).min(3.0 * check.pc.quantile(0.99)));
    // The prior may be a narrow spike, which gets points of its own.
    let mut distances: Vec<f64> = grid(0.0, high).collect();
    let bulk = check.prior.quantile(0.9);
    if check.forces_complexity() && bulk < high {
        distances.extend(grid(0.0, bulk));
        distances.sort_by(f64::total_cmp);
    }
    let curve = |name, law: &DistanceLaw| {
        Series::line(name, distances.iter().map(|&d| (d, law.density(d))).collect())
    };
    Chart::new("On the distance scale", &format!("distance from {}", check.base_model), "density")
        .including(0.0)
        .with(curve("this prior", &check.prior))
        .with(curve("PC prior", &check.pc))
}
