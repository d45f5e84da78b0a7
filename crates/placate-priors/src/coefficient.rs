//! Priors on fixed effects.

use std::f64::consts::LN_2;

use crate::{Claim, Error, Event, Statement, Traditional, normal};

/// The normal prior of a fixed effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coefficient {
    /// The prior mean.
    pub mean: f64,
    /// The prior standard deviation.
    pub sd: f64,
}

impl Statement {
    /// The statement as a prior on a fixed effect: `x ~ normal(mean, sd)`, or `P(abs(x) > u) = a` for
    /// the zero-mean normal that meets it.
    ///
    /// # Errors
    /// For any other statement, since fixed effects are part of the Gaussian field.
    pub fn normal(&self) -> Result<Coefficient, Error> {
        let name = self.parameter();
        let centred = |u: f64, outside: f64| (0.0, -u / normal::quantile_of_ln(outside.ln() - LN_2));
        let (mean, sd) = match *self.claim() {
            Claim::Follows(Traditional::Normal { mean, sd }) => (mean, sd),
            Claim::Chance { event: Event::Outside(low, u), probability } if low == -u => {
                centred(u, probability)
            }
            Claim::Chance { event: Event::Inside(_, u), probability } => centred(u, 1.0 - probability),
            Claim::Fixed(value) => {
                return Err(self.blame(Error::new(
                    format!("the fixed effect `{name}` cannot be set to a value"),
                    format!(
                        "take it out of the formula, and put {value} times its column in an `offset(...)`"
                    ),
                )));
            }
            _ => {
                return Err(self.blame(Error::new(
                    format!("the fixed effect `{name}` takes only a normal prior"),
                    format!("write `{name} ~ normal(0, 10)` or `P(abs({name}) > 10) = 0.05`"),
                )));
            }
        };
        // The precision 1/sd² must be a positive, finite number.
        if !(1e-150..1e150).contains(&sd) {
            let message = format!("the prior sd of `{name}` is too extreme to compute with");
            return Err(self.blame(Error::new(message, "keep it between 1e-150 and 1e150")));
        }
        Ok(Coefficient { mean, sd })
    }
}
