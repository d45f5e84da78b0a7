//! The law of one hyperparameter.

use std::{fmt, sync::Arc};

use crate::{
    Claim, Error, Event, Kind, Statement, Traditional,
    law::{Above, Law},
    normal,
    numeric::Tails,
    pc::Pc,
    scale::Scale,
    words::{self, number},
};

/// The prior of one hyperparameter, on the scale of its [`Kind`].
#[derive(Clone)]
pub struct Prior {
    form: Form,
    pub(crate) origin: Origin,
    words: String,
}

/// What a prior was made from.
#[derive(Clone)]
pub(crate) enum Origin {
    Pc(Arc<Pc>),
    /// A named law on some scale, with the log of the share of it that lies in the parameter's range.
    Named {
        named: Traditional,
        scale: Option<Scale>,
        ln_kept: f64,
    },
    Fixed,
}

#[derive(Clone)]
enum Form {
    Fixed(f64),
    Continuous(Arc<dyn Law>),
}

impl Prior {
    /// The prior that a statement gives to a hyperparameter of this kind.
    ///
    /// For [`Kind::Sd`], a parameter whose name ends in `precision` or `variance` stands for 1/sd² or
    /// sd². The result is still the law of the sd. [`Kind::Precision`] likewise reads `sd` and `variance`.
    ///
    /// # Errors
    /// If a value or distribution does not fit the parameter's range, or if no PC prior meets the
    /// statement; the message then gives the probabilities that can be met.
    pub fn new(statement: &Statement, kind: &Kind) -> Result<Prior, Error> {
        let name = format!("`{}`", statement.parameter());
        let scale = Scale::of(statement.parameter(), kind);
        match *statement.claim() {
            Claim::Chance { event, probability } => Self::penalised(&name, kind, scale, event, probability),
            Claim::Follows(traditional) => Self::traditional(&name, kind, scale, traditional),
            Claim::Fixed(value) => Self::constant(&name, kind, scale, value),
        }
        .map_err(|error| statement.blame(error))
    }

    fn penalised(
        name: &str,
        kind: &Kind,
        scale: Option<Scale>,
        event: Event,
        chance: f64,
    ) -> Result<Self, Error> {
        if let Event::Above(u) | Event::Below(u) = event {
            words::check_threshold(name, u, kind.support())?;
        }
        let event = scale.map_or(event, |scale| scale.event(event));
        let distance = kind.distance(event)?;
        let words = format!(
            "PC prior: shrinks towards {}; {}% chance that {} {}",
            distance.base_model(),
            number(100.0 * chance),
            kind.noun(),
            event.words(),
        );
        let pc = Arc::new(Pc::new(distance, name, event, chance)?);
        Ok(Self { form: Form::Continuous(pc.clone()), origin: Origin::Pc(pc), words })
    }

    fn traditional(name: &str, kind: &Kind, scale: Option<Scale>, named: Traditional) -> Result<Self, Error> {
        let (low, high) = kind.support();
        let mut law = named.law(name, (low, high))?;
        let mut words = named.to_string();
        let origin = Origin::Named { named, scale, ln_kept: law.tails_anywhere(low).above };
        if let Some(scale) = scale {
            law = scale.law(law);
            words += &format!(" on the {}", scale.noun);
        } else if matches!(named, Traditional::Beta { .. }) && low != 0.0 {
            words += &format!(" stretched to ({}, {})", number(low), number(high));
        } else if law.support().0 < low {
            law = Arc::new(Above::new(law, low));
            words += &format!(" cut off below {}", number(low));
        }
        // Next to a finite upper edge, the third digit matters.
        let digits = if high.is_finite() { 3 } else { 2 };
        let mut prior = Self { form: Form::Continuous(law), origin, words };
        prior.words += &format!("; median {} {}", kind.noun(), words::rounded(prior.quantile(0.5), digits));
        Ok(prior)
    }

    fn constant(name: &str, kind: &Kind, scale: Option<Scale>, value: f64) -> Result<Self, Error> {
        let (low, high) = kind.support();
        if value <= low || value >= high {
            let on_edge = value == low || value == high;
            let advice = if on_edge {
                "; for the simpler model at this edge, change the formula or family"
            } else {
                ""
            };
            return Err(Error::new(
                format!("{name} cannot be fixed at {}", number(value)),
                format!("it must be {}{advice}", words::range((low, high))),
            ));
        }
        let value = scale.map_or(value, |scale| scale.parameter(value));
        Ok(Self {
            form: Form::Fixed(value),
            origin: Origin::Fixed,
            words: format!("{} fixed at {}", kind.noun(), number(value)),
        })
    }

    pub(crate) fn law(&self) -> Option<Arc<dyn Law>> {
        match &self.form {
            Form::Fixed(_) => None,
            Form::Continuous(law) => Some(law.clone()),
        }
    }

