//! A distance of the user's own.

use faer::Col;

use super::{Distance, Side};
use crate::{
    Error,
    numeric::{dense, g_over_square, monotone::Monotone},
    words::exact,
};

/// Below this a computed KLD is mostly rounding error, and the power law just outside it takes over.
const NEGLIGIBLE: f64 = 1e-8;

/// The distance √(2 KLD) of a user's model from its base model, as a function of one parameter.
///
/// ```
/// use placate_priors::{Custom, Kind, Prior, Statement};
///
/// // A Poisson mean, shrunk towards 1.
/// let distance = Custom::from_function(1.0, (1.0, f64::INFINITY), |m| m * m.ln() - m + 1.0)?;
/// let prior = Prior::new(&Statement::parse("P(mean > 3) = 0.1")?, &Kind::Custom(distance.into()))?;
/// assert!((prior.quantile(0.9) - 3.0).abs() < 1e-9);
/// # Ok::<(), placate_priors::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Custom {
    base: f64,
    base_model: String,
    support: (f64, f64),
    /// The sides below and above the base.
    arms: [Option<Arm>; 2],
}

/// log d against the log of the offset from the base, or against its logit if d has a pole at a finite edge.
#[derive(Clone, Debug)]
struct Arm {
    curve: Monotone,
    /// The offset of the pole, which may be infinite.
    pole: f64,
    reach: f64,
}

impl Arm {
    /// From (offset, KLD) in order of offset. Without a pole, the last point is the edge.
    fn new(points: &[(f64, f64)], pole: Option<f64>, value: impl Fn(f64) -> f64) -> Result<Self, Error> {
        if let Some(pair) = points.windows(2).find(|pair| pair[0].0 >= pair[1].0 || pair[0].1 >= pair[1].1) {
            let [from, to] = [pair[0].0, pair[1].0].map(|offset| exact(value(offset)));
            return Err(Error::new(
                format!("the KLD does not increase from {from} to {to}"),
                "it must grow strictly with the distance from the base; narrow the range",
            ));
        }
        let &[_, .., (_, last)] = points else {
            return Err(Error::new(
                "the KLD has too few values",
                "give two or more on each side of the base",
            ));
        };
        let reach = if pole.is_some() { f64::INFINITY } else { (2.0 * last).sqrt() };
        let pole = pole.unwrap_or(f64::INFINITY);
        let knots = points.iter().map(|&(offset, kld)| (stretched(offset, pole), 0.5 * (2.0 * kld).ln()));
        Ok(Self { curve: Monotone::through(knots), pole, reach })
    }
}

fn stretched(offset: f64, pole: f64) -> f64 {
    offset.ln() - if pole.is_finite() { (-offset / pole).ln_1p() } else { 0.0 }
}

impl Custom {
    /// From pairs of a value and its KLD. The one with KLD 0 is the base, and the outermost are the edges
    /// of the parameter's range.
    ///
    /// # Errors
    /// Unless the pairs are finite, exactly one KLD is zero, and the rest increase away from it.
    pub fn from_table(table: &[(f64, f64)]) -> Result<Custom, Error> {
        if let Some(row) =
            table.iter().position(|(x, kld)| !(x.is_finite() && kld.is_finite() && *kld >= 0.0))
        {
            let message = format!("row {} is not a value and its KLD", row + 1);
            return Err(Error::new(message, "both must be finite, and a KLD cannot be negative"));
        }
        let &[&(base, _)] = &table.iter().filter(|(_, kld)| *kld == 0.0).collect::<Vec<_>>()[..] else {
            return Err(Error::new("the table must have one base model", "give exactly one row a KLD of 0"));
        };
        let support = table.iter().fold((base, base), |(low, high), &(x, _)| (low.min(x), high.max(x)));
        Self::new(base, support, |sign, _| {
            let mut points: Vec<_> = table.iter().map(|&(x, kld)| (sign * (x - base), kld)).collect();
            points.retain(|&(offset, _)| offset > 0.0);
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            Arm::new(&points, None, |offset| base + sign * offset)
        })
    }

