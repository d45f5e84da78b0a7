//! The one construction behind every PC prior, and the catalogue of distances that it is applied to.
//!
//! The distance from the base model is exponential, truncated where the distance is bounded. A base
//! inside the support has two sides, which share the rate and take half of the mass each.

mod cor0;
mod cor1;
mod custom;
mod distance;
pub(crate) mod dof;
mod exchangeable;
pub(crate) mod hurst;
mod mixing;
pub(crate) mod overdispersion;
mod precision;
mod proportion;
mod range;
mod rate;
mod sd;
pub(crate) mod shape;
pub(crate) mod skewness;
mod smoother;
mod split;
mod truncated;

use std::{f64::consts::LN_2, sync::Arc};

pub(crate) use self::{
    cor0::Cor0,
    cor1::Cor1,
    distance::{Distance, Side},
    dof::Dof,
    exchangeable::Exchangeable,
    hurst::Hurst,
    overdispersion::Overdispersion,
    precision::Precision,
    proportion::{Intraclass, Root},
    range::Range,
    sd::Sd,
    shape::{Noise, Shape},
    skewness::Skewness,
};
use self::{
    distance::{closed_form, factored, invert_along, series},
    truncated::TruncatedExponential,
};
pub use custom::Custom;
pub use mixing::{Mixing, Spectrum};
pub use smoother::{Smoother, sd_for_edf};
pub use split::Split;

use crate::{Error, Event, law::Law, numeric::Tails};

/// The PC prior over a distance.
pub(crate) struct Pc {
    pub distance: Arc<dyn Distance>,
    /// The sides of the base, lowest first, each with the law of the distance on it.
    sides: Vec<(Side, TruncatedExponential)>,
}

impl Pc {
    /// The prior that gives `event` this probability. `name` is the parameter's, for messages.
    pub fn new(
        distance: Arc<dyn Distance>,
        name: &str,
        event: Event,
        probability: f64,
    ) -> Result<Self, Error> {
        let rate = rate::meeting(&*distance, name, event, probability)?;
        let with_law = |side| (side, TruncatedExponential::new(rate, distance.reach(side)));
        let sides = distance.sides().into_iter().map(with_law).collect();
        Ok(Self { distance, sides })
    }

    pub fn rate(&self) -> f64 {
        self.sides[0].1.rate
    }

    /// The log density of the distance at zero, on the upper or lower side.
    pub fn ln_density_at_base(&self, upper: bool) -> f64 {
        self.ln_side_mass() + self.side(upper).1.ln_pdf(0.0)
    }

    fn is_two_sided(&self) -> bool {
        self.sides.len() == 2
    }

    fn ln_side_mass(&self) -> f64 {
        if self.is_two_sided() { -LN_2 } else { 0.0 }
    }

    /// The upper or lower side, or the only one.
    fn side(&self, upper: bool) -> &(Side, TruncatedExponential) {
        &self.sides[usize::from(upper && self.is_two_sided())]
    }
}

impl Law for Pc {
    fn support(&self) -> (f64, f64) {
        self.distance.support()
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        let (_, law) = self.side(x > self.distance.base());
        let (d, ln_slope) = self.distance.at(x);
        self.ln_side_mass() + law.ln_pdf(d) + ln_slope
    }

    fn tails(&self, x: f64) -> Tails {
        let (side, law) = self.side(x > self.distance.base());
        let mut outwards = law.tails(self.distance.at(x).0);
        if self.is_two_sided() {
            outwards = Tails::from_ln(outwards.above - LN_2).flipped();
        }
        outwards.flipped_if(*side == Side::Below)
    }

    fn locate(&self, tails: Tails) -> (f64, f64) {
        let (side, law) = self.side(tails.below > tails.above);
        let mut outwards = tails.flipped_if(*side == Side::Below);
        if self.is_two_sided() {
            outwards = Tails::from_ln(outwards.above + LN_2).flipped();
        }
        let d = law.quantile(outwards);
        // A subnormal distance has too few digits to be told from the base.
        let d = if d < f64::MIN_POSITIVE { 0.0 } else { d };
        let (x, ln_slope) =
            if d < law.reach { self.distance.invert(d, *side) } else { (self.distance.edge(*side), 0.0) };
        (x, self.ln_side_mass() + law.ln_pdf(d) + ln_slope)
    }
}
