//! A few of a mixture's components that stand for all of them. See "Gaussian rows" in `docs/method.md`.
//!
//! Each component is a point whose coordinates are the errors that it alone would leave in the targets' summaries. The
//! origin is in their convex hull, and Wolfe's search for the hull's nearest point comes close to it with few of them.

use faer::Mat;

use super::{Component, Summary, summarise_mixture};
use crate::math::dense::solve;
use crate::math::{add_scaled, dot, largest, normal_cdf_and_pdf};

/// The most that thinning may move a mean, an sd or a quantile, in sds.
const TOLERANCE: f64 = 0.01;

/// The indices and new weights of Gaussian components whose mixture gives every target nearly the same summary.
pub(crate) fn thinned(components: &[(f64, &Component)]) -> Vec<(usize, f64)> {
    let errors = errors(components);
    let squares: Vec<f64> = errors.iter().map(|own| dot(own, own)).collect();
    let mut kept = Vec::new();
    let mut next = (0..errors.len()).min_by(|&a, &b| squares[a].total_cmp(&squares[b]));
    for _ in 0..errors.len() {
        let Some(index) = next else { break };
        let products = errors.iter().map(|other| dot(other, &errors[index])).collect();
        kept.push(Kept { index, weight: f64::from(kept.is_empty()), products });
        reweigh(&mut kept);

        let (mut error, mut along) = (vec![0.0; errors[0].len()], vec![0.0; errors.len()]);
        for Kept { index, weight, products } in &kept {
            add_scaled(&mut error, *weight, &errors[*index]);
            add_scaled(&mut along, *weight, products);
        }
        if error.iter().all(|error| error.abs() <= TOLERANCE) {
            return kept.iter().map(|own| (own.index, own.weight)).collect();
        }
        // The fall in the squared error on moving as far as is best towards a component.
        let square = dot(&error, &error);
        let gain = |k: usize| (square - along[k]).powi(2) / (square - 2.0 * along[k] + squares[k]);
        let others =
            (0..errors.len()).filter(|&k| along[k] < square && kept.iter().all(|own| own.index != k));
        next = others.max_by(|&a, &b| gain(a).total_cmp(&gain(b)));
    }
    components.iter().map(|component| component.0).enumerate().collect()
}

/// A component that has weight.
struct Kept {
    index: usize,
    weight: f64,
    /// Of its errors with each component's.
    products: Vec<f64>,
}

/// Moves to the weights that leave the least squared error, and drops any component whose weight vanishes on the way.
fn reweigh(kept: &mut Vec<Kept>) {
    while kept.len() > 1 {
        let gram = Mat::from_fn(kept.len(), kept.len(), |i, j| 1.0 + kept[i].products[kept[j].index]);
        let mut best = solve(&gram, &vec![1.0; kept.len()]);
        let total: f64 = best.iter().sum();
        best.iter_mut().for_each(|weight| *weight /= total);
        let reach = |k: usize| (kept[k].weight / (kept[k].weight - best[k]), k);
        let first = (0..kept.len()).filter(|&k| best[k] < 0.0).map(reach).min_by(|a, b| a.0.total_cmp(&b.0));
        let share = first.map_or(1.0, |first| first.0);
        kept.iter_mut().zip(best).for_each(|(own, best)| own.weight += share * (best - own.weight));
        let Some((_, vanished)) = first else { return };
        kept.remove(vanished);
    }
}

/// For each component, the first-order changes in every target's five numbers if it took all the weight, in sds.
fn errors(components: &[(f64, &Component)]) -> Vec<Vec<f64>> {
    let mut errors = vec![Vec::new(); components.len()];
    for (target, summary) in summarise_mixture(components).into_iter().enumerate() {
        let Summary { mean, sd, q025, q500, q975 } = summary;
        let parts = || components.iter().map(|(_, own)| (own.means[target], own.sds[target]));
        let mixed =
            |values: &[f64]| components.iter().zip(values).map(|(own, value)| own.0 * value).sum::<f64>();
        let mut add = |values: Vec<f64>, unit: f64| {
            // A target that is constant has no unit, and no error.
            let (centre, scale) = (mixed(&values), unit.recip());
            if (centre * scale).is_finite() && largest(values.iter().map(|value| value.abs())).is_finite() {
                errors.iter_mut().zip(values).for_each(|(own, value)| own.push((value - centre) * scale));
            }
        };
        add(parts().map(|own| own.0 - mean).collect(), sd);
        add(parts().map(|own| (own.0 - mean).powi(2) + own.1 * own.1).collect(), 2.0 * sd * sd);
        for quantile in [q025, q500, q975] {
            let at = |(mean, own): (f64, f64)| {
                let (cdf, pdf) = normal_cdf_and_pdf((quantile - mean) / own);
                (cdf, pdf / own)
            };
            let (cdfs, pdfs): (Vec<f64>, Vec<f64>) = parts().map(at).unzip();
            add(cdfs, mixed(&pdfs) * sd);
        }
    }
    errors
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{random_stream, white_noise};
    use crate::testing::assert_close;

    #[test]
    fn a_few_components_keep_the_summaries_of_scale_mixtures_and_of_a_constant() {
        let component = |draws: &[f64]| {
            let (a, b) = (draws[0].abs(), draws[1].abs());
            Component {
                means: vec![0.0, 0.5 * b * b, a - b, 3.0],
                sds: vec![a, b, a.hypot(b), 0.0],
                skewness: vec![0.0; 4],
            }
        };
        let all: Vec<_> = white_noise(800, &mut random_stream(1, 0)).chunks(2).map(component).collect();
        let whole: Vec<_> = all.iter().map(|own| (1.0 / 400.0, own)).collect();
        let few: Vec<_> = thinned(&whole).into_iter().map(|(index, weight)| (weight, &all[index])).collect();
        assert!(few.len() <= 16 && few.iter().all(|own| own.0 >= 0.0), "{}", few.len());
        assert_close(few.iter().map(|own| own.0).sum(), 1.0, 1e-9);
        for (found, exact) in summarise_mixture(&few).iter().zip(summarise_mixture(&whole)) {
            for (found, value) in found.values().into_iter().zip(exact.values()) {
                assert_close(found - value, 0.0, 0.02 * exact.sd + 1e-9);
            }
        }
    }
}