    /// From the KLD of the flexible model from the base model, evaluated at a few thousand points.
    ///
    /// The distance is bounded on a side if the KLD is finite at a finite edge.
    ///
    /// # Errors
    /// Unless the base is finite and in the support, and the KLD is zero there and increases away from it.
    pub fn from_function(base: f64, support: (f64, f64), kld: impl Fn(f64) -> f64) -> Result<Custom, Error> {
        if !(base.is_finite() && (support.0..=support.1).contains(&base) && kld(base).abs() < NEGLIGIBLE) {
            return Err(Error::new(
                "the base must be a finite value in the support, with a KLD of 0",
                "for a base at infinity, use the parameter's reciprocal",
            ));
        }
        Self::new(base, support, |sign, edge| {
            let (width, value) = ((edge - base).abs(), |offset: f64| base + sign * offset);
            let end = width.is_finite().then(|| (width, kld(edge))).filter(|(_, kld)| kld.is_finite());
            let last = if end.is_some() {
                400
            } else if width.is_finite() {
                1000
            } else {
                2000
            };
            let offset = |step: i32| {
                let odds = (0.02 * f64::from(step)).exp();
                if width.is_finite() { width * odds / (1.0 + odds) } else { odds }
            };
            let mut points: Vec<_> = (-2000..=last).map(offset).map(|x| (x, kld(value(x)))).collect();
            points.drain(..points.iter().take_while(|(_, kld)| kld.abs() < NEGLIGIBLE).count());
            points.retain(|&(_, kld)| kld != f64::INFINITY);
            if let Some(&(offset, _)) = points.iter().find(|(_, kld)| kld.is_nan() || *kld < 0.0) {
                let message = format!("the KLD at {} is negative or undefined", exact(value(offset)));
                return Err(Error::new(message, "check the function, or narrow the support"));
            }
            points.extend(end);
            Arm::new(&points, end.is_none().then_some(width), value)
        })
    }

    /// From a Gaussian model: `model(x)` is its mean, and its covariance as rows.
    ///
    /// # Errors
    /// As [`from_function`](Self::from_function), and if the model varies where the base model does not.
    pub fn from_gaussians(
        base: f64,
        support: (f64, f64),
        model: impl Fn(f64) -> (Vec<f64>, Vec<Vec<f64>>),
    ) -> Result<Custom, Error> {
        let (base_mean, rows) = model(base);
        let size = base_mean.len();
        let base_covariance = dense::matrix(&rows, size)?;
        let whitener = dense::whitener(&base_covariance)?;
        let projection = &base_covariance * &whitener * whitener.transpose();
        let leaves_range = std::cell::Cell::new(false);
        let kld = |x: f64| {
            let (mean, rows) = model(x);
            let covariance = dense::matrix(&rows, size).ok().filter(|_| mean.len() == size)?;
            let shift = Col::from_fn(size, |i| mean[i] - base_mean[i]);
            let outside = (&covariance - &projection * &covariance).norm_l2() > 1e-6 * covariance.norm_l2()
                || (&shift - &projection * &shift).norm_l2() > 1e-6 * shift.norm_l2() + 1e-12;
            leaves_range.set(leaves_range.get() || outside);
            let changes = dense::whitened_eigenvalues(&whitener, &(covariance - &base_covariance)).ok()?;
            let g = |&e: &f64| if e < -1.0 + 1e-12 { f64::INFINITY } else { e * e * g_over_square(e) };
            Some(
                0.5 * (changes.iter().map(g).sum::<f64>() + (whitener.transpose() * shift).squared_norm_l2()),
            )
        };
        let custom = Self::from_function(base, support, |x| kld(x).unwrap_or(f64::NAN));
        if leaves_range.get() {
            return Err(Error::new(
                "the model varies in a direction in which the base model does not, so its KLD is infinite",
                "give the leading term of the KLD as the base is approached, as a function",
            ));
        }
        custom
    }

    fn new(
        base: f64,
        support: (f64, f64),
        arm: impl Fn(f64, f64) -> Result<Arm, Error>,
    ) -> Result<Self, Error> {
        if support.0 == support.1 {
            return Err(Error::new("the parameter has no value but its base", "give it a range"));
        }
        let arm = |sign, edge| (edge != base).then(|| arm(sign, edge)).transpose();
        let arms = [arm(-1.0, support.0)?, arm(1.0, support.1)?];
        Ok(Self { base, base_model: format!("the base model at {}", exact(base)), support, arms })
    }

    fn arm(&self, above: bool) -> &Arm {
        let [near, far] = [above, !above].map(|side| self.arms[usize::from(side)].as_ref());
        near.or(far).expect("the support extends to one side of the base")
    }
}

impl Distance for Custom {
    fn base_model(&self) -> &str {
        &self.base_model
    }

    fn base(&self) -> f64 {
        self.base
    }

    fn support(&self) -> (f64, f64) {
        self.support
    }

    fn at(&self, x: f64) -> (f64, f64) {
        let (arm, offset) = (self.arm(x > self.base), (x - self.base).abs().max(f64::MIN_POSITIVE));
        let (ln_d, slope) = arm.curve.at(stretched(offset, arm.pole));
        (ln_d.exp(), ln_d + slope.ln() - offset.ln() - (-offset / arm.pole).ln_1p())
    }

    fn reach(&self, side: Side) -> f64 {
        self.arm(side == Side::Above).reach
    }
}
