//! How much each row says of its linear predictor, before any fit.

use crate::family::{Family, Observations};
use crate::hyper::Unit;

/// Each fitted row's precision: per unit of the noise's if the family has an sd, and otherwise the curvature
/// of its log likelihood when an intercept alone is fitted, starting from `centre`.
pub(super) fn working_weights(
    family: &dyn Family,
    observations: &Observations,
    offsets: &[f64],
    (mut centre, unit): (f64, Unit),
) -> Vec<f64> {
    let (rows, hypers) = (observations.all(), family.hypers(unit));
    if hypers.iter().any(|hyper| hyper.name == "sd") {
        return rows.iter().map(|(_, weight)| weight).collect();
    }
    let start = std::array::from_fn(|k| hypers.get(k).map_or(0.0, |hyper| hyper.start));
    let (mut slopes, mut weights) = (vec![0.0; rows.len()], vec![0.0; rows.len()]);
    for _ in 0..6 {
        let eta: Vec<f64> = offsets[..rows.len()].iter().map(|offset| centre + offset).collect();
        family.curvatures(rows, &eta, start, &mut slopes, &mut weights);
        weights.iter_mut().for_each(|weight| *weight = weight.max(0.0));
        let step = slopes.iter().sum::<f64>() / weights.iter().sum::<f64>();
        centre += step.clamp(-unit.size(), unit.size());
    }
    weights
}
