//! The evidence of a Gaussian likelihood from sufficient statistics, with no pass over the rows.
//!
//! Its sites at any noise sd are r times those at a reference, so H = Q + rG with G = AᵀWA. The residuals are measured
//! from the reference's mean x₀, which keeps their sum of squares from cancelling:
//! RSS = c − 2δᵀb + δᵀGδ, where δ = x − x₀, and b and c are of the reference's own residuals.
//! Any other likelihood is replaced by the reference's sites, and c by 0.

use super::{Gaussian, State, ln_kernel};
use crate::integration::{Failure, finite};
use crate::math::{add_scaled, dot};
use crate::system::System;

#[derive(Clone)]
pub(super) struct Sufficient {
    /// G on H's pattern, and the same with its entries off the diagonal doubled, for traces.
    pub gram: Vec<f64>,
    pub doubled: Vec<f64>,
    /// x₀, b and c.
    pub reference: Vec<f64>,
    pub score: Vec<f64>,
    pub squares: f64,
    /// b + Gx₀, from which H gives the mean.
    pub shift: Vec<f64>,
    /// The reference's noise sd, if the family has one, and its log likelihood but for −c/2.
    pub sd: Option<f64>,
    pub ln_constant: f64,
    /// The sum of the rows' weights.
    pub copies: f64,
}

impl Sufficient {
    pub fn new(system: &System, State { sites, hypers, mean, eta, .. }: &State) -> Self {
        let (pattern, rows) = (&system.pattern, system.observations.all());
        let (mut gram, mut score) = (vec![0.0; pattern.count()], vec![0.0; pattern.size()]);
        system.rows.add_gram(&sites.precision, &mut gram);
        let mut doubled: Vec<f64> = gram.iter().map(|value| 2.0 * value).collect();
        (0..pattern.size()).for_each(|node| doubled[pattern.position(node, node)] *= 0.5);

        let (mut values, mut slopes) = (vec![0.0; rows.len()], vec![0.0; rows.len()]);
        system.family.slopes(rows, eta, *hypers, &mut values, &mut slopes);
        if !system.family.is_quadratic() {
            slopes = (0..rows.len()).map(|row| sites.shift[row] - sites.precision[row] * eta[row]).collect();
        }
        system.rows.apply_transposed(&slopes, &mut score);
        // Without a noise sd, c would only add rounding.
        let sd = (system.family.is_quadratic() && !system.family_hypers.is_empty()).then_some(hypers[0]);
        let informative = slopes.iter().zip(&sites.precision).filter(|(_, tau)| sd.is_some() && **tau > 0.0);
        let squares: f64 = informative.map(|(slope, precision)| slope * slope / precision).sum();
        let mut shift = score.clone();
        pattern.add_product(&gram, mean, &mut shift);
        let ln_likelihood =
            ln_kernel(system, eta, *hypers) + system.family.ln_constants(rows, *hypers).iter().sum::<f64>();
        Self {
            gram,
            doubled,
            reference: mean.clone(),
            score,
            squares,
            shift,
            sd,
            ln_constant: ln_likelihood + 0.5 * squares,
            copies: rows.iter().map(|(_, weight)| weight).sum(),
        }
    }

    /// log p(y | θ), and its gradient in θ.
    pub fn solve(&self, gaussian: &mut Gaussian<'_>, theta: &[f64]) -> Result<(f64, Vec<f64>), Failure> {
        let system = gaussian.system;
        let (prior, sd) = (system.prior.at(theta), system.family_values(theta)[0]);
        let ratio = self.sd.map_or(1.0, |reference| (reference / sd).powi(2));
        prior.write(&mut gaussian.matrix);
        add_scaled(&mut gaussian.matrix, ratio, &self.gram);
        gaussian.factor.factorize(&gaussian.matrix)?;
        gaussian.mean.iter_mut().zip(&self.shift).for_each(|(mean, shift)| *mean = ratio * shift);
        gaussian.factor.solve(&mut gaussian.mean);

        let (mut moved, mut pulled) = (gaussian.mean.clone(), vec![0.0; self.score.len()]);
        add_scaled(&mut moved, -1.0, &self.reference);
        system.pattern.add_product(&self.gram, &moved, &mut pulled);
        let squares = self.squares - 2.0 * dot(&moved, &self.score) + dot(&moved, &pulled);
        let ln_evidence =
            gaussian.ln_mass(&prior) + self.ln_constant + 0.5 * (self.copies * ratio.ln() - ratio * squares);

        gaussian.factor.invert(&mut gaussian.matrix);
        let mut gradient = system.prior.gradient(theta, &gaussian.mean, &gaussian.matrix);
        let expected_squares = ratio * (squares + dot(&self.doubled, &gaussian.matrix));
        gradient[system.family_hypers.clone()].fill((expected_squares - self.copies) / sd);
        finite(gradient.iter().sum())?;
        Ok((finite(ln_evidence)?, gradient))
    }

    /// The nats of rounding error in that. They are many if the noise is far smaller than the reference's residuals.
    pub fn rounding(&self, system: &System, theta: &[f64]) -> f64 {
        let ratio = self.sd.map_or(1.0, |reference| (reference / system.family_values(theta)[0]).powi(2));
        f64::EPSILON * ratio * self.squares
    }
}
