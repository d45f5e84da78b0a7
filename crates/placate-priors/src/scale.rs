//! Statements about a precision or a variance, carried over to the sd.

use std::{f64::consts::LN_2, sync::Arc};

use crate::{Event, Kind, law::Law, numeric::Tails};

/// A power of the sd on which a statement may be made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scale {
    Variance,
    Precision,
}

impl Scale {
    /// The scale that a parameter's name asks for, unless it is the kind's own.
    pub fn of(parameter: &str, kind: &Kind) -> Option<Self> {
        match (kind, parameter.rsplit('.').next()?) {
            (Kind::Sd, "variance") => Some(Scale::Variance),
            (Kind::Sd, "precision") => Some(Scale::Precision),
            _ => None,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Scale::Variance => "variance",
            Scale::Precision => "precision",
        }
    }

    /// The sd at which this scale has the given value.
    pub fn sd(self, value: f64) -> f64 {
        if self.reverses() { value.sqrt().recip() } else { value.sqrt() }
    }

    /// The same one-sided event, said of the sd.
    pub fn event(self, event: Event) -> Event {
        match (event, self.reverses()) {
            (Event::Above(u), false) | (Event::Below(u), true) => Event::Above(self.sd(u)),
            (Event::Below(u), false) | (Event::Above(u), true) => Event::Below(self.sd(u)),
            _ => event,
        }
    }

    /// The law of the sd, when `law` is that of this scale.
    pub fn law(self, law: Arc<dyn Law>) -> Arc<dyn Law> {
        Arc::new(Rescaled { scale: self, law })
    }

    fn reverses(self) -> bool {
        self == Scale::Precision
    }

    fn value(self, sd: f64) -> f64 {
        if self.reverses() { sd.recip().powi(2) } else { sd * sd }
    }

    /// log |d value / d sd|.
    fn ln_slope(self, sd: f64) -> f64 {
        LN_2 + sd.ln() * if self.reverses() { -3.0 } else { 1.0 }
    }
}

struct Rescaled {
    scale: Scale,
    law: Arc<dyn Law>,
}

impl Law for Rescaled {
    fn support(&self) -> (f64, f64) {
        let (low, high) = self.law.support();
        let (a, b) = (self.scale.sd(low), self.scale.sd(high));
        (a.min(b), a.max(b))
    }

    fn ln_pdf(&self, sd: f64) -> f64 {
        self.law.ln_pdf(self.scale.value(sd)) + self.scale.ln_slope(sd)
    }

    fn tails(&self, sd: f64) -> Tails {
        self.law.tails_anywhere(self.scale.value(sd)).flipped_if(self.scale.reverses())
    }

    fn locate(&self, tails: Tails) -> (f64, f64) {
        let (value, ln_pdf) = self.law.locate(tails.flipped_if(self.scale.reverses()));
        let sd = self.scale.sd(value);
        (sd, ln_pdf + self.scale.ln_slope(sd))
    }
}
