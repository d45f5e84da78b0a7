//! Statements about an sd, a variance or a precision, carried over to another of the three.

use std::sync::Arc;

use crate::{Event, Kind, law::Law, numeric::Tails};

/// A power of the parameter on which a statement may be made.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub noun: &'static str,
    pub power: f64,
}

impl Scale {
    /// The scale that a parameter's name asks for, unless it is the kind's own.
    pub fn of(parameter: &str, kind: &Kind) -> Option<Self> {
        let (noun, power) = match (kind, parameter.rsplit('.').next()?) {
            (Kind::Sd, "variance") => ("variance", 2.0),
            (Kind::Sd, "precision") => ("precision", -2.0),
            (Kind::Precision, "variance") => ("variance", -1.0),
            (Kind::Precision, "sd") => ("sd", -0.5),
            _ => return None,
        };
        Some(Self { noun, power })
    }

    /// The parameter at which this scale has the given value.
    pub fn parameter(self, value: f64) -> f64 {
        value.powf(self.power.recip())
    }

    /// The same one-sided event, said of the parameter.
    pub fn event(self, event: Event) -> Event {
        match (event, self.reverses()) {
            (Event::Above(u), false) | (Event::Below(u), true) => Event::Above(self.parameter(u)),
            (Event::Below(u), false) | (Event::Above(u), true) => Event::Below(self.parameter(u)),
            _ => event,
        }
    }

    /// The law of the parameter, when `law` is that of this scale.
    pub fn law(self, law: Arc<dyn Law>) -> Arc<dyn Law> {
        Arc::new(Rescaled { scale: self, law })
    }

    fn reverses(self) -> bool {
        self.power < 0.0
    }

    /// log |d value / dx|.
    fn ln_slope(self, x: f64) -> f64 {
        self.power.abs().ln() + (self.power - 1.0) * x.ln()
    }
}

struct Rescaled {
    scale: Scale,
    law: Arc<dyn Law>,
}

impl Law for Rescaled {
    fn support(&self) -> (f64, f64) {
        let (low, high) = self.law.support();
        let (a, b) = (self.scale.parameter(low), self.scale.parameter(high));
        (a.min(b), a.max(b))
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        self.law.ln_pdf(x.powf(self.scale.power)) + self.scale.ln_slope(x)
    }

    fn tails(&self, x: f64) -> Tails {
        self.law.tails_anywhere(x.powf(self.scale.power)).flipped_if(self.scale.reverses())
    }

    fn locate(&self, tails: Tails) -> (f64, f64) {
        let (value, ln_pdf) = self.law.locate(tails.flipped_if(self.scale.reverses()));
        let x = self.scale.parameter(value);
        (x, ln_pdf + self.scale.ln_slope(x))
    }
}
