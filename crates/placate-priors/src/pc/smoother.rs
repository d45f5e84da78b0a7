//! The effective degrees of freedom of a penalised spline.

use faer::Mat;

use super::{Distance, Side};
use crate::{
    Error,
    numeric::{dense, root},
    words::{self, number},
};

/// The sd, per unit of noise sd, at which a smoother has `threshold` effective degrees of freedom. So
/// `P(edf > threshold) = a` is the statement `P(sd > this × noise sd) = a`.
///
/// `edf(κ)` is tr((BᵀB + κR)⁻¹BᵀB) for basis B and penalty R. It falls from `limits.1`, the rank of B, to
/// `limits.0`, the number of unpenalised directions. The spline's coefficients have precision R/sd².
///
/// # Errors
/// If the threshold is not strictly between the limits.
pub fn sd_for_edf(threshold: f64, limits: (f64, f64), edf: impl Fn(f64) -> f64) -> Result<f64, Error> {
    words::check_threshold("the effective degrees of freedom", threshold, limits)?;
    // Step out from κ = 1, so that `edf` is never asked for a κ far more extreme than the answer.
    let mut high = 1.0_f64;
    while edf(high.powi(-2)) < threshold && high < 1e30 {
        high *= 4.0;
    }
    while edf(16.0 * high.powi(-2)) > threshold && high > 1e-30 {
        high /= 4.0;
    }
    if !(1e-30..1e30).contains(&high) {
        let message =
            format!("no amount of smoothing gives {} effective degrees of freedom", number(threshold));
        return Err(Error::new(
            message,
            format!("choose a threshold well inside its range, {}", words::range(limits)),
        ));
    }
    let excess = |step: f64| (edf((0.25 * high * step).powi(-2)) - threshold, f64::NAN);
    Ok(0.25 * high * root::solve(|step| if step < 1.0 { (-1.0, f64::NAN) } else { excess(step) }, 1.0, 4.0))
}

/// A linear smoother. Its distance from the unpenalised fit is the sd of its coefficients per unit of
/// noise sd, at which edf = r + Σ sd²/(sd² + vₖ).
#[derive(Clone, Debug)]
pub struct Smoother {
    unpenalised: f64,
    eigenvalues: Vec<f64>,
}

impl Smoother {
    /// From the number r of unpenalised directions, and the other eigenvalues vₖ of (BᵀB)⁻¹R. An infinite
    /// one is a direction that the data do not see.
    ///
    /// # Errors
    /// If an eigenvalue is not positive, or none is finite.
    pub fn new(unpenalised: usize, eigenvalues: &[f64]) -> Result<Smoother, Error> {
        let finite: Vec<f64> = eigenvalues.iter().copied().filter(|v| v.is_finite()).collect();
        if finite.is_empty() || !eigenvalues.iter().all(|&v| v > 0.0) {
            let help = "it needs positive eigenvalues, and more distinct points than unpenalised directions";
            return Err(Error::new("this smoother has nothing to smooth", help));
        }
        Ok(Self { unpenalised: unpenalised as f64, eigenvalues: finite })
    }

    /// `size` cubic B-splines on even knots with a second-difference penalty, seen at `points`.
    ///
    /// # Errors
    /// Unless there are 4 to 200 B-splines and at least three distinct, finite points.
    pub fn p_spline(points: &[f64], size: usize) -> Result<Smoother, Error> {
        let (low, high) =
            points.iter().fold((f64::MAX, f64::MIN), |(low, high), &x| (low.min(x), high.max(x)));
        if !((4..=200).contains(&size) && low < high && points.iter().all(|x| x.is_finite())) {
            return Err(Error::new(
                "this spline cannot be built",
                "use 4 to 200 B-splines, and 3 or more points",
            ));
        }
        let add = |matrix: &mut Mat<f64>, first: usize, row: &[f64]| {
            for (i, j) in (0..row.len()).flat_map(|i| (0..row.len()).map(move |j| (i, j))) {
                matrix[(first + i, first + j)] += row[i] * row[j];
            }
        };
        let (mut gram, mut penalty) = (Mat::zeros(size, size), Mat::zeros(size, size));
        for x in points {
            let position = (x - low) / (high - low) * (size - 3) as f64;
            let first = (position as usize).min(size - 4);
            let t = position - first as f64;
            let (outer, inner) = (|t: f64| t.powi(3) / 6.0, |t: f64| 2.0 / 3.0 - t * t * (1.0 - 0.5 * t));
            add(&mut gram, first, &[outer(1.0 - t), inner(t), inner(1.0 - t), outer(t)]);
        }
        // Scaling the penalty to the size of BᵀB keeps the small eigenvalues apart from the zeros.
        let weight = points.len() as f64 / size as f64;
        (0..size - 2)
            .for_each(|first| add(&mut penalty, first, &[1.0, -2.0, 1.0].map(|c| c * weight.sqrt())));
        let shares = dense::shares(&gram, &penalty)?;
        let seen = shares.iter().skip(2).filter(|&&share| share < 1.0 - 1e-10);
        Self::new(2, &seen.map(|share| share / (1.0 - share) / weight).collect::<Vec<_>>())
    }

    /// The least and the greatest effective degrees of freedom.
    pub fn limits(&self) -> (f64, f64) {
        (self.unpenalised, self.unpenalised + self.eigenvalues.len() as f64)
    }

    /// [`sd_for_edf`] for this smoother.
    ///
    /// # Errors
    /// If the threshold is not strictly between the [`limits`](Self::limits).
    pub fn sd_for_edf(&self, threshold: f64) -> Result<f64, Error> {
        sd_for_edf(threshold, self.limits(), |kappa| self.unpenalised + self.used(kappa.sqrt().recip()).0)
    }

    /// The penalised directions' degrees of freedom at this sd, and the derivative in the sd.
    fn used(&self, sd: f64) -> (f64, f64) {
        self.eigenvalues.iter().fold((0.0, 0.0), |(sum, slope), v| {
            let (used, spare) = ((1.0 + v / sd / sd).recip(), (1.0 + sd * sd / v).recip());
            (sum + used, slope + 2.0 * used * spare / sd)
        })
    }
}

impl Distance for Smoother {
    fn base_model(&self) -> &str {
        "the unpenalised trend"
    }

    fn base(&self) -> f64 {
        self.unpenalised
    }

    fn support(&self) -> (f64, f64) {
        self.limits()
    }

    fn at(&self, edf: f64) -> (f64, f64) {
        if edf <= self.unpenalised {
            return (0.0, f64::INFINITY);
        }
        if edf >= self.limits().1 {
            return (f64::INFINITY, 0.0);
        }
        let excess = |sd: f64| {
            let (used, slope) = self.used(sd);
            ((used / (edf - self.unpenalised)).ln(), sd * slope / used)
        };
        let sd = root::solve(excess, 1.0, f64::INFINITY);
        (sd, -self.used(sd).1.ln())
    }

    fn invert(&self, sd: f64, _: Side) -> (f64, f64) {
        let (used, slope) = self.used(sd);
        (self.unpenalised + used, -slope.ln())
    }
}