    /// The value, if the parameter is fixed.
    pub fn fixed(&self) -> Option<f64> {
        match self.form {
            Form::Fixed(value) => Some(value),
            Form::Continuous(_) => None,
        }
    }

    /// The log density; for a fixed parameter, the log probability.
    pub fn ln_pdf(&self, x: f64) -> f64 {
        match &self.form {
            _ if x.is_nan() => x,
            Form::Fixed(value) => f64::from(x == *value).ln(),
            // `max` turns ∞ − ∞, at an edge infinitely far from the base model, into zero density.
            Form::Continuous(law) if (law.support().0..=law.support().1).contains(&x) => {
                law.ln_pdf(x).max(f64::NEG_INFINITY)
            }
            Form::Continuous(_) => f64::NEG_INFINITY,
        }
    }

    /// The probability of a value at most `x`.
    pub fn cdf(&self, x: f64) -> f64 {
        match &self.form {
            _ if x.is_nan() => x,
            Form::Fixed(value) => f64::from(x >= *value),
            Form::Continuous(law) => law.tails_anywhere(x).below.exp(),
        }
    }

    /// The probability of a value above `x`, exact far into the tail.
    pub fn survival(&self, x: f64) -> f64 {
        match &self.form {
            Form::Continuous(law) if !x.is_nan() => law.tails_anywhere(x).above.exp(),
            _ => 1.0 - self.cdf(x),
        }
    }

    /// The inverse of [`cdf`](Self::cdf): the edges of the support at 0 and 1, and NaN beyond them.
    pub fn quantile(&self, p: f64) -> f64 {
        match &self.form {
            _ if !(0.0..=1.0).contains(&p) => f64::NAN,
            Form::Fixed(value) => *value,
            Form::Continuous(law) => locate(&**law, Tails::from_probability(p)).0,
        }
    }

    /// The value x = F⁻¹(Φ(z)) and dx/dz, so that a standard normal z gives x this prior.
    ///
    /// Both are finite for any z, however far its tail probability underflows. Where a double cannot tell
    /// x from an edge of the support, x is that edge (`f64::MAX` for infinity) and dx/dz is zero.
    pub fn from_normal(&self, z: f64) -> (f64, f64) {
        match &self.form {
            _ if z.is_nan() => (z, z),
            Form::Fixed(value) => (*value, 0.0),
            Form::Continuous(law) => match locate(&**law, Tails::from_normal(z)) {
                (x, Some(ln_pdf)) => (x, (normal::ln_pdf(z) - ln_pdf).exp().min(f64::MAX)),
                (edge, None) => (edge.min(f64::MAX), 0.0),
            },
        }
    }

    /// The inverse of [`from_normal`](Self::from_normal): infinite at and beyond the edges of the support,
    /// and zero for a fixed parameter.
    pub fn to_normal(&self, x: f64) -> f64 {
        match &self.form {
            _ if x.is_nan() => x,
            Form::Fixed(_) => 0.0,
            Form::Continuous(law) => law.tails_anywhere(x).z(),
        }
    }

    /// Whether the prior's mean is finite. [`Kind::is_flat_at_infinity`] says when the posterior follows it.
    pub fn has_finite_mean(&self) -> bool {
        self.has_moment(1.0)
    }

    /// Whether the prior's sd is finite.
    pub fn has_finite_sd(&self) -> bool {
        self.has_moment(2.0)
    }

    /// A moment is finite if the far upper tail falls faster than its power of x.
    fn has_moment(&self, order: f64) -> bool {
        let Form::Continuous(law) = &self.form else { return true };
        let [near, far] =
            [1e60, 1e70].map(|times| law.tails_anywhere(times * self.quantile(0.5).abs()).above);
        law.support().1.is_finite() || far == f64::NEG_INFINITY || (near - far) / 1e10_f64.ln() > order + 1e-9
    }

    /// The prior in one short phrase.
    pub fn words(&self) -> String {
        self.words.clone()
    }
}

/// The point with these tails, and the log density there unless the point has rounded to an edge.
fn locate(law: &dyn Law, tails: Tails) -> (f64, Option<f64>) {
    let (low, high) = law.support();
    if tails.ln_odds().is_infinite() {
        return (if tails.ln_odds() < 0.0 { low } else { high }, None);
    }
    match law.locate(tails) {
        // Subnormal numbers have too few digits to be told from an edge at zero.
        (x, _) if x <= low + f64::MIN_POSITIVE => (low, None),
        (x, _) if x >= high => (high, None),
        (x, ln_pdf) => (x, Some(ln_pdf)),
    }
}

impl fmt::Debug for Prior {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Prior").field(&self.words).finish()
    }
}
