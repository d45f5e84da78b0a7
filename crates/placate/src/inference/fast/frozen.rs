//! The density of z when the sites are frozen, at several z in lockstep. It is exact for a Gaussian likelihood, and
//! makes no pass over the rows. [`Sufficient`] has the equations.

use placate_sparse::{Layout, Lockstep};

use super::dispersion::Dispersion;
use super::evidence::{Evidence, KnownCorrection};
use super::sufficient::Sufficient;
use crate::inference::{Options, Progress};
use crate::integration::{Proxy, Slopes};
use crate::math::{Dual, LANES, Lanes, Real, vectorised};
use crate::system::System;

pub(super) struct Frozen<'m> {
    system: &'m System,
    options: &'m Options<'m>,
    known_correction: Option<KnownCorrection<'m>>,
    sufficient: Sufficient,
    /// For a family that has a hyperparameter, but is not Gaussian.
    pub dispersion: Option<Dispersion>,
    layout: Layout<'m>,
    /// G, as a factor stores it.
    gram: Vec<f64>,
    /// Its entries that are not zero, by column, each as its row, its slot, and its weight in a trace.
    columns: Vec<Vec<(u32, u32, f64)>>,
}

/// What one factorisation finds, in each lane.
struct Solved {
    is_definite: [bool; LANES],
    ln_det: Lanes,
    /// The residual sum of squares at the mean, and tr GΣ.
    squares: Lanes,
    trace: Lanes,
    /// The same two for each of the prior's matrices.
    moments: Vec<[Lanes; 2]>,
}

impl<'m> Frozen<'m> {
    pub fn new(evidence: &Evidence<'m>, sufficient: Sufficient) -> Self {
        let &Evidence { system, options, known_correction, .. } = evidence;
        let layout = Layout::new(&system.analysis);
        let (mut gram, mut columns) = (vec![0.0; layout.count()], vec![Vec::new(); system.pattern.size()]);
        for (position, (i, j)) in system.pattern.entries().enumerate() {
            let (slot, weight) = (layout.slot(position), sufficient.doubled[position]);
            gram[slot] = sufficient.gram[position];
            columns[j].extend((weight != 0.0).then_some((i as u32, slot as u32, weight)));
        }
        Self { system, options, known_correction, sufficient, dispersion: None, layout, gram, columns }
    }

    fn at(&self, factor: &mut Lockstep<'_>, z: &[Lanes], gradient: &mut [Lanes]) -> Lanes {
        let (system, Sufficient { sd: reference, ln_constant, copies, .. }) = (self.system, &self.sufficient);
        let (mut weights, mut ratios) = (vec![Lanes::ZERO; system.prior.count()], Lanes::all(1.0));
        let mut own = Vec::with_capacity(z.len());
        let lanes: [_; LANES] = std::array::from_fn(|lane| {
            own.clear();
            own.extend(z.iter().map(|z| z.0[lane]));
            own.iter().all(|z| z.is_finite()).then(|| {
                let (theta, pull_back) = system.hypers.tangent(&own);
                let laws = system.prior.laws(&theta);
                laws.weights().enumerate().for_each(|(matrix, weight)| weights[matrix].0[lane] = weight);
                let sd = system.family_values(&theta)[0];
                let scaled = self.dispersion.as_ref().map(|dispersion| dispersion.at(own[own.len() - 1]));
                let scaled = scaled.unwrap_or([Dual::constant(0.0); 2]);
                ratios.0[lane] =
                    reference.map_or_else(|| scaled[0].value.exp(), |reference| (reference / sd).powi(2));
                (laws, pull_back, sd, scaled)
            })
        });
        let solved = vectorised(
            #[inline(always)]
            || self.solve(factor, &weights, ratios),
        );
        self.options.report(Progress::Step);
        Lanes::from_fn(|lane| {
            let Some((laws, pull_back, sd, [ln_ratio, level])) =
                lanes[lane].as_ref().filter(|_| solved.is_definite[lane])
            else {
                return f64::NAN;
            };
            let [ratio, ln_det, squares, trace] =
                [ratios, solved.ln_det, solved.squares, solved.trace].map(|lanes| lanes.0[lane]);
            let moment = |matrix: usize, part: usize| solved.moments[matrix][part].0[lane];
            let mut in_theta = laws.gradient(|matrix| moment(matrix, 0) + moment(matrix, 1));
            let in_ln_ratio = 0.5 * (copies - ratio * (squares + trace));
            if reference.is_some() {
                in_theta[system.family_hypers.start] = -2.0 * in_ln_ratio / sd;
            }
            let of_prior = laws.ln_det_less_quadratic(|matrix| moment(matrix, 0));
            let mut value = ln_constant + 0.5 * (of_prior - ln_det + copies * ratio.ln() - ratio * squares);
            for ((slope, z), total) in pull_back(&in_theta).into_iter().zip(z).zip(&mut *gradient) {
                total.0[lane] = slope - z.0[lane];
                value += z.0[lane].ln_normal_pdf();
            }
            gradient[z.len() - 1].0[lane] += in_ln_ratio * ln_ratio.slope + level.slope;
            if let Some(known) = self.known_correction {
                let (correction, slopes) = known(&z.iter().map(|z| z.0[lane]).collect::<Vec<_>>());
                gradient.iter_mut().zip(slopes).for_each(|(total, slope)| total.0[lane] += slope);
                value += correction;
            }
            value + level.value
        })
    }

    #[inline(always)]
    fn solve(&self, factor: &mut Lockstep<'_>, weights: &[Lanes], ratios: Lanes) -> Solved {
        let (prior, Sufficient { reference, score, shift, .. }) = (&self.system.prior, &self.sufficient);
        for (value, &gram) in factor.values.iter_mut().zip(&self.gram) {
            *value = ratios * gram;
        }
        prior.add_in_lockstep(weights, &self.layout, &mut factor.values);
        let (is_definite, mut ln_det, mut x) =
            (factor.factorize(), Lanes::ZERO, Vec::with_capacity(shift.len()));
        for pivot in factor.pivots() {
            ln_det += pivot.map(Real::ln);
        }
        for &shift in shift {
            x.push(ratios * shift);
        }
        factor.solve(&mut x);
        factor.invert();
        let moments = prior.moments_in_lockstep(&x, &self.layout, &factor.values);

        let (mut squares, mut trace) = (Lanes::all(self.sufficient.squares), Lanes::ZERO);
        for (j, column) in self.columns.iter().enumerate() {
            let mut pulled = Lanes::all(-2.0 * score[j]);
            x[j] = x[j] - reference[j];
            for &(i, slot, weight) in column {
                pulled += x[i as usize] * weight;
                trace += factor.values[slot as usize] * weight;
            }
            squares += x[j] * pulled;
        }
        Solved { is_definite, ln_det, squares, trace, moments }
    }
}

impl Proxy for Frozen<'_> {
    fn slopes(&self) -> Slopes<'_> {
        let mut factor = Lockstep::new(&self.layout);
        Box::new(move |z, gradient| self.at(&mut factor, z, gradient))
    }
}
