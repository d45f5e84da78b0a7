//! A density as its own proxy, for one that has none or whose proxy is too far from it.

use rayon::prelude::*;

use crate::integration::{Density, Evaluator, Proxy, Slopes};
use crate::math::{LANES, Lanes};

pub(super) struct Whole<'a, D: Density>(pub &'a Evaluator<'a, D>);

impl<D: Density> Proxy for Whole<'_, D> {
    /// Each lane starts from its last point, or else from the highest that is known.
    fn slopes(&self) -> Slopes<'_> {
        let (evaluator, mut starts) = (self.0, Vec::from_iter((0..LANES).map(|_| None::<D::Start>)));
        Box::new(move |z, gradient| {
            let slope = |(lane, start): (usize, &mut Option<D::Start>)| {
                let z: Vec<f64> =
                    z.iter().map(|z| Some(z.0[lane]).filter(|z| z.is_finite())).collect::<Option<_>>()?;
                let slope = evaluator.with_best_start(|best| {
                    evaluator.with_worker(|worker| {
                        evaluator.density.slope(worker, &z, start.as_ref().or(best)).ok()
                    })
                })?;
                *start = Some(slope.start);
                Some((slope.value, slope.gradient))
            };
            let found: Vec<_> = starts.par_iter_mut().enumerate().map(slope).collect();
            for (j, gradient) in gradient.iter_mut().enumerate() {
                *gradient = Lanes::from_fn(|lane| found[lane].as_ref().map_or(f64::NAN, |own| own.1[j]));
            }
            Lanes::from_fn(|lane| found[lane].as_ref().map_or(f64::NAN, |own| own.0))
        })
    }
}
